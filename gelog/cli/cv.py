"""gelog cv"""

import statistics
import sys
from argparse import Namespace
from pathlib import Path

from gelog.cli.options import settings_of
from gelog.errors import GelogError
from gelog.experiments.validation import Fold, cross_validate, without_held_out
from gelog.files import csv_text
from gelog.parallel.workers import Workers
from gelog.report.text import figure_text, figures_of, table_text
from gelog.session import Session

COLUMNS = (
    *("accuracy", "balanced_accuracy", "completeness", "r2", "mae"),
    *("clauses", "literals", "conditions", "auc", "log_loss"),
)


def command(args: Namespace) -> None:
    settings = without_held_out(settings_of(args))
    if args.out and Path(args.out).exists():
        raise GelogError(f"--out {args.out} exists, and gelog overwrites nothing. Name a new file.")

    def announce(fold: Fold) -> None:
        if not args.quiet:
            text = figure_text(*next(iter(figures_of(fold.scores).items())))
            print(f"fold {fold.name}: {text}", file=sys.stderr, flush=True)

    with (
        Session(settings, args.process) as session,
        Workers(args.workers, args.scheduler, args.clock) as workers,
    ):
        workers.adopt(settings, session)
        folds = cross_validate(workers, settings, args.folds, args.group, announce)
    figures = [_figures(fold) for fold in folds]
    header = [name for name in COLUMNS if any(own[name] is not None for own in figures)]
    rows = {fold.name: [own[name] for name in header] for fold, own in zip(folds, figures)}
    if args.out:
        lines: list[list[object]] = [[name, *row] for name, row in rows.items()]
        Path(args.out).write_bytes(csv_text([["fold", *header], *lines]).encode())
    columns = [[each for each in column if each is not None] for column in zip(*rows.values())]
    means: list[float | None] = list(map(statistics.fmean, columns))
    deviations = [statistics.stdev(column) if len(column) > 1 else None for column in columns]
    named = [*rows.items(), ("mean", means), ("deviation", deviations)]
    cells = [[name, *map(figure_text, header, row)] for name, row in named]
    print(table_text([["fold", *header], *cells]))


def _figures(fold: Fold) -> dict[str, float | None]:
    sizes = {"clauses": fold.clauses, "literals": fold.literals, "conditions": fold.conditions}
    return dict.fromkeys(COLUMNS) | sizes | figures_of(fold.scores)
