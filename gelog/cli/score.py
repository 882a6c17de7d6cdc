"""gelog score"""

from argparse import Namespace
from pathlib import Path

from gelog.cli.options import settings_of
from gelog.files import existing
from gelog.runs.scoring import score
from gelog.runs.text import scores_text


def command(args: Namespace) -> None:
    print(scores_text(score(existing(Path(args.program)), settings_of(args), args.process)))
