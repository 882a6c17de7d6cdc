"""The programs that differ from a function in one place, fit the same examples, and are about as likely.

The search keeps one expression for each vector of values, so it never meets them. Where one of them
gives a new input another answer, the examples have not settled what is meant.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness.problem import Problem
from gelog.guidance.values.clauses import cases_of, clauses_of
from gelog.guidance.values.expressions import (
    Call,
    Case,
    Draft,
    Expression,
    Input,
    Primitive,
    Written,
    callees,
    rewritten_draft,
    subexpressions,
    with_cases,
)
from gelog.guidance.values.vocabulary import fits
from gelog.guidance.values.workspace import Workspace, columns_of
from gelog.guidance.values.writing import program_of
from gelog.logic.modes import CONSTANT
from gelog.logic.programs import Program

MARGIN = 3.9  # bits; just under a call, since a call that changes no example can go anywhere
MOST = 40  # rivals, each of which `predict` runs on every row
ROWS = 12  # on which they are sought


def rivals_of(problem: Problem, program: Program) -> list[Program] | None:
    """The likeliest first. None for a recursive program, whose steps no example shows."""
    assert problem.function
    space = Workspace(problem)
    cases = cases_of(program, space.language, space.target, space.output)
    if len(cases) < len(program.clauses) or callees(*cases):
        return None
    draft = with_cases((space.target,), 0, *cases)

    @functools.cache
    def price(each: Draft) -> float:
        return space.vocabulary.priors.price(Program(tuple(clauses_of(each))))

    drafts = dict.fromkeys(_replaced(draft, *pair) for pair in _Twins(space, cases).pairs())
    near = [each for each in drafts if each != draft and price(each) <= price(draft) + MARGIN]
    right, found = problem.function.agreement(program), list[Program]()
    for each in sorted(near, key=price):
        rival = program_of(space, each)
        if rival and rival not in found and problem.function.agreement(rival)[right].all():
            found.append(rival)
        if len(found) == MOST:
            break
    return found


def _replaced(draft: Draft, old: Expression, new: Expression) -> Draft:
    def swapped(each: Expression) -> Expression:
        if isinstance(each, Call) and isinstance(new, Call) and _affirmed(each) == old:
            return replace(new, negated=each.negated)
        return new if each == old else each

    return rewritten_draft(draft, swapped)


def _affirmed(expression: Expression) -> Expression:
    return replace(expression, negated=False) if isinstance(expression, Call) else expression


class _Twins:
    """Finds what computes the same as a part of the cases, by up to two calls on another part."""

    def __init__(self, space: Workspace, cases: Sequence[Case]) -> None:
        self.space, self.calls, self.cases = space, space.calls, cases
        rows = [row for row in space.examples() if row.positive]
        rows = rows[:: -(-len(rows) // ROWS)]
        self.columns, self.wanted = columns_of(rows), np.array([row.wanted for row in rows])
        self.value = functools.cache(self._value)

    def pairs(self) -> Iterator[tuple[Expression, Expression]]:
        goals = list(self._goals())
        parts = dict.fromkeys([*self.space.target.inputs, *(part for part, _ in goals)])
        first = [each for part in parts for each in self._calls_on(part)]
        known: dict[tuple[str, bytes], list[Expression]] = {}
        for each in (*parts, *first):
            known.setdefault((each.kind, self.value(each).tobytes()), []).append(each)
        for part, rows in goals:
            for (kind, _), twins in known.items():
                if fits(kind, part.kind) and (self.value(twins[0]) == self.value(part))[rows].all():
                    yield from ((part, each) for each in twins if each != part)
        inner = [own for own in known.values() if self.value(own[0]).any()]
        for primitive, place, args in self._steps:
            own = [twins for twins in inner if fits(primitive.input_kinds[place], twins[0].kind)]
            for part, rows in goals if own else ():
                if fits(primitive.kind, part.kind):
                    for twins in self._giving(primitive, place, args, own, self.value(part), rows):
                        yield from ((part, _call(primitive, place, args, each)) for each in twins)

    def _goals(self) -> Iterator[tuple[Expression, Ids]]:
        """Each part, with the rows that reach its guard or that its case gets right."""
        left: Flags = np.ones(len(self.wanted), bool)
        for case in self.cases:
            applies = left & np.all(list(map(self.value, case.expressions)), axis=0)
            right = applies & (self.value(case.value) == self.wanted) if case.value else applies
            for part in dict.fromkeys(subexpressions(*case.expressions)):
                rows = np.flatnonzero(left if part in case.guards else right)
                if len(rows) and not isinstance(part, Written):
                    yield _affirmed(part), rows
            left = left & ~applies

    @functools.cached_property
    def _steps(self) -> list[tuple[Primitive, int, tuple[Expression, ...]]]:
        """Each way to call a primitive on one value: its place, and constants for the others."""
        vocabulary, steps = self.space.vocabulary, []
        for primitive in vocabulary.primitives:
            kinds = primitive.input_kinds
            free = [n for n, kind in enumerate(kinds) if not kind.startswith(CONSTANT)]
            if len(free) == 1:
                others = [kind for n, kind in enumerate(kinds) if n != free[0]]
                choices = ([c for c in vocabulary.constants if c.kind == kind] for kind in others)
                steps += [(primitive, free[0], args) for args in itertools.product(*choices)]
        return steps

    def _calls_on(self, part: Expression) -> Iterator[Call]:
        for primitive, place, args in self._steps:
            if fits(primitive.input_kinds[place], part.kind):
                yield _call(primitive, place, args, part)

    def _giving(
        self,
        primitive: Primitive,
        place: int,
        constants: tuple[Expression, ...],
        inner: list[list[Expression]],
        wanted: Ids,
        rows: Ids,
    ) -> list[list[Expression]]:
        """The twins on which the step gives what is wanted. Most are ruled out by the first row."""
        for row in rows.tolist():
            given = np.array([self.value(twins[0])[row] for twins in inner])
            args = [np.full(len(inner), self.value(each)[row]) for each in constants]
            values = self.calls.apply(primitive, [*args[:place], given, *args[place:]])
            if not (inner := list(itertools.compress(inner, values == wanted[row]))):
                break
        return inner

    def _value(self, expression: Expression) -> Ids:
        if isinstance(expression, Input):
            column: Ids = self.columns[expression.place]
            return column
        if isinstance(expression, Written):
            return self.calls.symbols.constant(expression.text, len(self.wanted))
        assert isinstance(expression, Call)
        if prior := self.space.vocabulary.constants.get(expression):
            return self.calls.symbols.constant(prior.text, len(self.wanted))
        args = list(map(self.value, expression.args))
        values = self.calls.apply(expression.primitive, args)
        if expression.negated:
            holds = np.all(args, axis=0) & (values == MISSING)
            return np.where(holds, self.calls.intern(["true"]), MISSING)
        return values


def _call(
    primitive: Primitive, place: int, constants: tuple[Expression, ...], value: Expression
) -> Call:
    return Call(primitive, (*constants[:place], value, *constants[place:]))
