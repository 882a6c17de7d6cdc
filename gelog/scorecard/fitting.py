"""Newton's method for the points of a weighted model, in which each step may change its terms.

It minimises the loss in nats and one penalty, the elastic net's with a price on each term:

    price + STRENGTH * √doubt * |points| / standard error
          + RIDGE * doubt * points² / (2 * usual standard error)

The points are those of the standardised term. Its price and its doubt rise with the number of
terms that it was picked from. docs/benchmarks.md says how the constants were chosen.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats, Ids
from gelog.scorecard.losses import Derivatives, Loss
from gelog.scorecard.selection import Penalty, Selection
from gelog.scorecard.terms import Term

STRENGTH = 0.55
RIDGE = 1.4
CHOICE_DOUBT, MOST_DOUBT = 20.0, 5.0  # a term's doubt is 1 + CHOICE_DOUBT * its choices
OPTIMISM = 3  # times its price, by which a model is expected to do worse on new examples
KNEE = 3.0  # standard errors, past which the ridge pulls no harder, so that a sure term has its due
LEAST_PRICE = 0.03  # nats
CHOICE_PRICE = 0.6  # nats, for each nat of a term's choices
OFFERED = 8  # unused coefficients that one step considers, for each that it may add
DAMPINGS = (1, 2, 5, 20, 200)  # of the curvature, tried in turn until a step gains


class Fitted(NamedTuple):
    """Terms, with their points for each unit of their standardised values."""

    terms: list[Term]
    points: Floats  # a row for the intercepts and then for each term, and a column for each sum
    scores: Floats
    loss: float
    price: float = 0.0  # of its terms, and the nat that each coefficient gains by chance

    @classmethod
    def constant(cls, loss: Loss) -> "Fitted":
        scores = loss.constants[:, None].repeat(len(loss.weights), axis=1)
        return cls([], loss.constants[None], scores, loss.value(scores))


class Fitter:
    """`direction` is 1 or -1 for a term whose points must have that sign, and else 0."""

    def __init__(
        self, loss: Loss, room: int, size_weight: float, direction: Callable[[Term], int]
    ) -> None:
        self.loss, self.room, self._size_weight, self._direction = (
            loss,
            room,
            size_weight,
            direction,
        )
        self._constant = Fitted.constant(loss)
        self._dispersion = loss.derivatives(self._constant.scores).dispersion
        self._noise = np.zeros_like(self._constant.scores)
        self._ridge = RIDGE * max(size_weight, 0.1)  # some must stay, or a step has no solution

    def discount(self, noise: Floats, share: float) -> None:
        """Take a share of the noise out of the targets. The rest needs less of a penalty."""
        self._noise = share * noise
        self._size_weight *= (1 - share) ** 0.5
        self._ridge *= 1 - share

    def derivatives(self, now: Fitted) -> Derivatives:
        local = self.loss.derivatives(now.scores)
        return local._replace(slopes=local.slopes - self._noise)

    def step(
        self, now: Fitted, local: Derivatives, offered: Sequence[Term], entry: float, adds: int
    ) -> tuple[Fitted, float]:
        """A better model with up to `adds` new coefficients, and the nats that it gains."""
        cheapest_last = sorted(offered, key=lambda each: each.choices)[::-1]
        terms = list({each.fingerprint: each for each in [*cheapest_last, *now.terms]}.values())
        terms = [*now.terms, *(each for each in terms if each not in now.terms)]
        design = np.array([np.ones(now.scores.shape[1]), *(each.standard for each in terms)])
        table = np.pad(now.points, ((0, len(design) - len(now.points)), (0, 0)))
        dispersion, squares = local.dispersion, design**2
        slopes, curvatures = design @ local.slopes.T, squares @ local.curvatures.T
        noise = np.max([squares @ each.T for each in local.variances], axis=0)
        # Where a few rows hold most of a term's noise, a nat of its gain says less.
        inflation = (noise.sum(axis=1) / (dispersion * curvatures.sum(axis=1) + 1e-12)).clip(1)
        choices = np.array([0, *(each.choices for each in terms)])
        prices = self._size_weight * (LEAST_PRICE + CHOICE_PRICE * choices) * inflation
        units = np.sqrt(noise + 1e-12) / dispersion  # standard errors, for each unit of points
        units[0] = 0
        # The more the model explains, the less its points need holding back.
        expected = now.loss + OPTIMISM * now.price * dispersion  # on new examples
        left = min(expected / (self._constant.loss or 1), 1)
        units *= left**0.5
        usual = np.sqrt(local.variances[0].sum(axis=1)) / self._dispersion * left + 1e-3

        evidence = np.abs(slopes) / np.sqrt(noise + 1e-12)
        for row, term in enumerate(terms, 1):
            if term.only is not None:
                evidence[row, np.arange(table.shape[1]) != term.only] = -np.inf
        rows, sums = self._worth_trying(table, evidence, len(now.terms), adds)
        doubts = (1 + CHOICE_DOUBT * choices).clip(max=MOST_DOUBT)
        pulls = STRENGTH * self._size_weight * units * np.sqrt(doubts)[:, None]
        penalty = Penalty(rows, pulls[rows, sums], prices + entry * inflation)
        points = table[rows, sums]
        sure = np.hypot(1, points * units[rows, sums] / KNEE)
        doubt_left = 1 + (doubts[rows] - 1) / sure**2  # the evidence answers it
        ridges = np.where(rows, self._ridge * doubt_left * usual[sums] / sure, 1e-6)
        hessian = _hessian(design[rows], sums, local) / dispersion + np.diag(ridges)
        descent = slopes[rows, sums] / dispersion - ridges * points
        allowed = np.array([0, *map(self._direction, terms)], float)[rows]

        def cost(loss: float, points: Floats) -> float:
            return loss / dispersion + penalty.value(points) + float(ridges @ points**2) / 2

        for damping in DAMPINGS:
            damped = hessian * damping
            selection = Selection(damped, descent + damped @ points, penalty, allowed, points)
            table[rows, sums] = better = selection.improved(adds, self.room)
            kept = np.flatnonzero(table[1:].any(axis=1)) + 1
            scores = table[[0, *kept]].T @ design[[0, *kept]]
            loss = self.loss.value(scores)
            owed_to_noise = float((self._noise * (scores - now.scores)).sum())
            if (gain := cost(now.loss, points) - cost(loss + owed_to_noise, better)) > -1e-6:
                price = inflation[rows[(better != 0) & (rows > 0)]].sum() + prices[kept].sum()
                chosen = [terms[index - 1] for index in kept]
                return Fitted(chosen, table[[0, *kept]], scores, loss, float(price)), gain
        return now, 0.0

    def _worth_trying(
        self, table: Floats, evidence: Floats, known: int, adds: int
    ) -> tuple[Ids, Ids]:
        """The terms and sums of the coefficients in use, and of the most promising others."""
        used = table != 0
        used[0] = True
        if adds:
            # A term's best sum comes first, and a term that is in use needs less evidence.
            worth = evidence + 100 * (evidence == evidence.max(axis=1, keepdims=True))
            worth[: known + 1] += 1
            worth[used] = -np.inf
            count = min(OFFERED * adds, np.count_nonzero(np.isfinite(worth)))
            used.flat[np.argsort(-worth.ravel(), kind="stable")[:count]] = True
        sums, rows = np.nonzero(used.T)
        return rows, sums


def _hessian(design: Floats, sums: Ids, local: Derivatives) -> Floats:
    """Of the loss, by coefficients that have these rows of values and are in the order of their sums."""
    hessian = np.zeros((len(sums), len(sums)))
    if local.coupling is not None:
        coupled = design * local.coupling[sums]
        hessian -= coupled @ coupled.T
    bounds = sums.searchsorted(np.arange(len(local.curvatures) + 1))
    for curvatures, first, last in zip(local.curvatures, bounds, bounds[1:]):
        scaled = design[first:last] * np.sqrt(curvatures)
        hessian[first:last, first:last] = scaled @ scaled.T
    return hessian
