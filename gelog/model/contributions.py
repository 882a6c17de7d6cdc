"""The points that each rule of a weighted model gives each example, from Prolog or from SQL."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from gelog.bias.repeatable import unrepeatable
from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.chunks import answers_for
from gelog.coverage.plain import WHOLE_PROOF, define
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.model.estimates import Contribution, Contributions
from gelog.model.judging import volatile_calls
from gelog.model.model import Model, Rule
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples, Floats

if TYPE_CHECKING:
    from gelog.task.tables.dataset import Dataset

RULES_A_QUERY = 40  # whose points for a million rows take 320 MB at most
_VALUE = "'$gelog_value'"


def by_prolog(prolog: Prolog, model: Model, examples: Examples) -> Contributions:
    """One call for each example tries every rule."""
    rules = [rule for rule in model.rules() if rule.owner.target == examples.predicate]
    values, doubtful = _values(prolog, rules, examples, model.inferences)
    if volatile := " or ".join(filter(None, (volatile_calls(prolog, s) for s in model.rule_sets))):
        again, unsure = _values(prolog, rules, examples[::-1], model.inferences)
        sure = ~(doubtful | unsure[::-1])
        if not np.array_equal(values[:, sure], again[:, ::-1][:, sure], equal_nan=True):
            raise unrepeatable(volatile)
    return Contributions(list(map(_from_values, rules, values)), doubtful)


def by_sql(dataset: "Dataset", model: Model, positions: Ids | None = None) -> Contributions:
    """For the rows of the target's table, or those at some positions. They can be read once."""
    # A Prolog task should not wait for the modules of tables to load.
    from gelog.model.sql import points_sql, sources_for
    from gelog.task.tables.dataset import ROW

    rules, count = model.rules(), len(dataset.row_numbers if positions is None else positions)

    def by_rule() -> Iterator[Contribution]:
        for first in range(0, len(rules), RULES_A_QUERY):
            own = rules[first : first + RULES_A_QUERY]
            start, sources = sources_for([rule.clause for rule in own], dataset)
            points, source = points_sql(own, sources)
            query = f"{start}SELECT r.{ROW}, {', '.join(map(_field, own, points))} FROM {source}"
            numbers, *columns = dataset.database.arrays(query)
            order = np.argsort(numbers, kind="stable")  # quicker than ORDER BY on wide rows
            wanted = order if positions is None else order[positions]
            for rule, column in zip(own, columns):
                found = np.asarray(column)[wanted]
                yield _linear(rule, found) if rule.quantity else _constant(rule, found)

    return Contributions(by_rule(), np.zeros(count, bool))


def _values(
    prolog: Prolog, rules: Sequence[Rule], examples: Examples, inferences: int
) -> tuple[Floats, Flags]:
    """A row for each rule: its variable's value, 0 if it has none, and NaN where it fails."""
    values, doubtful = np.full((len(rules), len(examples)), np.nan), np.zeros(len(examples), bool)
    if not rules:
        return values, doubtful
    arity = examples.predicate.arity
    head = Predicate(_VALUE, arity + 2)
    clauses = tuple(_value_clause(head, place, rule) for place, rule in enumerate(rules))
    module = define(prolog, head, Program(clauses), tabled=False)
    args = ", ".join(f"{{{position}}}" for position in range(arity + 2))
    each_rule = f"system:between(0, {len(rules) - 1}, {{{arity}}}), once({_VALUE}({args}))"
    query = Predicate(examples.predicate.name, arity + 2, each_rule)
    for chunk, found in answers_for(prolog, query, examples, inferences * WHOLE_PROOF, module):
        counts = np.array(found.counts)
        doubtful[chunk] = counts < 0
        which = np.repeat(np.arange(chunk.start, chunk.stop), counts.clip(0))
        values[np.array(found.values[::2], np.intp), which] = np.array(found.values[1::2], float)
    return values, doubtful


def _value_clause(head: Predicate, place: int, rule: Rule) -> Clause:
    """The rule with two more arguments: its place, and the number that its points depend on."""
    assert rule.points
    clause, variable = rule.clause, rule.points.variable
    if variable is None:
        return Clause(Literal(head, (*clause.head.args, str(place), "0")), clause.body)
    value = max(clause.variables) + 1
    as_float = Literal(Predicate("is", 2, "{0} is float({1})"), (value, variable))
    return Clause(Literal(head, (*clause.head.args, str(place), value)), (*clause.body, as_float))


def _field(rule: Rule, points: str) -> str:
    """Of a rule with fixed points, it is quicker to ask only whether it holds."""
    field = f"coalesce({points}, 'NaN')" if rule.quantity else f"({points}) IS NOT NULL"
    return f"{field} AS rule_{rule.number}"


def _from_values(rule: Rule, values: Floats) -> Contribution:
    assert rule.points
    if rule.points.variable is None:
        return _constant(rule, ~np.isnan(values))
    within = values.clip(rule.points.low, rule.points.high)
    return _linear(rule, rule.points.weight * (within - rule.points.origin))


def _constant(rule: Rule, holds: Flags) -> Contribution:
    assert rule.points
    return Contribution(rule, holds, np.where(holds, rule.points.weight, 0.0))


def _linear(rule: Rule, points: Floats) -> Contribution:
    """`points` are NaN where it does not hold."""
    holds = ~np.isnan(points)
    return Contribution(rule, holds, np.where(holds, points, 0.0))
