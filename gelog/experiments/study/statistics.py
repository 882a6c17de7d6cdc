"""Means with confidence intervals, and paired tests corrected for their number."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

from scipy import stats

from gelog.experiments.study.plan import Design
from gelog.experiments.study.trial import Trial

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """One value has no deviation, and no interval."""

    n: int
    mean: float
    sd: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Estimate":
        n, mean = len(values), fmean(values)
        if n == 1:
            return cls(n, mean)
        sd = stdev(values)
        half = float(stats.t.ppf((1 + CONFIDENCE) / 2, n - 1)) * sd / math.sqrt(n)
        return cls(n, mean, sd, mean - half, mean + half)


@dataclass
class Comparison:
    """A cell against a baseline, paired by seed or by task."""

    baseline: int  # its cell
    difference: Estimate
    higher: int  # the pairs in which this cell's value is the higher
    lower: int
    p: float | None
    corrected: float | None = None


class Result(NamedTuple):
    """One measure of one cell, and its comparisons with the baselines."""

    task: int | None  # None stands for all tasks, each counting once
    cell: int
    measure: str
    estimate: Estimate
    comparisons: list[Comparison]


class Analysis:
    """Estimates and compares the measures of a study's trials."""

    def __init__(self, design: Design, trials: Sequence[Trial]) -> None:
        self.design = design
        # For one task the units are seeds. For all tasks they are tasks, by their means.
        self._samples: dict[tuple[int | None, int, str], dict[int, float]] = defaultdict(dict)
        for (number, cell, seed), measures in _by_seed(design, trials).items():
            for measure, value in measures.items():
                self._samples[number, cell, measure][seed] = value
        for (task, cell, measure), sample in list(self._samples.items()):
            if task is not None and len(design.tasks) > 1:
                self._samples[None, cell, measure][task] = fmean(sample.values())
        present = {measure for _, _, measure in self._samples}
        self.columns = [measure for measure in design.columns if measure in present]
        self.compared = [m for m in design.compare or self.columns[:1] if m in present]
        self.tasks: list[int | None] = list(range(len(design.tasks)))
        if len(design.tasks) > 1:
            self.tasks.insert(0, None)
        self._cells = {cell: number for number, cell in enumerate(design.cells)}
        self.rows = {row[:3]: row for row in self._rows()}
        families: dict[tuple[str, bool], list[Comparison]] = defaultdict(list)
        for row in self.rows.values():
            families[row.measure, row.task is None] += [
                c for c in row.comparisons if c.p is not None
            ]
        for family in families.values():
            for each, p in zip(family, holm([each.p or 0.0 for each in family])):
                each.corrected = p

    def _rows(self) -> Iterator[Result]:
        for task in self.tasks:
            for cell, number in self._cells.items():
                for measure in dict.fromkeys([*self.columns, *self.compared]):
                    if sample := self._samples.get((task, number, measure)):
                        others = self._baselines(cell) if measure in self.compared else []
                        found = (self._compare(task, sample, each, measure) for each in others)
                        estimate = Estimate.of(list(sample.values()))
                        yield Result(task, number, measure, estimate, list(filter(None, found)))

    def _baselines(self, cell: tuple[str, ...]) -> list[int]:
        own = dict(zip(self.design.axes, cell))
        others = dict.fromkeys(tuple((own | each).values()) for each in self.design.baselines)
        return [self._cells[other] for other in others if other != cell]

    def _compare(
        self, task: int | None, sample: dict[int, float], baseline: int, measure: str
    ) -> Comparison | None:
        other = self._samples.get((task, baseline, measure), {})
        differences = [round(v - other[unit], 9) for unit, v in sample.items() if unit in other]
        if not differences:
            return None
        higher, lower = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
        p = paired_test(differences, by_rank=task is None)
        return Comparison(baseline, Estimate.of(differences), higher, lower, p)


def _by_seed(
    design: Design, trials: Sequence[Trial]
) -> dict[tuple[int, int, int], dict[str, float]]:
    """Each seed's means over its folds, once all are done. Folds share examples, so are no units."""
    runs: dict[tuple[int, int, int], list[dict[str, float]]] = defaultdict(list)
    for trial in trials:
        runs[trial.task, trial.cell, trial.seed].append(trial.measures)
    return {
        key: {
            measure: fmean([each[measure] for each in own if measure in each])
            for measure in dict.fromkeys(itertools.chain(*own))
        }
        for key, own in runs.items()
        if len(own) == len(design.folds_of(key[0]))
    }


def paired_test(differences: Sequence[float], by_rank: bool = False) -> float | None:
    """The two-sided p of Student's paired t-test, or of Wilcoxon's signed-rank test."""
    if len(differences) < 2:
        return None
    if not any(differences):
        return 1.0
    if by_rank:
        return float(stats.wilcoxon(differences).pvalue)
    if len(set(differences)) == 1:  # t would be infinite; this is the sign test
        return 0.5 ** (len(differences) - 1)
    t = fmean(differences) / stdev(differences) * math.sqrt(len(differences))
    return float(2 * stats.t.sf(abs(t), len(differences) - 1))


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's step-down correction, which bounds the chance of any false finding among them."""
    corrected, floor = [0.0] * len(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[index] = floor = min(max(floor, (len(ps) - rank) * ps[index]), 1.0)
    return corrected
