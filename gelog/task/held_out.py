"""Held-out examples of a Prolog task: a file, or a folder that may bring facts of its own."""

import filecmp
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gelog.prolog.process import Process
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples, Labelled, aleph_examples, example_files, read_examples
from gelog.task.task import Task

# Both chosen by hand, so that a few facts such as zero(0) do not pass for a kb about the examples.
VALUES_SOUGHT = 16  # of each argument, among the facts
USUAL = 0.25  # the share of those from training that the facts must have
REMEDY = "If they have facts of their own, give --test a folder with their exs.pl and bk.pl."


def read_held_out(task: Task, given: str | None, named: Labelled) -> None:
    """Give the task the examples at `given`, or else in the files that its own settings name."""
    kb, files = None, example_files(given) or named
    if given and Path(given).is_dir():
        kb, files = _in_folder(Path(given))
    prolog = _with_own_facts(task, kb) if kb else task.prolog
    found = read_examples(prolog, files)
    task.test = {target: replace(each, own_facts=bool(kb)) for target, each in found.items()}
    for file, _ in files:
        task.data_files += [file, *prolog.files_of_examples[file]]
    task.bias.notes += prolog.notes if kb else _signs_of_other_facts(task, files)


def _in_folder(folder: Path) -> tuple[Path | None, Labelled]:
    """Its kb and its examples, under Popper's names or Aleph's."""
    alephs = sorted(folder.glob("*.f"))
    if len(alephs) == 1 and not (folder / "exs.pl").exists():
        kb, files = alephs[0].with_suffix(".b"), aleph_examples(alephs[0].with_suffix(""))
    else:
        kb, files = folder / "bk.pl", [(folder / "exs.pl", "none")]
    return kb if kb.exists() else None, files


def _with_own_facts(task: Task, kb: Path) -> Prolog:
    prolog = task.test_prolog = Prolog(Process(task.prolog.process.clock))
    prolog.process.timeout = task.prolog.process.timeout
    loaded = prolog.load_with_rules_of([kb], task.kb, task.dialect)
    task.data_files += [file for file in loaded.files if file not in task.kb_files]
    prolog.notes = [note for note in prolog.notes if note not in task.prolog.notes]
    if lacking := sorted(set(task.prolog.user_predicates()) - set(prolog.user_predicates())):
        prolog.notes.append(
            f"{kb} replaces the training facts, and has none for {', '.join(lacking)}. "
            "So these hold of nothing in the held-out score."
        )
    return prolog


def _signs_of_other_facts(task: Task, files: Labelled) -> Iterator[str]:
    for file, _ in files[:1]:
        beside = file.with_name("bk.pl")
        if beside.is_file() and not any(filecmp.cmp(beside, each, False) for each in task.kb_files):
            yield (
                f"{beside} is not loaded, so the held-out examples are judged by the training "
                f"facts. {REMEDY}"
            )
            return
    for target, test in task.test.items():
        train = task.train.get(target)
        if train is None or not target.arity:
            continue
        if value := _unknown_value(task.prolog, train, test):
            yield f"No fact has the held-out examples' values, such as {value}. {REMEDY}"
        elif opposed := _opposed(train, test):
            yield (
                f"{opposed[0]} has one label in training and the other when held out "
                f"({len(opposed):,} in all). {REMEDY}"
            )


def _unknown_value(prolog: Prolog, train: Examples, test: Examples) -> str | None:
    """From an argument where the facts have many training values, and none of these."""
    for trained, tested in zip(train.args.T, test.args.T):
        known, own = (_spread(column.tolist()) for column in (trained, tested))
        if prolog.has_fact_with(own):
            continue
        if sum(prolog.has_fact_with([value]) for value in known) > USUAL * len(known):
            return own[0]
    return None


def _spread(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values[:: len(values) // VALUES_SOUGHT + 1]))


def _opposed(train: Examples, test: Examples) -> list[str]:
    """Only training examples whose first argument is also held out are spelled out."""
    firsts = set(test.args[:, 0].tolist())
    shared = train[np.fromiter(map(firsts.__contains__, train.args[:, 0]), bool, len(train))]
    if not len(shared):
        return []
    labelled = set(zip(shared.goals(), shared.labels.tolist()))
    return [
        goal
        for goal, label in zip(test.goals(), test.labels.tolist())
        if (goal, 1 - label) in labelled and (goal, label) not in labelled
    ]
