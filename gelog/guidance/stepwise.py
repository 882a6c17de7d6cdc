"""Stepwise selection of terms, on a quadratic model of the loss: `Cover`, for weighted models."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats

LEAST_GAIN = 0.05  # bits; a step that promises less is within the model's own error


class Quadratic(NamedTuple):
    """With points b for some terms, the loss is b·hessian·b / 2 − target·b bits, and a constant.

    Term 0 is the intercept. The penalty on the points is part of the hessian.
    """

    hessian: Floats
    target: Floats
    sizes: Floats
    size_bits: Callable[[Floats], Floats]


def improve(model: Quadratic, chosen: list[int], room: int, steps: int) -> list[int]:
    """Take the best addition, drop or swap, with all points refitted, while one pays.

    `chosen` leaves the intercept out. At most `steps` terms are brought in.
    """
    chosen = list(chosen)
    while True:
        gains = _gains(model, chosen)
        if len(chosen) >= room:
            gains[0, 1:] = -np.inf
        if not steps:
            gains[:, 1:] = -np.inf
        dropped, added = map(int, np.unravel_index(gains.round(4).argmax(), gains.shape))
        if gains[dropped, added] < LEAST_GAIN:
            return chosen
        if dropped:
            del chosen[dropped - 1]
        if added:
            chosen.append(added)
            steps -= 1


def least_missed(model: Quadratic) -> int:
    """The term that is cheapest to drop from a model that has them all. The first is 1."""
    drops = _gains(model, list(range(1, len(model.sizes))))[1:, 0]
    return 1 + int(drops.round(4).argmax())


def _gains(model: Quadratic, chosen: list[int]) -> Floats:
    """The bits saved by dropping the ith chosen term and adding term j. An index of 0 is for none."""
    hessian, target, sizes, size_bits = model
    active = [0, *chosen]
    inverse = np.linalg.inv(hessian[np.ix_(active, active)])
    points = inverse @ target[active]
    # Each term, regressed on the active ones. What is left of it is all that it can add.
    loadings = inverse @ hessian[active]
    curvature = np.maximum(hessian.diagonal() - (hessian[active] * loadings).sum(axis=0), 1e-9)
    curvature[active] = np.inf
    slope = target - points @ hessian[active]
    new_points = points[:, None] - loadings * (slope / curvature)
    lost = new_points**2 / (inverse.diagonal()[:, None] + loadings**2 / curvature) / 2
    lost[0] = 0
    size = sizes[chosen].sum()
    price = size_bits(size + sizes - sizes[active][:, None]) - size_bits(size)
    gains: Floats = slope**2 / curvature / 2 - lost - price
    gains[:, chosen] = -np.inf
    return gains
