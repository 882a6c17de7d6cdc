"""gelog run"""

from argparse import Namespace
from pathlib import Path

from gelog.cli.options import settings_of
from gelog.cli.progress import watching
from gelog.report.text import outcome_text
from gelog.runs.run import Options, start


def command(args: Namespace) -> None:
    settings, name = settings_of(args), Path(args.source).absolute().stem
    with watching(args.quiet) as watcher:
        options = Options(args.process, args.workers, args.scheduler, watcher)
        outcome = start(settings, args.out and Path(args.out), name, options)
    print(outcome_text(outcome))
