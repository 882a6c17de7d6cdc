"""The rows that each example's links lead to, with their cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.coverage.bindings import TooLarge, join, start
from gelog.coverage.oracle import Oracle
from gelog.coverage.symbols import MISSING
from gelog.logic.language import Language
from gelog.logic.programs import Literal, Predicate
from gelog.logic.terms import Variable, unquote
from gelog.task.tables.names import words
from gelog.task.tables.schema import Column, Schema, Table

EXAMPLE: Variable = 0
MAX_LINKS = 2
# Beyond one pass over a table, for rows that many examples share. A path that fans out further
# would cost Prolog seconds for each rule that it proves again.
MAX_ROWS_PER_EXAMPLE = 1000


class Attribute(NamedTuple):
    """A column as it is seen from some rows: their own, or that of the row which they link to."""

    name: str
    column: Column
    literals: tuple[Literal, ...]  # which bind the variable
    variable: Variable
    ids: Ids  # for each row; MISSING if the cell is unknown
    numbers: Floats  # the same, with NaN; empty for a category

    @property
    def is_category(self) -> bool:
        return self.column.kind == "category"

    def of_rows(self, rows: Ids) -> "Attribute":
        numbers = self.numbers if self.is_category else self.numbers[rows]
        return self._replace(ids=self.ids[rows], numbers=numbers)


class Subset(NamedTuple):
    """Some of the related rows."""

    name: str
    literals: tuple[Literal, ...]
    rows: Flags


class Related(NamedTuple):
    """The rows at the end of one path of links, of which an example may have many."""

    name: str
    links: tuple[Literal, ...]
    owners: Ids  # the example of each row
    own: list[Attribute]  # of the last table, and of those that it links to
    passed: list[Attribute]  # of a table on the way, of which an example has many rows too
    dated: bool  # if so, histories say all of them but how their cells compare


class Hop(NamedTuple):
    """A link, followed from the row that it names (`backward`) or from the row that holds it."""

    predicate: Predicate
    backward: bool
    table: Table  # where it leads
    name: str


class Walker:
    """Follows the links that the language allows, but never back into the target's table."""

    def __init__(self, oracle: Oracle, language: Language, schema: Schema, keys: Ids) -> None:
        self._oracle, self._schema = oracle, schema
        self._columns = {p: pair for p, pair in schema.predicates().items() if p in language.modes}
        self.types = {EXAMPLE: schema.main.type}  # of each variable that has been used
        self._steps_from = defaultdict(list)
        for step in schema.open_steps():
            self._steps_from[step.start].append(step)
        self.too_wide: list[str] = []  # the paths that were given up
        self._start = start({EXAMPLE: keys}, len(keys))
        self.attributes = self._with_lookups(schema.main, EXAMPLE, keys, None)

    def paths(self) -> Iterator[Related]:
        """Those of up to MAX_LINKS links that end in a table with many rows for an example."""
        paths: list[list[Hop]] = [[step] for step in self._steps(self._schema.main, None)]
        for path in paths:  # which grows meanwhile
            if len(path) < MAX_LINKS:
                paths += [[*path, step] for step in self._steps(path[-1].table, path[-1])]
        paths = [path for path in paths if path[-1].backward]
        ends = [path[-1].name for path in paths]
        for path in paths:
            named = path if ends.count(path[-1].name) > 1 else path[-1:]
            try:
                yield self._follow(path, "_".join(step.name for step in named))
            except TooLarge:
                through = "".join(f" through {step.table.name}" for step in path[:-1])
                self.too_wide.append(path[-1].table.name + through)

    def _steps(self, table: Table, arrival: Hop | None) -> Iterator[Hop]:
        """The steps on from a table, but for the one straight back to the row that we came from."""
        for step in self._steps_from[table.name]:
            predicate = Predicate(step.column.predicate, 2)
            if step.end == self._schema.main.name:
                continue
            back = arrival and arrival.backward and arrival.predicate == predicate
            if predicate in self._columns and not (back and not step.backward):
                twins = sum(each.link == step.column.link for each in step.table.columns) > 1
                name = f"{step.end} by {step.column.name}" if twins else step.end
                yield Hop(predicate, step.backward, self._schema.table(step.end), words(name))

    def _follow(self, path: Sequence[Hop], name: str) -> Related:
        bindings, links, rows = self._start, list[Literal](), [EXAMPLE]
        for step in path:
            rows.append(self._variable(step.table.type))
            links.append(_link(step, rows[-2], rows[-1]))
            most = MAX_ROWS_PER_EXAMPLE * len(self._start.origins)
            most += self._oracle.prolog.definition(step.predicate).clauses
            bindings = join(self._oracle, bindings, links[-1], most)[0]
        own = self._with_lookups(path[-1].table, rows[-1], bindings.columns[rows[-1]], path[-1])
        passed = [
            attribute
            for step, row in zip(path[:-1], rows[1:])
            if step.backward
            for attribute in self._of_table(step.table, row, bindings.columns[row], f"{step.name}_")
        ]
        dated = any(step.backward and step.table.known for step in path)
        return Related(name, tuple(links), bindings.origins, own, passed, dated)

    def _with_lookups(
        self, table: Table, row: Variable, keys: Ids, arrival: Hop | None
    ) -> list[Attribute]:
        found = self._of_table(table, row, keys, "")
        for step in self._steps(table, arrival):
            if not step.backward:
                other, linked = self._variable(step.table.type), self._values(step.predicate, keys)
                for each in self._of_table(step.table, other, linked, f"{step.name}_"):
                    found.append(each._replace(literals=(_link(step, row, other), *each.literals)))
        return found

    def _of_table(self, table: Table, row: Variable, keys: Ids, prefix: str) -> list[Attribute]:
        found = []
        for predicate, (holder, column) in self._columns.items():
            if holder is table and column.kind in ("number", "date", "category"):
                variable, ids = self._variable(column.type), self._values(predicate, keys)
                numbers = self._oracle.symbols.numbers(
                    ids[:0] if column.kind == "category" else ids
                )
                name = prefix + (words(column.name) or unquote(column.predicate))
                literals = (Literal(predicate, (row, variable)),)
                found.append(Attribute(name, column, literals, variable, ids, numbers))
        return found

    def _variable(self, kind: str) -> Variable:
        self.types[new := len(self.types)] = kind
        return new

    def _values(self, column: Predicate, keys: Ids) -> Ids:
        rows, values = np.flatnonzero(keys != MISSING), np.full(len(keys), MISSING)
        found = self._oracle.call(column, [keys[rows], None], len(rows))
        known = found.counts > 0
        values[rows[known]] = found.values[found.starts[known], 0]
        return values


def _link(step: Hop, source: Variable, destination: Variable) -> Literal:
    args = (destination, source) if step.backward else (source, destination)
    return Literal(step.predicate, args)
