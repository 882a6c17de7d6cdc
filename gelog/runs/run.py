"""A run from start to finish, or from a checkpoint."""

import contextlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gelog.clock import Stopped
from gelog.config import override
from gelog.diagnosis.findings import task_findings, troubles
from gelog.diagnosis.reach import unreachable
from gelog.errors import GelogError
from gelog.learning.checkpoint import Checkpoint
from gelog.learning.learning import Learning
from gelog.model.model import Model
from gelog.model.tables import with_schema
from gelog.parallel.workers import Workers
from gelog.prolog.process import Process
from gelog.runs.folder import Folder
from gelog.runs.records import Records, Watcher
from gelog.runs.summary import Summary, confirm, unconfirmed_summary
from gelog.schemata.observers import observers_for
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.sources import configured
from gelog.task.task import Task

EXIT_SECONDS = 0.1  # for the interpreter to start, and for the last files to be written
PROOF_SECONDS = 12e-6  # to confirm the result on one example
INCOMPLETE = 0.75  # below this, the run looks for positives that the bias cannot reach
RESUMABLE = (
    "stop.",
    "output.every",
    "evolution.generations",
    "evaluation.memory",
    "evaluation.timeout",
    "evaluation.engine",
)


class Outcome(NamedTuple):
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
    with contextlib.ExitStack() as stack:
        stack.callback(options.process.close)
        folder = Folder.create(out, name)
        stack.callback(folder.unlock)
        try:
            folder.write_settings(settings)
            return _run(folder, settings, Checkpoint(), options)
        except (GelogError, Stopped, OSError) as error:
            worth_keeping = "config.yaml" if isinstance(error, OSError) else "best.pl"
            if not (folder.path / worth_keeping).exists():
                folder.discard()
            raise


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
    places = folder.keep_inputs(task.kb_files, inputs)
    observers = observers_for(settings, task, clock)
    records = Records(folder, settings, clock, checkpoint, options.watcher, observers)
    notes = [finding.text for finding in task_findings(session, task)]
    examples = sum(map(len, [*task.train.values(), *task.test.values()]))
    reserve = min(0.03 + examples * PROOF_SECONDS, ceiling * 0.3)
    with Workers(options.workers, options.scheduler, clock) as workers:
        learning = Learning(session, task, settings, records, workers, checkpoint)
        stopped = None
        try:
            with clock.within(clock.left() - reserve):
                learning.run()
        except Stopped as stop:
            stopped, learning.stuck = stop.reason, stop.busy or learning.stuck
        finally:
            model = msgspec.structs.replace(
                with_schema(learning.model, task), kb=[places[f.absolute()] for f in task.kb]
            )
            if stopped or learning.progress.learned:
                (folder.path / "summary.json").unlink(missing_ok=True)  # it is an earlier model's
                folder.write("best.pl", model.text())
                folder.write_json("model.json", model)
    records.finish()
    summary = unconfirmed_summary(learning, stopped)
    clock.allow_grace()
    try:
        if options.process.alive:
            confirm(summary, learning, task.test)
    except Stopped as stop:
        learning.stuck = stop.busy
    summary.notes = notes + _notes(summary, learning, task) + records.notes()
    summary.seconds = records.seconds
    folder.write("best.pl", model.text(rule_comments(model, summary)))
    folder.write_json("summary.json", summary)
    if task.tables:
        from gelog.runs.exports import write_exports

        with contextlib.suppress(Stopped):
            write_exports(folder, model, task)
    return Outcome(folder.path, model, summary)


def rule_comments(model: Model, summary: Summary) -> list[str]:
    words = ("positive", "negative") if model.default is None else ("right", "wrong")
    # A base case may be needed by every proof, and yet begin none.
    verbs = ["begins the proof of " * rule.owner.program.recursive for rule in model.rules()]
    return [
        f"Rule {number}: {verb}{right:,} {words[0]}, {wrong:,} {words[1]}"
        for number, (verb, (right, wrong)) in enumerate(zip(verbs, summary.covers), 1)
    ]


def _notes(summary: Summary, learning: Learning, task: Task) -> list[str]:
    fits = summary.generalises and summary.train and summary.train.accuracy == 1
    session, findings = learning.session, list(learning.findings)
    findings += troubles(session, findings)
    unhurried = summary.confirmed and summary.stop_reason in ("no_progress", "work")
    incomplete = summary.train and summary.train.completeness < INCOMPLETE
    if unhurried and not task.classes and (incomplete or not summary.generalises):
        with contextlib.suppress(Stopped):
            for language, examples in learning.languages:
                findings += unreachable(session, language, examples, learning.settings)
    notes = [each.text for each in findings if each.serious or not fits]
    if learning.stuck:
        notes.append(f"SWI-Prolog was stopped while {learning.stuck}.")
    if not summary.confirmed:
        notes.append(
            "There was no time to prove the program again, so any scores are the search's own."
        )
    elif summary.test is None and any(map(len, task.test.values())):
        notes.append("There was no time to score the held-out examples. `gelog score` does that.")
    if not summary.generalises and summary.stop_reason not in ("interrupted", "time_limit"):
        found = "No rule explains enough of the labels to pay for its size"
        if summary.clauses:
            found = "These rules fit no better than the best rules for random labels would"
        notes.append(
            f"Nothing generalises. {found}: the examples are too few or too noisy, or the "
            "predicates do not tell them apart. `gelog check` looks for the cause."
        )
    return notes
