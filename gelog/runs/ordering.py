"""The order in which classes get their rules."""

import numpy as np

from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.guidance.problem import Problem
from gelog.logic.programs import Program
from gelog.runs.session import Session, class_order
from gelog.settings import Settings
from gelog.task.task import Task

SAMPLE = 4000
RULES = 3
ROUNDS = 3  # with the easy classes gone, others may become easy
EASY = 0.1  # errors for each of the class's rows


def easy_first(session: Session, task: Task, settings: Settings) -> tuple[int, ...]:
    """Classes that a few rules tell apart go first, so that later rules need not exclude them.

    The others follow from rarest to commonest, and the last is the default.
    """
    left, first = class_order(task), list[int]()
    if task.tables and task.tables.schema.first_class is not None:
        return tuple(left)
    head = task.bias.heads[0]
    examples = task.train[head.predicate]
    sample = examples[examples.sample(min(SAMPLE, settings.evaluation.sample), settings.seed)]
    language, _ = session.language(task.bias, head, sample.against_rest(left[-1]))
    for _ in range(ROUNDS):
        sample, errors = sample[np.isin(sample.labels, left)], {}
        for label in left:
            own = sample.against_rest(label)
            if rarer := min(own.positives, len(own) - own.positives):
                count = _errors_of_few_rules(session.problem(language, own, (1.0, 1.0), settings))
                errors |= {label: count} if count <= EASY * rarer else {}
        first += sorted(errors, key=errors.__getitem__)[: len(left) - 1]
        left = [label for label in left if label not in first]
        if not errors or len(left) == 1:
            break
    return (*first, *left)


def _errors_of_few_rules(problem: Problem) -> int:
    guide, program = Guide(problem, Archive()), Program()
    grid = guide.next_base()
    for _ in range(RULES if grid else 0):
        assert grid
        guide.refine(grid, guide.uncovered(program))
        program = guide.cover(program.clauses)
    return problem.counts(problem.fast.coverage(program)).errors
