"""What the report on a run shows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gelog.errors import GelogError
from gelog.files import read_csv, read_text
from gelog.learning.summary import MAX_MISTAKES, Summary
from gelog.logic.printing import split_text
from gelog.model.scores import Scores
from gelog.report.ancestry import Ancestry, ancestry, last_searches
from gelog.report.card import Card
from gelog.report.card_plots import effect_plots, importance_plot
from gelog.report.curves import leaders, learning_curves, operator_curves
from gelog.report.logs import Statistic, Use, read_log, unguarded
from gelog.report.quality_plots import quality_plots
from gelog.report.rules import reading, rule_rows
from gelog.report.schema_plots import schema_figures
from gelog.report.text import REASONS, TITLES, figure_text, figures_of
from gelog.runs.folder import Folder

MAX_ROWS = 100
LEAST_POINTS = 3  # generations, for a plot of the search


class Matrix(NamedTuple):
    """Confusion counts: a row for each true class, and a column for each answer."""

    names: list[str]
    counts: list[list[int]]

    @classmethod
    def of(cls, scores: Scores) -> "Matrix":
        if scores.classes:
            return cls(list(scores.classes), [list(r.values()) for r in scores.classes.values()])
        tp, fn, tn, fp = scores.counts
        return cls(["positive", "negative"], [[tp, fn], [fp, tn]])

    @property
    def answered(self) -> list[int]:
        return list(map(sum, zip(*self.counts)))


class Totals(NamedTuple):
    """What one operator did over the whole run."""

    operator: str
    group: str
    children: int
    successes: int
    work: float | None  # its share, if the folder records that
    rules: int  # of the result, that it found


def contents(folder: Folder) -> dict[str, Any]:
    path, model = folder.path, folder.unedited_model()
    if not (path / "summary.json").exists():
        raise GelogError(f"{path} has no summary yet. Finish it with `gelog resume {path}`.")
    summary = folder.read("summary.json", Summary)
    statistics = read_log(path / "statistics.csv", Statistic)
    uses, rows = read_log(path / "operators.csv", Use), leaders(statistics)
    parts = {name: s for name, s in (("held out", summary.test), ("training", summary.train)) if s}
    rules = model.rules()
    covers = summary.covers if len(summary.covers) == len(rules) else []
    card = Card(model) if model.link and model.schema else None
    if len(rows) < LEAST_POINTS:
        rows = []
    return {
        "card": card,
        "importance": card and importance_plot(card),
        "effects": card and effect_plots(card),
        "model": model,
        "summary": summary,
        "reason": REASONS.get(summary.stop_reason, summary.stop_reason),
        "rules": rules,
        "rows": rule_rows(model, covers),
        "reading": reading(model),
        "program": model.text(),
        "figures": {name: _figures(scores) for name, scores in parts.items()},
        "quality": summary.curves and quality_plots(summary.curves, model.is_amount),
        "parts": {name: (scores, Matrix.of(scores)) for name, scores in parts.items()},
        "curves": rows and learning_curves(rows, model.is_amount, bool(summary.presumed)),
        "probabilities": rows and uses and operator_curves(uses, rows),
        "operators": _totals(uses, summary),
        "found_by": summary.found_by
        if not model.link and len(summary.found_by) == len(rules)
        else [],
        "ancestries": _ancestries(folder, summary, statistics),
        "schema_figures": schema_figures(path),
        "schemata": _latest(_rows(folder, "schemata.csv")),
        "blocks": _rows(folder, "building_blocks.csv"),
        "config": read_text(path / "config.yaml"),
        "split_text": split_text,
        "max_mistakes": MAX_MISTAKES,
        "max_rows": MAX_ROWS,
    }


def _figures(scores: Scores) -> dict[str, str]:
    figures = figures_of(scores).items()
    return {TITLES.get(name, name): figure_text(name, value) for name, value in figures}


def _totals(uses: Sequence[Use], summary: Summary) -> list[Totals]:
    totals: dict[tuple[str, str], list[int]] = {}
    for use in uses:
        own = totals.setdefault((use.operator, use.group), [0, 0])
        own[0] += use.applications
        own[1] += use.successes
    rows, work = [], summary.work_by_operator
    for (name, group), (made, successes) in totals.items():
        share = work.get(name, 0) / sum(work.values()) if any(work.values()) else None
        rows.append(Totals(name, group, made, successes, share, summary.found_by.count(name)))
    return sorted(rows, key=lambda row: (row.group, -row.rules, -(row.work or 0), -row.successes))


def _ancestries(
    folder: Folder, summary: Summary, statistics: Sequence[Statistic]
) -> dict[str, Ancestry]:
    searches = last_searches(statistics)
    return {
        name: ancestry(folder.path, searches[name], each.program)
        for name, tradeoffs in summary.tradeoffs.items()
        for each in tradeoffs
        if each.chosen and each.clauses and name in searches
    }


def _rows(folder: Folder, name: str) -> list[dict[str, str]]:
    rows = read_csv(folder.path / name) if (folder.path / name).exists() else []
    return [{str(key): unguarded(str(cell or "")) for key, cell in row.items()} for row in rows]


def _latest(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Each schema's last row that has a next generation to compare with."""
    ordered = sorted(rows, key=lambda row: bool(row.get("next_count")))
    key = ("schema", "target", "island")
    return list({tuple(map(row.get, key)): row for row in ordered}.values())
