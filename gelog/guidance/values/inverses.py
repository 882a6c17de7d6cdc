"""Finds out, by calling them, which primitives take terms apart and which calls can be undone."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.bank import Bank, Leaf
from gelog.guidance.values.calls import Calls
from gelog.guidance.values.expressions import TRUTH, Call, Expression, Primitive
from gelog.guidance.values.vocabulary import Vocabulary, fits
from gelog.logic.modes import CONSTANT
from gelog.logic.sequences import arguments_of, is_number, items_of, text_of

PROBES = 16  # calls of each primitive
RESTORED = 0.7  # the share of them in which an inverse must give the argument back
RESULT = -1  # the place of a call's result, among those of its arguments


class Inverse(NamedTuple):
    """Gives one argument of a call from its result, and perhaps from its other arguments."""

    primitive: Primitive
    place: int
    sources: tuple[int, ...]  # the places whose values it needs
    by: Primitive | None  # None takes the other argument off one end of a sequence

    def undo(self, calls: Calls, result: Ids, args: Sequence[Ids]) -> Ids:
        given = [result if place == RESULT else args[place] for place in self.sources]
        if self.by:
            return calls.apply(self.by, given)
        calls.work += costs.matching_texts(8 * result.size)
        wholes, ends = (calls.texts(each.ravel()) for each in given)
        rests = [_without(whole, end, self.place == 1) for whole, end in zip(wholes, ends)]
        return calls.intern(rests).reshape(result.shape)


class Inverses:
    """What was learned from the values in one small bank."""

    def __init__(self, bank: Bank) -> None:
        self.vocabulary, self.calls = bank.vocabulary, bank.calls
        self.parts: list[Primitive] = []  # each gives an argument of a term, or a smaller number
        self.functors: list[Primitive] = []  # each makes a term of just its arguments
        self.of: dict[Primitive, dict[int, Inverse]] = {}
        random, samples = Random(0), {kind: _values(bank, kind) for kind in bank.kinds()}
        self.samples = {
            kind: self.calls.texts(np.array(own, np.intp)) for kind, own in samples.items()
        }
        for primitive in self.vocabulary.primitives:
            pools = [
                [value for other, own in samples.items() if fits(kind, other) for value in own]
                for kind in primitive.input_kinds
            ]
            if primitive.kind == TRUTH or not all(pools):
                continue
            args = np.array([random.choices(each, k=4 * PROBES) for each in pools])
            results = self.calls.apply(primitive, list(args))
            defined = results.nonzero()[0][:PROBES]
            if len(defined) > 1:
                self._probe(primitive, args[:, defined], results[defined])

    def constructs(self, primitive: Primitive) -> bool:
        """Whether its result alone tells all its arguments."""
        own = self.of.get(primitive, {}).values()
        return sum(each.sources == (RESULT,) for each in own) == len(primitive.inputs)

    def making(self, kind: str) -> list[Primitive]:
        return [each for each in self.of if fits(each.kind, kind)]

    def descends(self, kind: str) -> bool:
        """Whether a value of this type has parts of the same type."""
        return any(fits(kind, each.input_kinds[0]) and fits(kind, each.kind) for each in self.parts)

    def parts_of(self, wholes: Sequence[Leaf]) -> list[Leaf]:
        """Those that some row has, and each once though two predicates may give it."""
        found: dict[tuple[Expression, str, bytes], Leaf] = {}
        for whole, values, _, price, _ in wholes:
            for part in (each for each in self.parts if fits(each.input_kinds[0], whole.kind)):
                if (own := self.calls.apply(part, [values])).any():
                    leaf = Leaf(Call(part, (whole,)), own, 0, price + CALL_BITS)
                    found.setdefault((whole, part.kind, own.tobytes()), leaf)
        return list(found.values())

    def _probe(self, primitive: Primitive, args: Ids, results: Ids) -> None:
        built = zip(map(self.calls.texts, args.T), self.calls.texts(results))
        if all(set(own) == set(arguments_of(result)) for own, result in built):
            self.functors.append(primitive)
        if len(args) == 1:
            pairs = zip(self.calls.texts(args[0]), self.calls.texts(results))
            if all(_is_part(part, whole) for whole, part in pairs):
                self.parts.append(primitive)
                return
            if (args[0] == results).all():
                self.vocabulary.identities.add(primitive.mode)
                return
        for place, kind in enumerate(primitive.input_kinds):
            for inverse in () if kind.startswith(CONSTANT) else self._guesses(primitive, place):
                # A call that is made backward may run away, so a few are tried first.
                if self._restored(inverse, args[:, :3], results[:3]) and (
                    self._restored(inverse, args, results) >= RESTORED
                ):
                    self.of.setdefault(primitive, {})[place] = inverse
                    break

    def _restored(self, inverse: Inverse, args: Ids, results: Ids) -> float:
        return float(np.mean(inverse.undo(self.calls, results, list(args)) == args[inverse.place]))

    def _guesses(self, primitive: Primitive, place: int) -> Iterator[Inverse]:
        """The predicate itself called backward, or another that has the right types."""
        assert primitive.output is not None
        mode, inputs, kinds = primitive.mode, primitive.inputs, primitive.input_kinds
        vocabulary: Vocabulary = self.vocabulary
        backward = Primitive(mode, (primitive.output,), inputs[place])
        for by in (backward, *vocabulary.making(kinds[place], primitive.kind)):
            yield Inverse(primitive, place, (RESULT,), by)
        if len(inputs) == 2:
            other = CONSTANT if kinds[1 - place].startswith(CONSTANT) else kinds[1 - place]
            yield Inverse(primitive, place, (RESULT, 1 - place), None)
            backward = Primitive(mode, (primitive.output, inputs[1 - place]), inputs[place])
            for by in (backward, *vocabulary.making(kinds[place], primitive.kind, other)):
                yield Inverse(primitive, place, (RESULT, 1 - place), by)
            for by in vocabulary.making(kinds[place], other, primitive.kind):
                yield Inverse(primitive, place, (1 - place, RESULT), by)


def _values(bank: Bank, kind: str) -> list[int]:
    values = bank.values[bank.of_kind(kind)[: PROBES // 2]].ravel().tolist()
    return [each for each in dict.fromkeys(values) if each != MISSING]


def _is_part(part: str, whole: str) -> bool:
    if is_number(whole) and is_number(part):
        return (len(part), part) < (len(whole), whole) or whole.startswith(("-", "0"))
    return part in arguments_of(whole)


def _without(whole: str, end: str, at_front: bool) -> str:
    """The rest of a sequence, or "" if it does not have that end."""
    sequence, part = (items_of(whole), items_of(end)) if end[1:-1] in whole else (None, None)
    if not sequence or not part or sequence.form != part.form:
        return ""
    items, cut = sequence.items, len(part.items)
    if not at_front:
        cut = len(items) - cut
    found, rest = (items[:cut], items[cut:]) if at_front else (items[cut:], items[:cut])
    return text_of(sequence.form, rest) if found == part.items else ""
