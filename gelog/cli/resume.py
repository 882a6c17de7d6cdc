"""gelog resume"""

from argparse import Namespace
from pathlib import Path

from gelog.cli.options import overrides
from gelog.cli.progress import watching
from gelog.report.text import outcome_text
from gelog.runs.run import Options, resume


def command(args: Namespace) -> None:
    with watching(args.quiet) as watcher:
        options = Options(args.process, args.workers, args.scheduler, watcher)
        outcome = resume(Path(args.run), overrides(args), args.generations, options)
    print(outcome_text(outcome))
