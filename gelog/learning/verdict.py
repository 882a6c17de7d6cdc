"""What a finished search has to show: its best program at each size, and whether to trust it."""

import math
from collections.abc import Sequence

from gelog.evolution.population import Individual, State
from gelog.fitness.confusion import Confusion
from gelog.fitness.measures import clause_size
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Tradeoff
from gelog.logic.printing import program_text
from gelog.logic.programs import Program


def tradeoffs(states: Sequence[State], best: Individual) -> list[Tradeoff]:
    """The programs that err less than every smaller one, and the one that was chosen."""
    found = [best, *(each for state in states for each in state.front.values() if each != best)]
    tp, fn, tn, fp = best.counts
    rows, fewest = [], min(tp + fn, tn + fp)  # the errors of giving every example one answer
    for each in sorted(found, key=lambda each: (each.program.literals, each.counts.errors)):
        if each.counts.errors < fewest or each is best:
            fewest, program = min(fewest, each.counts.errors), each.program
            chosen = each is best
            rows.append(
                Tradeoff(
                    program.literals,
                    len(program.clauses),
                    each.counts,
                    chosen,
                    program_text(program),
                )
            )
    return rows


def explained(problem: Problem, counts: Confusion) -> float:
    """The bits of the labels that a program saves, less what any split of the examples would."""
    length = problem.length
    free = 0 if length.ordered else math.log2(problem.size / 2 + 1) / 2
    return length.empty_bits - length.exact_bits(counts.tp, counts.fp, 0) - free


def generalises(problem: Problem, states: Sequence[State], best: Individual) -> bool:
    """Whether some program explains more bits of the labels than it took to pick it.

    With random labels, a search among 2^k programs finds one that explains about k bits.
    """
    if not best.program.clauses or not best.counts.tp or not best.counts.tn:
        return False
    choices = math.log2(2 * len(problem.language.body) + 2)

    def surplus(each: Individual) -> float:
        price = choices * _choices(each.program) / (1 if each.counts.errors else 3)
        return explained(problem, each.counts) - price

    return max(map(surplus, [best, *(e for state in states for e in state.front.values())])) > 0


def _choices(program: Program) -> int:
    return sum(clause_size(clause) - 1 for clause in program.clauses) or 1
