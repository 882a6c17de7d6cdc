"""The terms that an example's own columns offer: conditions, slopes, and terms with one more test."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.problem import Problem
from gelog.fitness.tally import popcount
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Literal
from gelog.scorecard.losses import Derivatives
from gelog.scorecard.terms import Slope, Term, slopes_on

# Neighbouring thresholds differ so little that a column's count as few choices.
STEP_CHOICES, HINGE_CHOICES = 0.08, 0.03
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
        self._singles = [
            _Single(int(family), STEP_CHOICES * (n in thresholds) + TIE * size / problem.size)
            for n, (family, size) in enumerate(zip(families, sizes))
        ]
        self.count = len(sizes)  # of conditions
        rows = []
        for single, values in self._others(thresholds, empty):
            if least <= np.count_nonzero(values) <= problem.size - least * (not single.slope):
                self._singles.append(single)
                rows.append(((values - values.mean()) / values.std()).astype(np.float32))
        self._standard = np.array(rows, np.float32).reshape(len(rows), problem.size)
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
    ) -> Iterator[tuple[_Single, Floats]]:
        """Tests for empty cells, and slopes. Each column's line, rises and falls are three families."""
        problem, family = self._problem, self.count
        for literal, values in empty:
            family += 1
            yield _Single(family, 0.0, (literal,), numbers=values), values
        for column in {each.variable: each for each in thresholds.values()}.values():
            numbers = problem.oracle.symbols.numbers(column.values)
            if column.type in problem.language.ordinal or len(set(column.values[:500])) < 3:
                continue
            family += 3
            for slope in slopes_on(column.variable, numbers):
                side = 1 if slope.origin == slope.low else 2 if slope.origin == slope.high else 0
                single = _Single(
                    family - side, HINGE_CHOICES * bool(side), column.support, slope, numbers
                )
                yield single, slope.of(numbers)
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
    def slopes(self) -> tuple[NDArray[np.float32], Ids]:
        """The standardised terms that are not the table's conditions, and their families."""
        return self._standard, self._families[self.count :]

    def forgo_slopes(self) -> None:
        self.choices[[each.slope is not None for each in self._singles]] = np.inf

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

    def _extended(self, term: Term, test: Term) -> Term | None:
        values = term.values * test.values
        kept, whole = np.count_nonzero(values), np.count_nonzero(term.values)
        own_column = term.slope and any(term.slope.variable in each.args for each in test.body)
        if min(kept, whole - kept) < self._least or own_column:
            return None
        choices = term.choices + math.log(self.count) + TIE * kept / len(values)
        body = tuple(dict.fromkeys(term.body + test.body))
        return Term(body, values, choices, term.slope, term.tests + 1)
