"""gelog predict"""

import re
import shutil
import sys
from argparse import Namespace
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from gelog.errors import GelogError
from gelog.model.applying import kb_of
from gelog.model.filling import Filled
from gelog.model.predicting import check_probabilities, predict_or_compute, sql_predictions
from gelog.runs.folder import Folder

HEADING = re.compile(rb',prediction,rule(,"?(p_|score|reason_|unsure).*)?\n')


def command(args: Namespace) -> None:
    run, data, out = Path(args.run), Path(args.new_data), args.out and Path(args.out)
    folder = Folder.open(run)
    model = folder.unedited_model()
    if out and out.is_file():
        _check_replaceable(out, folder, [run, data, *map(Path, args.bk)])
    if args.probabilities:
        check_probabilities(model)
    if model.is_sql and args.bk:
        print("Note: the rules speak only of columns, so --bk is not read.", file=sys.stderr)
    if model.is_sql and not (model.link or args.probabilities or args.raw or args.reasons):
        with sql_predictions(model, data, args.clock) as path, path.open("rb") as file:
            _deliver(file, out)
        return
    found = predict_or_compute(
        model, args.new_data, kb_of(run, model, args.bk), args.clock, args.reasons
    )
    _deliver(BytesIO(found.csv(args.probabilities, args.raw).encode()), out)
    if isinstance(found, Filled):
        for note in found.notes(args.raw):
            print(f"Note: {note}", file=sys.stderr)
    if found.in_doubt:
        print(
            f"Note: for {found.in_doubt:,} examples a proof raised an error or was cut short, and "
            "proves nothing. `gelog explain` shows where.",
            file=sys.stderr,
        )


def _check_replaceable(out: Path, folder: Folder, inputs: list[Path]) -> None:
    """Among the inputs, of this command or of the run, only predictions may be written over."""
    with out.open("rb") as file:
        if HEADING.search(file.readline()):
            return
    within = any(out.resolve().is_relative_to(each.resolve()) for each in inputs)
    if within or any(each.exists() and out.samefile(each) for each in inputs):
        raise GelogError(f"--out {out} would overwrite an input. Choose another file.")
    if out.stat().st_size and folder.is_input(out):
        raise GelogError(f"--out {out} would overwrite an input of the run. Choose another file.")


def _deliver(content: BinaryIO, out: Path | None) -> None:
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("wb") if out else nullcontext(sys.stdout.buffer) as file:
        shutil.copyfileobj(content, file)
