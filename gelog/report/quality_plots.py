"""ROC, lift and calibration plots."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gelog import charts
from gelog.model.metrics import Curves

PARTS = {"test": "held out", "train": "training"}
GUIDE: dict[str, Any] = {"color": "#999999", "linewidth": 0.8, "linestyle": ":"}
LEAST_DOT, MOST_DOT = 8, 160  # areas in square points, for the bins with fewest and most examples


def quality_plots(curves: dict[str, Curves], is_amount: bool) -> Figure:
    """Held-out examples first, if there are any."""
    parts = {title: curves[part] for part, title in PARTS.items() if part in curves}
    with_roc = any(each.roc for each in parts.values())
    with_lift = any(each.lift for each in parts.values())
    figure, axes = charts.panels(3, 3, 3.2)
    panels = iter(axes)
    if with_roc:
        _roc(next(panels), parts)
    if with_lift:
        _lift(next(panels), parts)
    _calibration(next(panels), parts, is_amount)
    for spare in panels:
        spare.set_axis_off()
    return figure


def _lift(panel: Axes, parts: dict[str, Curves]) -> None:
    for (name, own), pen in zip(parts.items(), charts.pens(list(parts)).values()):
        panel.plot(
            range(1, len(own.lift) + 1), own.lift, marker="o", markersize=3, label=name, **pen
        )
    panel.axhline(1, **GUIDE)
    panel.set(
        title="Lift", xlabel="tenth, from the highest answers down", ylabel="times the average"
    )
    panel.legend(loc="upper right", fontsize=8)


def _roc(panel: Axes, parts: dict[str, Curves]) -> None:
    """Two classes have a curve for each part. More have one for each class, in the first part."""
    title, first = next((title, each) for title, each in parts.items() if each.roc)
    if len(first.roc) > 1:
        lines, title = first.roc, f"ROC against the rest, {title}"
    else:
        lines = {name: curve for name, each in parts.items() for curve in each.roc.values()}
        title = f"ROC for {charts.short(next(iter(first.roc)))}"
    pens = charts.pens(list(lines))
    drawn = [panel.plot(*curve, **pens[name])[0] for name, curve in lines.items()]
    panel.plot([0, 1], [0, 1], **GUIDE)
    panel.legend(drawn, [charts.short(name, 24) for name in lines], loc="lower right", fontsize=8)
    panel.set(title=title, xlabel="false positive rate", ylabel="true positive rate")


def _calibration(panel: Axes, parts: dict[str, Curves], is_amount: bool) -> None:
    for (name, own), pen in zip(parts.items(), charts.pens(list(parts)).values()):
        stated, observed, counts = zip(*own.calibration)
        sizes = [LEAST_DOT + (MOST_DOT - LEAST_DOT) * count / sum(counts) for count in counts]
        panel.plot(stated, observed, label=name, **pen)
        panel.scatter(stated, observed, sizes, color=pen["color"], zorder=3)
    if is_amount:
        ends = [value for own in parts.values() for each in own.calibration for value in each[:2]]
        diagonal = [min(ends), max(ends)]
        panel.set(xlabel="mean prediction, in each tenth of them", ylabel="mean amount")
    else:
        diagonal = [0, 1]
        panel.set(xlabel="stated probability", ylabel="observed share")
    panel.plot(diagonal, diagonal, **GUIDE)
    panel.set_title("Calibration")
    panel.legend(loc="lower right", fontsize=8)
