"""Conditionals: expressions that share out the rows, and tests that tell them apart."""

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids, Words
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CHOICE_BITS
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.expressions import TRUTH, Call, Choice, Expression
from gelog.guidance.functions.goals import Found, Goal
from gelog.guidance.functions.roles import opposite

MAX_ROWS = 64
MAX_BRANCHES = 200
MAX_TESTS = 2000
RETRIED = 4  # first branches, after each of which a second choice is looked for
FEWEST_ROWS = 2  # for a branch


def choice(bank: Bank, test: int, then: Expression, otherwise: Expression) -> Choice:
    call = bank.expression(test)
    assert isinstance(call, Call)
    return Choice(call, then, otherwise, opposite(bank, test))


class Choices:
    """Sets of rows are bits. Only the first `MAX_ROWS` rows take part."""

    def __init__(self, bank: Bank, goal: Goal) -> None:
        self.bank = bank
        entries = bank.cheapest(bank.of_kind(goal.kind))
        right = _bits(bank.values[entries] == goal.values)
        bank.calls.work += costs.comparing_branches(len(entries) * bank.rows)
        firsts = np.sort(np.unique(right, return_index=True)[1])
        counts = np.bitwise_count(right[firsts]).astype(int)
        widest = np.argsort(-counts, kind="stable")[:MAX_BRANCHES]
        chosen = firsts[np.sort(widest[counts[widest] >= FEWEST_ROWS])]
        self.branches, self.right = entries[chosen], right[chosen]
        self.tests = bank.cheapest(bank.of_kind(TRUTH), MAX_TESTS)
        self.holds = _bits(bank.values[self.tests] > 0)
        self.all = _bits(np.ones((1, bank.rows), bool))[0]

    def widest(self) -> Found | None:
        """The one expression that is right most often, for when nothing is right everywhere."""
        if not len(self.branches):
            return None
        return self._found(self.branches[np.bitwise_count(self.right).argmax()])

    def best(self) -> Found | None:
        if np.bitwise_or.reduce(self.right) != self.all or self.all in self.right:
            return None
        return min(self._options(self.all, nested=True), key=lambda f: f.price, default=None)

    def _options(self, rows: np.uint64, nested: bool) -> list[Found]:
        bank, options = self.bank, self._fallbacks(rows)
        inside, outside = self.holds & rows, ~self.holds & rows
        (then, then_prices), (otherwise, other_prices) = map(self._covers, (inside, outside))
        prices = bank.prices[self.tests] + CHOICE_BITS + then_prices
        if np.isfinite(prices + other_prices).any():
            n = (prices + other_prices).argmin()
            parts = bank.expression(then[n]), bank.expression(otherwise[n])
            options.append(Found(prices[n] + other_prices[n], choice(bank, self.tests[n], *parts)))
        elif nested:
            worth = prices / np.maximum(np.bitwise_count(inside), 1)
            for n in np.argsort(worth, kind="stable")[:RETRIED]:
                for rest in self._options(outside[n], False) if np.isfinite(prices[n]) else ():
                    whole = choice(bank, self.tests[n], bank.expression(then[n]), rest.expression)
                    options.append(Found(prices[n] + rest.price, whole))
        return options

    def _fallbacks(self, rows: np.uint64) -> list[Found]:
        """An expression that is right wherever it has a value needs no test."""
        defined = _bits(self.bank.values[self.branches] > 0) & rows
        otherwise, prices = self._covers(rows & ~defined)
        prices = prices + self.bank.prices[self.branches] + CHOICE_BITS
        usable = np.flatnonzero((defined == self.right & rows) & np.isfinite(prices))
        if not len(usable):
            return []
        n = usable[prices[usable].argmin()]
        parts = self.bank.expression(self.branches[n]), self.bank.expression(otherwise[n])
        return [Found(prices[n], Choice(None, *parts))]

    def _covers(self, sets: Words) -> tuple[Ids, Floats]:
        """For each set of rows, the cheapest branch that is right on all of them, and its price."""
        covers = (sets[:, None] & ~self.right) == 0
        self.bank.calls.work += costs.covering_rows(covers.size)
        branches = self.branches[covers.argmax(axis=1)]
        possible = covers.any(axis=1) & (np.bitwise_count(sets) >= FEWEST_ROWS)
        return branches, np.where(possible, self.bank.prices[branches], np.inf)

    def _found(self, entry: int) -> Found:
        return Found(self.bank.prices[entry], self.bank.expression(entry))


def _bits(flags: Flags) -> Words:
    own = flags[:, :MAX_ROWS].astype(np.uint64)
    bits: Words = own @ (np.uint64(1) << np.arange(own.shape[1], dtype=np.uint64))
    return bits
