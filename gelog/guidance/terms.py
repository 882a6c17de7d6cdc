"""From the archive's bodies and the columns' slopes to a weighted program."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from gelog.coverage.arrays import Flags
from gelog.fitness import costs
from gelog.fitness.gradients import Gradients
from gelog.fitness.terms import Feature, parts_of, sloped, term_size
from gelog.fitness.weighted import WeightedProblem
from gelog.guidance import stepwise
from gelog.guidance.archive import Archive
from gelog.guidance.bodies import Body, roots
from gelog.guidance.candidates import Candidate, given, quadratic
from gelog.guidance.clauses import ClauseChooser
from gelog.guidance.extensions import best_extensions
from gelog.guidance.prefixes import Prefixes
from gelog.guidance.slopes import MAX_LEVERAGE, Slopes
from gelog.logic.programs import Clause, Program

# These are judgements that keep a step cheap, and were not tuned.
RECENT = 200  # entries of the archive that are looked at: about the last few searches'
BODIES = 50  # of those, that are tried together with the program's terms
STEPS = 4  # terms that are brought in before the points are fitted again
OUT_OF_REACH = 1e12  # a size that no term could pay for


class TermChooser(ClauseChooser):
    """Improves the best weighted program so far, which the archive keeps.

    Terms are worth little apart from the others, so a parent's are offered to that program.
    """

    problem: WeightedProblem

    def __init__(self, problem: WeightedProblem, archive: Archive, prefixes: Prefixes) -> None:
        super().__init__(problem, archive)
        self._prefixes = prefixes
        self._slopes: Slopes | None = None

    def cover(
        self, clauses: Iterable[Clause], *, afresh: bool = False, price: float = 0
    ) -> Program:
        """The best program after a few more steps. With `afresh`, all the archive is looked at."""
        problem, archive = self.problem, self.archive
        archive.trim()
        program = archive.weighted or Program()
        offered = [c for c in dict.fromkeys(clauses) if c not in program.clauses]
        offered = [each for each in offered if problem.allows(each)]
        problem.charge_clauses(offered, ())
        residual = problem.residual(program)
        candidates = [
            *given(problem, Program((*program.clauses, *offered))),
            *self._archived(residual, len(archive.entries) if afresh else RECENT),
            *self._on_columns(program, residual),
        ]
        problem.charge(costs.newton_step(len(candidates), problem.size))
        model = quadratic(problem, program, residual, candidates, problem.fit(program).loss.penalty)
        now = list(range(1, len(program.clauses) + 1))
        # Far from the present points, the quadratic model may mislead.
        for steps in (STEPS, 1, 1, 0):
            chosen = stepwise.improve(model, now, problem.room, steps)
            problem.charge(costs.stepwise(steps, len(now), len(candidates)))
            if chosen == now:
                break
            terms = (candidates[index - 1].term() for index in chosen)
            rival = Program(tuple(dict.fromkeys(filter(None, terms))))
            if problem.bits(rival) < problem.fit(program).bits:
                program = rival
                break
            if steps == 1:
                model.sizes[[index for index in chosen if index not in now]] = OUT_OF_REACH
        archive.weighted = program
        return program

    def _archived(self, residual: Gradients, latest: int) -> list[Candidate]:
        """Of the latest entries, those that gain most by themselves."""
        problem, layout = self.problem, self.problem.layout
        keys = list(self.archive.entries)[-latest:]
        matrix, sizes = self.archive.table(keys, layout.words)
        problem.charge(costs.weighted_sums(len(keys) * problem.size))
        worth = residual.gain(residual.tally(layout)(matrix)) - residual.literal_bits * sizes
        best = np.argsort(-worth, kind="stable")[:BODIES].tolist()
        return [
            Candidate(
                values,
                term_size(self.archive.entries[keys[index]].body),
                partial(self._clause, keys[index]),
            )
            for index, values in zip(best, layout.unpack(matrix[best]))
        ]

    def _clause(self, key: bytes) -> Clause | None:
        entry = self.archive.entries.get(self.confirm(key) or b"")
        return self._if_allowed(self._taken(entry) if entry else None)

    def _on_columns(self, program: Program, residual: Gradients) -> Iterator[Candidate]:
        """New slopes, and the program's terms with one more condition."""
        table = self._prefixes.refinements(()) if roots(self.language) == [()] else None
        if table is None:
            return
        slopes = self._slopes = self._slopes or Slopes(self.problem, table)
        for slope in slopes.best(residual):
            if feature := slopes.feature(slope):
                yield Candidate(feature.values, slopes.size(slope), partial(slopes.term, slope))
        for term, whole, condition, holds in best_extensions(
            self.problem, table, program, residual
        ):
            feature = whole.only_where(holds)
            if feature and (whole.holds is None or splits_soundly(whole, holds)):
                literals = table.conditions.literals(condition)
                size = term_size(term.body + literals)
                yield Candidate(feature.values, size, partial(self._extended, term, literals))

    def _extended(self, term: Clause, literals: Body) -> Clause | None:
        clause, variable = parts_of(term)
        longer = Clause(clause.head, clause.body + literals)
        if variable is not None:
            return self._if_allowed(sloped(longer, variable).renumbered())
        finished = self.language.finish(longer)
        return self._if_allowed(finished and self.simplest(finished))

    def _if_allowed(self, term: Clause | None) -> Clause | None:
        return term if term and self.problem.allows(term) else None


def splits_soundly(slope: Feature, condition: Flags) -> bool:
    """Neither side may hang on a few rows, or the condition would only excuse some outliers."""
    sides = slope.only_where(condition), slope.only_where(~condition)
    return all(side is not None and side.leverage <= MAX_LEVERAGE for side in sides)
