"""Whether the user has changed the rules in a run's best.pl, which gelog writes and never reads."""

import itertools
import re
from pathlib import Path

from gelog.errors import GelogError
from gelog.files import read_text
from gelog.model.model import Model

_QUOTED_OR_LAYOUT = re.compile(
    r"""(0'.|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|%[^\n]*|/\*.*?\*/|\s+""", re.S
)


def is_edited(run: Path, model: Model) -> bool:
    """Comments and layout are the user's to change."""
    program = run / "best.pl"
    return program.is_file() and _code(read_text(program)) != _code(model.file_text())


def refuse_edits(run: Path, model: Model) -> None:
    if is_edited(run, model):
        only_these = "" if model.link else " --set evolution.generations=0"
        raise GelogError(
            f"{run / 'best.pl'} was edited, and the run's model.json and SQL do not have the edit. "
            f"Make a run of your rules with `gelog run {run / 'config.yaml'} --start "
            f"{run / 'best.pl'}{only_these} --out NEW_RUN`, or move the file away to use the rules "
            "as they were learned."
        )


def set_edits_aside(run: Path, model: Model) -> list[str]:
    """Before best.pl is written again. Returns a note if there were any."""
    if not is_edited(run, model):
        return []
    names = (run / f"edited-{number}.pl" for number in itertools.count(1))
    kept = (run / "best.pl").rename(next(name for name in names if not name.exists()))
    return [f"best.pl had been edited. The run went on without the edit, which is now in {kept}."]


def _code(text: str) -> str:
    return _QUOTED_OR_LAYOUT.sub(lambda found: found[1] or "", text)
