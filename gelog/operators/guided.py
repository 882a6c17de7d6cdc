"""Operators that choose among whole clauses: those of a beam search, and those of the archive."""

from gelog.logic.programs import Program
from gelog.operators.functions import only_computed
from gelog.operators.registry import Context, operator


@operator("mutation", "guided", lambda language: not only_computed(language))
def explore(context: Context, parent: Program) -> Program:
    """Searches all conjunctions on the simplest set of variables that has not been tried."""
    guide = context.guide
    refinements = (
        guide.next_prefix() or guide.prefixes.deep() or guide.prefixes.again(context.random)
    )
    if refinements is None:
        return parent
    usable = context.language.allows_program(parent) and not parent.recursive
    program = parent if usable else guide.cover(parent.clauses)
    # A parent that has nothing left to cover may yet have clauses that others would beat.
    kept = tuple(each for each in program.clauses if context.random.random() < 0.75)
    first = guide.residual(Program(kept))
    return guide.covering(program, lambda left: guide.refine(refinements, left), first=first)


@operator("recombination", "guided")
def cover(context: Context, *parents: Program) -> Program:
    """Builds the cheapest program from the parents' clauses and the archive's."""
    clauses = [clause for parent in parents for clause in parent.clauses]
    return context.guide.cover(clauses, afresh=True)
