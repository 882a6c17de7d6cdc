"""A task that is open in Prolog, and the binary problems that it falls into."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gelog.bias.survey import Finding, Survey
from gelog.coverage.arrays import Ids
from gelog.coverage.oracle import Oracle
from gelog.errors import GelogError
from gelog.evolution.population import State
from gelog.fitness.negatives import presumed_negatives
from gelog.fitness.problem import Problem
from gelog.logic.language import Language
from gelog.logic.modes import Mode
from gelog.model.judging import IN_DOUBT, first_rules
from gelog.model.model import RuleSet
from gelog.prolog.process import Process
from gelog.prolog.session import Prolog
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import open_task
from gelog.task.task import Bias, Task

REPROVED = 2000  # rows on which Prolog checks the answers of SQL


class Stage(NamedTuple):
    """One binary program to learn: a target's, or one class's."""

    head: Mode
    label: int | None = None


class Session:
    """Several runs may use it, one after another: all that they share is cached answers."""

    def __init__(self, settings: Settings, process: Process | None = None) -> None:
        self.prolog = Prolog(process)
        try:
            self.task = open_task(settings, self.prolog)
        except BaseException:
            self.prolog.close()
            raise
        self.oracle = Oracle(self.prolog, settings.evaluation)
        self.last_problem: tuple[str, Problem] | None = None
        self.last_state: dict[bytes, State] = {}  # of an island, which need not be decoded again
        self._held_out: Prolog | None = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.prolog.close()
        if self._held_out:
            self._held_out.close()
        if self.task.tables:
            self.task.tables.close()

    def language(
        self, bias: Bias, head: Mode, examples: Examples, earlier: Sequence[RuleSet] = ()
    ) -> tuple[Language, list[Finding]]:
        """The language for one target. Of the other targets, it may call those learned earlier."""
        self.admit(examples)
        others = {each.predicate for each in bias.heads} - {head.predicate}
        called = {mode.predicate for mode in bias.body_of(head.predicate)} & others
        for rules in earlier:
            if rules.target in called:
                self.install(rules)
                others.remove(rules.target)
        body = [mode for mode in bias.body if mode.predicate not in others]
        survey = Survey(self.oracle, replace(bias, body=body), head, examples)
        return survey.language(), survey.findings

    def install(self, rules: RuleSet) -> None:
        """Make a learned program part of the background knowledge."""
        self.prolog.define("user", rules.target, rules.program.clauses)
        self.oracle.forget()

    def admit(self, examples: Examples) -> Prolog:
        """The Prolog that has the facts about these examples. Test tables get one of their own."""
        tables = self.task.tables
        if tables is None:
            return self.prolog
        if (rows := tables.rows_of(examples)) is tables.train:
            if rows.load(self.prolog, examples):
                self.oracle.forget()
            return self.prolog
        if self._held_out is None:
            self._held_out = Prolog(Process(self.prolog.process.clock))
            self._held_out.process.timeout = self.prolog.process.timeout
            self._held_out.load(self.task.kb)
        rows.load(self._held_out, examples)
        return self._held_out

    def problem(
        self, language: Language, window: Examples, shares: tuple[float, float], settings: Settings
    ) -> Problem:
        """`shares` says how many positives and negatives each one in the window stands for."""
        if window.positives == len(window) and not self.task.classes:
            window += presumed_negatives(self.oracle, language, window, settings.seed)
        return Problem(self.oracle, window, language, settings, shares, bool(self.task.classes))

    def first_rules(self, rules: RuleSet, examples: Examples) -> Ids:
        """For each example, the number of the first clause that proves it."""
        tables, clauses = self.task.tables, list(rules.program.clauses)
        called = {each.predicate for clause in clauses for each in clause.body}
        if not (tables and clauses and len(examples) and tables.schema.expresses(called)):
            prolog = self.admit(examples) if clauses else self.prolog
            return first_rules(prolog, rules, examples, self.oracle.limit)
        from gelog.model.sql import sql_rules

        rows, chosen = tables.rows_of(examples), examples.sample(REPROVED, 0)
        numbers: Ids = sql_rules(rows.dataset, clauses)[rows.positions(examples)]
        sample = examples[chosen]
        proved = first_rules(self.admit(sample), rules, sample, self.oracle.limit)
        if (differ := (proved != numbers[chosen]) & (proved != IN_DOUBT)).any():
            raise GelogError(
                f"SQL and Prolog disagree on {sample[differ].goals()[0]}. Unless the kb changes "
                "the columns' facts, this is a fault in gelog: please report it."
            )
        return numbers


def stages(task: Task) -> list[Stage]:
    """Classes go from rarest to commonest, which is the default. Targets that others call go first."""
    heads = task.bias.heads
    if task.classes:
        return [Stage(heads[0], label) for label in class_order(task)[:-1]]
    called = {
        m.predicate
        for h in heads
        for m in task.bias.body_of(h.predicate)
        if m.predicate != h.predicate
    }
    return [Stage(head) for head in sorted(heads, key=lambda head: head.predicate not in called)]


def class_order(task: Task) -> list[int]:
    """From rarest to commonest, unless the tables name a first. Classes of a test alone take no part."""
    if task.order:
        return list(task.order)
    if task.tables and (first := task.tables.schema.first_class) is not None:
        return [first, 1 - first]
    labels = task.train[task.bias.heads[0].predicate].labels
    known = len(task.tables.schema.classes if task.tables else task.classes)
    order: list[int] = np.argsort(np.bincount(labels, minlength=known), kind="stable").tolist()
    return order
