"""A run that starts from a theory of the user's gives back one that is no worse."""

from pathlib import Path

import numpy as np

from gelog.coverage.oracle import MAX_CUT_SHORT
from gelog.errors import GelogError
from gelog.evolution.population import Individual
from gelog.fitness.problem import Problem
from gelog.logic.naming import shown
from gelog.logic.programs import Predicate, Program, helpers_in
from gelog.prolog.session import CUT_SHORT

# Of each label. With no error on so many, the rate of each kind of error is below 3% at 95%
# confidence (the rule of three).
CONVINCING = 100


def check_proofs_end(problem: Problem, path: Path) -> None:
    """The search has no use for a program with recursion that is cut short on any example.

    Nor has it for one whose own calls are cut short on many.
    """
    given = problem.language.given
    if not given or not (given.program.recursive or given.program.helpers or given.modes):
        return
    program = given.program
    too_many = 1 if program.has_recursion else min(MAX_CUT_SHORT, problem.size)
    cut = np.flatnonzero(problem.prover.outcomes(program, max_cut=too_many) == CUT_SHORT)
    if len(cut) < too_many:
        return
    goal, suspects = problem.examples[cut[:1]].goals()[0][:200], _suspects(problem, program, cut[0])
    raise GelogError(
        f"{path}: the proof of {goal} does not end within {problem.oracle.limit:,} inferences"
        + (f", in a clause that calls {', '.join(map(shown, suspects))}" if suspects else "")
        + ". Mend the theory, give it a `:- table`, or raise evaluation.inferences."
    )


def _suspects(problem: Problem, program: Program, example: int) -> list[Predicate]:
    """The helpers of the first clause that is cut short on an example: the recursive ones, if any."""
    clauses = program.clauses
    if not program.recursive:
        alone = (problem.prover.outcomes(Program((c,)), np.array([example])) for c in clauses)
        clauses = next(((c,) for c, found in zip(clauses, alone) if CUT_SHORT in found), clauses)
    helpers = helpers_in(clauses)
    return [each for each in helpers if each.definition and each.definition.recursive] or helpers


def found_or_given(problem: Problem, found: Individual) -> Individual:
    """The search counts a program's size against it, which is unfair to one that was never fitted.

    So the given program yields only to one with fewer errors, or to a fitter one with as few if
    the examples are many: on a few, a shorter program may be right by chance.
    """
    given = problem.language.given
    if given is None or not given.program.clauses:
        return found
    counts = problem.counts(problem.engine.coverage(given.program))
    convincing = min(problem.positives, problem.negatives) >= CONVINCING
    if found.counts.errors < counts.errors or (found.counts.errors == counts.errors and convincing):
        return found
    if found.program == given.program or not counts.tp:
        return found
    return Individual(0, given.program, problem.score(given.program).fitness, counts)
