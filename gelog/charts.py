"""The look of gelog's plots. Matplotlib loads with this module, so import it late."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

WIDTH = 10  # inches
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#7b3294"),
    *("#8c510a", "#9aad00"),
)
DASHES = ("-", "--", ":", "-.")
_STYLE: Any = {
    "text.parse_math": False,  # a `$` in a name is a dollar sign
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gelog",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
}


@contextmanager
def styled() -> Iterator[None]:
    """Build and render figures within this."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


def panels(count: int, columns: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels, each `height` inches high."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, rows * height + 0.6), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.set_visible(False)
    return figure, axes[:count]


def pens(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour and a dash for each name."""
    return {
        name: {"color": COLOURS[n % len(COLOURS)], "linestyle": DASHES[n // len(COLOURS) % 4]}
        for n, name in enumerate(dict.fromkeys(names))
    }


def legend(figure: Figure, own: Mapping[str, Mapping[str, Any]]) -> None:
    handles = [Line2D([], [], **pen) for pen in own.values()]
    figure.legend(handles, [short(name) for name in own], loc="outside right upper")


def short(text: str, room: int = 48) -> str:
    """A label of one line, without the control characters that SVG forbids."""
    text = "".join(each if each.isprintable() else " " for each in text)
    return text if len(text) <= room else text[: room - 1] + "…"


def rendered(figure: Figure, kind: str) -> bytes:
    """As `png` or `svg`. Equal figures give equal bytes."""
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()
