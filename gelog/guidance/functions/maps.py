"""Maps and filters. Each item of a list becomes a row, and a bank is grown on those rows."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import FOLD_BITS
from gelog.guidance.functions import roles
from gelog.guidance.functions.bank import Bank, Sieve
from gelog.guidance.functions.calls import among
from gelog.guidance.functions.choices import choice
from gelog.guidance.functions.expressions import (
    TRUTH,
    Counter,
    Expression,
    Fold,
    Name,
    Walk,
    label_of,
    names_in,
)
from gelog.guidance.functions.goals import Found, Goal
from gelog.guidance.functions.pieces import Stretches
from gelog.guidance.functions.roles import Builders
from gelog.guidance.functions.solving import Assembly, Solver, Steps, solve_level
from gelog.logic.sequences import LIST, Items, items_of, text_of

ROWS = 56  # examples are taken until they have so many items
MAX_ROWS = 600
MAX_LEVEL = 9
FILTERS = 24  # tests that keep the right number of items, and are looked at further


class Source(NamedTuple):
    """A list that an entry of the bank computes on each example."""

    entry: int
    walk: Walk
    lists: list[Items]


class Wanted(NamedTuple):
    """A goal whose values are sequences that the vocabulary can build."""

    goal: Goal
    sequences: list[Items]
    builders: Builders
    empty: Expression

    def items_for_each(self, source: Source) -> int:
        """How many items it has for each of the source's, if that is the same throughout, or 0."""
        sizes = [(len(a.items), len(b.items)) for a, b in zip(source.lists, self.sequences)]
        ratio = sum(own for _, own in sizes) // sum(given for given, _ in sizes)
        return ratio if all(given * ratio == own for given, own in sizes) else 0

    def is_part_of(self, source: Source) -> bool:
        def within(part: Items, whole: Items) -> bool:
            left = iter(whole.items)
            return all(item in left for item in part.items)

        return self.sequences != source.lists and all(map(within, self.sequences, source.lists))


class ItemRows:
    """A row for each item of a source, with its index, the later items and the example's inputs."""

    def __init__(self, outer: Bank, source: Source) -> None:
        self.outer, self.source, calls = outer, source, outer.calls
        sizes = [len(each.items) for each in source.lists]
        self.examples: list[int] = []
        for example in np.argsort(sizes, kind="stable").tolist():
            taken = sum(sizes[each] for each in self.examples)
            if sizes[example] and (taken < ROWS or len(self.examples) < 3):
                self.examples.append(example)
        self.examples.reverse()  # the first rows tell the most if they are not the only ones
        places = [(e, n) for e in self.examples for n in range(sizes[e])][:MAX_ROWS]
        self.owners = np.array([example for example, _ in places])
        self.starts = np.flatnonzero([n == 0 for _, n in places])
        walk, lists = source.walk, [each.items for each in source.lists]
        inputs = {walk.item: calls.intern([lists[e][n] for e, n in places])}
        self.counter: Counter | None = None
        if counting := roles.counter(outer.vocabulary):
            self.counter, first = counting
            inputs[self.counter.index] = calls.intern([str(first + n) for _, n in places])
        later = {walk.later: calls.intern([text_of(LIST, lists[e][n + 1 :]) for e, n in places])}
        later |= {name: values[self.owners] for name, values in outer.inputs.items()}
        lengthy = [name for name, own in later.items() if calls.texts(own[:1])[0].startswith(LIST)]
        self.bank = Bank(outer.vocabulary, inputs | later, dict.fromkeys(lengthy, 1))

    def folded(self, wanted: Wanted, step: Found) -> Found:
        counted = self.counter and self.counter.index in names_in(step.expression)
        fold = Fold(
            self.outer.expression(self.source.entry),
            self.source.walk,
            result_of(wanted.goal),
            wanted.empty,
            step.expression,
            self.counter if counted else None,
            label_of("map", step.expression, result_of(wanted.goal)),
        )
        price = FOLD_BITS + self.outer.prices[self.source.entry] + step.price
        return wanted.goal.met_by(Found(price, fold))


class _Scheme:
    def __init__(self, rows: ItemRows, wanted: Wanted) -> None:
        self.rows, self.bank, self.wanted = rows, rows.bank, wanted
        self.result = result_of(wanted.goal)
        self.sequences = [wanted.sequences[example] for example in rows.examples]

    def sieve(self) -> list[Sieve]:
        return []

    def item_before(self, item: Expression) -> Expression:
        step = self.wanted.builders.before(item, self.result)
        assert step
        return step

    def sequence_before(self, sequence: Expression) -> Expression:
        assert self.wanted.builders.joined
        return self.wanted.builders.joined(sequence, self.result)


class Map(_Scheme):
    """Each item yields the same number of items, so it is known what each must yield."""

    def __init__(self, rows: ItemRows, wanted: Wanted, count: int, item_kind: str | None) -> None:
        super().__init__(rows, wanted)
        items = [item for each in self.sequences for item in each.items][: count * self.bank.rows]
        if item_kind is not None:
            goal = Goal(item_kind, self.bank.calls.intern(items), finish=self.item_before)
        else:
            form, starts = self.sequences[0].form, range(0, len(items), count)
            values = self.bank.calls.intern([text_of(form, items[n : n + count]) for n in starts])
            goal = Goal(wanted.goal.kind, values, finish=self.sequence_before)
        self.assembly = Assembly(self.bank, goal)

    def sieve(self) -> list[Sieve]:
        return self.assembly.sieve()

    def solutions(self) -> Iterator[Found]:
        return (self.rows.folded(self.wanted, step) for step in self.assembly.solutions())


class FlatMap(_Scheme):
    """Each item yields a piece of the wanted sequence, of any length."""

    def __init__(self, rows: ItemRows, wanted: Wanted) -> None:
        super().__init__(rows, wanted)
        own = {e: Stretches(self.bank.calls, wanted.sequences[e]).values for e in rows.examples}
        self.pieces = [own[example] for example in rows.owners.tolist()]

    def sieve(self) -> list[Sieve]:
        return [{self.wanted.goal.kind: self.pieces}]

    def solutions(self) -> Iterator[Found]:
        bank, entries = self.bank, self.bank.of_kind(self.wanted.goal.kind)
        for row, pieces in enumerate(self.pieces):
            entries = entries[among(bank.values[entries, row], pieces)]
        bank.calls.work += costs.flat_map(bank.rows, len(entries))
        first = self.rows.owners == self.rows.owners[0]
        for entry in bank.cheapest(entries).tolist():
            if self._items(bank.values[entry, first]) == list(self.sequences[0].items):
                whole = [item for each in self.sequences for item in each.items]
                if self._items(bank.values[entry]) == whole:
                    step = self.sequence_before(bank.expression(entry))
                    yield self.rows.folded(self.wanted, Found(bank.prices[entry], step))
                    return

    def _items(self, values: Ids) -> list[str]:
        sequences = filter(None, map(items_of, self.bank.calls.texts(values)))
        return [item for each in sequences for item in each.items]


class Filter(_Scheme):
    """A test keeps some of the items, and each of those yields one."""

    def solutions(self) -> Iterator[Found]:
        bank, kind = self.bank, self.wanted.builders.item_kind
        assert kind is not None
        tests, makers = bank.cheapest(bank.of_kind(TRUTH)), bank.cheapest(bank.of_kind(kind))
        holds, sizes = bank.values[tests] > 0, [len(each.items) for each in self.sequences]
        items = bank.calls.intern([item for each in self.sequences for item in each.items])
        bank.calls.work += costs.counting_kept(holds.size)
        for keeps in (True, False) if len(sizes) == len(self.rows.starts) else ():
            kept = holds if keeps else ~holds
            counts = np.add.reduceat(kept.astype(np.intp), self.rows.starts, axis=1)
            for n in np.flatnonzero((counts == sizes).all(axis=1))[:FILTERS].tolist():
                fitting = makers
                for row, item in zip(np.flatnonzero(kept[n]), items):
                    fitting = fitting[bank.values[fitting, row] == item]
                bank.calls.work += costs.matching_kept(len(items), len(makers))
                if len(fitting):
                    branches = [self.item_before(bank.expression(fitting[0])), self.result]
                    step = choice(bank, tests[n], *(branches if keeps else branches[::-1]))
                    price = bank.prices[tests[n]] + bank.prices[fitting[0]]
                    yield self.rows.folded(self.wanted, Found(price, step))


def result_of(goal: Goal) -> Name:
    return Name("result", goal.kind)


def maps(outer: Bank, source: Source, goals: Sequence[Wanted]) -> Steps:
    """Maps and filters of one source that meet one of the goals."""
    rows, solvers = ItemRows(outer, source), list[Solver]()
    for wanted in goals:
        builders, count = wanted.builders, wanted.items_for_each(source)
        by_item = builders.before(source.walk.item, result_of(wanted.goal)) is not None
        if count == 1 and by_item:
            solvers.append(Map(rows, wanted, 1, builders.item_kind))
        elif count and builders.joined:
            solvers.append(Map(rows, wanted, count, None))
        elif builders.joined:
            solvers.append(FlatMap(rows, wanted))
        sizes = zip(wanted.sequences, source.lists)
        if by_item and not count and all(len(a.items) <= len(b.items) for a, b in sizes):
            solvers.append(Filter(rows, wanted))
    for level in itertools.takewhile(
        lambda _: solvers and not rows.bank.full, range(MAX_LEVEL + 1)
    ):
        yield from solve_level(rows.bank, solvers, level)
