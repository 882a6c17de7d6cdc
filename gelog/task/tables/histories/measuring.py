"""The value of a history for many target rows. The work grows with the rows plus the cutoffs."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gelog.logic.histories import Cell, History, Path, Quantity, Test
from gelog.logic.terms import unquote
from gelog.task.examples import Floats, Indices
from gelog.task.tables.histories.arrays import NEVER, Arrays, by_owner_and_time
from gelog.task.tables.histories.timelines import Flags, Timeline

KEPT = 4  # timelines, and running totals, that are kept for the next history
_K = TypeVar("_K")
_V = TypeVar("_V")
_OPERATORS = {">": operator.gt, "=<": operator.le}


class _Selection(NamedTuple):
    """The rows of a path that pass some tests and have some cells, by the latest of some times."""

    path: Path
    unit: int
    where: tuple[Test, ...]
    needed: Quantity | None
    times: tuple[Cell, ...]
    ended: Cell | None = None  # if set, just those with this time, from so many ticks after it
    delay: int = 0


class Measurer:
    """For some `rows` of the target's table, by their numbers. NaN is unknown."""

    def __init__(self, arrays: Arrays, rows: Indices) -> None:
        self.arrays, self._rows = arrays, rows
        assert arrays.schema.main.known
        self.cutoffs = arrays.cell(rows, Cell(arrays.schema.main.known.predicate))
        self.work = 0  # rows that have been passed over
        # Plain dicts, since a cache of bound methods would keep these arrays until a collection.
        self._timelines: dict[Path, Timeline] = {}
        self._selections: dict[_Selection, Timeline] = {}
        self._totals: dict[tuple[History, _Selection], NDArray[Any]] = {}

    def timeline(self, path: Path) -> Timeline:
        """Its `rows` are places in the path's order. Those that no target row sees are left out."""
        if path not in self._timelines:
            owned = self.arrays.follow(self._rows, path.outward)
            _, owners, times = self.arrays.in_order(path)
            viewers = np.where(self.cutoffs == NEVER, 0, owned)
            line = Timeline(np.arange(len(times)), owners, times, viewers, self.cutoffs)
            self._timelines[path] = line.only(line.seen())
        return self._timelines[path]

    def cell(self, path: Path | None, rows: Indices, cell: Cell) -> NDArray[Any]:
        """For rows of a path's timeline, or with no path of the target's table."""
        return (
            self.arrays.cells_in_order(path, cell)[rows] if path else self.arrays.cell(rows, cell)
        )

    def values(self, history: History) -> Floats:
        self.arrays.database.clock.check()
        self.work += len(self._rows)
        if history.reducer == "gap":
            return self._gap(history)
        if history.reducer in ("count", "sum", "mean", "share"):
            return self._summed(history)
        line = self._selected(_selection(history))
        if history.reducer in ("since_last", "since_first"):
            place = line.ends() - 1 if history.reducer == "since_last" else line.starts
            ages = (line.cutoffs - np.append(line.times, 0)[place]) / float(history.unit)
            return np.where(line.ends() > line.starts, ages, np.nan)
        if history.reducer == "between_last":
            gaps = np.diff(line.times, prepend=line.times[:1]) / float(history.unit)
            return np.where(line.ends() > line.starts + 1, line.latest(gaps), np.nan)
        assert history.value
        values = self.quantity(history.path, line.rows, history.value, history.unit)
        if history.reducer == "latest":
            return np.asarray(line.latest(line.with_ties_in_order(values)), float)
        return line.greatest(values) if history.reducer == "max" else -line.greatest(-values)

    def quantity(
        self, path: Path | None, rows: Indices, quantity: Quantity, unit: int
    ) -> NDArray[Any]:
        values = self.cell(path, rows, quantity.cell)
        if quantity.since is None:
            return values
        since = self.cell(path, rows, quantity.since)
        return np.where(
            (values == NEVER) | (since == NEVER), np.nan, (values - since) / float(unit)
        )

    def counted(self, history: History) -> Indices:
        """The rows that count for some target row, if the history has no window."""
        line = self._selected(_selection(history))
        return line.rows[line.seen()]

    def correlation_with_cutoff(self, values: Floats) -> float:
        """Of the ranks, without its sign."""
        known = ~np.isnan(values) & (self.cutoffs != NEVER)
        ranks = [np.sort(each[known]).searchsorted(each[known]) for each in (values, self.cutoffs)]
        varied = known.any() and all(map(np.ptp, ranks))
        return abs(float(np.corrcoef(*ranks)[0, 1])) if varied else 0.0

    def _gap(self, history: History) -> Floats:
        """The target row's own times are always seen, and the others once they have passed."""
        assert history.value
        found = self.quantity(None, self._rows, history.value, history.unit)
        seen = self.cutoffs != NEVER
        for time in (each for each in history.value.times if each.links):
            seen &= self.arrays.cell(self._rows, time) <= self.cutoffs
        return np.where(seen, found, np.nan)

    def _summed(self, history: History) -> Floats:
        selection = _selection(history)
        counts, totals = self._tally(history, selection)
        if force := history.force:
            ended = self._tally(
                history, selection._replace(ended=force.ends, delay=force.inclusive)
            )
            counts, totals = counts - ended[0], totals - ended[1]
        if history.reducer == "count":
            return counts.astype(float)
        scale = float(10**history.decimals)
        divisors = 1 if history.reducer == "sum" else np.where(counts > 0, counts, np.nan)
        found: Floats = totals.astype(float) / (divisors * scale)
        return found

    def _tally(self, history: History, selection: _Selection) -> tuple[Indices, NDArray[Any]]:
        line = self._selected(selection)
        starts, ends = line.ends(history.within) if history.within else line.starts, line.ends()
        if history.last:
            starts = np.maximum(starts, ends - history.last)
        if history.reducer == "count":
            return ends - starts, ends - starts
        alike = replace(history, reducer="sum", within=0, last=min(history.last, 1))
        totals = _recent(self._totals, (alike, selection), lambda key: self._running_totals(*key))
        return ends - starts, totals[ends] - totals[starts]

    def _running_totals(self, history: History, selection: _Selection) -> NDArray[Any]:
        """In whole units, so that a difference of two is exact whatever came before."""
        line = self._selected(selection)
        if history.share:
            values = self._passes(selection, line.rows, history.share).astype(float)
        else:
            assert history.value
            values = self.quantity(history.path, line.rows, history.value, history.unit)
        if history.last:
            values = line.with_ties_in_order(values)
        scaled = values.clip(-history.largest, history.largest) * float(10**history.decimals)
        whole = np.trunc(scaled)
        units = np.append(0, (whole + np.trunc(2 * (scaled - whole))).astype(np.int64))
        return units.cumsum(dtype=None if np.abs(scaled).sum() < NEVER else object)

    def _selected(self, selection: _Selection) -> Timeline:
        return _recent(self._selections, selection, self._select)

    def _select(self, selection: _Selection) -> Timeline:
        line = self.timeline(selection.path)
        self.work += len(line.rows)
        kept = np.ones(len(line.rows), bool)
        for test in selection.where:
            kept &= self._passes(selection, line.rows, test)
        if selection.needed:
            values = self.quantity(selection.path, line.rows, selection.needed, selection.unit)
            kept &= ~np.isnan(values) if values.dtype == float else values > 0
        line = line.only(kept)
        later = [self.cell(selection.path, line.rows, time) for time in selection.times[1:]]
        if selection.ended:
            later.append(self.cell(selection.path, line.rows, selection.ended) + selection.delay)
        if not later:
            return line
        times = np.maximum.reduce([line.times, *later])
        order = np.flatnonzero(times < NEVER)
        order = order[by_owner_and_time(line.owners[order], times[order])]
        return Timeline(
            line.rows[order], line.owners[order], times[order], line.viewers, line.cutoffs
        )

    def _passes(self, selection: _Selection, rows: Indices, test: Test) -> Flags:
        values = self.quantity(selection.path, rows, test.quantity, selection.unit)
        if test.operator in _OPERATORS:
            return np.asarray(_OPERATORS[test.operator](values, float(test.constant)))
        names, wanted = self.arrays.categories(test.quantity.cell.column), unquote(test.constant)
        return np.asarray(values == (names.index(wanted) if wanted in names else -1))


def _recent(kept: dict[_K, _V], key: _K, compute: Callable[[_K], _V]) -> _V:
    """A value from the few that were last used, or else a new one."""
    kept[key] = kept.pop(key) if key in kept else compute(key)
    if len(kept) > KEPT:
        del kept[next(iter(kept))]
    return kept[key]


def _selection(history: History) -> _Selection:
    assert history.path
    needed = history.share.quantity if history.share else history.value
    return _Selection(history.path, history.unit, history.where, needed, history.times)
