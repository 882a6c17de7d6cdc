"""Finds out, by calling them, which primitives build sequences."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from gelog.guidance.values.expressions import Call, Expression, Primitive, Written
from gelog.guidance.values.vocabulary import Vocabulary, fits
from gelog.logic.modes import ANY_TYPE, CONSTANT
from gelog.logic.sequences import LIST, Items, items_of, text_of
from gelog.logic.terms import Constant


class Role(NamedTuple):
    """A primitive that does a known job, perhaps with its two arguments the other way round."""

    primitive: Primitive
    swapped: bool = False

    def __call__(self, *args: Expression) -> Call:
        return Call(self.primitive, args[::-1] if self.swapped else args)

    def kind_of(self, place: int) -> str:
        kinds = self.primitive.input_kinds
        return (kinds[::-1] if self.swapped else kinds)[place]


class Builders(NamedTuple):
    """The ways to make a sequence of one type."""

    empty: Expression | None
    joined: Role | None  # of two sequences
    prefixed: Role | None  # of a written constant and a sequence
    suffixed: Role | None  # of a sequence and a written constant
    prepended: Role | None = None  # of an item and a list
    appended: Role | None = None  # of a list and an item
    alone: Role | None = None  # of an item

    @property
    def item_kind(self) -> str | None:
        if role := self.prepended or self.alone:
            return role.kind_of(0)
        return self.appended.kind_of(1) if self.appended else None

    def join(self, first: Expression, second: Expression) -> Expression | None:
        roles = {
            (False, False): self.joined,
            (True, False): self.prefixed,
            (False, True): self.suffixed,
        }
        role = roles.get((isinstance(first, Written), isinstance(second, Written)))
        return role and role(first, second)

    def before(self, item: Expression, later: Expression | None) -> Expression | None:
        """The list that has the item in front of `later`, or else only the item."""
        if later is None:
            if self.alone:
                return self.alone(item)
            if self.empty and self.appended and not self.prepended:
                return self.appended(self.empty, item)
            later = self.empty
        if later is not None and self.prepended:
            return self.prepended(item, later)
        if later is not None and later is not self.empty and self.joined:
            first = self.before(item, None)
            return first and self.joined(first, later)
        return None


def builders(vocabulary: Vocabulary, kind: str, samples: Sequence[Items]) -> Builders:
    form, probes = samples[0].form, _probes(samples)
    pairs = list(zip(probes, [*probes[1:], probes[-1]]))

    def text(items: Sequence[str]) -> Constant:
        return text_of(form, items)

    def role(kinds: list[str], cases: list[tuple[list[Constant], Constant]]) -> Role | None:
        return _role(vocabulary, kind, kinds, cases)

    empty = _constant(vocabulary, kind, text([]))
    joins = [([text(a), text(b)], text(a + b)) for a, b in pairs]
    joined, prefixed, suffixed = (
        role(kinds, joins) for kinds in ([kind, kind], [CONSTANT, kind], [kind, CONSTANT])
    )
    if form != LIST:
        return Builders(empty, joined, prefixed, suffixed)
    return Builders(
        empty,
        joined,
        prefixed,
        suffixed,
        role([ANY_TYPE, kind], [([a[0], text(b)], text(a[:1] + b)) for a, b in pairs]),
        role([kind, ANY_TYPE], [([text(b), a[0]], text(b + a[:1])) for a, b in pairs]),
        role([ANY_TYPE], [([a[0]], text(a[:1])) for a in probes]),
    )


def _probes(samples: Sequence[Items]) -> list[tuple[str, ...]]:
    """Short sequences in several orders, so that sorting is not mistaken for keeping the order."""
    met = list(dict.fromkeys(item for each in samples for item in each.items))
    a, b, c = itertools.islice(itertools.cycle(met), 3)
    return [(a, b, c), (b, c, a, b), (c, a)]


def _constant(vocabulary: Vocabulary, kind: str, text: Constant) -> Expression | None:
    own = (each for each, prior in vocabulary.constants.items() if prior.text == text)
    return next((each for each in own if fits(each.kind, kind)), None)


def _roles(vocabulary: Vocabulary, kind: str, inputs: Sequence[str]) -> list[Role]:
    roles = [Role(each) for each in vocabulary.making(kind, *inputs)]
    if len(inputs) == 2:
        roles += [Role(each, swapped=True) for each in vocabulary.making(kind, *inputs[::-1])]
    return roles


def _role(
    vocabulary: Vocabulary,
    kind: str,
    inputs: Sequence[str],
    cases: Sequence[tuple[list[Constant], Constant]],
) -> Role | None:
    """The first that gives each case's answer."""
    calls = vocabulary.calls
    columns = [calls.intern(each) for each in zip(*(args for args, _ in cases))]
    wanted = [_meaning(answer) for _, answer in cases]
    for role in _roles(vocabulary, kind, inputs):
        answers = calls.apply(role.primitive, columns[::-1] if role.swapped else columns)
        if list(map(_meaning, calls.texts(answers))) == wanted:
            return role
    return None


def _meaning(text: Constant) -> Items | Constant:
    """The same for an atom with and without its quotes."""
    return items_of(text) or text
