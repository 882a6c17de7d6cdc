"""The rows behind a task's examples, and which of them Prolog has been told about."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gelog.logic.histories import History
from gelog.logic.numbers import number_texts
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples, Indices
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.facts import load_facts
from gelog.task.tables.labels import HeldOut
from gelog.task.tables.locating import locate
from gelog.task.tables.queries import ROW
from gelog.task.tables.schema import Column, Schema

MAX_EAGER_CELLS = 300_000


class Rows:
    """With no kb (`alone`), a rule about a row of an unlinked table needs no other row's facts."""

    def __init__(self, dataset: Dataset, terms: NDArray[np.object_], alone: bool) -> None:
        self.dataset, self.terms = dataset, terms
        self._piecemeal = alone and not dataset.schema.linked and dataset.cells > MAX_EAGER_CELLS
        self._loaded = np.zeros(len(terms), bool)
        self._columns: set[Predicate] | None = None

    @functools.cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.terms.tolist(), range(len(self.terms))))

    def positions(self, examples: Examples) -> Indices:
        if examples.rows is not None:
            return examples.rows
        keys = examples.args[:, 0]
        if self.dataset.numbered:
            numbers = self.dataset.row_numbers
            places = np.zeros(numbers.max(initial=0) + 1, np.intp)
            places[numbers] = np.arange(len(numbers))
            return places[keys.astype(np.intp)]
        return self.positions_of(keys.tolist())

    def positions_of(self, keys: list[str]) -> Indices:
        return np.fromiter(map(self._positions.__getitem__, keys), np.intp, len(keys))

    def ask_for(self, columns: set[Predicate], every_row: bool) -> None:
        """Have `load` give just these columns, none of which it has given yet."""
        self._columns, self._loaded[:] = columns, False
        self._piecemeal &= not every_row

    def unload(self, prolog: Prolog) -> bool:
        """Take back the facts if Prolog has those of only some rows, and tell whether it had."""
        partly = self._piecemeal and bool(self._loaded.any())
        if partly:
            prolog.empty_columns([each.name for each in self.dataset.schema.predicates()])
            self._loaded[:] = False
        return partly

    def load(self, prolog: Prolog, examples: Examples) -> bool:
        """Give Prolog the facts that these examples need, and tell whether any were new."""
        if self._loaded.all():
            return False
        new = (
            np.flatnonzero(np.bincount(self.positions(examples)))
            if self._piecemeal
            else np.arange(len(self.terms))
        )
        new = new[~self._loaded[new]]
        if len(new):
            numbers = self.dataset.row_numbers[new] if self._piecemeal else None
            columns = (
                self.dataset.schema.open_predicates() if self._columns is None else self._columns
            )
            load_facts(prolog, self.dataset, numbers, columns)
            prolog.history_facts = self._history_facts
            self._loaded[new] = True
        return bool(len(new))

    def _history_facts(self, history: History) -> tuple[list[str], list[str]]:
        values = self.dataset.history(history)
        known = ~np.isnan(values)
        return self.terms[known].tolist(), number_texts(values[known])


@dataclass
class Tables:
    """A task's tables: how they are read, and their training and held-out rows."""

    schema: Schema
    train: Rows
    test: Rows | None = None

    def rows_of(self, examples: Examples) -> Rows:
        held = len(examples) and isinstance(examples.args[0, 0], HeldOut)
        return self.test if held and self.test else self.train

    def values(self, name: str, examples: Examples) -> list[str]:
        """Each example's cell in a column of the target's table; empty text if it is unknown."""
        rows = self.rows_of(examples)
        raw = rows.dataset.raws[self.schema.main.name]
        texts = rows.dataset.texts(Column(locate(name, [raw], name)[0][1], "key"))
        query = f"SELECT coalesce(cell, '') FROM ({texts}) ORDER BY {ROW}"
        found: list[str] = rows.dataset.database.arrays(query)[0][rows.positions(examples)].tolist()
        return found

    def tests(self, name: str) -> list[Predicate]:
        """The predicates for the values in a column of the target's table."""
        main = self.schema.main
        own = locate(name, [self.train.dataset.raws[main.name]], name)[0][1]
        return [Predicate(c.predicate, 2) for c in main.spoken if c.name == own and not c.link]

    def close(self) -> None:
        self.train.dataset.database.close()
