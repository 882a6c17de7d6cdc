"""Whether the conditions say more about a target, or a residual, than about a shuffled one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.conditions import MAX_CONSTANTS
from gelog.guidance.refinements import Refinements

SHUFFLES = 200
BATCH = 40
CLEAR = 8.0  # standard deviations above the first batch of shuffles, past which no more are drawn
SHRINKAGE, PRIOR = 0.7, 0.3  # of an effect, and the share of families that are expected to have one
MAX_CELLS = 30_000_000  # of conditions on examples that it looks at


def ranks(values: Floats) -> Floats:
    """Of each row. Equal values share theirs."""
    found = [
        np.searchsorted(np.sort(row), row, side) for row in values for side in ("left", "right")
    ]
    middle: Floats = np.array(found, float).reshape(len(values), 2, -1).mean(axis=1)
    return middle


class Chance:
    """A permutation test, so it holds whatever the tails of the target.

    Its statistic is a Bayes factor, to which one clear effect or many faint ones may contribute.
    It looks only at terms whose constants were not picked for the labels: no thresholds, but the
    standardised `slopes`, which come with their families.
    """

    def __init__(
        self,
        problem: Problem,
        tables: Sequence[Refinements],
        slopes: tuple[NDArray[np.float32], Ids] | None,
        seed: int,
    ) -> None:
        self._problem, self._seed = problem, seed
        rows = [slopes[0]] if slopes else []
        families = [(-1, family) for family in slopes[1].tolist()] if slopes else []
        for number, table in enumerate(tables):
            own = _unpicked(problem, table)[: max(MAX_CELLS // problem.size - len(families), 0)]
            holds, bits = np.zeros((len(own), problem.size), np.float32), table.row_bits
            holds[:, bits.examples] = bits.layout.unpack(bits.covered(table.conditions.matrix[own]))
            spreads = holds.std(axis=1, keepdims=True).clip(1e-9)
            rows.append((holds - holds.mean(axis=1, keepdims=True)) / spreads)
            families += [(number, family) for family in table.families[own].tolist()]
        order = sorted(range(len(families)), key=families.__getitem__)
        self._terms = np.concatenate([np.empty((0, problem.size), np.float32), *rows])[order]
        self._sizes = np.array([size for _, size in sorted(Counter(families).items())], np.intp)

    def p_value(self, values: Floats, level: float) -> float:
        """For these rows of values. It is 1 as soon as it must be above the `level`."""
        if not len(self._terms):
            return 1.0
        centred = values - values.mean(axis=1, keepdims=True)
        unit = (centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)).astype(
            np.float32
        )
        count, draw = values.shape[1], np.random.default_rng(self._seed)
        (observed,), higher = self._statistics(unit, [np.arange(count)]), 0
        for _ in range(SHUFFLES // BATCH):
            shuffled = self._statistics(unit, [draw.permutation(count) for _ in range(BATCH)])
            higher += int(np.count_nonzero(shuffled >= observed - 1e-4))
            if higher + 1 > level * (SHUFFLES + 1):
                return 1.0
            if not higher and observed > shuffled.mean() + CLEAR * shuffled.std():
                break
        return (higher + 1) / (SHUFFLES + 1)

    def _statistics(self, unit: NDArray[np.float32], orders: list[Ids]) -> Floats:
        self._problem.charge(self._terms.size * len(unit) * len(orders) / 20_000)
        scores = self._terms @ np.concatenate([unit[:, each] for each in orders]).T
        factors = np.exp((SHRINKAGE * scores.astype(float) ** 2 / 2).clip(max=500))
        by_family = (
            np.add.reduceat(factors, self._sizes.cumsum() - self._sizes) / self._sizes[:, None]
        )
        total: Floats = np.log1p(PRIOR * (by_family * np.sqrt(1 - SHRINKAGE) - 1)).sum(axis=0)
        by_order: Floats = total.reshape(len(orders), -1).sum(axis=1)
        return by_order


def _unpicked(problem: Problem, table: Refinements) -> list[int]:
    """The conditions that are there whatever the labels."""
    language, sizes = problem.language, np.bincount(table.families)
    return [
        index
        for index, (mode, args, _) in enumerate(table.conditions.conditions)
        if mode not in language.comparisons and mode not in language.closed
        if sizes[table.families[index]] < MAX_CONSTANTS
        if sum(isinstance(arg, Column) and bool(arg.support) for arg in args) < 2
    ]
