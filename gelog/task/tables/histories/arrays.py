"""The clean values of tables as NumPy arrays, in which a row's place is its number."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gelog.logic.histories import Cell, Path
from gelog.logic.numbers import HUGE
from gelog.task.examples import Indices
from gelog.task.tables.database import Database
from gelog.task.tables.histories.paths import located
from gelog.task.tables.queries import KEY, ROW, field
from gelog.task.tables.schema import Column, Schema

Ticks: TypeAlias = NDArray[np.int64]
NEVER = 2**62  # a time that is unknown: it is later than every cutoff


class Arrays:
    """Place 0 is for no row. An unknown number is NaN, a category 0, a link 0 and a time NEVER."""

    def __init__(self, database: Database, schema: Schema, relations: Mapping[str, str]) -> None:
        self.database, self.schema, self._relations = database, schema, relations
        self._column = functools.cache(self._fetch)
        self.categories = functools.cache(self._categories)
        self.in_order = functools.cache(self._in_order)
        self.cells_in_order = functools.cache(self._cells_in_order)
        self.described = functools.cache(lambda predicate: located(schema, predicate)[1])

    def follow(self, rows: Indices, links: Sequence[str]) -> Indices:
        for link in links:
            rows = self._column(link)[rows]
        return rows

    def cell(self, rows: Indices, cell: Cell) -> NDArray[Any]:
        found: NDArray[Any] = self._column(cell.column)[self.follow(rows, cell.links)]
        return found

    def _cells_in_order(self, path: Path, cell: Cell) -> NDArray[Any]:
        return self.cell(self.in_order(path)[0], cell)

    def _in_order(self, path: Path) -> tuple[Indices, Indices, Ticks]:
        """A path's dated rows, their owners and their times, by owner and then by time."""
        rows = np.arange(len(self._column(path.inward[-1])))
        owners, times = self.follow(rows, path.inward[::-1]), self.cell(rows, path.known)
        rows = np.flatnonzero((owners > 0) & (times != NEVER))
        rows = rows[by_owner_and_time(owners[rows], times[rows])]
        return rows, owners[rows], times[rows]

    def _categories(self, predicate: str) -> list[str]:
        """A category's values, each at the place of its number."""
        values = self.database.rows(f"SELECT cell FROM ({self._numbered(predicate)}) ORDER BY code")
        return ["", *(value for (value,) in values)]

    def _numbered(self, predicate: str) -> str:
        table, column = located(self.schema, predicate)
        cells = f"SELECT DISTINCT {field(column)} AS cell FROM {self._relations[table.name]}"
        code = "row_number() OVER (ORDER BY cell) AS code"
        return f"SELECT cell, {code} FROM ({cells}) WHERE cell IS NOT NULL"

    def _fetch(self, predicate: str) -> NDArray[Any]:
        table, column = located(self.schema, predicate)
        relation = self._relations[table.name]
        value, join, unknown = self._reading(column)
        rows, values = self.database.arrays(
            f"SELECT own.{ROW}, {value} FROM {relation} AS own {join} "
            f"WHERE own.{field(column)} IS NOT NULL"
        )
        ((last,),) = self.database.rows(f"SELECT coalesce(max({ROW}), 0) FROM {relation}")
        found = np.full(last + 1, unknown)
        found[rows] = values
        return found.clip(-HUGE, HUGE) if column.kind == "number" else found

    def _reading(self, column: Column) -> tuple[str, str, float]:
        """The SQL of a cell as a number, the join that this needs, and what stands for unknown."""
        cell = f"own.{field(column)}"
        if column.link:
            other = self._relations[column.link]
            return f"other.{ROW}", f"JOIN {other} AS other ON {cell} = other.{KEY}", 0
        if column.kind == "category":
            codes = self._numbered(column.predicate)
            return "other.code", f"JOIN ({codes}) AS other ON {cell} = other.cell", 0
        return (cell, "", NEVER) if column.kind == "time" else (f"{cell}::DOUBLE", "", np.nan)


def by_owner_and_time(owners: Indices, times: Ticks) -> Indices:
    """The order that sorts them. One sort of packed numbers is much the quicker, if they fit."""
    if len(times):
        steps = times - times.min()
        steps //= max(int(np.gcd.reduce(steps)), 1)
        span = int(steps.max()) + 1
        if span * (int(owners.max()) + 1) < NEVER:
            return np.argsort(owners * span + steps)
    return np.lexsort((times, owners))
