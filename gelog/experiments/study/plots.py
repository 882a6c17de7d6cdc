"""A study's plots: fitness and the operators' probabilities over the generations, and the means."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from gelog import charts
from gelog.coverage.arrays import Floats
from gelog.experiments.study.measures import RATES, heading
from gelog.experiments.study.plan import Design
from gelog.experiments.study.statistics import Analysis
from gelog.experiments.study.trial import Curves, Trial

MAX_CELLS = 64  # of a larger grid, the first are plotted
POINTS = 120


class Plot(NamedTuple):
    """One figure of a study, with what its file and the report need."""

    name: str  # for its file
    task: int | None
    caption: str
    figure: Figure


def plots(analysis: Analysis, trials: Sequence[Trial]) -> Iterator[Plot]:
    """Call it within `charts.styled`."""
    design = analysis.design
    cut = f" The first {MAX_CELLS} settings only." if len(design.cells) > MAX_CELLS else ""
    if analysis.compared:
        caption = "Means, with 95% confidence intervals." + cut
        yield Plot("comparison", None, caption, _comparison(analysis))
    for task, own in itertools.groupby(trials, lambda trial: trial.task):
        runs: dict[int, list[Curves]] = {}
        for trial in own:
            if trial.cell < MAX_CELLS and trial.curves.generations:
                runs.setdefault(trial.cell, []).append(trial.curves)
        name = "".join(c if c.isalnum() and c.isascii() else "-" for c in design.tasks[task][:60])
        stem = f"{task + 1}-{name}-" if len(design.tasks) > 1 else ""
        how = " averaged over the seeds. A run that has ended keeps its last value." + cut
        if runs:
            caption = "The best fitness in the population (thick) and the mean (thin)," + how
            yield Plot(f"{stem}fitness", task, caption, _fitness(design, runs))
            caption = "Each operator's probability," + how
            yield Plot(f"{stem}operators", task, caption, _operators(design, runs))


def _comparison(analysis: Analysis) -> Figure:
    design, measures = analysis.design, analysis.compared
    labels = [charts.short(design.label(cell)) for cell in design.cells[:MAX_CELLS]]
    figure, axes = charts.panels(len(measures), 3, 0.24 * len(labels) + 0.4, sharey=True)
    for panel, measure in zip(axes, measures):
        scale = 100 if measure in RATES else 1
        for cell in range(len(labels)):
            if row := analysis.rows.get((analysis.tasks[0], cell, measure)):
                _, mean, _, _, high = row.estimate
                half = 0 if high is None else high - mean
                panel.errorbar(mean * scale, cell, xerr=half * scale, fmt="o", c=charts.COLOURS[0])
        panel.set_yticks(range(len(labels)), labels)
        panel.set(xlabel=heading(measure), ylim=(len(labels) - 0.5, -0.5))
    return figure


def _fitness(design: Design, runs: dict[int, list[Curves]]) -> Figure:
    """A line for each choice on the first axis, and a panel for each choice on the others."""
    cells = design.cells
    others = list(dict.fromkeys(cells[number][1:] for number in runs))
    pens = charts.pens([design.label(cells[number][:1]) for number in runs])
    figure, axes = charts.panels(len(others), 2, 2.8, sharey=True)
    for number, curves in runs.items():
        cell, grid = cells[number], _grid(curves)
        panel, pen = axes[others.index(cell[1:])], pens[design.label(cell[:1])]
        panel.plot(grid, _mean(grid, curves, [each.best for each in curves]), lw=2, **pen)
        panel.plot(grid, _mean(grid, curves, [each.mean for each in curves]), lw=0.7, **pen)
        panel.set_title(charts.short(design.label(cell[1:], 1)) if len(cell) > 1 else "")
    figure.supxlabel("generation", size="medium")
    figure.supylabel("fitness", size="medium")
    charts.legend(figure, pens)
    return figure


def _operators(design: Design, runs: dict[int, list[Curves]]) -> Figure:
    cells = design.cells
    pens = charts.pens([n for own in runs.values() for each in own for n in each.probabilities])
    figure, axes = charts.panels(len(runs), 4, 2.1 if len(runs) > 4 else 3.4, sharey=True)
    for panel, (number, curves) in zip(axes, runs.items()):
        grid = _grid(curves)
        for name, pen in pens.items():
            if using := [each for each in curves if name in each.probabilities]:
                panel.plot(grid, _mean(grid, using, [c.probabilities[name] for c in using]), **pen)
        panel.set_title(charts.short(design.label(cells[number]), 36), size=8)
    axes[0].set_ylim(bottom=0)
    figure.supxlabel("generation", size="medium")
    figure.supylabel("probability", size="medium")
    charts.legend(figure, pens)
    return figure


def _grid(curves: Sequence[Curves]) -> Floats:
    last = max(each.generations[-1] for each in curves)
    return np.unique(np.linspace(0, last, POINTS).round())


def _mean(grid: Floats, curves: Sequence[Curves], values: Sequence[list[float]]) -> Floats:
    lines = [np.interp(grid, each.generations, own) for each, own in zip(curves, values)]
    mean: Floats = np.mean(lines, axis=0)
    return mean
