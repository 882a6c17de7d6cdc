"""The residual of a program that proves or fails: the positives that it has yet to prove."""

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.fitness.measures import EXACT_BITS
from gelog.fitness.tally import Counts, Layout, Sums, Tally, Totals

# No trial of other values is on record for these.
BEAM_WIDTH = 12
NEGATIVE_PRICES = (1.0, 3.0, 1e6)  # in positives: for a broad clause, a careful one and a pure one
BITS_FOR_A_POSITIVE = 4  # how much size one more positive makes up for
PRIOR_EXAMPLES = 2  # the m of the m-estimate of a clause's precision


class Uncovered:
    """A set's totals are the wanted positives in it, and its negatives."""

    width, kept, varied = BEAM_WIDTH, 0, False
    depth = 1 << 30  # only the bias limits a clause

    def __init__(
        self, wanted: Flags, positives: int, literal_bits: float, weights: Floats | None = None
    ) -> None:
        """The first `positives` examples are positive. Without `weights`, each counts once."""
        self.wanted, self.literal_bits = wanted, literal_bits
        self._weights, self._positives = weights, positives
        if weights is None:
            self._total, negatives = float(wanted.sum()), float(len(wanted) - positives)
        else:
            self._total, negatives = weights[wanted].sum(), weights[positives:].sum()
        self._prior = max(self._total, 1e-9) / (self._total + negatives + 1)

    def tally(self, layout: Layout, examples: Ids | slice = slice(None)) -> Tally:
        if self._weights is None:
            return Counts(layout, self.wanted[examples])
        negative = np.arange(len(self.wanted)) >= self._positives
        sides = (np.where(side, self._weights, 0)[examples] for side in (self.wanted, negative))
        return Sums(layout, *sides)

    def gain(self, totals: Totals) -> Floats:
        """FOIL's gain: p · log2(precision / prior)."""
        p, n = totals
        precision = (p + PRIOR_EXAMPLES * self._prior) / (p + n + PRIOR_EXAMPLES)
        bits: Floats = p * np.log2(precision / self._prior)
        return bits

    def ceiling(self, totals: Totals) -> Floats:
        p, n = totals
        pure = self.gain((p, np.zeros_like(n))) + np.where(p == self._total, EXACT_BITS, 0)
        return np.where(n > 0, pure, -np.inf)

    def narrows(self, totals: Totals, parents: Totals) -> Flags:
        fewer_negatives: Flags = (totals[0] > 0) & (totals[1] < parents[1])
        return fewer_negatives

    def trade_offs(self, totals: Totals, cost: Floats) -> list[Floats]:
        p, n = totals
        return [p - price * n - cost / BITS_FOR_A_POSITIVE for price in NEGATIVE_PRICES]
