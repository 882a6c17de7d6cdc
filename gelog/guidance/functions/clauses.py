"""Expressions as Prolog. A conditional becomes several clauses, and a fold a recursive helper."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from gelog.guidance.functions.expressions import (
    Call,
    Choice,
    Expression,
    Fold,
    Name,
    Primitive,
    Written,
    names_in,
)
from gelog.logic.helpers import helper, unaliased
from gelog.logic.language import Language
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Argument, Clause, Literal, Predicate, Program


def program_of(
    expression: Expression, language: Language, inputs: Mapping[int, Name], output: int
) -> Program | None:
    """The program that computes the expression, if the language allows one."""
    arguments: list[Expression | None] = [inputs.get(n) for n in range(language.target.arity)]
    assert arguments[output] is None
    for invention in (True, False) if isinstance(expression, Fold) else (True,):
        clauses = [
            ClauseBuilder(invention).clause(language.target, arguments, guards, value)
            for guards, value in cases(expression)
        ]
        program = Program(tuple(clauses))
        for each in (unaliased(program), program):
            if language.allows_program(each):
                return each
    return None


class ClauseBuilder:
    """The literals of one clause. Each value is computed once, when it is first needed."""

    def __init__(self, invention: bool, meanings: Mapping[Name, Expression] | None = None) -> None:
        self.invention, self.meanings = invention, meanings or {}
        self.literals: list[Literal] = []
        self._variables: dict[Expression, Argument] = {}
        self._fresh = itertools.count()

    def clause(
        self,
        predicate: Predicate,
        arguments: Sequence[Expression | None],
        guards: Sequence[Call],
        value: Expression,
    ) -> Clause:
        """The argument that is None gets the value."""
        for each in (*filter(None, arguments), *guards):
            self.argument(each)
        args = tuple([self.argument(value if each is None else each) for each in arguments])
        return Clause(Literal(predicate, args), tuple(self.literals)).renumbered()

    def argument(self, expression: Expression) -> Argument:
        if isinstance(expression, Written):
            return expression.text
        if isinstance(expression, Name) and expression in self.meanings:
            return self.argument(self.meanings[expression])
        if expression not in self._variables:
            self._variables[expression] = self._computed(expression)
        return self._variables[expression]

    def _computed(self, expression: Expression) -> Argument:
        result = next(self._fresh)
        if isinstance(expression, Fold):
            expression = _call_of_fold(expression, self.invention)
        if isinstance(expression, Call):
            primitive = expression.primitive
            given = dict(zip(primitive.inputs, map(self.argument, expression.args)))
            if primitive.output is not None:
                given[primitive.output] = result
            places = range(primitive.mode.predicate.arity)
            args = tuple([given[n] if n in given else next(self._fresh) for n in places])
            self.literals.append(Literal(primitive.mode.predicate, args, expression.negated))
        return result


def cases(
    expression: Expression, guards: tuple[Call, ...] = ()
) -> Iterator[tuple[tuple[Call, ...], Expression]]:
    """The guards and the value of each clause."""
    if isinstance(expression, Choice):
        yield from cases(expression.then, (*guards, *filter(None, [expression.test])))
        yield from cases(expression.otherwise, (*guards, *filter(None, [expression.opposite])))
    else:
        yield guards, expression


def _call_of_fold(fold: Fold, invention: bool) -> Call:
    walk, counter, step = fold.walk, fold.counter, fold.step
    # Two clauses that both recurse before their guards would take exponential time.
    if invention and isinstance(step, Choice) and fold.result in names_in(step.test):
        step = _call_of_choice(step, fold.result.kind)
    items = Name("items", walk.kind)
    later = Call(walk.rest, (items,))
    changing: dict[Name, tuple[Expression, Expression]] = {items: (fold.source, later)}
    if counter:
        changing[counter.index] = counter.first, counter.following
    fixed = names_in(Fold(Written(""), walk, fold.result, fold.start, step, counter))
    names = [*changing, *fixed]
    mode = helper_mode("fold", names, fold.result.kind)
    meanings: dict[Name, Expression] = {
        walk.item: Call(walk.first, (items,)),
        walk.later: later,
        fold.result: call_of(mode, [*(following for _, following in changing.values()), *fixed]),
    }
    ended = Call(walk.end, (later if fold.start == walk.item else items,))
    clauses = [
        ClauseBuilder(invention, meanings).clause(mode.predicate, [*names, None], guards, value)
        for guards, value in [((ended,), fold.start), *cases(step)]
    ]
    made = Mode(helper(mode, clauses, label=fold.label), mode.marks, mode.types)
    return call_of(made, [*(first for first, _ in changing.values()), *fixed])


def _call_of_choice(choice: Choice, kind: str) -> Call:
    names = names_in(choice)
    mode = helper_mode("choice", names, kind)
    clauses = [
        ClauseBuilder(invention=True).clause(mode.predicate, [*names, None], guards, value)
        for guards, value in cases(choice)
    ]
    return call_of(Mode(helper(mode, clauses), mode.marks, mode.types), names)


def helper_mode(placeholder: str, names: Sequence[Name], kind: str) -> Mode:
    predicate = Predicate(f"'${placeholder}'", len(names) + 1)
    return Mode(predicate, INPUT * len(names) + OUTPUT, (*(each.kind for each in names), kind))


def call_of(mode: Mode, args: Sequence[Expression]) -> Call:
    return Call(Primitive(mode, tuple(range(len(args))), len(args)), tuple(args))
