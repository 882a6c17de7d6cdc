"""The best points for given rules, by Newton's method with a penalty on their size."""

from collections.abc import Callable, Sequence

import numpy as np

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.losses import Loss, Penalty

MAX_STEPS = 30
MAX_HALVINGS = 20
CONVERGED = 0.01  # bits that a further step may promise


def fit_points(loss: Loss, features: Floats) -> tuple[Floats, float, int]:
    """The points for each row of `features`, whose first is all ones; the deviance; the steps taken."""
    penalty, free = loss.penalty, np.arange(len(features)) == 0

    def deviance(points: Floats) -> float:
        return loss.deviance(points @ features) + penalty.value(points, free)

    def derivatives(points: Floats) -> tuple[Floats, Floats]:
        slope, curvature = loss.derivatives(points @ features)
        scaled = features * np.sqrt(curvature)
        descent = features @ slope - penalty.ridge_at(points, free) * points
        return descent, scaled @ scaled.T + np.diag(penalty.curvature(points, free))

    start = np.array([loss.constant] + [0.0] * (len(features) - 1))
    return _newton(start, deviance, derivatives, loss.bits_per_deviance)


def fit_classes(
    features: Sequence[Floats],
    labels: Ids,
    weights: Floats,
    penalty: Penalty,
    charge: Callable[[], None],
) -> list[Floats]:
    """The points of every class at once, under the log loss of the softmax of their scores."""
    stacked, ends = np.concatenate(features), np.cumsum([len(each) for each in features])
    owners = np.repeat(np.arange(len(features)), [len(each) for each in features])
    free = np.diff(owners, prepend=-1) > 0
    truth = labels == np.arange(len(features))[:, None]

    def log_probabilities(points: Floats) -> Floats:
        parts = zip(np.split(points, ends[:-1]), features)
        return log_softmax(np.array([own @ each for own, each in parts]))

    def deviance(points: Floats) -> float:
        own = log_probabilities(points)[labels, np.arange(len(labels))]
        return penalty.value(points, free) - float(weights @ own)

    def derivatives(points: Floats) -> tuple[Floats, Floats]:
        charge()
        p = np.exp(log_probabilities(points))
        slopes = [each @ (weights * (y - q)) for each, y, q in zip(features, truth, p)]
        shared = stacked * (p * np.sqrt(weights))[owners]
        hessian = np.diag(penalty.curvature(points, free)) - shared @ shared.T
        for each, q, end in zip(features, p, ends):
            own = slice(end - len(each), end)
            hessian[own, own] += (each * (weights * q)) @ each.T
        return np.concatenate(slopes) - penalty.ridge_at(points, free) * points, hessian

    points, *_ = _newton(np.zeros(len(stacked)), deviance, derivatives, lambda _: 1.0)
    return np.split(points, ends[:-1])


def log_softmax(scores: Floats) -> Floats:
    """Of each column."""
    shifted = scores - scores.max(axis=0)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=0))
    return logs


def _newton(
    points: Floats,
    deviance: Callable[[Floats], float],
    derivatives: Callable[[Floats], tuple[Floats, Floats]],
    bits_per_deviance: Callable[[float], float],
) -> tuple[Floats, float, int]:
    """A step that overshoots is halved until it gains."""
    now, steps, promised = deviance(points), 0, np.inf
    while promised >= CONVERGED and steps < MAX_STEPS:
        descent, hessian = derivatives(points)
        step, steps = np.linalg.solve(hessian, descent), steps + 1
        promised = float(descent @ step) / 2 * bits_per_deviance(now)
        for _ in range(MAX_HALVINGS if promised >= CONVERGED else 1):
            if (after := deviance(points + step)) <= now:
                points, now = points + step, after
                break
            step /= 2
    return points, now, steps
