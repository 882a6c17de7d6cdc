"""The drafts that one edit of a site leads to: each has a new case, or a few."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats
from gelog.fitness import function_costs as costs
from gelog.fitness.functions import FITS
from gelog.guidance.values.expressions import (
    TRUTH,
    Case,
    Draft,
    Expression,
    callees,
    trimmed,
    with_cases,
)
from gelog.guidance.values.guards import Guards
from gelog.guidance.values.matching import PRICE_WEIGHT, Match, Matcher
from gelog.guidance.values.sites import Site


class Proposal(NamedTuple):
    """A case, with what it seems to gain on each row and to lose in all."""

    case: Case
    price: float
    gains: Floats
    harm: float

    @property
    def loss(self) -> float:
        return PRICE_WEIGHT * self.price + self.harm - float(self.gains.sum())


class Edits:
    """The site's values for recursive calls may be wrong, so every draft is still to be run."""

    def __init__(self, site: Site, unanswered: Flags) -> None:
        self.site, self.cases = site, site.function.cases
        self.unanswered = np.pad(unanswered, (0, site.bank.rows - len(unanswered)))
        self.matcher, self.guards = Matcher(site), Guards(site.bank, site.effort.count(1000))
        self.matches = self.matcher.matches()
        self.proposals = {each.expression: list(self._guarded(each)) for each in self.matches}

    def guided(self) -> list[Draft]:
        """The best cases in each place where they could stand, and a cover of the open rows."""
        count = self.site.effort.count(6)
        distinct = {each.case: each for own in self.proposals.values() for each in own}
        proposals = sorted(distinct.values(), key=lambda each: each.loss)
        plain = [each.case for each in proposals if not callees(each.case)][:count]
        recursive = [each.case for each in proposals if callees(each.case)][: 2 * count]
        unguarded = [Case((), each.expression) for each in self.matches]
        found = [(*self._cover(proposals), *self.cases)]
        for case in dict.fromkeys(unguarded + plain + recursive):
            found += [(case, *self.cases), (*self.cases, case)]
        for case in plain[: count // 2] + recursive[: count // 2]:
            for n in range(len(self.cases)):
                found.append((*self.cases[:n], case, *self.cases[n + 1 :]))
                found.append((*self.cases[:n], case, *self.cases[n:]))
        # A step may need just one of the old cases, as its base.
        bases = [each for each in self.cases if not callees(each)]
        steps = [each for each in unguarded if callees(each)][: count // 2]
        steps += recursive[: count // 2]
        found += [own for step in steps for base in bases for own in ((step, base), (base, step))]
        return self.drafts([*found, *self._specialised()])

    def drafts(self, lists: list[tuple[Case, ...]]) -> list[Draft]:
        site = self.site
        site.calls.work += costs.handling(len(lists))
        distinct = dict.fromkeys([tuple(dict.fromkeys(each)) for each in lists])
        drafts = [with_cases(site.draft, site.number, *e) for e in distinct if e != self.cases]
        return list(map(trimmed, drafts)) if site.library else drafts

    def _guarded(self, match: Match) -> Iterator[Proposal]:
        """The value with guards for the first place, and for the last, which few rows reach."""
        site, guards = self.site, self.guards
        gains = match.credit * self.matcher.worth
        wrong = np.where(site.positive, match.defined & (match.credit == 0), match.credit)
        places = [site.weights * wrong]
        if self.cases and site.function.kind != TRUTH and gains @ self.unanswered:
            places.append(places[0] * self.unanswered)
        for harms in places:
            yield Proposal(Case((), match.expression), match.price, gains, harms.sum())
            for tests, kept in guards.search(gains, harms, self.matcher.count // 2):
                case = Case(self._conjunction(tests), match.expression)
                price = match.price + guards.prices[tests].sum()
                yield Proposal(case, price, gains * kept, float(harms @ kept))

    def _specialised(self) -> Iterator[tuple[Case, ...]]:
        """The cases, with more guards for one that gives wrong answers, or for all of those."""
        site, strictest = self.site, list(self.cases)
        for n, case in enumerate(self.cases):
            applies = np.all([site.wanted, *map(site.value, case.expressions)], axis=0)
            agrees = applies & (site.value(case.value) == site.wanted) if case.value else applies
            gains = site.weights * (agrees & site.positive)
            harms = site.weights * np.where(site.positive, applies & ~agrees, agrees)
            for tests, kept in self.guards.search(gains, harms, self.matcher.count // 2):
                stricter = Case((*case.guards, *self._conjunction(tests)), case.value)
                yield *self.cases[:n], stricter, *self.cases[n + 1 :]
                if strictest[n] == case and gains @ kept >= FITS * gains.sum():
                    strictest[n] = stricter
        yield tuple(strictest)

    def _conjunction(self, tests: list[int]) -> tuple[Expression, ...]:
        """Tests that recurse come last, so that the others may spare them."""
        self.site.calls.work += costs.handling(2 + len(tests))
        return tuple(
            map(self.guards.expression, sorted(tests, key=self.guards.invokes.__getitem__))
        )

    def _cover(self, proposals: list[Proposal]) -> list[Case]:
        """Harmless cases, each the best for the open rows that those before it leave."""
        chosen, left = [], self.site.open * 1.0
        harmless = [each for each in proposals if not each.harm]
        while harmless:
            best = max(harmless, key=lambda each: each.gains @ left - PRICE_WEIGHT * each.price)
            chosen.append(best.case)
            left = left * (best.gains == 0)
            harmless = [each for each in harmless if each.gains @ left > 0]
        return chosen
