"""The residual of a weighted model: the slope and the curvature of each example's loss."""

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.fitness.losses import Loss
from gelog.fitness.tally import Layout, Sums, Tally, Totals

# These are judgements, and were not tuned.
BEAM_WIDTH = 8
MAX_CONDITIONS = 3  # that one search adds to a prefix
KEPT = 16


class Gradients:
    """A set's totals are the sums of its slopes and of its curvatures."""

    width, depth, kept, varied = BEAM_WIDTH, MAX_CONDITIONS, KEPT, True

    def __init__(self, loss: Loss, scores: Floats, deviance: float) -> None:
        self.slopes, self.curvatures = loss.derivatives(scores)
        self.wanted = np.ones(len(scores), bool)
        self.literal_bits = loss.size_weight * loss.literal_bits
        self.ridge, self.bits_per_deviance = loss.penalty.ridge, loss.bits_per_deviance(deviance)
        self.curvature = max(float(self.curvatures.sum()), 1e-12)  # of all the examples

    def tally(self, layout: Layout, examples: Ids | slice = slice(None)) -> Tally:
        return Sums(layout, self.slopes[examples], self.curvatures[examples])

    def gain(self, totals: Totals) -> Floats:
        """What one Newton step on the set's points would save, if the intercept moved with it."""
        slope, curvature = totals
        return self.newton_gain(slope, curvature * (1 - curvature / self.curvature))

    def newton_gain(self, slope: Floats, curvature: Floats) -> Floats:
        saved = slope**2 / (np.maximum(curvature, 0) + self.ridge) / 2
        return (self.bits_per_deviance * saved).round(6)

    def ceiling(self, totals: Totals) -> Floats:
        """Slopes of both signs cancel within a set, so its totals put no bound on its parts."""
        return np.full(totals[0].shape, np.inf)

    def narrows(self, totals: Totals, parents: Totals) -> Flags:
        smaller: Flags = (totals[0] != 0) & (totals[1] < parents[1])
        return smaller

    def trade_offs(self, totals: Totals, cost: Floats) -> list[Floats]:
        return []
