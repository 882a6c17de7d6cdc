"""Cross-validation. Each fold is learned from its own training examples alone."""

import logging
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from gelog.clock import Stopped
from gelog.config import override
from gelog.coverage.arrays import Ids, union
from gelog.errors import GelogError
from gelog.learning.fit import Fit
from gelog.logic.programs import Predicate
from gelog.logic.terms import as_compound, show
from gelog.model.scores import Scores
from gelog.parallel.sharing import shared
from gelog.parallel.workers import Job, Workers
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import configured
from gelog.task.task import Task

SEARCHING = (
    0.8  # of a time limit, and again of each fold's share; the rest is for loading and scoring
)
ByExample = dict[Predicate, Ids]

_log = logging.getLogger("gelog")


class Split(NamedTuple):
    """One fold to test on, and the examples to learn from."""

    name: str
    number: int
    folds: ByExample  # each example's number
    in_time: bool = False  # only the folds before it are learned from
    barred: frozenset[Predicate] = frozenset()  # from the rules; as a link or a cutoff it stays

    def task(self, whole: Task, settings: Settings) -> Task:
        train, test = {}, {}
        for target, examples in whole.train.items():
            own = self.folds[target]
            train[target] = examples[own < self.number if self.in_time else own != self.number]
            test[target] = examples[own == self.number]
        task = configured(replace(whole, train=train, test=test), settings)
        task.bias.body = [mode for mode in task.bias.body if mode.predicate not in self.barred]
        return task


class Fold(NamedTuple):
    """How the model that was learned without one fold does on it."""

    name: str
    scores: Scores
    clauses: int
    literals: int
    conditions: int


def cross_validate(
    workers: Workers,
    settings: Settings,
    folds: str,
    group: str | None,
    done: Callable[[Fold], None],
) -> list[Fold]:
    splits = splits_of(workers.session(settings).task, settings, folds, group)
    seconds = (settings.stop.seconds or math.inf) - workers.clock.elapsed()
    share = SEARCHING * seconds / math.ceil(len(splits) / workers.count)
    jobs = [Job(settings, (split, share)) for split in splits]
    results = {}
    for number, fold in shared(workers, _run_fold, jobs):
        results[number] = fold
        done(fold)
    return [results[number] for number in range(len(jobs))]


def without_held_out(settings: Settings) -> Settings:
    """The folds take the place of any other test."""
    return override(settings, {"task.holdout": 0, "task.test": None})


def splits_of(task: Task, settings: Settings, folds: str, group: str | None) -> list[Split]:
    """`folds` is how many, or the file or column that gives each example's.

    No rule may test a column that makes the folds.
    """
    splits = _in_time(task, int(folds), settings) if folds.isdecimal() and not group else []
    splits = splits or _each_against_the_rest(task, folds, group, settings.seed)
    columns = [name for name in (group, folds) if name and not name.isdecimal()]
    barred = [each for name in columns for each in task.tables.tests(name)] if task.tables else []
    return [split._replace(barred=frozenset(barred)) for split in splits]


def _in_time(task: Task, count: int, settings: Settings) -> list[Split]:
    """With task.as_of, each period but the first is tested after learning from all before it."""
    if not (task.tables and task.tables.schema.main.dated and count > 1):
        return []
    from gelog.task.tables.histories import splitting

    ((target, examples),) = task.train.items()
    cutoffs = splitting.cutoffs_to_split(task.tables, examples, settings.task)
    if cutoffs is None:
        return []
    parts = min(count + 1, len(examples))
    periods = splitting.periods(cutoffs, [number / parts for number in range(1, parts)])
    splitting.check_classes(examples[periods == 0])
    if (made := int(periods.max())) < count:
        _log.warning(
            f"Note: rows with one cutoff stay together, so there {'are' if made > 1 else 'is'} "
            f"{made} of the {count} folds. {splitting.AT_RANDOM}"
        )
    return [Split(str(n), n, {target: periods}, in_time=True) for n in range(1, made + 1)]


def _each_against_the_rest(task: Task, folds: str, group: str | None, seed: int) -> list[Split]:
    if folds.isdecimal():
        names = [str(number + 1) for number in range(min(int(folds), _size(task) + 1))]
        numbers = _dealt(task, len(names), group, seed)
    else:
        names, numbers = _supplied(task, folds)
    used = union(list(numbers.values()))
    if len(names) < 2 or len(used) < len(names):
        kind = "groups" if group else "examples"
        raise GelogError(
            f"--folds {folds}: there must be 2 folds or more, and no more than {kind}."
        )
    return [Split(name, number, numbers) for number, name in enumerate(names)]


def _run_fold(session: Session, settings: Settings, split: Split, seconds: float) -> Fold:
    clock = session.prolog.process.clock
    fit = Fit(session, settings, split.task(session.task, settings))
    with clock.within(seconds * SEARCHING):
        fit.learn()
    summary = fit.summary(training=False)
    if summary.test is None:
        raise Stopped(clock.reason, fit.learning.stuck)
    return Fold(split.name, summary.test, summary.clauses, summary.literals, summary.conditions)


def _size(task: Task) -> int:
    return sum(map(len, task.train.values()))


def _dealt(task: Task, count: int, group: str | None, seed: int) -> ByExample:
    """Groups go, largest first, to the fold that has least of their classes.

    With no grouping, only copies of one example form a group.
    """
    if group is None and task.tables:  # no two rows are one example, so they can be dealt at once
        ((target, examples),) = task.train.items()
        dealt = np.empty(len(examples), np.intp)
        dealt[np.concatenate(examples.shuffled_classes(seed))] = np.arange(len(dealt)) % max(
            count, 1
        )
        return {target: dealt}
    members: dict[Hashable, list[tuple[Predicate, int, int]]] = {}
    for target, examples in task.train.items():
        for index, key in enumerate(_group_keys(task, examples, group)):
            members.setdefault(key, []).append((target, index, int(examples.labels[index])))
    groups = list(members.values())
    Random(seed).shuffle(groups)
    numbers = {target: np.zeros(len(examples), np.intp) for target, examples in task.train.items()}
    tallies: list[dict[int, int]] = [{} for _ in range(max(count, 1))]
    for own in sorted(groups, key=len, reverse=True):
        loads = [(sum(t.get(label, 0) for *_, label in own), sum(t.values())) for t in tallies]
        fold = loads.index(min(loads))
        for target, index, label in own:
            numbers[target][index] = fold
            tallies[fold][label] = tallies[fold].get(label, 0) + 1
    return numbers


def _group_keys(task: Task, examples: Examples, group: str | None) -> Sequence[Hashable]:
    if group is None:
        return examples.goals()
    if task.tables:  # rows whose group is unknown are each on their own
        return [value or row for row, value in enumerate(task.tables.values(group, examples))]
    if task.pairs:
        return [text or row for row, text in enumerate(task.pairs.cells(group, examples))]
    if not (group.isdecimal() and 1 <= int(group) <= examples.predicate.arity):
        raise GelogError(
            f"--group {group}: give the number of an argument of {examples.predicate}."
        )
    keys: list[str] = examples.args[:, int(group) - 1].tolist()
    return keys


def _supplied(task: Task, folds: str) -> tuple[list[str], ByExample]:
    given: dict[str, str] = {}
    for term, place in () if task.tables or task.pairs else task.prolog.read_terms(Path(folds)):
        fact = as_compound(term)
        if (fact.name, len(fact.args)) != ("fold", 2):
            raise GelogError(f"{place}: write each line as fold(Name, Example).")
        given[show(fact.args[1])] = show(fact.args[0])
    labels = {}
    for target, examples in task.train.items():
        if task.tables:
            own = task.tables.values(folds, examples)
        elif task.pairs:
            own = task.pairs.cells(folds, examples)
        else:
            own = [given.get(show(task.prolog.parse(goal)), "") for goal in examples.goals()]
        if "" in own:
            raise GelogError(
                f"{folds}: {examples.goals()[own.index('')]} has no fold. Give it one."
            )
        labels[target] = own
    names = sorted({name for own in labels.values() for name in own}, key=lambda n: (len(n), n))
    number = {name: place for place, name in enumerate(names)}
    return names, {
        t: np.array([number[name] for name in own], np.intp) for t, own in labels.items()
    }
