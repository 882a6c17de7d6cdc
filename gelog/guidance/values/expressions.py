"""Programs as guarded expressions, the form in which they are edited. `clauses.py` writes Prolog."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from msgspec.structs import replace

from gelog.fitness.priors import kind_at
from gelog.logic.modes import Mode
from gelog.logic.programs import Node
from gelog.logic.terms import Constant

TRUTH = "$truth"  # the type of a test


class Primitive(Node, frozen=True):
    """One way to call a predicate: some arguments are given, and one or none is read."""

    mode: Mode
    inputs: tuple[int, ...]
    output: int | None  # None for a test

    @property
    def kind(self) -> str:
        return TRUTH if self.output is None else self.mode.types[self.output]

    @property
    def input_kinds(self) -> list[str]:
        return [kind_at(self.mode, place) for place in self.inputs]


class Input(Node, frozen=True, tag=0):
    """One of a function's parameters."""

    place: int
    kind: str


class Written(Node, frozen=True, tag=1):
    """A constant that is written into a `#` place."""

    text: Constant
    kind: str = ""


class Call(Node, frozen=True, tag=2):
    """A primitive applied to expressions."""

    primitive: Primitive
    args: "tuple[Expression, ...]" = ()
    negated: bool = False

    @property
    def kind(self) -> str:
        return self.primitive.kind


class Invoke(Node, frozen=True, tag=3):
    """A call of one of the draft's own functions, by its number: a recursive call, or a helper's."""

    function: int
    kind: str
    args: "tuple[Expression, ...]"
    negated: bool = False


Expression: TypeAlias = Input | Written | Call | Invoke


class Case(Node, frozen=True):
    """A clause. It applies where its guards and its value all succeed."""

    guards: tuple[Expression, ...]
    value: Expression | None  # None is `true`

    @property
    def expressions(self) -> tuple[Expression, ...]:
        return (*self.guards, self.value) if self.value else self.guards

    def rewritten(self, rewrite: Callable[[Expression], Expression]) -> "Case":
        """With `rewrite` applied to every subexpression, the inner ones first."""
        guards = tuple([rewritten(each, rewrite) for each in self.guards])
        return Case(guards, self.value and rewritten(self.value, rewrite))

    def replaced(self, old: Expression, new: Expression) -> "Case":
        return self.rewritten(lambda each: new if each == old else each)


class Function(Node, frozen=True):
    """The first case that applies gives its answer. A relation is a function to TRUTH."""

    input_kinds: tuple[str, ...]
    kind: str
    cases: tuple[Case, ...] = ()

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple([Input(*each) for each in enumerate(self.input_kinds)])


Draft: TypeAlias = tuple[Function, ...]  # the target, and then its helpers


def with_cases(draft: Draft, number: int, *cases: Case) -> Draft:
    changed = Function(draft[number].input_kinds, draft[number].kind, cases)
    return (*draft[:number], changed, *draft[number + 1 :])


def rewritten_draft(draft: Draft, rewrite: Callable[[Expression], Expression]) -> Draft:
    return tuple(
        Function(
            each.input_kinds, each.kind, tuple([case.rewritten(rewrite) for case in each.cases])
        )
        for each in draft
    )


def renumbered(draft: Draft, numbers: Mapping[int, int]) -> Draft:
    """With new numbers in the calls of its functions."""

    def moved(each: Expression) -> Expression:
        if isinstance(each, Invoke):
            return Invoke(numbers[each.function], each.kind, each.args, each.negated)
        return each

    return rewritten_draft(draft, moved)


def trimmed(draft: Draft) -> Draft:
    """Without the helpers that nothing leads to."""
    used = [0]
    for number in used:
        used += sorted(callees(*draft[number].cases).difference(used))
    if len(used) == len(draft):
        return draft
    used.sort()
    return renumbered(tuple([draft[n] for n in used]), {old: new for new, old in enumerate(used)})


def with_args(expression: Call | Invoke, args: tuple[Expression, ...]) -> Call | Invoke:
    if isinstance(expression, Call):
        return Call(expression.primitive, args, expression.negated)
    return Invoke(expression.function, expression.kind, args, expression.negated)


def negation(test: Call | Invoke) -> Call | Invoke:
    return replace(test, negated=not test.negated)


def rewritten(expression: Expression, rewrite: Callable[[Expression], Expression]) -> Expression:
    if isinstance(expression, Call | Invoke):
        args = tuple([rewritten(each, rewrite) for each in expression.args])
        expression = with_args(expression, args)
    return rewrite(expression)


def subexpressions(*expressions: Expression) -> Iterator[Expression]:
    """Each after its arguments."""
    for expression in expressions:
        if isinstance(expression, Call | Invoke):
            yield from subexpressions(*expression.args)
        yield expression


@functools.lru_cache(1 << 14)
def invocations(expression: Expression) -> tuple[Invoke, ...]:
    return tuple([each for each in subexpressions(expression) if isinstance(each, Invoke)])


def callees(*cases: Case) -> set[int]:
    return {call.function for case in cases for e in case.expressions for call in invocations(e)}


def recurses(draft: Draft) -> bool:
    return any(number in callees(*each.cases) for number, each in enumerate(draft))


def places_in(*expressions: Expression) -> set[int]:
    """The parameters that they use."""
    return {each.place for each in subexpressions(*expressions) if isinstance(each, Input)}
