"""Rids the winning program of conditions that always hold.

The guided operators simplify what they build, but a search may end on a program that a blind
operator made, or that the user gave it to start from.
"""

from msgspec.structs import replace

from gelog.coverage.oracle import Runaway
from gelog.evolution.population import Individual
from gelog.fitness.problem import Problem
from gelog.guidance.simplify import simplified
from gelog.logic.programs import Clause, Program


def pruned(problem: Problem, best: Individual) -> Individual:
    """Without the literals that change no clause's coverage, unless that is less fit."""
    if best.program.has_recursion:  # a guard may be what makes its proofs end
        return best
    program = Program(tuple(_pruned(problem, clause) for clause in best.program.clauses))
    if program == best.program:
        return best
    score = problem.judge(program)
    if score.counts != best.counts or score.fitness < best.fitness:
        return best
    return replace(best, program=program, fitness=score.fitness)


def _pruned(problem: Problem, clause: Clause) -> Clause:
    covered = problem.fast.clause(clause)

    def as_good(simpler: Clause) -> bool:
        try:
            return problem.fast.clause(simpler) == covered
        except Runaway:  # the literal kept another from inputs on which it does not finish
            return False

    return simplified(clause, problem.language, as_good)
