"""A rule as IF and THEN, and how many conditions a model has."""

from typing import NamedTuple

from gelog.model.cell_text import category_text, name_text
from gelog.model.condition_text import Condition, conditions_of, conjunction
from gelog.model.model import UNBOUNDED, Model, Points, Rule
from gelog.task.tables.schema import Schema


class Worded(NamedTuple):
    """A rule in words."""

    conditions: list[Condition]
    quantity: str = ""  # what its points are a multiple of, if it is a linear term
    points: str = ""  # that it adds, with their sign, if it is weighted

    @property
    def text(self) -> str:
        return conjunction(self.conditions)


def worded(rule: Rule, schema: Schema | None) -> Worded:
    """With no schema, the rule is of a Prolog task, and its literals stay as they are."""
    points = rule.points
    if schema is None:
        conditions, quantity = [Condition(text) for text in rule.parts()[1]], rule.quantity
    else:
        conditions, quantity = conditions_of(rule, schema)
    return Worded(
        conditions, quantity, _points_text(points, quantity, conditions) if points else ""
    )


def answer_text(schema: Schema, label: str) -> str:
    return f"{name_text(schema.target)} = {category_text(label)}"


def condition_count(model: Model, schema: Schema | None) -> int:
    """The tests in a model. For a Prolog task these are its body literals and linear terms.

    Over tables, reading a cell is no test. A link is one, and so is a test on an aggregate or
    on a set of categories. A linear term is one, also if it starts from a threshold (a hinge).
    A test that carries points for several classes counts once.
    """
    forms = {(rule.clause, rule.points and rule.points.form): rule for rule in model.rules()}
    rules = list(forms.values()) if model.link else model.rules()
    count = sum(1 for rule in rules if rule.points and rule.points.variable is not None)
    if schema is None:
        programs = (each.program for each in model.rule_sets)
        return count + sum(len(c.body) for program in programs for c in program.learned_clauses)
    return count + sum(each.tests for rule in rules for each in worded(rule, schema).conditions)


def _points_text(points: Points, quantity: str, conditions: list[Condition]) -> str:
    weight, origin = points.weight, points.origin
    if points.variable is None:
        return f"{weight:+.15g}"
    if len(conditions) == 1 and (side := conditions[0].side):
        return f"{weight if side == 'above' else -weight:+.15g} for each unit {side} {origin:.15g}"
    if max(-points.low, points.high) < UNBOUNDED:
        quantity = f"{quantity} within [{points.low:.15g}, {points.high:.15g}]"
    if origin:
        return f"{weight:+.15g} * ({quantity} {'-' if origin > 0 else '+'} {abs(origin):.15g})"
    return f"{weight:+.15g} * {quantity}"
