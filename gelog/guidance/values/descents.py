"""The recursive calls that an edit may use, and inputs that recursion may meet."""

import heapq
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.bank import Bank, Leaf
from gelog.guidance.values.expressions import (
    TRUTH,
    Call,
    Expression,
    Input,
    Invoke,
    invocations,
    places_in,
    subexpressions,
)
from gelog.logic.sequences import is_number

if TYPE_CHECKING:
    from gelog.guidance.values.sites import Site

EXTRA_ROWS = 5  # that have no wanted answer, and only tell expressions apart
COMPUTED_STEPS = 4  # that stand in for the parts of inputs that have none
DEEPEST = 60  # parts of parts that are taken for them
DROPPING_BITS = 3.0  # for each input that a recursive call makes no use of
GROWING_BITS = 6.0  # for a recursive call that makes no input smaller


class _Argument(NamedTuple):
    price: float
    entry: int
    smaller: bool
    places: set[int]  # the inputs that it uses


def extra_columns(site: "Site") -> Ids:
    """Inputs that no row has: the smallest parts of those that are there, and other mixtures."""
    columns: list[Ids] = []
    parts_of = site.space.inverses.parts_of
    for leaf in site.inputs:
        kind, met, wave = leaf.expression.kind, dict.fromkeys(leaf.values.tolist()), leaf.values[:1]
        while len(wave) and len(met) < len(site.rows) + DEEPEST:
            parts = [e for e in parts_of([leaf._replace(values=wave)]) if e.expression.kind == kind]
            found = dict.fromkeys([v for each in parts for v in each.values.tolist()])
            wave = np.array([v for v in found if v and v not in met])
            met.update(dict.fromkeys(wave.tolist()))
        if len(met) == 1:  # as an accumulator is until the draft changes it
            others = [*site.inputs, *parts_of(site.inputs)]
            alike = [each.values for each in others if each.expression.kind == kind]
            alike += [site.wanted] if site.function.kind == kind else []
            met.update(dict.fromkeys(filter(None, np.concatenate(alike).tolist())))
        values = np.array(list(met))
        smallest = values[np.argsort(site.calls.sizes(values), kind="stable")[:2]].tolist()
        column = [*smallest, *site.random.choices(list(met), k=EXTRA_ROWS)][:EXTRA_ROWS]
        columns.append(np.roll(column, len(columns)))
    return np.array(columns)


def recursive_calls(site: "Site", bank: Bank) -> list[Leaf]:
    """The likeliest calls on entries of the bank: of the site's function, and others of its type."""
    function = site.function
    count = site.effort.count(6 + (len(site.parts) or COMPUTED_STEPS) * (1 + len(site.inputs)))
    options = [_arguments(site, bank, place, count) for place in range(len(site.inputs))]
    found: list[tuple[float, list[int]]] = []
    for price, choice in cheapest([[each.price for each in own] for own in options], 8 * count):
        args = [own[n] for own, n in zip(options, choice)]
        price += DROPPING_BITS * (len(args) - len(set().union(*(each.places for each in args))))
        columns = bank.values[entries := [each.entry for each in args]]
        varies = (columns != site.columns).any() and not bank.is_constant(np.array(entries)).all()
        if varies and columns[:, site.open].all(axis=0).any():
            found.append((price + GROWING_BITS * (not any(each.smaller for each in args)), entries))
    found = sorted(found)[:count]
    site.calls.work += costs.handling(12 * count)
    if not found:
        return []
    columns = np.concatenate([bank.values[entries] for _, entries in found], axis=1)
    leaves = []
    for callee in dict.fromkeys([site.number, *range(len(site.draft))]):
        other = site.draft[callee]
        if (other.input_kinds, other.kind) != (function.input_kinds, function.kind):
            continue
        values, unsure = site.answers.with_doubts(callee, columns)
        by_call = zip(found, np.split(values, len(found)), np.split(unsure, len(found)))
        for (price, entries), own, doubts in by_call:
            call = Invoke(callee, function.kind, tuple(map(bank.expression, entries)))
            own = _guessed(site, own, doubts, bank.values[entries].all(axis=0))
            level = int((price - found[0][0] + 1) // CALL_BITS)
            leaves.append(
                Leaf(call, own, level, CALL_BITS + bank.prices[entries].sum() + 2 * level, doubts)
            )
    return leaves


def _guessed(site: "Site", values: Ids, unsure: Flags, made: Flags | np.bool_) -> Ids:
    """Made-up answers where there are none, so that expressions over them stay distinct."""
    answers, guessed = site.wanted[: len(site.rows)].tolist(), site.wanted == MISSING
    if site.function.kind == TRUTH:
        values, answers = np.where(unsure, answers[0], values), [MISSING, answers[0]]
    else:
        guessed |= unsure & (values == MISSING)
    return np.where(made & guessed, site.random.choices(answers, k=len(values)), values)


def _arguments(site: "Site", bank: Bank, place: int, count: int) -> list[_Argument]:
    """What a call may pass at one place. Likeliest are the input itself, and its own parts."""
    given = len(site.rows)
    entries = bank.of_kind(site.function.input_kinds[place])[: 10 * count]
    values = bank.values[entries, :given]
    larger = site.calls.sizes(values) >= site.calls.sizes(site.columns[place, :given])
    smaller = (larger & (values != MISSING)).mean(axis=1) < 0.2
    changes = accumulates(site, place)
    found = []
    for entry, shrinks in zip(entries.tolist(), smaller.tolist()):
        expression, price = bank.expression(entry), float(bank.prices[entry])
        is_own = place in places_in(expression)
        if entry == place:
            price = 2 * CALL_BITS if changes else 0.0
        elif steps := _steps_down(site, expression):
            price = 2.5 * steps - (1.5 if is_own else 1)
        elif not is_own:
            price += CALL_BITS if places_in(expression) else 2 * CALL_BITS
        elif changes and (bank.values[entry, :given] != site.columns[place, :given]).any():
            counts = places_in(expression) == {place} and is_number(site.calls.texts(values[0])[0])
            price -= CALL_BITS * (1.5 if counts else 1)
        found.append(
            _Argument(price + site.random.random() / 2, entry, shrinks, places_in(expression))
        )
    site.calls.work += costs.handling(len(entries))
    return sorted(found, key=lambda each: each.price)


def _steps_down(site: "Site", expression: Expression) -> int:
    """How often it takes a part of a part of an input, or 0 if it does anything else."""
    calls = [each for each in subexpressions(expression) if not isinstance(each, Input)]
    parts = site.space.inverses.parts
    return len(calls) if all(isinstance(e, Call) and e.primitive in parts for e in calls) else 0


def accumulates(site: "Site", place: int) -> bool:
    """Whether a caller passes a constant at that place, which is then there to be changed."""
    cases = [case for each in site.draft[: site.number] for case in each.cases]
    calls = [call for case in cases for each in case.expressions for call in invocations(each)]
    return any(each.function == site.number and not places_in(each.args[place]) for each in calls)


def cheapest(
    prices: Sequence[Sequence[float]], count: int
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """The cheapest ways to take one from each of some ascending lists, by their positions."""
    first = (0,) * len(prices)
    queue, seen = [(sum(own[0] for own in prices), first)] if all(prices) else [], {first}
    for _ in range(count):
        if not queue:
            return
        total, choice = heapq.heappop(queue)
        yield total, choice
        for place, (own, n) in enumerate(zip(prices, choice)):
            later = (*choice[:place], n + 1, *choice[place + 1 :])
            if n + 1 < len(own) and later not in seen:
                seen.add(later)
                heapq.heappush(queue, (total + own[n + 1] - own[n], later))
