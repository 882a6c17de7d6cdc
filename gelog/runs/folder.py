"""The run folder: who may write to it, and the files that are written whole."""

import fcntl
import itertools
import os
import re
import shutil
import time
import weakref
from collections.abc import Collection
from pathlib import Path
from typing import TypeVar

import msgspec

from gelog.config import dump_settings, load_settings, override
from gelog.errors import GelogError
from gelog.files import digest, draft_of, existing, read_text, write_atomically
from gelog.learning.checkpoint import Checkpoint
from gelog.logic.terms import atom
from gelog.model.applying import ORIGINS
from gelog.model.model import FORMAT, Model
from gelog.operators.registry import OPERATORS
from gelog.runs.edits import refuse_edits
from gelog.settings import UNDATED, LanguageSettings, ModelSettings, Settings, TaskSettings

_T = TypeVar("_T")
CHECKPOINT = "checkpoint.msgpack"
HASHES = "inputs/hashes.json"
PLUGINS = "plugins.json"
TABLES = "tables"  # the training rows, if they are too many for facts.pl
EXPORTS = ("best*.sql", "helpers.pl", "report.html")


class _Versioned(msgspec.Struct):
    format: int


# Operators of 0.2.0 and before. A stored run that names one goes on with those that replaced it.
REPLACED = (
    *("seed", "specialise", "generalise", "split", "conjoin", "deepen", "link", "quantify"),
    *("propose", "stretch", "freeze", "induct", "derive", "recurse"),
)


class Folder:
    """A run's folder: makes it, locks it, and reads and writes its files whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._made = False

    @classmethod
    def create(cls, path: Path | None, name: str) -> "Folder":
        """A new or empty folder, locked. With no path, a new one under runs/."""
        if path is None:
            stem = f"runs/{name}-{time.strftime('%Y%m%d-%H%M%S')}"
            options = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
            folder = cls(next(Path(each) for each in options if _make(Path(each))))
            folder._made = True
        else:
            folder = cls(path)
            folder._made = _make(path)
        folder.lock()
        if any(entry != draft_of(folder.path / "config.yaml") for entry in folder.path.iterdir()):
            folder.unlock()
            raise GelogError(
                f"{folder.path} is not empty, and gelog never overwrites a run. "
                f"Choose another --out, or go on with `gelog resume {folder.path}`."
            )
        return folder

    @classmethod
    def open(cls, path: Path) -> "Folder":
        if not (path / "config.yaml").is_file():
            raise GelogError(
                f"{path} is not a run folder: it has no config.yaml. `gelog run` makes one."
            )
        return cls(path)

    def lock(self) -> None:
        """The system lifts the lock when this process ends, however it ends."""
        descriptor = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        self.unlock = weakref.finalize(self, os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.unlock()
            raise GelogError(
                f"{self.path} is in use by another gelog. Wait, or use another folder."
            ) from None

    def discard(self) -> None:
        """Take back what `create` and the start of a run wrote, when nothing was learned."""
        for entry in self.path.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        if self._made:
            self.path.rmdir()

    def write(self, name: str, content: str | bytes) -> None:
        write_atomically(self.path / name, content)

    def write_json(self, name: str, value: object) -> None:
        self.write(name, msgspec.json.format(msgspec.json.encode(value)) + b"\n")

    def read(self, name: str, kind: type[_T]) -> _T:
        """One of the folder's JSON or MessagePack files."""
        path = existing(self.path / name)
        decode = msgspec.json.decode if path.suffix == ".json" else msgspec.msgpack.decode
        try:
            content = path.read_bytes()
            if (
                name not in (HASHES, PLUGINS)
                and (found := decode(content, type=_Versioned).format) > FORMAT
            ):
                raise GelogError(
                    f"{path} has format {found}, and this gelog reads up to {FORMAT}. Upgrade gelog."
                )
            return decode(content, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise GelogError(
                f"{path} is damaged ({error}). Restore it, or run its config again."
            ) from None

    def write_settings(self, settings: Settings) -> None:
        self.write("config.yaml", f"# A gelog run, format {FORMAT}\n{dump_settings(settings)}")

    def settings(self) -> Settings:
        """An older config lacks the newer settings. Format 1 knew only relations and flat rules.

        Up to format 2, no target was a text to compute, and rows were held out at random.
        task.as_of left rules free to test any date, and to see a table that nothing dates.
        """
        older = Settings(
            task=TaskSettings(
                target_kind="classes", function=False, absolute=("*",), split="random"
            ),
            model=ModelSettings("rules"),
            language=LanguageSettings(invention=False, aggregates=False),
        )
        settings = load_settings(self.path / "config.yaml", {}, older)
        if settings.task.target and self._format() < 3:
            undated = [UNDATED] if settings.task.as_of else []
            settings = override(settings, {"task.function": False, "task.timeless": undated})
        gone = set(REPLACED) - set(OPERATORS)  # a plugin may use such a name
        names = ("guided" if each in gone else each for each in settings.evolution.operators)
        return override(settings, {"evolution.operators": list(dict.fromkeys(names))})

    def _format(self) -> int:
        stated = re.match(r"# A gelog run, format (\d+)", read_text(self.path / "config.yaml"))
        return int(stated[1]) if stated else FORMAT

    def model(self) -> Model:
        if not (self.path / "model.json").exists():
            raise GelogError(
                f"{self.path} has no model yet. Finish it with `gelog resume {self.path}`."
            )
        return self.read("model.json", Model)

    def unedited_model(self) -> Model:
        """The model to answer with, which must be the one that best.pl shows."""
        model = self.model()
        refuse_edits(self.path, model)
        return model

    def training_data(self) -> Path | list[Path] | dict[str, Path]:
        """The rows that a run on tables learned from, as `data` for `explain`."""
        if (self.path / "facts.pl").exists():
            return self.path / "facts.pl"
        model = self.model()
        if model.schema and (self.path / TABLES).exists():
            schema = model.schema.narrowed(model.called()) if model.is_sql else model.schema
            names = [table.name for table in schema.tables]
            return {name: self.path / TABLES / f"{n}.parquet" for n, name in enumerate(names)}
        self.check_inputs()  # the run was stopped before it could keep them
        task = self.settings().task
        return [Path(each) for each in (task.source, *task.tables) if each]

    def remove_exports(self) -> None:
        """Take away the files that were made from the model, before that changes."""
        for pattern in EXPORTS:
            for path in self.path.glob(pattern):
                path.unlink()
        shutil.rmtree(self.path / TABLES, ignore_errors=True)

    def is_input(self, file: Path) -> bool:
        """Whether the run read this file, at this place or under another name."""
        hashes = self._hashes()
        places = (Path(name) for name in hashes)
        here = any(place.exists() and place.samefile(file) for place in places)
        return here or digest(file) in hashes.values()

    def _hashes(self) -> dict[str, str]:
        return self.read(HASHES, dict[str, str]) if (self.path / HASHES).exists() else {}

    def plugins(self) -> dict[str, str]:
        """The hash of each plugin that the run began with, by its path."""
        return self.read(PLUGINS, dict[str, str]) if (self.path / PLUGINS).exists() else {}

    def checkpoint(self) -> Checkpoint:
        if not (self.path / CHECKPOINT).exists():
            return Checkpoint()
        return msgspec.structs.replace(self.read(CHECKPOINT, Checkpoint), format=FORMAT)

    def keep_inputs(
        self, kb: list[Path], others: list[Path], shipped: Collection[Path] = ()
    ) -> dict[Path, str]:
        """Copy the kb, as it lies, and hash every input. Returns each copy's place in inputs/.

        The kb's `shipped` files are part of gelog, and no inputs. An upgrade may move or change
        them, so a run that has some copies its kb again whenever it goes on.
        """
        (self.path / "inputs").mkdir(exist_ok=True)
        root = os.path.commonpath([file.parent for file in kb]) if kb else ""
        places = {file: str(file.relative_to(root)) for file in kb}
        inputs = [file for file in [*kb, *others] if file not in shipped]
        begun = (self.path / HASHES).exists()
        if shipped or not begun:
            for file, place in places.items():
                (self.path / "inputs" / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, self.path / "inputs" / place)
            if kb:
                originals, working = atom(f"{root.rstrip('/')}/"), atom(str(Path.cwd()))
                self.write(ORIGINS, f":- gelog:copies_of({originals}, {working}).\n")
        if not begun:
            self.write_json(HASHES, {str(file.absolute()): digest(file) for file in inputs})
        known = self.read(HASHES, dict[str, str])
        for file in (each for each in inputs if str(each.absolute()) not in known):
            raise GelogError(
                f"{file} was no input when this run began. Move it away, or begin anew."
            )
        return places

    def check_inputs(self) -> None:
        for name, expected in self._hashes().items():
            if not Path(name).is_file() or digest(Path(name)) != expected:
                raise GelogError(
                    f"{name} has changed or gone since this run began. Put it back, or begin anew "
                    f"with `gelog run {self.path / 'config.yaml'} --start {self.path / 'best.pl'}`."
                )


def _make(path: Path) -> bool:
    """Whether this call made the folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.mkdir()
    except FileExistsError:
        return False
    return True
