"""Proves learned rules again in plain Prolog, which must agree with what the search found."""

import numpy as np

from gelog.bias.repeatable import unrepeatable
from gelog.coverage.arrays import Ids
from gelog.errors import GelogError
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Learned
from gelog.model.expressible import in_sql
from gelog.model.judging import IN_DOUBT, first_rules, volatile_calls
from gelog.model.model import RuleSet
from gelog.session import Session
from gelog.task.examples import Examples

REPROVED = 2000  # rows on which Prolog checks the answers of SQL


def proving_rules(session: Session, rules: RuleSet, examples: Examples) -> Ids:
    """For each example, the number of the first clause that proves it. On tables, SQL says."""
    tables, clauses = session.task.tables, list(rules.program.clauses)
    if not (tables and clauses and len(examples) and in_sql(clauses, tables.schema)):
        prolog = session.admit(examples) if clauses else session.prolog
        return first_rules(prolog, rules, examples, session.oracle.limit)
    from gelog.model.sql import sql_rules

    rows, chosen = tables.rows_of(examples), examples.sample(REPROVED, 0)
    numbers: Ids = sql_rules(rows.dataset, clauses)[rows.positions(examples)]
    sample = examples[chosen]
    proved = first_rules(session.admit(sample), rules, sample, session.oracle.limit)
    if (differ := (proved != numbers[chosen]) & (proved != IN_DOUBT)).any():
        raise GelogError(
            f"SQL and Prolog disagree on {sample[differ].goals()[0]}. Unless the kb changes "
            "the columns' facts, this is a fault in gelog: please report it."
        )
    return numbers


def check_cached_answers(problem: Problem, learned: Learned) -> None:
    """Answers that were cached long ago must still be what Prolog says."""
    if volatile := volatile_calls(problem.oracle.prolog, learned.rules):
        program = learned.rules.program
        then, now = problem.engine.coverage(program), problem.prover.coverage(program)
        doubtful = then.doubtful | now.doubtful
        changed = (then.proved ^ now.proved) & ~doubtful
        comparable = not (doubtful or learned.rules.outputs)
        if changed or (comparable and problem.counts(now) != learned.counts):
            raise unrepeatable(volatile)


def check_counts(session: Session, learned: Learned, numbers: Ids) -> None:
    """If the search saw just the examples that have these rule numbers, it counted as many covered."""
    expected = learned.counts.tp + learned.counts.fp
    comparable = sum(learned.counts) == len(numbers) and IN_DOUBT not in numbers
    if comparable and np.count_nonzero(numbers) != expected:
        called = {each.predicate for c in learned.rules.program.clauses for each in c.body}
        names = sorted(str(p) for p in called if session.oracle.kind(p) == "impure")
        raise unrepeatable(" or ".join(names or sorted(map(str, called))))
