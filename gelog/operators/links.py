"""Rules that complete a relation from the facts that the kb has of it, as in a knowledge graph."""

import itertools
from collections.abc import Iterator

import numpy as np

from gelog.coverage.bindings import solve
from gelog.guidance.bodies import Body, plain_head
from gelog.guidance.invention.steps import Move, moves_of
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Literal, Program
from gelog.operators.registry import Context, operator

PROVED = 12  # of the rules that the facts alone favour; it bounds the time in Prolog
MAX_ORDERS = 24  # of the head's arguments


@operator(
    "mutation", "guided", lambda each: each.extends_facts, plain_only=True, prior=4, essential=True
)
def link(context: Context, parent: Program) -> Program:
    """Adds rules that call the target's known facts: in another order, or along a path of two."""
    problem, language = context.guide.problem, context.language
    head, columns = plain_head(language), dict(enumerate(problem.fast.args))
    residual = problem.residual(Program())
    tally = residual.tally(problem.layout)

    def promise(clause: Clause) -> float:
        """It is an estimate, since here an example may lean on its own fact."""
        problem.charge(problem.clause_work(clause))
        holds = solve(problem.oracle, clause.body, columns, problem.size)[0]
        return float(np.round(residual.gain(tally(problem.layout.pack(holds))), 6))

    def fitness(program: Program) -> float:
        return problem.score(program).fitness

    clauses = [each for body in _bodies(language) if language.allows(each := Clause(head, body))]
    clauses = sorted(clauses, key=promise, reverse=True)[:PROVED]
    programs = []
    for program in dict.fromkeys([Program(), parent]):
        for clause in clauses:
            program = max(program, Program((*program.clauses, clause)), key=fitness)
        for index in reversed(range(len(program.clauses))):
            program = max(program, program.splice(index), key=fitness)
        programs.append(program)
    return max(programs, key=fitness)


def _bodies(language: Language) -> Iterator[Body]:
    target = language.target
    for order in itertools.islice(itertools.permutations(range(target.arity)), 1, MAX_ORDERS):
        yield (Literal(target, order),)
    if target.arity == 2:
        types = language.head.types
        own = [Move(target, False, types[0], types[1]), Move(target, True, types[1], types[0])]
        for first, second in itertools.product(own + moves_of(language), repeat=2):
            if first in own or second in own:
                yield first.literal(0, 2), second.literal(2, 1)
