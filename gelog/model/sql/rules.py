"""Whole rules as SQL expressions about `r`, a row of the target's table."""

from collections.abc import Mapping, Sequence

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.logic.programs import Clause, Predicate
from gelog.model.model import Points, Rule
from gelog.model.sql.aggregates import history_columns, with_aggregates
from gelog.model.sql.conditions import Sources, Translator
from gelog.model.sql.select import Bound, Row, clipped, conjunction, double, with_clause
from gelog.task.tables.dataset import ROW, Dataset
from gelog.task.tables.schema import Schema

_AND = "\n      AND "


def rule_numbers(
    clauses: Sequence[Clause],
    schema: Schema,
    relations: Mapping[str, str],
    aggregates: Mapping[Predicate, str] = {},
) -> str:
    """The number of the first clause that holds, or 0. The last three arguments are `Sources`."""
    sources = Sources(schema, relations, aggregates)
    cases = [
        f"\n    WHEN {Translator(sources).condition(clause.body, _row(clause), _AND)} THEN {number}"
        for number, clause in enumerate(clauses, 1)
    ]
    return f"CASE{''.join(cases)}\n    ELSE 0\n  END" if cases else "0"


def points_sql(rules: Sequence[Rule], sources: Sources) -> tuple[list[str], str]:
    """The points of each weighted rule, or NULL where it does not hold; and their `FROM`."""
    fields, joins = [], [sources.rows]
    for rule in rules:
        assert rule.points
        variable, cases = rule.points.variable, []
        for selects in Translator(sources).alternatives(rule.clause.body, _row(rule.clause)):
            points = double(rule.points.weight)
            tests = [each.condition() for each in selects]
            if variable is not None:
                place = next(n for n, each in enumerate(selects) if variable in each.bound)
                select = selects[place]
                value = select.cell(variable).sql
                if select.tables:  # a subquery would be run for each row
                    name = f"v{len(joins)}"
                    values = f"SELECT r.{ROW}, max({value}) AS found {select.for_all_rows()}"
                    joins.append(
                        f"LEFT JOIN ({values} GROUP BY r.{ROW}) AS {name} ON {name}.{ROW} = r.{ROW}"
                    )
                    value, tests[place] = f"{name}.found", f"{name}.found IS NOT NULL"
                points = f"{points} * {_distance(value, rule.points)}"
            cases.append(f" WHEN {conjunction(tests, _AND)}\n      THEN {points}")
        fields.append(f"CASE{''.join(cases)} END")
    return fields, "\n  ".join(joins)


def _distance(value: str, points: Points) -> str:
    """From the slope's origin, within its range."""
    within = clipped(value, points.low, points.high)
    if points.origin:
        return f"({within} - {double(points.origin)})"
    # PostgreSQL raises an error where a product would round to 0.
    nearest = double(min(max(0.0, points.low), points.high))
    return f"CASE WHEN abs({value}) < 1e-200 THEN {nearest} ELSE {within} END"


def sources_for(clauses: Sequence[Clause], dataset: Dataset) -> tuple[str, Sources]:
    """The start of a query, which computes the clauses' aggregates, and what it can then read."""
    histories = history_columns(clauses)
    relations, main = dict(dataset.relations), dataset.schema.main.name
    if histories:
        relations[main] = dataset.with_histories(dict(histories.values()))
    plain = Sources(dataset.schema, relations, {p: name for p, (_, name) in histories.items()})
    steps, sources = with_aggregates(clauses, plain, lambda stem: stem)
    return with_clause(steps), sources


def sql_rules(dataset: Dataset, clauses: list[Clause]) -> Ids:
    """For each row of the first table, the number of the first clause that holds of it."""
    start, sources = sources_for(clauses, dataset)
    query = f"{start}SELECT {rule_numbers(clauses, *sources)} FROM {sources.rows} ORDER BY {ROW}"
    return np.asarray(dataset.database.arrays(query)[0], np.intp)


def _row(clause: Clause) -> Bound:
    return dict.fromkeys(clause.head.variables, Row("r"))
