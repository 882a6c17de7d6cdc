"""Standard SQL for task.as_of: when each row became known, and what each target row may see."""

import graphlib
from collections.abc import Callable, Mapping
from typing import TypeAlias

from gelog.task.tables.queries import KEY, ROW, Query, field, latest_of, linked
from gelog.task.tables.schema import Schema, Step, Table

NewName: TypeAlias = Callable[[str], str]
Steps: TypeAlias = tuple[list[Query], dict[str, str]]  # queries, and each table's relation then


def with_times(schema: Schema, read: Mapping[str, str], new_name: NewName) -> Steps:
    """The whole tables, linked and with their rows' times. No target row links to a later row."""
    queries, dated = linked(schema, read, new_name)
    if not schema.main.dated:
        return queries, dated
    sources = {t.name: [other.name for other in _passing_on(schema, t)] for t in schema.tables}
    for table in map(schema.table, graphlib.TopologicalSorter(sources).static_order()):
        if table.inherits:
            queries.append(_with_known(schema, table, dated, new_name(f"{table.name}_dated")))
            dated[table.name] = queries[-1].name
    if any(link.link and schema.table(link.link).known for link in schema.main.spoken):
        queries.append(_without_later_links(schema, dated, new_name(f"{schema.main.name}_dated")))
        dated[schema.main.name] = queries[-1].name
    return queries, dated


def as_seen(schema: Schema, dated: Mapping[str, str], new_name: NewName) -> Steps:
    """The tables as rules see them."""
    relations = dict(dated)
    if not (schema.main.dated and schema.copies):
        return [], relations
    timed = [schema.main, *sorted((t for t in schema.tables if t.depth), key=lambda t: t.depth)]
    views = _Views(schema, dated)
    queries = [views.seen(table, new_name(f"{table.name}_seen")) for table in timed]
    for table in timed:
        queries.append(views.relinked(table, new_name(f"{table.name}_as_of")))
        relations[table.name] = queries[-1].name
    return queries, relations


def _without_later_links(schema: Schema, relations: Mapping[str, str], name: str) -> Query:
    main = schema.main
    assert main.known
    selected, source = [f"own.{ROW}", f"own.{KEY}"], f"{relations[main.name]} AS own"
    for number, column in enumerate((*main.spoken, *main.times)):
        cell, other = f"own.{field(column)}", schema.table(column.link or main.name)
        if other is not main and other.known:
            alias = f"other{number}"
            source += f"\n  LEFT JOIN {relations[other.name]} AS {alias} ON {cell} = {alias}.{KEY}"
            seen = _is_seen(schema, other, alias, f"own.{field(main.known)}")
            cell = f"CASE WHEN {seen} THEN {cell} END"
        selected.append(f"{cell} AS {field(column)}")
    return Query(name, selected, source)


def _is_seen(schema: Schema, table: Table, alias: str, cutoff: str) -> str:
    """A row that is only looked up exists by the time that it is named."""
    assert table.known
    time = f"{alias}.{field(table.known)}"
    return f"{time} <= {cutoff}" + ("" if schema.is_collected(table) else f" OR {time} IS NULL")


def _passing_on(schema: Schema, table: Table) -> list[Table]:
    """The tables whose inherited times this one takes. In a circle, one gives only its own time."""

    def leads_back(start: Table) -> bool:
        found = [start.name]
        for name in found:
            found += {link.link for link in schema.table(name).dating_links} - set(found)
        return table.name in found

    others = (schema.table(link.link) for link in table.dating_links)
    return [other for other in others if not (other.dated and leads_back(other))]


def _with_known(schema: Schema, table: Table, relations: Mapping[str, str], name: str) -> Query:
    """Each row's time is the latest of its own and of the rows that it links to.

    It is unknown if the one that chiefly dates it is: its own and its parent's, or else any.
    """
    assert table.known
    source = f"{relations[table.name]} AS own"
    times = [f"own.{field(table.own_time)}"] if table.own_time else []
    needed = list(times)
    chief = schema.parent_links(table) or ([] if times else table.dating_links)
    for number, link in enumerate(table.dating_links):
        other, alias = schema.table(link.link), f"other{number}"
        if taken := other.known if other in _passing_on(schema, table) else other.own_time:
            source += f"\n  LEFT JOIN {relations[other.name]} AS {alias} "
            source += f"ON own.{field(link)} = {alias}.{KEY}"
            times.append(f"{alias}.{field(taken)}")
            needed += times[-1:] if link in chief else []
    known = latest_of(times)
    if schema.is_collected(table):
        known = f"CASE WHEN {' AND '.join(f'{t} IS NOT NULL' for t in needed)} THEN {known} END"
    known += f" AS {field(table.known)}"
    return Query(name, ["own.*", known], source)


class _Views:
    """Gives each target row its own copy of the related rows that it may see.

    Two loans of one account have two dates, so they see different parts of its history. A copy
    has `_viewer`, the target row's number, `_viewer_key`, and `_until`, the last tick that it sees.
    Where rows can be copied more than once, a copy's key is `KEY@VIEWER`.
    """

    def __init__(self, schema: Schema, relations: Mapping[str, str]) -> None:
        self.schema, self._relations = schema, dict(relations)
        self._seen: dict[str, str] = {}

    def seen(self, table: Table, name: str) -> Query:
        """The copies of a table's rows. Those of nearer tables must have been asked for."""
        self._seen[table.name] = name
        source, known = f"{self._relations[table.name]} AS own", table.known
        if not table.depth:
            assert known
            viewer = [f"own.{ROW} AS _viewer", f"own.{KEY} AS _viewer_key"]
            return Query(name, ["own.*", *viewer, f"own.{field(known)} AS _until"], source)
        approaches = self.schema.approaches(table)
        reached = "\n    UNION ".join(map(self._reached, approaches))
        source += f"\n  JOIN ({reached}) AS near ON own.{KEY} = near.{KEY}"
        if known:
            source += f"\n  WHERE {_is_seen(self.schema, table, 'own', '_until')}"
        return Query(name, ["own.*", "_viewer", "_viewer_key", "_until"], source)

    def relinked(self, table: Table, name: str) -> Query:
        """The copies, with links only to copies of the same viewer and with no later date."""
        key = f"own.{KEY}"
        selected = [
            f"row_number() OVER (ORDER BY {ROW}, _viewer) AS {ROW}" if table.depth else ROW,
            f"{key if self._copied_once(table) else _of_viewer(key)} AS {KEY}",
        ]
        for column in (*table.spoken, *table.times):
            cell = f"own.{field(column)}"
            if column.link == self.schema.main.name:
                cell = f"CASE WHEN {cell} = _viewer_key THEN {cell} END"
            elif column.link and not self._copied_once(self.schema.table(column.link)):
                cell = _of_viewer(cell)
            elif table.depth and (column.is_time or column.kind == "time"):
                time = column.time if column.is_time else column
                cell = f"CASE WHEN own.{field(time)} <= _until THEN {cell} END"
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


def _of_viewer(key: str) -> str:
    return f"CAST({key} AS TEXT) || '@' || CAST(_viewer AS TEXT)"
