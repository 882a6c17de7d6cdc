"""The body of a rule over tables in plain words, under the user's own column names.

`spent(Row, S), S > 100, order_customer(O, Row), status(O, late)` reads
`spent > 100 AND some orders row has orders.status = late`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gelog.logic.canonical import components
from gelog.logic.helpers import own_clauses
from gelog.logic.modes import call_text
from gelog.logic.printing import letter
from gelog.logic.programs import Aggregate, Argument, Literal, Predicate, is_member
from gelog.logic.terms import unquote
from gelog.model.cell_text import name_text, value_text
from gelog.model.history_text import HistoryText
from gelog.model.model import Rule
from gelog.model.tables import latest_date
from gelog.task.tables.schema import ABOVE, AT_MOST, Column, Schema, Table

SIGNS = {"=<": "<=", ">": ">", "<": "<", ">=": ">=", "==": "=", "=:=": "=", "\\=": "!="}
REDUCERS = {"sum": "sum of", "mean": "mean of", "min": "least", "max": "greatest"}


class Condition(NamedTuple):
    """One of the parts that AND joins."""

    text: str
    tests: int = 1  # that it spells out, links included
    side: str = ""  # `above` or `below`, if it is the threshold from which a linear term starts
    opposite: str = ""  # its negation, where there is a plainer one than NOT (...)


def conditions_of(rule: Rule, schema: Schema) -> tuple[list[Condition], str]:
    """The rule's conditions, and what its points are a multiple of if it is a linear term."""
    scope = _Scope({rule.clause.head.args[0]: _Row("")})
    conditions = _Wording(schema, rule).conditions(rule.clause.body, scope)
    variable = rule.points.variable if rule.points else None
    return conditions, "" if variable is None else scope.terms[variable].name


def aggregate_name(call: Literal, rule: Rule, schema: Schema) -> tuple[str, Column | None]:
    """What an aggregate of the rule's row is, and the column whose notation its value has."""
    assert call.predicate.aggregate
    scope = _Scope({call.args[0]: _Row("")})
    value = _Wording(schema, rule).aggregate(call.predicate.aggregate, [call.args[0]], scope)
    return value.name, value.column


class _Row(NamedTuple):
    name: str  # empty for the target's row

    def cell(self, column: Column) -> "_Value":
        own = name_text(column.name)
        return _Value(f"{self.name}.{own}" if self.name else own, column)


class _Value(NamedTuple):
    name: str
    column: Column | None = None  # whose notation its constants have
    as_test: tuple[str, str] | None = None  # if it is 1 or 0: the words for each


@dataclass
class _Scope:
    """What the variables of a body stand for, as far as it has been read."""

    terms: dict[Argument, _Row | _Value]
    rows: list[str] = field(default_factory=list)  # the names of rows that the body looks for
    links: int = 0  # that it has followed
    names: list[str] = field(default_factory=list)  # that a new row must be told from
    through: list[str] = field(default_factory=list)  # which of two links led to the rows' owner

    def new_row(self, variable: Argument, name: str) -> str:
        self.names.append(name)
        count = self.names.count(name)
        self.terms[variable] = _Row(f"{name}#{count}" if count > 1 else name)
        self.links += 1
        return self.terms[variable].name

    def column(self, arg: Argument) -> Column | None:
        found = self.terms.get(arg)
        return found.column if isinstance(found, _Value) else None


class _Wording:
    def __init__(self, schema: Schema, rule: Rule) -> None:
        self._schema, self._columns, self._rule = schema, schema.predicates(), rule

    def conditions(self, body: Sequence[Literal], scope: _Scope) -> list[Condition]:
        found, given = [], list(scope.terms.values())
        for part in components(body, scope.terms):
            inner = _Scope(scope.terms, names=[each.name for each in given])
            tests = self._tests([body[index] for index in part], inner)
            if inner.rows:
                tests = [_existence(inner.rows, tests, inner.through)]
            if tests:
                found += [tests[0]._replace(tests=tests[0].tests + inner.links), *tests[1:]]
        return found

    def _tests(
        self, body: Sequence[Literal], scope: _Scope, used: Argument | None = None
    ) -> list[Condition]:
        """A value that is read and never tested must be known, unless it is `used` outside."""
        tests = []
        for index, literal in enumerate(body):
            before = set(scope.terms)
            tests += (
                self._negation(literal, scope) if literal.negated else self._test(literal, scope)
            )
            later = {used, *(arg for each in body[index + 1 :] for arg in each.variables)}
            for variable in (each for each in literal.variables if each not in before | later):
                name = scope.terms[variable].name if variable in scope.terms else ""
                if name and name not in scope.rows and self._may_be_empty(literal.predicate):
                    is_test = isinstance(scope.terms[variable], _Value) and not self._scales(
                        variable
                    )
                    tests.append(
                        Condition(f"{name} is known", int(is_test), opposite=f"{name} is empty")
                    )
        return tests

    def _may_be_empty(self, predicate: Predicate) -> bool:
        if predicate.aggregate:
            return predicate.aggregate.reducer not in ("count", "sum")
        return predicate in self._columns

    def _scales(self, variable: Argument) -> bool:
        return self._rule.points is not None and self._rule.points.variable == variable

    def _negation(self, literal: Literal, scope: _Scope) -> list[Condition]:
        if is_member(literal.predicate):
            return [self._membership(literal, scope)]
        inner = _Scope(dict(scope.terms), names=list(scope.names))
        tests = self._tests([Literal(literal.predicate, literal.args)], inner)
        if inner.rows:
            tests = [_existence(inner.rows, tests, scope.through)]
        count = sum(each.tests for each in tests) + inner.links
        if len(tests) == 1 and tests[0].opposite:
            return [Condition(tests[0].opposite, count)]
        return [Condition(f"NOT ({conjunction(tests)})", count)]

    def _test(self, literal: Literal, scope: _Scope) -> list[Condition]:
        predicate = literal.predicate
        if predicate in self._columns:
            table, column = self._columns[predicate]
            if column.link:
                return self._link(literal, table, column, scope)
            row, value = literal.args
            if isinstance(owner := scope.terms.get(row), _Row | _Value):
                return self._equal(_Row(owner.name).cell(column), value, scope)
        elif predicate.aggregate:
            *inputs, value = literal.args
            return self._equal(self.aggregate(predicate.aggregate, inputs, scope), value, scope)
        elif is_member(predicate):
            return [self._membership(literal, scope)]
        elif predicate.name in SIGNS and predicate.arity == 2:
            return [self._comparison(literal, scope)]
        elif predicate.definition and all(each in scope.terms for each in literal.args):
            return self._unfolded(literal, scope)
        return [self._call(literal, scope)]

    def _equal(self, cell: _Value, value: Argument, scope: _Scope) -> list[Condition]:
        if isinstance(value, int) and value not in scope.terms:
            scope.terms[value] = cell
            return []
        verb = "has the word" if cell.column and cell.column.kind == "text" else "="
        return [Condition(f"{cell.name} {verb} {_operand(value, cell.column, scope)}")]

    def _link(self, call: Literal, table: Table, column: Column, scope: _Scope) -> list[Condition]:
        holder, named = call.args
        several = sum(each.link == column.link for each in table.columns) > 1
        if holder not in scope.terms and named in scope.terms:
            name = f"{table.name}[{column.name}]" if several else table.name
            scope.rows.append(scope.new_row(holder, name_text(name)))
        elif named not in scope.terms and holder in scope.terms:
            by_column = several or column.link == self._schema.main.name
            scope.new_row(named, name_text(column.name if by_column else column.link))
            if several and not scope.rows:
                scope.through.append(name_text(column.name))
        else:
            return [self._call(call, scope)]
        return []

    def _comparison(self, literal: Literal, scope: _Scope) -> Condition:
        left, right = literal.args
        column = scope.column(left) or scope.column(right)
        is_threshold = literal.predicate in (AT_MOST, ABOVE) and isinstance(right, str)
        points = self._rule.points
        is_hinge = is_threshold and points and self._scales(left) and float(right) == points.origin
        if is_threshold and column and column.kind == "date":
            right = latest_date(int(float(right)), column.timed)
        value = scope.terms.get(left)
        if is_threshold and isinstance(value, _Value) and value.as_test and 0 <= float(right) < 1:
            return Condition(value.as_test[literal.predicate == AT_MOST])
        sides = [_operand(each, column, scope) for each in (left, right)]
        text = f" {SIGNS[literal.predicate.name]} ".join(sides)
        if is_hinge:
            return Condition(text, 0, "above" if literal.predicate == ABOVE else "below")
        return Condition(text)

    def _membership(self, literal: Literal, scope: _Scope) -> Condition:
        name, *values = (_operand(a, scope.column(literal.args[0]), scope) for a in literal.args)
        return Condition(
            f"{name} is {'none' if literal.negated else 'one'} of {{{', '.join(values)}}}"
        )

    def aggregate(self, aggregate: Aggregate, inputs: list[Argument], scope: _Scope) -> _Value:
        if aggregate.history:
            text = HistoryText(aggregate.history, self._schema)
            return _Value(text.name(), text.column(), text.as_test())
        given = [scope.terms.get(arg) or _Value(_operand(arg, None, scope)) for arg in inputs]
        inner = _Scope(dict(enumerate(given)), names=[each.name for each in given])
        filters = self._tests(aggregate.body, inner, aggregate.value)
        column = None
        if aggregate.value is None:
            name = f"number of {inner.rows[-1]} rows" if inner.rows else "number of cases"
        else:
            name = f"{REDUCERS[aggregate.reducer]} {_operand(aggregate.value, None, inner)}"
            column = inner.column(aggregate.value)
        if inner.through:
            name += f" by {' and '.join(inner.through)}"
        if owners := [each.name for each in given if each.name]:
            name += f" of the {' and '.join(owners)} row"
        if filters:
            name += f" (where {conjunction(filters)})"
        return _Value(name, column)

    def _unfolded(self, literal: Literal, scope: _Scope) -> list[Condition]:
        """A helper that only tests its arguments, as the conditions of its clauses."""
        ways, definition = [], literal.predicate.definition
        assert definition
        for clause in own_clauses(literal.predicate):
            if definition.recursive or len(set(clause.head.variables)) < len(literal.args):
                return [self._call(literal, scope)]
            terms = {own: scope.terms[arg] for own, arg in zip(clause.head.args, literal.args)}
            outside = _Wording(self._schema, self._rule._replace(names={}, points=None))
            ways.append(outside.conditions(clause.body, _Scope(terms)))
        if len(ways) == 1 and ways[0]:
            return ways[0]
        text = " OR ".join(f"({conjunction(w)})" if len(w) > 1 else conjunction(w) for w in ways)
        return [Condition(f"({text})", sum(each.tests for way in ways for each in way))]

    def _call(self, literal: Literal, scope: _Scope) -> Condition:
        """A predicate of the kb stays Prolog, with columns in place of the variables for them."""
        for variable in (each for each in literal.variables if each not in scope.terms):
            scope.terms[variable] = _Value(self._rule.names.get(variable, letter(variable)))
        predicate = literal.predicate
        if predicate in self._rule.helper_names:
            predicate = Predicate(unquote(self._rule.helper_names[predicate]), predicate.arity)
        args = [_operand(arg, None, scope) if isinstance(arg, int) else arg for arg in literal.args]
        return Condition(call_text(predicate, args))


def _operand(arg: Argument, column: Column | None, scope: _Scope) -> str:
    if isinstance(arg, str):
        return value_text(arg, column)
    return scope.terms[arg].name or "row" if arg in scope.terms else letter(arg)


def _existence(rows: list[str], tests: list[Condition], through: list[str]) -> Condition:
    subject = f"{' row with some '.join(rows)} row"
    if through:
        subject += f" by {' and '.join(through)}"
    if not tests:
        return Condition(f"there is some {subject}", 0, opposite=f"there is no {subject}")
    text = tests[0].text if len(tests) == 1 else f"({conjunction(tests)})"
    count = sum(each.tests for each in tests)
    return Condition(f"some {subject} has {text}", count, opposite=f"no {subject} has {text}")


def conjunction(conditions: Sequence[Condition]) -> str:
    return " AND ".join(each.text for each in conditions) or "always"
