"""A study from start to finish, or from wherever it was stopped."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from gelog import __version__
from gelog.adaptation.registry import method_named
from gelog.clock import Stopped
from gelog.errors import GelogError, require
from gelog.experiments.study.ledger import Ledger, Manifest
from gelog.experiments.study.plan import MAX_RUNS, Design, Plan, read_plan
from gelog.experiments.study.trial import Trial, run_trial
from gelog.experiments.validation import Split, splits_of
from gelog.files import digest
from gelog.operators.registry import check_operators
from gelog.parallel.remote import moved, task_key
from gelog.parallel.workers import Job, Workers
from gelog.plugins import LOADED
from gelog.settings import Settings
from gelog.task.sources import configured

Progress = Callable[[int, int], None]  # the runs that are done, and all runs
Splits = dict[tuple[int, int], dict[int, list[Split]]]  # by task and cell, and then by seed


class Outcome(NamedTuple):
    """What a finished study has to show on the terminal."""

    folder: Path
    runs: int
    earlier: int  # the runs that were there already
    tables: list[str]  # in Markdown


def run_study(
    path: Path, out: Path | None, workers: Workers, progress: Progress = lambda *_: None
) -> Outcome:
    """Make the runs that `out` lacks, and write the tables and the plots."""
    require("report", "scipy", "matplotlib")
    plan = read_plan(path)
    manifest, splits = _prepared(plan, path.absolute().parent, workers)
    # The same study finds its own folder again, and a changed one gets another.
    out = out or Path(f"runs/{path.stem}-{_hash([manifest.runs, manifest.inputs])[:8]}")
    out.mkdir(parents=True, exist_ok=True)
    ledger, total = Ledger(out), manifest.design.runs
    ledger.folder.lock()
    with contextlib.ExitStack() as stack:
        stack.callback(ledger.folder.unlock)
        ledger.begin(manifest)
        jobs = _missing(plan, splits, ledger.trials())
        done = earlier = total - len(jobs)
        stamps = _stamps(manifest, path.absolute().parent)
        progress(done, total)
        try:
            for _, trial in workers.map(run_trial, jobs):
                _check_unchanged(stamps)
                ledger.add(trial)
                progress(done := done + 1, total)
        except Stopped as stop:
            kept = f"{done:,} of {total:,} runs are kept in {out}, and the same command goes on"
            raise Stopped(stop.reason, f"running the study. {kept}") from None
        return Outcome(out, total, earlier, _write_results(ledger, manifest.design, workers))


def _prepared(plan: Plan, home: Path, workers: Workers) -> tuple[Manifest, Splits]:
    """Opens every task, so that a fault in any shows before the first run."""
    design, tested = plan.design, bool(plan.foldings)
    inputs = {os.path.relpath(file, home): each for file, each in LOADED.items()}
    splits: Splits = {}
    dealt: dict[object, dict[int, list[Split]]] = {}  # most cells of a task share their folds
    for (number, cell), settings in plan.settings.items():
        method_named(settings.adaptation.method)
        check_operators(settings.evolution.operators)
        try:
            task, files = workers.session(settings).task, workers.inputs(settings)
            tested |= any(map(len, configured(task, settings).test.values()))
            if folding := plan.foldings.get(number):
                folds, group = folding
                if not (task.tables or folds.isdecimal()):
                    folds, files = str(home / folds), [*files, home / folds]
                if (key := (number, task_key(settings), settings.task.split)) not in dealt:
                    seeded = (msgspec.structs.replace(settings, seed=s) for s in design.seeds)
                    dealt[key] = {s.seed: splits_of(task, s, folds, group) for s in seeded}
                splits[number, cell] = dealt[key]
        except GelogError as error:
            raise GelogError(f"{error} (In the study's task {design.tasks[number]}.)") from None
        for file in files:
            if (name := os.path.relpath(file, home)) not in inputs:
                inputs[name] = digest(file)
    only_test = all(measure.startswith("test_") for measure in design.columns)
    for measure in design.compare or design.columns * only_test:
        if measure.startswith("test_") and not tested:
            raise GelogError(
                f"the study compares {measure}, but has no held-out examples. "
                "Give its task a `test` file, or `holdout: 0.3`, or give the study `folds: 5`."
            )
    portable = [_essence(settings, home) for settings in plan.settings.values()]
    runs = _hash([__version__, design.tasks, design.axes, design.seeds, portable, plan.foldings])
    return Manifest(_with_folds(design, splits), runs, dict(sorted(inputs.items()))), splits


def _with_folds(design: Design, splits: Splits) -> Design:
    folds: dict[int, list[str]] = {}
    for (task, _), by_seed in splits.items():
        names = [split.name for split in by_seed[design.seeds[0]]]
        if folds.setdefault(task, names) != names:
            raise GelogError(
                f"the settings of {design.tasks[task]} have different folds. Make them two tasks."
            )
    design = msgspec.structs.replace(design, folds=folds)
    if design.runs > MAX_RUNS:
        raise GelogError(f"with its folds, the study has over {MAX_RUNS:,} runs. Split it in two.")
    return design


def _essence(settings: Settings, home: Path) -> Settings:
    """Without what never changes a result: where the project lies, memory and the timeout."""
    evaluation = msgspec.structs.replace(settings.evaluation, memory=1, timeout=1)
    settings = msgspec.structs.replace(settings, evaluation=evaluation)
    return moved(settings, lambda path: os.path.relpath(path, home))


def _missing(plan: Plan, splits: Splits, trials: Sequence[Trial]) -> list[Job]:
    """Task by task, since a worker keeps one open; then seed by seed, so that pairs come early."""
    design, done = plan.design, {(each.task, each.cell, each.seed, each.fold) for each in trials}
    labels = [design.label(cell) for cell in design.cells]
    return [
        Job(
            msgspec.structs.replace(plan.settings[task, cell], seed=seed),
            (task, cell, f"{name} ({label})" if design.axes else name, split),
        )
        for task, name in enumerate(design.tasks)
        for seed in design.seeds
        for cell, label in enumerate(labels)
        for split in (splits[task, cell][seed] if task in plan.foldings else [None])
        if (task, cell, seed, split.name if split else "") not in done
    ]


def _stamps(manifest: Manifest, home: Path) -> dict[Path, tuple[int, str]]:
    files = {Path(os.path.normpath(home / name)): each for name, each in manifest.inputs.items()}
    return {file: (0, expected) for file, expected in files.items()}


def _check_unchanged(stamps: dict[Path, tuple[int, str]]) -> None:
    """Workers read the files as they come to them, so an edit on the way would mix two studies."""
    for file, (seen, expected) in stamps.items():
        if (now := file.stat().st_mtime_ns) != seen:
            if digest(file) != expected:
                raise GelogError(
                    f"{file} changed while the study ran. Undo the change to go on with it."
                )
            stamps[file] = now, expected


def _write_results(ledger: Ledger, design: Design, workers: Workers) -> list[str]:
    from gelog import charts
    from gelog.experiments.study.plots import plots
    from gelog.experiments.study.statistics import Analysis
    from gelog.experiments.study.tables import markdown, runs_csv, table_csv, tables

    folder, trials = ledger.folder, ledger.trials()
    analysis = Analysis(design, trials)
    texts = list(map(markdown, tables(analysis)))
    folder.write("runs.csv", runs_csv(design, trials))
    folder.write("table.csv", table_csv(analysis))
    folder.write("table.md", "\n".join(texts))
    (folder.path / "plots").mkdir(exist_ok=True)
    with charts.styled():
        for plot in plots(analysis, trials):
            workers.clock.check("drawing the plots. The same command draws them again")
            folder.write(f"plots/{plot.name}.png", charts.rendered(plot.figure, "png"))
    return texts[: 1 + len(analysis.compared)]


def _hash(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()
