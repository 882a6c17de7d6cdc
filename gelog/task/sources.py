"""Picks the reader for a source, and applies the settings that hold for every source."""

from dataclasses import replace
from typing import Literal

import msgspec

from gelog.errors import GelogError, suggestion
from gelog.logic.modes import Mode
from gelog.prolog.session import Prolog
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.pairs import Pairs
from gelog.task.prolog_files import read_prolog_task
from gelog.task.tables.formats import names_tables
from gelog.task.tables.schema import StoredReading
from gelog.task.task import Bias, Task
from gelog.task.weights import class_weighted


def open_task(
    settings: Settings, prolog: Prolog, learned: StoredReading | Pairs | None = None
) -> Task:
    """The task as its files state it, with any tables read as a model has `learned` to."""
    prolog.process.timeout = settings.evaluation.timeout
    if names_tables(settings.task):
        from gelog.task.tables.reader import read_table_task

        task = read_table_task(settings.task, prolog, learned)
    elif settings.task.weight:
        raise GelogError(
            "task.weight names a column, and this task has no tables. Use task.class_weights."
        )
    else:
        task = read_prolog_task(settings.task, prolog)
    task.bias.notes = [*prolog.notes, *task.bias.notes]
    return task


def configured(task: Task, settings: Settings) -> Task:
    """The task under one run's settings: their limits, their predicates and their split."""
    model_kind(task, settings)  # which refuses a kind that cannot be learned here
    stated = {k: v for k, v in msgspec.structs.asdict(settings.language).items() if v is not None}
    if "max_clauses" in stated:
        stated["max_recursive_clauses"] = stated["max_clauses"]
    if stated.get("negation") is False:
        stated |= {"negatable": frozenset(), "negated_invention": False}
    body = _narrowed(task.bias, settings.task.predicates)
    if task.tables and not stated.pop("negation", True):  # tables declare what may be negated
        body = [mode for mode in body if not mode.negated]
    bias = replace(task.bias, body=body, limits=replace(task.bias.limits, **stated))
    bias.function = True if task.pairs else settings.task.function
    if task.pairs and model_kind(task, settings) == "weighted":
        raise GelogError(
            f"weighted rules are for classes and amounts, but {task.pairs.target} is read as a text "
            "to compute. Unset the settings of `model`, or set task.target_kind."
        )
    if bias.function and (task.tables or settings.model.kind == "weighted"):
        raise GelogError(
            "task.function is true, but classes, amounts and weighted rules are no functions. "
            "Unset it."
        )
    if settings.task.split == "time" and not (task.tables and task.tables.schema.main.dated):
        raise GelogError("task.split is time, but the rows have none. Set task.as_of, or unset it.")
    train, test = dict(task.train), dict(task.test)
    if settings.task.holdout and not test:
        for target, examples in task.train.items():
            train[target], test[target] = _split(task, examples, settings)
    train = {
        target: class_weighted(examples, task.classes, settings.task)
        for target, examples in train.items()
    }
    return replace(task, bias=bias, train=train, test=test)


def _split(task: Task, examples: Examples, settings: Settings) -> tuple[Examples, Examples]:
    """With task.as_of the latest rows are held out, and else a random share of each class."""
    if task.tables and task.tables.schema.main.dated:
        from gelog.task.tables.histories import splitting

        cutoffs = splitting.cutoffs_to_split(task.tables, examples, settings.task)
        if cutoffs is not None:
            later = splitting.periods(cutoffs, [1 - settings.task.holdout]) > 0
            splitting.check_classes(examples[~later])
            return examples[~later], examples[later]
    return examples.split(settings.task.holdout, settings.seed)


def model_kind(task: Task, settings: Settings) -> Literal["rules", "weighted", "auto"]:
    """`model.kind` as it applies to this task."""
    if all(examples.amounts is None for examples in task.train.values()):
        if name := settings.model.for_weighted:
            if settings.model.kind == "rules":
                raise GelogError(f"model.{name} is for weighted rules. Unset it, or model.kind.")
            return "weighted"
        return settings.model.kind or ("auto" if task.tables else "rules")
    if settings.model.kind == "rules":
        raise GelogError(
            "model.kind is rules, which tell classes apart, but the target is an amount. Unset "
            "model.kind, or make classes of it with --positive or task.target_kind."
        )
    return "weighted"


def _narrowed(bias: Bias, wanted: tuple[str, ...]) -> list[Mode]:
    names = [{mode.predicate.name, str(mode.predicate)} for mode in bias.body]
    known = sorted(set().union(*names))
    for name in wanted:
        if name not in known:
            hint = suggestion(name, known) or " Declare it, or take it off the list."
            raise GelogError(f"task.predicates names {name}, which has no body mode.{hint}")
    return [mode for mode, own in zip(bias.body, names) if not wanted or own & set(wanted)]
