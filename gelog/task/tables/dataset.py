"""Tables read under a schema: clean values in DuckDB, and the same as Prolog facts."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gelog.errors import GelogError
from gelog.logic.programs import Predicate
from gelog.logic.terms import unquote
from gelog.prolog.session import Prolog
from gelog.task.tables import cells
from gelog.task.tables.database import Database, QueryError, batches, identifier, literal
from gelog.task.tables.files import Raw
from gelog.task.tables.kinds import Sample, complaint, misfit
from gelog.task.tables.links import filled, repeated_key
from gelog.task.tables.margins import margins
from gelog.task.tables.matching import cell_of, key_of
from gelog.task.tables.schema import Column, Schema, Table

ROW, KEY = "_row", "_key"  # no predicate's name starts with an underscore
HUGE = "1e300"  # stands for infinity, which no threshold exceeds


def field(column: Column) -> str:
    """A column's name among the clean values."""
    return identifier(unquote(column.predicate))


def clean_fields(table: Table, raw: Raw) -> list[str]:
    """SQL for the value of each column that has a predicate."""
    names = [cell_of(raw, column.name) for column in table.spoken]
    return [
        f"{cells.value(column, raw.cell(name), raw.type(name))} AS {field(column)}"
        for column, name in zip(table.spoken, names)
    ]


class Dataset:
    """`relations` names each table's clean values. Unless `keyed`, keys need not tell rows apart."""

    def __init__(
        self, database: Database, schema: Schema, raws: dict[str, Raw], keyed: bool = True
    ) -> None:
        self.database, self.schema, self.raws, self._keyed = database, schema, raws, keyed
        self.relations = {table.name: self._clean(table) for table in schema.tables}
        self.main = self.relations[schema.main.name]

    @property
    def cells(self) -> int:
        counts = (self.database.rows(f"SELECT count(*) FROM {r}") for r in self.relations.values())
        return sum(n[0][0] * len(t.spoken) for n, t in zip(counts, self.schema.tables))

    @property
    def numbered(self) -> bool:
        """Whether the first table's rows go by their numbers, for want of a key."""
        return key_of(self.schema.main, self.raws[self.schema.main.name]) is None

    @functools.cached_property
    def row_numbers(self) -> NDArray[np.intp]:
        """Of the first table's rows, from 1 and in order."""
        query = f"SELECT {ROW} FROM {self.main} ORDER BY {ROW}"
        return np.asarray(self.database.arrays(query)[0], np.intp)

    def terms(self, prolog: Prolog) -> NDArray[np.object_]:
        """The key of each of the first table's rows, as Prolog itself would write it."""
        if self.numbered:
            query = f"SELECT {KEY} FROM {self.main} ORDER BY {ROW}"
            return np.asarray(self.database.arrays(query)[0], object)
        usual = f"regexp_full_match({KEY}, '-?[1-9][0-9]*|[A-Za-z0-9][ -&(-\\[\\]-~]*')"
        query = f"SELECT {_term(KEY)} AS term, {usual} FROM {self.main} ORDER BY {ROW}"
        terms, certain = self.database.arrays(query)
        if not certain.all():
            odd = terms[~certain].tolist()
            terms[~certain] = prolog.answers(Predicate("=", 2), [0], odd, 1000, 1).values
        return np.asarray(terms, object)

    def texts(self, column: Column) -> str:
        """A query for each row's number and its cell in a column of the first table."""
        raw = self.raws[self.schema.main.name]
        value = cells.value(column, raw.cell(cell_of(raw, column.name)))
        return (
            f"SELECT {ROW}, cell FROM {self.main} JOIN (SELECT rowid + 1 AS {ROW}, {value} AS cell "
            f"FROM {raw.relation}) USING ({ROW})"
        )

    def write_facts(
        self, path: Path, rows: NDArray[np.intp] | None = None, only: set[Predicate] | None = None
    ) -> None:
        """All facts, or those about some rows of a lone table, or `only` those of some columns."""
        relations = dict(self.relations)
        schema = self.schema if only is None else self.schema.narrowed(only)
        if rows is not None:
            chosen = (
                f"SELECT unnest(string_split('{' '.join(map(str, rows.tolist()))}', ' '))::BIGINT"
            )
            relations[self.schema.main.name] = self.database.store(
                f"FROM {self.main} WHERE {ROW} IN ({chosen}) ORDER BY {ROW}"
            )
        # Declarations come last, as the loader is quickest on predicates that it has not met.
        declared = [
            f":- {word}(({predicate.name})/2)."
            for predicate in schema.predicates()
            for word in ("dynamic", "multifile")
        ]
        with path.open("w", encoding="utf-8") as file:
            file.write(":- encoding(utf8).\n")
            for query in _fact_queries(schema, relations):
                file.writelines(text for (text,) in self.database.rows(query) if text)
            file.writelines(line + "\n" for line in declared)

    def _clean(self, table: Table) -> str:
        raw, key, kept = self.raws[table.name], "(rowid + 1)::VARCHAR", "true"
        linked = any(c.link == table.name for t in self.schema.tables for c in t.spoken)
        if table.key is not None and (linked or key_of(table, raw)):
            name = cell_of(raw, table.key)
            key = cells.key(raw.cell(name))
            if linked or self._keyed:
                kept = filled(raw)
                self._check_key(raw, name)

        def store(table: Table) -> str:
            fields = [f"rowid + 1 AS {ROW}", f"{key} AS {KEY}", *clean_fields(table, raw)]
            return self.database.store(
                f"SELECT {', '.join(fields)} FROM {raw.relation} WHERE {kept}"
            )

        try:
            return store(table)
        except QueryError:
            if table is self.schema.main:
                self._empty_margins(table, raw)
            return store(replace(table, columns=[self._refitted(raw, c) for c in table.spoken]))

    def _empty_margins(self, table: Table, raw: Raw) -> None:
        """New data keeps its rows of units and totals, but their words are not numbers or dates."""
        marginal = margins(self.database, raw, self.schema.target)
        for column in (each for each in table.spoken if each.kind in ("number", "date")):
            cell = raw.cell(cell_of(raw, column.name))
            self.database.run(
                f"UPDATE {raw.relation} SET {cell} = NULL "
                f"WHERE ({marginal}) AND {cells.parsed(column, cell)} IS NULL"
            )

    def _check_key(self, raw: Raw, name: str) -> None:
        if found := repeated_key(self.database, raw, name):
            fault = "is empty" if found[1] is None else f"repeats {found[1]!r}"
            raise GelogError(
                f"{raw.place}: in row {found[0]:,}, the key {name} {fault}. Give each row its own."
            )

    def _refitted(self, raw: Raw, column: Column) -> Column:
        """The column in the notation that this file uses."""
        name = cell_of(raw, column.name)
        if column.kind not in ("number", "date") or not misfit(self.database, raw, name, column):
            return column
        found = Sample(self.database, raw, name).as_kind(column.kind)
        # Pounds are no other way to write kilos, nor is a bare number to write a duration.
        if found.unit in ("", column.unit) and column.notation != cells.DURATION:
            column = replace(column, notation=found.notation)
        if wrong := misfit(self.database, raw, name, column):
            raise GelogError(
                f"{raw.place}: in row {wrong[0]:,}, {name} is {wrong[1]!r:.60}, "
                + complaint(column, name, wrong[1])
            )
        return column


def _fact_queries(schema: Schema, relations: dict[str, str]) -> Iterator[str]:
    """Each gives one text for each of some columns of a kind."""
    values = {"number": _number("cell"), "date": "cell"}
    for table, kind in itertools.product(schema.tables, (*values, "category", "link")):
        for batch in batches([column for column in table.spoken if column.kind == kind]):
            names = ", ".join(literal(column.predicate) for column in batch)
            known = ", ".join(
                f"(SELECT {KEY} FROM {relations[c.link]} WHERE {KEY} = own.{field(c)})"
                if c.link
                else field(c)
                for c in batch
            )
            fact = f"name || '(' || term || ', ' || {values.get(kind, _term('cell'))} || ').'"
            yield (
                f"SELECT string_agg({fact} || chr(10), '' ORDER BY {ROW}) "
                "FROM (SELECT _term AS term, "
                f"{ROW}, unnest([{names}]) AS name, unnest(_cells) AS cell, "
                f"unnest(range({len(batch)})) AS place FROM (SELECT {ROW}, {_term(KEY)} AS _term, "
                f"[{known}] AS _cells "
                f"FROM {relations[table.name]} own)) GROUP BY place ORDER BY place"
            )


def _term(cell: str) -> str:
    """SQL for text as Prolog: a whole number as it is, and all else as an atom."""
    escaped = rf"replace(replace({cell}, '\', '\\'), '''', '\''')"
    controls = escaped
    for code in (*range(4), 9, 10, 13):
        controls = rf"replace({controls}, chr({code}), '\x{code:x}\')"
    return (
        f"CASE WHEN regexp_full_match({cell}, '[a-z][a-zA-Z0-9_]*|0|-?[1-9][0-9]*') THEN {cell} "
        f"ELSE '''' || {controls} || '''' END"
    )


def _number(cell: str) -> str:
    return (
        f"CASE WHEN abs({cell}) < 1e15 AND {cell} = trunc({cell}) THEN {cell}::BIGINT::VARCHAR "
        f"WHEN abs({cell}) > {HUGE} THEN (sign({cell}) * {HUGE})::VARCHAR ELSE {cell}::VARCHAR END"
    )
