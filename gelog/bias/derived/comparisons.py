"""Comparisons between two columns."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.bias.derived.related import Attribute
from gelog.bias.derived.screen import Screen, chance, highest
from gelog.coverage.arrays import Flags
from gelog.coverage.symbols import MISSING
from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, EQUALS

# Bounds on time alone: a pair takes about 0.1 ms to screen, and adds four modes if it is kept.
MAX_SCREENED = 40
MAX_KEPT = 8


class Comparison(NamedTuple):
    """A test between two columns, and the examples of which it holds."""

    left: Attribute
    operator: Predicate
    right: Attribute
    holds: Flags


def comparisons(one: Attribute, other: Attribute) -> Iterator[Comparison]:
    """Those that make sense, and that hold of some rows and fail on others."""
    kinds = [(each.column.kind, each.column.unit, each.column.timed) for each in (one, other)]
    if kinds[0] != kinds[1]:
        return
    if one.is_category:
        known = (one.ids != MISSING) & (other.ids != MISSING)
        equal = one.ids == other.ids
        tests = [(one, EQUALS, other, equal & known), (one, DIFFERS, other, ~equal & known)]
    else:
        known = ~np.isnan(one.numbers - other.numbers)
        tests = [
            (one, ABOVE, other, one.numbers > other.numbers),
            (other, ABOVE, one, other.numbers > one.numbers),
        ]
        if (one.numbers == other.numbers).any():
            tests.append((one, AT_MOST, other, one.numbers <= other.numbers))
            tests.append((other, AT_MOST, one, other.numbers <= one.numbers))
    varied = [test for test in tests if 0 < np.count_nonzero(test[-1]) < np.count_nonzero(known)]
    yield from itertools.starmap(Comparison, varied)


def comparison_modes(
    columns: Sequence[Attribute], aggregates: Sequence[Attribute], screen: Screen
) -> list[Mode]:
    """For the pairs whose comparison says more about the target than any test of one of them."""
    alone = {id(each): _best_alone(each, screen) for each in (*columns, *aggregates)}
    columns, aggregates = (
        highest(group, [alone[id(each)] for each in group], MAX_SCREENED)
        for group in (columns, aggregates)
    )
    pairs = [*itertools.combinations(columns, 2), *itertools.product(aggregates, columns)]
    useful = []
    for one, other in pairs:
        tests = list(comparisons(one, other))
        gain = max((screen.gain(each.holds) for each in tests), default=0)
        if gain > max(alone[id(one)], alone[id(other)]) + chance(len(pairs)):
            useful.append((gain, tests))
    useful.sort(key=lambda each: -each[0])
    return [
        Mode(test.operator, "++", (test.left.column.type, test.right.column.type))
        for _, tests in useful[:MAX_KEPT]
        for test in tests
    ]


def _best_alone(attribute: Attribute, screen: Screen) -> float:
    if not attribute.is_category:
        return screen.best_threshold(attribute.numbers)
    _, totals, counts = screen.by_value(attribute.ids)
    return float(np.max(screen.gains(totals, counts), initial=0))
