"""The binary programs that a task falls into, and the order in which they are learned."""

from typing import NamedTuple

import numpy as np

from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate
from gelog.task.task import Bias, Task


class Stage(NamedTuple):
    """One binary program to learn: a target's, or one class's."""

    head: Mode
    label: int | None = None


def stages(task: Task, weighted: bool = False) -> list[Stage]:
    """Classes go from rarest to commonest, which is the default. Targets that others call go first.

    A weighted model of more than two classes has rules for the commonest too.
    """
    heads = task.bias.heads
    if task.classes:
        order = class_order(task)
        ruled = order if weighted and len(order) > 2 else order[:-1]
        return [Stage(heads[0], label) for label in ruled]
    waiting, order_of_heads = list(heads), []
    while waiting:
        order_of_heads.append(_next_target(task.bias, waiting))
        waiting.remove(order_of_heads[-1])
    return [Stage(head) for head in order_of_heads]


def _next_target(bias: Bias, waiting: list[Mode]) -> Mode:
    """One that waits for no other. If each does, the first declared of those that are called."""
    left = {head.predicate for head in waiting}
    needs = {head: bias.targets_called_by(head) & left for head in waiting}
    called = set().union(*needs.values())
    return min(waiting, key=lambda head: (bool(needs[head]), head.predicate not in called))


def without_negatives(task: Task) -> set[Predicate]:
    """The targets that have only positives to learn from."""
    if task.classes:
        return set()
    own = task.train.items()
    return {t for t, each in own if each.amounts is None and 0 < each.positives == len(each)}


def class_order(task: Task) -> list[int]:
    """From rarest to commonest, unless the tables name a first. Classes of a test alone take no part."""
    if task.order:
        return list(task.order)
    if task.tables and (first := task.tables.schema.first_class) is not None:
        return [first, 1 - first]
    labels = task.train[task.bias.heads[0].predicate].labels
    known = len(task.tables.schema.classes if task.tables else task.classes)
    order: list[int] = np.argsort(np.bincount(labels, minlength=known), kind="stable").tolist()
    return order
