"""Chooses, among given clauses, the set with the shortest description."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids, Words
from gelog.fitness.problem import Problem
from gelog.guidance.bitsets import Layout, popcount

MANY = 8


class _Standing(NamedTuple):
    """A choice of clauses."""

    tp: int
    fp: int
    size: int
    alone: Words  # the examples that just one of them covers
    p: Ids  # the positives and negatives that each other clause would add
    n: Ids
    prices: list[float] | None  # in bits, of a miss, a false positive and a literal


class Cover:
    def __init__(self, problem: Problem, layout: Layout, matrix: Words, sizes: Ids) -> None:
        self.problem, self.layout = problem, layout
        self.matrix, self.sizes = matrix, sizes
        self._by_word = np.ascontiguousarray(matrix.T)
        self._negatives = popcount(matrix[:, layout.split :])
        self._room = problem.language.limits.max_clauses
        problem.charge(50 + matrix.size / 200)

    def bits(self, chosen: list[int]) -> float:
        tp, fp = self.layout.counts(self._union(chosen))
        return self.problem.length.exact_bits(int(tp), int(fp), int(self.sizes[chosen].sum()))

    def greedy(self, price: float, start: Sequence[int] = ()) -> list[int]:
        """Add clauses while new positives outweigh new negatives at this price."""
        chosen = list(start)
        while len(chosen) < self._room and len(self.sizes):
            p, n = self._additions(self._union(chosen))
            worth = p - price * n - self.sizes / 3
            if worth.max() <= 0:
                break
            chosen.append(int(worth.argmax()))
        return chosen

    def improve(self, chosen: list[int]) -> list[int]:
        """Add, drop and swap clauses until no step shortens the description."""
        now, unchanged, turn = self._standing(chosen), 0, len(chosen)
        while unchanged <= len(chosen):
            turn %= len(chosen) + 1  # the last turn drops no clause
            addition = self._step(now, chosen[turn : turn + 1], len(chosen))
            if addition is None:
                unchanged, turn = unchanged + 1, turn + 1
            else:
                chosen = chosen[:turn] + addition + chosen[turn + 1 :]
                now, unchanged, turn = self._standing(chosen), 0, turn + len(addition)
        return chosen

    def _standing(self, chosen: list[int]) -> _Standing:
        rows = self.matrix[chosen]
        earlier = np.bitwise_or.accumulate(rows, axis=0)
        union = self._union(chosen)
        alone = union & ~np.bitwise_or.reduce(rows[1:] & earlier[:-1], axis=0)
        tp, fp = map(int, self.layout.counts(union))
        size, bits = int(self.sizes[chosen].sum()), self.problem.length.exact_bits
        self.problem.charge(100 + rows.size / 100)
        prices = None
        if (
            len(chosen) > MANY
            and tp
            and MANY < self.problem.positives - tp + fp < self.problem.negatives
        ):
            dearer = (
                (tp - 1, fp, size),
                (tp, min(fp + 1, self.problem.negatives), size),
                (tp, fp, size + 1),
            )
            prices = [bits(*each) - bits(tp, fp, size) for each in dearer]
        return _Standing(tp, fp, size, alone, *self._additions(union), prices)

    def _step(self, now: _Standing, dropped: list[int], count: int) -> list[int] | None:
        """The best clause, or none, to take in place of the dropped one; None if that is no gain."""
        length, split = self.problem.length, self.layout.split
        tp, fp, size, alone, p, n, prices = now
        bits = length.exact_bits(tp, fp, size) - 1e-6
        for clause in dropped:
            freed = self.matrix[clause] & alone
            more_p, more_n = self._overlap(freed[:split], 0), self._overlap(freed[split:], split)
            tp, fp, size = (
                tp - int(more_p[clause]),
                fp - int(more_n[clause]),
                size - int(self.sizes[clause]),
            )
            p, n = p + more_p, n + more_n
        useful = np.flatnonzero(p)[: len(p) * (count - len(dropped) < self._room)]
        if (
            prices
        ):  # one clause among many changes little, so the description is nearly linear in it
            change = prices[0] * (now.tp - tp - p[useful]) + prices[1] * (fp + n[useful] - now.fp)
            useful = useful[change + prices[2] * (size + self.sizes[useful] - now.size) < -1e-6]
        best: list[int] | None = None
        if dropped and (without := length.exact_bits(tp, fp, size)) < bits:
            bits, best = without - 1e-6, []
        if len(useful):
            every = length.bits(tp + p[useful], fp + n[useful], size + self.sizes[useful])
            self.problem.charge(80 + len(useful) / 15)
            if every.min() < bits:
                best = [int(useful[every.round(6).argmin()])]
        return best

    def _union(self, chosen: list[int]) -> Words:
        union: Words = np.bitwise_or.reduce(self.matrix[chosen], axis=0)
        return union

    def _additions(self, union: Words) -> tuple[Ids, Ids]:
        """The positives and negatives that each clause would add."""
        split = self.layout.split
        added = self._overlap(~union[:split], 0)
        return added, self._negatives - self._overlap(union[split:], split)

    def _overlap(self, mask: Words, first: int) -> Ids:
        """How many examples each clause shares with a mask, which begins at word `first`."""
        words = np.flatnonzero(mask)
        self.problem.charge(25 + len(words) * len(self.sizes) / 400)
        counts: Ids = np.bitwise_count(self._by_word[words + first] & mask[words, None]).sum(
            0, np.int32
        )
        return counts
