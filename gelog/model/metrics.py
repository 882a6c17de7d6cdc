"""How good probabilities and amounts are, in figures and as curves. Every example counts alike."""

import statistics

import numpy as np
from msgspec import Struct

from gelog.coverage.arrays import Flags, Ids, union
from gelog.model.estimates import Estimates
from gelog.task.examples import Floats

LEAST_PROBABILITY = 1e-15  # so that a class that the model never saw has a finite loss
ROC_POINTS = 60
MAX_ROC_CURVES = 10
BINS = 10


class Curves(Struct, frozen=True):
    """What the report plots for one set of examples."""

    # For each class against the rest: rates of false positives, and of true positives.
    roc: dict[str, tuple[list[float], list[float]]]
    # For bins of like answers: the mean answer, the mean of what was observed, and the count.
    calibration: list[tuple[float, float, int]]
    # For each tenth of the examples, from the highest answers down: its mean over the overall mean.
    lift: list[float] = []


def log_loss(estimates: Estimates, labels: Ids) -> float:
    """The mean of -ln(the probability of the true class)."""
    assert estimates.distributions is not None
    rows = np.arange(len(labels)) if estimates.rows is None else estimates.rows
    return float(-np.log(estimates.distributions[rows, labels].clip(LEAST_PROBABILITY)).mean())


def auc(estimates: Estimates, labels: Ids) -> float | None:
    """The area under the ROC curve; with more classes, its mean for each against the rest."""
    assert estimates.distributions is not None
    present = np.flatnonzero(np.bincount(labels)).tolist()
    if len(present) < 2:
        return None
    curves = (_roc(estimates, labels, label) for label in _against_rest(estimates, present))
    return statistics.fmean(float(np.diff(x) @ (y[1:] + y[:-1]) / 2) for x, y in curves)


def average_precision(estimates: Estimates, labels: Ids, first: int) -> float | None:
    """The mean precision at each example of the `first` of two classes; with more, over the classes."""
    assert estimates.distributions is not None
    counts, means = np.bincount(labels), []
    if np.count_nonzero(counts) < 2:
        return None
    for label in (
        [first] if estimates.distributions.shape[1] == 2 else np.flatnonzero(counts).tolist()
    ):
        false, true = _roc(estimates, labels, label)
        found, alarms = true[1:] * counts[label], false[1:] * (len(labels) - counts[label])
        means.append(float(np.diff(true) @ (found / (found + alarms).clip(1e-9))))
    return statistics.fmean(means)


def r2(predicted: Floats, actual: Floats) -> float | None:
    """The share of the variance that is explained, if there is any."""
    if actual.min() == actual.max():
        return None
    with np.errstate(over="ignore"):  # a slope on an infinite cell errs infinitely
        return float(1 - np.mean((predicted - actual) ** 2) / actual.var())


def class_curves(estimates: Estimates, labels: Ids, classes: tuple[str, ...], first: int) -> Curves:
    """Of two classes, only the `first` is drawn. More are drawn up to a number, commonest first."""
    assert estimates.distributions is not None
    counts = np.bincount(labels, minlength=len(classes))
    drawn = [first] if len(classes) == 2 else np.argsort(-counts, kind="stable").tolist()
    roc = {}
    for label in drawn[:MAX_ROC_CURVES]:
        if 0 < counts[label] < len(labels):
            x, y = _roc(estimates, labels, label)
            kept = union([np.searchsorted(x + y, np.linspace(0, 2, ROC_POINTS))])
            roc[classes[label]] = x[kept].round(4).tolist(), y[kept].round(4).tolist()
    rows = np.arange(len(labels)) if estimates.rows is None else estimates.rows
    # With more classes, the probability that is checked is that of the answer.
    asked = np.full(len(labels), first) if len(classes) == 2 else estimates.labels
    stated = estimates.distributions[rows, asked]
    bins = (stated * BINS).astype(np.intp).clip(max=BINS - 1)
    lift = _lift(stated, 1.0 * (labels == asked)) if len(classes) == 2 else []
    return Curves(roc, _binned(bins, stated, labels == asked), lift)


def amount_curves(predicted: Floats, actual: Floats) -> Curves:
    bounds = np.sort(predicted)[np.arange(1, BINS) * (len(predicted) - 1) // BINS]
    return Curves(
        {}, _binned(np.searchsorted(bounds, predicted), predicted, actual), _lift(predicted, actual)
    )


def _lift(stated: Floats, observed: Floats) -> list[float]:
    """Examples with equal answers share their mean, since nothing orders them."""
    if len(stated) < BINS or observed.min() < 0 or not observed.any():
        return []
    groups = np.unique(-stated, return_inverse=True)[1]
    means = (np.bincount(groups, observed) / np.bincount(groups))[np.sort(groups)]
    return [round(float(each.mean() / observed.mean()), 4) for each in np.array_split(means, BINS)]


def _against_rest(estimates: Estimates, present: list[int]) -> list[int]:
    """The curves of just two classes mirror each other, so one will do."""
    assert estimates.distributions is not None
    return present[1:] if estimates.distributions.shape[1] == 2 else present


def _roc(estimates: Estimates, labels: Ids, label: int) -> tuple[Floats, Floats]:
    """The rates of false and of true positives, as the threshold falls past each probability."""
    assert estimates.distributions is not None
    values, ranks = np.unique(-estimates.distributions[:, label], return_inverse=True)
    if estimates.rows is not None:
        ranks = ranks[estimates.rows]
    false, true = (
        np.bincount(ranks[chosen] + 1, minlength=len(values) + 1).cumsum()
        for chosen in (labels != label, labels == label)
    )
    return false / false[-1], true / true[-1]


def _binned(bins: Ids, stated: Floats, observed: Floats | Flags) -> list[tuple[float, float, int]]:
    sums = zip(np.bincount(bins, stated), np.bincount(bins, observed), np.bincount(bins).tolist())
    return [(float(f"{x / n:.6g}"), float(f"{y / n:.6g}"), n) for x, y, n in sums if n]
