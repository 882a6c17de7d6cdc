"""From a term's body to a clause that the language allows, and the sign that its points may have."""

from collections.abc import Mapping

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.coverage.oracle import Runaway
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import plain_head
from gelog.guidance.simplify import simplified
from gelog.logic.programs import Clause, Literal, Predicate
from gelog.scorecard.monotone import direction
from gelog.scorecard.terms import Slope, Term, values_of
from gelog.task.tables.schema import Schema

_CELL = -1  # the variable in a test for an empty cell, which no other literal has


def empty_cells(problem: Problem, schema: Schema) -> list[tuple[Literal, Floats]]:
    """The test that a cell is empty, for each column that has such cells, and where it holds."""
    found, head = [], plain_head(problem.language)
    for column in schema.main.spoken:
        predicate = Predicate(column.predicate, 2)
        if predicate in problem.language.modes and column.kind not in ("link", "text"):
            known = values_of(problem, Clause(head, (Literal(predicate, (0, 1)),)), None)
            if known is not None and not known.all():
                found.append((Literal(predicate, (0, _CELL), negated=True), 1 - known))
    return found


class Clauses:
    """`monotone` is 1 for a column whose effect must rise with it, and -1 for one that must fall."""

    def __init__(self, problem: Problem, monotone: Mapping[Predicate, int]) -> None:
        self._problem, self._monotone = problem, monotone
        self._made: dict[object, tuple[Clause, Slope | None] | None] = {}

    def of(self, term: Term) -> tuple[Clause, Slope | None] | None:
        """With the slope in the clause's own variables. None if the language has no such clause."""
        if term.written:
            return term.written, term.slope
        if (key := (term.body, term.slope)) not in self._made:
            self._made[key] = self._make(term)
        return self._made[key]

    def direction(self, term: Term) -> int | None:
        """The sign that its points must have: 1, -1, 0 for either, or None if it may have none."""
        found = self.of(term)
        if found is None or not self._monotone:
            return found and 0
        return direction(*found, self._monotone)

    def plainest(self, term: Term) -> tuple[Clause, Slope | None]:
        """Without the literals that change nothing on the examples."""
        found = self.of(term)
        assert found
        clause, slope = found
        if slope or term.written or (term.tests == 1 and term.extensible):
            return found
        covered, sign = self._problem.fast.clause(clause), direction(*found, self._monotone)

        def as_good(simpler: Clause) -> bool:
            try:
                same = self._problem.fast.clause(simpler) == covered
            except Runaway:  # the literal kept another from inputs on which it does not finish
                return False
            return same and direction(simpler, None, self._monotone) in (0, sign)

        return simplified(clause, self._problem.language, as_good), None

    def _make(self, term: Term) -> tuple[Clause, Slope | None] | None:
        problem, language = self._problem, self._problem.language
        empty = tuple(each for each in term.body if _CELL in each.args)
        clause = Clause(plain_head(language), tuple(e for e in term.body if e not in empty))
        if problem.clause_limits:  # the bias's demands are about the label that it mostly covers
            sides = [
                int(np.count_nonzero(each)) for each in np.split(term.values, [problem.positives])
            ]
            if not problem.admits(max(sides), min(sides)):
                return None
        if term.slope:
            place = clause.variables.index(term.slope.variable)
            clause = clause.renumbered()
            return (
                (clause, term.slope._replace(variable=place)) if language.allows(clause) else None
            )
        finished = language.finish(clause) if clause.body or not empty else clause
        if finished is None:
            return None
        return Clause(finished.head, empty + finished.body).renumbered(), None
