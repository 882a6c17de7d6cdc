"""The Python interface."""

import contextlib
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gelog.clock import Stopped
from gelog.config import full_key, load_settings, override
from gelog.errors import GelogError, require
from gelog.learning.summary import Summary
from gelog.model.applying import kb_of
from gelog.model.computing import NO_PROBABILITIES, Computed
from gelog.model.explaining import explain, names_row
from gelog.model.filling import Filled
from gelog.model.model import Model
from gelog.model.predicting import Predictions, check_probabilities, predict_or_compute
from gelog.model.reasons import HEADINGS
from gelog.model.scores import Scores
from gelog.prolog.process import Process
from gelog.report.card import Card
from gelog.report.notebook import outcome_html
from gelog.report.rules import rules_frame, rules_text
from gelog.report.text import outcome_text
from gelog.runs.folder import Folder
from gelog.runs.run import Options, Outcome, new_folder, start_in
from gelog.settings import Settings

Prolog: TypeAlias = str | os.PathLike[str]  # a file, or Prolog text


class Result:
    """A finished run. Printing it shows what `gelog run` shows."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._values: dict[str, Any] = (
            {"true": True, "false": False} if outcome.model.default is None else {}
        )
        self.folder = outcome.folder.absolute()
        self.summary: Summary = outcome.summary
        self.program: str = outcome.model.text()
        self.train: Scores | None = self.summary.train
        self.test: Scores | None = self.summary.test

    def __str__(self) -> str:
        return outcome_text(self._outcome)

    def __repr__(self) -> str:
        model = self._outcome.model
        rules = rules_text(model, self.summary.covers) if model.schema else self.program
        return f"<gelog.Result\n{rules}>"

    def _repr_html_(self) -> str:
        return outcome_html(self._outcome)

    @property
    def rules(self) -> Any:
        """The rules as a pandas data frame."""
        return rules_frame(self._outcome.model, self.summary.covers)

    @property
    def card(self) -> Any:
        """A weighted model of tables as a pandas data frame, with a row for each bin."""
        model = self._outcome.model
        if not (model.link and model.schema):
            raise GelogError("only a weighted model of tables has a card. See `rules`.")
        return Card(model).frame()

    def reasons(self, data: Any, bk: Prolog | Sequence[Prolog] = ()) -> list[list[str]]:
        """For each row, up to three of the card's blocks that speak most for its answer."""
        found = self._predictions(data, bk, reasons=True)
        assert isinstance(found, Predictions)
        return [list(filter(None, row)) for row in zip(*map(found.columns.__getitem__, HEADINGS))]

    def predict(self, data: Any, bk: Prolog | Sequence[Prolog] = ()) -> list[Any]:
        """For facts as text, or a file of them: True or False. For rows: classes, amounts or texts.

        For a function with its output left open, as in `f([1,2], X)`: that output.
        Where a function has no answer, that is None.
        """
        found = self._predictions(data, bk)
        if isinstance(found, Computed | Filled):
            return [answer.value for answer in found.answers]
        return [self._values.get(answer, answer) for answer in found.answers.tolist()]

    def alternatives(self, data: Any, bk: Prolog | Sequence[Prolog] = ()) -> list[list[str]]:
        """For each row, the other texts that about as likely programs make of it."""
        found = self._predictions(data, bk)
        if not isinstance(found, Filled):
            raise GelogError("only a text that is computed from a table's rows has alternatives.")
        return [answer.alternatives for answer in found.answers]

    def predict_proba(
        self, data: Any, bk: Prolog | Sequence[Prolog] = ()
    ) -> list[dict[Any, float]]:
        """For each example, a dict from every answer that `predict` can give to its probability."""
        check_probabilities(self._outcome.model)
        found = self._predictions(data, bk)
        if not isinstance(found, Predictions):
            raise GelogError(NO_PROBABILITIES)
        classes, shares = (
            [self._values.get(c, c) for c in found.classes],
            found.estimates.probabilities,
        )
        assert shares is not None
        return [dict(zip(classes, row)) for row in shares.tolist()]

    def _predictions(
        self, data: Any, bk: Prolog | Sequence[Prolog], reasons: bool = False
    ) -> Predictions | Computed | Filled:
        model = self._outcome.model
        with tempfile.TemporaryDirectory() as scratch:
            kb = kb_of(self.folder, model, _files(bk, Path(scratch), "bk"))
            return predict_or_compute(model, data, kb, reasons=reasons)

    def explain(self, example: object, data: Any = None, bk: Prolog | Sequence[Prolog] = ()) -> str:
        """The proof of a fact or of a row, given by its key; or where each rule fails."""
        model = self._outcome.model
        if data is None and names_row(model, str(example)):
            data = Folder(self.folder).training_data()
        with tempfile.TemporaryDirectory() as scratch:
            kb = kb_of(self.folder, model, _files(bk, Path(scratch), "bk"))
            return explain(model, str(example), data, kb)


def learn(
    source: Any = None,
    *,
    bk: Prolog | Sequence[Prolog] = (),
    positives: Iterable[str] = (),
    negatives: Iterable[str] = (),
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Result:
    """Learn a program.

    `source` is anything that `gelog run` takes, or Prolog text with its modes, a data frame, or a
    dict of data frames by table name. `bk` adds Prolog. `positives` and `negatives` are facts as
    text. Settings go by their last name (`seed=2, max_body=4`) or by section (`evolution={"mu": 9}`).
    Frames and text are kept in the run folder. Without `out`, that is temporary, and goes when the
    result does.
    """
    with contextlib.ExitStack() as on_failure:
        if out:
            path = Path(out)
        else:
            path = Path(tempfile.mkdtemp(prefix="gelog-"))
            on_failure.callback(shutil.rmtree, path, ignore_errors=True)
        given = path.absolute() / "given"
        try:
            with new_folder(path, "") as folder:
                given.mkdir()
                resolved = _settings(given, source, bk, positives, negatives, settings)
                if not any(given.iterdir()):
                    given.rmdir()
                with contextlib.closing(Process()) as process:
                    result = Result(
                        start_in(folder, resolved, Options(process, workers, scheduler))
                    )
        except Stopped as stop:
            raise GelogError(stop.explanation()) from None
        except GelogError as error:
            copy = rf"{re.escape(str(given))}(/test)?/tables/(.+?)\.parquet"
            error.args = (re.sub(copy, r"the frame '\2'", str(error)),)
            raise
        if not isinstance(source, str | os.PathLike | None):
            result._values = _class_values(source, result._outcome.model)
        weakref.finalize(result, on_failure.pop_all().close)
    return result


def _settings(
    folder: Path,
    source: Any,
    bk: Prolog | Sequence[Prolog],
    positives: Iterable[str],
    negatives: Iterable[str],
    settings: Mapping[str, Any],
) -> Settings:
    """The settings for `learn`'s arguments. What is not a file yet is written into the folder."""
    changes = {full_key(name): value for name, value in settings.items()}
    kb = _files(bk, folder, "bk")
    if _is_text(source):
        source, kb = None, _files(source, folder, "kb") + kb
    elif not isinstance(source, str | os.PathLike | None):
        source = write_frames(source, folder)
    if not isinstance(changes.get("task.test"), str | os.PathLike | None):
        changes["task.test"] = write_frames(changes["task.test"], folder / "test")
    if _is_text(changes.get("task.bias")):
        changes["task.bias"] = _files(changes["task.bias"], folder, "bias")[0]
    lines = [
        f"{label}({str(fact).strip().removesuffix('.')}).\n"
        for label, facts in (("pos", positives), ("neg", negatives))
        for fact in ([facts] if isinstance(facts, str) else facts)
    ]
    if lines:
        changes["task.examples"] = _files("".join(lines), folder, "examples")
    resolved = load_settings(source and os.fspath(source), changes)
    return override(resolved, {"task.kb": [*resolved.task.kb, *kb]})


def load(run: str | os.PathLike[str]) -> Result:
    """The result in a run folder."""
    folder = Folder.open(Path(run))
    return Result(
        Outcome(folder.path, folder.unedited_model(), folder.read("summary.json", Summary))
    )


def write_frames(frames: Any, folder: Path) -> Path:
    """A data frame as a file, or a dict of them as a folder of tables."""
    require("tables", "duckdb")
    from gelog.task.tables.database import Database
    from gelog.task.tables.frames import write_parquet

    several = isinstance(frames, Mapping)
    (folder := folder / "tables").mkdir(parents=True)
    with Database() as database:
        for name, frame in frames.items() if several else [("data", frames)]:
            if Path(str(name)).name != name or name.startswith("."):
                raise GelogError(f"{name!r} cannot name a table. Use letters, digits and spaces.")
            write_parquet(database, frame, folder / f"{name}.parquet")
    return folder if several else folder / "data.parquet"


def _class_values(frames: Any, model: Model) -> dict[str, Any]:
    """Each class as the frame holds it, so that numbers and truth values come back as such."""
    if model.is_amount or not model.schema:
        return {}
    frame = frames[model.schema.main.name] if isinstance(frames, Mapping) else frames
    frame = frame.collect() if hasattr(type(frame), "collect") else frame  # Polars' may be lazy
    column = next(frame[name] for name in frame.columns if str(name).strip() == model.schema.target)
    values = {str(value).lower(): value for value in np.asarray(column, object).tolist()}
    own = {name: values.get(name) for name in model.schema.classes}
    return {name: value for name, value in own.items() if isinstance(value, bool | int | float)}


def _is_text(value: object) -> bool:
    """Prolog text ends in a full stop or has several lines, and a path does neither."""
    return isinstance(value, str) and (
        "\n" in value or ("(" in value and value.rstrip().endswith("."))
    )


def _files(given: Prolog | Sequence[Prolog], folder: Path, stem: str) -> list[Path]:
    paths = []
    for number, each in enumerate([given] if isinstance(given, str | os.PathLike) else given):
        paths.append(folder / f"{stem}{number or ''}.pl" if _is_text(each) else Path(each))
        if _is_text(each):
            paths[-1].write_text(f"{each}\n", encoding="utf-8")
    return paths
