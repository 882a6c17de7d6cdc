"""What a search has to show when its best program is a function."""

from collections.abc import Sequence

from msgspec.structs import replace

from gelog.evolution.population import Individual, State
from gelog.fitness.confusion import Confusion
from gelog.fitness.functions import NOTHING, saves_bits
from gelog.fitness.problem import Problem
from gelog.learning import verdict
from gelog.learning.checkpoint import Learned, Tradeoff
from gelog.logic.printing import program_text
from gelog.logic.programs import Program
from gelog.model.model import RuleSet
from gelog.settings import Settings


def is_result(problem: Problem, best: Individual) -> bool:
    """Where a function is expected, finding nothing is finding no function."""
    if problem.function is None:
        return False
    return best.is_function or (problem.function.expected and best.fitness <= NOTHING)


def result(
    problem: Problem, states: Sequence[State], best: Individual, settings: Settings, reason: str
) -> tuple[Learned, Individual]:
    assert problem.function
    if best.fitness <= NOTHING and best.counts.errors:
        best = Individual(0, Program(), 0.0, Confusion(0, problem.positives, problem.negatives))

    def counts(each: Individual) -> Confusion:
        """Presumed negatives served only the relations that it competed with."""
        assert problem.function
        return Confusion(*each.counts[:2]) if problem.function.presumed else each.counts

    rivals = [e for state in states for e in state.front.values() if e.is_function and e != best]
    tradeoffs, fewest = [], problem.positives
    for each in sorted([best, *rivals], key=lambda e: (e.program.literals, e.counts.errors)):
        if each.counts.errors < fewest or each is best:
            fewest, program = min(fewest, each.counts.errors), each.program
            size = program.literals, len(program.clauses)
            lost = each is not best and each.counts.errors <= best.counts.errors
            why = "is less likely to be meant" if lost else ""
            tradeoffs.append(
                Tradeoff(*size, counts(each), each is best, program_text(program), why)
            )
    rules = RuleSet.of(best.program, problem.language, None, settings.task.variables)
    rules = replace(rules, outputs=problem.language.outputs)
    trusted = saves_bits(best.fitness) or (
        not problem.function.presumed and verdict.generalises(problem, states, best)
    )
    return Learned(rules, reason, counts(best), None, tradeoffs, trusted), best
