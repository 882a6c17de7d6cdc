"""The blocks of a card that speak most for an answer.

A variable speaks for it by as much as its points are above those of the average training row. So
a low income is a reason to refuse, even if the only rule about it is a bonus for a high one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gelog.model.card import Block, blocks_of
from gelog.model.estimates import Contribution, Estimates
from gelog.model.model import Model, Rule

REASONS = 3
HEADINGS = [f"reason_{number + 1}" for number in range(REASONS)]


class Say(NamedTuple):
    """A rule's say in an answer is its points less `usual`, times a factor for that answer."""

    rule: Rule
    usual: float
    own: int  # the answer that it has points for: a place in the model's classes, or 1 for `high`
    for_own: float
    for_others: float


def says(model: Model, block: Block) -> list[Say]:
    """A rule that is no variable's has a say only where it holds."""
    way, rivals = model.scale.way, max(len(model.classes) - 1, 1)
    return [
        Say(
            rule,
            rule.points.usual if rule.points and block.reading else 0.0,
            1 if model.is_amount else model.classes.index(str(rule.owner.label)),
            way,
            -way / rivals,
        )
        for rule in block.rules
    ]


def usual_score(model: Model) -> float:
    """Of an amount. The reasons for a higher score are those that raise it."""
    (rules,) = model.rule_sets
    return rules.intercept + sum(each.usual for each in rules.points)


def reasons_for(
    model: Model, by_rule: Sequence[Contribution], estimates: Estimates, classes: Sequence[str]
) -> NDArray[np.object_]:
    """For each row, the names of the blocks with the most say; an empty text where there are fewer."""
    assert estimates.scores is not None
    if estimates.labels is None:
        answers = (estimates.scores > usual_score(model)).astype(np.intp)
    else:
        places = [model.classes.index(name) if name in model.classes else -1 for name in classes]
        answers = np.array(places)[estimates.labels]
    blocks = blocks_of(model)
    totals = np.zeros((len(blocks) + REASONS, len(answers)))
    for total, block in zip(totals, blocks):
        for rule, usual, own, for_own, for_others in says(model, block):
            factors = np.where(answers == own, for_own, for_others)
            total += factors * (by_rule[rule.number - 1].points - usual)
    order = np.argsort(-totals, axis=0, kind="stable")[:REASONS]
    names = np.array([*(block.name for block in blocks), *[""] * REASONS], object)
    found: NDArray[np.object_] = np.where(
        np.take_along_axis(totals, order, 0) > 0, names[order], ""
    ).T
    return found
