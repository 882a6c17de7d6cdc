"""Where to search: the prefixes, which are bodies that bring new variables for conditions to test."""

import math
from random import Random

import numpy as np

from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.archive import MAX_PREFIXES, Archive
from gelog.guidance.bodies import Body, plain_head, relabelled, roots, within_limits
from gelog.guidance.conditions import MAX_COLUMN_COST
from gelog.guidance.refinements import Refinements, max_rows, refinements_of
from gelog.logic.canonical import canonical
from gelog.logic.programs import Clause

# What a prefix's complexity gains, in literals. No trial of other values is on record.
PER_DOUBLING_OF_ROWS = 0.25  # or halving, from one row for each example
PER_HALVING_OF_POSITIVES = 0.5


class Prefixes:
    """Walks the prefixes from the simplest. How far it has come is kept in the archive."""

    def __init__(self, problem: Problem, archive: Archive) -> None:
        self.problem, self.archive, self.language = problem, archive, problem.language

    def refinements(self, prefix: Body) -> Refinements | None:
        """A prefix's table of conditions. It is paid for once, whatever the cache holds."""
        refinements = refinements_of(self.problem, prefix)
        if prefix not in self.archive.visited:
            self.archive.visited.append(prefix)
            self.problem.charge(costs.bindings(len(prefix), self.problem.size))
            self.problem.charge(refinements.conditions.work if refinements else 0)
        self.problem.charge(costs.PREFIX_LOOKUP)
        return refinements

    def extensions(self, refinements: Refinements) -> list[tuple[float, Body]]:
        """The prefixes with one more generator, each after its complexity."""
        problem, arity, found = self.problem, self.language.target.arity, []
        wanted = problem.positives
        for literals, rows, origins in refinements.conditions.generators:
            if rows <= max_rows(problem):
                prefix = tuple(dict.fromkeys(refinements.prefix + literals))
                if within_limits(prefix, self.language):
                    reached = np.count_nonzero(np.bincount(origins)[:wanted])
                    complexity = (
                        len(prefix)
                        + PER_DOUBLING_OF_ROWS * abs(math.log2(rows / problem.size))
                        + PER_HALVING_OF_POSITIVES * math.log2(wanted / reached)
                    )
                    found.append((round(complexity, 6), relabelled(prefix, arity)))
        problem.charge(costs.EXTENSION * len(found))
        return found

    def next(self) -> Refinements | None:
        """The simplest prefix that has not been explored, if any is left."""
        archive = self.archive
        if archive.frontier is None:
            archive.frontier = [(0.0, root) for root in roots(self.language)]
        while archive.frontier:
            refinements = self.refinements(archive.frontier.pop(0)[1])
            if refinements:
                queued = set(archive.queued)
                extensions = sorted(self.extensions(refinements), key=lambda pair: pair[0])
                for complexity, prefix in extensions:
                    form = canonical(Clause(plain_head(self.language), prefix))
                    if form not in queued and len(archive.queued) < MAX_PREFIXES:
                        queued.add(form)
                        archive.queued.append(form)
                        archive.frontier.append((complexity, prefix))
                archive.frontier.sort(key=lambda pair: pair[0])
                return refinements
        return None

    def again(self, random: Random) -> Refinements | None:
        """One that has been explored before."""
        return (
            self.refinements(random.choice(self.archive.visited)) if self.archive.visited else None
        )

    def deep(self) -> Refinements | None:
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
