"""How often a model is right, and how good its probabilities or its amounts are."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gelog.coverage.arrays import Ids
from gelog.fitness.confusion import Confusion
from gelog.model import metrics
from gelog.model.estimates import Estimates, joined
from gelog.model.judging import IN_DOUBT
from gelog.task.examples import Examples

NO_ANSWER = "(no answer)"
COMMON = 0.85  # of the examples, in one class


class Scores(Struct, omit_defaults=True, kw_only=True):
    """A model's results on one set of examples, each of which counts alike.

    With classes, the counts set the first class against the rest, and `classes` has them all.
    An amount has no counts, and its rates are NaN. So is consistency with no negatives, and
    completeness with no positives. `summary.json` leaves out what does not apply.
    """

    tp: int | None = None
    fn: int | None = None
    tn: int | None = None
    fp: int | None = None
    accuracy: float = math.nan
    balanced_accuracy: float = math.nan  # the mean share that is right, over the classes that occur
    completeness: float = math.nan
    consistency: float = math.nan
    auc: float | None = None
    average_precision: float | None = None
    log_loss: float | None = None
    r2: float | None = None
    mae: float | None = None  # the mean absolute error
    in_doubt: int  # proofs that raised or were cut short; for a class, each is a wrong answer
    classes: dict[str, dict[str, int]] | None = None  # true class, then answer
    function: bool = False  # an example holds only if it has the program's first answer

    def __post_init__(self) -> None:
        if self.classes:
            tallies = [(row[name], sum(row.values())) for name, row in self.classes.items()]
        else:
            tp, fn, tn, fp = self.counts
            tallies = [(tp, tp + fn), (tn, tn + fp)]
        if shares := [right / total for right, total in tallies if total]:
            self.balanced_accuracy = statistics.fmean(shares)

    @property
    def counts(self) -> Confusion:
        return Confusion(self.tp or 0, self.fn or 0, self.tn or 0, self.fp or 0)

    @property
    def is_amount(self) -> bool:
        return self.mae is not None

    @property
    def has_rare_class(self) -> bool:
        """Whether accuracy says little, since always giving one answer would have most of it."""
        sizes = [sum(row.values()) for row in (self.classes or {}).values()]
        return max(sizes, default=0) > COMMON * sum(sizes)

    @property
    def positives_only(self) -> bool:
        return not (self.is_amount or self.classes or self.tn or self.fp)

    @classmethod
    def of(
        cls, counts: Confusion, in_doubt: int = 0, classes: dict[str, dict[str, int]] | None = None
    ) -> "Scores":
        return cls(
            **counts._asdict(),
            accuracy=counts.accuracy,
            completeness=counts.completeness if counts.tp + counts.fn else math.nan,
            consistency=counts.consistency if counts.tn + counts.fp else math.nan,
            in_doubt=in_doubt,
            classes=classes,
        )


class Judged(NamedTuple):
    """The examples of one target, with a model's answers to them."""

    examples: Examples
    estimates: Estimates


def scores_of(judged: Sequence[Judged], classes: tuple[str, ...], first: int) -> Scores:
    """Over all targets. `classes` are a table's, of which the `first` counts as positive."""
    labels, estimates = _together(judged)
    if estimates.amounts is not None:
        actual = judged[0].examples.amounts
        assert actual is not None
        return Scores(
            r2=metrics.r2(estimates.amounts, actual),
            mae=float(np.abs(estimates.amounts - actual).mean()),
            in_doubt=int(estimates.doubtful.sum()),
        )
    assert estimates.labels is not None
    answers = np.where(estimates.doubtful, IN_DOUBT, estimates.labels)
    if classes:
        scores = class_scores(classes, labels, answers, first)
    else:
        scores = Scores.of(_confusion(labels, answers, 1), int(estimates.doubtful.sum()))
    if estimates.distributions is not None:
        scores.auc = metrics.auc(estimates, labels)
        scores.average_precision = metrics.average_precision(
            estimates, labels, first if classes else 1
        )
        scores.log_loss = metrics.log_loss(estimates, labels)
    return scores


def curves_of(
    judged: Sequence[Judged], classes: tuple[str, ...], first: int
) -> metrics.Curves | None:
    labels, estimates = _together(judged)
    if estimates.amounts is not None and judged[0].examples.amounts is not None:
        return metrics.amount_curves(estimates.amounts, judged[0].examples.amounts)
    if estimates.distributions is None:
        return None
    if classes:
        return metrics.class_curves(estimates, labels, classes, first)
    return metrics.class_curves(estimates, labels, ("false", "true"), 1)


def class_scores(classes: tuple[str, ...], labels: Ids, answers: Ids, first: int) -> Scores:
    """An answer is a class's number, or IN_DOUBT."""
    counts, doubtful = _confusion(labels, answers, first), answers == IN_DOUBT
    accuracy = float((labels == answers).mean())
    if doubtful.any():
        classes = tuple(dict.fromkeys([*classes, NO_ANSWER]))
        answers = np.where(doubtful, classes.index(NO_ANSWER), answers)
    cells = np.bincount(labels * len(classes) + answers, minlength=len(classes) ** 2)
    rows = cells.reshape(len(classes), -1).tolist()
    table = {name: dict(zip(classes, row)) for name, row in zip(classes, rows)}
    scores = Scores.of(counts, int(doubtful.sum()), table)
    scores.accuracy = accuracy
    return scores


def _together(judged: Sequence[Judged]) -> tuple[Ids, Estimates]:
    labels = np.concatenate([each.examples.labels for each in judged])
    return labels, joined([each.estimates for each in judged])


def _confusion(labels: Ids, answers: Ids, positive: int) -> Confusion:
    """An answer that is in doubt is wrong."""
    wanted = labels == positive
    given = np.where(answers == IN_DOUBT, ~wanted, answers == positive)
    cases = (wanted & given, wanted & ~given, ~wanted & ~given, ~wanted & given)
    return Confusion(*(int(np.count_nonzero(each)) for each in cases))
