"""Sets of examples as bits, and the two totals by which an objective judges a set."""

import math
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Flags, Floats, Ids, Words

WORD = 64
Numbers: TypeAlias = NDArray[Any]  # counts, or sums of weights
Totals: TypeAlias = tuple[Numbers, Numbers]


class Layout:
    """Where each example's bit is: whole words of positives, then whole words of negatives."""

    def __init__(self, positives: int, negatives: int) -> None:
        self.positives = positives
        self.split = -(-positives // WORD)
        self.words = self.split + -(-negatives // WORD)
        self.places = np.concatenate(
            [np.arange(positives), np.arange(negatives) + self.split * WORD]
        )

    def pack(self, flags: Flags) -> Words:
        packed = np.zeros((*flags.shape[:-1], self.words * 8), np.uint8)
        sides = flags[..., : self.positives], flags[..., self.positives :]
        for side, offset in zip(sides, (0, self.split * 8)):
            bits = np.packbits(side, axis=-1, bitorder="little")
            packed[..., offset : offset + bits.shape[-1]] = bits
        return packed.view(np.uint64)

    def unpack(self, words: Words) -> Flags:
        return bits_of(words).take(self.places, axis=-1).view(bool)

    def counts(self, words: Words) -> tuple[Ids, Ids]:
        """The positives and the negatives in each set."""
        return popcount(words[..., : self.split]), popcount(words[..., self.split :])


class Tally(Protocol):
    """Each example has two weights. A tally adds them up over each of many sets."""

    def __call__(self, sets: Words) -> Totals: ...


class Counts:
    """The fast tally, for weights of 0 and 1: the wanted positives, and the negatives."""

    def __init__(self, layout: Layout, wanted: Flags | None = None) -> None:
        self._split = layout.split
        self._wanted = None if wanted is None else layout.pack(wanted)[: layout.split]

    def __call__(self, sets: Words) -> Totals:
        positives = sets[..., : self._split]
        if self._wanted is not None:
            positives = positives & self._wanted
        return popcount(positives), popcount(sets[..., self._split :])


class Sums:
    """The tally for any weights, as a product of matrices."""

    def __init__(self, layout: Layout, first: Floats, second: Floats) -> None:
        self._weights = np.zeros((2, layout.words * WORD), np.float32)
        self._weights[:, layout.places] = summable(first), summable(second)

    def __call__(self, sets: Words) -> Totals:
        totals = bits_of(sets).astype(np.float32) @ self._weights.T
        return totals[..., 0].astype(float), totals[..., 1].astype(float)

    def intersections(self, sets: Words, others: NDArray[np.float32]) -> Totals:
        """The totals of what each set shares with each of the `others`, given as 0s and 1s."""
        weighted = bits_of(sets) * self._weights[:, None]
        totals = (others @ weighted.reshape(2 * len(sets), -1).T).T.astype(float)
        return totals[: len(sets)], totals[len(sets) :]


def summable(weights: Floats) -> Floats:
    """Rounded so that every sum of them is exact in single precision, in whatever order."""
    total = float(np.abs(weights).sum()) or 1.0
    step = 2.0 ** (math.ceil(math.log2(total)) - 23)
    rounded: Floats = np.rint(weights / step) * step
    return rounded


def bits_of(words: Words) -> NDArray[np.uint8]:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, bitorder="little")


def popcount(words: Words) -> Ids:
    counts: Ids = np.bitwise_count(words).sum(axis=-1, dtype=np.int32)
    return counts
