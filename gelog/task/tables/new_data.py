"""Checks that new data fits the reading that was learned. None of them changes a row's values."""

import logging
from collections.abc import Mapping

from msgspec.structs import replace

from gelog.errors import GelogError
from gelog.task.tables import cells, moments
from gelog.task.tables.database import Database
from gelog.task.tables.locating import listed
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column, Schema, Table

# A few rows may all be new by chance, and a row alone must get the answer that it gets in a batch.
# So data that fits nowhere is refused from this many rows, and if training makes it this unlikely.
FEWEST_ROWS, CHANCE = 5, 1e-6

_log = logging.getLogger("gelog")


def check_fit(
    database: Database, schema: Schema, raws: Mapping[str, Raw], scored: bool = False
) -> None:
    """Refuse a column whose values are all unseen, and a link that leads nowhere.

    Rows that are `scored` are read before it is known which links the rules will follow.
    """
    for table in schema.tables:
        if table is not schema.main and database.is_empty(raws[table.name].relation):
            _log.warning(f"Note: {raws[table.name].place} has no rows, so the rules see none.")
        for column in table.spoken:
            if column.link:
                _Link(database, schema, raws, table, column).check(scored)
            elif column.kind == "category" and column.seen:
                _check_values(database, raws[table.name], column)


def check_notation(database: Database, raw: Raw, column: Column) -> None:
    """Refuse a file that is wholly in another notation, if the learned one would misread it."""
    name, other = raw.named(column.name), _other_notation(column)
    cell = raw.cell(name)
    read = (
        f"{cells.parsed(column, cell, raw.type(name))} AS own, {cells.parsed(other, cell)} AS other"
    )
    stray, strays, fitting, ambiguous = database.rows(
        "SELECT min(cell) FILTER (own IS NULL), count(DISTINCT cell) FILTER (own IS NULL), "
        "count(*) FILTER (other IS NULL), min(cell) FILTER (own <> other) "
        f"FROM (SELECT {cell}::VARCHAR AS cell, {read} FROM {raw.relation}) "
        "WHERE own IS NOT NULL OR other IS NOT NULL"
    )[0]
    if not strays or not ambiguous:
        return
    learned = column.notation or "1234.5"
    if strays > 1 and not fitting:
        raise GelogError(
            f"{raw.place}: {name} is written as {other.notation}, as in {stray!r}, but was learned "
            f"as {learned}, so {ambiguous!r} would be misread. Write the column as in training."
        )
    _log.warning(
        f"Note: in {name}, {stray!r} is not written as in training. Cells such as {ambiguous!r} "
        f"are still read as {learned}."
    )


def _other_notation(column: Column) -> Column:
    if column.kind == "date":
        return moments.swapped(column)
    opposite = {"": cells.COMMA, cells.POINT: cells.COMMA, cells.COMMA: cells.POINT}
    return replace(column, notation=opposite.get(column.notation, column.notation))


def _unlikely(column: Column, rows: int) -> bool:
    return rows >= FEWEST_ROWS and column.novelty**rows < CHANCE


def _check_values(database: Database, raw: Raw, column: Column) -> None:
    name = raw.named(column.name)
    values = f"(SELECT {cells.value(column, raw.cell(name))} AS cell FROM {raw.relation})"
    if database.rows(f"SELECT 1 FROM {values} WHERE cell IN {cells.one_of(column.seen)} LIMIT 1"):
        return
    rows, example = database.rows(f"SELECT count(cell), min(cell) FROM {values}")[0]
    fault = f"no value of {name} was seen in training: it has {example!r:.60}, and training had"
    if _unlikely(column, rows):
        raise GelogError(
            f"{raw.place}: {fault} {listed(list(column.seen))}. Write the values as they were then, "
            f"or learn with --set 'task.columns.{column.name}=ignore'."
        )
    if rows:
        _log.warning(f"Note: {fault} {listed(list(column.seen))}.")


class _Link:
    """A link's cells in new data, beside the rows that they should name."""

    def __init__(
        self,
        database: Database,
        schema: Schema,
        raws: Mapping[str, Raw],
        table: Table,
        column: Column,
    ) -> None:
        self.database, self.column, self.place = database, column, raws[table.name].place
        self.own = _texts(raws[table.name], column.sources, column.notation)
        matched = column.to or (str(schema.table(column.link).key),)
        self.far = _texts(raws[column.link], matched, column.notation)
        self.to_owned = column.link in schema.reached(backward=True)
        self.to_peer = schema.names_peer(table, column) and not schema.main.dated

    def check(self, scored: bool) -> None:
        name, other = self.column.name, self.column.link
        lost = f"(SELECT * FROM {self.own} ANTI JOIN {self.far} USING (cell))"
        dangling, example, filled, rows = self.database.rows(
            f"SELECT count(*), min(written), (SELECT count(*) FROM {self.own}), "
            f"(SELECT count(*) FROM {self.far}) FROM {lost}"
        )[0]
        if not dangling:
            return
        if self.column.novelty < 1:
            self._check_spelling(lost)
        if dangling == filled and _unlikely(self.column, rows if self.to_owned else filled):
            raise GelogError(
                f"{self.place}: nothing links: no {name}, such as {example!r:.60}, names a row of "
                f"{other}. Give tables that belong together, with their keys written alike."
            )
        if self.to_peer:
            fault = f"{name} is {example!r:.60}, but {other} has no such row"
            if self.column.complete and not scored:
                raise GelogError(f"{self.place}: {fault}, and the rules may look at it. Add it.")
            _log.warning(f"Note: {fault}. Such a link counts as empty.")

    def _check_spelling(self, lost: str) -> None:
        """`007` beside the key `7` is a fault, unless the keys are written in both ways."""
        loose = "ltrim(lower(cell), '0')"
        found = self.database.rows(
            f"SELECT a.written, b.written FROM (SELECT {loose} AS k, written FROM {lost}) a "
            f"JOIN (SELECT {loose} AS k, written FROM {self.far} "
            f"ANTI JOIN {self.own} USING (cell)) b USING (k) ORDER BY ALL LIMIT 1"
        )
        for link, key in found:
            raise GelogError(
                f"{self.place}: {self.column.name} is {link!r:.60}, but {self.column.link} has "
                f"{key!r:.60}, so nothing links them. Write the keys alike in both tables."
            )


def _texts(raw: Raw, names: tuple[str, ...], notation: str) -> str:
    keys = [cells.key(raw.cell(raw.named(name))) for name in names]
    return (
        f"(SELECT {cells.match(notation, keys)} AS cell, concat_ws(', ', {', '.join(keys)}) "
        f"AS written FROM {raw.relation} WHERE cell IS NOT NULL)"
    )
