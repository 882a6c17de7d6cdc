"""The objectives for programs that prove or fail: the paper's fitness, and description length."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from gelog.fitness.confusion import Confusion
from gelog.fitness.objective import LOWEST
from gelog.logic.programs import Argument, Clause, Literal, Program, size_of
from gelog.settings import FitnessSettings

EXACT_BITS = 8.0  # to say that there are exceptions at all; chosen by cross-validation
UNUSED_ARGUMENT_BITS = 1e-6  # it only breaks ties, for the rule that speaks of all its arguments
PIN_BITS, VARIABLE_BITS = 1e-8, 1e-10  # these break the ties that are left
THRESHOLDS = 10  # no trial of other values is on record


@functools.lru_cache(1 << 14)
def clause_size(clause: Clause) -> int:
    return 1 + size_of(clause.body)


@functools.lru_cache(1 << 14)
def unused_arguments(clause: Clause) -> int:
    """The head's variables that occur only once."""
    uses = [arg for literal in (clause.head, *clause.body) for arg in literal.args]
    return len([each for each in clause.head.variables if uses.count(each) == 1])


def pins(body: Iterable[Literal], head: Collection[Argument]) -> int:
    """The tests of one variable that is not the head's, as in `four(X), at(Grid, X, Colour)`.

    They often stand for constants. A rule that relates its variables instead is more general.
    """
    return len([each for each in body if len(each.args) == 1 and each.args[0] not in head])


@functools.lru_cache(1 << 14)
def _tie_bits(clause: Clause) -> float:
    head = clause.head.args
    pinned = pins(clause.body, head) if len(head) > 1 else 0
    return (
        UNUSED_ARGUMENT_BITS * unused_arguments(clause)
        + PIN_BITS * pinned
        + VARIABLE_BITS * len(clause.variables)
    )


@functools.lru_cache(1 << 14)
def _variable_count(clause: Clause) -> int:
    return len(clause.variables)


class CoverageObjective(ABC):
    """Judges a program by the positives and the negatives that it covers, and by its size.

    Where examples have weights, all four amounts are sums of weights.
    """

    highest: float
    signed = False
    thresholds = THRESHOLDS

    def __init__(self, positives: float, negatives: float) -> None:
        self.positives, self.negatives = positives, negatives
        # For one program. It is rounded, so that equal costs tie on every machine.
        self.exact_cost: Callable[[float, float, int], float] = functools.lru_cache(1 << 14)(
            lambda tp, fp, size: round(float(self.cost(tp, fp, size)), 9)
        )

    @abstractmethod
    def cost(self, tp: Any, fp: Any, size: Any) -> Any:
        """What the search minimises. It takes numbers or arrays."""

    @abstractmethod
    def fitness_at(self, tp: float, fp: float, program: Program, surcharge: int = 0) -> float:
        """Positive, and higher where the cost is lower."""

    def fitness(self, counts: Confusion, program: Program, surcharge: int = 0) -> float:
        return self.fitness_at(counts.tp, counts.fp, program, surcharge)


class PaperFitness(CoverageObjective):
    """100·completeness + 100·consistency − variables. Each clause's variables count apart."""

    def __init__(self, weights: FitnessSettings, positives: float, negatives: float) -> None:
        super().__init__(positives, negatives)
        self.weights = weights
        self.highest = weights.completeness + weights.consistency

    def cost(self, tp: Any, fp: Any, size: Any) -> Any:
        return self.highest - self._worth(tp, fp, size)

    def fitness_at(self, tp: float, fp: float, program: Program, surcharge: int = 0) -> float:
        variables = sum(map(_variable_count, program.learned_clauses))
        return max(float(self._worth(tp, fp, variables)), LOWEST)

    def _worth(self, tp: Any, fp: Any, variables: Any) -> Any:
        completeness = tp / self.positives if self.positives else 1.0
        consistency = (self.negatives - fp) / self.negatives if self.negatives else 1.0
        weights = self.weights
        worth = weights.completeness * completeness + weights.consistency * consistency
        return worth - weights.size * variables


class DescriptionLength(CoverageObjective):
    """The bits that spell out the program, and then the labels that it gets wrong.

    `class_weights` says how many real positives and negatives each example stands for. An `ordered`
    program is part of a decision list: it takes rows from later rules, so only its errors count.
    """

    highest = 100.0

    def __init__(
        self,
        weights: FitnessSettings,
        positives: float,
        negatives: float,
        literal_bits: float,
        class_weights: tuple[float, float] = (1.0, 1.0),
        ordered: bool = False,
    ) -> None:
        super().__init__(positives, negatives)
        self.ordered = ordered
        examples = positives + negatives
        worth = weights.completeness * class_weights[0], weights.consistency * class_weights[1]
        # Weights shift the evidence between the labels, and add none.
        mean = (worth[0] * positives + worth[1] * negatives) / (examples or 1) or 1.0
        self.positive_weight, self.negative_weight = (round(each / mean, 12) for each in worth)
        self.literal_bits = weights.size * literal_bits
        self._factorials = None
        if isinstance(examples, int) and self.positive_weight == self.negative_weight:
            self._factorials = _log2_factorial(np.arange(examples + 1))
        self.exact_bits = self.exact_cost
        self.empty_bits = self.exact_bits(0, 0, 0)

    def fitness_at(self, tp: float, fp: float, program: Program, surcharge: int = 0) -> float:
        """50 for the empty program, and towards 100 as the description shrinks."""
        bits = self.of(tp, fp, program, surcharge)
        bits += sum(map(_tie_bits, program.clauses))
        return self.highest * self.empty_bits / (self.empty_bits + bits)

    def of(self, tp: float, fp: float, program: Program, surcharge: int = 0) -> float:
        return self.exact_bits(tp, fp, sum(map(clause_size, program.learned_clauses)) + surcharge)

    def cost(self, tp: Any, fp: Any, size: Any) -> Any:
        fn, tn = self.positives - tp, self.negatives - fp
        if self.ordered:
            labels = self._error_bits(fn, fp)
        else:
            # A program that favours the negatives explains nothing, however well it sorts them.
            useful = tp * self.negatives >= fp * self.positives
            unsorted = self._label_bits(self.positives, self.negatives)
            labels = np.where(useful, self._label_bits(tp, fp) + self._label_bits(fn, tn), unsorted)
        return labels + self.literal_bits * size + np.where(fn + fp > 0, EXACT_BITS, 0)

    def _error_bits(self, fn: Any, fp: Any) -> Any:
        """The bits that tell which examples are misjudged. Past half of them, each costs one."""
        wrong = fn * self.positive_weight + fp * self.negative_weight
        half = (self.positives * self.positive_weight + self.negatives * self.negative_weight) / 2
        few = np.minimum(wrong, half)
        return _log2_choose(few, 2 * half - few) + (wrong - few)

    def _label_bits(self, positives: Any, negatives: Any) -> Any:
        """The bits that tell which of some examples are positive."""
        if self._factorials is not None:
            table = self._factorials
            return table[positives + negatives] - table[positives] - table[negatives]
        return _log2_choose(positives * self.positive_weight, negatives * self.negative_weight)


def _log2_choose(some: Any, others: Any) -> Any:
    return _log2_factorial(some + others) - _log2_factorial(some) - _log2_factorial(others)


def _log2_factorial(x: Any) -> Any:
    """Gosper's form of Stirling's formula: exact at 0, and within 0.006 bits at whole numbers."""
    correction = np.where(x > 0, np.log2(np.pi * (2 * np.maximum(x, 0) + 1 / 3)) / 2, 0)
    return x * np.log2(np.maximum(x, 1e-9) / math.e) + correction
