"""Whole rules as SQL expressions about `r`, a row of the target's table."""

from collections.abc import Mapping, Sequence

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.logic.programs import Clause
from gelog.model.model import Rule
from gelog.model.sql.conditions import Row, Select, Translator, conjunction, double
from gelog.task.tables.dataset import ROW, Dataset
from gelog.task.tables.schema import Schema

_AND = "\n      AND "


def rule_numbers(clauses: Sequence[Clause], schema: Schema, relations: Mapping[str, str]) -> str:
    """The number of the first clause that holds, or 0."""
    cases = [
        f"\n    WHEN {_condition(_selects(clause, schema, relations))} THEN {number}"
        for number, clause in enumerate(clauses, 1)
    ]
    return f"CASE{''.join(cases)}\n    ELSE 0\n  END" if cases else "0"


def points_sql(rule: Rule, schema: Schema, relations: Mapping[str, str]) -> str:
    """The points of a weighted rule, or NULL if it does not hold."""
    assert rule.points
    selects, variable = _selects(rule.clause, schema, relations), rule.points.variable
    points = double(rule.points.weight)
    if variable is not None:
        select = next(each for each in selects if variable in each.bound)
        value = select.cell(variable).sql
        if select.tables:
            value = f"(SELECT max({value}) {select.source()})"
        if rule.points.origin:
            value = f"({value} - {double(rule.points.origin)})"
        points = f"{points} * {value}"
    return f"CASE WHEN {_condition(selects)}\n      THEN {points} END"


def sql_rules(dataset: Dataset, clauses: list[Clause]) -> Ids:
    """For each row of the first table, the number of the first clause that holds of it."""
    numbers = rule_numbers(clauses, dataset.schema, dataset.relations)
    query = f"SELECT {numbers} FROM {dataset.main} AS r ORDER BY {ROW}"
    return np.asarray(dataset.database.arrays(query)[0], np.intp)


def _selects(clause: Clause, schema: Schema, relations: Mapping[str, str]) -> list[Select]:
    (row,) = clause.head.variables
    return Translator(schema, relations).selects(clause.body, {row: Row("r")})


def _condition(selects: list[Select]) -> str:
    return conjunction([select.condition() for select in selects], _AND)
