"""Tells which columns of numbers are times, and how they count."""

import re
from typing import NamedTuple

from gelog.errors import GelogError
from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.names import words
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column
from gelog.task.tables.times import COUNT, DAY, SECOND, TICKS, ticks

SAMPLE = 2000  # cells that are looked at, from the top of a column
YEAR = 365 * DAY
# Seconds since 1970 have nine or ten digits from 1973 to 2286.
EPOCH = 1e8 * SECOND, 1e10 * SECOND
BEFORE, AFTER = 20 * YEAR, 10 * YEAR  # numbers as near as this to the cutoffs are times
SERIAL_1970 = 25_569  # a spreadsheet's number for the first day of 1970
_MONTH = r"(19|20)\d\d(0[1-9]|1[0-2])"
_DAY = rf"{_MONTH}(0[1-9]|[12]\d|3[01])"
_WRITTEN = {"YYYYMMDD": _DAY, "YYYYMMDDhhmmss": _DAY + r"[0-2]\d[0-5]\d[0-5]\d"}
_PERIODS = {"YYYY": r"(19|20)\d\d", "YYYYMM": _MONTH}  # other things are numbered like this too
_UNIT = re.compile(
    r"(?:(?!.*\b(?:per|of|last|prev|this)\b).* )?"
    r"(t|time|timestamp|ts|second|minute|hour|day|date|week|month|quarter|year|season|term|"
    r"period|cycle|step|round|turn|tick|wave)(?: (?:no|nr|num|number|index))?"
)


class Span(NamedTuple):
    """The least and the greatest of a column's usual values."""

    low: float
    high: float


def unit_of(name: str) -> str:
    """`week` for `review_week` and `Week No`, but nothing for `hours` or `pay_per_week`."""
    found = _UNIT.fullmatch(words(name).replace("_", " "))
    return found[1] if found else ""


class Clocks:
    """Reads numbers as times that can be compared with the `cutoff`, whose own clock it sets."""

    def __init__(self, database: Database, raw: Raw, cutoff: Column) -> None:
        self._database, self._raw, self._cutoff = database, raw, cutoff
        if cutoff.kind == "number":
            numbers = self._numbers(raw, cutoff)
            cutoff.clock = _written(numbers, _WRITTEN) or _epoch(numbers, Span(*EPOCH)) or COUNT
        self.counted = cutoff.clock == COUNT
        self._near = self._around(raw, cutoff)

    def guess(self, raw: Raw, column: Column) -> str:
        """The clock of a column of numbers that is evidently a time, or else nothing."""
        unit, own = unit_of(column.name), unit_of(self._cutoff.name)
        if self.counted:
            named = words(column.name) == words(self._cutoff.name) or (unit and own in ("", unit))
            return COUNT if named and not self._dated(self._numbers(raw, column)) else ""
        numbers = self._numbers(raw, column)
        return _written(numbers, _WRITTEN) or _epoch(numbers, self._near)

    def stated(self, raw: Raw, column: Column) -> str:
        """The clock of a column that the user has named as a time."""
        numbers = self._numbers(raw, column) if column.kind == "number" else []
        if self.counted and column.kind == "number" and not self._dated(numbers):
            return COUNT
        if not self.counted and column.kind == "date":
            return ""
        clock = _written(numbers, _WRITTEN | _PERIODS) or _epoch(numbers, Span(*EPOCH))
        if clock and not self.counted:
            return clock
        raise self.mismatch(raw, column)

    def mismatch(self, raw: Raw, column: Column) -> GelogError:
        """The error for a time of which the column or the cutoff has dates, and the other not."""
        own, cutoff = (raw, column), (self._raw, self._cutoff)
        (where, plain), (_, dated) = (cutoff, own) if self.counted else (own, cutoff)
        fault = (
            f"{where.place}: task.as_of cannot compare {raw.name}.{column.name} with "
            f"{self._cutoff.name}: {dated.name} holds dates, and {plain.name}"
        )
        if self.meets_serials(raw, column):
            return GelogError(
                f"{fault} a spreadsheet's serial numbers, such as "
                f"{self._numbers(where, plain)[0]:g}. Format the cells as dates, and save it again."
            )
        return GelogError(
            f"{fault} plain numbers. Write them alike, or say how the numbers are dates, as in "
            f"--set 'task.columns.{plain.name}=%Y%m'."
        )

    def meets_serials(self, raw: Raw, column: Column) -> bool:
        """Whether the column or the cutoff has dates, and the other such days as serial numbers."""
        own, cutoff = (raw, column), (self._raw, self._cutoff)
        plain, dated = (cutoff, own) if self.counted else (own, cutoff)
        if plain[1].kind != "number" or (self.counted and column.kind != "date"):
            return False
        near = self._around(*dated)
        low, high = ((day - SERIAL_1970) * DAY for day in _usual(self._numbers(*plain)))
        return near.low <= low and high <= near.high

    def _around(self, raw: Raw, column: Column) -> Span:
        """The times that are near those of a column."""
        name = raw.named(column.name)
        time = ticks(column, raw.cell(name), raw.type(name))
        low, high = self._database.rows(
            f"SELECT min(t), max(t) FROM (SELECT {time} t FROM {raw.relation})"
        )[0]
        return Span((low or 0) - BEFORE, (high or 0) + AFTER)

    def _dated(self, numbers: list[float]) -> bool:
        """Whether numbers are dates, and so later than any week or cycle."""
        return bool(_written(numbers, _WRITTEN)) or _usual(numbers).low > 10 * max(
            self._near.high / SECOND, 1e7
        )

    def _numbers(self, raw: Raw, column: Column) -> list[float]:
        """Some of its values, in order. Zeros are left out, as they often stand for no time."""
        name = raw.named(column.name)
        value = cells.parsed(column, raw.cell(name), raw.type(name))
        rows = self._database.rows(
            f"SELECT n FROM (SELECT {value}::DOUBLE AS n FROM {raw.relation}) "
            f"WHERE n > 0 AND isfinite(n) LIMIT {SAMPLE}"
        )
        return sorted(number for (number,) in rows)


def _usual(numbers: list[float]) -> Span:
    """A last date such as 99991231 often stands for `never`, and may be most of a column."""
    real = [each for each in numbers if not f"{each:.0f}".startswith("9999")] or [0.0]
    return Span(real[len(real) // 20], real[-1 - len(real) // 20])


def _written(numbers: list[float], patterns: dict[str, str]) -> str:
    span = _usual(numbers)
    usual = [f"{each:.15g}" for each in numbers if span.low <= each <= span.high]
    for clock, pattern in patterns.items():
        if usual and all(re.fullmatch(pattern, text) for text in usual):
            return clock
    return ""


def _epoch(numbers: list[float], within: Span) -> str:
    span = _usual(numbers)
    for clock, scale in TICKS.items():
        low, high = span.low * float(scale), span.high * float(scale)
        if clock != COUNT and max(within.low, EPOCH[0]) <= low and high <= within.high:
            return clock
    return ""
