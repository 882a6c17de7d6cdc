"""Recognises a theory that is plain rules over columns, which SQL answers just as Prolog would."""

import re
from collections.abc import Sequence

from gelog.logic.programs import Argument, Clause, Literal, Predicate
from gelog.logic.terms import WHOLE_NUMBER, Compound, Term, as_compound, unquote
from gelog.model.theory import rule_of, without_class
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, Schema

_EXACT = re.compile(r"-?\d{1,15}(\.\d+(e[-+]?\d\d?)?)?")  # as a double
_ENCODING = Compound(":-", (Compound("encoding", ("utf8",)),))
_MIRRORED = {"<": ABOVE, ">=": AT_MOST}
_NUMBER, _TEXT = range(2)  # what a variable holds, unless it is a row of a named table


class _NotPlainError(Exception):
    pass


def plain_rules(
    terms: Sequence[Term], schema: Schema, arity: int
) -> list[tuple[Clause, str]] | None:
    """Each clause as one for `target(Row)`, with its class if the `arity` is 2. Or else None."""
    rules = [each for each in map(as_compound, terms) if each != _ENCODING]
    try:
        return [_Reading(schema).rule(each, arity) for each in rules]
    except _NotPlainError:
        return None


def _need(condition: object) -> None:
    if not condition:
        raise _NotPlainError


class _Reading:
    """Follows one clause from left to right, with what each bound variable holds."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.columns = schema, schema.predicates()
        self.bound: dict[Term, int | str] = {}

    def rule(self, term: Compound, arity: int) -> tuple[Clause, str]:
        rule, answer = rule_of(term), "true"
        _need(rule.predicate == Predicate(self.schema.predicate, arity))
        if arity == 2:
            if (split := without_class(rule)) is None:
                raise _NotPlainError
            rule, answer = split
        (row,), goals = rule.head.args, list(map(as_compound, rule.goals))
        if not isinstance(row, int):
            raise _NotPlainError
        self.bound[row] = self.schema.main.name
        if goals[-1:] == [Compound("!", ())]:  # one proof is enough
            goals.pop()
        literals = tuple(map(self._literal, goals))
        return Clause(Literal(rule.predicate, (row,)), literals), unquote(answer)

    def _literal(self, goal: Compound) -> Literal:
        if (goal.name, len(goal.args)) == ("\\+", 1):
            outer = dict(self.bound)
            inner, self.bound = self._literal(as_compound(goal.args[0])), outer
            _need(inner.predicate in self.columns and not inner.negated)
            return Literal(inner.predicate, inner.args, negated=True)
        args: list[Argument] = [arg for arg in goal.args if not isinstance(arg, Compound)]
        _need(len(args) == len(goal.args) == 2)
        predicate, (first, second) = Predicate(goal.name, 2), args
        if predicate in self.columns:
            self._column(predicate, first, second)
        elif predicate == DIFFERS:
            _need(self.bound.get(first) == _TEXT and _is_category(second))
        else:
            _need(predicate in (AT_MOST, ABOVE) or goal.name in _MIRRORED)
            _need(self.bound.get(first) == _NUMBER and _is_number(second))
            if goal.name in _MIRRORED:
                return Literal(_MIRRORED[goal.name], (second, first))
        return Literal(predicate, (first, second))

    def _column(self, predicate: Predicate, row: Argument, value: Argument) -> None:
        table, column = self.columns[predicate]
        _need(row in self.bound or (column.link and value in self.bound))
        _need(isinstance(row, int) and self.bound.setdefault(row, table.name) == table.name)
        if column.kind == "text":
            _need(isinstance(value, str) and _is_category(value) and unquote(value) in column.seen)
        elif isinstance(value, int):
            kind = column.link or (_TEXT if column.kind == "category" else _NUMBER)
            _need(self.bound.setdefault(value, kind) == kind)
        elif column.kind == "category":
            _need(_is_category(value))
        else:  # 2.0 does not unify with a cell's 2
            _need(not column.link and _is_number(value) and WHOLE_NUMBER.fullmatch(value))


def _is_number(arg: Argument) -> bool:
    return isinstance(arg, str) and bool(_EXACT.fullmatch(arg))


def _is_category(arg: Argument) -> bool:
    """Whether a cell with this text is this very term. The cell 7 is not '7', nor is 1.5 a float."""
    if isinstance(arg, int):
        return False
    if arg.startswith("'"):
        return not WHOLE_NUMBER.fullmatch(unquote(arg))
    return bool(WHOLE_NUMBER.fullmatch(arg) or (arg[0].isalpha() and arg.isidentifier()))
