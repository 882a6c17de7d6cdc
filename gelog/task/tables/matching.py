"""Finds a schema's tables and columns in new data."""

from pathlib import Path
from typing import Any

from gelog.errors import GelogError
from gelog.logic.programs import Predicate
from gelog.task.tables.database import Database
from gelog.task.tables.files import Opener
from gelog.task.tables.names import find
from gelog.task.tables.new_data import check_fit
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Schema, Table


def match_tables(schema: Schema, raws: list[Raw], place: str) -> dict[str, Raw]:
    """Each of the schema's tables among new ones: by its name, or else by its columns."""
    found: dict[str, Raw] = {}
    for table in schema.tables:
        name = find(table.name, [raw.name for raw in raws])
        others = [r for r in raws if not find(r.name, [each.name for each in schema.tables])]
        alike = [r for r in others if all(_has(r, c.sources) for c in table.spoken)]
        if len(raws) == 1 and table is schema.main:
            alike = raws
        options = [raw for raw in raws if raw.name == name] or alike
        if len(options) != 1 or options[0] in found.values():
            names = ", ".join(each.name for each in schema.tables)
            raise GelogError(
                f"{place}: the table {table.name} is not there. Give a folder or database with {names}."
            )
        found[table.name] = options[0]
    return found


def open_tables(
    schema: Schema,
    called: set[Predicate],
    data: Any,
    database: Database,
    *,
    lazy: bool = False,
    spare: bool = False,
) -> tuple[Schema, dict[str, Raw]]:
    """New data, and the part of the schema that is `called` or, with `spare`, that is there."""
    needed = schema.narrowed(called)
    wanted = [name for column in needed.main.columns for name in column.sources]
    dates = [column for table in schema.tables for column in table.spoken if column.kind == "date"]
    local = {column.name for column in dates if column.zone != "UTC"}
    raws = Opener(database, wanted, lazy, local).open(data, schema.main.name)
    place = str(data) if isinstance(data, str | Path) else "the data"
    if spare:
        return with_spare(schema, called, raws, database, place)
    found = match_tables(needed, raws, place)
    check_fit(database, needed, found)
    return needed, found


def with_spare(
    schema: Schema, called: set[Predicate], raws: list[Raw], database: Database, place: str
) -> tuple[Schema, dict[str, Raw]]:
    """The part of the schema that new tables have, which must include all that is `called`."""
    needed, names = schema.narrowed(called), [raw.name for raw in raws]
    there = {t.name: r for t in schema.tables for r in raws if r.name == find(t.name, names)}
    there |= match_tables(needed, raws, place)
    check_fit(database, needed, there)
    spare = {
        predicate
        for predicate, (table, column) in schema.predicates().items()
        if {table.name, column.link or table.name} <= set(there)
        and _has(there[table.name], column.sources)
    }
    return schema.narrowed(called | spare), there


def _has(raw: Raw, names: tuple[str, ...]) -> bool:
    return all(name in raw.places or find(name, raw.names) for name in names)


def key_of(table: Table, raw: Raw) -> str | None:
    return find(table.key, raw.names) if table.key else None
