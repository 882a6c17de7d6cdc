"""A run's result as plain text."""

import math
import shlex
from collections.abc import Iterator, Sequence

from gelog.learning.checkpoint import Tradeoff
from gelog.model.scores import Scores
from gelog.plugins import LOADED, plugin_flag
from gelog.report.rules import rules_text
from gelog.runs.run import Outcome, rule_comments

REASONS = {
    "exact": "the program fits every training example, and no better one turned up",
    "no_progress": "further work brought no gain",
    "generations": "it reached evolution.generations",
    "work": "it reached the limit on counted work",
    "time_limit": "it reached the time limit",
    "interrupted": "it was interrupted",
}
RATES = ("accuracy", "completeness", "consistency")
SHARES = (*RATES, "balanced_accuracy")
CLASS_FIGURES = ("accuracy", "balanced_accuracy", "auc", "average_precision", "log_loss")
RARE_FIGURES = ("auc", "average_precision", "log_loss", "balanced_accuracy", "accuracy")
TITLES = {
    "balanced_accuracy": "balanced",
    "auc": "AUC",
    "average_precision": "AP",
    "log_loss": "log loss",
    "r2": "R2",
    "mae": "MAE",
}
MAX_MATRIX = 20
MAX_TRADEOFFS = 10


def outcome_text(outcome: Outcome) -> str:
    return "\n".join(_lines(outcome))


def table_text(rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns: the first to the left, and the others to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in cells
    )


def figures_of(scores: Scores) -> dict[str, float]:
    """The measures that apply, under their names in summary.json, with the chief one first."""
    if scores.positives_only:
        return {"accuracy" if scores.function else "completeness": scores.completeness}
    names = (
        ("r2", "mae")
        if scores.is_amount
        else RARE_FIGURES
        if scores.has_rare_class
        else CLASS_FIGURES
    )
    return {name: value for name in names if (value := getattr(scores, name)) is not None}


def figure_text(name: str, value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    if name in SHARES:
        return f"{value:.2%}"
    if name in ("auc", "average_precision", "log_loss", "r2"):
        return f"{value:.4f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def scores_text(parts: dict[str, Scores]) -> str:
    rows, blocks = {}, []
    for name, scores in parts.items():
        cells = {key: figure_text(key, value) for key, value in figures_of(scores).items()}
        if scores.classes and len(scores.classes) > 2:
            blocks.append(_matrix_text(name, scores.classes))
        elif scores.positives_only:
            right, wrong = ("right", "wrong") if scores.function else ("tp", "fn")
            cells = {right: f"{scores.tp:,}", wrong: f"{scores.fn:,}"} | cells
        elif not scores.is_amount:
            rates = {key: figure_text(key, getattr(scores, key)) for key in RATES}
            counts = {key: f"{count:,}" for key, count in scores.counts._asdict().items()}
            cells = counts | cells | rates if scores.has_rare_class else counts | rates | cells
        rows[name] = cells
        if scores.in_doubt:
            fate = "give no amount" if scores.is_amount else "count as wrong"
            blocks.append(
                f"{name}: {scores.in_doubt:,} proofs raised an error or were cut short, and {fate}."
            )
    fullest_first = sorted(rows.values(), key=len, reverse=True)
    keys = list(dict.fromkeys(key for cells in fullest_first for key in cells))
    table = [[name, *(cells.get(key, "") for key in keys)] for name, cells in rows.items()]
    return "\n\n".join(
        [table_text([["", *(TITLES.get(key, key) for key in keys)], *table]), *blocks]
    )


def _matrix_text(part: str, classes: dict[str, dict[str, int]]) -> str:
    if len(classes) > MAX_MATRIX:
        return f"{part}: summary.json has each class's answers"
    matrix = [[true, *answers.values()] for true, answers in classes.items()]
    title = f"{part}: a row for each class, a column for each answer"
    return f"{title}\n{table_text([['', *classes], *matrix])}"


def _tradeoffs_text(tradeoffs: list[Tradeoff], fp_title: str) -> str:
    step = len(tradeoffs) // MAX_TRADEOFFS + 1
    shown = [each for n, each in enumerate(tradeoffs) if n % step == 0 or each.chosen]
    rows = [[each.literals, each.clauses, each.counts.fn, each.counts.fp] for each in shown]
    lines = table_text([["literals", "clauses", "fn", fp_title], *rows]).splitlines()
    remarks = ["", *("<- chosen" if each.chosen else each.why_not for each in shown)]
    return "\n".join(f"{line}  {remark}".rstrip() for line, remark in zip(lines, remarks))


def _lines(outcome: Outcome) -> Iterator[str]:
    folder, model, summary = outcome
    if summary.tables:
        yield summary.tables.rstrip() + "\n"
    yield (
        rules_text(model, summary.covers)
        if model.schema
        else model.text(rule_comments(model, summary))
    )
    parts = {name: s for name, s in (("training", summary.train), ("held out", summary.test)) if s}
    if parts:
        yield scores_text(parts) + "\n"
    for name, tradeoffs in summary.tradeoffs.items():
        if len(tradeoffs) > 1 and len(summary.tradeoffs) <= 3 and not model.link:
            yield f"The best program of each size for {name}:"
            yield _tradeoffs_text(tradeoffs, "presumed fp" if summary.presumed else "fp") + "\n"
    yield from (f"Note: {note}" for note in summary.notes)
    unit = "generation" if summary.generations == 1 else "generations"
    count = f"{summary.generations:,} {unit} and " if summary.evaluations or not model.link else ""
    yield (f"Stopped after {count}{summary.seconds:.2f} s: {REASONS[summary.stop_reason]}.")
    if summary.stop_reason in ("no_progress", "work") and not (model.schema or model.link):
        words = [shlex.quote(str(folder)), *map(plugin_flag, LOADED)]
        yield f"To search on: gelog resume {' '.join(words)} --seconds 60"
    yield f"The run is in {folder}"
