"""A scorecard's plots: how much each variable matters, and what its effect is."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gelog import charts
from gelog.report.card import Card, Shown

MAX_BARS = 20
MAX_PANELS = 12


def importance_plot(card: Card) -> Figure | None:
    shown = sorted(card.blocks, key=lambda each: -(each.importance or 0))[:MAX_BARS]
    if len(shown) < 2 or shown[0].importance is None:
        return None
    figure, (panel,) = charts.panels(1, 1, 0.24 * len(shown))
    names = [charts.short(each.block.name, 60) for each in shown]
    shares = [100 * (each.importance or 0) for each in shown]
    panel.barh(range(len(shown)), shares, tick_label=names, color=charts.COLOURS[0])
    panel.invert_yaxis()
    panel.grid(axis="y", visible=False)
    panel.set_xlabel("importance, %")
    return figure


def effect_plots(card: Card) -> Figure | None:
    """For the most important variables, on one scale of points."""
    shown = [each for each in card.blocks if each.block.reading][:MAX_PANELS]
    if not shown:
        return None
    figure, panels = charts.panels(len(shown), 3, 2.4, sharey=True)
    pens = charts.pens([str(each.label) for each in card.model.rule_sets])
    for panel, each in zip(panels, shown):
        dated = each.block.column and each.block.column.kind == "date"
        ends = [p for line in each.lines for p in (*line.bin.first, *line.bin.last)]
        if max(map(abs, ends)) < 1e50:  # a slope that was stored with no range cannot be drawn
            draw = (
                _line if each.block.is_numeric and not dated and len(each.block.bins) > 2 else _bars
            )
            draw(panel, each, [pen["color"] for pen in pens.values()])
        panel.axhline(0, color="#999999", linewidth=0.8)
        panel.set_title(charts.short(each.block.name, 44))
    for panel in panels[::3]:
        panel.set_ylabel("points")
    if len(pens) > 1:
        charts.legend(figure, pens)
    return figure


def _line(panel: Axes, shown: Shown, colours: list[str]) -> None:
    bins = [each for each in shown.block.bins if not math.isnan(each.low)]
    least, most = bins[0].high, bins[-1].low
    margin = (most - least or abs(most) or 1) / 8
    xs = np.clip(
        [end for each in bins for end in (each.low, each.high)], least - margin, most + margin
    )
    for which, colour in enumerate(colours):
        panel.plot(
            xs, [end[which] for each in bins for end in (each.first, each.last)], color=colour
        )
    panel.locator_params(axis="x", nbins=5)


def _bars(panel: Axes, shown: Shown, colours: list[str]) -> None:
    bins, width = [line.bin for line in shown.lines], 0.8 / len(colours)
    for which, colour in enumerate(colours):
        places = np.arange(len(bins)) + width * (which + 0.5) - 0.4
        panel.bar(places, [each.first[which] for each in bins], width, color=colour)
    names = [charts.short(each.text, 14) for each in bins]
    panel.set_xticks(range(len(bins)), names, rotation=30, ha="right", fontsize=8)
    panel.grid(axis="x", visible=False)
