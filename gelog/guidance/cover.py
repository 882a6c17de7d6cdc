"""Chooses, among given clauses, the set with the shortest description."""

import numpy as np

from gelog.coverage.arrays import Ids, Words
from gelog.guidance.lanes import Layout, popcount
from gelog.guidance.problem import Problem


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

    def greedy(self, price: float) -> list[int]:
        """Add clauses while new positives outweigh new negatives at this price."""
        chosen: list[int] = []
        while len(chosen) < self._room and len(self.sizes):
            p, n = self._additions(self._union(chosen))
            worth = p - price * n - self.sizes / 3
            if worth.max() <= 0:
                break
            chosen.append(int(worth.argmax()))
        return chosen

    def improve(self, chosen: list[int]) -> list[int]:
        """Add, drop and swap clauses until no step shortens the description."""
        bits, unchanged, turn = self.bits(chosen), 0, len(chosen)
        while unchanged <= len(chosen):
            turn %= len(chosen) + 1  # the last turn drops no clause
            rest = chosen[:turn] + chosen[turn + 1 :]
            rest_bits, addition = self._best_addition(rest)
            if rest_bits < bits - 1e-6:
                chosen, bits, unchanged = rest[:turn] + addition + rest[turn:], rest_bits, 0
                turn += len(addition)
            else:
                unchanged, turn = unchanged + 1, turn + 1
        return chosen

    def _best_addition(self, chosen: list[int]) -> tuple[float, list[int]]:
        """The shortest description with one more clause, or with none."""
        union = self._union(chosen)
        tp, fp = map(int, self.layout.counts(union))
        size = int(self.sizes[chosen].sum())
        bits = self.problem.length.exact_bits(tp, fp, size)
        p, n = self._additions(union)
        useful = np.flatnonzero(p)
        if len(useful) and len(chosen) < self._room:
            every = self.problem.length.bits(
                tp + p[useful], fp + n[useful], size + self.sizes[useful]
            )
            self.problem.charge(60 + len(useful) / 15)
            best = int(every.round(6).argmin())
            if every[best] < bits - 1e-6:
                return float(every[best]), [int(useful[best])]
        return bits, []

    def _union(self, chosen: list[int]) -> Words:
        union: Words = np.bitwise_or.reduce(self.matrix[chosen], axis=0)
        return union

    def _additions(self, union: Words) -> tuple[Ids, Ids]:
        """The positives and negatives that each clause would add."""
        split = self.layout.split
        open_positives, taken_negatives = ~union, union.copy()
        open_positives[split:], taken_negatives[:split] = 0, 0
        return self._overlap(open_positives), self._negatives - self._overlap(taken_negatives)

    def _overlap(self, mask: Words) -> Ids:
        words = np.flatnonzero(mask)
        self.problem.charge(25 + len(words) * len(self.sizes) / 600)
        return popcount((self._by_word[words] & mask[words, None]).T)
