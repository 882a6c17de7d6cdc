"""Thresholds worth trying on a column of numbers."""

import functools
import math

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.coverage.oracle import COMPARISONS
from gelog.fitness.problem import Problem
from gelog.logic.modes import Mode
from gelog.logic.terms import Constant


def thresholds(
    problem: Problem, mode: Mode, column: Ids, positive: Flags, count: int
) -> tuple[list[Constant], Flags]:
    """About `count` constants for a comparison, and for each the rows on which it holds."""
    symbols, name = problem.oracle.symbols, problem.language.comparisons[mode]
    values = symbols.ordered(column)
    below, above = gaps(values, positive, count, problem.objective.signed)
    on = above if name in (">=", "<") else below
    texts = symbols.show(column[on])
    if mode.predicate.name in COMPARISONS:
        ends = zip(values[below].tolist(), values[above].tolist(), texts)
        texts = [(high - low != 1 and between(low, high)) or text for low, high, text in ends]
    return texts, COMPARISONS[name](values, values[on, None])


def gaps(values: Floats, positive: Flags, count: int, signed: bool = False) -> tuple[Ids, Ids]:
    """For each good place to cut, the rows with the nearest values below and above it.

    About `count` are spread evenly over the rows, and the best for each side is added. Unless
    rules are `signed`, a cut within a run of one class is of no use.
    """
    order = np.argsort(values)[: len(values) - np.count_nonzero(np.isnan(values))]
    ordered = values[order]
    ends = np.flatnonzero(ordered[1:] != ordered[:-1])  # of each run of equal values but the last
    if len(ends) > 2:
        totals = positive[order].cumsum()
        if not signed:
            sizes = np.diff(ends, prepend=-1, append=len(order) - 1)
            rates = np.diff(totals[ends], prepend=0, append=totals[-1]) / sizes
            ends = ends[(rates[1:] != rates[:-1]) | (rates[1:] % 1 > 0)]
        if len(ends) > count + 2:
            prior = max(totals[-1], 1) / len(order)
            sides = (totals[ends], ends + 1), (totals[-1] - totals[ends], len(order) - ends - 1)
            best = [np.argmax(p * np.log((p + prior) / (size + 1) / prior)) for p, size in sides]
            places = ends + 0.0
            if signed:  # half of them by the positives, so that a rare class's range gets enough
                places += totals[ends] / prior
            even = places.searchsorted(np.linspace(places[0], places[-1], count))
            ends = ends[sorted({*even.tolist(), *map(int, best)})]
    return order[ends], order[ends + 1]


@functools.lru_cache(1 << 14)
def between(low: float, high: float) -> Constant | None:
    """The shortest decimal near the middle of a gap, if one is strictly inside."""
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    if not 1e-12 < reach < 1e14 or abs(middle) > 1e14:
        return None
    coarse = -math.floor(math.log10(reach)) - 1
    for digits in range(coarse, coarse + 3):
        number = round(middle, digits)
        if abs(number - middle) <= reach and low < number < high:
            return f"{number + 0.0:.{max(digits, 0)}f}"
    return None
