"""The guided operators' view of a problem: they search into the archive, and cover from it."""

from collections.abc import Callable, Iterable

import numpy as np

from gelog.coverage.arrays import Flags
from gelog.fitness import costs
from gelog.fitness.objective import Residual
from gelog.fitness.problem import Problem
from gelog.guidance import beam
from gelog.guidance.archive import Archive, Entry
from gelog.guidance.bitsets import RowBits
from gelog.guidance.bodies import Body, body_size, clause_of, plain_head, relabelled, within_limits
from gelog.guidance.clauses import ClauseChooser
from gelog.guidance.covering import covering
from gelog.guidance.prefixes import Prefixes
from gelog.guidance.refinements import Refinements
from gelog.logic.fresh import fresh_variables
from gelog.logic.modes import OUTPUT
from gelog.logic.programs import Clause, Program

# No trial of other values is on record for these.
MAX_SINGLES = 60
ROUNDS = 8  # of covering, for one child


class Guide:
    """Runs beam searches and archives what they find.

    `prefixes` says where to search, and `chooser` makes programs of the archived bodies.
    """

    def __init__(self, problem: Problem, archive: Archive) -> None:
        self.problem, self.archive = problem, archive
        self.language, self.layout = problem.language, problem.layout
        self.arity = self.language.target.arity
        self.prefixes = Prefixes(problem, archive)
        self.chooser, self._rounds = ClauseChooser(problem, archive), ROUNDS
        self.leader: Program | None = None  # the best program so far, if a search keeps one
        self.finders = self.chooser.finders
        # Bodies are checked against the bias when they are chosen, unless many would fail.
        self._check_early = OUTPUT in self.language.head.marks or bool(self.language.veto)

    def residual(self, program: Program) -> Residual:
        return self.problem.residual(program)

    def uncovered(self, program: Program) -> Flags:
        """The examples that the program has yet to explain."""
        return self.residual(program).wanted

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
        price: float = 0,
    ) -> Program:
        """Search for what the program leaves and cover, again and again while it changes."""

        def choose(program: Program) -> Program:
            return self.cover(program.clauses, price=price)

        return covering(program, self.residual, search, choose, rounds or self._rounds, first)

    def refine(self, refinements: Refinements, residual: Residual, seed: int | None = None) -> None:
        """Archive good bodies that extend a prefix. All cover the `seed` example."""
        table = refinements.conditions
        families = refinements.families if residual.varied else None
        options = beam.Options(
            table.matrix, table.sizes, table.literals, refinements.unpacked, families
        )
        self._search(refinements.row_bits, refinements.prefix, options, residual, seed)

    def archive_singles(self, refinements: Refinements) -> None:
        """Archive the prefix with each of its most telling conditions, for `conjoin` to combine."""
        row_bits, conditions = refinements.row_bits, refinements.conditions
        residual = self.residual(Program())
        tally = residual.tally(row_bits.layout, row_bits.examples)
        worth = residual.gain(tally(row_bits.covered(conditions.matrix))) - conditions.sizes
        found = []
        for index in np.argsort(-worth, kind="stable")[:MAX_SINGLES].tolist():
            body = tuple(dict.fromkeys(refinements.prefix + conditions.literals(index)))
            if within_limits(body, self.language):
                found.append(beam.Found(body, body_size(body), conditions.matrix[index]))
        self._store(row_bits, found)

    def conjoin(self, residual: Residual, seed: int | None = None) -> None:
        """Archive good conjunctions of archived bodies."""
        bodies = [entry.body for entry in self.archive.entries.values()]
        matrix, sizes = self.archive.table(list(self.archive.entries), self.layout.words)

        def literals(index: int) -> Body:
            return relabelled(bodies[index], self.arity, fresh_variables(member=index))

        one_row_each = RowBits(np.arange(self.problem.size), self.problem.positives)
        headless = beam.Options(matrix, sizes - 1, literals)
        self._search(one_row_each, (), headless, residual, seed)

    def promising(self, residual: Residual, count: int) -> list[Clause]:
        """The archived clauses that explain most of a residual."""
        entries = list(self.archive.entries.values())
        matrix, sizes = self.archive.table(list(self.archive.entries), self.layout.words)
        totals = residual.tally(self.layout)(matrix)
        worth = residual.gain(totals) - sizes * residual.literal_bits
        best = np.argsort(-worth, kind="stable")[:count].tolist()
        self.problem.charge(costs.ranking_archive(count, matrix.size))
        head = plain_head(self.language)
        clauses = (Clause(head, entries[index].body) for index in best if totals[0][index])
        return [clause for clause in map(self.language.arrange, clauses) if clause]

    def _search(
        self,
        row_bits: RowBits,
        prefix: Body,
        options: beam.Options,
        residual: Residual,
        seed: int | None,
    ) -> None:
        if residual.wanted[row_bits.examples].any():
            found = beam.search(self.problem, row_bits, prefix, options, residual, seed)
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
