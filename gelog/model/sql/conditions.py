"""The body of a rule as a condition in standard SQL.

A variable for a row becomes a table's alias, and any other variable the cell that first binds it.
NULL satisfies no condition, just as an empty cell has no fact.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gelog.logic.canonical import components
from gelog.logic.helpers import own_clauses
from gelog.logic.numbers import HUGE
from gelog.logic.programs import Aggregate, Argument, Literal, Predicate, is_member
from gelog.logic.terms import unquote
from gelog.model.sql.select import Bound, Cell, Link, Row, Select, clipped, conjunction, double
from gelog.task.tables import dataset
from gelog.task.tables.database import literal
from gelog.task.tables.dataset import KEY
from gelog.task.tables.schema import Schema

OPERATORS = {"=<": "<=", ">": ">", "==": "=", "\\=": "<>"}
# DuckDB reads a decimal exactly, and may round a long one to another double than Prolog does.
_SHORT_NUMBER = re.compile(r"-?([\d.]{1,15}|\d{1,38})")


class Sources(NamedTuple):
    """What a query can read."""

    schema: Schema
    relations: Mapping[str, str]  # the clean values of each table
    aggregates: Mapping[Predicate, str] = {}  # those that are columns of the target's table

    @property
    def rows(self) -> str:
        """The target's table, as `r`."""
        return f"{self.relations[self.schema.main.name]} AS r"


class Translator:
    """Translates the literals of one rule. Helpers are written out where they are called."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._columns = sources, sources.schema.predicates()
        self._aliases = (f"r{number}" for number in itertools.count(1))
        self._tables = {Row("r"): sources.rows}  # what each row is selected from
        self._variables = itertools.count(-1, -1)  # for helpers' own; a rule's are never negative

    def condition(self, body: Sequence[Literal], bound: Bound, joint: str = " AND ") -> str:
        options = [
            conjunction([select.condition() for select in selects], joint)
            for selects in self.alternatives(body, bound)
        ]
        return options[0] if len(options) == 1 else f"({' OR '.join(options) or 'false'})"

    def alternatives(self, body: Sequence[Literal], bound: Bound) -> Iterator[list[Select]]:
        """For each choice of clauses for the helpers that bind variables, the body's parts."""
        known = set(bound)
        for index, call in enumerate(body):
            if call.negated:
                continue
            if _is_helper(call) and not known.issuperset(call.variables):
                for inner in self._bodies(call):
                    yield from self.alternatives([*body[:index], *inner, *body[index + 1 :]], bound)
                return
            known.update(call.variables)
        yield [self.select([body[i] for i in part], bound) for part in components(body, bound)]

    def select(self, body: Sequence[Literal], bound: Bound) -> Select:
        """Of a body whose helpers, other than aggregates, only test."""
        select = Select(dict(bound))
        for call in body:
            if _is_helper(call):
                options = [self.condition(each, select.bound) for each in self._bodies(call)]
                holds = f"({' OR '.join(options) or 'false'})"
                select.add_test(f"{holds} IS NOT TRUE" if call.negated else holds)
            elif call.negated:
                inner = self.select([Literal(call.predicate, call.args)], select.bound)
                select.add_test(inner.negation())
            elif call.predicate.aggregate:
                self._add_aggregate(select, call, call.predicate.aggregate)
            elif call.predicate in self._columns:
                self._add_column(select, call)
            else:
                self._add_comparison(select, call)
        outer = [call for call in body for variable in call.variables if variable in bound]
        if len(outer) == 1 and outer[0] is body[0] and not outer[0].negated:
            select.anchored = self._is_link(outer[0].predicate)
        given = [
            bound[variable] for call in body for variable in call.variables if variable in bound
        ]
        rows = {each if isinstance(each, Row) else each.row for each in given}
        if len(rows) == 1:
            (row,) = rows
            select.outer = row, self._tables[row]
        return select

    def _is_link(self, predicate: Predicate) -> bool:
        return predicate in self._columns and bool(self._columns[predicate][1].link)

    def _bodies(self, call: Literal) -> Iterator[tuple[Literal, ...]]:
        """The body of each of a helper's clauses, for the arguments of this call."""
        for clause in own_clauses(call.predicate):
            changes: dict[Argument, Argument] = dict(zip(clause.variables, self._variables))
            changes.update(zip(clause.head.args, call.args))
            yield clause.substitute(changes).body

    def _add_aggregate(self, select: Select, call: Literal, aggregate: Aggregate) -> None:
        row, result = call.args
        owner = self._row(select, row, self._sources.schema.main.name)
        if call.predicate in self._sources.aggregates:
            sql = f"{owner.alias}.{self._sources.aggregates[call.predicate]}"
        else:
            inner = self.select(aggregate.body, {0: owner})
            sql = f"(SELECT {reduced(aggregate, inner, [])} {inner.source()})"
        _unify(select, Cell(sql, True, owner), result)

    def _add_column(self, select: Select, call: Literal) -> None:
        table, column = self._columns[call.predicate]
        row, value = call.args
        forward = row in select.bound
        owner = self._row(select, row, table.name)
        sql = f"{owner.alias}.{dataset.field(column)}"
        if column.link:
            key = f"{self._row(select, value, column.link).alias}.{KEY}"
            select.links.append(Link(key, sql) if forward else Link(sql, key))
        elif column.kind == "text":  # its words are between spaces, and hold no % or _
            select.add_test(f"{sql} LIKE '% ' || {_operand(select, value, False)} || ' %'")
        else:
            _unify(select, Cell(sql, column.kind in ("number", "date"), owner), value)

    def _add_comparison(self, select: Select, call: Literal) -> None:
        cells = [select.cell(variable) for variable in call.variables]
        left, *others = (_operand(select, arg, cells[0].numeric) for arg in call.args)
        if is_member(call.predicate):
            select.add_test(f"{left} IN ({', '.join(others)})", *cells)
        else:
            select.add_test(f"{left} {OPERATORS[call.predicate.name]} {others[0]}", *cells)

    def _row(self, select: Select, variable: Argument, table: str) -> Row:
        assert isinstance(variable, int)  # a key is never a constant
        if variable not in select.bound:
            select.bound[variable] = new = Row(next(self._aliases))
            self._tables[new] = f"{self._sources.relations[table]} AS {new.alias}"
            select.tables.append(self._tables[new])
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


def _is_helper(call: Literal) -> bool:
    return call.predicate.definition is not None and call.predicate.aggregate is None


def reduced(aggregate: Aggregate, select: Select, filters: Sequence[str]) -> str:
    """The aggregate of those rows of the select that pass the filters, in Prolog's arithmetic."""
    value = "1" if aggregate.value is None else select.cell(aggregate.value).sql
    only = f" FILTER (WHERE {conjunction(filters)})" if filters else ""
    if aggregate.reducer not in ("sum", "mean"):
        return f"{aggregate.reducer}({value}){only}"
    scale = f"1e{aggregate.decimals or 0}"
    units = clipped(value, -HUGE, HUGE)
    if aggregate.decimals is not None:  # PostgreSQL's round() would take a half to the even side
        units = f"sign({value}) * floor(abs({units}) * {scale} + 0.5)"
    total = f"CAST(sum({units}){only} AS DOUBLE PRECISION)"
    if aggregate.reducer == "mean":
        return f"{total} / (count({value}){only} * {scale})"
    return f"coalesce({total} / {scale}, 0)"
