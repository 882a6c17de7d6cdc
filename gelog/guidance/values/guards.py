"""Conjunctions of tests that keep the rows on which a value is right, and no others."""

from collections.abc import Iterator

import numpy as np

from gelog.coverage.arrays import Flags, Floats
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.guidance.values.bank import Bank
from gelog.guidance.values.expressions import TRUTH, Call, Expression, Invoke, negation

PRICE_WEIGHT = 0.05
NEGATION_BITS = 1.0


class Guards:
    """A bank's tests, its calls that fail on some rows, and the negations that the bias allows."""

    def __init__(self, bank: Bank, count: int) -> None:
        self.bank = bank
        others = np.flatnonzero(~bank.total[: bank.size])
        others = others[np.argsort(bank.prices[others], kind="stable")[: count // 8]]
        entries = np.array([*dict.fromkeys([*bank.of_kind(TRUTH)[:count], *others])], np.intp)
        negated = entries[bank.negatable(entries)]
        prices = np.concatenate([bank.prices[entries], bank.prices[negated] + NEGATION_BITS])
        holds = np.concatenate([bank.values[entries] != MISSING, bank.fails(negated)])
        order = np.argsort(prices, kind="stable")
        self.entries = np.concatenate([entries, negated])[order]
        self.prices, self.negated = prices[order], order >= len(entries)
        self.invokes = bank.invokes[self.entries]
        self.holds: Flags = holds[order] | bank.unsure[self.entries]
        self._matrix = self.holds.astype(np.float32)
        bank.calls.work += costs.comparing(10 * holds.size)

    def expression(self, test: int) -> Expression:
        found = self.bank.expression(self.entries[test])
        return negation(found) if isinstance(found, Call | Invoke) and self.negated[test] else found

    def search(self, gains: Floats, harms: Floats, width: int) -> Iterator[tuple[list[int], Flags]]:
        """Conjunctions with the rows that they keep. Each of the best first tests is grown greedily."""
        if not len(self.entries) or not gains.any() or not harms.any():
            return
        informative, net = self._rankings(gains, harms)
        for first in dict.fromkeys([*net[:width], *informative[:width]]):
            tests, kept = [first], self.holds[first]
            while harms @ kept > 0:
                later, net = self._rankings(gains * kept, harms * kept)
                if not later:
                    break
                tests.append(later[0])
                kept = kept & self.holds[later[0]]
            yield tests, kept
            if len(tests) > 1:
                yield [first], self.holds[first]

    def _rankings(self, gains: Floats, harms: Floats) -> tuple[list[int], list[int]]:
        """The best tests by FOIL's information gain, and by what they gain less what they harm."""
        good, bad = (self._matrix @ np.array([gains, harms], np.float32).T).T.round(3)
        self.bank.calls.work += costs.comparing(self._matrix.size + 10 * len(good))
        purity = np.log2((good + 1e-9) / (good + bad + 1e-9))
        information = good * (purity - np.log2(gains.sum() / (gains.sum() + harms.sum())))
        useful = (information > 1e-3).nonzero()[0]
        price = PRICE_WEIGHT * self.prices[useful]
        first, second = (
            useful[np.argsort((price - each[useful]).round(3), kind="stable")[:50]].tolist()
            for each in (information, good - 2 * bad)
        )
        return first, second
