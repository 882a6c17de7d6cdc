"""The best points for given rules, by Newton's method with a penalty on their size."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.fitness.losses import LogLoss, Loss, Penalty

MAX_STEPS = 30
MAX_HALVINGS = 20
CONVERGED = 0.01  # bits that a further step may promise
EVIDENCE_ROUNDS = 12
PINNED = 1e8  # a penalty that holds points at 0
# This was chosen by validation on made-up tables and on the benchmarks' training rows.
LEAST_DETERMINED = 0.3  # the share of a term's points that the data must set, and not its penalty


class _Objective(NamedTuple):
    """A loss as a function of the points. The `free` ones are intercepts."""

    value: Callable[[Floats], float]
    derivatives: Callable[[Floats], tuple[Floats, Floats]]  # the way down, and the Hessian
    free: Flags
    bits_per_deviance: Callable[[float], float]


def fit_points(loss: Loss, features: Floats) -> tuple[Floats, float, int]:
    """The points for each row of `features`, whose first is all ones; the deviance; the steps taken."""
    start = np.array([loss.constant] + [0.0] * (len(features) - 1))
    return _newton(_objective(loss, features), loss.penalty, start)


def fit_odds(loss: LogLoss, features: Floats) -> Floats:
    """The points that a model of two classes keeps. Those of a term that is not needed are 0."""
    points = fit_points(loss, features)[0]
    return _by_evidence(_objective(loss, features), loss.penalty, points, loss.empty_deviance)


def _objective(loss: Loss, features: Floats) -> _Objective:
    def derivatives(points: Floats) -> tuple[Floats, Floats]:
        slope, curvature = loss.derivatives(points @ features)
        scaled = features * np.sqrt(curvature)
        return features @ slope, scaled @ scaled.T

    def value(points: Floats) -> float:
        return loss.deviance(points @ features)

    return _Objective(value, derivatives, np.arange(len(features)) == 0, loss.bits_per_deviance)


def fit_classes(
    features: Sequence[Floats],
    labels: Ids,
    weights: Floats,
    penalty: Penalty,
    charge: Callable[[], None],
) -> list[Floats]:
    """The points of every class at once, under the log loss of the softmax of their scores."""
    objective = _class_objective(features, labels, weights, charge)
    points, *_ = _newton(objective, penalty, np.zeros(len(objective.free)))
    totals = np.bincount(labels, weights)
    empty = -float(weights @ np.log(totals[labels] / totals.sum()))
    points = _by_evidence(objective, penalty, points, empty)
    return np.split(points, np.flatnonzero(objective.free)[1:])


def class_loss(features: Sequence[Floats], labels: Ids, weights: Floats, penalty: Penalty) -> float:
    """The softmax's log loss, with the points that are best under one common penalty."""
    objective = _class_objective(features, labels, weights, lambda: None)
    points, *_ = _newton(objective, penalty, np.zeros(len(objective.free)))
    return objective.value(points)


def _class_objective(
    features: Sequence[Floats], labels: Ids, weights: Floats, charge: Callable[[], None]
) -> _Objective:
    stacked, ends = np.concatenate(features), np.cumsum([len(each) for each in features])
    owners = np.repeat(np.arange(len(features)), [len(each) for each in features])
    free = np.diff(owners, prepend=-1) > 0
    truth = labels == np.arange(len(features))[:, None]

    def log_probabilities(points: Floats) -> Floats:
        parts = zip(np.split(points, ends[:-1]), features)
        return log_softmax(np.array([own @ each for own, each in parts]))

    def deviance(points: Floats) -> float:
        own = log_probabilities(points)[labels, np.arange(len(labels))]
        return -float(weights @ own)

    def derivatives(points: Floats) -> tuple[Floats, Floats]:
        charge()
        p = np.exp(log_probabilities(points))
        slopes = [each @ (weights * (y - q)) for each, y, q in zip(features, truth, p)]
        shared = stacked * (p * np.sqrt(weights))[owners]
        hessian = -shared @ shared.T
        for each, q, end in zip(features, p, ends):
            own = slice(end - len(each), end)
            hessian[own, own] += (each * (weights * q)) @ each.T
        return np.concatenate(slopes), hessian

    return _Objective(deviance, derivatives, free, lambda _: 1.0)


def log_softmax(scores: Floats) -> Floats:
    """Of each column."""
    shifted = scores - scores.max(axis=0)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=0))
    return logs


def _by_evidence(objective: _Objective, penalty: Penalty, points: Floats, empty: float) -> Floats:
    """Refit with an L2 penalty for each term: the one that makes the labels likeliest (MacKay, 1992).

    So a decisive term is hardly held back, and one that others can stand in for gets 0. The common
    `penalty` fades with the share of the `empty` deviance that the points leave unexplained.
    """
    free = objective.free
    own, idle = np.zeros(len(points)), np.zeros(len(points), bool)
    for _ in range(EVIDENCE_ROUNDS):
        expected = objective.value(points) + np.count_nonzero(~idle & ~free)  # on new rows, by AIC
        common = penalty.lightened(min(expected / (empty or 1), 1))
        ridges = own + common.ridge_at(points, free)
        descent, hessian = objective.derivatives(points)
        covariance = np.linalg.inv(hessian + np.diag(ridges))
        deviance = partial(_with_ridges, objective, ridges)
        step = covariance @ (descent - ridges * points)
        points, _ = _descend(deviance, points, deviance(points), step)
        determined = 1 - own * covariance.diagonal()
        idle |= determined < LEAST_DETERMINED
        own = np.where(idle, PINNED, determined / (points**2 + 1 / PINNED))
        own[free] = 0
    return np.where(idle, 0, points)


def _with_ridges(objective: _Objective, ridges: Floats, points: Floats) -> float:
    return objective.value(points) + float(ridges @ points**2) / 2


def _newton(objective: _Objective, penalty: Penalty, points: Floats) -> tuple[Floats, float, int]:
    free = objective.free

    def deviance(points: Floats) -> float:
        return objective.value(points) + penalty.value(points, free)

    now, steps, promised = deviance(points), 0, np.inf
    while promised >= CONVERGED and steps < MAX_STEPS:
        descent, hessian = objective.derivatives(points)
        descent -= penalty.ridge_at(points, free) * points
        hessian += np.diag(penalty.curvature(points, free))
        step, steps = np.linalg.solve(hessian, descent).astype(float), steps + 1
        promised = float(descent @ step) / 2 * objective.bits_per_deviance(now)
        tries = MAX_HALVINGS if promised >= CONVERGED else 1
        points, now = _descend(deviance, points, now, step, tries)
    return points, now, steps


def _descend(
    deviance: Callable[[Floats], float],
    points: Floats,
    now: float,
    step: Floats,
    tries: int = MAX_HALVINGS,
) -> tuple[Floats, float]:
    """A step that overshoots is halved until it gains."""
    for _ in range(tries):
        if (after := deviance(points + step)) <= now:
            return points + step, after
        step = step / 2
    return points, now
