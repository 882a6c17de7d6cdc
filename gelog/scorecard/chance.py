"""Whether the conditions say more about a target, or a residual, than about a shuffled one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.conditions import MAX_CONSTANTS
from gelog.guidance.refinements import Refinements
from gelog.scorecard.dense import Families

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


def unpicked(
    problem: Problem, tables: Sequence[Refinements], slopes: Sequence[Families]
) -> list[Families]:
    """The terms whose constants were not picked for the labels: no thresholds, but the `slopes`."""
    found = list(slopes)
    for table in tables:
        room = MAX_CELLS // problem.size - sum(len(each.rows) for each in found)
        found.append(Families.of(problem, table, _unpicked(problem, table)[: max(room, 0)]))
    return [each for each in found if len(each.rows)]


class Chance:
    """A permutation test on `unpicked` terms, so it holds whatever the tails of the target.

    Its statistic is a Bayes factor, to which one clear effect or many faint ones may contribute.
    """

    def __init__(self, problem: Problem, terms: Sequence[Families], seed: int) -> None:
        self._problem, self._terms, self._seed = problem, terms, seed

    def p_value(self, values: Floats, level: float) -> float:
        """For these rows of values. It is 1 as soon as it must be above the `level`."""
        if not self._terms:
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
        shuffled = np.concatenate([unit[:, each] for each in orders])
        total = np.zeros(len(shuffled))
        for rows, sizes in self._terms:
            self._problem.charge(rows.size * len(shuffled) / 20_000)
            scores = (rows @ shuffled.T).astype(float)
            factors = np.exp((SHRINKAGE * scores**2 / 2).clip(max=500))
            by_family = np.add.reduceat(factors, sizes.cumsum() - sizes) / sizes[:, None]
            total += np.log1p(PRIOR * (by_family * np.sqrt(1 - SHRINKAGE) - 1)).sum(axis=0)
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
        if not is_pair(args)
    ]


def is_pair(args: Sequence[object]) -> bool:
    """Whether a condition with these arguments reads two columns."""
    return sum(isinstance(arg, Column) and bool(arg.support) for arg in args) > 1
