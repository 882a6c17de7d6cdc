"""gelog study"""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gelog.experiments.study.study import Progress, run_study
from gelog.parallel.workers import Workers

PLAIN_LINES = 20


def command(args: Namespace) -> None:
    with Workers(args.workers, args.scheduler, args.clock) as workers, _bar(args.quiet) as progress:
        outcome = run_study(Path(args.study), args.out and Path(args.out), workers, progress)
    print("\n".join(outcome.tables))
    earlier = f", {outcome.earlier:,} of them from before" if outcome.earlier else ""
    runs = f"{outcome.runs:,} runs" if outcome.runs > 1 else "1 run"
    print(f"{runs}{earlier}. The tables and plots are in {outcome.folder}")


@contextmanager
def _bar(quiet: bool) -> Iterator[Progress]:
    """A bar on a terminal, and a few plain lines otherwise."""
    if quiet or not sys.stderr.isatty():

        def line(done: int, total: int) -> None:
            if not quiet and (done % (total // PLAIN_LINES + 1) == 0 or done == total):
                print(f"{done:,} of {total:,} runs", file=sys.stderr, flush=True)

        yield line
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.BarColumn(), rich.MofNCompleteColumn(), "runs", rich.TimeRemainingColumn()
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def show(done: int, total: int) -> None:
            first = bar.tasks[0].total is None  # earlier runs say nothing of the speed
            (bar.reset if first else bar.update)(task, completed=done, total=total)

        yield show
