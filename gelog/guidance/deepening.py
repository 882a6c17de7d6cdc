"""A longer search for pure clauses, for clean labels that no convincing program fits yet.

A unary predicate that may be called with nothing bound, such as `four(X)`, brings a constant. Such
constants crowd the tables and make patches easy. Here they only test what other literals bring.

Each condition brings variables of its own, so a conjunction may pass `max_vars` although it could
do with fewer. The beam is therefore let past that limit, and variables are merged afterwards.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from gelog.coverage.arrays import Flags, to_flags
from gelog.fitness.measures import pins
from gelog.fitness.support import supported_clauses
from gelog.fitness.uncovered import PureUncovered
from gelog.guidance import beam
from gelog.guidance.archive import Archive
from gelog.guidance.bodies import Body, clause_of, relabelled
from gelog.guidance.guide import Guide
from gelog.guidance.prefixes import Prefixes
from gelog.guidance.refinements import Refinements
from gelog.guidance.simplify import simplified
from gelog.logic.language import Language
from gelog.logic.modes import INPUT, OUTPUT
from gelog.logic.programs import Clause, Program

# These are judgements, tried on the tasks of benchmarks/exact.py.
TURN = 600_000  # work, for one child
SPARE_VARIABLES = 3
PER_HALVING_OF_NEGATIVES = 0.5  # literals that a prefix's complexity loses
NARROWER = 2  # times fewer rows, for a condition to join a prefix
TRIED = 4  # of a beam's pure bodies, for one that fits the limits


class Deepener:
    """Covers the positives with pure clauses, from one prefix after another."""

    def __init__(self, guide: Guide) -> None:
        self.guide, self.problem, self.language = guide, guide.problem, guide.language
        limits = self.language.limits
        looser = replace(limits, max_vars=limits.max_vars + SPARE_VARIABLES)
        self._wide = replace(self.language, limits=looser)
        guide.archive.general = guide.archive.general or Archive()
        general = self.problem.with_language(_with_unary_tests(self.language))
        self._prefixes = Prefixes(general, guide.archive.general, PER_HALVING_OF_NEGATIVES)

    def child(self, parent: Program) -> Program:
        """The best program after a search for rivals to the parent's impure or patchy clauses."""
        guide, problem = self.guide, self.problem
        best = guide.cover(parent.clauses)
        until = problem.work + TURN
        for refinements in self._tables():
            for options in self._choices(refinements):
                kept = tuple(filter(self._is_pure, supported_clauses(best, problem)))
                found = self._pure_cover(refinements, options, Program(kept), best)
                rival = guide.cover([*kept, *found]) if found else best
                best = max(best, rival, key=lambda each: problem.score(each).fitness)
            if problem.work >= until:
                break
        return guide.cover(best.clauses, afresh=True)

    def _tables(self) -> Iterator[Refinements]:
        """The prefixes that it has not tried. A crowded one is followed by a narrower form."""
        while refinements := self._paid(self._prefixes.next):
            yield refinements
            if refinements.conditions.crowded and (body := _narrowed(refinements)):
                prefix = relabelled(body, self.language.target.arity)
                if narrower := self._paid(partial(self._prefixes.refinements, prefix)):
                    yield narrower

    def _paid(self, build: Callable[[], Refinements | None]) -> Refinements | None:
        """Build a table in the other language, whose problem counts its own work."""
        general = self._prefixes.problem
        general.work = self.problem.work
        refinements = build()
        self.problem.work = general.work
        return refinements

    def _choices(self, refinements: Refinements) -> Iterator[beam.Options]:
        """The conditions that pin no variable to a constant, since patches do; and then all."""
        table, head = refinements.conditions, range(self.language.target.arity)
        free = [n for n in range(len(table.sizes)) if not pins(table.literals(n), head)]
        if 0 < len(free) < len(table.sizes):
            yield beam.Options(
                table.matrix[free], table.sizes[free], lambda n: table.literals(free[n])
            )
        yield beam.Options(table.matrix, table.sizes, table.literals, refinements.unpacked)

    def _pure_cover(
        self, refinements: Refinements, options: beam.Options, kept: Program, best: Program
    ) -> list[Clause]:
        """Pure clauses for the positives that are left, while they could replace the best's."""
        problem, found = self.problem, list[Clause]()
        wanted, affordable = self.guide.uncovered(kept), problem.bits(best)
        spent = kept.literals
        while wanted.any() and (clause := self._pure_clause(refinements, options, wanted)):
            found.append(clause)
            before = int(wanted.sum())
            wanted = wanted & ~to_flags(problem.fast.clause(clause).proved, problem.size)
            left, literals = int(wanted.sum()), 1 + len(clause.body)
            spent += literals
            # The rest would take at least as many literals for each positive.
            needed = spent + literals * left / max(before - left, 1)
            if left == before or needed * problem.length.literal_bits > affordable:
                break
        return found

    def _pure_clause(
        self, refinements: Refinements, options: beam.Options, wanted: Flags
    ) -> Clause | None:
        """The pure clause that gains most. If the beam meets none, it keeps to one positive."""
        examples = refinements.row_bits.examples
        reached = examples[wanted[examples]].tolist()
        if not reached:
            return None
        for seed in (None, *dict.fromkeys([reached[0], reached[-1]])):
            for body in self._pure_bodies(refinements, options, wanted, seed)[:TRIED]:
                clause = clause_of(body, self._wide)
                if clause and (fitted := self._squeezed(self._simplest(clause))):
                    self.guide.remember(fitted)
                    return fitted
        return None

    def _pure_bodies(
        self, refinements: Refinements, options: beam.Options, wanted: Flags, seed: int | None
    ) -> list[Body]:
        """Those that one beam search finds, the best first. They may have too many variables."""
        problem, row_bits = self.problem, refinements.row_bits
        wide, bits = problem.with_language(self._wide), problem.length.literal_bits
        residual = PureUncovered(wanted, problem.positives, bits, problem.weights)
        found = list(beam.search(wide, row_bits, refinements.prefix, options, residual, seed))
        problem.work = wide.work
        covered = row_bits.covered(np.array([each.rows for each in found]))
        p, n = residual.tally(row_bits.layout, row_bits.examples)(covered)
        worth = residual.gain((p, n)) - residual.literal_bits * np.array([f.size for f in found])
        return [found[at].body for at in np.argsort(-worth, kind="stable") if p[at] and not n[at]]

    def _simplest(self, clause: Clause) -> Clause:
        return simplified(clause, self._wide, partial(self._covers_alike, clause))

    def _covers_alike(self, clause: Clause, other: Clause) -> bool:
        problem = self.problem
        problem.charge(problem.clause_work(other))
        return problem.fast.clause(other) == problem.fast.clause(clause)

    def _squeezed(self, clause: Clause) -> Clause | None:
        """The clause within the limits, if merging variables gets it there and loses no example."""
        if self.language.allows(clause):
            return clause
        uses = [arg for literal in clause.body for arg in literal.args]
        own = [each for each in clause.variables if each not in clause.head.args]
        lone = [each for each in own if uses.count(each) == 1]
        for old, new in itertools.product(lone, own):
            merged = self._wide.finish(clause.substitute({old: new})) if old != new else None
            if merged and self._covers_alike(clause, merged):
                return self._squeezed(merged)
        return None

    def _is_pure(self, clause: Clause) -> bool:
        return not self.problem.counts(self.problem.fast.clause(clause)).fp


def _narrowed(refinements: Refinements) -> Body | None:
    """The prefix with the smallest condition that keeps its positives on far fewer rows.

    It may reject no negative, so no beam would take it. But fewer rows afford more lookahead.
    """
    row_bits, conditions = refinements.row_bits, refinements.conditions
    positives, _ = row_bits.layout.counts(row_bits.covered(conditions.matrix))
    everyone, _ = row_bits.layout.counts(row_bits.covered(row_bits.everything[None]))
    rows = np.bitwise_count(conditions.matrix).sum(axis=1)
    fitting = np.flatnonzero((positives == everyone) & (rows * NARROWER <= row_bits.rows))
    if not len(fitting):
        return None
    best = fitting[np.lexsort((rows[fitting], conditions.sizes[fitting]))[0]]
    literals = conditions.literals(int(best))
    return tuple(dict.fromkeys(refinements.prefix + literals))


def _with_unary_tests(language: Language) -> Language:
    unary = {each for each in language.standalone if each.arity == 1}
    body = [
        structs.replace(mode, marks=INPUT)
        if mode.predicate in unary and mode.marks == OUTPUT
        else mode
        for mode in language.body
    ]
    return replace(language, body=tuple(body), standalone=language.standalone - unary)
