"""Operators that look at the examples. Each adds clauses to the archive, and covers from it."""

from collections.abc import Callable

import numpy as np

from gelog.coverage.arrays import Flags
from gelog.guidance.bodies import body_of, roots
from gelog.guidance.recursion.search import recursive_program
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Clause, Program
from gelog.operators.registry import Context, operator

ROUNDS = 8
PROMISING = 8
SLOPPY = 10  # negatives


@operator("mutation", "guided", systematic=True)
def explore(context: Context, parent: Program) -> Program:
    """Searches the simplest set of variables that has not been tried."""
    guide = context.guide
    refinements = guide.next_prefix()
    if refinements is None and all(
        guide.uncovered(p).any() for p in (parent, guide.cover(parent.clauses))
    ):
        refinements = guide.deep_refinements()
    if refinements is None:
        return seed(context, parent)
    guide.archive_singles(refinements)
    return _covering(context, parent, lambda focus: guide.refine(refinements, focus))


@operator("mutation", "guided")
def seed(context: Context, parent: Program) -> Program:
    """Walks outward from an uncovered positive, and searches among what is true of it."""
    guide, random = context.guide, context.random

    def search(focus: Flags) -> None:
        example = _draw(context, focus)
        own = guide.problem.examples.args[example]
        root = next(
            (r for r in roots(context.language) if all(own[e.args[0]] == e.args[1] for e in r)),
            None,
        )
        refinements = None if root is None else guide.refinements(root)
        for _ in range(random.randrange(4)):
            refinements = refinements and (_step(context, refinements, example) or refinements)
        if refinements:
            guide.refine(refinements, focus, example)

    return _covering(context, parent, search)


@operator("mutation", "guided")
def specialise(context: Context, parent: Program) -> Program:
    """Extends a clause that gains much, but lets negatives through."""
    guide = context.guide

    def search(focus: Flags) -> None:
        clauses = guide.promising(focus, PROMISING)
        refinements = (
            guide.refinements(body_of(context.random.choice(clauses))) if clauses else None
        )
        if refinements:
            guide.refine(refinements, focus)
            wider = _step(context, refinements, None)
            if wider:
                guide.refine(wider, focus)

    return _covering(context, parent, search)


@operator("mutation", "guided")
def generalise(context: Context, parent: Program) -> Program:
    """Drops one or two literals from a clause, and searches for a better way to complete it."""
    guide, random = context.guide, context.random
    program = guide.cover(parent.clauses)
    if not program.clauses:
        return parent
    clause = program.clauses[index := random.randrange(len(program.clauses))]
    for _ in range(random.randint(1, 2)):
        shorter = [_shortened(context, clause, place) for place in range(len(clause.body))]
        for each in shorter:
            guide.problem.charge(guide.problem.clause_work(each))
            guide.remember(each)
        clause = random.choice(shorter or [clause])
    refinements = guide.refinements(body_of(clause))
    if refinements:
        guide.refine(refinements, guide.uncovered(program.splice(index)))
    return guide.cover(program.clauses)


@operator("mutation", "guided")
def split(context: Context, parent: Program) -> Program:
    """Replaces a clause that lets many negatives through by several purer ones, as no swap could."""
    guide, problem, random = context.guide, context.guide.problem, context.random
    program = guide.cover(parent.clauses)
    wrong = [problem.counts(problem.fast.clause(each)).fp for each in program.clauses]
    if max(wrong, default=0) < SLOPPY:
        return parent
    (index,) = random.choices(range(len(wrong)), wrong)
    own, left = body_of(program.clauses[index]), guide.uncovered(program)
    program = program.splice(index)
    # At this price for a negative, the clause itself no longer pays.
    price = max(np.count_nonzero(guide.uncovered(program) & ~left) / wrong[index], 1)
    general = roots(context.language)
    candidates = [guide.refinements(each) for each in (own, *general[: len(general) == 1])]
    for _ in range(ROUNDS):
        focus = guide.uncovered(program)
        for refinements in filter(None, candidates):
            guide.refine(refinements, focus)
        previous, program = program, guide.cover(program.clauses, price=price)
        if program == previous:
            break
    return guide.cover(program.clauses)


@operator("mutation", "guided")
def conjoin(context: Context, parent: Program) -> Program:
    """Joins archived clauses that say little alone."""

    def search(focus: Flags) -> None:
        seeded = context.random.random() < 0.5
        context.guide.conjoin(focus, _draw(context, focus) if seeded else None)

    return _covering(context, parent, search)


@operator("mutation", "guided", lambda language: language.recursive, systematic=True)
def recurse(context: Context, parent: Program) -> Program:
    """Completes recursive skeletons with their best guards and prefix cases."""
    guide = context.guide
    return recursive_program(guide.problem, guide.archive, parent, context.random)


@operator("recombination", "guided")
def cover(context: Context, *parents: Program) -> Program:
    """Builds the cheapest program from the parents' clauses and the archive's."""
    clauses = [clause for parent in parents for clause in parent.clauses]
    return context.guide.cover(clauses, afresh=True)


def _covering(context: Context, parent: Program, search: Callable[[Flags], None]) -> Program:
    """Search for the positives that are left, again and again while the program gains some."""
    guide = context.guide
    program = guide.cover(parent.clauses)
    focus = guide.uncovered(program)
    if program.clauses and (not focus.any() or context.random.random() < 0.5):
        doubted = context.random.sample(
            program.clauses, min(context.random.randint(1, 2), len(program.clauses))
        )
        focus = guide.uncovered(Program(tuple(c for c in program.clauses if c not in doubted)))
    for _ in range(ROUNDS):
        if not focus.any():
            break
        search(focus)
        previous, program = program, guide.cover(program.clauses)
        if program == previous:
            break
        focus = guide.uncovered(program)
    return program


def _draw(context: Context, focus: Flags) -> int:
    members = np.flatnonzero(focus)
    return int(members[context.random.randrange(len(members))])


def _step(context: Context, refinements: Refinements, example: int | None) -> Refinements | None:
    """The refinements after one more generator. Cheap ones are likelier."""
    extensions = context.guide.extensions(refinements, example)
    if not extensions:
        return None
    weights = [4.0**-cost for cost, _ in extensions]
    return context.guide.refinements(context.random.choices(extensions, weights)[0][1])


def _shortened(context: Context, clause: Clause, place: int) -> Clause:
    shorter = clause.without(place)
    return context.language.arrange(shorter) or context.language.callable_part(shorter)
