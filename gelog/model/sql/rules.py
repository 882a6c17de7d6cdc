"""Whole rules as SQL expressions about `r`, a row of the target's table."""

from collections.abc import Mapping, Sequence

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.logic.programs import Clause, Predicate
from gelog.model.model import Rule
from gelog.model.sql.aggregates import with_aggregates
from gelog.model.sql.conditions import Sources, Translator
from gelog.model.sql.select import Bound, Row, conjunction, double, with_clause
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


def points_sql(
    rule: Rule,
    schema: Schema,
    relations: Mapping[str, str],
    aggregates: Mapping[Predicate, str] = {},
) -> str:
    """The points of a weighted rule, or NULL if it does not hold."""
    assert rule.points
    translator, cases = Translator(Sources(schema, relations, aggregates)), []
    for selects in translator.alternatives(rule.clause.body, _row(rule.clause)):
        points, variable = double(rule.points.weight), rule.points.variable
        if variable is not None:
            select = next(each for each in selects if variable in each.bound)
            value = select.cell(variable).sql
            if select.tables:
                value = f"(SELECT max({value}) {select.source()})"
            if rule.points.origin:
                value = f"({value} - {double(rule.points.origin)})"
            points = f"{points} * {value}"
        holds = conjunction([each.condition() for each in selects], _AND)
        cases.append(f" WHEN {holds}\n      THEN {points}")
    return f"CASE{''.join(cases)} END"


def sources_for(clauses: Sequence[Clause], dataset: Dataset) -> tuple[str, Sources]:
    """The start of a query, which computes the clauses' aggregates, and what it can then read."""
    plain = Sources(dataset.schema, dataset.relations)
    steps, sources = with_aggregates(clauses, plain, lambda stem: stem)
    return with_clause(steps), sources


def sql_rules(dataset: Dataset, clauses: list[Clause]) -> Ids:
    """For each row of the first table, the number of the first clause that holds of it."""
    start, sources = sources_for(clauses, dataset)
    query = f"{start}SELECT {rule_numbers(clauses, *sources)} FROM {sources.rows} ORDER BY {ROW}"
    return np.asarray(dataset.database.arrays(query)[0], np.intp)


def _row(clause: Clause) -> Bound:
    return dict.fromkeys(clause.head.variables, Row("r"))
