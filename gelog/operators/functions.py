"""The operator that searches for a function."""

from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.operators.registry import Context, operator


def _applies(language: Language) -> bool:
    """Over facts alone, the search for clauses finds what there is."""
    return len(language.outputs) == 1 and language.computes


@operator("mutation", "guided", _applies, plain_only=True, prior=7, essential=True)
def compute(context: Context, parent: Program) -> Program:
    """Composes primitives, maps, filters, folds and conditionals that compute the outputs."""
    from gelog.guidance.functions.synthesis import turn_of  # so that other tasks start sooner

    problem, archive = context.guide.problem, context.guide.archive
    if problem.function is None:
        return parent
    if (
        archive.function_turns
        and not archive.keeps_turn
        and not problem.judge(context.rival(parent)).counts.errors
    ):
        return parent
    turn = turn_of(problem, archive.function_turns)
    problem.charge(turn.work)
    archive.function_turns += 1
    # If negatives are given, the target's own recursion may still give a shorter program.
    rivals = context.language.recursive and not problem.function.expected
    archive.settled = turn.finished and turn.exact and context.settings.stop.early and not rivals
    archive.keeps_turn = compute.__name__ if turn.pressing or archive.settled else ""
    return turn.program or parent
