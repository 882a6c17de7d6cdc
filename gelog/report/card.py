"""A scorecard as rows, for the terminal, the report, notebooks and data frames."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from gelog.errors import require
from gelog.model.card import EMPTY, Bin, Block, blocks_of
from gelog.model.cell_text import category_text
from gelog.model.model import Model


class Line(NamedTuple):
    """A bin, with the share of the training rows that are in it, and their mean outcome."""

    bin: Bin
    share: float | None
    outcome: float | None


class Shown(NamedTuple):
    """A block. Its `importance` is its share of how far all blocks move a row from the average."""

    block: Block
    lines: list[Line]
    importance: float | None

    @property
    def numbers(self) -> str:
        """Of its rules in best.pl."""
        numbers = [str(rule.number) for rule in self.block.rules]
        return f"rule{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


class Card:
    """The variables by importance, and then the interactions."""

    def __init__(self, model: Model) -> None:
        self.model, blocks = model, blocks_of(model)
        counted = [len(each.bins) for each in blocks] == [len(each.shares) for each in model.card]
        total = sum(each.importance for each in model.card) or 1.0
        shown = []
        for place, block in enumerate(blocks):
            if counted:
                importance, shares, outcomes = model.card[place]
                lines = list(map(Line, block.bins, shares, outcomes))
            else:
                lines = [Line(each, None, None) for each in block.bins]
            # Where no cell was empty, that bin goes without saying.
            lines = [e for e in lines if e.bin.text != EMPTY or e.share != 0 or any(e.bin.first)]
            shown.append(Shown(block, lines, importance / total if counted else None))
        self.blocks = sorted(
            shown, key=lambda each: (not each.block.reading, -(each.importance or 0))
        )
        intercepts = tuple(each.intercept for each in model.rule_sets)
        self.start = Bin("", intercepts, intercepts)
        ends = [abs(p) for s in shown for e in s.lines for p in (*e.bin.first, *e.bin.last)]
        largest = (
            max((each for each in ends if each < 1e50), default=0) or abs(self.start.first[0]) or 1
        )
        self._decimals = 0 if model.scale.is_set else max(2 - math.floor(math.log10(largest)), 0)

    @property
    def headings(self) -> list[str]:
        """Of the columns that `cells` fills."""
        labels = [category_text(str(each.label)) for each in self.model.rule_sets]
        if len(labels) > 1:
            return [*labels, "rows"]
        return ["points", "rows", "mean" if self.model.is_amount else labels[0]]

    def cells(self, line: Line) -> list[str]:
        cells = [*self.points(line.bin), "" if line.share is None else f"{line.share:.0%}"]
        if len(self.model.rule_sets) > 1:
            return cells
        form = ",.4g" if abs(line.outcome or 0) < 1000 else ",.0f"
        return [
            *cells,
            ""
            if line.outcome is None
            else format(line.outcome, form if self.model.is_amount else ".0%"),
        ]

    def points(self, own: Bin) -> list[str]:
        """For each rule set: a number, or the two at the ends of a slope."""
        ends = [list(map(self._number, pair)) for pair in zip(own.first, own.last)]
        return [first if first == last else f"{first} to {last}" for first, last in ends]

    def _number(self, points: float) -> str:
        if abs(points) > 1e50:  # the end of a slope that was stored with no range
            return f"{math.copysign(math.inf, points):+}"
        return f"{points:+,.{self._decimals}f}" if round(points, self._decimals) else "0"

    def text(self) -> str:
        rows: list[Sequence[str] | str] = [
            ["", *self.headings],
            ["START with", *self.points(self.start)],
        ]
        for shown in self.blocks:
            weight = "" if shown.importance is None else f"importance {shown.importance:.0%}; "
            name = shown.block.name if shown.block.reading else f"IF {shown.block.name}"
            if shown.lines[0].bin.text and not shown.block.reading:
                name = shown.block.name
            rows.append(f"{name}  [{weight}{shown.numbers}]")
            rows += [[f"  {line.bin.text or 'THEN'}", *self.cells(line)] for line in shown.lines]
        cells = [row for row in rows if not isinstance(row, str)]
        widths = [max(len(row[n]) for row in cells if n < len(row)) for n in range(len(cells[0]))]
        return "".join(
            (
                row
                if isinstance(row, str)
                else "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            ).rstrip()
            + "\n"
            for row in rows
        )

    def frame(self) -> Any:
        """A pandas data frame with a row for each bin and rule set."""
        require("sklearn", "pandas")
        import pandas as pd

        start = Shown(Block("start", [], [self.start]), [Line(self.start, None, None)], None)
        records = [
            {
                "variable": shown.block.name,
                "bin": own.text,
                "above": own.low,
                "up_to": own.high,
                "class": owner.label,
                "points": first,
                "points_at_end": last,
                "rows": share,
                "outcome": outcome,
                "importance": shown.importance,
            }
            for shown in (start, *self.blocks)
            for own, share, outcome in shown.lines
            for owner, first, last in zip(self.model.rule_sets, own.first, own.last)
        ]
        return pd.DataFrame(records).dropna(axis="columns", how="all")
