"""The guided operators' view of a problem: they search into the archive, and cover from it."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from gelog.coverage.arrays import Flags, to_flags, union
from gelog.fitness.problem import Problem
from gelog.guidance import beam
from gelog.guidance.archive import MAX_PREFIXES, Archive, Entry
from gelog.guidance.bitsets import Layout, RowBits
from gelog.guidance.bodies import (
    Body,
    body_of,
    body_size,
    clause_of,
    plain_head,
    relabelled,
    roots,
    within_limits,
)
from gelog.guidance.conditions import MAX_COLUMN_COST
from gelog.guidance.cover import Cover
from gelog.guidance.refinements import Refinements, max_rows, refinements_of
from gelog.guidance.simplify import simplified
from gelog.logic.canonical import canonical
from gelog.logic.modes import OUTPUT
from gelog.logic.programs import Clause, Program

FRESH_PRICES = (1, 2, 4, 8)
MAX_SINGLES = 60
MAX_CANDIDATES = 800


class Guide:
    def __init__(self, problem: Problem, archive: Archive) -> None:
        self.problem, self.archive = problem, archive
        self.language = problem.language
        self.arity = self.language.target.arity
        self.layout = Layout(problem.positives, problem.negatives)
        self._described = functools.lru_cache(500)(self._describe)
        # Bodies are checked when they are chosen, unless many would fail.
        self._strict = OUTPUT in self.language.head.marks or bool(self.language.veto)

    def uncovered(self, program: Program) -> Flags:
        """The positives that the program does not prove."""
        left = ~to_flags(self.problem.fast.coverage(program).proved, self.problem.size)
        left[self.problem.positives :] = False
        return left

    def refinements(self, prefix: Body) -> Refinements | None:
        refinements = refinements_of(self.problem, prefix)
        if prefix not in self.archive.visited:
            self.archive.visited.append(prefix)
            self.problem.charge(len(prefix) * (50 + self.problem.size / 40))
            self.problem.charge(refinements.conditions.work if refinements else 0)
        self.problem.charge(50)
        return refinements

    def extensions(
        self, refinements: Refinements, example: int | None = None
    ) -> list[tuple[float, Body]]:
        """The prefixes with one more generator, true of the example if one is given, and their costs."""
        found = []
        for literals, rows, origins in refinements.conditions.generators:
            if rows <= max_rows(self.problem) and (example is None or example in origins):
                prefix = tuple(dict.fromkeys(refinements.prefix + literals))
                if within_limits(prefix, self.language):
                    reached = np.count_nonzero(np.bincount(origins)[: self.problem.positives])
                    cost = len(prefix) + abs(math.log2(rows / self.problem.size)) / 4
                    cost += math.log2(self.problem.positives / reached) / 2
                    found.append((round(cost, 6), relabelled(prefix, self.arity, self.arity)))
        self.problem.charge(40 * len(found))
        return found

    def next_prefix(self) -> Refinements | None:
        """The simplest prefix that has not been explored, if any is left."""
        archive = self.archive
        if archive.frontier is None:
            archive.frontier = [(0.0, root) for root in roots(self.language)]
        while archive.frontier:
            refinements = self.refinements(archive.frontier.pop(0)[1])
            if refinements:
                queued = set(archive.queued)
                for cost, prefix in sorted(self.extensions(refinements), key=lambda pair: pair[0]):
                    form = canonical(Clause(plain_head(self.language), prefix))
                    if form not in queued and len(archive.queued) < MAX_PREFIXES:
                        queued.add(form)
                        archive.queued.append(form)
                        archive.frontier.append((cost, prefix))
                archive.frontier.sort(key=lambda pair: pair[0])
                return refinements
        return None

    def deep_refinements(self) -> Refinements | None:
        """Once in a search: the first root with long chains, which no single step would reward."""
        if self.archive.deepened:
            return None
        general = roots(self.language)
        refinements = self.refinements(general[0]) if general else None
        self.archive.deepened = True
        if refinements is None or all(
            each.cost != MAX_COLUMN_COST for each in refinements.conditions.columns
        ):
            return None
        deep = refinements_of(self.problem, refinements.prefix, deep=True)
        self.problem.charge(deep.conditions.work if deep else 0)
        return deep

    def refine(self, refinements: Refinements, focus: Flags, seed: int | None = None) -> None:
        """Archive good clauses that extend the refinements's prefix."""
        conditions = refinements.conditions
        options = beam.Options(conditions.matrix, conditions.sizes, conditions.literals)
        self._search(refinements.row_bits, refinements.prefix, options, focus, seed)

    def archive_singles(self, refinements: Refinements) -> None:
        """Archive the prefix with each of its most telling conditions, for `conjoin` to combine."""
        row_bits, conditions = refinements.row_bits, refinements.conditions
        p, n = row_bits.layout.counts(row_bits.covered(conditions.matrix))
        worth = beam.gain(self.problem, p, n, self.problem.positives) - conditions.sizes
        found = []
        for index in np.argsort(-worth, kind="stable")[:MAX_SINGLES].tolist():
            body = tuple(dict.fromkeys(refinements.prefix + conditions.literals(index)))
            if within_limits(body, self.language):
                found.append(beam.Found(body, body_size(body), conditions.matrix[index]))
        self._store(row_bits, found)

    def conjoin(self, focus: Flags, seed: int | None = None) -> None:
        """Archive good conjunctions of archived bodies."""
        keys = list(self.archive.entries)
        bodies = [entry.body for entry in self.archive.entries.values()]
        matrix, sizes = self.archive.table(keys, self.layout.words)
        options = beam.Options(
            matrix, sizes - 1, lambda i: relabelled(bodies[i], self.arity, 256 * (i + 1))
        )
        self._search(
            RowBits(np.arange(self.problem.size), self.problem.positives), (), options, focus, seed
        )

    def promising(self, focus: Flags, count: int) -> list[Clause]:
        """The archived clauses that gain most on the positives in focus."""
        keys = list(self.archive.entries)
        matrix, sizes = self.archive.table(keys, self.layout.words)
        p, n = self.layout.counts(matrix, self.layout.pack(focus))
        worth = (
            beam.gain(self.problem, p, n, int(focus.sum()))
            - sizes * self.problem.length.literal_bits
        )
        best = np.argsort(-worth, kind="stable")[:count].tolist()
        self.problem.charge(100 * count + matrix.size / 200)
        head = plain_head(self.language)
        bodies = (
            Clause(head, self.archive.entries[keys[index]].body) for index in best if p[index]
        )
        return [clause for clause in map(self.language.arrange, bodies) if clause]

    def remember(self, clause: Clause) -> bytes | None:
        """Archive a clause under its true coverage, and return that."""
        known = self._described(clause)
        self.problem.charge(20)
        if known:
            self.archive.add(*known)
        return known and known[0]

    def _describe(self, clause: Clause) -> tuple[bytes, Entry] | None:
        if clause.recursive or not self.language.allows(clause):
            return None
        coverage = self.problem.fast.clause(clause)
        counts = self.problem.counts(coverage)
        if not counts.tp:
            return None
        positives, body = self.problem.positives, body_of(clause)
        counted = coverage.proved | coverage.doubtful >> positives << positives
        words = self.layout.pack(to_flags(counted, self.problem.size))
        return words.tobytes(), Entry(body, body_size(body), counts.tp, counts.fp, clause)

    def cover(
        self, clauses: Iterable[Clause], *, afresh: bool = False, price: float = 0
    ) -> Program:
        """The best program that adding, dropping and swapping reach from the clauses.

        With the `price` of a negative, in positives, clauses are only added, while they pay.
        """
        self.archive.trim()
        entries = self.archive.entries
        start = list(dict.fromkeys(filter(None, map(self.remember, clauses))))
        while True:
            start = [key for key in start if key in entries and self._admitted(entries[key])]
            keys = list(dict.fromkeys(start + self._candidates()))
            cover = Cover(self.problem, self.layout, *self.archive.table(keys, self.layout.words))
            starts = [list(range(min(len(start), self.language.limits.max_clauses)))]
            starts += map(cover.greedy, FRESH_PRICES if afresh else ())
            distinct = {tuple(sorted(each)): each for each in starts}.values()
            ends = [cover.greedy(price, starts[0])] if price else map(cover.improve, distinct)
            start = [keys[index] for index in min(ends, key=cover.bits)]
            if all(entries[key].clause for key in start):
                chosen = sorted((entries[key] for key in start), key=lambda e: -e.positives)
                return Program(tuple(entry.clause for entry in chosen if entry.clause))
            confirmed = [self._confirm(key) for key in start]
            start, afresh = list(dict.fromkeys(filter(None, confirmed))), False

    def _admitted(self, entry: Entry) -> bool:
        return self.problem.admits(entry.positives, entry.negatives)

    def _candidates(self) -> list[bytes]:
        """The entries that could pay for themselves, the purest first if there are too many."""
        keys, entries = list(self.archive.entries), list(self.archive.entries.values())
        self.problem.charge(50 + len(keys) / 2)
        p = np.array([entry.positives for entry in entries], np.intp)
        n = np.array([entry.negatives for entry in entries], np.intp)
        purity = (p + 0.5) / (p + n + 1)
        useful = np.flatnonzero(
            (p * self.problem.negatives > n * self.problem.positives) | (n == 0)
        )
        if self.problem.clause_limits:
            useful = useful[[self._admitted(entries[index]) for index in useful.tolist()]]
        if len(useful) > MAX_CANDIDATES:
            worth = beam.gain(self.problem, p, n, self.problem.positives)
            halves = [np.argsort(-by[useful], kind="stable") for by in (purity, worth)]
            useful = useful[union([half[: MAX_CANDIDATES // 2] for half in halves])]
        return [keys[index] for index in useful.tolist()]

    def _confirm(self, key: bytes) -> bytes | None:
        """Replace a body by its simplest clause, under the coverage that the evaluator finds."""
        entry = self.archive.entries.get(key)
        if entry is None or entry.clause:
            return key
        del self.archive.entries[key]
        clause = clause_of(entry.body, self.language)
        if clause is None:
            return None
        covered = self.problem.fast.clause(clause)

        def as_good(simpler: Clause) -> bool:
            self.problem.charge(self.problem.clause_work(simpler))
            return self.problem.fast.clause(simpler) == covered

        return self.remember(simplified(clause, self.language, as_good))

    def _search(
        self, row_bits: RowBits, prefix: Body, options: beam.Options, focus: Flags, seed: int | None
    ) -> None:
        own = focus[row_bits.examples]
        if own.any():
            seeds = None if seed is None else row_bits.layout.pack(row_bits.examples == seed)
            wanted, words = int(focus.sum()), row_bits.layout.pack(own)
            self._store(
                row_bits,
                list(beam.search(self.problem, row_bits, prefix, options, words, wanted, seeds)),
            )

    def _store(self, row_bits: RowBits, found: list[beam.Found]) -> None:
        if self._strict:
            self.problem.charge(80 * len(found))
            found = [each for each in found if clause_of(each.body, self.language)]
        if found:
            words = row_bits.covered(np.array([each.rows for each in found]))
            p, n = row_bits.layout.counts(words)
            if len(row_bits.examples) < self.problem.size:
                flags = np.zeros((len(found), self.problem.size), bool)
                flags[:, row_bits.examples] = row_bits.layout.unpack(words)
                words = self.layout.pack(flags)
            for each, covered, *counts in zip(found, words, p.tolist(), n.tolist()):
                self.archive.add(covered.tobytes(), Entry(each.body, each.size, *counts))
            self.problem.charge(80 + len(found) * (3 + self.problem.size / 500))
