"""Sets of rows packed into bits, so that thousands of conjunctions are scored at once."""

import numpy as np

from gelog.coverage.arrays import Flags, Ids, Words

WORD = 64


class Layout:
    """Sets of examples: whole words of positives, then whole words of negatives."""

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
        bits = np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little")
        return bits.take(self.places, axis=-1).view(bool)

    def counts(self, words: Words, focus: Words | None = None) -> tuple[Ids, Ids]:
        """The positives, or those in focus, and the negatives in each set."""
        positives = words[..., : self.split]
        if focus is not None:
            positives = positives & focus[: self.split]
        return popcount(positives), popcount(words[..., self.split :])


class RowBits:
    """Sets of rows, where an example has any number of rows: its bindings.

    Each example has a lane of 8 to 64 bits, and is covered if its lane is not zero.
    Rows that do not fit go to further row_bits at the end. With one row each, a lane is one bit.
    """

    def __init__(self, origins: Ids, positives: int) -> None:
        self.examples, sizes = np.unique(origins, return_counts=True)
        self.rows = len(origins)
        own_positives = int(np.searchsorted(self.examples, positives))
        self.layout = Layout(own_positives, len(self.examples) - own_positives)
        self.single = self.rows == len(self.examples)
        usual = float(np.sort(sizes)[len(sizes) * 7 // 8]) if self.rows else 1
        width = 1 if self.single else next((w for w in (8, 16, 32) if usual <= w), WORD)
        self._dtype = np.dtype(f"<u{8 if self.single else width // 8}")
        self._first = self.layout.words * WORD
        extra = (sizes - 1) // width
        self._spilled = self.layout.places[extra > 0]
        self._spill_starts = (extra.cumsum() - extra)[extra > 0]
        owner = np.repeat(np.arange(len(sizes)), sizes)
        lane, bit = np.divmod(np.arange(self.rows) - (sizes.cumsum() - sizes)[owner], width)
        later = self._first + (extra.cumsum() - extra)[owner] + lane - 1
        slots = np.where(lane == 0, self.layout.places[owner], later) * width + bit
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


def popcount(words: Words) -> Ids:
    counts: Ids = np.bitwise_count(words).sum(axis=-1, dtype=np.int32)
    return counts
