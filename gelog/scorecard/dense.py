"""A model with a little of every term, which tells the signal in a few labels from their noise.

A short model that is fitted to few labels takes whichever of several like terms their noise
favours. The dense one picks none, so a short model that follows it is better, and varies less.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.problem import Problem
from gelog.guidance.refinements import Refinements
from gelog.scorecard.losses import Loss

VARIANCE = 7.0  # of the log odds, that all the terms together are expected to give
STEPS = 12
HALVINGS = 10  # of a step, until it gains


class Families(NamedTuple):
    """Standardised terms. Those that differ only in a constant are neighbours, and one family."""

    rows: NDArray[np.float32]
    sizes: Ids

    @classmethod
    def of(cls, problem: Problem, table: Refinements, conditions: Sequence[int]) -> "Families":
        own, bits = sorted(conditions, key=table.families.__getitem__), table.row_bits
        holds = np.zeros((len(own), problem.size), np.float32)
        holds[:, bits.examples] = bits.layout.unpack(bits.covered(table.conditions.matrix[own]))
        shares = holds.mean(axis=1, keepdims=True)
        holds -= shares
        holds /= np.sqrt(shares * (1 - shares)).clip(1e-9)
        return cls(holds, np.unique(table.families[own], return_counts=True)[1])


def noise_in(problem: Problem, loss: Loss, scores: Floats, terms: Sequence[Families]) -> Floats:
    """The loss's slopes once a ridge regression on all the terms has added to the scores.

    Each family has the same prior. It is fitted by conjugate gradients in the dual, where the
    addition to the scores is the prior's covariance times one number for each example.
    """
    each_family = VARIANCE / (sum(len(each.sizes) for each in terms) or 1)

    def covariance_times(values: Floats) -> Floats:
        product: Floats = values.sum(axis=1, keepdims=True) + np.zeros_like(values)  # intercepts
        for rows, sizes in terms:
            problem.charge(rows.size * len(values) / 2000)
            points = (values.astype(np.float32) @ rows.T) * (each_family / sizes.repeat(sizes))
            product += points.astype(np.float32) @ rows
        return product

    dual = added = direction = moved = earlier = np.zeros_like(scores)
    cost, steepness = loss.value(scores), 1.0
    for _ in range(STEPS):
        local = loss.derivatives(scores + added)
        gradient = local.slopes - dual
        product = covariance_times(gradient)
        kept = max(np.vdot(gradient - earlier, product) / steepness, 0)  # Polak and Ribière's
        steepness, earlier = float(np.vdot(gradient, product)), gradient
        if steepness < 0.01:
            break
        direction, moved = gradient + kept * direction, product + kept * moved
        step = np.vdot(gradient, moved) / np.vdot(direction + local.curvatures * moved, moved)
        for length in step / 2 ** np.arange(HALVINGS):
            trial = dual + length * direction, added + length * moved
            if (new := loss.value(scores + trial[1]) + np.vdot(*trial) / 2) < cost:
                (dual, added), cost = trial, new
                break
    slopes = loss.derivatives(scores + added).slopes
    noise: Floats = slopes - loss.weights * slopes.sum(axis=1, keepdims=True) / loss.weights.sum()
    return noise
