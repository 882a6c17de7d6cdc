"""Sets of rows packed into bits, so that thousands of conjunctions are scored at once."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Flags, Ids, Words
from gelog.fitness.tally import WORD, Layout, bits_of

BLOCK_CELLS = 1 << 20  # that are unpacked at once: 4 MB
MAX_KEPT_CELLS = 64 << 20  # 256 MB


class RowBits:
    """Sets of rows, where an example has any number of rows: its bindings.

    Each example has an integer of 8 to 64 bits, with a bit for each of its rows, and is covered if
    that integer is not zero. Rows that do not fit spill into further integers at the end. Where
    every example has one row (`single`), the bits are simply those of `layout`.
    """

    def __init__(self, origins: Ids, positives: int) -> None:
        self.examples, sizes = np.unique(origins, return_counts=True)
        self.rows = len(origins)
        own_positives = int(np.searchsorted(self.examples, positives))
        self.layout = Layout(own_positives, len(self.examples) - own_positives)
        self.single = self.rows == len(self.examples)
        # Wide enough for seven examples in eight.
        usual = float(np.sort(sizes)[len(sizes) * 7 // 8]) if self.rows else 1
        width = 1 if self.single else next((w for w in (8, 16, 32) if usual <= w), WORD)
        self._dtype = np.dtype(f"<u{8 if self.single else width // 8}")
        self._first = self.layout.words * WORD
        extra = (sizes - 1) // width
        self._spilled = self.layout.places[extra > 0]
        self._spill_starts = (extra.cumsum() - extra)[extra > 0]
        owner = np.repeat(np.arange(len(sizes)), sizes)
        part, bit = np.divmod(np.arange(self.rows) - (sizes.cumsum() - sizes)[owner], width)
        later = self._first + (extra.cumsum() - extra)[owner] + part - 1
        slots = np.where(part == 0, self.layout.places[owner], later) * width + bit
        self._row_of_slot = np.zeros((self._first + int(extra.sum())) * width, np.intp)
        self._row_of_slot[slots] = np.arange(self.rows)
        used = np.zeros(len(self._row_of_slot), bool)
        used[slots] = True
        self.everything: Words = np.packbits(used, bitorder="little").view(self._dtype)

    def pack(self, flags: Flags) -> Words:
        """Sets of rows, from a flag for each row."""
        if self.single:
            return self.layout.pack(flags)
        slots = np.packbits(flags.take(self._row_of_slot, axis=1), axis=1, bitorder="little")
        rows: Words = slots.view(self._dtype) & self.everything
        return rows

    def covered(self, rows: Words) -> Words:
        """The examples that have a row in each set."""
        if self.single:
            return rows
        flags = rows[..., : self._first] != 0
        if len(self._spilled):
            spill = np.bitwise_or.reduceat(rows[..., self._first :], self._spill_starts, axis=-1)
            flags[..., self._spilled] |= spill != 0
        return np.packbits(flags, axis=-1, bitorder="little").view(np.uint64)


class Unpacked:
    """Sets as rows of 0s and 1s, for sums of weights. They are kept, unless they are too many."""

    def __init__(self, sets: Words) -> None:
        self._sets, self.cells = sets, 8 * sets.nbytes
        self._kept: list[NDArray[np.float32]] = []

    @property
    def nbytes(self) -> int:
        """The most that it will hold."""
        return 4 * self.cells if self.cells <= MAX_KEPT_CELLS else 0

    def blocks(self) -> Iterable[NDArray[np.float32]]:
        if self.cells <= MAX_KEPT_CELLS:
            self._kept = self._kept or [bits_of(self._sets).astype(np.float32)]
            return self._kept
        parts = np.array_split(self._sets, min(self.cells // BLOCK_CELLS, len(self._sets)))
        return (bits_of(part).astype(np.float32) for part in parts)
