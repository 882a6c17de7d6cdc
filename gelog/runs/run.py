"""A run from start to finish, or from a checkpoint."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gelog.adaptation.registry import method_named
from gelog.clock import Stopped
from gelog.config import override
from gelog.diagnosis.findings import task_findings
from gelog.diagnosis.notes import closing_notes
from gelog.errors import GelogError
from gelog.learning.checkpoint import Checkpoint
from gelog.learning.fit import Fit
from gelog.learning.rivals import with_rivals
from gelog.learning.stages import without_negatives
from gelog.learning.summary import Summary
from gelog.model.cell_text import category_text
from gelog.model.model import Model, Rule
from gelog.operators.registry import check_operators
from gelog.parallel.workers import Workers
from gelog.plugins import LOADED, require_plugins
from gelog.prolog.process import Process
from gelog.runs.edits import set_edits_aside
from gelog.runs.exports import write_exports
from gelog.runs.folder import PLUGINS, Folder
from gelog.runs.records import Records, Watcher
from gelog.schemata.observers import observers_for
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.pairs import VOCABULARY
from gelog.task.sources import configured

EXIT_SECONDS = 0.1  # for the interpreter to start, and for the last files to be written
RESUMABLE = (
    "stop.",
    "output.every",
    "evolution.generations",
    "evaluation.memory",
    "evaluation.timeout",
    "evaluation.engine",
)


class Outcome(NamedTuple):
    """What a run leaves: its folder, its model, and how well that does."""

    folder: Path
    model: Model
    summary: Summary


class Options(NamedTuple):
    """How a run is carried out. None of it changes the result."""

    process: Process
    workers: int | None = None
    scheduler: str | None = None
    watcher: Watcher | None = None


def start(settings: Settings, out: Path | None, name: str, options: Options) -> Outcome:
    with contextlib.closing(options.process), new_folder(out, name) as folder:
        return start_in(folder, settings, options)


def start_in(folder: Folder, settings: Settings, options: Options) -> Outcome:
    folder.write_settings(settings)
    if LOADED:
        folder.write_json(PLUGINS, LOADED)
    return _run(folder, settings, Checkpoint(), options)


@contextlib.contextmanager
def new_folder(out: Path | None, name: str) -> Iterator[Folder]:
    """A locked folder for a run, which is taken back if the run fails with nothing to show."""
    folder = Folder.create(out, name)
    try:
        yield folder
    except (GelogError, Stopped, OSError) as error:
        worth_keeping = "config.yaml" if isinstance(error, OSError) else "best.pl"
        if not (folder.path / worth_keeping).exists():
            folder.discard()
        raise
    finally:
        folder.unlock()


def resume(path: Path, changes: Mapping[str, Any], more: int | None, options: Options) -> Outcome:
    """Go on from the last checkpoint, or for `more` generations past it."""
    with contextlib.ExitStack() as stack:
        stack.callback(options.process.close)
        folder = Folder.open(path)
        folder.lock()
        stack.callback(folder.unlock)
        settings, checkpoint = override(folder.settings(), changes), folder.checkpoint()
        for key in changes:
            if not key.startswith(RESUMABLE):
                raise GelogError(
                    f"{key} cannot change within a run. Begin anew with `gelog run --start`."
                )
        require_plugins(folder.plugins(), path)
        check_operators(settings.evolution.operators)
        method_named(settings.adaptation.method)
        folder.check_inputs()
        if more:
            reached = checkpoint.generation_reached()
            settings = override(
                settings, {"evolution.generations": reached + more, "stop.early": False}
            )
        folder.write_settings(settings)
        return _run(folder, settings, checkpoint, options)


def _run(folder: Folder, settings: Settings, checkpoint: Checkpoint, options: Options) -> Outcome:
    clock = options.process.clock
    ceiling = (settings.stop.seconds or math.inf) - EXIT_SECONDS
    clock.limit = min(clock.limit, ceiling)
    session = Session(settings, options.process)
    task = configured(session.task, settings)
    inputs = [*task.data_files, *map(Path, filter(None, [settings.task.start]))]
    places = folder.keep_inputs(task.kb_files, inputs, VOCABULARY if task.pairs else ())
    kb = [places[file.absolute()] for file in task.kb]
    earlier = folder.model() if (folder.path / "model.json").exists() else None
    notes = set_edits_aside(folder.path, earlier) if earlier else []
    folder.remove_exports()
    observers = observers_for(settings, task, clock)
    presumed = set(map(str, without_negatives(task)))
    records = Records(folder, settings, clock, checkpoint, options.watcher, observers, presumed)
    notes += [finding.text for finding in task_findings(session, task)]
    with Workers(options.workers, options.scheduler, clock) as workers:
        fit = Fit(session, settings, task, records, workers, checkpoint)
        try:
            with contextlib.suppress(Stopped):
                fit.learn()
        finally:
            model = _stored(fit.model, kb, earlier)
            if fit.learning.stopped or checkpoint.learned:
                (folder.path / "summary.json").unlink(missing_ok=True)  # it is an earlier model's
                folder.write("best.pl", model.file_text())
                folder.write_json("model.json", model)
    records.finish()
    clock.allow_grace()
    summary = fit.summary()
    model, unmarked = with_rivals(_stored(fit.model, kb, earlier), fit.learning)
    folder.write_json("model.json", model)
    folder.write("best.pl", model.file_text(rule_comments(model, summary)))
    notes += unmarked + write_exports(folder, model, task)
    summary.notes = notes + closing_notes(summary, fit.learning) + records.notes()
    summary.seconds = records.seconds
    folder.write_json("summary.json", summary)
    return Outcome(folder.path, model, summary)


def _stored(model: Model, kb: list[str], earlier: Model | None) -> Model:
    """Rules that a resume left as they were keep their probabilities, until they are scored again."""
    if earlier and earlier.rule_sets == model.rule_sets and not model.probabilities:
        model = msgspec.structs.replace(
            model, probabilities=earlier.probabilities, card=model.card or earlier.card
        )
    return msgspec.structs.replace(model, kb=kb)


def rule_comments(model: Model, summary: Summary) -> list[str]:
    negatives = not (summary.train and summary.train.positives_only)
    return [
        f"Rule {rule.number}: {cover_text(model, rule, *cover, negatives)}"
        for rule, cover in zip(model.rules(), summary.covers)
    ]


def cover_text(model: Model, rule: Rule, own: int, others: int, negatives: bool = True) -> str:
    """The training examples of a rule: those of its `own` class, and `others`."""
    if model.is_amount:
        return f"{own:,} {'row' if own == 1 else 'rows'}"
    if model.default is None:
        # A base case may be needed by every proof, and yet begin none.
        verb = "begins the proof of " if rule.owner.program.recursive else ""
        return f"{verb}{own:,} positive" + (f", {others:,} negative" if negatives else "")
    if model.link:
        return f"{own:,} of {own + others:,} are {category_text(str(rule.owner.label))}"
    return f"{own:,} right, {others:,} wrong"
