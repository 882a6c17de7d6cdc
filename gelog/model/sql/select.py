"""The parts of a SELECT, as they are gathered from the literals of a rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from gelog.logic.programs import Argument
from gelog.logic.terms import Variable
from gelog.task.tables.database import literal
from gelog.task.tables.queries import ROW, Query


class Row(NamedTuple):
    """What a variable for a row stands for."""

    alias: str


class Cell(NamedTuple):
    """What a variable for a value stands for."""

    sql: str
    numeric: bool
    row: Row  # that it belongs to


Bound: TypeAlias = dict[Variable, Row | Cell]


class Link(NamedTuple):
    """The test that joins a row to one that is `known` already."""

    new: str
    known: str

    def __str__(self) -> str:
        return f"{self.new} = {self.known}"


@dataclass
class Select:
    """A conjunction, as the rows of some tables that pass some tests."""

    bound: Bound
    tables: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    unchecked: list[Cell] = field(default_factory=list)  # may be NULL, as no test mentions them
    anchored: bool = False  # only its first link mentions a row from outside
    outer: tuple[Row, str] | None = None  # if it depends on just one row: that, and its `FROM`

    def cell(self, variable: Argument) -> Cell:
        assert isinstance(variable, int)
        found = self.bound[variable]
        assert isinstance(found, Cell)
        return found

    def add_test(self, sql: str, *compared: Cell) -> None:
        self.tests.append(sql)
        self.rely_on(*compared)

    def rely_on(self, *cells: Cell) -> None:
        """Note that these cells are used in a way that leaves NULL out."""
        self.unchecked = [cell for cell in self.unchecked if cell not in cells]

    def filters(self) -> list[str]:
        return [*(f"{cell.sql} IS NOT NULL" for cell in self.unchecked), *self.tests]

    def source(self, links: Sequence[Link] | None = None) -> str:
        filters = self.filters()
        if len(self.tables) > 1:
            # PostgreSQL expects a bare test to leave next to no rows, and then joins them by loops.
            filters = [f"coalesce({each}, false)" for each in filters]
        tests = [*map(str, self.links if links is None else links), *filters]
        tables = f"FROM {', '.join(self.tables)}"
        return f"{tables} WHERE {conjunction(tests)}" if tests else tables

    def for_all_rows(self) -> str:
        """As `source`, but with the whole table of the outer row, under that row's own alias."""
        assert self.outer
        return replace(self, tables=[self.outer[1], *self.tables]).source()

    def condition(self) -> str:
        """IN is run once for all rows, and EXISTS for each, if DuckDB can plan dozens at all.

        Without DISTINCT, PostgreSQL takes a long list for too long to hash, and scans it.
        """
        if self.anchored:
            first, *others = self.links
            return f"{first.known} IN (SELECT DISTINCT {first.new} {self.source(others)})"
        if self.tables and self.outer:
            number = f"{self.outer[0].alias}.{ROW}"
            return f"{number} IN (SELECT DISTINCT {number} {self.for_all_rows()})"
        if self.tables:
            return f"EXISTS (SELECT 1 {self.source()})"
        return conjunction([*map(str, self.links), *self.filters()])

    def negation(self) -> str:
        """Unlike SQL's NOT, Prolog's negation holds of an empty cell."""
        return f"({self.condition()}) IS NOT TRUE"


def conjunction(tests: Sequence[str], joint: str = " AND ") -> str:
    return joint.join(tests) or "true"


def double(number: object) -> str:
    return f"CAST({literal(number)} AS DOUBLE PRECISION)"


def clipped(value: str, low: float, high: float) -> str:
    least, most = double(low), double(high)
    return f"CASE WHEN {value} < {least} THEN {least} WHEN {value} > {most} THEN {most} ELSE {value} END"


def with_clause(steps: Sequence[Query]) -> str:
    """Each step is computed once, so that its rows keep their numbers wherever it is read."""
    parts = []
    for name, fields, source in steps:
        listed = ",\n    ".join(fields)
        origin = f"\n  FROM {source}" if source else ""
        parts.append(f"{name} AS MATERIALIZED (\n  SELECT\n    {listed}{origin}\n)")
    return f"WITH {', '.join(parts)}\n" if parts else ""
