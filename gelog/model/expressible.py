"""Which rules SQL answers just as Prolog would, so that they need no Prolog.

All that the modes of tables allow are such, but for recursion. A rule that a user wrote may also
compare a word with a number, or name a row, and then only Prolog can say what that means.
"""

import enum
import re
from collections.abc import Sequence
from typing import TypeAlias

from gelog.logic.helpers import own_clauses
from gelog.logic.programs import Aggregate, Argument, Clause, Literal, is_member
from gelog.logic.terms import WHOLE_NUMBER, unquote
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, EQUALS, Schema

_AS_DOUBLE = re.compile(r"-?\d{1,15}(\.\d+(e[-+]?\d\d?)?)?")
_NO_ATOM = re.compile(r'-?\d|["\[]|.*[({].')  # a number, a string or a structure


class Value(enum.Enum):
    """What a variable holds, unless it is a row."""

    TEXT = enum.auto()
    NUMBER = enum.auto()
    LONG = enum.auto()  # a whole number with more digits than a double holds


Scope: TypeAlias = dict[Argument, Value | str]  # a row goes by the name of its table


def in_sql(clauses: Sequence[Clause], schema: Schema) -> bool:
    """The clauses are about a row of the target's table."""
    checker = _Checker(schema)
    return not schema.kb_compares and all(
        len(clause.head.variables) == 1
        and checker.body(clause.body, {clause.head.variables[0]: schema.main.name})
        for clause in clauses
    )


class _Checker:
    """Follows a body from left to right. Each method adds what it binds to the scope."""

    def __init__(self, schema: Schema) -> None:
        self._main, self._columns = schema.main.name, schema.predicates()

    def body(self, body: Sequence[Literal], scope: Scope) -> bool:
        return all(self._literal(each, dict(scope) if each.negated else scope) for each in body)

    def _literal(self, call: Literal, scope: Scope) -> bool:
        predicate = call.predicate
        if predicate.aggregate:
            return self._aggregate(call, predicate.aggregate, scope)
        if predicate.definition:
            return not predicate.definition.recursive and self._helper(call, scope)
        if predicate in self._columns:
            return self._column(call, scope)
        kinds = {scope.get(variable) for variable in call.variables}
        constants = [arg for arg in call.args if isinstance(arg, str)]
        if predicate in (AT_MOST, ABOVE):
            numeric = kinds and kinds <= {Value.NUMBER, Value.LONG}
            return bool(numeric) and all(
                _is_number(each, Value.LONG in kinds) for each in constants
            )
        tests_text = predicate in (EQUALS, DIFFERS) or is_member(predicate)
        return tests_text and kinds == {Value.TEXT} and all(map(_is_category, constants))

    def _column(self, call: Literal, scope: Scope) -> bool:
        (table, column), (row, value) = self._columns[call.predicate], call.args
        reached = row in scope or (column.link and value in scope)
        if not (reached and _binds(row, table.name, scope)):
            return False
        if column.link:
            return _binds(value, column.link, scope)
        if column.kind == "text":
            return isinstance(value, str) and _is_category(value) and unquote(value) in column.seen
        if column.kind == "category":
            return (
                _is_category(value) if isinstance(value, str) else _binds(value, Value.TEXT, scope)
            )
        long = column.notation == "whole"
        if isinstance(value, str):  # 2.0 does not unify with a cell's 2
            return _is_number(value, long) and bool(WHOLE_NUMBER.fullmatch(value))
        return _binds(value, Value.LONG if long else Value.NUMBER, scope)

    def _aggregate(self, call: Literal, aggregate: Aggregate, scope: Scope) -> bool:
        """It must be about a target row, and start along a link."""
        inner: Scope = {0: self._main}
        first = aggregate.body[0]
        starts = first.predicate in self._columns and self._columns[first.predicate][1].link
        if len(call.args) != 2 or scope.get(call.args[0]) != self._main:
            return False
        if aggregate.history:
            return _binds(call.args[1], Value.NUMBER, scope)
        if not starts or first.negated or len(set(first.variables)) < 2:
            return False
        if not self.body(aggregate.body, inner):
            return False
        kind = Value.NUMBER if aggregate.value is None else inner.get(aggregate.value)
        return kind in (Value.NUMBER, Value.LONG) and _binds(call.args[1], kind, scope)

    def _helper(self, call: Literal, scope: Scope) -> bool:
        """Its clauses are written out, so their heads must be plain and bind the same kinds."""
        given = dict(scope)
        for clause in own_clauses(call.predicate):
            pairs = list(zip(clause.head.args, call.args))
            inner = {own: given[arg] for own, arg in pairs if arg in given}
            if len(set(clause.head.variables)) < len(pairs) or not self.body(clause.body, inner):
                return False
            if not all(own in inner and _binds(arg, inner[own], scope) for own, arg in pairs):
                return False
        return True


def _binds(arg: Argument, kind: Value | str, scope: Scope) -> bool:
    return isinstance(arg, int) and scope.setdefault(arg, kind) == kind


def _is_number(constant: str, long: bool) -> bool:
    return bool(_AS_DOUBLE.fullmatch(constant) or (long and WHOLE_NUMBER.fullmatch(constant)))


def _is_category(constant: str) -> bool:
    """Whether a cell with this text is this very term. The cell 7 is not '7', nor is 1.5 a float."""
    if constant.startswith("'"):
        return constant.endswith("'") and not WHOLE_NUMBER.fullmatch(unquote(constant))
    return bool(WHOLE_NUMBER.fullmatch(constant)) or not _NO_ATOM.match(constant)
