"""The combiners: from the rules that hold of each example to the model's answer for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.logic.programs import Predicate
from gelog.model.judging import IN_DOUBT, NO_RULE
from gelog.model.model import Model, Rule
from gelog.model.summing import MAX_EXPONENT
from gelog.task.examples import Floats


@dataclass(frozen=True, eq=False)
class Estimates:
    """A model's answers for some examples. Classes go by their places in a list of the caller's.

    Plain rules give few different probabilities, so examples share the rows of `distributions`.
    """

    rules: Ids  # that gave each answer or spoke most for it; NO_RULE, or IN_DOUBT
    labels: Ids | None = None  # of the classes that are answered, even where that is in doubt
    amounts: Floats | None = None
    distributions: Floats | None = None  # a column for each class
    rows: Ids | None = None  # each example's in `distributions`; None if each has its own
    scores: Floats | None = None  # the sums of a weighted model's first rule set

    def __getitem__(self, which: Ids) -> "Estimates":
        shares = self.probabilities
        return Estimates(
            self.rules[which],
            None if self.labels is None else self.labels[which],
            None if self.amounts is None else self.amounts[which],
            None if shares is None else shares[which],
        )

    @property
    def doubtful(self) -> Flags:
        """Where a proof raised an error or was cut short."""
        found: Flags = self.rules == IN_DOUBT
        return found

    @property
    def probabilities(self) -> Floats | None:
        """A row for each example."""
        if self.distributions is None or self.rows is None:
            return self.distributions
        return self.distributions[self.rows]


class Contribution(NamedTuple):
    """What one rule of a weighted model adds for each of some examples."""

    rule: Rule
    holds: Flags
    points: Floats  # 0 where it does not hold


class Contributions(NamedTuple):
    """Those of all the rules for a target, in their order."""

    by_rule: Iterable[Contribution]
    doubtful: Flags


def joined(parts: Sequence[Estimates]) -> Estimates:
    """Those for the targets of a Prolog task, one after another."""
    if len(parts) == 1:
        return parts[0]
    labels = [each.labels for each in parts if each.labels is not None]
    shares = [found for each in parts if (found := each.probabilities) is not None]
    return Estimates(
        np.concatenate([each.rules for each in parts]),
        np.concatenate(labels),
        distributions=np.concatenate(shares) if len(shares) == len(parts) else None,
    )


def rule_labels(model: Model, classes: Sequence[str]) -> Ids:
    """The class that each plain rule answers, from rule 0."""
    if model.default is None:
        names = ["false", *("true" for _ in model.rules())]
    else:
        names = [model.default, *(str(rule.owner.label) for rule in model.rules())]
    return np.array([classes.index(name) for name in names], np.intp)


def by_first_rule(model: Model, numbers: Ids, classes: Sequence[str]) -> Estimates:
    """Plain rules, from the number of the first that holds of each example."""
    rows, distributions = numbers.clip(NO_RULE), None
    if model.probabilities:
        distributions = _reordered(np.array(model.probabilities), model, classes)
    return Estimates(numbers, rule_labels(model, classes)[rows], None, distributions, rows)


def by_sum(
    model: Model, target: Predicate, contributions: Contributions, classes: Sequence[str]
) -> Estimates:
    """A weighted model. Points are added in the rules' order, as best.pl and the SQL add them."""
    count = len(contributions.doubtful)
    owners = [each for each in model.rule_sets if each.target == target]
    scores = {owner.label: np.full(count, owner.intercept) for owner in owners}
    # For each sum, the rule that adds most to it, and the one that takes most from it.
    keys = [(label, way) for label in scores for way in (1, -1)]
    leading = {key: np.full(count, NO_RULE) for key in keys}
    most = {key: np.zeros(count) for key in keys}
    for rule, _, points in contributions.by_rule:
        label = rule.owner.label
        scores[label] += points
        for way in (1,) if model.is_amount or len(owners) > 1 else (1, -1):
            sizes = np.abs(points) if model.is_amount else points * (way * model.scale.way)
            heavier = np.flatnonzero(sizes > most[label, way])
            leading[label, way][heavier], most[label, way][heavier] = rule.number, sizes[heavier]
    label = owners[0].label
    score = scores[label]
    if model.is_amount:
        amounts = score.clip(0) if owners[0].never_negative else score
        if model.link == "log":
            amounts = np.exp(amounts.clip(-MAX_EXPONENT, MAX_EXPONENT))
        rules = np.where(contributions.doubtful, IN_DOUBT, leading[label, 1])
        return Estimates(rules, amounts=amounts, scores=score)
    if len(owners) == 1:
        table = np.column_stack([np.zeros(count), (score - model.scale.even) * model.scale.unit])
        speakers = [leading[label, -1], leading[label, 1]]
    else:
        table = np.column_stack([scores.get(name, np.zeros(count)) for name in model.classes])
        speakers = [leading.get((name, 1), np.full(count, NO_RULE)) for name in model.classes]
    answers = (table + model.leads).argmax(axis=1)
    rules = np.where(
        contributions.doubtful, IN_DOUBT, np.array(speakers)[answers, np.arange(count)]
    )
    places = np.array([classes.index(name) for name in model.classes], np.intp)
    odds = np.exp(table - table.max(axis=1, keepdims=True))
    distributions = _reordered(odds / odds.sum(axis=1, keepdims=True), model, classes)
    return Estimates(rules, places[answers], distributions=distributions, scores=score)


def calibrated(groups: Ids, labels: Ids, weights: Floats, answers: Ids, classes: int) -> Floats:
    """The share of each class in each group of training examples, such as those of one rule.

    Two made-up examples join each group, so that no probability is 0 and a small group is less
    sure: one has the class that the group `answers`, and one is split evenly among all classes.
    """
    cells = np.bincount(groups * classes + labels, weights / weights.mean(), len(answers) * classes)
    counts = cells.reshape(len(answers), classes) + 1 / classes
    answered = np.flatnonzero(answers < classes)  # a theory may answer what is no class
    counts[answered, answers[answered]] += 1
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def _reordered(shares: Floats, model: Model, classes: Sequence[str]) -> Floats:
    """Columns for the model's classes as columns for these. A class that it never saw gets 0."""
    found = np.zeros((len(shares), len(classes)))
    found[:, [classes.index(name) for name in model.classes]] = shares
    return found
