"""How a run ended and how well its model does: `summary.json`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gelog.coverage.arrays import Ids
from gelog.learning.checkpoint import Learned, Tradeoff
from gelog.learning.learning import Learning
from gelog.learning.stages import class_order
from gelog.model.judging import IN_DOUBT, NO_ANSWER, Scores, binary_scores, class_scores
from gelog.model.model import FORMAT, Model
from gelog.task.examples import Examples
from gelog.task.task import Task

MAX_MISTAKES = 200  # for each of training and test


class Mistake(Struct, frozen=True):
    """An example that the model answers wrongly, for the report to list."""

    example: str
    part: str  # train or test
    expected: str
    answer: str
    rule: int


class Summary(Struct):
    """All that a run reports besides its model."""

    stop_reason: str
    generations: int  # after generation 0
    evaluations: int
    work: int
    seconds: float = 0.0
    train: Scores | None = None
    test: Scores | None = None
    confirmed: bool = False  # plain SWI-Prolog has proved these scores
    generalises: bool = False
    clauses: int = 0
    literals: int = 0
    covers: list[
        tuple[int, int]
    ] = []  # for each rule, the training examples it gets right and wrong
    tradeoffs: dict[str, list[Tradeoff]] = {}
    notes: list[str] = []
    mistakes: list[Mistake] = []
    tables: str = ""  # their types, keys and links
    format: int = FORMAT


class Judged(NamedTuple):
    """Examples, with the model's answers to them."""

    examples: Examples
    numbers: Ids  # of the rules that fired


def unconfirmed_summary(learning: Learning) -> Summary:
    """From the search's own figures."""
    progress = learning.progress
    learned = progress.learned
    reasons = [each.stop_reason for each in learned]
    order = ("interrupted", "time_limit", "work", "generations", "no_progress", "exact")
    return Summary(
        learning.stopped or min(reasons, key=order.index, default="time_limit"),
        max(progress.generations - 1, 0),
        progress.evaluations,
        progress.work,
        train=Scores.of(learned[0].counts) if len(learned) == len(learning.stages) == 1 else None,
        tables=learning.task.schema_text(),
        generalises=any(each.generalises and each.rules.program.clauses for each in learned),
        clauses=sum(len(each.rules.program.clauses) for each in learned),
        literals=sum(each.rules.program.literals for each in learned),
        tradeoffs={each.rules.label or str(each.rules.target): each.tradeoffs for each in learned},
    )


def score_training(summary: Summary, learning: Learning) -> None:
    """Replace the search's figures with those that plain SWI-Prolog proves."""
    task, model = learning.task, learning.model
    train = [
        Judged(examples, learning.rule_numbers(target)) for target, examples in task.train.items()
    ]
    summary.train, summary.confirmed = scores(task, model, train), True
    summary.covers = _covers(task, model, train, learning.progress.learned)
    summary.mistakes = _mistakes(task, model, train, "train")


def score_held_out(summary: Summary, learning: Learning) -> None:
    task, model = learning.task, learning.model
    held = [
        Judged(each, learning.rule_numbers(target, each))
        for target, each in task.test.items()
        if len(each)
    ]
    if held:
        summary.test = scores(task, model, held)
        summary.mistakes += _mistakes(task, model, held, "test")


def scores(task: Task, model: Model, judged: list[Judged]) -> Scores:
    if not task.classes:
        return binary_scores((examples.labels, numbers) for examples, numbers in judged)
    examples, numbers = judged[0]
    answers = _answers(task, model, numbers)
    return class_scores(
        task.classes, examples.labels, answers, class_order(replace(task, order=()))[0]
    )


def _answers(task: Task, model: Model, numbers: Ids) -> Ids:
    """The label that each rule number stands for. IN_DOUBT stays as it is."""
    names = [model.default, *(rule.owner.label for rule in model.rules())]
    labels = [
        task.classes.index(name) if name is not None else min(n, 1) for n, name in enumerate(names)
    ]
    answers: Ids = np.array([*labels, IN_DOUBT])[numbers]
    return answers


def _covers(
    task: Task, model: Model, train: list[Judged], learned: list[Learned]
) -> list[tuple[int, int]]:
    """All that a rule covers, if rules are unordered and that is known. Else what it is first to."""
    if not task.classes and all(each.covers is not None for each in learned):
        return [cover for each in learned for cover in each.covers or ()]
    counts = np.zeros((len(model.rules()) + 1, 2), np.intp)
    for examples, numbers in train:
        wrong = _answers(task, model, numbers) != examples.labels
        np.add.at(counts, (numbers.clip(0), wrong.astype(np.intp)), 1)
    return [(right, wrong) for right, wrong in counts[1:].tolist()]


def _mistakes(task: Task, model: Model, judged: list[Judged], part: str) -> list[Mistake]:
    names, found = [*(task.classes or ("false", "true")), NO_ANSWER], []
    for examples, numbers in judged:
        answers = _answers(task, model, numbers)
        wrong = np.flatnonzero(answers != examples.labels)[:MAX_MISTAKES]
        for goal, index in zip(examples[wrong].goals(), wrong.tolist()):
            found.append(
                Mistake(
                    goal,
                    part,
                    names[examples.labels[index]],
                    names[answers[index]],
                    max(int(numbers[index]), 0),
                )
            )
    return found[:MAX_MISTAKES]
