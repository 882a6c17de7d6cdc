"""The residual of a weighted model: the slope and the curvature of each example's loss."""

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.fitness.tally import Layout, Sums, Tally, Totals

# These are judgements, and were not tuned.
BEAM_WIDTH = 8
MAX_CONDITIONS = 3  # that one search adds to a prefix
KEPT = 16
RIDGE = 1.0  # curvature that keeps a few rows from seeming decisive


class Gradients:
    """A set's totals are the sums of its slopes and of its curvatures.

    With `log_odds`, the curvature changes by up to a factor of e for each point.
    """

    width, depth, kept, varied = BEAM_WIDTH, MAX_CONDITIONS, KEPT, True
    literal_bits = 0.5  # in nats here, as its gains are

    def __init__(
        self, slopes: Floats, curvatures: Floats, dispersion: float, log_odds: bool = False
    ) -> None:
        self._log_odds = log_odds
        self.slopes, self.curvatures = slopes / dispersion, curvatures / dispersion
        self.wanted = np.ones(len(slopes), bool)
        self.curvature = max(float(self.curvatures.sum()), 1e-12)  # of all the examples

    def tally(self, layout: Layout, examples: Ids | slice = slice(None)) -> Tally:
        return Sums(layout, self.slopes[examples], self.curvatures[examples])

    def gain(self, totals: Totals) -> Floats:
        """What points for the set would save, if the intercept moved with them.

        For log odds it is a lower bound (Bach, 2010). Newton's estimate grows without limit as
        a set loses curvature, so it would favour any test that drops examples of a common class.
        """
        slope, curvature = np.abs(totals[0]), totals[1]
        left = np.maximum(curvature * (1 - curvature / self.curvature), 0) + RIDGE
        gain: Floats = (
            (slope + left) * np.log1p(slope / left) - slope
            if self._log_odds
            else slope**2 / left / 2
        )
        return gain.round(6)

    def ceiling(self, totals: Totals) -> Floats:
        """Slopes of both signs cancel within a set, so its totals put no bound on its parts."""
        return np.full(totals[0].shape, np.inf)

    def narrows(self, totals: Totals, parents: Totals) -> Flags:
        smaller: Flags = (totals[0] != 0) & (totals[1] < parents[1])
        return smaller

    def trade_offs(self, totals: Totals, cost: Floats) -> list[Floats]:
        return []
