"""The body of a rule as a condition in standard SQL.

A variable for a row becomes a table's alias, and any other variable the cell that first binds it.
NULL satisfies no condition, just as an empty cell has no fact.
"""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gelog.logic.canonical import components
from gelog.logic.programs import Argument, Literal
from gelog.logic.terms import Variable, unquote
from gelog.task.tables import dataset
from gelog.task.tables.database import literal
from gelog.task.tables.dataset import KEY
from gelog.task.tables.schema import Schema

OPERATORS = {"=<": "<=", ">": ">", "\\=": "<>"}
# DuckDB reads a decimal exactly, and may round a long one to another double than Prolog does.
_SHORT_NUMBER = re.compile(r"-?([\d.]{1,15}|\d{1,38})")


class Row(NamedTuple):
    """What a variable for a row stands for."""

    alias: str


class Cell(NamedTuple):
    """What a variable for a value stands for."""

    sql: str
    numeric: bool


@dataclass
class Select:
    """A conjunction, as the rows of some tables that pass some tests."""

    bound: dict[Variable, Row | Cell]
    tables: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # the tests that join the tables
    tests: list[str] = field(default_factory=list)
    unchecked: list[Cell] = field(default_factory=list)  # may be NULL, as no test mentions them

    def cell(self, variable: Argument) -> Cell:
        assert isinstance(variable, int)
        found = self.bound[variable]
        assert isinstance(found, Cell)
        return found

    def add_test(self, sql: str, *compared: Cell) -> None:
        self.tests.append(sql)
        self.unchecked = [cell for cell in self.unchecked if cell not in compared]

    def filters(self) -> list[str]:
        return [*(f"{cell.sql} IS NOT NULL" for cell in self.unchecked), *self.tests]

    def source(self) -> str:
        return f"FROM {', '.join(self.tables)} WHERE {conjunction(self.links + self.filters())}"

    def condition(self) -> str:
        if self.tables:
            return f"EXISTS (SELECT 1 {self.source()})"
        return conjunction(self.links + self.filters())

    def negation(self) -> str:
        """Unlike SQL's NOT, Prolog's negation holds of an empty cell."""
        return f"NOT {self.condition()}" if self.tables else f"({self.condition()}) IS NOT TRUE"


def conjunction(tests: Sequence[str], joint: str = " AND ") -> str:
    return joint.join(tests) or "true"


def double(number: object) -> str:
    return f"CAST({literal(number)} AS DOUBLE PRECISION)"


class Translator:
    """Translates literals over the clean values of tables, which `relations` names."""

    def __init__(self, schema: Schema, relations: Mapping[str, str]) -> None:
        self._columns, self._relations = schema.predicates(), relations
        self._aliases = (f"r{number}" for number in itertools.count(1))

    def selects(self, body: Sequence[Literal], bound: dict[Variable, Row | Cell]) -> list[Select]:
        """One for each part of the body that shares no new variable with the others."""
        parts = components(body, bound)
        return [self.select([body[index] for index in part], bound) for part in parts]

    def select(self, body: Sequence[Literal], bound: dict[Variable, Row | Cell]) -> Select:
        select = Select(dict(bound))
        for call in body:
            if call.negated:
                inner = self.select([Literal(call.predicate, call.args)], select.bound)
                select.add_test(inner.negation())
            elif call.predicate in self._columns:
                self._add_column(select, call)
            else:
                self._add_comparison(select, call)
        return select

    def _add_column(self, select: Select, call: Literal) -> None:
        table, column = self._columns[call.predicate]
        row, value = call.args
        sql = f"{self._row(select, row, table.name).alias}.{dataset.field(column)}"
        if column.link:
            select.links.append(f"{sql} = {self._row(select, value, column.link).alias}.{KEY}")
        else:
            _unify(select, Cell(sql, column.kind in ("number", "date")), value)

    def _add_comparison(self, select: Select, call: Literal) -> None:
        cells = [select.cell(variable) for variable in call.variables]
        left, right = (_operand(select, arg, cells[0].numeric) for arg in call.args)
        select.add_test(f"{left} {OPERATORS[call.predicate.name]} {right}", *cells)

    def _row(self, select: Select, variable: Argument, table: str) -> Row:
        assert isinstance(variable, int)  # a key is never a constant
        if variable not in select.bound:
            select.bound[variable] = new = Row(next(self._aliases))
            select.tables.append(f"{self._relations[table]} AS {new.alias}")
        found = select.bound[variable]
        assert isinstance(found, Row)
        return found


def _unify(select: Select, cell: Cell, value: Argument) -> None:
    if isinstance(value, int) and value not in select.bound:
        select.bound[value] = cell
        select.unchecked.append(cell)
    else:
        select.add_test(f"{cell.sql} = {_operand(select, value, cell.numeric)}", cell)


def _operand(select: Select, arg: Argument, numeric: bool) -> str:
    if isinstance(arg, int):
        return select.cell(arg).sql
    if not numeric:
        return literal(unquote(arg))
    return arg if _SHORT_NUMBER.fullmatch(arg) else double(arg)
