"""Compares drafts by running them: on a few rows, then on a site's, and the best on all."""

from collections.abc import Generator, Iterator
from typing import TypeAlias

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.fitness import function_costs as costs
from gelog.fitness.functions import FITS
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.expressions import (
    Case,
    Draft,
    callees,
    invocations,
    recurses,
    subexpressions,
    with_cases,
)
from gelog.guidance.values.pool import Member
from gelog.guidance.values.running import AGREES, DIFFERS, Outcomes, Row, right
from gelog.guidance.values.workspace import BASE_BITS, Workspace, evidence

DRAFTS_AT_ONCE = 100
# Against 1 for a right answer. A wrong one is worse than none, since recursive calls pass it on.
WRONG_ANSWER, FALSE_POSITIVE = 0.1, 2.0
DERIVED = 0.5  # the weight of a derived row, which may be wrong
LEAN_WEIGHT = 0.6  # of its price, that a case must gain to stay in a lean draft
PRICE_WEIGHTS = 0.1, 0.7  # for the drafts that are furthest along, and for the barest

Chosen: TypeAlias = Generator[None, None, list[Draft]]  # it yields to let the caller pause


class Trial:
    """Some rows, the given ones first, and what it is worth in bits to get them right."""

    def __init__(self, space: Workspace, given: list[Row], derived: list[Row]) -> None:
        self.space, self.given, self.rows = space, given, given + derived
        # The last rows to be derived are the smallest.
        weights = np.concatenate([evidence(given), DERIVED * evidence(derived[::-1])[::-1]])
        positive = np.array([each.positive for each in self.rows], bool)
        self._agreeing = np.where(positive, weights, -FALSE_POSITIVE * weights)
        self._differing = -WRONG_ANSWER * weights * positive

    def screened(self, drafts: list[Draft], count: int) -> Chosen:
        """Those that get most rows right, and of equals the first."""
        hits: list[int] = []
        for outcomes in self._batches(drafts):
            answers = (outcomes == AGREES).any(axis=1)
            hits += (right(outcomes, self.rows).sum(axis=1) * answers).tolist()
            yield
        return [
            drafts[n] for n in sorted(range(len(hits)), key=lambda n: -hits[n])[:count] if hits[n]
        ]

    def best(self, drafts: list[Draft], count: int) -> Chosen:
        """Those that gain most for their price, and of those that behave alike the cheapest."""
        gains: list[float] = []
        behaviours: list[bytes] = []
        for outcomes in self._batches(drafts):
            gains += self._gains(outcomes).tolist()
            behaviours += [each.tobytes() for each in outcomes]
            yield
        prices = {n: self.space.price(each) for n, each in enumerate(drafts) if gains[n] > 0}
        self.space.calls.work += costs.handling(len(drafts))
        chosen: list[Draft] = []
        for weight in PRICE_WEIGHTS:
            distinct: dict[tuple[bytes, bool], Draft] = {}
            for _, n in sorted((weight * price - gains[n], n) for n, price in prices.items()):
                distinct.setdefault((behaviours[n], recurses(drafts[n])), drafts[n])
            chosen += [each for each in distinct.values() if each not in chosen][:count]
        return chosen

    def members(self, drafts: list[Draft], edited: int) -> list[Member]:
        """The drafts that gain anything, of which the best and the exact ones are pruned."""
        outcomes = self.space.runner.outcomes(drafts, self.rows)
        gains, members = self._gains(outcomes), list[Member]()
        positives = sum(each.positive for each in self.given)
        wanted = np.array([each.positive and each.function == edited for each in self.rows])
        found: list[tuple[Draft, Outcomes]] = []
        for n in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)].tolist():
            draft, own = drafts[n], outcomes[n]
            if right(own[: len(self.given)], self.given).all():
                for number in dict.fromkeys([edited, *range(len(draft))]):
                    draft, own = self._pruned(draft, own, number)
            elif not found:
                draft, own = self._pruned(draft, own, edited)
                found += self._lean(draft, own, edited)
            found.append((draft, own))
        for draft, own in found:
            errors = int(np.count_nonzero(~right(own[: len(self.given)], self.given)))
            price, bits = self.space.price(draft), float(self._gains(own))
            solved = float(np.sum(own[wanted] == AGREES) / (np.sum(wanted) + 1))
            share = max(1 - errors / positives, 0.0)
            members.append(Member(draft, price, own.tobytes(), bits, errors, share, solved))
        return members

    def _batches(self, drafts: list[Draft]) -> Iterator[Outcomes]:
        for start in range(0, len(drafts) if self.rows else 0, DRAFTS_AT_ONCE):
            yield self.space.runner.outcomes(drafts[start : start + DRAFTS_AT_ONCE], self.rows)

    def _gains(self, outcomes: Outcomes) -> Floats:
        gains = (outcomes == AGREES) @ self._agreeing + (outcomes == DIFFERS) @ self._differing
        rounded: Floats = gains.round(6)  # so that equal gains tie on every machine
        return rounded

    def _lean(self, draft: Draft, own: Outcomes, edited: int) -> list[tuple[Draft, Outcomes]]:
        """Without the dear cases that gain little. They hide the rows that a better case is for."""
        cases, space = draft[edited].cases, self.space
        dear = [
            e for e in cases if space.case_price(e) > BASE_BITS + CALL_BITS and _may_go(e, edited)
        ]
        others = [with_cases(draft, edited, *(e for e in cases if e != case)) for case in dear]
        gains = self._gains(own) - self._gains(space.runner.outcomes(others, self.rows))
        poor = [e for e, gain in zip(dear, gains) if gain < LEAN_WEIGHT * space.case_price(e)]
        if len(poor) in (0, len(cases)):
            return []
        lean = with_cases(draft, edited, *(each for each in cases if each not in poor))
        (outcomes,) = space.runner.outcomes([lean], self.rows)
        return [(lean, outcomes)] if self._gains(outcomes) > 0 else []

    def _pruned(self, draft: Draft, own: Outcomes, edited: int) -> tuple[Draft, Outcomes]:
        """Without the cases and guards that gain nothing, and if it is nearly right the calls too."""
        hoists = right(own, self.rows).mean() > FITS
        while shorter := [*_shortened(draft, edited), *(_hoisted(draft, edited) if hoists else ())]:
            outcomes = self.space.runner.outcomes(shorter, self.rows)
            gains = self._gains(outcomes)
            fine = np.flatnonzero(gains >= self._gains(own)).tolist()
            if not fine:
                break
            best = min(fine, key=lambda n: self.space.price(shorter[n]) - gains[n])
            draft, own = shorter[best], outcomes[best]
        return draft, own


def _may_go(case: Case, number: int) -> bool:
    """A case that calls a later helper stays, since that helper may not be finished."""
    return max(callees(case), default=0) <= number


def _shortened(draft: Draft, number: int) -> Iterator[Draft]:
    cases = draft[number].cases
    for n, case in enumerate(cases):
        if len(cases) > 1 and _may_go(case, number):
            yield with_cases(draft, number, *cases[:n], *cases[n + 1 :])
        for place in range(len(case.guards)):
            shorter = Case(case.guards[:place] + case.guards[place + 1 :], case.value)
            yield with_cases(draft, number, *cases[:n], shorter, *cases[n + 1 :])


def _hoisted(draft: Draft, number: int) -> Iterator[Draft]:
    """With a call in one case replaced by something within it."""
    cases = draft[number].cases
    for n, case in enumerate(cases):
        for outer in dict.fromkeys(subexpressions(*case.expressions)):
            if any(call.function > number for call in invocations(outer)):
                continue
            for inner in dict.fromkeys(subexpressions(outer)):
                if inner != outer and inner.kind == outer.kind:
                    shorter = case.replaced(outer, inner)
                    yield with_cases(draft, number, *cases[:n], shorter, *cases[n + 1 :])
