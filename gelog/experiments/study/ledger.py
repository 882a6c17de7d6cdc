"""A study's folder: what the study is, and a line for each run that has finished."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from gelog.errors import GelogError
from gelog.experiments.study.plan import Design
from gelog.experiments.study.trial import Trial
from gelog.files import draft_of
from gelog.model.model import FORMAT
from gelog.runs.folder import Folder

MANIFEST, FINISHED = "study.json", "finished.jsonl"


class Manifest(Struct, frozen=True):
    """What a study's folder was made from, so that only the same study goes on in it."""

    design: Design
    runs: str  # a hash of gelog's version, and of the name, settings and seed of every run
    inputs: dict[str, str]  # each file's hash, by its path from the study file
    format: int = FORMAT


class Ledger:
    """Keeps a study's finished runs on disk, so that a stopped study need not repeat them."""

    def __init__(self, path: Path) -> None:
        self.folder, self._file = Folder(path), path / FINISHED

    def manifest(self) -> Manifest:
        return self.folder.read(MANIFEST, Manifest)

    def begin(self, manifest: Manifest) -> None:
        """Make sure that the folder, which is locked, is empty or holds this same study."""
        path = self.folder.path
        if not (path / MANIFEST).exists():
            if any(entry != draft_of(path / MANIFEST) for entry in path.iterdir()):
                raise GelogError(f"{path} is not empty, and holds no study. Choose another --out.")
        elif whole := self._whole_lines():
            old = self.manifest()
            names = old.inputs | manifest.inputs
            changed = [name for name in names if old.inputs.get(name) != manifest.inputs.get(name)]
            if old.runs != manifest.runs or changed:
                what = "The tasks, the settings, the seeds or gelog's version have"
                what = what if old.runs != manifest.runs else f"{changed[0]} has"
                raise GelogError(
                    f"{path} holds the runs of a different study. {what} changed since it began. "
                    "Undo the change, or choose another --out."
                )
            os.truncate(self._file, len(whole))
        else:
            self._file.unlink(missing_ok=True)
        self.folder.write_json(MANIFEST, manifest)

    def trials(self) -> list[Trial]:
        """In the study's own order, whichever finished first."""
        design, found = self.manifest().design, {}
        decoder, cells, seeds = msgspec.json.Decoder(Trial), len(design.cells), set(design.seeds)
        for number, line in enumerate(self._whole_lines().splitlines(), 1):
            try:
                trial = decoder.decode(line)
                if not (
                    trial.task < len(design.tasks) and trial.cell < cells and trial.seed in seeds
                ):
                    raise msgspec.DecodeError
                fold = design.folds_of(trial.task).index(trial.fold)
            except (msgspec.DecodeError, ValueError):
                raise GelogError(
                    f"{self._file}:{number}: this line is damaged. Delete it, and `gelog study` "
                    "will make that run again."
                ) from None
            found[trial.task, trial.cell, trial.seed, fold] = trial
        return [found[key] for key in sorted(found)]

    def add(self, trial: Trial) -> None:
        with self._file.open("ab") as file:
            file.write(msgspec.json.encode(trial) + b"\n")

    def _whole_lines(self) -> bytes:
        """Without a last line that a kill or a full disk has cut short."""
        content = self._file.read_bytes() if self._file.exists() else b""
        return content[: content.rfind(b"\n") + 1]
