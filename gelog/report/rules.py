"""A model's rules as IF/THEN rows, for the terminal, the report, notebooks and data frames."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gelog.errors import require
from gelog.model.cell_text import category_text, name_text
from gelog.model.model import Model, Rule, RuleSet
from gelog.model.wording import answer_text, worded
from gelog.report.card import Card
from gelog.runs.run import cover_text

LINE = 100
Covers = Sequence[tuple[int, int]]  # as in Summary; empty if the run had no time to count them


class RuleRow(NamedTuple):
    """One rule. Rule 0 is the default of plain rules, or the points that weighted ones start from."""

    number: int
    conditions: list[str]  # in words over tables, and else as Prolog
    outcome: str  # `churned = yes`, or `+1.25`
    label: str | None = None
    points: float | None = None  # for each unit of the `quantity`, if there is one
    quantity: str = ""
    origin: float = 0.0  # of the quantity
    probability: float | None = None  # of the label, under a plain rule
    cover: tuple[int, int] | None = None
    support: str = ""  # the cover in words

    @property
    def notes(self) -> str:
        probability = "" if self.probability is None else f"p = {self.probability:.3f}"
        return "; ".join(filter(None, [self.support, probability]))


def rule_rows(model: Model, covers: Covers) -> list[RuleRow]:
    rules = model.rules()
    known: Sequence[tuple[int, int] | None] = covers or [None] * len(rules)
    rows = [_row(model, rule, cover) for rule, cover in zip(rules, known)]
    if model.link:
        return [*(_start(model, owner) for owner in model.rule_sets), *rows]
    label = "false" if model.default is None else model.default
    outcome, probability = _answer(model, label), _probability(model, 0, label)
    return [*rows, RuleRow(0, [], outcome, label, probability=probability)]


def reading(model: Model) -> str:
    """How the rules make an answer, in a sentence."""
    target = name_text(model.schema.target) if model.schema else ""
    if model.is_function:
        return "The program is a function: the first answer that its rules give is the output."
    if model.combiner == "any":
        return "An example is positive if any rule proves it."
    if model.combiner == "first":
        return "The first rule that holds gives the answer."
    opening = "Add up the points of the rules that hold."
    if model.schema:
        opening = "Add up the start, one line of each variable, and any IF that holds."
    if model.is_amount and model.rule_sets[0].never_negative:
        return f"{opening} {target} is the sum, or 0 if that is negative."
    if model.is_amount:
        return f"{opening} {target} is {'exp(the sum)' if model.link == 'log' else 'the sum'}."
    if _is_softmax(model):
        unscored = model.default not in (owner.label for owner in model.rule_sets)
        rest = f" ({category_text(str(model.default))} has 0)" if unscored else ""
        costs = ", once the logarithm of its cost is added" if model.costs else ""
        return f"{opening} The class with the most{rest} is the answer{costs}."
    answer = _answer(model, model.rule_sets[0].label or "true")
    if model.schema is None:
        answer = "an example is positive"
    scale, cutoff = model.scale, model.leads[0] - model.leads[1]
    if scale.is_set:
        return (
            f"{opening} Below a score of {scale.even + cutoff / scale.unit:.1f}, {answer}. Its odds "
            f"are even at {scale.even:.1f}, and halve with every {math.log(0.5) / scale.unit:.0f} points."
        )
    return f"{opening} Above {cutoff:.3g}, {answer}; its probability is 1 / (1 + exp(-sum))."


def rules_text(model: Model, covers: Covers) -> str:
    if model.link and model.schema:
        return f"{reading(model)}\n{Card(model).text()}"
    rows = rule_rows(model, covers)
    width = len(str(max(row.number for row in rows)))
    lines = [line for row in rows for line in _lines(model, row, width, alone=len(rows) == 1)]
    return "".join(f"{line}\n" for line in [reading(model), *lines])


def rules_frame(model: Model, covers: Covers) -> Any:
    """A pandas data frame with a row for each rule, and just the columns that the model has."""
    require("sklearn", "pandas")
    import pandas as pd

    records = [
        {
            "rule": row.number,
            "if": " AND ".join(row.conditions),
            "then": row.outcome,
            "class": row.label,
            "probability": row.probability,
            "points": row.points,
            "per": row.quantity or None,
            "origin": row.origin if row.quantity else None,
            "examples": sum(row.cover) if row.cover else None,
            "of_class": row.cover[0] if row.cover and not model.is_amount else None,
        }
        for row in rule_rows(model, covers)
    ]
    frame = pd.DataFrame(records).astype({"examples": "Int64", "of_class": "Int64"})
    return frame.dropna(axis="columns", how="all")


def _row(model: Model, rule: Rule, cover: tuple[int, int] | None) -> RuleRow:
    label, points = None if model.is_amount else rule.owner.label or "true", rule.points
    words = worded(rule, model.schema)
    conditions = [each.text for each in words.conditions]
    support = cover_text(model, rule, *cover) if cover else ""
    row = RuleRow(rule.number, conditions, "", label, cover=cover, support=support)
    if points:
        outcome = _for_class(model, words.points, label)
        return row._replace(
            outcome=outcome, points=points.weight, quantity=words.quantity, origin=points.origin
        )
    outcome = _answer(model, str(label)) if model.schema else rule.parts()[0]
    return row._replace(outcome=outcome, probability=_probability(model, rule.number, str(label)))


def _start(model: Model, owner: RuleSet) -> RuleRow:
    label = None if model.is_amount else owner.label or "true"
    outcome = _for_class(model, f"{owner.intercept:+.15g}", label)
    if model.schema is None and len(model.rule_sets) > 1:
        outcome += f" for {owner.target}"
    return RuleRow(0, [], outcome, label, owner.intercept)


def _is_softmax(model: Model) -> bool:
    return model.default is not None and len(model.rule_sets) > 1


def _for_class(model: Model, points: str, label: str | None) -> str:
    return f"{points} for {category_text(str(label))}" if _is_softmax(model) else points


def _answer(model: Model, label: str) -> str:
    return answer_text(model.schema, label) if model.schema else label


def _probability(model: Model, number: int, label: str) -> float | None:
    if not model.probabilities:
        return None
    return model.probabilities[number][model.classes.index(label)]


def _lines(model: Model, row: RuleRow, width: int, alone: bool) -> Iterator[str]:
    """On one line if that fits, and else with a line for each condition."""
    ending = f"{row.outcome}  [{row.notes}]" if row.notes else row.outcome
    margin = " " * (width + 2)
    if not row.number:
        word = "ALWAYS" if alone else "ELSE"
        yield f"{margin}{word} {ending}"
        return
    if not row.conditions:
        yield f"{row.number:{width}}  ALWAYS {ending}"
        return
    first, *others = row.conditions
    parts = [f"{row.number:{width}}  IF {first}", *(f"AND {each}" for each in others)]
    parts.append(f"THEN {ending}")
    if len(line := " ".join(parts)) <= LINE:
        yield line
    elif len(opening := " ".join(parts[:-1])) <= LINE:
        yield from [opening, f"{margin}  {parts[-1]}"]
    else:
        yield from [parts[0], *(f"{margin}  {each}" for each in parts[1:])]
