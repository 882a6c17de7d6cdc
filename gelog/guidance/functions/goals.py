"""What is wanted of a bank, and the goals that one step backward from it leads to."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.calls import hashes
from gelog.guidance.functions.expressions import Call, Expression, Primitive
from gelog.guidance.functions.vocabulary import fits
from gelog.logic.sequences import Items, items_of

SIDES = 30  # expressions that are tried as the other argument of a step backward


class Found(NamedTuple):
    """An expression that meets a goal, and its price."""

    price: float
    expression: Expression


class Goal(NamedTuple):
    """A value for each row. `finish` makes the answer from an expression that has those values."""

    kind: str
    values: Ids
    price: float = 0.0  # of what `finish` adds
    finish: Callable[[Expression], Expression] = lambda expression: expression

    def met_by(self, found: Found) -> Found:
        return Found(self.price + found.price, self.finish(found.expression))


def sequences_in(bank: Bank, values: Ids) -> list[Items] | None:
    """The values as sequences, if they are all of one form and not all empty."""
    texts = bank.calls.texts(values)
    bank.calls.work += costs.reading_sequences(sum(map(len, texts)))
    found = list(filter(None, map(items_of, texts)))
    alike = len(found) == len(values) and len({each.form for each in found}) == 1
    return found if alike and any(each.items for each in found) else None


def earlier_goals(bank: Bank, goal: Goal) -> Iterator[Goal | None]:
    """Values from which one call leads to the goal's. It yields None to let the caller pause.

    Where `g(h(Y, S), S)` is Y on every row, g undoes h, and `h(Y, S)` is such a goal: so reversing
    undoes itself, joining undoes splitting, and adding S undoes subtracting it.
    """
    steps = [
        (primitive, place)
        for primitive in bank.vocabulary.primitives
        if primitive.output is not None and len(primitive.inputs) <= 2
        for place in range(len(primitive.inputs))
    ]
    seen = set(hashes(goal.values[None]).tolist())
    for back, place in (s for s in steps if fits(s[0].input_kinds[s[1]], goal.kind)):
        sides = _sides(bank, back, place)
        wanted = np.tile(goal.values, (len(sides), 1))
        earlier = _applied(bank, back, place, wanted, bank.values[sides])
        # Going back must not add to what has to be explained.
        usable = earlier.all(axis=1) & ((earlier != wanted).sum(axis=1) * 2 > bank.rows)
        if back.kind == goal.kind:
            sizes = [sum(map(len, bank.calls.texts(row))) for row in (goal.values, *earlier)]
            usable &= np.array(sizes[1:]) <= sizes[0] + 2 * bank.rows
        sides, earlier = sides[usable], earlier[usable]
        for forth, own in steps if len(sides) else ():
            if not (fits(forth.kind, goal.kind) and fits(forth.input_kinds[own], back.kind)):
                continue
            if len(forth.inputs) == len(back.inputs):
                pairs = _same_sides(bank, forth, own, sides)
            elif back.kind != goal.kind:  # as words are joined again with a space
                pairs = list(itertools.product(range(len(sides)), _sides(bank, forth, own)))
            else:
                continue
            which, others = np.array(pairs, np.intp).reshape(-1, 2).T
            values = _applied(bank, forth, own, earlier[which], bank.values[others])
            for n in np.flatnonzero((values == goal.values).all(axis=1)).tolist():
                if (key := int(hashes(earlier[which[n : n + 1]])[0])) not in seen:
                    seen.add(key)
                    yield _through(bank, forth, own, others[n], back.kind, earlier[which[n]], goal)
        yield None


def _other_kinds(primitive: Primitive, place: int) -> list[str]:
    return [kind for n, kind in enumerate(primitive.input_kinds) if n != place]


def _same_sides(bank: Bank, primitive: Primitive, place: int, sides: Ids) -> list[tuple[int, int]]:
    """Each side by its position, with an entry of equal values that this primitive can take."""
    kinds = _other_kinds(primitive, place)
    found = [bank.find(kinds[0], bank.values[side]) if kinds else 0 for side in sides]
    bank.calls.work += costs.finding_sides(len(found))
    return [(n, entry) for n, entry in enumerate(found) if entry is not None]


def _sides(bank: Bank, primitive: Primitive, place: int) -> Ids:
    """Entries for the other argument. A primitive without one gets a stand-in, which it ignores."""
    kinds = _other_kinds(primitive, place)
    if not kinds:
        return np.zeros(1, np.intp)
    entries = bank.of_kind(kinds[0])
    return bank.cheapest(entries[bank.total[entries]], SIDES)


def _applied(bank: Bank, primitive: Primitive, place: int, values: Ids, sides: Ids) -> Ids:
    args = [values, sides][: len(primitive.inputs)]
    return bank.calls.apply(primitive, args[::-1] if place else args)


def _through(
    bank: Bank, primitive: Primitive, place: int, side: int, kind: str, values: Ids, goal: Goal
) -> Goal:
    others = [bank.expression(side)] if len(primitive.inputs) == 2 else []
    price = goal.price + CALL_BITS + (bank.prices[side] if others else 0)

    def finish(expression: Expression) -> Expression:
        return goal.finish(Call(primitive, (*others[:place], expression, *others[place:])))

    return Goal(kind, values, price, finish)
