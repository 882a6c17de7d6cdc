"""Proves learned rules again in plain Prolog, which must agree with what the search found."""

from collections.abc import Iterator

import numpy as np

from gelog.bias.repeatable import unrepeatable
from gelog.coverage.arrays import Ids
from gelog.errors import GelogError
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Learned
from gelog.model.contributions import by_prolog, by_sql
from gelog.model.estimates import Contribution, Contributions
from gelog.model.expressible import in_sql
from gelog.model.judging import IN_DOUBT, first_rules, volatile_calls
from gelog.model.model import Model, RuleSet
from gelog.session import Session
from gelog.task.examples import Examples

REPROVED = 2000  # rows on which Prolog checks the answers of SQL
# Rows on which it checks the points that SQL gives, trying every rule on each. On a database with
# 18 rules on aggregates, these take a tenth of a second.
POINTS_REPROVED = 100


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
        raise _disagreement(sample[differ])
    return numbers


def contributions_of(
    session: Session, model: Model, examples: Examples, check: bool
) -> Contributions:
    """A weighted model's. On tables SQL gives them, and Prolog can `check` a sample."""
    tables = session.task.tables
    if not (tables and in_sql([rule.clause for rule in model.rules()], tables.schema)):
        return by_prolog(session.admit(examples), model, examples)
    rows = tables.rows_of(examples)
    computed = by_sql(rows.dataset, model, rows.positions(examples))
    if not check:
        return computed
    chosen = examples.sample(POINTS_REPROVED, 0)
    sample = examples[chosen]
    proved = by_prolog(session.admit(sample), model, sample)

    def checked() -> Iterator[Contribution]:
        for each, expected in zip(computed.by_rule, proved.by_rule):
            alike = np.isclose(each.points[chosen], expected.points) | proved.doubtful
            if not alike.all():
                raise _disagreement(sample[~alike])
            yield each

    return Contributions(checked(), computed.doubtful)


def _disagreement(examples: Examples) -> GelogError:
    return GelogError(
        f"SQL and Prolog disagree on {examples.goals()[0]}. Unless the kb changes "
        "the columns' facts, this is a fault in gelog: please report it."
    )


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
