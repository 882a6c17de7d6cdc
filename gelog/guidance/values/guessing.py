"""Blind edits: the likeliest recursions, for when no row tells what a recursive call returns."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.descents import cheapest
from gelog.guidance.values.edits import Edits
from gelog.guidance.values.expressions import TRUTH, Case, Draft, Expression
from gelog.guidance.values.matching import MAYBE

COMBINATIONS = 25  # of each form, in a draft's first edit
BASES = 3  # that are tried with each step that the rows bear out
RARE, USUAL = 0.3, 0.7  # shares of the rows on which a test holds

Priced: TypeAlias = list[tuple[float, Expression | None]]  # the cheapest first


def guesses(edits: Edits) -> list[Draft]:
    site = edits.site
    if not site.recursive_calls or not site.positive.any():
        return []
    return edits.drafts(list(_Guesses(edits).cases()))


class _Guesses:
    """Short lists of steps, base cases and tests, and the cheapest ways to put them together."""

    def __init__(self, edits: Edits) -> None:
        self.edits, self.site = edits, edits.site
        site, guards = edits.site, edits.guards
        self.count = site.effort.count(site.effort.count(COMBINATIONS))
        site.calls.work += costs.handling(10 * self.count)
        self.is_relation = site.function.kind == TRUTH
        self.matches = [each for each in edits.matches if each.invokes]
        entries = edits.matcher.of_kind(site.function.kind)
        invokes = site.bank.invokes[entries]
        self.bases: Priced = [(0.0, None)] if self.is_relation else self._values(entries[~invokes])
        self.steps = self._values(entries[invokes])
        self.steps += [(e.price / 2, e.expression) for e in self.matches if e.credit.max() > MAYBE]
        self.steps += [(CALL_BITS * (1.5 + n), call) for call, n in site.recursive_calls.items()]
        self.steps.sort(key=lambda each: each[0])
        # The test for the end holds on some of the smallest inputs, which are the extra columns.
        given, extra = (
            guards.holds[:, site.wanted != MISSING],
            guards.holds[:, site.wanted == MISSING],
        )
        self.ends = self._tests(extra.any(axis=1) & (given.mean(axis=1) < RARE))
        share = guards.holds[:, site.positive].mean(axis=1)
        telling = (share > RARE / 3) & (~given.all(axis=1) | guards.invokes)
        self.tests = self._tests(share > USUAL if self.is_relation else telling)

    def cases(self) -> Iterator[tuple[Case, ...]]:
        """A function that has cases keeps them. One that has none gets a base case and a step."""
        site, old = self.site, self.edits.cases
        steps, bases, tests = self.steps, self.bases, self.tests
        likely = [each.expression for each in self.matches]
        if site.number and not old:  # a helper may only pass an accumulator on
            likely += site.recursive_calls
        pairs = [[step, base] for step in likely for _, base in bases[:BASES]]
        for step, base in pairs + self._cheapest(steps, bases):
            yield Case((), step), *(old or [Case((), base)])
        for end, step, base in self._cheapest(self.ends, steps, bases):
            yield _guarded(end, base), *(old or [Case((), step)])
        for test, step, base in () if old else self._cheapest(tests, steps, bases):
            yield Case((), step), _guarded(test, base)
        if self.is_relation and not old:
            for end, test, step in self._cheapest(self.ends, tests, steps, times=2):
                yield _guarded(end, None), _guarded(test, step)
            return
        # Where a guarded step does not apply, the recursion either ends or goes on without it.
        onward = Case((), next(iter(site.recursive_calls)))
        guarded = [(case, base) for case in self._suggested() for _, base in bases[:BASES]]
        guarded += [
            (_guarded(t, step), base) for t, step, base in self._cheapest(tests, steps, bases)
        ]
        for case, base in guarded:
            later = old or [Case((), base)]
            yield case, *later
            yield case, onward, *later

    def _suggested(self) -> list[Case]:
        """Steps with the guards that the rows suggest."""
        own = [each for match in self.matches for each in self.edits.proposals[match.expression]]
        own = sorted([each for each in own if each.case.guards], key=lambda each: each.loss)
        return [each.case for each in own[: self.count // BASES]]

    def _values(self, entries: Ids) -> Priced:
        bank, entries = self.site.bank, entries[: self.count]
        return list(zip(bank.prices[entries].tolist(), map(bank.expression, entries)))

    def _tests(self, wanted: Flags) -> Priced:
        guards, tests = self.edits.guards, np.flatnonzero(wanted)[: self.count]
        return list(zip(guards.prices[tests].tolist(), map(guards.expression, tests)))

    def _cheapest(self, *lists: Priced, times: int = 1) -> list[list[Expression | None]]:
        choices = cheapest([[price for price, _ in own] for own in lists], times * self.count)
        return [[own[n][1] for own, n in zip(lists, choice)] for _, choice in choices]


def _guarded(test: Expression | None, value: Expression | None) -> Case:
    return Case((test,) if test else (), value)
