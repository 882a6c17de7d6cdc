"""Functions as expressions. `clauses.py` turns them into Prolog."""

from typing import TypeAlias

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


class Name(Node, frozen=True):
    """A value that is given: one of the head's inputs, or a part of a fold."""

    name: str
    kind: str


class Written(Node, frozen=True):
    """A constant that is written into a `#` place."""

    text: Constant


class Call(Node, frozen=True):
    """A primitive applied to expressions."""

    primitive: Primitive
    args: "tuple[Expression, ...]" = ()
    negated: bool = False


class Choice(Node, frozen=True):
    """`then` where the test holds and it has a value, and `otherwise` elsewhere."""

    test: Call | None
    then: "Expression"
    otherwise: "Expression"
    opposite: Call | None = None  # holds where the test does not; without it, clause order decides


class Walk(Node, frozen=True):
    """The primitives that take a list apart, and the names for the parts."""

    kind: str
    first: Primitive
    rest: Primitive
    end: Primitive  # the test for the empty list

    @property
    def item(self) -> Name:
        return Name("item", self.first.kind)

    @property
    def later(self) -> Name:
        return Name("later", self.kind)


class Counter(Node, frozen=True):
    """Numbers the items of a list."""

    index: Name
    first: "Expression"
    following: "Expression"


class Fold(Node, frozen=True):
    """Works through a list from its end. Maps and filters are folds that build a list.

    `step` gives the result for a list from its first item and the `result` for the later ones.
    `start` is the result for the empty list or, if it is the item, for a list of one.
    """

    source: "Expression"
    walk: Walk
    result: Name
    start: "Expression"
    step: "Expression"
    counter: Counter | None = None
    label: str = ""  # a name for its helper


Expression: TypeAlias = Name | Written | Call | Choice | Fold


def label_of(verb: str, step: Expression, result: Name) -> str:
    """A name such as `map_upper`, `filter_by_even` or `fold_add`, from the step's chief call."""
    chief: Expression | None = step
    if isinstance(step, Choice):
        drops = verb == "map" and result in (step.then, step.otherwise)
        chief, verb = step.test, "filter_by" if drops else f"{verb}_by"
    elif isinstance(step, Call) and verb == "map":
        chief = next((each for each in step.args if each != result), None)
    name = chief.primitive.mode.predicate.name if isinstance(chief, Call) else ""
    return f"{verb}_{name if name.isidentifier() else 'items'}"


def names_in(expression: Expression | None) -> list[Name]:
    """The names that the expression needs a value for, in order of appearance."""
    parts: list[Expression | None] = []
    own: list[Name] = []
    match expression:
        case Name():
            return [expression]
        case Call():
            parts = list(expression.args)
        case Choice():
            parts = [expression.test, expression.then, expression.otherwise]
        case Fold():
            parts = [expression.source, expression.start, expression.step]
            own = [expression.walk.item, expression.walk.later, expression.result]
            if expression.counter:
                own.append(expression.counter.index)
    found = dict.fromkeys(name for part in parts for name in names_in(part))
    return [name for name in found if name not in own]
