"""A term is a number for each example, which a weighted model multiplies by its points.

A rule is 1 where its body holds. A slope is, where its body holds, a variable's distance from an
origin, within a range. With the origin at one end of that range, it is a hinge.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats, to_flags
from gelog.coverage.bindings import TooLarge, join, match_head, start
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import Body
from gelog.logic.programs import Clause, Program
from gelog.logic.terms import Variable

DIGITS = 3  # of a column's spread, to which the ends of its slopes are rounded
KNOTS = 12  # the parts into which hinges cut a column
TAIL = 0.01  # the share of a column at each end that may be outliers
LARGEST = 1e99  # where a slope ends at the latest, so that its squares stay numbers


class Slope(NamedTuple):
    """A value below `low` or above `high` counts as that bound."""

    variable: Variable
    origin: float
    low: float
    high: float

    def of(self, numbers: Floats) -> Floats:
        """NaN is an unknown number, which counts as the origin."""
        values: Floats = np.nan_to_num(numbers.clip(self.low, self.high) - self.origin)
        return values


@dataclass(frozen=True, eq=False)
class Term:
    """`choices` is the logarithm of how many terms of its form the search could have picked."""

    body: Body
    values: Floats
    choices: float
    slope: Slope | None = None
    tests: int = 1
    extensible: bool = True  # its variables are those of the table of conditions
    written: Clause | None = None  # if it is the user's
    only: int | None = None  # the one sum that it may add to

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @cached_property
    def spread(self) -> float:
        return float(self.values.std())

    @cached_property
    def standard(self) -> Floats:
        """Its values with a mean of 0 and a variance of 1."""
        return (self.values - self.mean) / self.spread

    @cached_property
    def fingerprint(self) -> tuple[bytes, int | None]:
        """A rule shares it with its opposite."""
        values = self.values if self.slope else np.packbits(self.values != self.values[0])
        return values.tobytes(), self.only


def slopes_on(variable: Variable, numbers: Floats) -> list[Slope]:
    """The line through a column, and its hinges. They end where its outliers begin.

    The line starts from the median, so that an empty cell counts as a usual one.
    """
    known = np.sort(numbers[np.isfinite(numbers)]).clip(-LARGEST, LARGEST)
    tail = max(int(TAIL * len(known)), min(len(known) // 30, 2))
    if len(known) <= 2 * tail or known[tail] == known[-1 - tail]:
        return []
    low, high = float(known[tail]), float(known[-1 - tail])
    digits = DIGITS - 1 - math.floor(math.log10(high - low))
    near = (high - low) / 2  # an extreme that is this close to the rest is no outlier
    low = known[0] if low - known[0] <= near else low
    high = known[-1] if known[-1] - high <= near else high
    inner = known[np.arange(1, KNOTS) * len(known) // KNOTS]
    low, high, *knots = (round(float(each), digits + 1) for each in (low, high, *inner))
    found = [Slope(variable, knots[len(knots) // 2], low, high)]
    for knot in dict.fromkeys(round(each, digits) for each in knots):
        if low < knot < high:
            found += [Slope(variable, knot, knot, high), Slope(variable, knot, low, knot)]
    return found


def values_of(problem: Problem, clause: Clause, slope: Slope | None) -> Floats | None:
    """A clause's term, as Prolog has it. None if a slope's variable is not one number an example."""
    if slope is None:
        proved = problem.engine.coverage(Program((clause,))).proved
        return to_flags(proved, problem.size).astype(float)
    oracle = problem.oracle
    origins, columns = match_head(oracle, clause.head, problem.fast.args, problem.size)
    bindings = start(columns, len(origins))
    try:
        for literal in clause.body:
            bindings = join(oracle, bindings, literal, problem.size)[0]
    except TooLarge:
        return None
    examples, numbers = origins[bindings.origins], np.full(problem.size, np.nan)
    if len(examples):
        if slope.variable not in bindings.columns or np.bincount(examples).max() > 1:
            return None
        numbers[examples] = oracle.symbols.numbers(bindings.columns[slope.variable])
    return None if np.isnan(numbers[examples]).any() else slope.of(numbers)
