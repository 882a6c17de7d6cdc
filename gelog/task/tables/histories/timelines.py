"""Rows in order of owner and time, in which each target row's past is one range of places."""

import functools

import numpy as np
from numpy.typing import NDArray

from gelog.task.examples import Floats, Indices
from gelog.task.tables.histories.arrays import Ticks

Flags = NDArray[np.bool_]


class Timeline:
    """`rows`, `owners` and `times` are sorted. A viewer is a target row: an owner and a cutoff."""

    def __init__(
        self, rows: Indices, owners: Indices, times: Ticks, viewers: Indices, cutoffs: Ticks
    ) -> None:
        self.rows, self.owners, self.times = rows, owners, times
        self.viewers, self.cutoffs = viewers, cutoffs
        self.starts, self._limits = owners.searchsorted([viewers, viewers + 1])
        self._ends: dict[int, Indices] = {}

    def only(self, kept: Flags) -> "Timeline":
        if kept.all():
            return self
        places = np.flatnonzero(kept)
        parts = (each[places] for each in (self.rows, self.owners, self.times))
        return Timeline(next(parts), next(parts), next(parts), self.viewers, self.cutoffs)

    def ends(self, before: int = 0) -> Indices:
        """For each viewer, the place after its rows up to so many ticks before its cutoff."""
        if before not in self._ends:
            low, high, times = self.starts, self._limits, self.cutoffs - before
            for _ in range(int((high - low).max(initial=0)).bit_length()):  # a binary search
                middle = (low + high) >> 1
                early = (self.times.take(middle, mode="clip") <= times) & (low < high)
                low, high = np.where(early, middle + 1, low), np.where(early, high, middle)
            self._ends[before] = low
        return self._ends[before]

    def seen(self) -> Flags:
        """The rows that some viewer sees."""
        size = len(self.rows) + 1
        changes = np.bincount(self.starts, None, size) - np.bincount(self.ends(), None, size)
        found: Flags = changes.cumsum()[:-1] > 0
        return found

    def latest(self, values: NDArray[np.generic], unknown: float = np.nan) -> NDArray[np.generic]:
        """For each viewer, the value of its last row."""
        return np.where(self.ends() > self.starts, np.append(values, 0)[self.ends() - 1], unknown)

    def greatest(self, values: Floats) -> Floats:
        """Complex numbers are ordered by their real part first, so each owner starts afresh."""
        pairs = np.empty(len(values), complex)
        pairs.real, pairs.imag = self.owners, values
        return np.asarray(self.latest(np.maximum.accumulate(pairs).imag), float)

    def with_ties_in_order(self, values: Floats) -> Floats:
        """Rows of one time have no order of their own, so they go by their values."""
        tied, groups = self._ties
        ordered = values.copy()
        ordered[tied] = values[tied][np.lexsort((values[tied], groups))]
        return ordered

    @functools.cached_property
    def _ties(self) -> tuple[Indices, Indices]:
        first = np.ones(len(self.rows) + 1, bool)
        first[1:-1] = (np.diff(self.times) != 0) | (np.diff(self.owners) != 0)
        tied = np.flatnonzero(~(first[:-1] & first[1:]))
        return tied, first[tied].cumsum()
