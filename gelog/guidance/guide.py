"""The guided operators' view of a problem: they search into the archive, and cover from it."""

from collections.abc import Callable, Iterable
from random import Random

import numpy as np

from gelog.fitness import costs
from gelog.fitness.objective import Residual
from gelog.fitness.problem import Problem
from gelog.guidance import beam
from gelog.guidance.archive import Archive, Entry
from gelog.guidance.bitsets import RowBits
from gelog.guidance.bodies import Body, clause_of
from gelog.guidance.clauses import ClauseChooser
from gelog.guidance.covering import covering
from gelog.guidance.edits.library import Library
from gelog.guidance.prefixes import Prefixes
from gelog.guidance.refinements import Refinements
from gelog.logic.modes import OUTPUT
from gelog.logic.programs import Clause, Program

ROUNDS = 8  # of covering, for one child


class Guide:
    """Holds the library of the edits, runs beam searches, and archives the clauses that they find.

    `prefixes` says where to search, and `chooser` makes programs of the archived bodies.
    """

    def __init__(self, problem: Problem, archive: Archive) -> None:
        self.problem, self.archive = problem, archive
        self.language, self.layout = problem.language, problem.layout
        self.arity = self.language.target.arity
        self.prefixes = Prefixes(problem, archive)
        self.chooser = ClauseChooser(problem, archive)
        self._library: Library | None = None
        self.finders = self.chooser.finders
        # Bodies are checked against the bias when they are chosen, unless many would fail.
        self._check_early = OUTPUT in self.language.head.marks or bool(self.language.veto)

    def library(self, random: Random) -> Library:
        if self._library is None:
            self._library = Library.of(self.problem, self.archive.library, random)
        return self._library

    def residual(self, program: Program) -> Residual:
        return self.problem.residual(program)

    def refinements(self, prefix: Body) -> Refinements | None:
        return self.prefixes.refinements(prefix)

    def next_prefix(self) -> Refinements | None:
        return self.prefixes.next()

    def remember(self, clause: Clause) -> bytes | None:
        return self.chooser.remember(clause)

    def cover(
        self, clauses: Iterable[Clause], *, afresh: bool = False, price: float = 0
    ) -> Program:
        return self.chooser.cover(clauses, afresh=afresh, price=price)

    def covering(
        self,
        program: Program,
        search: Callable[[Residual], None],
        *,
        first: Residual | None = None,
        rounds: int | None = None,
    ) -> Program:
        """Search for what the program leaves and cover, again and again while it changes."""

        def choose(program: Program) -> Program:
            return self.cover(program.clauses)

        return covering(program, self.residual, search, choose, rounds or ROUNDS, first)

    def refine(self, refinements: Refinements, residual: Residual) -> None:
        """Archive good bodies that extend a prefix."""
        table, row_bits = refinements.conditions, refinements.row_bits
        if residual.wanted[row_bits.examples].any():
            options = beam.Options(table.matrix, table.sizes, table.literals, refinements.unpacked)
            found = beam.search(self.problem, row_bits, refinements.prefix, options, residual)
            self._store(row_bits, list(found))

    def _store(self, row_bits: RowBits, found: list[beam.Found]) -> None:
        if self._check_early:
            self.problem.charge(costs.CHECKING_BODY * len(found))
            found = [each for each in found if clause_of(each.body, self.language)]
        if not found:
            return
        words = row_bits.covered(np.array([each.rows for each in found]))
        p, n = row_bits.layout.counts(words)
        if len(row_bits.examples) < self.problem.size:
            flags = np.zeros((len(found), self.problem.size), bool)
            flags[:, row_bits.examples] = row_bits.layout.unpack(words)
            words = self.layout.pack(flags)
        for each, covered, positives, negatives in zip(found, words, p.tolist(), n.tolist()):
            entry = Entry(each.body, each.size, positives, negatives, finder=self.finders.operator)
            self.archive.add(covered.tobytes(), entry, self.arity)
        self.problem.charge(costs.archiving(len(found), self.problem.size))
