"""One edit of a draft, from the choice of its site to the best drafts that came of it."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from gelog.coverage.arrays import Flags, Floats
from gelog.guidance.values import plans
from gelog.guidance.values.comparing import Trial
from gelog.guidance.values.deriving import Answers, derive
from gelog.guidance.values.descents import accumulates
from gelog.guidance.values.edits import Edits
from gelog.guidance.values.expressions import TRUTH, callees, recurses
from gelog.guidance.values.guessing import guesses
from gelog.guidance.values.library import small_recursions
from gelog.guidance.values.pool import FIRST_WORK, LIBRARY, MAIN, Member, Pool, Visit
from gelog.guidance.values.running import DIFFERS, SILENT, Outcomes, Row, right
from gelog.guidance.values.sites import Effort, Site
from gelog.guidance.values.workspace import Workspace, columns_of

ROWS, RELATION_ROWS = 20, 48  # of a bank; one bit of answer tells less than a term
PLAIN_ROWS = 10  # if it is to go deep
SCREENING_ROWS = 4
BANK_SHARE = 0.05  # of the work that a lineage has had without progress
STUCK_WORK = 500_000
OTHERWISE = 0.3  # how often a later edit of a draft makes one of its choices the other way


class Edit:
    """Its `steps` fill `members` and `plans`. They depend on nothing but its arguments."""

    def __init__(self, space: Workspace, pool: Pool, visit: Visit) -> None:
        lineage = pool.lineages[visit.lineage]
        member = lineage.members[visit.member]
        self.space, self.draft, self.visits = space, member.draft, member.visits
        self.lineage, self.random, self.library = visit.lineage, Random(visit.seed), pool.library
        # The work doubles with each edit of the draft. It starts higher where others are stuck.
        self.growth = 4.0 ** (self.visits + (visit.lineage == LIBRARY))
        self.bank_work = FIRST_WORK / 3 * self.growth
        if visit.lineage >= MAIN:
            self.growth = 2.0**self.visits * (1 + lineage.idle // STUCK_WORK)
            self.bank_work = 2.0**self.visits * (FIRST_WORK / 2 + BANK_SHARE * lineage.idle)
        self.recursions = pool.recursions
        self.proof = member.proof if recurses(member.draft) else 0.0
        self.examples = space.examples()
        self.members: list[Member] = []
        self.plans: list[plans.Plan] = []

    def steps(self) -> Iterator[None]:
        space, language, planned = self.space, self.space.language, self.lineage > MAIN
        if self.lineage == LIBRARY:
            breadth = self.growth**0.4
            self.recursions = yield from small_recursions(space, breadth, self.random)
            if not self.recursions:
                return
        # What a draft that is mostly right lacks may show only within larger examples.
        derived = planned or self._otherwise() or self.random.random() < self.proof**2
        rows, outcomes = self._rows(derived)
        unfilled = {n for n, each in enumerate(self.draft) if n and not each.cases}
        if unfilled - {row.function for row in rows}:
            return  # the examples tell nothing of the plan's helper
        site, unanswered = self._site(rows, outcomes)
        if self.lineage == LIBRARY or (self.growth > 1 and self.random.random() < 0.5):
            count = None if self.lineage == LIBRARY else site.effort.count(8)
            site.library = self.library + self.recursions[:count]
        yield from site.grow_with_recursion() if self._recurses(site) else site.grow()
        builds = any(
            e.kind == site.function.kind and accumulates(site, e.place)
            for e in site.function.inputs
        )
        if planned and not self.visits and not site.function.cases and not builds:
            # If the examples unfold, that is tried before any dearer search.
            self.plans = [e for e in plans.unfoldings(site) if e.price <= -plans.EVIDENCE_BITS]
            if self.plans:
                return
        edits = Edits(site, unanswered)
        yield
        mending = [row for row, wrong in zip(site.rows, site.open) if wrong and row.positive]
        negatives = [row for row in site.rows if not row.positive and site.function.kind == TRUTH]
        mending = mending[:: len(mending) // SCREENING_ROWS or 1]
        first = Trial(space, mending[:SCREENING_ROWS] + negatives[:SCREENING_ROWS], [])
        blind = yield from first.screened(guesses(edits), site.effort.count(8))
        drafts = yield from Trial(space, site.rows, []).best(
            edits.guided() + blind, site.effort.count(3)
        )
        more = rows[len(self.examples) :] if planned else []
        self.members = Trial(space, self.examples, more).members(drafts, site.number)
        yield
        if language.may_recurse and not site.library:
            first_edit = self.visits <= (not site.function.cases)
            wrong = float(np.mean(~right(outcomes, rows)))
            self.plans = plans.plans_at(site, edits, first_edit, wrong)

    def _otherwise(self) -> bool:
        return self.growth > 1 and self.random.random() < OTHERWISE

    def _rows(self, derived: bool) -> tuple[list[Row], Outcomes]:
        runner, rows = self.space.runner, self.examples
        (outcomes,) = runner.outcomes([self.draft], rows)
        if not derived or not self.draft[0].cases:
            return rows, outcomes
        answers = Answers(self.space, self.draft, rows, self._trusted(rows, outcomes))
        found = derive(self.space, answers, rows)
        # A plan whose rows contradict each other gets none, and so is edited no further.
        refuted = len(found.contradicted) > max(len(found.confirmed) / 2, 2)
        more = [e for e in found.rows if e.wanted and not (refuted and not self.draft[-1].cases)]
        return rows + more, np.concatenate([outcomes, runner.outcomes([self.draft], more)[0]])

    def _site(self, rows: list[Row], outcomes: Outcomes) -> tuple[Site, Flags]:
        """Mostly the newest helper that has wrong rows, since its callers wait for it."""
        wrong = ~right(outcomes, rows)
        functions = [row.function for row, is_wrong in zip(rows, wrong) if is_wrong]
        if functions and not self._otherwise():
            number = max(functions)
        else:
            number = self.random.choice(sorted({row.function for row in rows}))
        own = self._sample(rows, number, wrong)
        # One new case may also do the work of several old ones.
        afresh = not wrong[own].any() or self._otherwise()
        effort = Effort(self.bank_work, self.growth**0.4)
        answers = Answers(self.space, self.draft, rows, self._trusted(rows, outcomes))
        site = Site(answers, [rows[n] for n in own], wrong[own] | afresh, effort, self.random)
        return site, outcomes[own] == SILENT

    def _sample(self, rows: list[Row], number: int, wrong: Flags) -> list[int]:
        """Of the wrong rows and of the right ones, the smallest and some others. Smallest first."""
        count = PLAIN_ROWS if self.lineage < MAIN else ROWS
        if self.space.few_answers or self.draft[number].kind == TRUTH:
            count = RELATION_ROWS
        own = [n for n, row in enumerate(rows) if row.function == number]
        sizes = dict(zip(own, self._sizes([rows[n] for n in own]).tolist()))
        own.sort(key=sizes.__getitem__)
        chosen = [n for n in own if wrong[n]][: count // 3]
        chosen += [n for n in own if not wrong[n]][: count // 4]
        others = [n for n in own if n not in chosen]
        chosen += self.random.sample(others, min(count - len(chosen), len(others)))
        return sorted(chosen, key=sizes.__getitem__)

    def _recurses(self, site: Site) -> bool:
        """A helper is tried both ways: first without, if it serves one step of a recursion."""
        if self.lineage < MAIN or not self.space.language.may_recurse:
            return False
        if not any(map(self.space.inverses.descends, site.function.input_kinds)):
            # Recursion may still follow facts or a computed step, and only MAIN tries that.
            return self.lineage == MAIN and not (site.function.cases and self.visits % 2)
        if self.lineage == MAIN:
            return True
        serves_a_step = any(
            {caller, site.number} <= callees(case) and each.kind != site.function.kind
            for caller, each in enumerate(self.draft[: site.number])
            for case in each.cases
        )
        return bool(site.function.cases) or serves_a_step == bool(self.visits % 2)

    def _trusted(self, rows: Sequence[Row], outcomes: Outcomes) -> dict[int, float]:
        """For each function, the size of the inputs at which its wrong answers begin."""
        if self._otherwise():
            return dict.fromkeys(range(len(self.draft)), self.random.choice([0, np.inf]))
        trusted, chance = {}, self.random.uniform(0.4, 1)
        for number in range(len(self.draft)):
            own = [n for n, row in enumerate(rows) if row.function == number and row.positive]
            own = [n for n in own if outcomes[n] != SILENT]
            # One that is mostly right may lack just a case, and so err on inputs of any size.
            if DIFFERS in outcomes[own] and np.mean(outcomes[own] != DIFFERS) ** 2 < chance:
                sizes = self._sizes([rows[n] for n in own])
                order = np.argsort(sizes, kind="stable")
                wrong = np.append(outcomes[own][order] == DIFFERS, True)
                # A lone mistake may be a wrong label.
                begins = [n for n in np.flatnonzero(wrong[:-1]) if wrong[n + 1 : n + 4].any()]
                trusted[number] = float(sizes[order[begins[0]]]) if begins else np.inf
        return trusted

    def _sizes(self, rows: list[Row]) -> Floats:
        sizes: Floats = self.space.calls.sizes(columns_of(rows)).sum(axis=0)
        return sizes
