"""A run's learning curves, and its operators' probabilities."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gelog import charts
from gelog.report.logs import Statistic, Use, unguarded

PANELS = {
    "fitness": {"best": "best_fitness", "mean": "mean_fitness"},
    "shares": {
        "best's completeness": "best_completeness",
        "best's consistency": "best_consistency",
        "distinct programs": "diversity",
    },
    "literals": {"best": "best_size", "mean": "mean_size"},
}
MAX_NAMED_STAGES = 24
MAX_NAMED_OPERATORS = 8
SMOOTHING = 6  # a moving mean spans one part in so many of the generations


def leaders(statistics: Sequence[Statistic]) -> list[Statistic]:
    """For each generation, the row of the island with the fittest program."""
    ordered = sorted(statistics, key=lambda row: (row.generation, row.best_fitness))
    return list({row.generation: row for row in ordered}.values())


def learning_curves(rows: Sequence[Statistic], is_amount: bool, presumed: bool = False) -> Figure:
    panels = (PANELS | {"shares": {"distinct programs": "diversity"}}) if is_amount else PANELS
    several = len({row.target for row in rows}) > 1
    figure, axes = charts.panels(len(PANELS), *((1, 1.9) if several else (3, 2.4)), sharex=True)
    for panel, (title, lines) in zip(axes, panels.items()):
        for (name, column), pen in zip(lines.items(), charts.pens(list(lines)).values()):
            label: str | None = name
            if presumed and column == "best_consistency":
                label = "presumed negatives rejected"
            for stage in _stages(rows):
                values = [getattr(row, column) for row in stage]
                marker = "o" if len(stage) == 1 else ""
                panel.plot([r.generation for r in stage], values, marker=marker, label=label, **pen)
                label = None
        panel.set_ylabel(title)
        panel.legend(
            fontsize=8,
            loc="upper left" if several else "best",
            bbox_to_anchor=(1, 1) if several else None,
        )
        _mark(panel, rows, named=panel is axes[0])
    figure.supxlabel("generation", size="medium")
    return figure


def operator_curves(uses: Sequence[Use], rows: Sequence[Statistic]) -> Figure:
    """Averaged over the islands."""
    groups: dict[str, dict[str, dict[int, list[float]]]] = defaultdict(dict)
    for use in uses:
        own = groups[use.group].setdefault(use.operator, {})
        own.setdefault(use.generation, []).append(use.probability)
    ratios = [min(max(len(groups[group]), 7), 13) for group in sorted(groups)]
    height = 0.2 * fmean(ratios)
    figure, axes = charts.panels(len(groups), 1, height, sharex=True, height_ratios=ratios)
    for panel, group in zip(axes, sorted(groups)):
        curves = {name: _smoothed(own) for name, own in groups[group].items()}
        leading = sorted(curves, key=lambda name: -sum(curves[name].values()))[:MAX_NAMED_OPERATORS]
        pens, lines = charts.pens(leading), {}
        for name, curve in curves.items():
            pen = pens.get(name, {"color": "#cccccc", "linewidth": 0.8, "zorder": 1})
            lines[name] = panel.plot(list(curve), list(curve.values()), **pen)[0]
        names = [charts.short(name) for name in leading]
        handles = [lines[name] for name in leading]
        panel.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
        panel.set(ylabel=charts.short(group), ylim=(0, None))
        _mark(panel, rows, named=panel is axes[0])
    figure.supxlabel("generation", size="medium")
    return figure


def _smoothed(values: dict[int, list[float]]) -> dict[int, float]:
    """By generation, each averaged with those just before it."""
    generations = sorted(values)
    means = [fmean(values[each]) for each in generations]
    width = min(max(len(means) // SMOOTHING, 3), 100)
    return {
        generation: fmean(means[max(place + 1 - width, 0) : place + 1])
        for place, generation in enumerate(generations)
    }


def _stages(rows: Sequence[Statistic]) -> list[list[Statistic]]:
    return [list(own) for _, own in itertools.groupby(rows, lambda row: row.target)]


def _mark(panel: Axes, rows: Sequence[Statistic], named: bool) -> None:
    """Where the search for each target or class began."""
    panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    starts = [stage[0] for stage in _stages(rows)]
    if len(starts) > 1:
        panel.grid(False, axis="x")
        for row in starts:
            panel.axvline(row.generation, color="#bbbbbb", linewidth=0.6)
        if named and len(starts) <= MAX_NAMED_STAGES:
            names = [charts.short(unguarded(row.target), 16) for row in starts]
            top = panel.secondary_xaxis("top")
            top.set_xticks([r.generation for r in starts], names, rotation=45, ha="left", size=8)
