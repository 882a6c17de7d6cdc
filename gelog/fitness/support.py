"""Which of a program's clauses are rules, and which are patches that few examples need."""

from gelog.fitness.problem import Problem
from gelog.logic.programs import Clause, Program

SUPPORT = 2  # positives that need a clause, for each of its literals; a patch has fewer


def supported_clauses(program: Program, problem: Problem) -> list[Clause]:
    def positives(part: Program) -> int:
        return problem.counts(problem.engine.coverage(part)).tp

    whole = positives(program)
    return [
        clause
        for index, clause in enumerate(program.clauses)
        if whole - positives(program.splice(index)) >= SUPPORT * Program((clause,)).literals
    ]
