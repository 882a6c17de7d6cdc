"""Linear terms and hinges that a weighted model could add, scored all at once."""

from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.fitness import costs
from gelog.fitness.gradients import Gradients
from gelog.fitness.losses import PoissonDeviance
from gelog.fitness.terms import SLOPE, Feature, middle, slope_feature, sloped, term_size, too_large
from gelog.fitness.weighted import WeightedProblem
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body, plain_head
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Clause, Literal

# These are judgements, and were not tuned.
MAX_LEVERAGE = 12  # standard deviations: a slope that reaches further hangs on a few rows
COLUMNS = 8  # whose best slopes are offered at one time


class Slope(NamedTuple):
    """A column's distance from an origin: above it, below it, or (with `side` 0) either way."""

    column: int
    origin: float
    side: int
    condition: int | None  # the threshold, among the table's conditions


class Slopes:
    """The slopes on the numeric columns of a table with one row for each example."""

    def __init__(self, problem: WeightedProblem, refinements: Refinements) -> None:
        self.problem, self._conditions = problem, refinements.conditions
        self._columns: list[Column] = []
        self._values: list[Floats] = []
        self.slopes: list[Slope] = []
        for column, hinges in self._thresholds().values():
            values = problem.oracle.symbols.numbers(column.values)
            measured = column.type not in problem.language.ordinal and not too_large(values)
            if measured and len({origin for origin, _, _ in hinges}) > 1:
                own = [(middle(values), 0, None), *hinges]
                self.slopes += [Slope(len(self._columns), *each) for each in own]
                self._columns.append(column)
                self._values.append(values)
        if self.slopes:
            self._index()

    def best(self, residual: Gradients) -> list[Slope]:
        """For the columns that gain most: the line, and the best hinges with and without it."""
        if not self.slopes:
            return []
        self.problem.charge(costs.scoring_slopes(self._sorted.size))
        slope, _ = self._moments(residual.slopes, 1)
        curvature, squares = self._moments(residual.curvatures, 2)
        total, unit, line = residual.curvature, self._units, self._lines
        spread = squares - curvature**2 / total
        alone = residual.newton_gain(slope / unit, spread / unit**2)
        # A hinge differs from its column's line only by its bend, which its own gain understates.
        product = squares + (self._origins - self._origins[line]) * curvature
        share = (product - curvature * curvature[line] / total) / np.maximum(spread[line], 1e-12)
        bend = residual.newton_gain(
            (slope - share * slope[line]) / unit, (spread - share**2 * spread[line]) / unit**2
        )
        alone, bend = np.where(self._sound, alone, -1), np.where(self._sound, bend, -1)
        starts = np.flatnonzero(self._sides == 0)
        worth = np.maximum.reduceat(np.maximum(alone, bend), starts)
        chosen = []
        for column in np.argsort(-worth, kind="stable")[:COLUMNS]:
            own = np.flatnonzero(line == starts[column])
            chosen.append(own[0])
            for side in (own[self._sides[own] == each] for each in (-1, 1)):
                chosen += [side[gain[side].argmax()] for gain in (alone, bend) if len(side)]
        return [self.slopes[index] for index in dict.fromkeys(chosen) if self._sound[index]]

    def feature(self, slope: Slope) -> Feature | None:
        values = self._values[slope.column]
        if slope.side:
            values = np.where((values - slope.origin) * slope.side > 0, values, np.nan)
        return slope_feature(values, slope.origin)

    def size(self, slope: Slope) -> int:
        column = self._columns[slope.column]
        return term_size((*self._body(slope), Literal(SLOPE, (column.variable,))))

    def term(self, slope: Slope) -> Clause | None:
        body, language = self._body(slope), self.problem.language
        head = plain_head(language)
        term = sloped(Clause(head, body), self._columns[slope.column].variable).renumbered()
        return term if self.problem.allows(term) else None

    def _body(self, slope: Slope) -> Body:
        if slope.condition is None:
            return self._columns[slope.column].support
        return self._conditions.literals(slope.condition)

    def _thresholds(self) -> dict[int, tuple[Column, list[tuple[float, int, int | None]]]]:
        """For each column's variable, the origin, side and number of each of its thresholds."""
        found: dict[int, tuple[Column, list[tuple[float, int, int | None]]]] = {}
        symbols, comparisons = self.problem.oracle.symbols, self.problem.language.comparisons
        for index, (mode, args, _) in enumerate(self._conditions.conditions):
            if mode in comparisons:
                column = next(arg for arg in args if isinstance(arg, Column))
                constant = symbols.intern([arg for arg in args if isinstance(arg, str)])
                side = 1 if comparisons[mode] in (">", ">=") else -1
                hinge = float(symbols.numbers(constant)[0]), side, index
                found.setdefault(column.variable, (column, []))[1].append(hinge)
        return found

    def _index(self) -> None:
        """Sort each column, so that every slope is a range of its rows."""
        values = np.array(self._values)
        self._order = np.argsort(values, axis=1, kind="stable")
        self._of, origins, self._sides = (np.array(each) for each in list(zip(*self.slopes))[:3])
        self._lines = np.flatnonzero(self._sides == 0)[self._of]
        ordered = np.take_along_axis(values, self._order, axis=1)
        known = np.count_nonzero(~np.isnan(values), axis=1)[self._of]
        at = np.array([ordered[each.column].searchsorted(each.origin) for each in self.slopes])
        self._starts = np.where(self._sides > 0, at, 0)
        self._ends = np.where(self._sides < 0, at, known)
        # Centred and scaled, so that sums of squares keep their precision.
        centres = origins[self._sides == 0][:, None]
        scales = np.maximum(np.nanstd(values, axis=1), 1e-300)[:, None]
        self._sorted = np.nan_to_num((ordered - centres) / scales)
        self._origins = (origins - centres[self._of, 0]) / scales[self._of, 0]
        mean, squares = self._moments(np.full(values.shape[1], 1 / values.shape[1]), 2)
        deviations = np.sqrt(np.maximum(squares - mean**2, 1e-18))
        ends = (self._starts.clip(max=known - 1), (self._ends - 1).clip(0))
        reach = np.maximum(*(abs(self._sorted[self._of, end] - self._origins) for end in ends))
        self._sound = (reach <= MAX_LEVERAGE * deviations) & (self._ends > self._starts)
        if isinstance(self.problem.loss, PoissonDeviance):
            # A score is an exponent there, so a slope must end before its column's long tail.
            centred = (values - np.nanmean(values, axis=1, keepdims=True)) / scales
            tail = np.where(np.nansum(centred**3, axis=1) < 0, -1, 1)
            self._sound &= self._sides == -tail[self._of]
        support = np.maximum(self._ends - self._starts, 1) / values.shape[1]
        self._units = np.sqrt(np.maximum(squares, 1e-18) / support)

    def _moments(self, weights: Floats, powers: int) -> tuple[Floats, Floats]:
        """For each slope f, the weighted sums of f and, with two `powers`, of f²."""
        sums, terms = [], weights[self._order]
        running = np.zeros((len(terms), terms.shape[1] + 1))
        for _ in range(powers + 1):
            np.cumsum(terms, axis=1, out=running[:, 1:])
            sums.append(running[self._of, self._ends] - running[self._of, self._starts])
            terms *= self._sorted
        origin = self._origins
        first = sums[1] - origin * sums[0]
        return first, sums[-1] - origin * (sums[1] + first)
