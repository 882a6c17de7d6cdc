"""Which of a program's clauses are rules, and which are patches that few examples need."""

from gelog.fitness.measures import pins
from gelog.fitness.problem import Problem
from gelog.logic.programs import Clause, Program, size_of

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


def may_be_patchwork(program: Program) -> bool:
    """Whether it has several clauses and a constant, with which to single out a few examples."""
    return len(program.clauses) > 1 and any(
        pins(clause.body, clause.head.args) or size_of(clause.body) > len(clause.body)
        for clause in program.clauses
    )
