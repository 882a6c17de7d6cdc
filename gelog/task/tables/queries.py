"""The SQL from tables as their files have them to clean values, for gelog and for its exports.

`fields` reads one table. `linked` then joins the indirect links, in standard SQL, and views.py
applies task.as_of. After them, each link's field holds the KEY of the row that it names.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gelog.logic.terms import unquote
from gelog.task.tables import cells
from gelog.task.tables.database import identifier
from gelog.task.tables.schema import Column, Schema, Table

ROW, KEY = "_row", "_key"  # no predicate's name starts with an underscore


class Query(NamedTuple):
    """`SELECT fields FROM source`, under a name."""

    name: str
    fields: list[str]
    source: str


def field(column: Column) -> str:
    """A column's name among the clean values."""
    return identifier(unquote(column.predicate))


def fields(
    table: Table,
    incoming: Sequence[Column],
    key: Callable[[str], str],
    value: Callable[[Column], str],
    time: Callable[[Column], str],
) -> list[str]:
    """All but ROW and KEY, for a table with some `incoming` links.

    `key` gives the SQL for a named column as a key, `value` that for a column's value, and `time`
    that for its value in ticks.
    """
    found = [
        f"{cells.match(c.notation, list(map(key, c.sources))) if c.link else value(c)} AS {field(c)}"
        for c in table.spoken
    ]
    found += [f"{time(column)} AS {field(column.time)}" for column in table.timing]
    for link in incoming:
        if link.indirect:
            matched = [key(name) for name in link.to or (str(table.key),)]
            found.append(f"{cells.match(link.notation, matched)} AS {_matched(link)}")
    return found


def linked(
    schema: Schema, read: Mapping[str, str], new_name: Callable[[str], str]
) -> tuple[list[Query], dict[str, str]]:
    """The queries that follow those which `read` the tables, and each table's relation then."""
    queries, relations = [], dict(read)
    for table in schema.tables:
        if any(column.indirect for column in table.spoken):
            queries.append(_joined(table, read, new_name(f"{table.name}_linked")))
            relations[table.name] = queries[-1].name
    return queries, relations


def _matched(link: Column) -> str:
    """The name, in the table that a link leads to, of the text that the link must equal."""
    return identifier(f"_to_{unquote(link.predicate)}")


def _joined(table: Table, read: Mapping[str, str], name: str) -> Query:
    selected, source = [f"own.{ROW}", f"own.{KEY}"], f"{read[table.name]} AS own"
    for number, column in enumerate(table.spoken):
        if column.indirect:
            other = f"other{number}"
            selected.append(f"{other}.{KEY} AS {field(column)}")
            source += (
                f"\n  LEFT JOIN {read[column.link]} AS {other} "
                f"ON own.{field(column)} = {other}.{_matched(column)}"
            )
        else:
            selected.append(f"own.{field(column)}")
    selected += [f"own.{field(column.time)}" for column in table.timing]
    return Query(name, selected, source)


def latest_of(times: Sequence[str]) -> str:
    """Of those that are not NULL. With a NULL, greatest() differs between databases."""
    cases = []
    for place, time in enumerate(times[:-1]):
        tests = [f"{time} >= coalesce({other}, {time})" for other in times[place + 1 :]]
        cases.append(f"WHEN {' AND '.join(tests)} THEN {time}")
    return f"CASE {' '.join(cases)} ELSE {times[-1]} END" if cases else times[0]
