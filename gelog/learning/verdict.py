"""What a finished search has to show: its best program at each size, and whether to trust it."""

import math
from collections.abc import Iterator, Sequence

from gelog.evolution.population import Individual, State
from gelog.fitness.confusion import Confusion
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import plain_head
from gelog.learning.chance import Chance
from gelog.learning.checkpoint import Tradeoff
from gelog.logic.printing import clause_lengths, program_text
from gelog.logic.programs import Clause, Program


def tradeoffs(problem: Problem, states: Sequence[State], best: Individual) -> list[Tradeoff]:
    """The programs that err less than every smaller one, and the one that was chosen."""
    found = [best, *(each for state in states for each in state.front.values() if each != best)]
    tp, fn, tn, fp = best.counts
    rows, fewest = [], min(tp + fn, tn + fp)  # the errors of giving every example one answer
    for each in sorted(found, key=lambda each: (each.program.literals, each.counts.errors)):
        if each.counts.errors < fewest or each is best:
            fewest, program = min(fewest, each.counts.errors), each.program
            size = program.literals, len(program.clauses)
            why = _why_not(problem, each, best)
            text, lengths = program_text(program), clause_lengths(program)
            rows.append(Tradeoff(*size, each.counts, each is best, text, why, lengths))
    return rows


def _why_not(problem: Problem, rival: Individual, best: Individual) -> str:
    """Why a program lost, if it has fewer errors than the chosen one, or as few and is smaller."""
    own, chosen = rival.counts, best.counts
    if (own.errors, rival.program.literals) >= (chosen.errors, best.program.literals):
        return ""
    if problem.language.given and best.program == problem.language.given.program:
        return "the examples are too few to prefer it to your theory"
    if not best.program.clauses:
        return "gains too little for its size"
    if rival.is_function:
        return "is a function that does not pay for its size"
    fitness = problem.measure.fitness
    by_counts = problem.weights is None and problem.function is None
    if by_counts and not math.isclose(rival.fitness, fitness(own, rival.program)):
        return "also gives wrong outputs"
    if fitness(own, best.program) <= fitness(chosen, best.program) and own != chosen:
        more = "misses more positives" if own.fn > chosen.fn else "covers more negatives"
        return f"{more}, which counts for more"
    if rival.program.literals > best.program.literals:
        return "gains too little for its size"
    if rival.fitness == best.fitness:
        return "is as fit, and came later"
    if problem.function:
        return "costs more, by its constants and its other answers"
    if problem.weights is not None:
        return "costs more, by its errors' weights and its constants"
    return "its constants, variables or helpers cost more"


def explained(problem: Problem, best: Individual) -> float:
    """The bits of the labels that a program saves, less what any split of the examples would."""
    length = problem.length
    free = 0 if length.ordered else math.log2(problem.size / 2 + 1) / 2
    covered: tuple[float, float] = best.counts.tp, best.counts.fp
    if problem.weights is not None:
        covered = problem.totals(problem.engine.coverage(best.program))
    return length.empty_bits - length.exact_bits(*covered, 0) - free


def generalises(
    problem: Problem, states: Sequence[State], best: Individual, searches: int = 1
) -> bool:
    """Whether anything that the search met tells the labels apart better than chance could."""
    given = problem.language.given
    if given and best.program == given.program and best.counts.tp and not best.counts.errors:
        return True  # no search picked it, so it had no chance to fit
    chance = Chance(problem.language, searches)
    front = [best, *(each for state in states for each in state.front.values())]
    if any(chance.beaten_by(each.program, each.counts) for each in front):
        return True
    return any(chance.beaten_by(*each) for each in _archived(problem, states))


def _archived(problem: Problem, states: Sequence[State]) -> Iterator[tuple[Program, Confusion]]:
    head = plain_head(problem.language)
    for state in states:
        for entry in state.archive.entries.values():
            tp, fp = entry.positives, entry.negatives
            counts = Confusion(tp, problem.positives - tp, problem.negatives - fp, fp)
            yield Program((entry.clause or Clause(head, entry.body),)), counts
