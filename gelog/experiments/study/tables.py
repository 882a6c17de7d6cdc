"""A study's tables: as CSV, and as text for Markdown and for the report."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gelog.experiments.study.measures import MEASURES, heading, shown
from gelog.experiments.study.plan import Design
from gelog.experiments.study.statistics import Analysis, Estimate
from gelog.experiments.study.trial import Trial
from gelog.files import csv_text

ALL_TASKS = "(all tasks)"


class Table(NamedTuple):
    """One table of a study, before it is laid out in any format."""

    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    names: int  # the first columns, which hold names and not numbers


def runs_csv(design: Design, trials: Sequence[Trial]) -> str:
    cells = design.cells
    fold = ["fold"] if design.folds else []
    header = ["task", *design.axes, "seed", *fold, *MEASURES, "stop_reason", "seconds", "program"]
    rows = (
        [
            *(design.tasks[each.task], *cells[each.cell], each.seed),
            *([each.fold] if fold else []),
            *(_number(each.measures.get(measure)) for measure in MEASURES),
            *(each.stop_reason, each.seconds, re.sub(r"\n *", " ", each.program)),
        ]
        for each in trials
    )
    return csv_text([header, *rows])


def table_csv(analysis: Analysis) -> str:
    design, cells = analysis.design, analysis.design.cells
    header = ["task", *design.axes, "measure", "n", "mean", "sd", "ci_low", "ci_high", "baseline"]
    header += ["difference", "difference_low", "difference_high", "higher", "lower", "p", "p_holm"]
    rows: list[Sequence[object]] = [header]
    for row in analysis.rows.values():
        own = [_task(design, row.task), *cells[row.cell], row.measure, *map(_number, row.estimate)]
        for each in row.comparisons:
            _, mean, _, low, high = each.difference
            figures = map(
                _number, (mean, low, high, each.higher, each.lower, each.p, each.corrected)
            )
            rows.append([*own, design.label(cells[each.baseline]), *figures])
        if not row.comparisons:
            rows.append(own + [""] * (len(header) - len(own)))
    return csv_text(rows)


def tables(analysis: Analysis) -> Iterator[Table]:
    """Those over all tasks come first, if there are several."""
    design = analysis.design
    each_task = [task for task in analysis.tasks if task is not None]
    if len(design.tasks) > 1:
        unit = f"the {len(design.tasks)} tasks, each taken at its mean over the seeds"
        yield from _tables(analysis, [None], "All tasks: ", unit, "Wilcoxon's signed-rank test")
    prefix = "Each task: " if len(design.tasks) > 1 else ""
    unit = f"{len(design.seeds):,} seeds" if len(design.seeds) > 1 else "1 seed"
    unit += ", each at its mean over any folds" if design.folds else ""
    yield from _tables(analysis, each_task, prefix, unit, "Student's t-test")


def markdown(table: Table) -> str:
    cells = [[_escaped(cell) for cell in row] for row in [table.header, *table.rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * (w - 1) + "-:"[n >= table.names] for n, w in enumerate(widths)])
    lines = (
        " | ".join(
            c.ljust(w) if n < table.names else c.rjust(w)
            for n, (c, w) in enumerate(zip(row, widths))
        )
        for row in cells
    )
    return f"## {table.title}\n\n{table.caption}\n\n" + "".join(f"| {line} |\n" for line in lines)


def _tables(
    analysis: Analysis, tasks: Sequence[int | None], prefix: str, unit: str, test: str
) -> Iterator[Table]:
    design, cells = analysis.design, analysis.design.cells
    named = len(tasks) > 1
    header = ["task", "setting"] if named else ["setting"]
    places = {
        (task, number): [_task(design, task), design.label(cell)] if named else [design.label(cell)]
        for task in tasks
        for number, cell in enumerate(cells)
    }
    means = []
    for place, names in places.items():
        found = [analysis.rows.get((*place, measure)) for measure in analysis.columns]
        if any(found):
            means.append(names + [_spread(r.measure, r.estimate) if r else "" for r in found])
    yield Table(
        f"{prefix}means".capitalize(),
        f"Mean ± standard deviation over {unit}.",
        header + list(map(heading, analysis.columns)),
        means,
        len(header),
    )
    for measure in analysis.compared:
        rows = []
        for place, names in places.items():
            if row := analysis.rows.get((*place, measure)):
                own = _interval(measure, row.estimate)
                rows += [
                    [
                        *(*names, design.label(cells[each.baseline]), own),
                        _interval(measure, each.difference, "+"),
                        f"{each.higher} / {each.lower}",
                        _p(each.corrected),
                    ]
                    for each in row.comparisons
                ] or [[*names, "", own, "", "", ""]]
        yield Table(
            f"{prefix}{heading(measure)} against the baseline".capitalize(),
            f"Means with 95% confidence intervals, paired over {unit}. p is from {test}, "
            "with Holm's correction for all the comparisons in this table.",
            [*header, "baseline", heading(measure), "difference", "higher / lower", "p"],
            rows,
            len(header) + 1,
        )


def _task(design: Design, task: int | None) -> str:
    return ALL_TASKS if task is None else design.tasks[task]


def _spread(measure: str, estimate: Estimate) -> str:
    return " ± ".join(filter(None, [shown(measure, estimate.mean), shown(measure, estimate.sd)]))


def _interval(measure: str, estimate: Estimate, sign: str = "") -> str:
    mean, low, high = (shown(measure, v, sign) for v in (estimate.mean, *estimate[3:]))
    return f"{mean} ({low} to {high})" if low else mean


def _p(p: float | None) -> str:
    return "" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _number(value: float | None) -> float | str:
    if value is None:
        return ""
    return int(value) if value == int(value) else float(f"{value:.10g}")


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*\[\]|&$~]|<(?! )|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
