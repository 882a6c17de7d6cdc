"""The settings of a card: its scale of whole points, and the costs of its errors."""

import math

from msgspec.structs import replace

from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Program
from gelog.model.model import Points, RuleSet
from gelog.model.summing import Scale
from gelog.settings import ModelSettings
from gelog.task.task import Task
from gelog.task.weights import TRUTH_VALUES


def check_card_settings(settings: ModelSettings, task: Task) -> None:
    is_amount = any(each.amounts is not None for each in task.train.values())
    if settings.base_score is not None and not (
        task.tables and len(task.tables.schema.classes) == 2
    ):
        raise GelogError(
            "model.base_score needs a table with two classes. Unset it, or give --positive."
        )
    if settings.error_costs and is_amount:
        raise GelogError("model.error_costs are those of classes, but the target is an amount.")
    classes = task.classes or TRUTH_VALUES
    for name in (each for each in settings.error_costs if each not in classes):
        hint = suggestion(name, classes) or f" The classes are {', '.join(classes)}."
        raise GelogError(f"model.error_costs names {name}, which is no class.{hint}")


def scale_of(settings: ModelSettings) -> Scale:
    """As is usual in credit, a higher score means that the card's class is less likely."""
    if settings.base_score is None:
        return Scale()
    even = settings.base_score - settings.points_to_double * math.log2(settings.base_odds)
    return Scale(even, -math.log(2) / settings.points_to_double)


def on_scale(rules: RuleSet, scale: Scale) -> RuleSet:
    """With whole points in place of log odds. The start makes up for what rounding does on average."""
    if not scale.is_set:
        return rules
    start = scale.even + (rules.intercept + sum(each.usual for each in rules.points)) / scale.unit
    clauses, points = [], []
    for clause, own in zip(rules.program.clauses, rules.points):
        if whole := round(own.weight / scale.unit):
            clauses.append(clause)
            points.append(Points(float(whole), usual=round(whole * own.usual / own.weight, 6)))
    intercept = float(round(start - sum(each.usual for each in points)))
    program = Program(tuple(clauses))
    by_clause = dict(zip(rules.program.all_clauses, rules.names))
    names = [by_clause[clause] for clause in program.all_clauses]
    return replace(rules, program=program, names=names, points=points, intercept=intercept)
