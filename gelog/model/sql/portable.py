"""Reads cells with the few string functions that SQLite and PostgreSQL share.

A cell may have the database's own type, or be text in the notation that training settled. The
result is what `task.tables.cells` gives. Where that takes more than can be said here, the query
stops with an error that names the column: it never guesses.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from string import digits

from gelog.model.sql import times
from gelog.model.sql.dialects import Dialect
from gelog.task.tables import cells
from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column

BLANKS = (
    *("?", "–", "—", ".", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none"),
    *("missing", "unknown", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"),
)


def let(result: str, *stages: dict[str, str]) -> str:
    """An expression that names its parts. Each stage may use the names of those before it."""
    parts = []
    for number, stage in enumerate(stages):
        fields = ", ".join(f"{value} AS {name}" for name, value in stage.items())
        select = f"*, {fields} FROM s{number - 1}" if number else fields
        parts.append(f"s{number} AS (SELECT {select})")
    return f"(WITH {', '.join(parts)}\n      SELECT {result} FROM s{len(stages) - 1})"


class Portable(Dialect, ABC):
    """A database with no regular expressions or date formats like DuckDB's.

    In all that it writes, `t` is the cell as trimmed text.
    """

    @abstractmethod
    def text(self, cell: str) -> str:
        """The cell as text, without spaces round it."""

    @abstractmethod
    def character(self, code: int) -> str: ...

    @abstractmethod
    def matches(self, text: str, glob: str) -> str:
        """Whether all of the text fits a pattern of `*`, `?`, `[...]` and plain characters."""

    @abstractmethod
    def position(self, part: str, text: str) -> str:
        """From 1, or 0 if it is not there."""

    @abstractmethod
    def leading_integer(self, text: str) -> str:
        """NULL unless the text starts with a digit."""

    @abstractmethod
    def typed_number(self, cell: str, kind: str) -> str:
        """The `WHEN ... THEN ...` for a cell that has a numeric type."""

    @abstractmethod
    def is_number(self, text: str) -> str: ...

    @abstractmethod
    def words(self, capitals: str, small: str) -> str:
        """The words of `t` in lower case, each between spaces. It needs to fold no other letters."""

    @abstractmethod
    def moment_text(self, column: Column, cell: str) -> str:
        """As `text`, but in ISO's notation if the cell has the type of a date."""

    @abstractmethod
    def in_utc(self, parts: Sequence[str], offset: str) -> str:
        """YYYYMMDDHHMMSS, for the six parts of a time that is `offset` minutes ahead of UTC."""

    @abstractmethod
    def error(self, message: str) -> str:
        """An integer expression that stops the query."""

    def cell(self, column: Column) -> str:
        return super().cell(Column(column.name, column.kind))

    def reads(self, column: Column) -> bool:
        return not (column.kind == "category" and column.notation == cells.DURATION)

    def key(self, cell: str) -> str:
        return let(_key(cells.UNKNOWN), {"t": self.text(cell)})

    def value(self, column: Column, cell: str) -> str:
        if column.kind == "date" or column.notation == cells.DURATION:
            read = times.date if column.kind == "date" else times.duration
            cases, stages = read(self, column)
            text = {"t": f"lower({self.moment_text(column, cell)})"}
            return let(self.checked(column, cases), text, *stages)
        if column.kind == "number":
            return self._number(column, cell)
        if column.kind == "text":
            letters = sorted({c for word in column.seen for c in word if not c.isascii()})
            small = "".join(c for c in letters if len(c.upper()) == 1 and c.upper() != c)
            return let(self.words(small.upper(), small), {"t": self.text(cell)})
        return let(_category(column), {"t": self.text(cell)})

    def checked(self, column: Column, cases: str) -> str:
        """NULL for a blank cell, else the first of the cases that holds, or else an error."""
        blank = f"t IS NULL OR trim(t, '-') = '' OR lower(t) IN {cells.one_of(BLANKS)}"
        complaint = literal(f"{column.name} holds a cell that is not read as a {column.kind}: ")
        return f"CASE WHEN {blank} THEN NULL {cases} ELSE {self.error(f'{complaint} || t')} END"

    def _number(self, column: Column, cell: str) -> str:
        kind = "NUMERIC" if column.notation == cells.WHOLE else "DOUBLE PRECISION"
        stages, valid = [{"t": self.text(cell)}, {"plain": "t"}], [self.is_number("plain")]
        if column.notation in (cells.POINT, cells.COMMA):
            group, mark = column.notation[1], column.notation[5]
            bare = _replaced("t", {literal(column.unit): "''"} if column.unit else {})
            bare = _replaced(bare, {self.character(160): "' '", self.character(8239): "' '"})
            signs = {"'−'": "'-'", "'–'": "'-'", "'('": "'-'", "')'": "''", "'- '": "'-'"}
            groups = dict.fromkeys(["' '", "''''", "'’'"], literal(group))
            stages[1:] = [
                {"bare": f"trim({bare})"},
                {"signed": f"trim({_replaced('bare', signs)})"},
                {"grouped": _replaced("signed", groups)},
                {"plain": _replaced("grouped", {literal(group): "''", literal(mark): "'.'"})},
            ]
            wrong = [f"{group}{gap}[^0-9]" for gap in ("", "?", "??")]
            wrong += [group + "[0-9]" * 4, f"{mark}*{group}", f"[^0-9]0{group}"]
            padded = "(' ' || grouped || '   ')"
            valid += [f"NOT {self.matches(padded, f'*{each}*')}" for each in wrong]
        cases = self.typed_number(cell, kind)
        cases += f" WHEN {' AND '.join(valid)} THEN CAST(plain AS {kind})"
        if column.unit != "%":
            return let(self.checked(column, cases), *stages)
        # A bare 0.45 is how spreadsheets store 45%.
        sure = f"{self.matches('t', '*%*')} OR number = 0 OR abs(number) > 1"
        stages.append({"number": f"CASE {cases} END"})
        return let(
            self.checked(column, f"WHEN number IS NOT NULL AND ({sure}) THEN number"), *stages
        )


def _replaced(text: str, changes: dict[str, str]) -> str:
    for old, new in changes.items():
        text = f"replace({text}, {old}, {new})"
    return text


def _key(unknown: tuple[str, ...]) -> str:
    """Tools write the 7 of a column with gaps as 7.0."""
    fraction = f"ltrim(ltrim(t, '-'), '{digits}')"
    return (
        f"CASE WHEN t IN {cells.one_of(unknown)} THEN NULL "
        f"WHEN t LIKE '_%.0%' AND rtrim({fraction}, '0') = '.' THEN rtrim(rtrim(t, '0'), '.') "
        "ELSE t END"
    )


def _category(column: Column) -> str:
    unknown = cells.unknown(column)
    if column.notation == cells.WHOLE:
        return _key(unknown)
    cases = [f"WHEN t = {literal(a)} THEN {literal(b)}" for a, b in column.slips.items()]
    spelt: dict[str, tuple[str, ...]] = {}
    if "/" in column.notation:
        spelt = dict(zip(column.notation.split("/"), cells.TRUTHS))
    elif usual := cells.spellings(column):
        cases.append(f"WHEN t IN {cells.one_of(column.seen)} THEN t")
        cases.append(f"WHEN t IN {cells.one_of(unknown)} THEN NULL")
        spelt = {value: _lowered(value) for value in usual.values()}
    cases += [f"WHEN lower(t) IN {cells.one_of(a)} THEN {literal(b)}" for b, a in spelt.items()]
    cases.append(f"WHEN t NOT IN {cells.one_of(unknown)} THEN t")
    return f"CASE {' '.join(cases)} END"


def _lowered(value: str) -> tuple[str, ...]:
    """What SQLite's lower(), which changes only A to Z, makes of the usual ways to write a value."""
    ways = value.lower(), value.upper(), value.title(), value.capitalize()
    return tuple(dict.fromkeys(way.encode().lower().decode() for way in ways))
