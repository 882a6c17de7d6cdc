"""A task that is open in Prolog, and the binary problems that it falls into."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.oracle import Oracle
from gelog.guidance.problem import Problem
from gelog.guidance.survey import Finding, Survey
from gelog.logic.language import Language
from gelog.logic.modes import Mode
from gelog.prolog.process import Process
from gelog.prolog.session import Prolog
from gelog.runs.judging import first_rules
from gelog.runs.model import RuleSet
from gelog.runs.negatives import presumed_negatives
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import open_task
from gelog.task.task import Bias, Task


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
            self.close()
            raise
        self.oracle = Oracle(self.prolog, settings.evaluation)
        self.last_problem: tuple[str, Problem] | None = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.prolog.close()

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

    def admit(self, examples: Examples) -> None:
        """Make sure that Prolog has the facts about these examples."""

    def problem(
        self, language: Language, window: Examples, shares: tuple[float, float], settings: Settings
    ) -> Problem:
        """`shares` says how many positives and negatives each one in the window stands for."""
        if window.positives == len(window) and not self.task.classes:
            window += presumed_negatives(self.oracle, language, window, settings.seed)
        return Problem(self.oracle, window, language, settings, shares)

    def first_rules(self, rules: RuleSet, examples: Examples) -> Ids:
        """For each example, the number of the first clause that proves it."""
        self.admit(examples)
        return first_rules(self.prolog, rules, examples, self.oracle.limit)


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
    labels = task.train[task.bias.heads[0].predicate].labels
    order: list[int] = np.argsort(
        np.bincount(labels, minlength=len(task.classes)), kind="stable"
    ).tolist()
    return order
