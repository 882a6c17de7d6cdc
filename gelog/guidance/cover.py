"""Chooses, among given clauses, the set that costs least under the objective."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids, Words
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.fitness.tally import Numbers
from gelog.guidance.sharing import Sharing

TOLERANCE = 1e-6  # a step must save more than rounding could
# No trial of other values is on record for these.
MANY = 8  # with more clauses and errors than this, one clause changes the cost almost linearly
SIZE_FOR_A_POSITIVE = 3  # what `greedy` will spend to cover one more


class _Choice(NamedTuple):
    """Some of the clauses, with what they cover and what each other clause would add."""

    tp: float
    fp: float
    size: int
    covered_once: Words
    p: Numbers  # the positives and negatives that each clause would add
    n: Numbers
    prices: list[float] | None  # of a miss, a false positive and a unit of size, if it is linear


class Cover:
    """Clauses are given by the examples that they cover, and chosen by their rows in `matrix`."""

    def __init__(self, problem: Problem, matrix: Words, sharing: Sharing) -> None:
        self.problem, self.objective, self.tally = problem, problem.measure, problem.tally
        self.matrix, self.sharing = matrix, sharing
        self._split = problem.layout.split
        self._by_word = np.ascontiguousarray(matrix.T)
        self._negatives = self.tally(matrix)[1]
        problem.charge(costs.cover_table(matrix.size))

    def cost(self, chosen: list[int]) -> float:
        tp, fp = self.tally(self._union(chosen))
        return self.objective.exact_cost(tp.item(), fp.item(), self.sharing.size(chosen))

    def greedy(self, price: float, start: Sequence[int] = ()) -> list[int]:
        """Add clauses while their new positives outweigh their new negatives at this price."""
        chosen = list(start)
        while True:
            sizes, fits = self.sharing.additions(chosen)
            if not fits.any():
                return chosen
            p, n = self._additions(self._union(chosen))
            worth = np.where(fits, p - price * n - sizes / SIZE_FOR_A_POSITIVE, 0)
            if worth.max() <= 0:
                return chosen
            chosen.append(int(worth.argmax()))

    def improve(self, chosen: list[int]) -> list[int]:
        """Add, drop and swap clauses until no step lowers the cost."""
        now, unchanged, turn = self._choice(chosen), 0, len(chosen)
        while unchanged <= len(chosen):
            turn %= len(chosen) + 1  # the last turn drops no clause
            addition = self._step(now, chosen[turn : turn + 1], chosen[:turn] + chosen[turn + 1 :])
            if addition is None:
                unchanged, turn = unchanged + 1, turn + 1
            else:
                chosen = chosen[:turn] + addition + chosen[turn + 1 :]
                now, unchanged, turn = self._choice(chosen), 0, turn + len(addition)
        return chosen

    def _choice(self, chosen: list[int]) -> _Choice:
        rows = self.matrix[chosen]
        earlier = np.bitwise_or.accumulate(rows, axis=0)
        union = self._union(chosen)
        once = union & ~np.bitwise_or.reduce(rows[1:] & earlier[:-1], axis=0)
        tp, fp = (each.item() for each in self.tally(union))
        size, objective = self.sharing.size(chosen), self.objective
        self.problem.charge(costs.cover_choice(rows.size))
        errors, prices = objective.positives - tp + fp, None
        if len(chosen) > MANY and tp >= 1 and MANY < errors < objective.negatives:
            one_more = min(fp + 1, objective.negatives)
            dearer = (tp - 1, fp, size), (tp, one_more, size), (tp, fp, size + 1)
            cost = objective.exact_cost(tp, fp, size)
            prices = [objective.exact_cost(*each) - cost for each in dearer]
        return _Choice(tp, fp, size, once, *self._additions(union), prices)

    def _step(self, now: _Choice, dropped: list[int], kept: list[int]) -> list[int] | None:
        """The best clause, or none, to take in place of the dropped one; None if that is no gain."""
        objective = self.objective
        tp, fp, size, once, p, n, prices = now
        to_beat = objective.exact_cost(tp, fp, size) - TOLERANCE
        for clause in dropped:
            freed_p, freed_n = self._overlaps(self.matrix[clause] & once)
            tp, fp = tp - freed_p[clause].item(), fp - freed_n[clause].item()
            size = self.sharing.size(kept)
            p, n = p + freed_p, n + freed_n
        best: list[int] | None = None
        if dropped and (without := objective.exact_cost(tp, fp, size)) < to_beat:
            to_beat, best = without - TOLERANCE, []
        sizes, fits = self.sharing.additions(kept)
        useful = np.flatnonzero(fits & (p != 0))
        if prices:  # a linear estimate spares most clauses the full formula
            change = prices[0] * (now.tp - tp - p[useful]) + prices[1] * (fp + n[useful] - now.fp)
            change += prices[2] * (size + sizes[useful] - now.size)
            useful = useful[change < -TOLERANCE]
        if len(useful):
            every = objective.cost(tp + p[useful], fp + n[useful], size + sizes[useful])
            self.problem.charge(costs.cover_step(len(useful)))
            if every.min() < to_beat:
                best = [int(useful[every.round(6).argmin()])]
        return best

    def _union(self, chosen: list[int]) -> Words:
        union: Words = np.bitwise_or.reduce(self.matrix[chosen], axis=0)
        return union

    def _additions(self, union: Words) -> tuple[Numbers, Numbers]:
        """The positives and negatives that each clause would add."""
        # Few positives are left and few negatives covered, so this mask is mostly empty words.
        mask = np.concatenate([~union[: self._split], union[self._split :]])
        new_positives, old_negatives = self._overlaps(mask)
        return new_positives, self._negatives - old_negatives

    def _overlaps(self, mask: Words) -> tuple[Numbers, Numbers]:
        """The positives and the negatives that each clause shares with a mask."""
        if self.problem.weights is not None:
            self.problem.charge(costs.weighted_sums(len(self.matrix) * self.problem.size))
            return self.tally(self.matrix & mask)
        return self._count(mask[: self._split], 0), self._count(mask[self._split :], self._split)

    def _count(self, mask: Words, first: int) -> Ids:
        """How many examples each clause shares with a mask, which begins at word `first`."""
        words = np.flatnonzero(mask)
        self.problem.charge(costs.cover_overlap(len(words) * len(self.matrix)))
        counts: Ids = np.bitwise_count(self._by_word[words + first] & mask[words, None]).sum(
            0, np.int32
        )
        return counts
