"""The primitives and constants of a language, as the enumeration uses them."""

from collections.abc import Iterator

from gelog.fitness.priors import CALL_BITS, Prior, Priors, kind_at, written_bits
from gelog.guidance.values.calls import Calls
from gelog.guidance.values.expressions import TRUTH, Call, Expression, Invoke, Primitive, Written
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible

# A level is a coarse price. With a likely constant at 1, a call with one costs half as much again.
CALL_LEVEL, TEST_LEVEL = 2, 1
MAX_INPUTS = 4


class Vocabulary:
    """What expressions are made of, and the means to call it."""

    def __init__(self, language: Language, priors: Priors, calls: Calls) -> None:
        self.language, self.priors, self.calls = language, priors, calls
        modes = [mode for mode in language.background if not mode.negated]
        self.primitives = list(dict.fromkeys(p for m in modes for p in _primitives(m, language)))
        self.constants = {_constant(each): each for each in priors.constants}
        self.identities: set[Mode] = set()  # they give their input back, and so test for equality

    def price(self, expression: Expression) -> float:
        """Of its last call, without the arguments."""
        if prior := self.constants.get(expression):
            return prior.price
        if isinstance(expression, Call):
            return self.priors.call_price(expression.primitive.mode.predicate)
        if isinstance(expression, Written):
            return written_bits(expression.text)
        return CALL_BITS if isinstance(expression, Invoke) else 0.0

    def level_of(self, primitive: Primitive) -> int:
        """To test whether a predicate gives a certain output is to compute it, then to compare."""
        if primitive.output is not None:
            return (
                CALL_LEVEL + 1 if primitive.mode.predicate in self.priors.counting else CALL_LEVEL
            )
        computes = OUTPUT in primitive.mode.marks and len(primitive.inputs) > 1
        computes &= primitive.mode not in self.identities
        return CALL_LEVEL + TEST_LEVEL if computes else TEST_LEVEL

    def making(self, kind: str, *inputs: str) -> list[Primitive]:
        """The primitives that could take values of these types and give one of that type.

        The type `#` stands for any place that takes a written constant.
        """
        return [
            each
            for each in self.primitives
            if fits(each.kind, kind)
            and len(each.inputs) == len(inputs)
            and all(map(_takes, each.input_kinds, inputs))
        ]


def fits(one: str, other: str) -> bool:
    """As `compatible`, but an untyped place takes neither a test nor another mode's constant."""
    special = one.startswith((TRUTH, CONSTANT)) or other.startswith((TRUTH, CONSTANT))
    return one == other if special else compatible(one, other)


def _constant(prior: Prior) -> Expression:
    if prior.mode.marks[prior.place] == CONSTANT:
        return Written(prior.text, kind_at(prior.mode, prior.place))
    return Call(Primitive(prior.mode, (), 0))


def _takes(place: str, kind: str) -> bool:
    return place.startswith(CONSTANT) if kind == CONSTANT else fits(place, kind)


def _primitives(mode: Mode, language: Language) -> Iterator[Primitive]:
    """An output may be read with the other outputs left open or given, and may be tested."""
    given = tuple(sorted(mode.positions(INPUT) + mode.positions(CONSTANT)))
    outputs, places = mode.positions(OUTPUT), range(len(mode.marks))
    for output in outputs:
        others = tuple(place for place in places if place != output)
        ways = [given, others] if given else [*((place,) for place in others), others]
        for inputs in ways:
            if 0 < len(inputs) <= MAX_INPUTS:
                yield Primitive(mode, inputs, output)
    if 0 < len(places) <= (2 if outputs else MAX_INPUTS):
        yield Primitive(mode, tuple(places), None)
