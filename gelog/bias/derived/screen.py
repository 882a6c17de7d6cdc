"""How much a test says about the target, to choose among more candidates than a search can try."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from gelog.clock import Clock
from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.coverage.index import Index
from gelog.coverage.symbols import MISSING
from gelog.task.examples import Examples

MAX_CLASSES = 10  # the commonest are screened for; each costs a pass over the candidates
CUTS = 7  # thresholds tried at a time, before the search narrows to the best one's neighbours
NOVEL = 0.01  # the share of a column's variance that must be left, for it to add to others
_T = TypeVar("_T")


class Screen:
    """A test's gain is the chi-squared statistic of the split that it makes of the examples.

    It is about 1 for a test that is unrelated to the target, and at most the number of examples.
    """

    def __init__(self, examples: Examples, clock: Clock) -> None:
        self._clock, labels = clock, examples.labels
        if examples.amounts is not None or labels.max(initial=0) <= 1:
            targets = labels[None].astype(float)  # an amount's label is its tenth
        else:
            commonest = np.argsort(-np.bincount(labels), kind="stable")[:MAX_CLASSES]
            targets = (labels == commonest[:, None]).astype(float)
        spread = targets.std(axis=1, keepdims=True)
        centred = targets - targets.mean(axis=1, keepdims=True)
        self.targets: Floats = centred / np.where(spread > 0, spread, 1)  # a row for each
        self.size = len(examples)

    def gains(self, totals: Floats, counts: Floats) -> Floats:
        """Of sets of examples, from their sizes and their totals of each target."""
        self._clock.check()
        balance = np.maximum(counts * (self.size - counts), 1) / self.size
        found: Floats = ((totals**2).max(axis=0) / balance).round(6)  # so that equal gains tie
        return found

    def gain(self, holds: Flags) -> float:
        return float(self.gains(self.targets @ holds, np.array(np.count_nonzero(holds), float)))

    def best_threshold(self, values: Floats) -> float:
        """The highest gain of `value =< t` and `value > t`. NaN passes neither."""
        known = len(values) - np.count_nonzero(np.isnan(values))
        if not known:
            return 0.0
        order = np.argsort(values)[:known]
        ends = np.flatnonzero(np.diff(values[order], append=math.inf))
        totals, counts = self.targets[:, order].cumsum(axis=1)[:, ends], (ends + 1).astype(float)
        best = self.gains(totals, counts).max(initial=0)
        if known < len(values) and len(ends):
            best = max(best, self.gains(totals[:, -1:] - totals, known - counts).max())
        return float(best)

    def jointly_best(self, columns: Sequence[Floats], count: int) -> list[int]:
        """Forward selection for a linear model: each adds most to those before it, and beats chance.

        A number may say little alone, and much once another is allowed for.
        """
        left = np.array([_standardised(each) for each in columns], np.float32)
        targets, chosen = self.targets.astype(np.float32), list[int]()
        while len(chosen) < min(count, len(columns)):
            self._clock.check()
            squares = np.einsum("ij,ij->i", left, left)
            explained = (left @ targets.T) ** 2 / np.maximum(targets.var(axis=1), 1e-6)
            gains = np.where(
                squares > NOVEL * self.size, explained.max(axis=1) / (squares + 1e-9), 0
            )
            best = int(gains.round(2).argmax())
            if gains[best] <= chance(len(columns)):
                break
            chosen.append(best)
            direction = left[best] / np.sqrt(squares[best])
            left -= np.outer(left @ direction, direction)
            targets -= np.outer(targets @ direction, direction)
        return chosen

    def apart_from(self, columns: Sequence[Floats]) -> "Screen":
        """A screen for what a linear model of these leaves unexplained."""
        design = np.array([np.ones(self.size), *map(_standardised, columns)]).T
        left = self.targets - (design @ np.linalg.lstsq(design, self.targets.T)[0]).T
        other = copy.copy(self)
        other.targets = left / np.maximum(left.std(axis=1, keepdims=True), NOVEL)
        return other

    def by_value(self, ids: Ids) -> tuple[Ids, Floats, Floats]:
        """A category's values, with the totals and the count of each."""
        values, codes = distinct(ids)
        known = codes >= 0
        totals = [np.bincount(codes[known], each[known], len(values)) for each in self.targets]
        return values, np.array(totals), np.bincount(codes[known]).astype(float)


def _standardised(values: Floats) -> Floats:
    """Outliers are moved in, and an unknown number counts as the mean."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.zeros(len(values))
    within = values.clip(*np.quantile(known, [0.01, 0.99]).clip(-1e99, 1e99))
    found: Floats = np.nan_to_num(within - np.nanmean(within))
    return found / (found.std() or 1)


def distinct(ids: Ids) -> tuple[Ids, Ids]:
    """The known values in order of appearance, and each row's place among them or -1."""
    known = np.flatnonzero(ids != MISSING)
    index = Index([ids[known]], len(known))
    firsts = index.firsts()
    codes = np.full(len(ids), -1)
    codes[known] = np.argsort(np.argsort(firsts))[index.codes - 1]
    return ids[known[np.sort(firsts)]], codes


def highest(items: Sequence[_T], gains: Sequence[float], count: int) -> list[_T]:
    """Those with the highest gains, in the order in which they were given."""
    ranked = sorted(range(len(items)), key=lambda index: -gains[index])
    return [items[index] for index in sorted(ranked[:count])]


def chance(tries: int) -> float:
    """About the most that the best of so many unrelated tests gains."""
    return 2 * math.log(tries + 1)


def best_cut(
    cuts: Ids, gain: Callable[[int], float], to_beat: float, promising: float
) -> tuple[int, float]:
    """Try a few of the ascending cuts, and then those near the best, as long as that one pays.

    The gain is jagged, so round a `promising` cut, which may be near an exact one, more are tried.
    """
    gains: dict[int, float] = {}
    while len(cuts):
        places = np.unique(cuts.searchsorted(np.linspace(cuts[0], cuts[-1], CUTS)))
        gains |= {cut: gain(cut) for cut in cuts[places].tolist()}
        best = max(gains, key=gains.__getitem__)
        if gains[best] <= to_beat:
            break
        tried = sorted(gains)
        place, reach = tried.index(best), CUTS if gains[best] > promising else 1
        near = tried[max(place - reach, 0) : place + reach + 1]
        cuts = np.delete(cuts, places)
        cuts = cuts[(near[0] < cuts) & (cuts < near[-1])]
    return best, gains[best]
