"""Why a weighted model gives its answer for one example: the points of each rule."""

from collections.abc import Iterator

import numpy as np

from gelog.logic.modes import call_text
from gelog.model.applying import Applied
from gelog.model.cell_text import category_text
from gelog.model.contributions import by_prolog
from gelog.model.estimates import Estimates, by_sum
from gelog.model.model import Model, Rule, RuleSet
from gelog.model.proofs import Goal, Prover
from gelog.model.wording import worded
from gelog.prolog.session import CUT_SHORT, PROVED, RAISED
from gelog.task.examples import Examples

TROUBLES = {CUT_SHORT: "does not finish", RAISED: "raises an error"}


def sum_lines(rules: Applied, goal: Goal) -> list[str]:
    """The verdict, the rules that hold with the weightiest first, and then the others."""
    model, fact = rules.model, call_text(goal.predicate, list(goal.args))
    example = Examples(goal.predicate, np.array([goal.args], object), np.zeros(1, np.intp))
    contributions = by_prolog(rules.prolog, model, example)
    owners = [each for each in model.rule_sets if each.target == goal.predicate]
    if contributions.doubtful[0]:
        troubles = [line for owner in owners for line in _troubles(rules, owner, goal)]
        return [f"{fact} has no answer: not every rule could be tried.", "", *troubles]
    held = [(rule, float(points[0])) for rule, holds, points in contributions.by_rule if holds[0]]
    lines = [_verdict(model, fact, by_sum(model, goal.predicate, contributions, model.classes))]
    for owner in owners:
        lines += ["", *_account(model, owner, held)]
    if failing := [rule for rule, holds, _ in contributions.by_rule if not holds[0]]:
        lines += ["", "These rules do not hold:"]
        for rule in failing:
            lines.append(f"  rule {rule.number}: {worded(rule, model.schema).text}")
    return lines


def _verdict(model: Model, fact: str, estimates: Estimates) -> str:
    if estimates.amounts is not None:
        formula = ", which is exp(its points)" if model.link == "log" else ""
        return f"{fact} is {estimates.amounts[0]:.6g}{formula}."
    assert estimates.labels is not None
    assert estimates.distributions is not None
    label = int(estimates.labels[0])
    probability = estimates.distributions[0, label]
    return f"{fact} is {model.classes[label]}, with probability {probability:.3f}."


def _account(model: Model, owner: RuleSet, held: list[tuple[Rule, float]]) -> Iterator[str]:
    own = [(rule, points) for rule, points in held if rule.owner is owner]
    entries = [(owner.intercept, "to start with")]
    for rule, points in sorted(own, key=lambda each: -abs(each[1])):
        words = worded(rule, model.schema)
        formula = f", so {words.points}" if words.quantity else ""
        entries.append((points, f"rule {rule.number}: {words.text}{formula}"))
    entries.append((sum(amount for amount, _ in entries), "in all"))
    figures = [f"{amount:+.6g}" for amount, _ in entries]
    yield "Points" if owner.label is None else f"Points for {category_text(owner.label)}"
    for figure, (_, text) in zip(figures, entries):
        yield f"  {figure:>{max(map(len, figures))}}  {text}"


def _troubles(rules: Applied, owner: RuleSet, goal: Goal) -> Iterator[str]:
    prover = Prover(rules.prolog, owner, rules.model.inferences, rules.model.helper_names())
    own = [rule for rule in rules.model.rules() if rule.owner is owner]
    for index, rule in enumerate(own):
        attempt = prover.attempt(goal, index)
        if attempt.outcome in TROUBLES:
            yield f"Rule {rule.number} {TROUBLES[attempt.outcome]} at {attempt.stuck}."
        elif attempt.outcome == PROVED and rule.quantity:
            yield f"Rule {rule.number} needs a number for {rule.quantity}: {', '.join(attempt.held)}"
