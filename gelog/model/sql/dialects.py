"""What differs between databases. The rules are standard SQL, so it is mostly how cells are read."""

from gelog.task.tables import cells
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

    def cell(self, column: Column) -> str:
        """A column of the table `given`. Loaders name one with no heading in different ways."""
        return f"#{column.place}" if column.place else f"given.{identifier(column.name)}"

    def reads(self, column: Column) -> bool:
        return True

    def key(self, cell: str) -> str:
        return cells.key(cell)

    def value(self, column: Column, cell: str) -> str:
        text = cells.value(column, cell)
        if column.kind != "number" or column.notation not in (cells.POINT, cells.COMMA):
            return text
        typed = cells.value(column, cell, "DECIMAL", strays=False)  # its point is no separator
        return f"CASE WHEN typeof({cell}) = 'VARCHAR' THEN {text} ELSE {typed} END"


DUCKDB = Dialect()
