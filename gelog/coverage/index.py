"""Numbers the distinct rows of some columns, and finds rows again."""

from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Ids

DENSE = 1 << 17
FEW = 0.3  # if no more of the rows pass the first column, the others are looked up for just those
SLOTS_PER_VALUE = 8  # of a sieve, so that about one stranger in so many passes it
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Fibonacci hashing


class _Coder:
    """Codes from 1 for the values that it was built on, and 0 for all others."""

    def __init__(self, values: Ids) -> None:
        top = int(values.max(initial=0))
        self.dense = top <= max(DENSE, 8 * len(values))
        if self.dense:
            seen = np.zeros(top + 2, bool)
            seen[values] = True
            distinct = seen.nonzero()[0]
            self.table = np.zeros(top + 2, np.intp)
            self.table[distinct] = np.arange(1, len(distinct) + 1)
        else:
            ordered = np.sort(values)
            self.table = distinct = ordered[np.diff(ordered, prepend=-1) != 0]
            self._bits = (SLOTS_PER_VALUE * len(distinct)).bit_length()
            self._sieve = np.zeros(1 << self._bits, bool)
            self._sieve[self._slots(distinct)] = True
        self.size = len(distinct)

    @property
    def nbytes(self) -> int:
        return self.table.nbytes if self.dense else self.table.nbytes + self._sieve.nbytes

    def find(self, values: Ids) -> Ids:
        if self.dense:
            return self.table.take(values, mode="clip")
        # Most values that are asked for are absent, and a binary search for each would be slow.
        possible = self._sieve.take(self._slots(values)).nonzero()[0]
        asked = values[possible]
        places = self.table.searchsorted(asked)
        codes = np.zeros(len(values), np.intp)
        codes[possible] = np.where(self.table.take(places, mode="clip") == asked, places + 1, 0)
        return codes

    def _slots(self, values: Ids) -> Ids:
        slots = values.astype(np.uint64)
        slots *= GOLDEN
        slots >>= np.uint64(64 - self._bits)
        return slots.view(np.intp)


class Index:
    """Numbers the distinct rows of some columns, and finds other rows among them."""

    def __init__(self, columns: Sequence[Ids], rows: int) -> None:
        self._steps: list[tuple[_Coder, _Coder | None]] = []
        self.size = min(rows, 1)
        self.codes = np.ones(rows, np.intp)  # of the rows that it was built on
        for column in columns:
            coder = _Coder(column)
            codes, self.size, pairs = coder.find(column), coder.size, None
            if self._steps:
                codes += self.codes * (coder.size + 1)
                pairs = _Coder(codes)
                codes, self.size = pairs.find(codes), pairs.size
            self.codes = codes
            self._steps.append((coder, pairs))

    def find(self, columns: Sequence[Ids], rows: int) -> Ids:
        """Each row's code, or 0 if it is new."""
        if not columns:
            return np.full(rows, self.size)
        codes = self._steps[0][0].find(columns[0])
        if len(columns) > 1:
            few = np.count_nonzero(codes) < FEW * rows
            left: Ids | slice = codes.nonzero()[0] if few else slice(None)
            for column, (coder, pairs) in zip(columns[1:], self._steps[1:]):
                assert pairs
                codes[left] = pairs.find(coder.find(column[left]) + codes[left] * (coder.size + 1))
        return codes

    def firsts(self) -> Ids:
        """For each code from 1, the first row that has it."""
        rows = np.empty(self.size + 1, np.intp)
        rows[self.codes[::-1]] = np.arange(len(self.codes))[::-1]
        return rows[1:]

    @property
    def nbytes(self) -> int:
        coders = [coder for step in self._steps for coder in step if coder]
        return self.codes.nbytes + sum(coder.nbytes for coder in coders)


class Numbering:
    """Numbers keys from 0 as they arrive. Unlike in an `Index`, a key keeps its number."""

    def __init__(self) -> None:
        # In the order of the keys. The last is above all, so that each search ends within them.
        self._keys, self._numbers = np.array([np.iinfo(np.intp).max]), np.array([0])

    def __len__(self) -> int:
        return len(self._keys) - 1

    def add(self, keys: Ids) -> tuple[Ids, Ids]:
        """Each key's number, and for each new number a place in `keys` that has it."""
        distinct, inverse = np.unique(keys, return_inverse=True)
        places = self._keys.searchsorted(distinct)
        numbers, new = self._numbers[places], (self._keys[places] != distinct).nonzero()[0]
        if not len(new):
            return numbers[inverse], new
        numbers[new] = np.arange(len(self), len(self) + len(new))
        self._keys = np.insert(self._keys, places[new], distinct[new])
        self._numbers = np.insert(self._numbers, places[new], numbers[new])
        holders = np.empty(len(distinct), np.intp)
        holders[inverse] = np.arange(len(keys))
        return numbers[inverse], holders[new]
