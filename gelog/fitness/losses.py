"""The objectives of weighted models: the loss of each example's score, and a price for size."""

import copy
import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats

# Penalties and prices were chosen among about two dozen settings, by cross-validation on the
# training rows of the tasks of benchmarks/tables.py, and on samples of 500 of those rows.
LOG_LOSS_RIDGE = 3.0
LOG_LOSS_KNEE = 2.0
AMOUNT_RIDGE = 7.0
AMOUNT_KNEE = 0.3  # in standard deviations of the amount, or in its logarithm
SIZE_BITS = 0.3
AMOUNT_SIZE_BITS = 0.15
ENTRY_BITS, ENTRY_SIZE = 4.0, 8  # the first rules' surcharge, and the size over which it is spread
# The share of the labels' bits past which a model's weak terms did more good than harm, in
# validation on those rows and on made-up tables.
CLEAR_SIGNAL, AMOUNT_CLEAR_SIGNAL = 0.15, 0.4
# These three are judgements, and were not tuned.
THRESHOLDS = 24
FEW_LABELS = (
    15  # about the rarer label's count. Fewer could not pay the whole penalty or surcharge.
)
NOISE_FLOOR = 0.03  # as a share of an amount's variance
BARELY = 0.01  # of a penalty
SOLVABLE = 1e-9  # the curvature that keeps an intercept's equation solvable
MAX_EXPONENT = 50.0  # far past any real score, and far from overflow


class Penalty(NamedTuple):
    """Shrinks points towards 0: by their square while they are small, and past `knee` by their size.

    So it holds back the many weak terms, and yet lets a decisive rule have its due.
    """

    ridge: float
    knee: float

    def value(self, points: Floats, free: Flags) -> float:
        """The `free` points, which are intercepts, go unpunished."""
        return self.ridge * self.knee**2 * float((self._stretch(points[~free]) - 1).sum())

    def ridge_at(self, points: Floats, free: Flags) -> Floats:
        """The L2 penalty that pulls on each of the points as hard as this one does."""
        return np.where(free, SOLVABLE, self.ridge / self._stretch(points))

    def curvature(self, points: Floats, free: Flags) -> Floats:
        return np.where(free, SOLVABLE, self.ridge / self._stretch(points) ** 3)

    def lightened(self, share: float) -> "Penalty":
        return self._replace(ridge=self.ridge * max(share, BARELY))

    def _stretch(self, points: Floats) -> Floats:
        stretch: Floats = np.hypot(1, points / self.knee)
        return stretch


class Loss(ABC):
    """Judges a score for each example, which is the sum of the points that it gets.

    The *deviance* is the weighted sum of the examples' losses, plus the `penalty` on the
    points. `bits` puts it on the scale of a description length, on which size has its price.
    """

    highest = 100.0
    signed = True
    thresholds = THRESHOLDS
    entry_bits = ENTRY_BITS
    penalty: Penalty
    literal_bits: float  # the price of a unit of size, once the model has a few rules
    clear_signal: float

    def __init__(self, targets: Floats, weights: Floats, size_weight: float = 1.0) -> None:
        self.targets, self.weights, self.size_weight = targets, weights, size_weight
        self.total = float(weights.sum())
        self.mean = float(weights @ targets) / self.total
        self.empty_deviance = self.deviance(np.full(len(targets), self.constant))

    @property
    @abstractmethod
    def constant(self) -> float:
        """The best score to give to every example."""

    @abstractmethod
    def losses(self, scores: Floats) -> Floats: ...

    @abstractmethod
    def derivatives(self, scores: Floats) -> tuple[Floats, Floats]:
        """How fast each weighted loss falls as its score rises, and its curvature."""

    @abstractmethod
    def bits(self, deviance: float) -> float: ...

    @abstractmethod
    def bits_per_deviance(self, deviance: float) -> float:
        """The slope of `bits`."""

    def lightened(self, share: float = BARELY) -> "Loss":
        """With a share of its penalty. By default, only enough to keep the points finite."""
        other = copy.copy(self)
        other.penalty = self.penalty.lightened(share)
        return other

    def deviance(self, scores: Floats) -> float:
        return float(self.weights @ self.losses(scores))

    def size_bits(self, size: float | Floats) -> Floats:
        """The first rules cost more, as one chosen of many candidates may stand out by chance.

        Once a few have paid that, the labels are known to have structure, and more come cheaper.
        """
        entry = self.entry_bits * -np.expm1(-np.asarray(size, float) / ENTRY_SIZE)
        bits: Floats = self.size_weight * (self.literal_bits * size + entry)
        return bits


class LogLoss(Loss):
    """For labels of 0 and 1. A score is the log odds of a 1."""

    penalty = Penalty(LOG_LOSS_RIDGE, LOG_LOSS_KNEE)
    literal_bits = SIZE_BITS
    clear_signal = CLEAR_SIGNAL

    def __init__(self, targets: Floats, weights: Floats, size_weight: float = 1.0) -> None:
        super().__init__(targets, weights, size_weight)
        curvature = self.total * self.mean * (1 - self.mean)
        share = min(curvature / FEW_LABELS, 1)
        self.penalty, self.entry_bits = self.penalty.lightened(share), ENTRY_BITS * share

    @property
    def constant(self) -> float:
        mean = min(max(self.mean, 0.5 / (self.total + 1)), 1 - 0.5 / (self.total + 1))
        return math.log(mean / (1 - mean))

    def losses(self, scores: Floats) -> Floats:
        softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
        losses: Floats = softplus - self.targets * scores
        return losses

    def derivatives(self, scores: Floats) -> tuple[Floats, Floats]:
        p = 1 / (1 + np.exp(-scores.clip(-MAX_EXPONENT, MAX_EXPONENT)))
        return self.weights * (self.targets - p), self.weights * p * (1 - p)

    def bits(self, deviance: float) -> float:
        return deviance / math.log(2)

    def bits_per_deviance(self, deviance: float) -> float:
        return 1 / math.log(2)


class _AmountLoss(Loss):
    """The noise in an amount is unknown, so it is taken to be what the model leaves.

    A floor under it keeps a close fit from buying ever more rules for ever smaller errors.
    """

    penalty = Penalty(AMOUNT_RIDGE, AMOUNT_KNEE)
    literal_bits = AMOUNT_SIZE_BITS
    clear_signal = AMOUNT_CLEAR_SIGNAL

    def bits(self, deviance: float) -> float:
        return self.total / 2 * math.log2(1 + max(deviance, 0) / self._floor)

    def bits_per_deviance(self, deviance: float) -> float:
        return self.total / 2 / (deviance + self._floor) / math.log(2)

    @property
    def _floor(self) -> float:
        return NOISE_FLOOR * self.empty_deviance if self.empty_deviance > 0 else 1.0


class SquaredError(_AmountLoss):
    """For amounts. A score is the amount itself."""

    @property
    def constant(self) -> float:
        return self.mean

    def losses(self, scores: Floats) -> Floats:
        return (self.targets - scores) ** 2 / 2

    def derivatives(self, scores: Floats) -> tuple[Floats, Floats]:
        return self.weights * (self.targets - scores), self.weights


class PoissonDeviance(_AmountLoss):
    """For positive amounts with a mean of about 1. A score is the logarithm of the amount.

    Unlike the squared error of the logarithm, it predicts the mean, and heeds large amounts more.
    """

    @property
    def constant(self) -> float:
        return math.log(self.mean)

    def losses(self, scores: Floats) -> Floats:
        y = self.targets
        losses: Floats = np.exp(scores.clip(max=MAX_EXPONENT)) - y + y * (np.log(y) - scores)
        return losses

    def derivatives(self, scores: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(scores.clip(max=MAX_EXPONENT))
        return self.weights * (self.targets - mean), self.weights * mean
