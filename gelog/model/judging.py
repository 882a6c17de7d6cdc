"""Which plain rule answers for each example, as plain SWI-Prolog proves it."""

import numpy as np

from gelog.bias.repeatable import unrepeatable
from gelog.coverage.arrays import Ids
from gelog.coverage.chunks import by_chunks
from gelog.coverage.plain import define, doing, proof_limit
from gelog.logic.programs import background_of
from gelog.model.model import RuleSet
from gelog.prolog.functions import first_outputs
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples

NO_RULE, IN_DOUBT = 0, -1


def first_rules(prolog: Prolog, rules: RuleSet, examples: Examples, inferences: int) -> Ids:
    """For each example, the number of the first clause that proves it, NO_RULE or IN_DOUBT.

    A function proves only the examples that have its first answer as their output.
    """
    program = rules.program
    if not program.clauses:
        return np.full(len(examples), NO_RULE)
    volatile = volatile_calls(prolog, rules)
    called = background_of(program.clauses)
    pure = not program.recursive and all(prolog.definition(p).kind != "impure" for p in called)
    module = define(prolog, rules.target, program, rules.tabled)

    def prove(goals: list[str]) -> Ids:
        limit = proof_limit(program, inferences)
        if rules.outputs:
            found = first_outputs(prolog, module, goals, rules.outputs, limit, doing(program))
            return np.array([each.proving for each in found])
        numbers = prolog.first_clauses(module, goals, limit, doing(program), pure=pure)
        return np.array(numbers, np.intp)

    def prove_repeatably(chunk: slice) -> Ids:
        goals = examples[chunk].goals()
        found = prove(goals)
        if volatile:
            again = prove(goals[::-1])[::-1]
            if ((found != again) & (np.minimum(found, again) != IN_DOUBT)).any():
                raise unrepeatable(volatile)
        return found

    return by_chunks(len(examples), prove_repeatably)


def volatile_calls(prolog: Prolog, rules: RuleSet) -> str:
    """The names of the called predicates whose answers could change, if there are any."""
    called = background_of(rules.program.clauses)
    return " or ".join(sorted(str(p) for p in called - {rules.target} if prolog.volatile(p)))


def chained(earlier: Ids, later: Ids, rules_before: int) -> Ids:
    """Rule numbers after one more rule set has judged the examples that no rule had taken.

    Prolog never gets past a rule that raises or loops, so a doubt stays.
    """
    numbers = earlier.copy()
    numbers[earlier <= NO_RULE] = np.where(later > NO_RULE, later + rules_before, later)
    numbers[earlier == IN_DOUBT] = IN_DOUBT
    return numbers
