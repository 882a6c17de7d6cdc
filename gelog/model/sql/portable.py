"""Reads cells with the few string functions that SQLite and PostgreSQL share.

A number or date must have the database's own type, or be a plain number or an ISO date. The result
is what `task.tables.cells` gives. On any other cell the query stops with an error that names the
column: it never guesses.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from string import digits

from gelog.model.sql import characters
from gelog.model.sql.dialects import Dialect
from gelog.task.tables import cells, times
from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column

BLANKS = (
    *("?", "–", "—", ".", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none"),
    *("missing", "unknown", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"),
)
INFINITE = [sign + word for sign in ("", "+", "-") for word in ("inf", "infinity")]
CONSTANTS = "_gelog_characters"  # a step with one row, which holds the long texts that cells need
NESTED_CALLS = 10  # SQLite's parser has a small stack
TWO = "[0-9][0-9]"


def let(result: str, *stages: dict[str, str]) -> str:
    """An expression that names its parts. Each stage may use the names of those before it.

    LIMIT keeps the planner from computing a part again wherever it is named.
    """
    parts = []
    for number, stage in enumerate(stages):
        fields = ", ".join(f"{value} AS {name}" for name, value in stage.items())
        select = f"*, {fields} FROM s{number - 1}" if number else fields
        parts.append(f"s{number} AS (SELECT {select} LIMIT 1)")
    return f"(WITH {', '.join(parts)}\n      SELECT {result} FROM s{len(stages) - 1})"


def constant(name: str) -> str:
    return f"(SELECT {name} FROM {CONSTANTS})"


class Portable(Dialect, ABC):
    """A database with no regular expressions, date formats or Unicode tables like DuckDB's.

    In all that it writes, `t` is the cell as trimmed text, on which lower() changes only A to Z.
    """

    @abstractmethod
    def text(self, cell: str) -> str:
        """The cell as text, without spaces round it."""

    @abstractmethod
    def unsure(self, cell: str) -> str:
        """Whether `t` may differ from the text that gelog would make of the cell."""

    @abstractmethod
    def matches(self, text: str, glob: str) -> str:
        """Whether all of the text fits a pattern of `*`, `?`, `[...]` and plain characters."""

    @abstractmethod
    def has_word(self, text: str, word: str) -> str:
        """Whether the word is in the text, between characters that fit the constant `gap`."""

    @abstractmethod
    def is_typed_number(self, cell: str) -> str: ...

    @abstractmethod
    def is_number(self, text: str) -> str: ...

    @abstractmethod
    def as_double(self, cell: str) -> str:
        """Of a typed number, or of one that `t` spells, which may be too large or be `inf`."""

    @abstractmethod
    def fits_whole(self, text: str) -> str:
        """Whether NUMERIC holds these digits exactly."""

    @abstractmethod
    def moment_text(self, column: Column, cell: str) -> str:
        """As `text`, but in ISO's notation if the cell has the type of a date."""

    @abstractmethod
    def in_utc(self, moment: str, minutes: str) -> str:
        """YYYYMMDDHHMMSS, for a time in ISO's notation that is so many minutes ahead of UTC."""

    @abstractmethod
    def seconds(self, moment: str) -> str:
        """Since 1970, as a whole number, for a time in ISO's notation."""

    @abstractmethod
    def error(self, message: str) -> str:
        """An integer expression that stops the query."""

    def constants(self, columns: Sequence[Column]) -> dict[str, str]:
        found = {"spaces": "".join(map(chr, characters.SPACES))}
        if any(column.kind == "text" for column in columns):
            found["gap"] = f"[^{characters.word_characters()}]"
        return found

    def cell(self, column: Column) -> str:
        return super().cell(Column(column.name, column.kind))

    def cannot_read(self, column: Column) -> str:
        if column.notation == cells.DURATION:
            return "holds durations"
        if column.kind == "date" and column.notation.startswith("%Y-%d"):
            return "has dates that look like ISO's, but with the day before the month"
        return ""

    def key(self, name: str, cell: str, any_case: bool = False) -> str:
        result = _key(cells.UNKNOWN)
        if any_case:
            capital = f"*[{characters.as_class(map(ord, characters.capitals()))}]*"
            refusal = self._refusal(name, "with a capital letter that is not one of A to Z")
            result = f"CASE WHEN {self.matches('t', capital)} THEN {refusal} ELSE {result} END"
        return let(self._exactly(name, cell, result), {"t": self.text(cell)})

    def value(self, column: Column, cell: str) -> str:
        if column.kind == "date":
            return self._date(column, cell)
        if column.kind == "number":
            return self._number(column, cell)
        result, texts = self._words(column) if column.kind == "text" else self._category(column)
        stages = _lower_case(texts) if texts else []
        return let(self._exactly(column.name, cell, result), {"t": self.text(cell)}, *stages)

    def _refusal(self, name: str, why: str, kind: str = "TEXT") -> str:
        complaint = literal(f"{name} holds a cell {why}: ")
        return f"CAST({self.error(f'{complaint} || t')} AS {kind})"

    def _exactly(self, name: str, cell: str, result: str) -> str:
        refusal = self._refusal(name, "that must be stored as text, in Unicode's form NFC")
        return f"CASE WHEN {self.unsure(cell)} THEN {refusal} ELSE {result} END"

    def _checked(self, column: Column, valid: str, result: str, wanted: str) -> str:
        """NULL for a blank cell, the result for a valid one, and else an error."""
        blank = f"t IS NULL OR trim(t, '-') = '' OR lower(t) IN {cells.one_of(BLANKS)}"
        refusal = self._refusal(column.name, f"that is not {wanted}", "INTEGER")
        return f"CASE WHEN {valid} THEN {result} WHEN {blank} THEN NULL ELSE {refusal} END"

    def _number(self, column: Column, cell: str) -> str:
        stages = [{"t": self.text(cell)}]
        if column.notation == cells.WHOLE:
            stages.append({"bare": _key(("",))})
            valid = f"{self._is_integer('bare')} AND {self.fits_whole('bare')}"
            return let(self._checked(column, valid, "CAST(bare AS NUMERIC)", "whole"), *stages)
        plain = f"({self.is_number('t')} OR lower(t) IN {cells.one_of(INFINITE)})"
        if column.notation == cells.COMMA:  # in which a point parts the thousands
            plain += " AND t NOT LIKE '%.%'"
        found = f"CASE WHEN {self.is_typed_number(cell)} OR {plain} THEN {self.as_double(cell)} END"
        valid = "number IS NOT NULL"
        if column.unit == "%":  # a bare 0.45 is how spreadsheets store 45%
            valid = "(number = 0 OR abs(number) > 1)"
        result = self._checked(column, valid, "number", "a plain number")
        return let(result, *stages, {"number": found})

    def _is_integer(self, text: str) -> str:
        return f"{self.is_number(text)} AND ltrim({text}, '+-{digits}') = ''"

    def ticks(self, column: Column, cell: str) -> str:
        if column.kind == "date":
            return self._date(column, cell, in_ticks=True)
        number = {"n": self._number(column, cell)}
        if column.clock in times.TICKS:
            return let(times.of_number(column, "n"), number)
        size = len(column.clock)
        written = f"CASE WHEN n >= 1e{size - 1} AND n < 1e{size} THEN CAST(n AS BIGINT) END"
        marks = zip((5, 7, 9, 11, 13), "-- ::")
        parts = "".join(f" || '{mark}' || substr(padded, {at}, 2)" for at, mark in marks)
        padded = f"CAST({written} AS TEXT) || '{'00001231235959'[size:]}'"
        stages = [number, {"padded": padded}, {"moment": f"substr(padded, 1, 4){parts}"}]
        if column.clock == "YYYYMM":
            last = f"substr(dashed, 1, 8) || CAST({_days_in('dashed')} AS TEXT) || ' 23:59:59'"
            stages[-1:] = {"dashed": stages[-1]["moment"]}, {"moment": last}
        rest = 0 if size == 14 else times.SECOND - 1
        result = f"{self.seconds('moment')} * {times.SECOND} + {rest}"
        return let(f"CASE WHEN {self._is_moment()} THEN {result} END", *stages)

    def _is_moment(self) -> str:
        shape = self.matches("moment", f"[1-9][0-9]{TWO}-{TWO}-{TWO} {TWO}:[0-5][0-9]:[0-5][0-9]")
        return f"CASE WHEN {shape} THEN {_EXISTS} END"

    def _date(self, column: Column, cell: str, in_ticks: bool = False) -> str:
        """From `YYYY-MM-DD`, with any `HH:MM`, `:SS`, fraction and offset after it."""
        iso = "t"
        if column.notation == "%Y%m%d":
            dashed = "substr(t, 1, 4) || '-' || substr(t, 5, 2) || '-' || substr(t, 7)"
            iso = f"CASE WHEN {self.matches('t', TWO * 4)} THEN {dashed} ELSE t END"
        timed = (
            "CASE WHEN length(iso) = 10 THEN iso || ' 00:00:00' WHEN substr(iso, 17, 1) = ':' "
            "THEN iso ELSE substr(iso, 1, 16) || ':00' || substr(iso, 17) END"
        )
        zone = (
            f"CASE WHEN {self.matches('substr(timed, 20)', '.[0-9]*')} "
            f"THEN ltrim(substr(timed, 21), '{digits}') ELSE substr(timed, 20) END"
        )
        stages = [{"t": self.moment_text(column, cell)}, {"iso": iso}, {"timed": timed}]
        stages.append({"moment": "replace(substr(timed, 1, 19), 'T', ' ')", "zone": zone})
        zones = ["Z", f"[-+]{TWO}", f"[-+]{TWO}:{TWO}", f"[-+]{TWO}{TWO}"]
        zoned = " OR ".join(self.matches("zone", each) for each in zones)
        if column.zone == "UTC":
            number = self.in_utc("moment", _MINUTES_AHEAD)
        else:
            number = "CAST(replace(replace(replace(moment, '-', ''), ' ', ''), ':', '') AS BIGINT)"
            zoned += " OR zone = ''"
        valid = f"CASE WHEN {zoned} THEN {self._is_moment()} END"
        wanted = "an ISO time with its offset" if column.zone == "UTC" else "an ISO date"
        result = number if column.timed else f"{number} / 1000000"
        if in_ticks:
            ahead = f" - 60 * {_MINUTES_AHEAD}" if column.zone == "UTC" else ""
            result = f"({self.seconds('moment')}{ahead}) * {times.SECOND} + {_PAST_THE_SECOND}"
        return let(self._checked(column, valid, result, wanted), *stages)

    def _words(self, column: Column) -> tuple[str, Sequence[str]]:
        """Those of the column's words that the cell has, each between spaces."""
        padded = "(' ' || small || ' ')"
        found = [
            f"CASE WHEN {self.has_word(padded, word)} THEN {literal(word + ' ')} ELSE '' END"
            for word in column.seen
        ]
        return " || ".join(["' '", *found]), column.seen

    def _category(self, column: Column) -> tuple[str, Sequence[str]]:
        """Its value, and the texts that `small` is compared with."""
        unknown = cells.unknown(column)
        if column.notation == cells.WHOLE:
            return _key(unknown), ()
        cases = [f"WHEN t = {literal(a)} THEN {literal(b)}" for a, b in column.slips.items()]
        cases.append(f"WHEN t IN {cells.one_of(unknown)} THEN NULL")
        spelt: dict[str, Sequence[str]] = {}
        if "/" in column.notation:
            spelt = dict(zip(column.notation.split("/"), cells.TRUTHS))
        elif usual := cells.spellings(column):
            cases.append(f"WHEN t IN {cells.one_of(column.seen)} THEN t")
            spelt = {value: [small] for small, value in usual.items()}
        cases += [f"WHEN small IN {cells.one_of(a)} THEN {literal(b)}" for b, a in spelt.items()]
        return f"CASE {' '.join(cases)} ELSE t END", [t for each in spelt.values() for t in each]


def _part(text: str, start: int, length: int = 2) -> str:
    return f"CAST('0' || substr({text}, {start}, {length}) AS INTEGER)"


def _days_in(moment: str) -> str:
    """The number of days in its month."""
    year, month = _part(moment, 1, 4), _part(moment, 6)
    leap = f"{year} % 4 = 0 AND ({year} % 100 > 0 OR {year} % 400 = 0)"
    return (
        f"CASE WHEN {month} IN (4, 6, 9, 11) THEN 30 WHEN {month} <> 2 THEN 31 "
        f"WHEN {leap} THEN 29 ELSE 28 END"
    )


_EXISTS = (
    f"{_part('moment', 6)} BETWEEN 1 AND 12 AND {_part('moment', 12)} < 24 "
    f"AND {_part('moment', 9)} BETWEEN 1 AND {_days_in('moment')}"
)
_FRACTION = "substr(substr(timed, 1, length(timed) - length(zone)), 21) || '000000'"
_PAST_THE_SECOND = (
    f"CASE WHEN length(iso) = 10 THEN {times.DAY - 1} ELSE {_part(_FRACTION, 1, 6)} END"
)
_MINUTES = _part("zone", 2) + " * 60 + " + _part("replace(zone, ':', '')", 4)
_MINUTES_AHEAD = f"(CASE WHEN zone LIKE '-%' THEN -1 ELSE 1 END * ({_MINUTES}))"


def _lower_case(texts: Iterable[str]) -> list[dict[str, str]]:
    """Stages that end in `small`: `t`, with those letters in lower case that the texts have."""
    letters = set("".join(texts))
    pairs = [(big, small) for big, small in characters.capitals().items() if small in letters]
    stages, text = list[dict[str, str]](), "lower(t)"
    for number, (big, small) in enumerate(pairs):
        if number and not number % NESTED_CALLS:
            stages.append({f"small_{number}": text})
            text = f"small_{number}"
        text = f"replace({text}, '{big}', '{small}')"
    return [*stages, {"small": text}]


def _key(unknown: tuple[str, ...]) -> str:
    """Tools write the 7 of a column with gaps as 7.0."""
    unsigned = "CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END"
    fraction = f"ltrim({unsigned}, '{digits}')"
    return (
        f"CASE WHEN t IN {cells.one_of(unknown)} THEN NULL WHEN t LIKE '%.%0' "
        f"AND ltrim(t, '-') NOT LIKE '.%' AND rtrim({fraction}, '0') = '.' "
        "THEN rtrim(rtrim(t, '0'), '.') ELSE t END"
    )
