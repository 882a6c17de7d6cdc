"""Tables read under a schema: their clean values in DuckDB."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gelog.errors import GelogError
from gelog.logic.histories import History
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.task.tables import cells
from gelog.task.tables.database import Database, QueryError, batches
from gelog.task.tables.histories.arrays import Arrays, Ticks
from gelog.task.tables.histories.measuring import Measurer
from gelog.task.tables.histories.paths import paths
from gelog.task.tables.keys import repeated
from gelog.task.tables.margins import margins
from gelog.task.tables.matching import key_of
from gelog.task.tables.misfits import complaint, misfit
from gelog.task.tables.new_data import check_notation
from gelog.task.tables.queries import KEY, ROW, field, fields
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column, Schema, Table
from gelog.task.tables.times import ticks
from gelog.task.tables.views import Steps, as_seen, with_times

__all__ = ["KEY", "ROW", "Dataset", "clean_fields", "field", "term"]


def clean_fields(
    table: Table,
    raw: Raw,
    incoming: Sequence[Column] = (),
    strays: bool = False,
    training: bool = False,
) -> list[str]:
    """SQL for a table's clean values. Rows of `training` have only the spellings that it has seen."""

    def value(column: Column) -> str:
        name = raw.named(column.name)
        if name in raw.tidy and column.kind == "number":
            return f"nullif({raw.cell(name)}::DOUBLE, 'NaN'::DOUBLE)"
        if name in raw.tidy:
            return f"{raw.cell(name)}::VARCHAR"
        reading = replace(column, seen=()) if training else column
        return cells.value(reading, raw.cell(name), raw.type(name), strays)

    def key(name: str) -> str:
        return cells.key(raw.cell(raw.named(name)))

    def time(column: Column) -> str:
        name = raw.named(column.name)
        return ticks(column, raw.cell(name), raw.type(name), strays)

    return fields(table, incoming, key, value, time)


class Dataset:
    """`dated` names each table's clean values. Unless `keyed`, keys need not tell rows apart.

    `training` says that the schema was learned from these very tables. `history` gives the value
    of one for each row of the first table.
    """

    def __init__(
        self,
        database: Database,
        schema: Schema,
        raws: dict[str, Raw],
        keyed: bool = True,
        training: bool = False,
    ) -> None:
        self.database, self.schema, self.raws = database, schema, raws
        self._keyed, self._training = keyed, training
        read = {table.name: self._clean(table) for table in schema.tables}
        self.dated = self._stored(with_times(schema, read, lambda _: database.name()))
        self.main = self.dated[schema.main.name]
        self.arrays = Arrays(database, schema, self.dated)
        self._seen: dict[bool, dict[str, str]] = {}
        self.history = functools.cache(lambda history: self._measurer.values(history))

    @property
    def relations(self) -> dict[str, str]:
        """Each table as rules see it. Any copies are made when they are first needed."""
        schema = self.schema
        if schema.copies not in self._seen:
            steps = as_seen(schema, self.dated, lambda _: self.database.name())
            self._seen[schema.copies] = self._stored(steps)
        return self._seen[schema.copies]

    @functools.cached_property
    def _measurer(self) -> Measurer:
        return Measurer(self.arrays, self.row_numbers)

    @property
    def cutoffs(self) -> Ticks:
        return self._measurer.cutoffs

    def with_histories(self, columns: Mapping[History, str]) -> str:
        """The first table as rules see it, with the values of histories as further columns."""
        arrays = {f"h{n}": self.history(history) for n, history in enumerate(columns)}
        view = self.database.register({ROW: self.row_numbers, **arrays})
        fields = [f"nullif({own}, 'NaN') AS {name}" for own, name in zip(arrays, columns.values())]
        rows = self.relations[self.schema.main.name]
        return f"(SELECT own.*, {', '.join(fields)} FROM {rows} AS own JOIN {view} USING ({ROW}))"

    def copied_rows(self) -> int:
        """About how many there are, if each target row has its own copy of its past."""
        lines = map(self._measurer.timeline, paths(self.schema))
        return sum(int((line.ends() - line.starts).sum()) for line in lines)

    def _stored(self, steps: Steps) -> dict[str, str]:
        queries, relations = steps
        for name, selected, source in queries:
            self.database.run(f"CREATE TABLE {name} AS SELECT {', '.join(selected)} FROM {source}")
        return relations

    @functools.cached_property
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
        query = f"SELECT {term(KEY)} AS term, {usual} FROM {self.main} ORDER BY {ROW}"
        terms, certain = self.database.arrays(query)
        if not certain.all():
            odd = terms[~certain].tolist()
            terms[~certain] = prolog.answers(Predicate("=", 2), [0], odd, 1000, 1).values
        return np.asarray(terms, object)

    def texts(self, column: Column) -> str:
        """A query for each row's number and its cell in a column of the first table."""
        raw = self.raws[self.schema.main.name]
        value = cells.value(column, raw.cell(raw.named(column.name)))
        return (
            f"SELECT {ROW}, cell FROM {self.main} JOIN (SELECT rowid + 1 AS {ROW}, {value} AS cell "
            f"FROM {raw.relation}) USING ({ROW})"
        )

    def _clean(self, table: Table) -> str:
        raw, key, kept = self.raws[table.name], "(rowid + 1)::VARCHAR", "true"
        links = self.schema.incoming(table)
        if table.key is not None and (any(not each.to for each in links) or key_of(table, raw)):
            name = raw.named(table.key)
            key = cells.key(raw.cell(name))
            if links or self._keyed:
                self._check_key(raw, (name,))
                kept = f"{key} IS NOT NULL"  # any other row is wholly empty
        for link in (each for each in links if each.indirect and not self._training):
            matched = tuple(map(raw.named, link.to or (str(table.key),)))
            self._check_key(raw, matched, link.notation, allow_empty=True)

        def store(strays: bool) -> str:
            values = clean_fields(table, raw, links, strays, self._training)
            parts = [
                self.database.store(f"SELECT {', '.join(batch)} FROM {raw.relation} WHERE {kept}")
                for batch in batches([f"rowid + 1 AS {ROW}", f"{key} AS {KEY}", *values])
            ]
            return self.database.side_by_side(parts)

        try:
            return store(strays=False)  # much the quicker, and nearly always enough
        except QueryError:
            measured = [column for column in table.spoken if column.kind in ("number", "date")]
            if table is self.schema.main:
                self._empty_margins(raw, measured)
            for column in measured:
                self._check_cells(raw, column)
            return store(strays=not self._training)

    def _empty_margins(self, raw: Raw, columns: list[Column]) -> None:
        """New data keeps its rows of units and totals, but their words are not numbers or dates."""
        for number in margins(self.database, raw, self.schema.target):
            for column in columns:
                cell = raw.cell(raw.named(column.name))
                self.database.run(
                    f"UPDATE {raw.relation} SET {cell} = NULL "
                    f"WHERE rowid = {number} AND {cells.parsed(column, cell)} IS NULL"
                )

    def _check_key(
        self, raw: Raw, names: tuple[str, ...], notation: str = "", allow_empty: bool = False
    ) -> None:
        if found := repeated(self.database, raw, names, notation, allow_empty):
            fault = "is empty" if found[1] is None else f"repeats {found[1]!r}"
            raise GelogError(
                f"{raw.place}: in row {found[0]:,}, the key {'+'.join(names)} {fault}. Give each "
                "row its own."
            )

    def _check_cells(self, raw: Raw, column: Column) -> None:
        name = raw.named(column.name)
        wrong = misfit(self.database, raw, name, column)
        if wrong and not self._training:
            check_notation(self.database, raw, column)
            wrong = misfit(self.database, raw, name, column, strays=True)
        if wrong:
            raise GelogError(
                f"{raw.place}: in row {wrong[0]:,}, {name} is {wrong[1]!r:.60}, "
                + complaint(column, name, wrong[1])
            )


def term(cell: str) -> str:
    """SQL for text as Prolog: a whole number as it is, and all else as an atom."""
    escaped = rf"replace(replace({cell}, '\', '\\'), '''', '\''')"
    controls = escaped
    for code in (*range(4), 9, 10, 13):
        controls = rf"replace({controls}, chr({code}), '\x{code:x}\')"
    return (
        f"CASE WHEN regexp_full_match({cell}, '[a-z][a-zA-Z0-9_]*|0|-?[1-9][0-9]*') THEN {cell} "
        f"ELSE '''' || {controls} || '''' END"
    )
