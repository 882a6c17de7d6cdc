"""The best points for given rules, by Newton's method with an L2 penalty."""

from collections.abc import Callable, Sequence

import numpy as np

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.losses import Loss

MAX_STEPS = 30
MAX_HALVINGS = 20
CONVERGED = 0.01  # bits that a further step may promise
FREE = 1e-6  # the penalty on an intercept, which only keeps its equation solvable


def penalties(loss: Loss, terms: int) -> Floats:
    """For an intercept, and then each term."""
    return np.array([FREE] + [loss.ridge] * terms)


def fit_points(loss: Loss, features: Floats) -> tuple[Floats, float, int]:
    """The points for each row of `features`, whose first is all ones; the deviance; the steps taken."""
    ridge = penalties(loss, len(features) - 1)

    def deviance(points: Floats) -> float:
        return loss.deviance(points @ features) + float(ridge @ points**2) / 2

    def derivatives(points: Floats) -> tuple[Floats, Floats]:
        slope, curvature = loss.derivatives(points @ features)
        scaled = features * np.sqrt(curvature)
        return features @ slope - ridge * points, scaled @ scaled.T + np.diag(ridge)

    start = np.array([loss.constant] + [0.0] * (len(features) - 1))
    return _newton(start, deviance, derivatives, loss.bits_per_deviance)


def fit_classes(
    features: Sequence[Floats], labels: Ids, weights: Floats, l2: float, charge: Callable[[], None]
) -> list[Floats]:
    """The points of every class at once, under the log loss of the softmax of their scores."""
    stacked, ends = np.concatenate(features), np.cumsum([len(each) for each in features])
    owners = np.repeat(np.arange(len(features)), [len(each) for each in features])
    ridge = np.concatenate([[FREE] + [l2] * (len(each) - 1) for each in features])
    truth = labels == np.arange(len(features))[:, None]

    def log_probabilities(points: Floats) -> Floats:
        parts = zip(np.split(points, ends[:-1]), features)
        return log_softmax(np.array([own @ each for own, each in parts]))

    def deviance(points: Floats) -> float:
        own = log_probabilities(points)[labels, np.arange(len(labels))]
        return float(ridge @ points**2 / 2 - weights @ own)

    def derivatives(points: Floats) -> tuple[Floats, Floats]:
        charge()
        p = np.exp(log_probabilities(points))
        slopes = [each @ (weights * (y - q)) for each, y, q in zip(features, truth, p)]
        shared = stacked * (p * np.sqrt(weights))[owners]
        hessian = np.diag(ridge) - shared @ shared.T
        for each, q, end in zip(features, p, ends):
            own = slice(end - len(each), end)
            hessian[own, own] += (each * (weights * q)) @ each.T
        return np.concatenate(slopes) - ridge * points, hessian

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
