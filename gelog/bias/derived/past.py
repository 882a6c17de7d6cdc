"""What can be asked of the rows that the examples see: their numbers, tests, and spans of time."""

import functools
import itertools
from collections.abc import Collection, Iterator

import numpy as np
from msgspec.structs import replace

from gelog.bias.derived.aggregates import MAX_COMPARED, MAX_VALUES, can_be_summed
from gelog.coverage.aggregates import SUMMED_DIGITS, usual_size
from gelog.coverage.arrays import Floats
from gelog.logic.histories import Cell, Force, History, Path, Quantity, Test
from gelog.logic.numbers import number_text
from gelog.logic.terms import WHOLE_NUMBER, Constant, atom
from gelog.task.tables.histories.arrays import NEVER, Ticks
from gelog.task.tables.histories.measuring import Measurer
from gelog.task.tables.histories.names import units
from gelog.task.tables.histories.paths import cells_of, rows_of
from gelog.task.tables.schema import Column, Schema

# The roundest come first, and win a tie.
ROUND = {
    "day": (30, 90, 7, 365, 14, 60, 180, 1, 10, 2, 3, 5, 28, 21, 45, 120, 730, 1095, 1825, 3650),
    "hour": (1, 6, 12, 2, 3, 4, 8),
    "minute": (10, 30, 5, 1, 15, 2),
    "second": (10, 30, 5, 1, 2),
}
_TENS = [digit * 10**power for power in range(9) for digit in (1, 5, 2)]
ROUND_NUMBERS = (*_TENS, 3, 4, 12, 30, 6, 8, 15, 26, 40, 52)
LAST_FEW = (2, 3, 5, 10, 20)
# A window must hold a row for this share of the examples that have any, and leave one out for as many.
LEAST_SHARE = 0.05
USUALLY = 0.9  # the share of rows in which an end must not be before its beginning
MORE_DECIMALS = 2  # that a sum keeps, beyond those of any cell in training


class Past:
    """The rows at the end of one path. Of their cells, only the `columns` are looked at."""

    def __init__(self, measurer: Measurer, path: Path, columns: Collection[str]) -> None:
        self._measurer, self.path = measurer, path
        self._schema, self._line = measurer.arrays.schema, measurer.timeline(path)
        line, seeing = self._line, self._line.ends() > self._line.starts
        ages = line.cutoffs[seeing] - line.times[line.starts[seeing]]
        self.resolution = int(np.gcd.reduce(np.append(np.diff(line.times), ages)))
        self.count = History("count", path, _unit(self._schema, ages))
        self.sorted_values = functools.cache(self._sorted_values)
        self._windows = list(self._round_windows(LEAST_SHARE * np.count_nonzero(seeing)))
        most = np.quantile((line.ends() - line.starts)[seeing], 1 - LEAST_SHARE)
        self._last_few = [count for count in LAST_FEW if count < most]

        cells = [pair for pair in cells_of(self._schema, path) if pair[1].predicate in columns]
        self.categories = [
            test for cell, own in cells if own.kind == "category" for test in self._commonest(cell)
        ]
        times = _times(cells)
        self._forces = list(self._intervals([each for each in times if not each.links]))
        self.numbers = [Quantity(c) for c, own in cells if own.kind == "number" and not own.clock]
        self.numbers += [
            gap
            for one, other in itertools.combinations(times, 2)
            if not (one.links and other.links) and (gap := self._gap(one, other))
        ]
        self.numbers = [each for each in self.numbers if len(self.sorted_values(each))]
        self._decimals = {each: _decimals(self.sorted_values(each)) for each in self.numbers}
        table = rows_of(self._schema, path).name
        self.unsummed = [
            f"{table}.{measurer.arrays.described(each.cell.column).name}"
            for each in self.numbers
            if self._decimals[each] is None
        ]

    def _sorted_values(self, number: Quantity) -> Floats:
        """Those that some example sees."""
        rows = self._measurer.counted(replace(self.count, value=number))
        return np.sort(self._measurer.quantity(self.path, rows, number, self.count.unit))

    def reductions(self, number: Quantity) -> Iterator[History]:
        decimals = self._decimals[number]
        for reducer in ("latest", "max", "min", *(() if decimals is None else ("mean", "sum"))):
            yield replace(self.count, reducer=reducer, value=number, decimals=decimals or 0)

    def whole(self, history: History) -> History:
        return replace(history, within=0, last=0, force=None)

    def spans(self, history: History) -> list[list[History]]:
        """For each kind of span that suits it, the history with each span of that kind."""
        if history.reducer not in ("count", "sum", "mean", "share"):
            return []
        whole, averaged = self.whole(history), history.reducer in ("mean", "share")
        kinds = [
            [replace(whole, within=each) for each in self._windows],
            [replace(whole, last=each) for each in self._last_few if averaged],
            [replace(whole, force=each) for each in self._forces],
        ]
        return list(filter(None, kinds))

    def few_spans(self, history: History) -> list[History]:
        """All time, its own span, and one or two of each kind."""
        kinds = (sorted(kind, key=lambda each: each.within) for kind in self.spans(history))
        spread = (kind[len(kind) // 3 :: len(kind) // 3 + 1] for kind in kinds)
        return list(dict.fromkeys([self.whole(history), history, *itertools.chain(*spread)]))

    def _round_windows(self, least: float) -> Iterator[int]:
        """A window that reaches back before the first row of all is a lifetime, and grows as one."""
        line = self._line
        longest = np.median(line.cutoffs[line.cutoffs != NEVER]) - line.times.min()
        for name, size in units(self._schema).items():
            for length in (count * size for count in self._round(name)):
                first = line.ends(length)
                holding, cutting = first < line.ends(), first > line.starts
                if (
                    self.resolution <= length <= longest
                    and min(holding.sum(), cutting.sum()) >= least
                ):
                    yield length

    def _round(self, unit: str) -> tuple[int, ...]:
        return ROUND[unit] if len(units(self._schema)) > 1 else ROUND_NUMBERS

    def _commonest(self, cell: Cell) -> Iterator[Test]:
        arrays, line = self._measurer.arrays, self._line
        codes, names = (
            self._measurer.cell(self.path, line.rows, cell),
            arrays.categories(cell.column),
        )
        counts = np.bincount(codes)[1:]
        for code in np.argsort(-counts, kind="stable")[: min(MAX_VALUES, np.count_nonzero(counts))]:
            if np.ptp(line.owners[codes == code + 1]):  # a value of one owner would just name it
                text = names[code + 1]
                yield Test(
                    Quantity(cell), "==", text if WHOLE_NUMBER.fullmatch(text) else atom(text)
                )

    def _gap(self, one: Cell, other: Cell) -> Quantity | None:
        """From the one that is usually earlier."""
        gaps = self.sorted_values(Quantity(other, one))
        if not len(gaps):
            return None
        return Quantity(other, one) if gaps[len(gaps) // 2] >= 0 else Quantity(one, other)

    def _intervals(self, times: list[Cell]) -> Iterator[Force]:
        for begins, ends in itertools.permutations(times, 2):
            lengths = self.sorted_values(Quantity(ends, begins))
            if len(lengths) and np.mean(lengths >= 0) >= USUALLY and lengths[-1] > 0:
                yield from (Force(begins, ends), Force(begins, ends, inclusive=False))


def own_gaps(measurer: Measurer, columns: Collection[str]) -> Iterator[History]:
    """Between two times of the target row, or of the rows that it links to. One may be the cutoff."""
    schema = measurer.arrays.schema
    assert schema.main.known
    cutoff = Cell(schema.main.known.predicate)
    cells = [pair for pair in cells_of(schema, None) if pair[1].predicate in columns]
    for later, earlier in itertools.combinations(dict.fromkeys([cutoff, *_times(cells)]), 2):
        ticks = measurer.values(History("gap", None, 1, Quantity(later, earlier)))
        if len(ticks := ticks[~np.isnan(ticks)]):
            gap = Quantity(later, earlier) if np.median(ticks) >= 0 else Quantity(earlier, later)
            lengths = np.abs(ticks).clip(max=NEVER).astype(np.int64)
            yield History("gap", None, _unit(schema, lengths), gap)


def round_between(low: float, high: float) -> Constant:
    """The shortest number from `low` up to, but not, `high`."""
    options = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 16))
    found = 0.0 if low <= 0 < high else next((n for n in options if low <= n < high), low)
    return number_text(float(min(found, low, key=lambda each: len(number_text(float(each))))))


def _times(cells: list[tuple[Cell, Column]]) -> list[Cell]:
    times = [Cell(own.time.predicate, cell.links) for cell, own in cells if own.is_time]
    return times[:MAX_COMPARED]


def _unit(schema: Schema, lengths: Ticks) -> int:
    """The longest that divides them all, or of which a usual length has ten."""
    sizes, usual = list(units(schema).values()), np.median(lengths)
    fitting = (size for size in sizes if usual >= 10 * size or not (lengths % size).any())
    return next(fitting, sizes[-1])


def _decimals(values: Floats) -> int | None:
    """How many a sum keeps, or None if the values are too large to add."""
    if not can_be_summed(values):
        return None
    most = int(np.clip(SUMMED_DIGITS - np.ceil(np.log10(usual_size(values))), 0, 16))
    few = values[:: len(values) // 10_000 + 1]
    exact = next((n for n in range(most) if (few.round(n) == few).all()), most)
    return min(exact + MORE_DECIMALS, most)
