"""gelog score"""

from argparse import Namespace
from pathlib import Path

from gelog.cli.options import settings_of
from gelog.errors import GelogError
from gelog.experiments.scoring import score
from gelog.files import existing
from gelog.report.text import scores_text


def command(args: Namespace) -> None:
    program = Path(args.program)
    if program.is_dir():
        raise GelogError(
            f"{program} is a folder. Give a Prolog file, such as {program / 'best.pl'}."
        )
    print(scores_text(score(existing(program), settings_of(args), args.process)))
