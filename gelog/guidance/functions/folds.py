"""Folds to a single value, such as a sum, a count or a maximum.

Nothing says what a step should give, so many steps are run side by side on the examples.
"""

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import FOLD_BITS
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.choices import choice
from gelog.guidance.functions.expressions import TRUTH, Fold, label_of, names_in
from gelog.guidance.functions.goals import Found, Goal
from gelog.guidance.functions.maps import Source, result_of
from gelog.guidance.functions.solving import Steps
from gelog.guidance.functions.vocabulary import fits

LEVELS = (3, 4, 6)  # of the bank, at which its steps are run
ROWS = 24
STARTS = 3
PLAIN_STEPS = 2000
TESTS, BRANCHES = 300, 12
LONGEST = 40  # items in an example that is used
NO_EMPTY_BITS = 3.0  # for a fold that starts from the last item, and so fails on the empty list
NO_TEST = LAST_ITEM = -1


def folds(outer: Bank, source: Source, goal: Goal) -> Steps:
    usable = [n for n, each in enumerate(source.lists) if 0 < len(each.items) <= LONGEST]
    if len(usable) < 2:
        return
    # Short lists are the cheapest way to rule steps out, but one item tells nothing of a step.
    usable.sort(key=lambda n: max(len(source.lists[n].items), 4 - len(source.lists[n].items)))
    search, level = _Folds(outer, source, goal, usable), 0
    for last in LEVELS:
        while level < last:
            level += 1
            yield from search.bank.grow(level)
        yield from search.run(conditional=last != LEVELS[-1])


class _Folds:
    """A candidate is four entries: a start, a test, and a step where it holds and where not."""

    def __init__(self, outer: Bank, source: Source, goal: Goal, examples: list[int]) -> None:
        self.outer, self.source, self.goal, self.examples = outer, source, goal, examples
        self.item, self.result = source.walk.item, result_of(goal)
        self.lists = [outer.calls.intern(each.items) for each in source.lists]
        places = [(e, item) for e in examples for item in self.lists[e].tolist()]
        owners, items = np.array(places[:: len(places) // ROWS + 1]).T
        results = goal.values[np.resize(examples, len(items))]
        if fits(self.item.kind, goal.kind):  # a result may equal the item, or lie on either side
            results[::3], results[1::6] = np.roll(items, 1)[::3], items[1::6]
        given = {
            name: values[owners]
            for name, values in outer.inputs.items()
            if name != outer.expression(source.entry)
        }
        self.bank = Bank(outer.vocabulary, {self.item: items, self.result: results} | given)

    def run(self, conditional: bool) -> Steps:
        bank, candidates = self.bank, self._candidates(conditional)
        for example in self.examples:
            items = self.lists[example][::-1]
            from_item = candidates[:, 0] == LAST_ITEM
            results = np.where(from_item, items[0], bank.values[candidates[:, 0], 0])
            for place, item in enumerate(items.tolist()):
                after = self._step(candidates, example, item, results)
                results = after if place else np.where(from_item, results, after)
                candidates, from_item = candidates[results > 0], from_item[results > 0]
                results = results[results > 0]
                yield None
            candidates = candidates[results == self.goal.values[example]]
            if not len(candidates):
                return
        prices = np.where(candidates < 0, 0, bank.prices[candidates]).sum(axis=1)
        prices[candidates[:, 0] == LAST_ITEM] += NO_EMPTY_BITS
        for n in np.argsort(prices, kind="stable")[:STARTS]:
            price = prices[n] + FOLD_BITS + self.outer.prices[self.source.entry]
            yield self.goal.met_by(Found(price, self._fold(*candidates[n].tolist())))

    def _candidates(self, conditional: bool) -> Ids:
        bank = self.bank
        entries = bank.cheapest(bank.of_kind(self.goal.kind), PLAIN_STEPS)
        starts = entries[bank.is_constant(entries)][:STARTS].tolist()
        if fits(self.item.kind, self.goal.kind):
            starts.append(LAST_ITEM)
        steps = [e for e in entries.tolist() if self.result in names_in(bank.expression(e))]
        rows = [(NO_TEST, step, step) for step in steps[1:]]
        if conditional and steps:
            keep, item = steps[0], bank.find(self.goal.kind, bank.inputs[self.item])
            branches = steps[1:BRANCHES] if item is None else [item, *steps[1:BRANCHES]]
            for test in bank.cheapest(bank.of_kind(TRUTH), TESTS).tolist():
                rows += [(test, each, keep) for each in branches]
                rows += [(test, keep, each) for each in branches]
        bank.calls.work += costs.listing_folds(len(entries), len(rows) * len(starts))
        return np.array([(start, *row) for start in starts for row in rows], np.intp).reshape(-1, 4)

    def _step(self, candidates: Ids, example: int, item: int, results: Ids) -> Ids:
        def values(entries: Ids, results: Ids) -> Ids:
            keys, codes = np.unique(entries << 32 | results, return_inverse=True)
            inputs = {n: np.full(len(keys), own[example]) for n, own in self.outer.inputs.items()}
            inputs |= {self.item: np.full(len(keys), item), self.result: keys & 0xFFFFFFFF}
            return self.bank.evaluate(keys >> 32, inputs)[codes]

        self.bank.calls.work += costs.fold_step(len(candidates))
        _, tests, then, otherwise = candidates.T
        holds, tested = np.ones(len(tests), bool), tests != NO_TEST
        holds[tested] = values(tests[tested], results[tested]) > 0
        return values(np.where(holds, then, otherwise), results)

    def _fold(self, start: int, test: int, then: int, otherwise: int) -> Fold:
        bank = self.bank
        step = bank.expression(then)
        if test != NO_TEST:
            step = choice(bank, test, step, bank.expression(otherwise))
        first = self.item if start == LAST_ITEM else bank.expression(start)
        source = self.outer.expression(self.source.entry)
        label = label_of("fold", step, self.result)
        return Fold(source, self.source.walk, self.result, first, step, None, label)
