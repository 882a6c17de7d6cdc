"""The short search by which a class is found to be easy, or its labels to be free of noise."""

import functools

from gelog.guidance.guide import Guide
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Program

MENDED = 0.1  # the share of the errors that may be left, if a second try is to count


def probed(
    guide: Guide, program: Program, refinements: Refinements, rounds: int | None = None
) -> tuple[Program, int]:
    """The program with rules that extend one prefix, and its errors.

    Covering ends when a rule that is too wide takes the last positives, and the errors then look
    like noise. So if they are mostly one rule's, there is a second try without that rule.
    """
    problem, search = guide.problem, functools.partial(guide.refine, refinements)

    def errors_of(program: Program) -> int:
        return problem.counts(problem.fast.coverage(program)).errors

    program = guide.covering(program, search, rounds=rounds)
    errors = errors_of(program)
    for index, clause in enumerate(program.clauses):
        if errors and problem.counts(problem.fast.clause(clause)).fp >= (1 - MENDED) * errors:
            without = guide.residual(program.splice(index))
            second = guide.covering(program, search, first=without, rounds=1)
            left = errors_of(second)
            return (second, left) if left <= MENDED * errors else (program, errors)
    return program, errors
