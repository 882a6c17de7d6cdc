"""What the point of 1.500 means, which only a table's other columns can tell."""

from msgspec.structs import replace

from gelog.errors import GelogError
from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column


def settle_points(database: Database, raw: Raw, columns: list[Column], plain: set[str]) -> None:
    """Beside 1,5 it marks thousands. Between semicolons it may do, unless it is beside 1.5."""
    commas = any(column.notation == cells.COMMA for column in columns)
    if not (commas or raw.semicolons):
        return
    doubtful, decimals = [], any(column.notation == cells.POINT for column in columns)
    for column in columns:
        if column.name in plain and column.kind == "number" and not column.notation:
            grouped, example = _points(database, raw, column)
            if example and grouped:
                doubtful.append((column, example))
            elif example:
                decimals = True
    for column, example in doubtful:
        if commas:
            column.notation = cells.COMMA
            raw.tidy.discard(column.name)
        elif not decimals:
            setting = f"task.columns.{column.name}"
            raise GelogError(
                f"{raw.place}: in {column.name}, the point of {example} may mark thousands or "
                f"decimals. Add --set '{setting}={cells.COMMA}' for the first, or "
                f"--set '{setting}={cells.POINT}' for the second."
            )


def _points(database: Database, raw: Raw, column: Column) -> tuple[bool, str | None]:
    """Whether all of a column's points could mark thousands, and a cell that has one."""
    if raw.type(column.name) != "VARCHAR":
        return False, None
    cell = raw.cell(column.name)
    read = cells.parsed(replace(column, notation=cells.COMMA), cell)
    query = f"SELECT count({read}) = count(*), min({cell}) FROM {raw.relation} WHERE '.' IN {cell}"
    grouped, example = database.rows(query)[0]
    return grouped, example
