"""A run that starts from a theory of the user's gives back one that is no worse."""

from pathlib import Path

from gelog.errors import GelogError
from gelog.evolution.population import Individual
from gelog.fitness.problem import Problem
from gelog.prolog.session import CUT_SHORT

# Of each label. With no error on so many, the rate of each kind of error is below 3% at 95%
# confidence (the rule of three).
CONVINCING = 100


def check_proofs_end(problem: Problem, path: Path) -> None:
    """The search has no use for a recursive program that is cut short on any example."""
    given = problem.language.given
    if given and given.program.recursive:
        cut = problem.prover.outcomes(given.program, max_cut=1) == CUT_SHORT
        if cut.any():
            raise GelogError(
                f"{path}: the proof of {problem.examples[cut].goals()[0][:200]} does not end within "
                f"{problem.oracle.limit:,} inferences. Mend the theory, give it a `:- table`, or "
                "raise evaluation.inferences."
            )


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
