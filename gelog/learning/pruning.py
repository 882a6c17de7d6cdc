"""Rids the winning program of conditions that always hold, and of clauses that only patch another.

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
    """Without the literals and clauses that the program can spare, unless that is less fit."""
    if best.program.has_recursion:  # a guard may be what makes its proofs end
        return best
    best = _without_idle_literals(problem, best)
    for clause in best.program.clauses:
        if clause in best.program.clauses:
            best = _with_wider(problem, best, clause)
    return best


def without_idle_clauses(problem: Problem, best: Individual) -> Individual:
    """Without the clauses on which no example's answer depends, such as those that never hold."""
    given = problem.language.given
    for index in reversed(range(len(best.program.clauses))):
        if len(best.program.clauses) < 2 or (given and best.program == given.program):
            break
        shorter = best.program.splice(index)
        fitness, counts, is_function = problem.judge(shorter)
        as_right = counts.tp >= best.counts.tp and counts.fp <= best.counts.fp
        if as_right and fitness >= best.fitness and is_function == best.is_function:
            best = replace(best, program=shorter, fitness=fitness, counts=counts)
    return best


def _with_wider(problem: Problem, best: Individual, clause: Clause) -> Individual:
    """Drop the clause's literals that keep out no negative, if it then does another's work too."""
    clauses = best.program.clauses
    if len(clauses) < 2 or not problem.negatives:
        return best
    wrong = problem.counts(problem.fast.clause(clause)).fp

    def as_good(simpler: Clause) -> bool:
        try:
            coverage = problem.fast.clause(simpler)
        except Runaway:
            return False
        return not coverage.doubtful and problem.counts(coverage).fp <= wrong

    wider = simplified(clause, problem.language, as_good)
    outside = ~problem.fast.clause(wider).proved
    needed = [c for c in clauses if c == clause or problem.fast.clause(c).proved & outside]
    if len(needed) == len(clauses):
        return best
    program = Program(tuple(wider if c == clause else c for c in needed))
    score = problem.judge(program)
    if score.counts.errors > best.counts.errors or score.fitness <= best.fitness:
        return best
    return replace(best, program=program, fitness=score.fitness, counts=score.counts)


def _without_idle_literals(problem: Problem, best: Individual) -> Individual:
    program = Program(tuple(plainest(problem, clause) for clause in best.program.clauses))
    if program == best.program:
        return best
    score = problem.judge(program)
    if score.counts != best.counts or score.fitness < best.fitness:
        return best
    return replace(best, program=program, fitness=score.fitness)


def plainest(problem: Problem, clause: Clause) -> Clause:
    """Without the literals that do not change its coverage."""
    covered = problem.fast.clause(clause)

    def as_good(simpler: Clause) -> bool:
        try:
            return problem.fast.clause(simpler) == covered
        except Runaway:  # the literal kept another from inputs on which it does not finish
            return False

    return simplified(clause, problem.language, as_good)
