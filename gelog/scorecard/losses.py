"""How well scores fit a target. Scores have a column for each example, and a row for each sum."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats, Ids

MAX_EXPONENT = 50.0  # far past any real score, and far from overflow
LEAST_NOISE = 1e-4  # as a share of an amount's variance, so that an exact fit has a scale


class Derivatives(NamedTuple):
    """Of each example's weighted loss, by its scores."""

    slopes: Floats  # how fast it falls as the score rises
    curvatures: Floats
    dispersion: float  # a loss divided by this is in nats
    variances: list[Floats]  # estimates of each slope's noise, of which the largest is believed
    coupling: Floats | None = None  # c, if the Hessian has -c_k * c_l between two sums
    log_odds: bool = False  # whether the scores are


class Loss(ABC):
    """A sum of weighted losses, one for each example."""

    def __init__(self, targets: Floats, weights: Floats) -> None:
        self.targets, self.weights = targets, weights
        self.means: Floats = targets @ weights / weights.sum()
        self._usual_weight = float(weights @ weights / weights.sum())

    @property
    @abstractmethod
    def constants(self) -> Floats:
        """The best scores to give to every example."""

    @abstractmethod
    def value(self, scores: Floats) -> float: ...

    @abstractmethod
    def derivatives(self, scores: Floats) -> Derivatives: ...


class LogLoss(Loss):
    """For targets of 0 and 1. One score is the log odds of a 1, and several go through a softmax."""

    @classmethod
    def of(cls, labels: Ids, classes: int, weights: Floats) -> "LogLoss":
        scored = np.array([1]) if classes == 2 else np.arange(classes)
        return cls((labels == scored[:, None]).astype(float), weights)

    @property
    def constants(self) -> Floats:
        least = 0.5 / (len(self.weights) + 1)  # half an example
        shares = self.means.clip(least, 1 - least)
        scores: Floats = np.log(shares if len(shares) > 1 else shares / (1 - shares))
        return scores

    def value(self, scores: Floats) -> float:
        return float(self.weights @ (self._log_total(scores) - (self.targets * scores).sum(axis=0)))

    def derivatives(self, scores: Floats) -> Derivatives:
        shares, weights = np.exp(scores - self._log_total(scores)), self.weights
        curvatures = weights * shares * (1 - shares)
        coupling = shares * np.sqrt(weights) if len(scores) > 1 else None
        slopes = weights * (self.targets - shares)
        return Derivatives(
            slopes, curvatures, self._usual_weight, [weights * curvatures], coupling, log_odds=True
        )

    def _log_total(self, scores: Floats) -> Floats:
        if len(scores) == 1:
            total: Floats = np.maximum(scores[0], 0) + np.log1p(np.exp(-np.abs(scores[0])))
            return total
        top = scores.max(axis=0)
        logarithm: Floats = np.log(np.exp(scores - top).sum(axis=0))
        logarithm += top
        return logarithm


class AmountLoss(Loss):
    """The noise in an amount is unknown, so it is taken from what the scores leave.

    A few rows may hold most of it, so each row's own error is an estimate too. Then no term can
    seem sure on the strength of one huge amount.
    """

    def _with_noise(self, slopes: Floats, curvatures: Floats) -> Derivatives:
        least = LEAST_NOISE * (float(self.targets.var()) or 1) * self._usual_weight
        dispersion = max(float((slopes**2).sum() / curvatures.sum()), least)
        return Derivatives(slopes, curvatures, dispersion, [dispersion * curvatures, slopes**2])


class SquaredError(AmountLoss):
    """A score is the amount itself."""

    @property
    def constants(self) -> Floats:
        return self.means

    def value(self, scores: Floats) -> float:
        return float(self.weights @ (self.targets[0] - scores[0]) ** 2) / 2

    def derivatives(self, scores: Floats) -> Derivatives:
        return self._with_noise(self.weights * (self.targets - scores), self.weights[None])


class Tweedie(AmountLoss):
    """Half the deviance of amounts from 0 up, with a mean of about 1. A score is a logarithm.

    The variance goes with the mean to the `power`: 1 is Poisson's deviance.
    """

    def __init__(self, targets: Floats, weights: Floats, power: float) -> None:
        super().__init__(targets, weights)
        self.power = power
        self._exact = self._likelihood(np.log(targets.clip(math.exp(-MAX_EXPONENT))))

    @property
    def constants(self) -> Floats:
        return np.log(self.means)

    def value(self, scores: Floats) -> float:
        return self._likelihood(scores) - self._exact

    def derivatives(self, scores: Floats) -> Derivatives:
        """With the expected curvature, which no single amount can make large."""
        means = np.exp(scores.clip(-MAX_EXPONENT, MAX_EXPONENT))
        scale = self.weights * means ** (1 - self.power)
        return self._with_noise(scale * (self.targets - means), scale * means)

    def _likelihood(self, scores: Floats) -> float:
        y, own, power = self.targets[0], scores[0].clip(-MAX_EXPONENT, MAX_EXPONENT), self.power
        first = own if power == 1 else np.exp((1 - power) * own) / (1 - power)
        return float(self.weights @ (np.exp((2 - power) * own) / (2 - power) - y * first))
