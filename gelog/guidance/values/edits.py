"""The drafts that one edit of a site leads to: each has a new case, or a few."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.descents import cheapest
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
from gelog.guidance.values.matching import MAYBE, PRICE_WEIGHT, Match, Matcher
from gelog.guidance.values.sites import Site

Priced: TypeAlias = tuple[float, Expression | None]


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
        steps = [each for each in unguarded if callees(each)][: count // 2] + recursive[
            : count // 2
        ]
        found += [own for step in steps for base in bases for own in ((step, base), (base, step))]
        return self._drafts([*found, *self._specialised()])

    def blind(self) -> list[Draft]:
        """The likeliest recursions, for when no row tells what a recursive call returns."""
        site, kind = self.site, self.site.function.kind
        if not site.recursive_calls or not site.positive.any():
            return []
        count = site.effort.count(site.effort.count(25))
        site.calls.work += costs.handling(10 * count)
        entries = self.matcher.of_kind(kind)
        invokes = site.bank.invokes[entries]
        steps = [
            (each.price / 2, each.expression)
            for each in self.matches
            if each.invokes and each.credit.max() > MAYBE
        ]
        steps += [(CALL_BITS * (1.5 + level), call) for call, level in site.recursive_calls.items()]
        steps = sorted(steps + self._priced(entries[invokes][:count]), key=lambda each: each[0])
        bases: list[Priced] = (
            [(0.0, None)] if kind == TRUTH else self._priced(entries[~invokes][:count])
        )
        # A base case is for the smallest inputs, and a relation's step for most positives.
        holds, known = self.guards.holds, site.wanted != MISSING
        ends = self._tests(
            holds[:, ~known].any(axis=1) & (holds[:, known].mean(axis=1) < 0.3), count
        )
        share = holds[:, site.positive].mean(axis=1)
        telling = ~holds[:, known].all(axis=1) | self.guards.invokes
        tests = self._tests(share > 0.7 if kind == TRUTH else (share > 0.1) & telling, count)
        onward = Case((), next(iter(site.recursive_calls)))
        found: list[tuple[Case, ...]] = []
        shown = [each.expression for each in self.matches if each.invokes]
        shown += site.recursive_calls if site.number and not self.cases else []
        likely = [[step, base] for step in shown for _, base in bases[:3]]
        for step, base in [*likely, *_combinations([steps, bases], count)]:
            found.append((Case((), step), *(self.cases or [Case((), base)])))
        for test, step, base in _combinations([tests, steps, bases], 0 if self.cases else count):
            found.append((Case((), step), _guarded_by(test, base)))
        for end, step, base in _combinations([ends, steps, bases], count):
            found.append((_guarded_by(end, base), *(self.cases or [Case((), step)])))
        if kind == TRUTH and not self.cases:
            for end, test, step in _combinations([ends, tests, steps], 2 * count):
                found.append((_guarded_by(end, None), _guarded_by(test, step)))
            return self._drafts(found)
        # A step that the rows bear out also gets the guards that they suggest.
        guided = [
            each
            for match in self.matches
            if match.invokes
            for each in self.proposals[match.expression]
        ]
        guided = sorted([each for each in guided if each.case.guards], key=lambda each: each.loss)
        pairs = [(e.case, base) for e in guided[: count // 3] for _, base in bases[:3]]
        pairs += [(_guarded_by(t, s), b) for t, s, b in _combinations([tests, steps, bases], count)]
        for case, base in pairs:
            later = self.cases or [Case((), base)]
            found += [(case, *later), (case, onward, *later)]
        return self._drafts(found)

    def _priced(self, entries: Ids) -> list[Priced]:
        bank = self.site.bank
        return list(zip(bank.prices[entries].tolist(), map(bank.expression, entries)))

    def _tests(self, wanted: Flags, count: int) -> list[Priced]:
        tests = np.flatnonzero(wanted)[:count]
        return list(zip(self.guards.prices[tests].tolist(), map(self.guards.expression, tests)))

    def _drafts(self, lists: list[tuple[Case, ...]]) -> list[Draft]:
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
        """The cases, with more guards for one that gives wrong answers."""
        site = self.site
        for n, case in enumerate(self.cases):
            applies = np.all([site.wanted, *map(site.value, case.expressions)], axis=0)
            agrees = applies & (site.value(case.value) == site.wanted) if case.value else applies
            gains = site.weights * (agrees & site.positive)
            harms = site.weights * np.where(site.positive, applies & ~agrees, agrees)
            for tests, _ in self.guards.search(gains, harms, self.matcher.count // 2):
                stricter = Case((*case.guards, *self._conjunction(tests)), case.value)
                yield *self.cases[:n], stricter, *self.cases[n + 1 :]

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


def _guarded_by(test: Expression | None, value: Expression | None) -> Case:
    return Case((test,) if test else (), value)


def _combinations(lists: list[list[Priced]], count: int) -> Iterator[list[Expression | None]]:
    for _, choice in cheapest([[each[0] for each in own] for own in lists], count):
        yield [own[n][1] for own, n in zip(lists, choice)]
