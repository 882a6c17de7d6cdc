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
    ratios = [max(len(groups[group]), 7) for group in sorted(groups)]
    height = 0.2 * fmean(ratios)
    figure, axes = charts.panels(len(groups), 1, height, sharex=True, height_ratios=ratios)
    for panel, group in zip(axes, sorted(groups)):
        pens = charts.pens(list(groups[group]))
        lines = [
            panel.plot(sorted(own), [fmean(own[g]) for g in sorted(own)], **pens[name])[0]
            for name, own in groups[group].items()
        ]
        names = [charts.short(name) for name in pens]
        panel.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
        panel.set(ylabel=charts.short(group), ylim=(0, None))
        _mark(panel, rows, named=panel is axes[0])
    figure.supxlabel("generation", size="medium")
    return figure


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
