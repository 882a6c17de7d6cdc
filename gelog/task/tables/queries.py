"""The SQL from tables as their files have them to clean values, for gelog and for its exports.

`fields` reads one table. `derived` then joins the indirect links and applies task.as_of, in
standard SQL. After both, each link's field holds the KEY of the row that it names.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gelog.logic.terms import unquote
from gelog.task.tables import cells
from gelog.task.tables.database import identifier
from gelog.task.tables.schema import Column, Schema, Step, Table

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
) -> list[str]:
    """All but ROW and KEY, for a table with some `incoming` links.

    `key` gives the SQL for a named column as a key, and `value` that for a column's value.
    """
    found = [
        f"{cells.match(c.notation, list(map(key, c.sources))) if c.link else value(c)} AS {field(c)}"
        for c in table.spoken
    ]
    for link in incoming:
        if link.indirect:
            matched = [key(name) for name in link.to or (str(table.key),)]
            found.append(f"{cells.match(link.notation, matched)} AS {_matched(link)}")
    return found


def derived(
    schema: Schema, read: Mapping[str, str], new_name: Callable[[str], str]
) -> tuple[list[Query], dict[str, str]]:
    """The queries that follow those which `read` the tables, and each table's final relation."""
    queries, relations = [], dict(read)
    for table in schema.tables:
        if any(column.indirect for column in table.spoken):
            queries.append(_joined(table, read, new_name(f"{table.name}_linked")))
            relations[table.name] = queries[-1].name
    if not schema.main.dated:
        return queries, relations
    timed = [schema.main, *sorted((t for t in schema.tables if t.depth), key=lambda t: t.depth)]
    views = _Views(schema, relations)
    queries += [views.seen(table, new_name(f"{table.name}_seen")) for table in timed]
    for table in timed:
        queries.append(views.relinked(table, new_name(f"{table.name}_as_of")))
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
    return Query(name, selected, source)


class _Views:
    """Gives each target row its own copy of the related rows that it may see.

    Two loans of one account have two dates, so they see different parts of its history. A copy
    has `_viewer`, the target row's number, `_viewer_key`, and `_until`, the last second it sees.
    Where rows can be copied more than once, a copy's key is `KEY@VIEWER`.
    """

    def __init__(self, schema: Schema, relations: Mapping[str, str]) -> None:
        self.schema, self._relations = schema, dict(relations)
        self._seen: dict[str, str] = {}

    def seen(self, table: Table, name: str) -> Query:
        """The copies of a table's rows. Those of nearer tables must have been asked for."""
        self._seen[table.name] = name
        source, date = f"{self._relations[table.name]} AS own", _date_column(table)
        if not table.depth:
            assert date
            until = f"own.{field(date)}" if date.timed else f"own.{field(date)} * 1000000 + 235959"
            viewer = [f"own.{ROW} AS _viewer", f"own.{KEY} AS _viewer_key", f"{until} AS _until"]
            return Query(name, ["own.*", *viewer], source)
        approaches = self.schema.approaches(table)
        reached = "\n    UNION ".join(map(self._reached, approaches))
        source += f"\n  JOIN ({reached}) AS near ON own.{KEY} = near.{KEY}"
        if date:
            source += f"\n  WHERE {_in_time(date)}"
            if not any(step.backward for step in approaches):  # a row that is named exists by then
                source += f" OR own.{field(date)} IS NULL"
        return Query(name, ["own.*", "_viewer", "_viewer_key", "_until"], source)

    def relinked(self, table: Table, name: str) -> Query:
        """The copies, with links only to copies of the same viewer and with no later date."""
        key = f"own.{KEY}"
        selected = [
            f"row_number() OVER (ORDER BY {ROW}, _viewer) AS {ROW}" if table.depth else ROW,
            f"{key if self._copied_once(table) else _of_viewer(key)} AS {KEY}",
        ]
        for column in table.spoken:
            cell = f"own.{field(column)}"
            if column.link == self.schema.main.name:
                cell = f"CASE WHEN {cell} = _viewer_key THEN {cell} END"
            elif column.link and not self._copied_once(self.schema.table(column.link)):
                cell = _of_viewer(cell)
            elif column.kind == "date" and table.depth:
                cell = f"CASE WHEN {_in_time(column)} THEN {cell} END"
            selected.append(f"{cell} AS {field(column)}")
        return Query(name, selected, f"{self._seen[table.name]} AS own")

    def _reached(self, step: Step) -> str:
        """The keys of the rows that a step leads to, each with those who reach it."""
        link, viewer = field(step.column), "_viewer, _viewer_key, _until"
        if not step.backward:
            return f"SELECT DISTINCT {link} AS {KEY}, {viewer} FROM {self._seen[step.start]}"
        return (
            f"SELECT far.{KEY}, {viewer} FROM {self._seen[step.start]} AS near "
            f"JOIN {self._relations[step.end]} AS far ON far.{link} = near.{KEY}"
        )

    def _copied_once(self, table: Table) -> bool:
        """Whether its rows can keep their keys: each has one viewer, as have all that name it."""
        if not table.depth:
            return True
        first, *others = self.schema.approaches(table)
        if others or not first.backward or not self._copied_once(self.schema.table(first.start)):
            return False
        return all(
            self.schema.approaches(owner) == [Step(owner, column, True)]
            for owner, column in self.schema.links()
            if column.link == table.name
        )


def _date_column(table: Table) -> Column | None:
    dates = (each for each in table.spoken if each.kind == "date")
    return next((each for each in dates if each.name == table.dated), None)


def _in_time(date: Column) -> str:
    first_second = f"own.{field(date)}" if date.timed else f"own.{field(date)} * 1000000"
    return f"{first_second} <= _until"


def _of_viewer(key: str) -> str:
    return f"CAST({key} AS TEXT) || '@' || CAST(_viewer AS TEXT)"
