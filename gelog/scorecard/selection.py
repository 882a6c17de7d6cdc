"""Minimises a quadratic loss under the penalty, by adding, dropping and swapping coefficients."""

import copy
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats, Ids

LEAST_GAIN = 0.02  # nats
FREE = 0  # the term of the intercepts, which pay no penalty


class Penalty(NamedTuple):
    """A price for each term in use, and the lasso's pull on each coefficient.

    A coefficient is one term's points for one class.
    """

    terms: Ids  # of each coefficient
    pulls: Floats  # on each coefficient
    prices: Floats  # of each term

    def counts(self, points: Floats) -> Ids:
        """For each term, its coefficients in use."""
        used = self.terms[(points != 0) & (self.terms != FREE)]
        return np.bincount(used, minlength=len(self.prices))

    def value(self, points: Floats) -> float:
        return float(self.pulls @ np.abs(points) + self.prices @ (self.counts(points) > 0))


class Selection:
    """The loss is b·hessian·b / 2 − target·b nats. `allowed` is 1 or -1 where b must have that sign.

    The hessian is kept swept on the coefficients in use. So it holds their inverse, and for each of
    the others what is left of it when those are refitted.
    """

    def __init__(
        self, hessian: Floats, target: Floats, penalty: Penalty, allowed: Floats, points: Floats
    ) -> None:
        self._hessian, self._target, self._penalty, self._allowed = (
            hessian,
            target,
            penalty,
            allowed,
        )
        self.points, self._signs = points.copy(), np.sign(points) * (penalty.terms != FREE)
        self._used = (points != 0) | (penalty.terms == FREE)
        used = np.flatnonzero(self._used)
        inverse = np.linalg.inv(hessian[np.ix_(used, used)])
        loadings = inverse @ hessian[used]
        self._swept = hessian - hessian[:, used] @ loadings
        self._swept[used], self._swept[:, used] = loadings, loadings.T
        self._swept[np.ix_(used, used)] = -inverse
        self._settle()

    def improved(self, steps: int, room: int) -> Floats:
        """The points after at most so many additions, with at most `room` terms."""
        best, lowest, tried = self, self._cost(), np.zeros(len(self.points), bool)
        for _ in range(steps):
            gains, moves = best._additions()
            index = int(np.where(tried, 0, gains).round(6).argmax())
            if tried[index] or gains[index] < LEAST_GAIN:
                break
            trial, tried[index] = best._with(index, moves[index], room), True
            if (cost := trial._cost()) < lowest - LEAST_GAIN:
                best, lowest = trial, cost
        return best.points

    def _cost(self) -> float:
        loss = self.points @ (self._hessian @ self.points / 2 - self._target)
        return float(loss) + self._penalty.value(self.points)

    def _with(self, index: int, move: float, room: int) -> "Selection":
        new = copy.copy(self)
        new._swept, new._used, new._signs = (
            self._swept.copy(),
            self._used.copy(),
            self._signs.copy(),
        )
        new.points = self.points - self._used * self._swept[index] * move
        new.points[index], new._signs[index] = move, np.sign(move)
        new._sweep(index)
        new._settle()
        terms = self._penalty.terms
        while np.count_nonzero(counts := self._penalty.counts(new.points)) > room:
            losses = (
                np.bincount(terms, new._losses() * new._used, len(counts)) - self._penalty.prices
            )
            weakest = np.where(counts > 0, losses, np.inf).argmin()
            for each in np.flatnonzero(new._used & (terms == weakest)).tolist():
                new._drop(each)
            new._settle()
        return new

    def _sweep(self, index: int) -> None:
        """Take a coefficient into use, or out of it."""
        row, pivot = self._swept[index].copy(), self._swept[index, index]
        self._swept -= np.outer(row, row / pivot)
        self._swept[index] = self._swept[:, index] = row / abs(pivot)
        self._swept[index, index] = -1 / pivot
        self._used[index] = not self._used[index]

    def _drop(self, index: int) -> None:
        self._sweep(index)
        self.points[index] = self._signs[index] = 0

    def _settle(self) -> None:
        """Fit the coefficients in use, and drop those that reach 0 or do not pay their price."""
        penalty = self._penalty
        while True:
            pulled = self._used * (self._target - penalty.pulls * self._signs)
            goal = np.where(self._used, -(self._swept @ pulled), 0)
            crossing = np.flatnonzero(goal * self._signs < 0)
            if len(crossing):
                shares = self.points[crossing] / (self.points[crossing] - goal[crossing])
                self.points += max(shares.min(), 0) * (goal - self.points)
                self._drop(int(crossing[shares.argmin()]))
                continue
            self.points = goal
            last = (self._signs != 0) & (penalty.counts(goal)[penalty.terms] <= 1)
            surplus = np.where(last, self._losses() - penalty.prices[penalty.terms], 0)
            if surplus.min() >= 0:
                return
            self._drop(int(surplus.argmin()))

    def _losses(self) -> Floats:
        """The nats that dropping each coefficient in use would lose, with the others refitted."""
        lost: Floats = self.points**2 / np.abs(self._swept.diagonal()).clip(1e-300) / 2
        return lost

    def _additions(self) -> tuple[Floats, Floats]:
        """The nats that each unused coefficient would save with the others refitted, and its value."""
        penalty, points = self._penalty, self.points
        slopes = self._target - self._hessian @ points
        signs, steep = np.sign(slopes), (np.abs(slopes) - penalty.pulls).clip(0)
        curvatures = self._swept.diagonal().clip(1e-9)
        # The refit holds only until it takes another coefficient to 0.
        signed = np.flatnonzero(self._signs * points)
        rates = (self._swept[signed] * signs / points[signed, None]).max(axis=0, initial=1e-9)
        moves = np.minimum(steep / curvatures, 1 / rates)
        # If it does, the new term may take that one's place, and then costs nothing more.
        new = (penalty.counts(points)[penalty.terms] == 0) & (moves * rates < 1 - 1e-9)
        gains = moves * (steep - curvatures * moves / 2) - new * penalty.prices[penalty.terms]
        return np.where(self._used | (signs * self._allowed < 0), 0, gains), signs * moves
