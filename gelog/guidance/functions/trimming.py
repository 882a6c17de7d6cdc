"""Steps backward through concatenation: what is left of the outputs without a simple end."""

import functools
from collections.abc import Iterator

from gelog.fitness.priors import CALL_BITS
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.expressions import Expression, Name
from gelog.guidance.functions.goals import Found, Goal, sequences_in
from gelog.guidance.functions.maps import Wanted
from gelog.logic.sequences import Items, text_of

ENDS = 30  # of the likeliest sequences, and of items, that are tried as an end


def trimmed(bank: Bank, wanted: Wanted) -> Iterator[Wanted]:
    """For each end, the goal without the likeliest expression that all outputs have there."""
    ends = sorted(_ends(bank, wanted), key=lambda end: end[0].price)
    for at_front in (True, False):
        for end, is_item, parts in ends:
            finish = functools.partial(_joined, wanted, end.expression, is_item, at_front)
            rests = [_without(*each, at_front) for each in zip(wanted.sequences, parts)]
            left = list(filter(None, rests))
            if len(left) == len(rests) and any(each.items for each in left):
                values = bank.calls.intern([text_of(*each) for each in left])
                if finish(stand_in := Name("rest", wanted.goal.kind)) != stand_in:
                    goal = Goal(wanted.goal.kind, values, end.price + CALL_BITS, finish)
                    yield wanted._replace(goal=goal, sequences=left)
                    break


def _ends(bank: Bank, wanted: Wanted) -> Iterator[tuple[Found, bool, list[tuple[str, ...]]]]:
    """Expressions, each with whether it is one item, and its items on each row."""
    for is_item, kind in enumerate([wanted.goal.kind, wanted.builders.item_kind]):
        entries = bank.of_kind(kind) if kind is not None else bank.levels[:0]
        for entry in bank.cheapest(entries[bank.total[entries]], ENDS).tolist():
            found, values = Found(bank.prices[entry], bank.expression(entry)), bank.values[entry]
            if is_item:
                yield found, True, [(text,) for text in bank.calls.texts(values)]
            elif (own := sequences_in(bank, values)) and all(each.items for each in own):
                yield found, False, [each.items for each in own]


def _without(whole: Items, part: tuple[str, ...], at_front: bool) -> Items | None:
    form, items = whole
    if at_front:
        return Items(form, items[len(part) :]) if items[: len(part)] == part else None
    return Items(form, items[: -len(part)]) if items[-len(part) :] == part else None


def _joined(
    wanted: Wanted, end: Expression, is_item: bool, at_front: bool, rest: Expression
) -> Expression:
    """Just the rest, if the vocabulary cannot join the two."""
    builders = wanted.builders
    if is_item:
        whole = builders.before(end, rest) if at_front else builders.after(rest, end)
    else:
        whole = builders.join(end, rest) if at_front else builders.join(rest, end)
    return whole or rest
