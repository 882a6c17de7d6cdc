"""Operators that make helpers with outputs, which no edit of tests does."""

import numpy as np

from gelog.fitness import costs
from gelog.guidance.invention.folding import Folder
from gelog.guidance.invention.steps import starts_of
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.operators.functions import only_computed
from gelog.operators.registry import Context, operator

FIRST_WORK, MAX_WORK = 64_000, 2_500_000  # of one turn of `repeat`
# The scheduler learns the cost of a turn only after it. So the nth further turn waits until the
# search has done n times this multiple of the work that the turn will take.
DEFERRAL = 4
WALKERS = 100  # examples of each label that take a step


def _inventing(language: Language) -> bool:
    return language.limits.invention and language.clause_room > 1


def _stepping(language: Language) -> bool:
    """Without helpers or recursion, a step is worth repeating only from one argument to another."""
    if only_computed(language):
        return False
    types, free = language.head.types, language.limits.invention or language.recursive
    return any(free or types.count(types[each]) > 1 for each in starts_of(language))


@operator("mutation", "guided", _stepping)
def repeat(context: Context, parent: Program) -> Program:
    """Repeats one step so many times, or any multiple of so many. Each turn looks further."""
    from gelog.guidance.invention.repeats import Repeats  # late, so that runs start sooner

    guide, problem = context.guide, context.guide.problem
    work = FIRST_WORK * 6**guide.archive.repeats
    too_soon = problem.work < DEFERRAL * guide.archive.repeats * work
    if work > MAX_WORK or too_soon or not (problem.positives and problem.negatives):
        return parent
    guide.archive.repeats += 1
    sides = range(problem.positives), range(problem.positives, problem.size)
    examples = [
        each for side in sides for each in context.random.sample(side, min(len(side), WALKERS))
    ]
    programs = Repeats(problem, np.sort(examples), work).programs()
    for program in programs:
        problem.charge(costs.proving_helpers(program.literals, problem.size))
        for clause in program.clauses:
            guide.remember(clause)
    return max(programs, key=lambda each: problem.score(each).fitness, default=parent)


@operator("mutation", "guided", _inventing)
def fold(context: Context, parent: Program) -> Program:
    """Makes a helper of a block of literals that recurs, where that shortens the program."""
    return Folder(context.guide.problem).shorter(parent) or parent
