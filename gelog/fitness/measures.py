"""The two measures of fitness: the paper's, and description length."""

import functools
import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from gelog.fitness.confusion import Confusion
from gelog.logic.programs import Clause, Program, size_of
from gelog.settings import FitnessSettings

LOWEST = 1e-6
EXACT_BITS = 8.0
LITERAL_BITS = 1.4
NARROW_LITERAL_BITS = 0.9


class Measure(Protocol):
    highest: float

    def fitness(self, counts: Confusion, program: Program, surcharge: int = 0) -> float: ...


@functools.lru_cache(1 << 14)
def clause_size(clause: Clause) -> int:
    return 1 + size_of(clause.body)


@functools.lru_cache(1 << 14)
def _variable_count(clause: Clause) -> int:
    return len(clause.variables)


class PaperFitness:
    """100·completeness + 100·consistency − variables. Each clause's variables count apart."""

    def __init__(self, weights: FitnessSettings) -> None:
        self.weights = weights
        self.highest = weights.completeness + weights.consistency

    def fitness(self, counts: Confusion, program: Program, surcharge: int = 0) -> float:
        weights = self.weights
        worth = (
            weights.completeness * counts.completeness + weights.consistency * counts.consistency
        )
        return max(worth - weights.size * sum(map(_variable_count, program.clauses)), LOWEST)


class DescriptionLength:
    """The bits that spell out the program, and then the labels that it gets wrong.

    `shares` says how many real positives and negatives each example stands for. A `decisive`
    program is one of an ordered list: it takes rows from later rules, so only its errors count.
    """

    highest = 100.0

    def __init__(
        self,
        weights: FitnessSettings,
        positives: int,
        negatives: int,
        shares: tuple[float, float] = (1.0, 1.0),
        decisive: bool = False,
        narrow: bool = False,
    ) -> None:
        self.decisive = decisive
        self.positives, self.negatives = positives, negatives
        worth = weights.completeness * shares[0], weights.consistency * shares[1]
        # Weights shift the evidence between the labels, and add none.
        mean = (worth[0] * positives + worth[1] * negatives) / (positives + negatives or 1) or 1.0
        self.positive_weight, self.negative_weight = (round(each / mean, 12) for each in worth)
        price = NARROW_LITERAL_BITS if narrow else LITERAL_BITS
        if decisive:  # thousands of rows would pay for more rules than anyone reads
            price = max(LITERAL_BITS, math.log2(positives + negatives + 1) / 8)
        # A handful of examples can pay for little, so there literals come cheaper.
        self.literal_bits = weights.size * min(math.log2(positives + negatives + 1) / 4.5, price)
        whole = self.positive_weight == self.negative_weight
        self._factorials = _log2_factorial(np.arange(positives + negatives + 1)) if whole else None
        self.exact_bits: Callable[[int, int, int], float] = functools.lru_cache(1 << 14)(
            lambda tp, fp, size: round(float(self.bits(tp, fp, size)), 9)
        )
        self.empty_bits = self.exact_bits(0, 0, 0)

    def fitness(self, counts: Confusion, program: Program, surcharge: int = 0) -> float:
        """50 for the empty program, and towards 100 as the description shrinks."""
        return 100 * self.empty_bits / (self.empty_bits + self.of(counts, program, surcharge))

    def of(self, counts: Confusion, program: Program, surcharge: int = 0) -> float:
        size = sum(map(clause_size, program.clauses)) + surcharge
        return self.exact_bits(counts.tp, counts.fp, size)

    def bits(self, tp: Any, fp: Any, size: Any) -> Any:
        """The description length. It takes numbers or arrays."""
        fn, tn = self.positives - tp, self.negatives - fp
        if self.decisive:
            wrong = fn * self.positive_weight + fp * self.negative_weight
            half = (
                self.positives * self.positive_weight + self.negatives * self.negative_weight
            ) / 2
            few = np.minimum(wrong, half)
            labels = _log2_choose(few, 2 * half - few) + (wrong - few)
        else:
            # A program that favours the negatives explains nothing, however well it sorts them.
            useful = tp * self.negatives >= fp * self.positives
            unsorted = self._label_bits(self.positives, self.negatives)
            labels = np.where(useful, self._label_bits(tp, fp) + self._label_bits(fn, tn), unsorted)
        return labels + self.literal_bits * size + EXACT_BITS * (fn + fp > 0)

    def _label_bits(self, positives: Any, negatives: Any) -> Any:
        """The bits that tell which of some examples are positive."""
        if self._factorials is not None:
            table = self._factorials
            return table[positives + negatives] - table[positives] - table[negatives]
        return _log2_choose(positives * self.positive_weight, negatives * self.negative_weight)


def _log2_choose(some: Any, others: Any) -> Any:
    return _log2_factorial(some + others) - _log2_factorial(some) - _log2_factorial(others)


def _log2_factorial(x: Any) -> Any:
    """Gosper's form of Stirling's formula: exact at 0, and within 0.006 bits elsewhere."""
    return x * np.log2(np.maximum(x, 1e-9) / math.e) + np.log2(np.pi * (2 * x + 1 / 3)) / 2 * (
        x > 0
    )
