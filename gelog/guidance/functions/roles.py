"""Finds out, by calling them, which primitives build sequences, take lists apart or count."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids, union
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.expressions import (
    TRUTH,
    Call,
    Counter,
    Expression,
    Name,
    Primitive,
    Walk,
    Written,
)
from gelog.guidance.functions.vocabulary import Vocabulary, fits
from gelog.logic.modes import ANY_TYPE, CONSTANT, OUTPUT
from gelog.logic.sequences import LIST, Items, items_of, text_of
from gelog.logic.terms import Constant

PROBED = 8  # values of each argument, when two tests are compared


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

    def after(self, earlier: Expression, item: Expression) -> Expression | None:
        """The list that has the item at its end."""
        if self.appended:
            return self.appended(earlier, item)
        last = self.before(item, None)
        return last and self.join(earlier, last)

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


def start_of(vocabulary: Vocabulary, kind: str, builders: Builders) -> Expression | None:
    """The empty sequence, for a fold's base case. There a mode such as `-list = []` will do too."""
    if builders.empty:
        return builders.empty
    cases = [(["[]"], "true"), (["[[]]"], "")]
    makers = [r for r in _roles(vocabulary, TRUTH, [kind]) if r.primitive.mode.marks == OUTPUT]
    role = _first_fitting(vocabulary, makers, cases)
    return role and Call(Primitive(role.primitive.mode, (), 0))


def walk(vocabulary: Vocabulary, kind: str, samples: Sequence[Items]) -> Walk | None:
    probes = _probes(samples)
    cases = [(text_of(LIST, each), each) for each in [*probes, probes[0][:1]]]
    first = _role(vocabulary, ANY_TYPE, [kind], [([text], own[0]) for text, own in cases])
    shorter = [([text], text_of(LIST, own[1:])) for text, own in cases]
    rest = _role(vocabulary, kind, [kind], [*shorter, (["[]"], "")])
    end = _role(vocabulary, TRUTH, [kind], [(["[]"], "true"), *(([t], "") for t, _ in cases)])
    return (
        Walk(kind, first.primitive, rest.primitive, end.primitive)
        if first and rest and end
        else None
    )


def counter(vocabulary: Vocabulary) -> tuple[Counter, int] | None:
    """A way to number items, and the first number."""
    for start in (1, 0):
        for leaf in (each for each in vocabulary.constants if each.text == str(start)):
            kind, index, numbers = leaf.kind, Name("index", leaf.kind), (0, 1, 4, 7)
            if role := _role(vocabulary, kind, [kind], [([f"{n}"], f"{n + 1}") for n in numbers]):
                return Counter(index, leaf.expression, role(index)), start
            cases = [([f"{n}", "1"], f"{n + 1}") for n in numbers]
            if start and (role := _role(vocabulary, kind, [kind, kind], cases)):
                return Counter(index, leaf.expression, role(index, leaf.expression)), start
    return None


def opposite(bank: Bank, entry: int) -> Call | None:
    """A test that holds where this one does not, or else its negation if the bias allows that.

    Failing both, it takes one that overlaps only on equal arguments, as `B >= A` does `A >= B`.
    """
    vocabulary, test = bank.vocabulary, bank.expression(entry)
    assert isinstance(test, Call)
    if not bank.total[entry]:
        return None
    kinds, columns = test.primitive.input_kinds, bank.values[bank.arguments(entry)]
    pools = [union([each])[:PROBED] for each in columns]
    if len(kinds) == 2 and kinds[0] == kinds[1]:
        pools = [np.concatenate(pools)] * 2
    crossed = np.array(list(itertools.product(*pools))).T
    args: list[Ids] = list(np.concatenate([columns, crossed], axis=1))
    holds, overlapping = bank.calls.apply(test.primitive, args) > 0, None
    for role in _roles(vocabulary, TRUTH, kinds):
        same = holds == (bank.calls.apply(role.primitive, args[:: -1 if role.swapped else 1]) > 0)
        if not same.any():
            return role(*test.args)
        if len(args) == 2 and (holds & (args[0] == args[1]))[same].all():
            overlapping = overlapping or role(*test.args)
    if vocabulary.language.may_negate(test.primitive.mode.predicate):
        return Call(test.primitive, test.args, negated=True)
    return overlapping


def _probes(samples: Sequence[Items]) -> list[tuple[str, ...]]:
    """Short sequences in several orders, so that sorting is not mistaken for keeping the order."""
    met = list(dict.fromkeys(item for each in samples for item in each.items))
    a, b, c = itertools.islice(itertools.cycle(met), 3)
    return [(a, b, c), (b, c, a, b), (c, a)]


def _constant(vocabulary: Vocabulary, kind: str, text: Constant) -> Expression | None:
    own = (each for each in vocabulary.constants if each.text == text and fits(each.kind, kind))
    return next((each.expression for each in own), None)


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
    return _first_fitting(vocabulary, _roles(vocabulary, kind, inputs), cases)


def _first_fitting(
    vocabulary: Vocabulary, roles: Sequence[Role], cases: Sequence[tuple[list[Constant], Constant]]
) -> Role | None:
    """The first that gives each case's answer. An empty answer stands for failure."""
    calls = vocabulary.calls
    columns = [calls.intern(each) for each in zip(*(args for args, _ in cases))]
    wanted = [_meaning(answer) for _, answer in cases]
    for role in roles:
        answers = calls.apply(role.primitive, columns[::-1] if role.swapped else columns)
        if list(map(_meaning, calls.texts(answers))) == wanted:
            return role
    return None


def _meaning(text: Constant) -> Items | Constant:
    """The same for an atom with and without its quotes."""
    return items_of(text) or text
