"""Targets that may be functions, which are judged by their first answers.

Positives that give each input one output do not show that the target is a function: so may a few
of a list's members. A program is therefore read as a function or as a relation, and a function that
fits stands above every relation.
"""

import functools
from typing import NamedTuple

import numpy as np

from gelog.bias.functions import output_test
from gelog.coverage.arrays import Flags
from gelog.coverage.oracle import Oracle
from gelog.coverage.plain import define, doing, proof_limit
from gelog.fitness.confusion import Confusion
from gelog.fitness.objective import LOWEST
from gelog.fitness.priors import CHOICE_BITS, Priors, output_bits
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.prolog.functions import first_outputs
from gelog.task.examples import Examples

NOTHING, BEST_RELATION, HIGHEST = 50.0, 75.0, 100.0  # fitness
FITS = 0.75  # of the positives, if no negatives are given: a few labels may be wrong
SAMPLE = 100  # positives from which the priors are taken


class Reading(NamedTuple):
    """What a program is worth, read as a function or else as a relation."""

    fitness: float
    counts: Confusion
    is_function: bool


def saves_bits(fitness: float) -> bool:
    """Whether a function of this fitness is shorter than the outputs that it explains."""
    return NOTHING < fitness < BEST_RELATION or fitness > (BEST_RELATION + HIGHEST) / 2


class FunctionObjective:
    """Says how a program is to be read, and what it is worth then.

    As a function, it is worth the bits that it saves over writing the outputs down.
    """

    def __init__(
        self, oracle: Oracle, language: Language, examples: Examples, presumed: bool, size: float
    ) -> None:
        """The `examples` have their positives first. `size` weighs a program's price."""
        self.oracle, self.language, self.size = oracle, language, size
        self.presumed = presumed  # the negatives only stand in, and a function needs none
        self.positives = examples[: examples.positives]
        self.given = self.positives if presumed else examples
        self._sample = self.positives.args[:: len(self.positives) // SAMPLE + 1]
        outputs = language.outputs
        self.inputs = [n for n in range(language.target.arity) if n not in outputs]
        given = list(map(",".join, self._sample[:, self.inputs].tolist()))
        self.output_bits = sum(output_bits(given, self._sample[:, n].tolist()) for n in outputs)
        self._holds_an_output = output_test(self.positives, outputs)
        # Pairs alone, with predicates that compute, are the usual way to ask for a function.
        self.expected = language.function_expected

    @functools.cached_property
    def priors(self) -> Priors:
        return Priors(self.oracle, self.language, self._sample.tolist())

    def asks_prolog(self, counts: Confusion) -> bool:
        """Whether the first answers of a program with these counts could change its worth."""
        return bool(counts.tp) and (self.expected or not counts.errors)

    def read(self, program: Program, counts: Confusion, fitness: float) -> Reading:
        """From the program's counts and fitness as a relation."""
        relation = Reading(_below_functions(fitness), counts, False)
        forced = self.language.must_be_function
        if self.expected and self._spells_an_output(program):
            return relation._replace(fitness=LOWEST, is_function=forced)
        if not self.asks_prolog(counts):
            return relation._replace(is_function=forced)
        if not (self.expected or self.is_single_valued(program)):
            return relation
        agrees, positives = self.agreement(program), len(self.positives)
        right, wrong = int(agrees[:positives].sum()), int(agrees[positives:].sum())
        own = Confusion(right, positives - right, counts.tn + counts.fp - wrong, wrong)
        unexplained = self.output_bits * positives
        bits = self.size * self.priors.price(program) + self.output_bits * own.errors
        worth = unexplained / (unexplained + bits + self._overlap_bits(program))
        if own.errors and not self.expected:
            return relation
        # Several plain clauses that each compute an output are cases, and the first one counts.
        cases = len(program.clauses) > 1 and not program.has_recursion
        # A program that is no shorter than the outputs may fit them by chance. An exact one gets
        # more room, unless it has cases, of which there are very many to choose from.
        room = unexplained if own.errors or cases else 2 * unexplained
        if right >= FITS * positives and bits < room:
            return Reading(BEST_RELATION + (HIGHEST - BEST_RELATION) * worth, own, True)
        if self.expected and (forced or cases or right == counts.tp):
            return Reading(_below_functions(HIGHEST * worth), own, True)
        return relation

    def _spells_an_output(self, program: Program) -> bool:
        literals = (each for clause in program.all_clauses for each in (clause.head, *clause.body))
        constants = (arg for each in literals for arg in each.args if isinstance(arg, str))
        return any(map(self._holds_an_output, constants))

    def _overlap_bits(self, program: Program) -> float:
        """A program that needs the order of its clauses pays more than their guards would cost."""
        clauses = len(program.all_clauses)
        return 0.0 if clauses == 1 or self.is_single_valued(program) else CHOICE_BITS * clauses

    def agreement(self, program: Program) -> Flags:
        """The given examples for whose inputs the program's first answer is the example's."""
        key = self, program
        known: Flags | None = self.oracle.cache.get(key)
        if known is None:
            prolog, language = self.oracle.prolog, self.language
            module = define(prolog, language.target, program, language.tabled(program))
            limit, goals = proof_limit(program, self.oracle.limit), self.given.goals()
            max_doubts = 1 if program.has_recursion else len(goals)
            found = first_outputs(
                prolog, module, goals, language.outputs, limit, doing(program), max_doubts
            )
            known = np.zeros(len(goals), bool)
            known[: len(found)] = [each.agrees for each in found]
            self.oracle.cache.put(key, known, known.nbytes + 200 * program.literals)
        return known

    def is_single_valued(self, program: Program) -> bool:
        """Whether it gives no input of a sample more than one output."""
        prolog, language = self.oracle.prolog, self.language
        if language.tabled(program):  # a graph is seldom a function
            return False
        key = self, program, "single"
        known: bool | None = self.oracle.cache.get(key)
        if known is None:
            module = define(prolog, language.target, program, tabled=False)
            keys = [",".join(row) for row in self._sample[:, self.inputs].tolist()]
            limit = self.oracle.limit
            counts = prolog.answers(language.target, self.inputs, keys, limit, 1, module).counts
            known = set(counts) <= {0, 1}
            self.oracle.cache.put(key, known, 200 * program.literals)
        return known


def _below_functions(fitness: float) -> float:
    """A fitness of up to 100, moved below that of any function that fits."""
    return min(fitness, (NOTHING + fitness) / 2)
