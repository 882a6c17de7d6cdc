"""A run's result as plain text."""

from collections.abc import Iterator, Sequence

from gelog.model.judging import Scores
from gelog.runs.run import Outcome, rule_comments

REASONS = {
    "exact": "the program fits every training example, and no better one turned up",
    "no_progress": "further work brought no gain",
    "generations": "it reached evolution.generations",
    "work": "it reached the limit on counted work",
    "time_limit": "it reached the time limit",
    "interrupted": "it was interrupted",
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


def scores_text(parts: dict[str, Scores]) -> str:
    rows: list[Sequence[object]] = [
        ["", "tp", "fn", "tn", "fp", "accuracy", "completeness", "consistency"]
    ]
    blocks = []
    for name, s in parts.items():
        rates = (f"{rate:.2%}" for rate in (s.accuracy, s.completeness, s.consistency))
        if s.classes and len(s.classes) > MAX_MATRIX:
            blocks.append(
                f"{name}: {s.accuracy:.2%} accuracy; summary.json has each class's answers"
            )
        elif s.classes and len(s.classes) > 2:
            matrix = [[true, *answers.values()] for true, answers in s.classes.items()]
            title = f"{name}: {s.accuracy:.2%} accuracy (a row for each class, a column for each answer)"
            blocks.append(f"{title}\n{table_text([['', *s.classes], *matrix])}")
        else:
            rows.append([name, s.tp, s.fn, s.tn, s.fp, *rates])
        if s.in_doubt:
            blocks.append(
                f"{name}: {s.in_doubt:,} proofs raised an error or were cut short, and count as wrong."
            )
    return "\n\n".join([table_text(rows)] * (len(rows) > 1) + blocks)


def _lines(outcome: Outcome) -> Iterator[str]:
    folder, model, summary = outcome
    if summary.tables:
        yield summary.tables.rstrip() + "\n"
    yield model.text(rule_comments(model, summary))
    parts = {name: s for name, s in (("training", summary.train), ("held out", summary.test)) if s}
    if parts:
        yield scores_text(parts) + "\n"
    for name, tradeoffs in summary.tradeoffs.items():
        step = len(tradeoffs) // MAX_TRADEOFFS + 1
        shown = [each for n, each in enumerate(tradeoffs) if n % step == 0 or each.chosen]
        if len(shown) > 1 and len(summary.tradeoffs) <= 3:
            rows = [
                [t.literals, t.clauses, t.counts.fn, t.counts.fp, "<- chosen" * t.chosen]
                for t in shown
            ]
            yield f"The best program of each size for {name}:"
            yield table_text([["literals", "clauses", "fn", "fp", ""], *rows]) + "\n"
    yield from (f"Note: {note}" for note in summary.notes)
    yield (
        f"Stopped after {summary.generations:,} generations and {summary.seconds:.2f} s: "
        f"{REASONS[summary.stop_reason]}."
    )
    yield f"The run is in {folder}"
