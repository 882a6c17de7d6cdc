"""What differs between databases. The rules are standard SQL, so it is mostly how cells are read."""

from collections.abc import Sequence

from gelog.task.tables import cells, times
from gelog.task.tables.database import identifier
from gelog.task.tables.schema import Column


class Dialect:
    """DuckDB, which reads cells just as gelog does. The other databases override this."""

    name = "DuckDB"
    file = "best.sql"
    loading: tuple[str, ...] = (
        "Load each table under its name first, a CSV file best as text:",
        "  CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);",
    )
    greatest = "greatest"
    keeps_order = True  # of a table's rows, as they were loaded
    scan = ""  # what follows a table's name, so that it is read in that order

    def row_number(self) -> str:
        """A row's place in the table `given`, which is all that names it if it has no key."""
        return "row_number() OVER ()"

    def constants(self, columns: Sequence[Column]) -> dict[str, str]:
        """The long texts that it needs to read these columns, by name."""
        return {}

    def cell(self, column: Column) -> str:
        """A column of the table `given`. Loaders name one with no heading in different ways."""
        return f"#{column.place}" if column.place else f"given.{identifier(column.name)}"

    def cannot_read(self, column: Column) -> str:
        """What is the matter with the column, if no query can be written that reads it."""
        return ""

    def key(self, name: str, cell: str, any_case: bool = False) -> str:
        """With `any_case`, lower() will be applied to the result."""
        return cells.key(cell)

    def value(self, column: Column, cell: str) -> str:
        text = cells.value(column, cell)
        if column.kind != "number" or column.notation not in (cells.POINT, cells.COMMA):
            return text
        typed = cells.value(column, cell, "DECIMAL", strays=False)  # its point is no separator
        return f"CASE WHEN typeof({cell}) = 'VARCHAR' THEN {text} ELSE {typed} END"

    def ticks(self, column: Column, cell: str) -> str:
        """The time in a cell, as task.as_of compares it."""
        return times.ticks(column, cell)


DUCKDB = Dialect()
