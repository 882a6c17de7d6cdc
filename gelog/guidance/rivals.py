"""The programs that differ from a function in one place, fit the same examples, and are about as likely.

The search keeps one expression for each vector of values, so it never meets them. Where one of them
gives a new input another answer, the examples have not settled what is meant.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness.problem import Problem
from gelog.guidance.values.builders import builders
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
from gelog.logic.sequences import STRING, Items

MARGIN = 3.9  # bits; just under a call, since a call that changes no example can go anywhere
MOST = 40  # rivals, each of which `predict` runs on every row
ROWS = 12  # on which they are sought
WORD = re.compile(r"(?<![\\\w])[^\W_]{2,}(?![\\\w])")  # in a string, and no part of an escape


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

    near, copying = list[Draft](), dict[Written, list[Draft]]()
    for part, twin in _Twins(space, cases).pairs():
        if isinstance(part, Written):
            copying.setdefault(part, []).extend(_copying(space, draft, part, twin))
        elif part in subexpressions(twin):
            continue
        elif price(changed := _replaced(draft, part, twin)) <= price(draft) + MARGIN:
            near.append(changed)
    # A fixed word that every input happens to hold may be meant to be copied, whatever that costs.
    near += [min(own, key=price) for own in copying.values() if own]
    right, found = problem.function.agreement(program), list[Program]()
    for each in sorted(dict.fromkeys(each for each in near if each != draft), key=price):
        rival = program_of(space, each)
        if rival and rival not in found and problem.function.agreement(rival)[right].all():
            found.append(rival)
        if len(found) == MOST:
            break
    return found


def _copying(space: Workspace, draft: Draft, word: Written, twin: Expression) -> Iterator[Draft]:
    """The drafts in which a constant has the twin in place of the word."""
    join = builders(space.vocabulary, word.kind, [Items(STRING, ("a", "b", "c"))]).join
    for old in subexpressions(*(each for case in draft[0].cases for each in case.expressions)):
        if isinstance(old, Written) and word.text[1:-1] in WORD.findall(old.text):
            before, _, after = old.text[1:-1].partition(word.text[1:-1])
            new = join(twin, Written(f'"{after}"')) if after else twin
            if new := join(Written(f'"{before}"'), new) if new and before else new:
                yield _replaced(draft, old, new)


def _replaced(draft: Draft, old: Expression, new: Expression) -> Draft:
    def swapped(each: Expression) -> Expression:
        if isinstance(each, Call) and isinstance(new, Call) and _affirmed(each) == old:
            return replace(new, negated=each.negated)
        return new if each == old else each

    return rewritten_draft(draft, swapped)


def _affirmed(expression: Expression) -> Expression:
    return replace(expression, negated=False) if isinstance(expression, Call) else expression


class _Step(NamedTuple):
    """A way to call a primitive on one value, which has its place among constants."""

    primitive: Primitive
    place: int
    constants: tuple[Expression, ...]

    @property
    def takes(self) -> str:
        return self.primitive.input_kinds[self.place]

    def __call__(self, value: Expression) -> Call:
        before, after = self.constants[: self.place], self.constants[self.place :]
        return Call(self.primitive, (*before, value, *after))


class _Twins:
    """Finds what computes the same as a part of the cases, by up to two calls on another part."""

    def __init__(self, space: Workspace, cases: Sequence[Case]) -> None:
        self.space, self.calls, self.cases = space, space.calls, cases
        rows = [row for row in space.examples() if row.positive]
        rows = rows[:: -(-len(rows) // ROWS)]
        self.columns, self.wanted = columns_of(rows), np.array([row.wanted for row in rows])
        self.value, self._applied = functools.cache(self._value), functools.lru_cache(self._apply)

    def pairs(self) -> Iterator[tuple[Expression, Expression]]:
        """Each part or word of a constant, with a twin. Two calls only begin from a single input."""
        goals = list(self._goals())
        computed = [part for part, _ in goals if not isinstance(part, Written)]
        parts = dict.fromkeys([*self.space.target.inputs, *computed])
        known: dict[tuple[str, bytes], list[Expression]] = {}
        for each in (*parts, *(call for part in parts for call in self._calls_on(part))):
            known.setdefault((each.kind, self.value(each).tobytes()), []).append(each)
        for kind in dict.fromkeys(kind for kind, _ in known):
            groups = [twins for (own, _), twins in known.items() if own == kind]
            values = np.array([self.value(twins[0]) for twins in groups])
            for part, rows in (goal for goal in goals if fits(kind, goal[0].kind)):
                for number in np.flatnonzero((values == self.value(part))[:, rows].all(axis=1)):
                    yield from ((part, each) for each in groups[number] if each != part)
            inner = np.flatnonzero([_is_chain(twins[0]) for twins in groups])
            for step in (each for each in self._steps if fits(each.takes, kind)):
                for part, rows in (
                    goal for goal in goals if fits(step.primitive.kind, goal[0].kind)
                ):
                    for number in self._giving(step, values, inner, part, rows):
                        yield from ((part, step(each)) for each in groups[number])

    def _goals(self) -> Iterator[tuple[Expression, Ids]]:
        """Each part, with the rows that reach its guard or that its case gets right."""
        left: Flags = np.ones(len(self.wanted), bool)
        for case in self.cases:
            applies = left & np.all(list(map(self.value, case.expressions)), axis=0)
            right = applies & (self.value(case.value) == self.wanted) if case.value else applies
            for part in dict.fromkeys(subexpressions(*case.expressions)):
                rows = np.flatnonzero(left if part in case.guards else right)
                if len(rows) and isinstance(part, Written):
                    kind = self.space.target.kind
                    words = WORD.findall(part.text) if part.text.startswith(STRING) else []
                    yield from ((Written(f'"{word}"', kind), rows) for word in words)
                elif len(rows):
                    yield _affirmed(part), rows
            left = left & ~applies

    @functools.cached_property
    def _steps(self) -> list[_Step]:
        vocabulary, steps = self.space.vocabulary, []
        for primitive in vocabulary.primitives:
            kinds = primitive.input_kinds
            free = [n for n, kind in enumerate(kinds) if not kind.startswith(CONSTANT)]
            if len(free) == 1:
                others = [kind for n, kind in enumerate(kinds) if n != free[0]]
                choices = ([c for c in vocabulary.constants if c.kind == kind] for kind in others)
                steps += [_Step(primitive, free[0], args) for args in itertools.product(*choices)]
        return steps

    def _calls_on(self, part: Expression) -> list[Call]:
        """Those that change it."""
        calls = (step(part) for step in self._steps if fits(step.takes, part.kind))
        return [each for each in calls if (self.value(each) != self.value(part)).any()]

    def _giving(self, step: _Step, values: Ids, among: Ids, part: Expression, rows: Ids) -> Ids:
        """The vectors on which the step makes the part's values. The first row rules out most."""
        for row in rows.tolist():
            if not len(among):
                return among
            among = among[
                self._applied(step, values[among, row].tobytes()) == self.value(part)[row]
            ]
        changed: Ids = among[(values[among] != self.value(part))[:, rows].any(axis=1)]
        return changed

    def _apply(self, step: _Step, packed: bytes) -> Ids:
        given = np.frombuffer(packed, np.intp)
        args = [np.full(len(given), self.value(each)[0]) for each in step.constants]
        return self.calls.apply(step.primitive, [*args[: step.place], given, *args[step.place :]])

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


def _is_chain(expression: Expression) -> bool:
    """Whether it is an input, or a few calls on one that join nothing to it."""
    return sum(isinstance(each, Input) for each in subexpressions(expression)) == 1
