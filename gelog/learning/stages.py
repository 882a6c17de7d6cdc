"""The binary programs that a task falls into, and the order in which they are learned."""

from typing import NamedTuple

import numpy as np

from gelog.logic.modes import Mode
from gelog.task.task import Task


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
    called = {
        m.predicate
        for h in heads
        for m in task.bias.body_of(h.predicate)
        if m.predicate != h.predicate
    }
    return [Stage(head) for head in sorted(heads, key=lambda head: head.predicate not in called)]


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
