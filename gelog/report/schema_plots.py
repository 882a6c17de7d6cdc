"""The plots of a run that followed schemata, drawn from its CSV files alone."""

import math
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gelog.report.logs import SchemaCount, ShapeCount, read_log, unguarded
from gelog.schemata.observer import SCHEMATA, SHAPES, diversity

MAX_PANELS = 8
MAX_SHAPES = 6
SEEN, BOUND, FAINT = "#1f77b4", "#d95f02", "#cccccc"


def schema_figures(folder: Path) -> dict[str, Figure]:
    """Each figure by its title. With islands, they show the first."""
    schemata = [row for row in read_log(folder / SCHEMATA, SchemaCount) if not row.island]
    shapes = [row for row in read_log(folder / SHAPES, ShapeCount) if not row.island]
    figures = {}
    if schemata:
        bounded = any(row.bound is not None for row in schemata)
        title = "Schemata: count against bound" if bounded else "Schemata: counts"
        figures[title] = _counts(schemata)
    if shapes:
        figures["Two phases: shapes compete, then labels"] = _phases(shapes)
    return figures


def _counts(rows: list[SchemaCount]) -> Figure:
    """A panel for each named schema, and for the discovered ones that stayed fittest longest."""
    series: defaultdict[str, list[SchemaCount]] = defaultdict(list)
    for row in rows:
        series[row.schema].append(row)
    chosen = sorted(series.values(), key=lambda own: (own[0].origin != "named", -len(own)))
    chosen = chosen[:MAX_PANELS]
    columns, lines = min(len(chosen), 2), math.ceil(len(chosen) / 2)
    figure = Figure(figsize=(9, 0.7 + 1.9 * lines), layout="constrained")
    last = max(row.generation for row in rows)
    for index, own in enumerate(chosen):
        axes = figure.add_subplot(lines, columns, index + 1)
        counts = {row.generation: float(row.count) for row in own}
        later = {row.generation + 1: row for row in own if row.next_count is not None}
        counts |= {generation: row.next_count or 0 for generation, row in later.items()}
        bounds = {n: row.bound for n, row in later.items() if row.bound is not None}
        for values, colour, label in (
            (counts, SEEN, "count"),
            (bounds, BOUND, "bound on its expectation, from the generation before"),
        ):
            if values:
                heights = [values.get(generation, math.nan) for generation in range(last + 1)]
                axes.plot(heights, ".-", color=colour, label=label, linewidth=1, markersize=3)
        text = textwrap.shorten(unguarded(own[0].schema), 170, placeholder=" …")
        title = textwrap.fill(f"{text} ({own[0].origin})", 64)
        axes.set_title(title, fontsize=8, parse_math=False)
        axes.set_ylim(0, max(axes.get_ylim()[1], 1))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        _tidy(axes, 0, last)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.supxlabel("generation", fontsize=10)
    figure.supylabel("programs", fontsize=10)
    return figure


def _phases(rows: list[ShapeCount]) -> Figure:
    """Of the first target. Shapes' shares above; below, how two mates are likely to differ."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    rows = [row for row in rows if row.target == rows[0].target]
    unlike: defaultdict[int, float] = defaultdict(float)  # pairs of one shape, but not one program
    for row in rows:
        generation, count = row.generation, row.count
        counts[generation][row.shape] = count
        unlike[generation] += count * (count - 1) * row.label_diversity
    generations, tallies = list(counts), list(counts.values())
    winner = tallies[-1].most_common(1)[0][0]
    common = [shape for shape, _ in sum(tallies, Counter()).most_common(MAX_SHAPES)]
    leading = list(dict.fromkeys([winner, *common]))
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    shares = [[tally[shape] / tally.total() for tally in tallies] for shape in leading]
    above.set_facecolor(FAINT)
    above.stackplot(generations, shares, labels=[f"{shape:.24}" for shape in leading])
    above.set(ylabel="share of the population", ylim=(0, 1))
    above.legend(title="shape (grey: others)", loc="upper left", bbox_to_anchor=(1, 1))
    in_shape = [diversity(tally.values()) for tally in tallies]
    in_labels = [unlike[n] / max(t.total() * (t.total() - 1), 1) for n, t in counts.items()]
    below.plot(generations, in_shape, color=SEEN, label="differ in shape")
    below.plot(generations, in_labels, color=BOUND, label="differ in labels only")
    below.set(xlabel="generation", ylabel="chance that two programs …", ylim=(0, 1))
    below.legend(loc="upper left", bbox_to_anchor=(1, 1))
    for axes in (above, below):
        _tidy(axes, generations[0], generations[-1])
    return figure


def _tidy(axes: Axes, first: int, last: int) -> None:
    axes.set_xlim(first, max(last, first + 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
