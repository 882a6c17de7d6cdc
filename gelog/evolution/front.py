"""The program with the fewest errors at each size, which shows what size buys."""

from collections.abc import Iterator

from gelog.coverage.engine import Coverage
from gelog.evolution.population import Individual, State
from gelog.fitness.objective import LOWEST
from gelog.fitness.problem import Problem
from gelog.guidance.guide import Guide
from gelog.logic.programs import Program


def offer(front: dict[int, Individual], individual: Individual) -> None:
    rival = front.get(size := individual.program.literals)
    if individual.fitness > LOWEST and (
        not rival or individual.counts.errors < rival.counts.errors
    ):
        front[size] = individual


def abridgements(whole: Individual, problem: Problem) -> Iterator[Individual]:
    """Its best clause, then with the clause that adds most, and so on. A search leaps past these."""
    if whole.program.recursive or whole.fitness <= LOWEST:
        return
    if problem.function and problem.function.expected:  # its clauses count only in their order
        return
    left = {each: problem.engine.coverage(Program((each,))) for each in whole.program.clauses}
    program, covered = Program(), Coverage(0)
    while len(left) > 1:
        joined = {clause: covered.then(own) for clause, own in left.items()}
        clause = min(joined, key=lambda each: problem.counts(joined[each]).errors)
        del left[clause]
        program, covered = Program((*program.clauses, clause)), joined[clause]
        counts = problem.counts(covered)
        yield Individual(whole.number, program, problem.fitness(covered, program), counts)


def extend(state: State, problem: Problem) -> None:
    """Offer the best program with more of the archive's clauses, though they do not pay."""
    best = state.best
    if best is None or not best.counts.errors or best.program.recursive or best.is_function:
        return
    program = Guide(problem, state.archive).cover(best.program.clauses, price=1)
    fitness, counts, is_function = problem.judge(program)
    if fitness <= best.fitness and not is_function:
        whole = Individual(best.number, program, fitness, counts)
        for each in (whole, *abridgements(whole, problem)):
            if each.fitness <= best.fitness:
                offer(state.front, each)
