"""A learned model at work on its task's examples, with plain Prolog as the judge."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import msgspec
import numpy as np

from gelog.coverage.arrays import Ids
from gelog.learning.card_figures import SAMPLE, card_figures
from gelog.learning.confirming import contributions_of
from gelog.learning.learning import Learning
from gelog.learning.stages import class_order
from gelog.model.computing import function_of, outputs_for
from gelog.model.estimates import (
    Contribution,
    Contributions,
    by_first_rule,
    by_sum,
    calibrated,
    rule_labels,
)
from gelog.model.judging import NO_RULE
from gelog.model.metrics import Curves
from gelog.model.model import Model
from gelog.model.scores import NO_ANSWER, Judged, Scores, curves_of, scores_of
from gelog.model.tables import with_schema
from gelog.task.examples import ByTarget, Examples, Floats
from gelog.task.weights import TRUTH_VALUES


class Evaluation:
    """Gives the model's answers to training and held-out examples, and scores them."""

    def __init__(self, learning: Learning) -> None:
        self._learning, self._task = learning, learning.task
        self.classes = self._task.classes or TRUTH_VALUES
        self.model = learning.model
        # For each rule, the training examples that it holds of: of its own class, and others.
        self.covers: list[tuple[int, int]] = [(0, 0) for _ in self.model.rules()]
        self._checked = False  # whether Prolog has checked any points that SQL gave

    def training(self) -> list[Judged]:
        """This also counts the `covers`, and gives plain rules their probabilities."""
        return self._weighted_training() if self.model.link else self._plain_training()

    def judged(self, part: ByTarget) -> list[Judged]:
        return [self._judged(examples) for examples in part.values() if len(examples)]

    def scores(self, judged: list[Judged]) -> Scores:
        scores = scores_of(judged, self._task.classes, self._positive_class())
        scores.function = self.model.is_function
        return scores

    def outputs(self, examples: Examples) -> list[tuple[str, str, int]]:
        """If their target is a function: what each example asks for, what it gives, and the rule."""
        rules = function_of(self.model, examples.predicate)
        if rules is None or not len(examples):
            return []
        prolog = self._learning.session.admit(examples)
        found = outputs_for(prolog, rules, examples.goals(), self.model.inferences)
        wanted = map(", ".join, examples.args[:, rules.outputs].tolist())
        numbers = [0, *(rule.number for rule in self.model.rules() if rule.owner == rules)]
        return [
            (
                text if label else f"not {text}",
                ", ".join(each.values) or NO_ANSWER,
                numbers[max(each.clause, NO_RULE)],
            )
            for text, label, each in zip(wanted, examples.labels, found)
        ]

    def curves(self, judged: list[Judged]) -> Curves | None:
        return curves_of(judged, self._task.classes, self._positive_class())

    def _positive_class(self) -> int:
        return class_order(replace(self._task, order=()))[0] if self._task.classes else 1

    def _judged(self, examples: Examples) -> Judged:
        if self.model.link:
            return self._summed(
                examples,
                self._contributions(examples),
            )
        numbers = self._learning.rule_numbers(examples.predicate, examples)
        return Judged(examples, by_first_rule(self.model, numbers, self.classes))

    def _plain_training(self) -> list[Judged]:
        train = self._task.train
        numbers = [self._learning.rule_numbers(target) for target in train]
        rules = np.concatenate(numbers).clip(NO_RULE)
        labels = np.concatenate([each.labels for each in train.values()])
        weights = np.concatenate([each.weights_or_ones for each in train.values()])
        self._count_plain_covers(rules, labels)
        if self._task.classes or 0 in labels:  # positives alone say nothing of probabilities
            self.model = _with_probabilities(self.model, self.classes, rules, labels, weights)
        return [
            Judged(examples, by_first_rule(self.model, own, self.classes))
            for examples, own in zip(train.values(), numbers)
        ]

    def _count_plain_covers(self, rules: Ids, labels: Ids) -> None:
        """All that a rule covers, if rules are unordered and that is known. Else what it is first to."""
        learned = self._learning.progress.learned
        if not self._task.classes and all(each.covers is not None for each in learned):
            self.covers = [cover for each in learned for cover in each.covers or ()]
            return
        right = rule_labels(self.model, self.classes)[rules] == labels
        counts = (np.bincount(rules[c], minlength=len(self.covers) + 1) for c in (right, ~right))
        self.covers = list(zip(*(each[1:].tolist() for each in counts)))

    def _weighted_training(self) -> list[Judged]:
        judged = []
        for examples in self._task.train.values():
            by_rule, doubtful = self._contributions(examples)
            sample, sampled = examples.sample(SAMPLE, 0), list[Contribution]()
            counted = self._counting_covers(_keeping(by_rule, sample, sampled), examples)
            judged.append(self._summed(examples, Contributions(counted, doubtful)))
            if self._task.tables:
                model = with_schema(self.model, self._task)
                card = card_figures(self._learning.session, model, examples[sample], sampled)
                self.model = msgspec.structs.replace(self.model, card=card)
        return judged

    def _counting_covers(
        self, by_rule: Iterable[Contribution], examples: Examples
    ) -> Iterator[Contribution]:
        for each in by_rule:
            own = count = int(np.count_nonzero(each.holds))
            if not self.model.is_amount:
                label = self.classes.index(each.rule.owner.label or "true")
                own = int(np.count_nonzero(each.holds & (examples.labels == label)))
            self.covers[each.rule.number - 1] = own, count - own
            yield each

    def _contributions(self, examples: Examples) -> Contributions:
        check, self._checked = not self._checked, True
        return contributions_of(self._learning.session, self.model, examples, check)

    def _summed(self, examples: Examples, contributions: Contributions) -> Judged:
        return Judged(examples, by_sum(self.model, examples.predicate, contributions, self.classes))


def _keeping(
    by_rule: Iterable[Contribution], sample: Ids, kept: list[Contribution]
) -> Iterator[Contribution]:
    """The contributions, while those to a sample of the examples go into `kept`."""
    for each in by_rule:
        kept.append(Contribution(each.rule, each.holds[sample], each.points[sample]))
        yield each


def _with_probabilities(
    model: Model, classes: tuple[str, ...], rules: Ids, labels: Ids, weights: Floats
) -> Model:
    """Plain rules with the share of each class among the examples that each is first to take."""
    own = model.classes
    places = np.array([own.index(name) if name in own else 0 for name in classes], np.intp)
    shares = calibrated(rules, places[labels], weights, rule_labels(model, own), len(own))
    return msgspec.structs.replace(model, probabilities=shares.tolist())
