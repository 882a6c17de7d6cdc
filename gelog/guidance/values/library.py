"""Small recursive functions, enumerated without a goal, for answers that do not reveal them.

That the sum of a list is even tells too little of the sum to derive its examples.
"""

import itertools
from collections.abc import Generator, Iterator
from random import Random

import numpy as np

from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.functions import FITS
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.bank import Bank, Leaf
from gelog.guidance.values.expressions import (
    TRUTH,
    Call,
    Case,
    Expression,
    Function,
    Invoke,
    subexpressions,
)
from gelog.guidance.values.pool import FIRST_WORK
from gelog.guidance.values.workspace import Workspace

ROWS = 12
# These are for the first library, and grow with the `breadth`.
FUNCTIONS, STEPS, TESTS, GUARDED_STEPS = 16, 16, 3, 2
CONSTANTS = 2  # that are tried as a base


def small_recursions(
    space: Workspace, breadth: float, random: Random
) -> Generator[None, None, list[Function]]:
    """The likeliest of each type that differ from each other, and from what needs no recursion."""
    found: list[list[Function]] = []
    walked = [*space.target.input_kinds, *(each.kind for each in space.inverses.parts)]
    made = [each.kind for each in space.vocabulary.constants if isinstance(each, Call)]
    for given in filter(space.inverses.descends, dict.fromkeys(walked)):
        for kind in dict.fromkeys(made) if space.inverses.samples.get(given) else ():
            found.append((yield from _recursions(space, Function((given,), kind), breadth, random)))
    in_turn = itertools.chain(*itertools.zip_longest(*found))
    return list(filter(None, in_turn))[: int(FUNCTIONS * breadth)]


def _recursions(
    space: Workspace, function: Function, breadth: float, random: Random
) -> Generator[None, None, list[Function]]:
    calls, samples, (given,) = space.calls, space.inverses.samples, function.inputs
    inputs = calls.intern(samples[given.kind])
    inputs = inputs[np.argsort(calls.sizes(inputs), kind="stable")][:: -len(inputs) // ROWS]
    whole = Leaf(given, inputs)
    parts = space.inverses.parts_of([whole])
    items = [each for each in parts if each.expression.kind != given.kind] or [whole]
    # What the recursive calls return is made up. It only keeps expressions over them distinct.
    answers = calls.intern(samples[function.kind]).tolist()
    descents = [
        Leaf(
            Invoke(0, function.kind, (each.expression,)),
            np.where(each.values, random.choices(answers, k=len(inputs)), MISSING),
            unsure=np.zeros(len(inputs), bool),
        )
        for each in parts
        if each.expression.kind == given.kind
    ]
    bank, plain = Bank(space.vocabulary, items + descents), Bank(space.vocabulary, [whole])
    for each in bank, plain:
        yield from each.grow_for(FIRST_WORK / 2 * breadth**2)
    drafts = [
        (Function((given.kind,), function.kind, cases),)
        for cases in _cases(bank, function, items, descents, breadth)
    ]
    calls.work += costs.handling(5 * len(drafts))
    values = space.runner.answers_of_each(drafts, 0, inputs[None])
    distinct: dict[bytes, Function] = {}
    for (found,), vector, entry in zip(drafts, values, plain.find(function.kind, values)):
        if entry is None and np.mean(vector != MISSING) > FITS and len(set(vector.tolist())) > 2:
            distinct.setdefault(vector.tobytes(), found)
    return list(distinct.values())


def _cases(
    bank: Bank, function: Function, items: list[Leaf], descents: list[Leaf], breadth: float
) -> Iterator[tuple[Case, ...]]:
    """A step and a base, and maybe a test by which the recursion ends or passes an item over."""
    leaves = {each.expression for each in items + descents}

    def likeliest(kind: str, recursive: bool, count: float) -> list[Expression]:
        """An expression is the likelier the more of the leaves it uses."""
        entries = bank.of_kind(kind)
        entries = entries[bank.invokes[entries] == recursive][: int(20 * count)]
        bank.calls.work += costs.handling(len(entries))
        prices = {bank.expression(each): bank.prices[each] for each in entries.tolist()}
        used = {each: len(leaves.intersection(subexpressions(each))) for each in prices}
        return sorted(prices, key=lambda e: prices[e] - 2 * CALL_BITS * used[e])[: int(count)]

    entries = bank.of_kind(function.kind)
    bases = list(map(bank.expression, entries[bank.is_constant(entries)][:CONSTANTS]))
    own = [*function.inputs, *(each.expression for each in items)]
    bases += [each for each in dict.fromkeys(own) if each.kind == function.kind]
    steps, onward = likeliest(function.kind, True, STEPS * breadth), descents[0].expression
    tests = likeliest(TRUTH, False, TESTS * breadth)
    found: list[tuple[float, tuple[Case, ...]]] = []
    for place, last in enumerate([Case((), each) for each in bases]):
        found += [(n + 3 * place, (Case((), step), last)) for n, step in enumerate(steps)]
        for rank, test in enumerate(tests, place + 1):
            found.append((2 * rank, (Case((test,), onward), last)))
            for n, step in enumerate(steps[: int(GUARDED_STEPS * breadth)], 1):
                found.append((2 * (rank + n), (Case((test,), step), Case((), onward), last)))
                found.append((3 * (rank + n), (Case((test,), step), last)))
    return (cases for _, cases in sorted(found, key=lambda each: each[0]))
