"""gelog cv"""

import statistics
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from gelog.cli.options import settings_of
from gelog.config import override
from gelog.errors import GelogError
from gelog.experiments.validation import Fold, cross_validate
from gelog.files import csv_text
from gelog.parallel.workers import Workers
from gelog.report.text import table_text
from gelog.session import Session
from gelog.task.tables.formats import names_tables

HEADER = ("fold", "accuracy", "balanced_accuracy", "clauses", "literals")


def command(args: Namespace) -> None:
    settings = override(settings_of(args), {"task.holdout": 0, "task.test": None})
    if args.out and Path(args.out).exists():
        raise GelogError(f"--out {args.out} exists, and gelog overwrites nothing. Name a new file.")
    if names_tables(settings.task):  # a column that makes the folds must not make the rules
        columns = [name for name in (args.group, args.folds) if name and not name.isdecimal()]
        settings = override(settings, {f"task.columns.{name}": "ignore" for name in columns})

    def announce(fold: Fold) -> None:
        if not args.quiet:
            print(f"fold {fold.name}: {fold.scores.accuracy:.2%}", file=sys.stderr, flush=True)

    with (
        Session(settings, args.process) as session,
        Workers(args.workers, args.scheduler, args.clock) as workers,
    ):
        workers.adopt(settings, session)
        folds = cross_validate(workers, settings, args.folds, args.group, announce)
    if all(fold.scores.tn + fold.scores.fp == 0 for fold in folds):
        print("Note: there are no negatives, so these figures measure completeness alone.")
    figures = [
        (f.scores.accuracy, f.scores.balanced_accuracy, f.clauses, f.literals) for f in folds
    ]
    rows: list[tuple[Any, ...]] = [(fold.name, *own) for fold, own in zip(folds, figures)]
    if args.out:
        Path(args.out).write_bytes(csv_text([HEADER, *rows]).encode())
    for name, measure in (("mean", statistics.fmean), ("deviation", statistics.stdev)):
        rows.append((name, *map(measure, zip(*figures))))
    cells = [(name, f"{a:.2%}", f"{b:.2%}", f"{c:.3g}", f"{d:.4g}") for name, a, b, c, d in rows]
    print(table_text([HEADER, *cells]))
