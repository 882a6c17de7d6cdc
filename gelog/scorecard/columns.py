"""The terms that an example's own columns offer: conditions, slopes, and terms with one more test."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.fitness.problem import Problem
from gelog.fitness.tally import popcount
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Literal
from gelog.scorecard.chance import is_pair
from gelog.scorecard.dense import Families
from gelog.scorecard.losses import Derivatives
from gelog.scorecard.terms import Slope, Term, slopes_on

# Neighbouring thresholds differ so little that a column's count as few choices.
STEP_CHOICES, HINGE_CHOICES = 0.25, 0.04
PAIR_CHOICES = 1.0  # of a test between two columns
TIE = 0.01  # of a choice. A rule and its opposite explain alike, and the rarer reads better.
SINGLES = 60  # that are offered at one time
EXTENSIONS = 30


class _Single(NamedTuple):
    """A term on one column, before its values are needed."""

    family: int  # the same for those that differ only in a constant
    choices: float
    body: Body = ()  # unless it is one of the table's conditions
    slope: Slope | None = None
    numbers: Floats | None = None  # of its column


class Columns:
    """`table` has one row for each example. `empty` has the tests for empty cells, and their rows."""

    def __init__(
        self,
        problem: Problem,
        table: Refinements,
        empty: Sequence[tuple[Literal, Floats]],
        least: int,
    ) -> None:
        """A term must be 0 on `least` examples, or be a slope, and be something else on as many."""
        self._problem, self._table, self._least = problem, table, least
        self._conditions, self._made = table.conditions, dict[int, Term]()
        sizes, families = popcount(self._conditions.matrix), table.families
        self._sound = np.minimum(sizes, problem.size - sizes) >= least
        thresholds = self._thresholds()
        picked = [
            STEP_CHOICES if n in thresholds else PAIR_CHOICES * is_pair(each.args)
            for n, each in enumerate(self._conditions.conditions)
        ]
        self._singles = [
            _Single(int(family), picked[n] + TIE * size / problem.size)
            for n, (family, size) in enumerate(zip(families, sizes))
        ]
        self.count = len(sizes)  # of conditions
        self._steps = [n for n in thresholds if self._sound[n]]
        rows = [np.empty((0, problem.size), np.float32)]
        for singles, values in self._others(thresholds, empty):
            counts = np.count_nonzero(values, axis=1)
            most = problem.size - least * np.array([not each.slope for each in singles], bool)
            kept = (least <= counts) & (counts <= most)
            self._singles += itertools.compress(singles, kept)
            values = values[kept]
            means, spreads = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
            rows.append(((values - means) / spreads).astype(np.float32))
        self._standard = np.concatenate(rows)
        self._is_slope = np.array([bool(each.slope) for each in self._singles], bool)
        shares = sizes / problem.size
        self._spreads = np.sqrt(shares * (1 - shares)).clip(1e-9)
        self._families = np.array([each.family for each in self._singles], np.intp)
        self.choices = np.array([each.choices for each in self._singles])

    def _thresholds(self) -> dict[int, Column]:
        comparisons = self._problem.language.comparisons
        return {
            index: next(arg for arg in args if isinstance(arg, Column))
            for index, (mode, args, _) in enumerate(self._conditions.conditions)
            if mode in comparisons
        }

    def _others(
        self, thresholds: dict[int, Column], empty: Sequence[tuple[Literal, Floats]]
    ) -> Iterator[tuple[list[_Single], Floats]]:
        """Tests for empty cells, and slopes. Each column's line, rises and falls are three families."""
        problem, family = self._problem, self.count
        for literal, values in empty:
            family += 1
            yield [_Single(family, 0.0, (literal,), numbers=values)], values[None]
        for column in {each.variable: each for each in thresholds.values()}.values():
            numbers = problem.oracle.symbols.numbers(column.values)
            if column.type in problem.language.ordinal or len(set(column.values[:500])) < 3:
                continue
            family += 3
            if slopes := sorted(slopes_on(column.variable, numbers), key=_side):
                singles = [
                    _Single(
                        family - 2 + side, HINGE_CHOICES * bool(side), column.support, each, numbers
                    )
                    for each, side in zip(slopes, map(_side, slopes))
                ]
                yield singles, np.array([each.of(numbers) for each in slopes])
            problem.charge(problem.size / 10)

    def _sums(self, weights: Floats) -> Floats:
        """For each condition, the sum of each row of weights over the examples where it holds."""
        placed = np.zeros((len(weights), 8 * self._conditions.matrix[:1].nbytes), np.float32)
        if not self.count:
            return np.zeros((0, len(weights)))
        placed[:, self._problem.layout.places] = weights
        self._problem.charge(self._table.unpacked.cells * (len(weights) + 8) / 20_000)
        return np.concatenate([block @ placed.T for block in self._table.unpacked.blocks()]).astype(
            float
        )

    def _correlations(self, residuals: Floats) -> Floats:
        """For each term on one column and each row of residuals, their correlation times √n."""
        centred = residuals - residuals.mean(axis=1, keepdims=True)
        unit = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
        conditions = self._sums(unit) * (self._sound / self._spreads)[:, None]
        return np.concatenate([conditions, self._standard @ unit.T.astype(np.float32)])

    @property
    def slopes(self) -> Families:
        """The terms that are not the table's conditions."""
        sizes = np.unique(self._families[self.count :], return_counts=True)[1]
        return Families(self._standard, sizes)

    def steps(self) -> Families:
        return Families.of(self._problem, self._table, self._steps)

    def forgo_slopes(self) -> None:
        self.choices[self._is_slope] = np.inf

    def singles(self, local: Derivatives) -> list[Term]:
        """The best of each family, for the families that correlate most with what is left."""
        worth = (self._correlations(local.slopes) ** 2).max(axis=1) / 2 - self.choices
        worth[: self.count][~self._sound] = -np.inf
        order = np.argsort(-worth.round(3), kind="stable")
        firsts = np.sort(np.unique(self._families[order], return_index=True)[1])
        best = order[firsts][: SINGLES + 5 * len(local.slopes)].tolist()
        return [self._single(index) for index in best if worth[index] > -np.inf]

    def _single(self, index: int) -> Term:
        if index not in self._made:
            _, choices, body, slope, numbers = self._singles[index]
            if numbers is None:
                body = self._conditions.literals(index)
                numbers = self._problem.layout.unpack(self._conditions.matrix[index]).astype(float)
            self._made[index] = Term(body, slope.of(numbers) if slope else numbers, choices, slope)
        return self._made[index]

    def extensions(self, parents: Sequence[tuple[Term, int]], local: Derivatives) -> list[Term]:
        """Terms, each for one of the sums, with the condition that splits its residual best."""
        if not (parents and self.count):
            return []
        values, sums = np.array([t.values / t.spread for t, _ in parents]), [k for _, k in parents]
        weights = np.concatenate([local.slopes[sums] * values, local.curvatures[sums] * values**2])
        slope, curvature = np.split(self._sums(weights).T, 2)
        whole_slope, whole_curvature = np.split(weights.sum(axis=1, keepdims=True), 2)
        share = curvature / whole_curvature.clip(1e-12)
        damping = 0.01 * whole_curvature + local.dispersion
        gains = ((slope - share * whole_slope) ** 2 / (curvature * (1 - share) + damping)).round(3)
        found = []
        for index in np.argsort(-gains.max(axis=1), kind="stable")[:EXTENSIONS]:
            # A condition and its opposite split alike. One may add to the term, and one replace it.
            for side in (share[index] <= 0.5, share[index] > 0.5):
                best = int(np.where(side & self._sound, gains[index], -1).argmax())
                if longer := self._extended(parents[index][0], self._single(best)):
                    found.append(longer)
        return found

    def tilted(self, parents: Sequence[tuple[Term, int]], local: Derivatives) -> list[Term]:
        """Rules, each for one of the sums, with the slopes that fit best where they hold."""
        rules = [(term, which) for term, which in parents if not term.slope]
        usable = np.isfinite(self.choices[self.count :]) & self._is_slope[self.count :]
        if not (rules and usable.any()):
            return []
        values, sums = np.array([term.values for term, _ in rules]), [k for _, k in rules]
        slopes = (local.slopes[sums] * values).astype(np.float32)
        curvatures = (local.curvatures[sums] * values).astype(np.float32)
        whole = curvatures.sum(axis=1, keepdims=True) + 1e-9
        means = curvatures @ self._standard.T / whole
        steepness = slopes @ self._standard.T - means * slopes.sum(axis=1, keepdims=True)
        spread = curvatures @ (self._standard**2).T - whole * means**2
        self._problem.charge(self._standard.size * (3 * len(rules) + 8) / 20_000)
        gains = (usable * steepness**2 / (spread + 0.01 * whole + local.dispersion)).round(3)
        longer = (
            self._extended(self._single(self.count + best), rules[index][0])
            for index in np.argsort(-gains.max(axis=1), kind="stable")[: EXTENSIONS // 2]
            for best in np.argsort(-gains[index], kind="stable")[:2].tolist()
            if usable[best]
        )
        return [term for term in longer if term]

    def _extended(self, term: Term, test: Term) -> Term | None:
        values = term.values * test.values
        kept, whole = np.count_nonzero(values), np.count_nonzero(term.values)
        own_column = term.slope and any(term.slope.variable in each.args for each in test.body)
        if min(kept, whole - kept) < self._least or own_column:
            return None
        choices = max(term.choices, test.choices) + math.log(self.count) + TIE * kept / len(values)
        body = tuple(dict.fromkeys(term.body + test.body))
        return Term(body, values, choices, term.slope, term.tests + test.tests)


def _side(slope: Slope) -> int:
    """0 for a line, 1 for a hinge that rises from its origin, and 2 for one that ends there."""
    return 1 if slope.origin == slope.low else 2 if slope.origin == slope.high else 0
