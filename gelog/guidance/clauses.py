"""From the archive's bodies to a program: which to take, and whether they cover what they seem to."""

import functools
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Words, to_flags, union
from gelog.fitness import costs
from gelog.fitness.measures import PaperFitness
from gelog.fitness.problem import Problem
from gelog.guidance.archive import Archive, Entry
from gelog.guidance.bodies import (
    body_of,
    body_size,
    clause_of,
    definition_size,
    helpers_of,
    variable_count,
)
from gelog.guidance.cover import Cover
from gelog.guidance.finders import Finders
from gelog.guidance.inlining import inlined
from gelog.guidance.sharing import Sharing
from gelog.guidance.simplify import simplified
from gelog.logic.programs import Clause, Program

# No trial of other values is on record for these.
FRESH_PRICES = (1, 16, 4, 2)  # of a negative, in positives: fresh covers take them in turn
MAX_CANDIDATES = 800


class ClauseChooser:
    """Builds programs from the archive. A body becomes a clause only when it is first chosen."""

    def __init__(self, problem: Problem, archive: Archive) -> None:
        self.problem, self.archive, self.language = problem, archive, problem.language
        self.finders = Finders()
        self._described = functools.lru_cache(500)(self._describe)

    def cover(
        self, clauses: Iterable[Clause], *, afresh: bool = False, price: float = 0
    ) -> Program:
        """The best program that adding, dropping and swapping reach from the clauses.

        With `afresh`, it starts from a greedy cover too. With the `price` of a negative, in
        positives, clauses are only added, while they pay.
        """
        self.archive.trim()
        entries = self.archive.entries
        start = list(dict.fromkeys(filter(None, map(self.remember, clauses))))
        while True:
            start = [key for key in start if key in entries and self._admitted(entries[key])]
            keys = list(dict.fromkeys(start + self._candidates()))
            cover = Cover(self.problem, *self._table(keys))
            starts = [cover.sharing.fitting(range(len(start)))]
            if afresh:
                self.archive.fresh_covers += 1
                starts.append(
                    cover.greedy(FRESH_PRICES[self.archive.fresh_covers % len(FRESH_PRICES)])
                )
            distinct = {tuple(sorted(each)): each for each in starts}.values()
            ends = [cover.greedy(price, starts[0])] if price else map(cover.improve, distinct)
            start = [keys[index] for index in min(ends, key=cover.cost)]
            if all(entries[key].clause for key in start):
                chosen = sorted((entries[key] for key in start), key=lambda e: -e.positives)
                return Program(tuple(filter(None, map(self._taken, chosen))))
            confirmed = [self.confirm(key) for key in start]
            start, afresh = list(dict.fromkeys(filter(None, confirmed))), False

    def remember(self, clause: Clause) -> bytes | None:
        """Archive a clause under its true coverage, and return that."""
        known = self._described(clause)
        self.problem.charge(costs.REMEMBERING)
        if known is None:
            return None
        key, entry = known
        entry = replace(entry, finder=self.finders.of(clause))
        self.archive.add(key, entry, self.language.target.arity)
        return key

    def confirm(self, key: bytes) -> bytes | None:
        """Replace a body by its simplest clause, under the coverage that the evaluator finds."""
        entry = self.archive.entries.get(key)
        if entry is None or entry.clause:
            return key
        del self.archive.entries[key]
        clause = clause_of(entry.body, self.language)
        if clause is None:
            return None
        clause = self.simplest(clause)
        self.finders.note(clause, entry.finder)
        return self.remember(clause)

    def simplest(self, clause: Clause) -> Clause:
        """The clause without the literals that change nothing on the examples."""
        covered = self.problem.fast.clause(clause)

        def as_good(simpler: Clause) -> bool:
            self.problem.charge(self.problem.clause_work(simpler))
            return self.problem.fast.clause(simpler) == covered

        return simplified(clause, self.language, as_good)

    def _taken(self, entry: Entry) -> Clause | None:
        """The entry's clause, as it goes into a program."""
        if entry.clause:
            self.finders.note(entry.clause, entry.finder)
        return entry.clause

    def _describe(self, clause: Clause) -> tuple[bytes, Entry] | None:
        if clause.recursive or not self.language.allows(clause):
            return None
        problem, clause = self.problem, inlined(clause, self.language)
        coverage = problem.fast.clause(clause)
        counts = problem.counts(coverage)
        if not counts.tp:
            return None
        body = body_of(clause)
        words = problem.layout.pack(to_flags(problem.counted(coverage), problem.size))
        return words.tobytes(), Entry(body, body_size(body), counts.tp, counts.fp, clause)

    def _table(self, keys: list[bytes]) -> tuple[Words, Sharing]:
        """The entries' coverage, and their sizes as the objective counts them."""
        matrix, sizes = self.archive.table(keys, self.problem.layout.words)
        bodies = [self.archive.entries[key].body for key in keys]
        if isinstance(self.problem.measure, PaperFitness):
            # A helper's size stands in for its variables, which are about as many.
            helpers = [sum(map(definition_size, helpers_of(body))) for body in bodies]
            own = [variable_count(body, self.language) for body in bodies]
            sizes = np.array(own, np.intp) + np.array(helpers, np.intp)
        return matrix, Sharing(self.language, bodies, sizes)

    def _admitted(self, entry: Entry) -> bool:
        return self.problem.admits(entry.positives, entry.negatives)

    def _candidates(self) -> list[bytes]:
        """The entries that could pay for themselves. Of too many, the purest and the most gainful."""
        problem, objective = self.problem, self.problem.measure
        keys, entries = list(self.archive.entries), list(self.archive.entries.values())
        problem.charge(costs.listing_archive(len(keys)))
        p = np.array([entry.positives for entry in entries], np.intp)
        n = np.array([entry.negatives for entry in entries], np.intp)
        if problem.weights is not None:
            problem.charge(costs.weighted_sums(len(keys) * problem.size))
            p, n = problem.tally(self.archive.table(keys, problem.layout.words)[0])
        useful = np.flatnonzero((p * objective.negatives > n * objective.positives) | (n == 0))
        if problem.clause_limits:
            useful = useful[[self._admitted(entries[index]) for index in useful.tolist()]]
        if len(useful) > MAX_CANDIDATES:
            purity = (p + 0.5) / (p + n + 1)
            gain = problem.residual(Program()).gain((p, n))
            halves = [np.argsort(-by[useful], kind="stable") for by in (purity, gain)]
            useful = useful[union([half[: MAX_CANDIDATES // 2] for half in halves])]
        return [keys[index] for index in useful.tolist()]
