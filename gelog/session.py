"""A task that is open in Prolog, ready to be searched."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gelog.bias.aggregates import with_aggregates
from gelog.bias.functions import with_outputs
from gelog.bias.survey import Survey
from gelog.clock import Stopped
from gelog.coverage.oracle import Oracle
from gelog.finding import Finding
from gelog.fitness.functions import FunctionObjective
from gelog.fitness.negatives import presumed_negatives
from gelog.fitness.problem import Problem
from gelog.fitness.weighted import WeightedProblem
from gelog.logic.language import Language
from gelog.logic.modes import INPUT, Mode
from gelog.model.model import RuleSet
from gelog.prolog.process import Process
from gelog.prolog.session import Prolog
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.pairs import Pairs
from gelog.task.sources import open_task
from gelog.task.tables.schema import StoredReading
from gelog.task.task import Bias

if TYPE_CHECKING:
    from gelog.bias.derived import Derived
    from gelog.task.tables.rows import Rows


class _Surveyed(NamedTuple):
    """The last language of tables. Screening aggregates is slow, and `auto` asks several times."""

    bias: Bias
    head: Mode
    examples: Examples
    derived: "Derived"

    def is_for(self, bias: Bias, head: Mode, examples: Examples) -> bool:
        return (
            bias is self.bias
            and head == self.head
            and np.array_equal(examples.labels, self.examples.labels)
            and np.array_equal(examples.args, self.examples.args)
        )


class Session:
    """Holds a task's knowledge in Prolog, and builds the languages and problems that are searched.

    Several runs may use it, one after another: all that they share is cached answers.
    """

    def __init__(
        self,
        settings: Settings,
        process: Process | None = None,
        learned: StoredReading | Pairs | None = None,
    ) -> None:
        self.prolog = Prolog(process)
        try:
            self.task = open_task(settings, self.prolog, learned)
        except BaseException:
            self.prolog.close()
            raise
        self.oracle = Oracle(self.prolog, settings.evaluation)
        self._held_out: Prolog | None = self.task.test_prolog
        self._surveyed: _Surveyed | None = None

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
        if self._surveyed and self._surveyed.is_for(bias, head, examples):
            return self._surveyed.derived.language, self._surveyed.derived.findings
        others = {each.predicate for each in bias.heads} - {head.predicate}
        called = {target for each in bias.heads for target in bias.targets_called_by(each)}
        for rules in earlier:
            if rules.target in called & others:  # if not by this one, then perhaps by one it calls
                self.install(rules)
                others.remove(rules.target)
        body = [mode for mode in bias.body if mode.predicate not in others]
        if self.task.tables:
            from gelog.task.tables.modes import searched_modes

            body = searched_modes(self.task.tables.schema, body)
        survey = Survey(self.oracle, replace(bias, body=body), head, examples)
        language = survey.language()
        suggest = bool(bias.limits.aggregates) and not self.task.tables
        if suggest or (bias.aggregates and bias.limits.aggregates is not False):
            wider = with_aggregates(survey.bias, language, survey.sample, suggest)
            survey = Survey(self.oracle, wider, head, examples)
            language = survey.language()
        if self.task.tables:
            from gelog.bias.derived import with_derived
            from gelog.bias.derived.notes import with_unseen_as_one

            rows = self.task.tables.rows_of(examples)
            derived = with_derived(language, self.oracle, rows, examples, bias.body)
            derived.findings[:0] = with_unseen_as_one(survey.findings, rows.dataset.schema)
            self._surveyed = _Surveyed(bias, head, examples, derived)
            return derived.language, derived.findings
        return with_outputs(language, bias, examples), survey.findings

    def language_for_weights(
        self, bias: Bias, head: Mode, examples: Examples
    ) -> tuple[Language, list[Finding]]:
        """As `language`, but with only those of a table's histories that add to each other."""
        language, findings = self.language(bias, head, examples)
        return self._surveyed.derived.for_weights if self._surveyed else language, findings

    def install(self, rules: RuleSet) -> None:
        """Make a learned program part of the background knowledge."""
        for prolog in filter(None, [self.prolog, self.task.test_prolog]):
            prolog.define("user", rules.target, rules.program.clauses)
        self.oracle.forget()

    def admit(self, examples: Examples) -> Prolog:
        """The Prolog that has the facts about these examples. Held-out facts get one of their own."""
        tables = self.task.tables
        if examples.own_facts and self.task.test_prolog:
            return self.task.test_prolog
        if tables is None:
            return self.prolog
        if (rows := tables.rows_of(examples)) is tables.train:
            if _load(rows, self.prolog, examples):
                self.oracle.forget()
            return self.prolog
        if self._held_out is None:
            self._held_out = Prolog(Process(self.prolog.process.clock))
            self._held_out.process.timeout = self.prolog.process.timeout
            self._held_out.load(self.task.kb)
        _load(rows, self._held_out, examples)
        return self._held_out

    def dismiss_rows(self) -> None:
        """Of a large table, the rows that one fit has sampled would only slow the next one down."""
        if self.task.tables:
            with self.prolog.process.clock.undivided():
                if self.task.tables.train.unload(self.prolog):
                    self.oracle.forget()

    def problem(
        self,
        language: Language,
        window: Examples,
        class_weights: tuple[float, float],
        settings: Settings,
        weighted: bool = False,
    ) -> Problem:
        """`class_weights` says how many positives and negatives each one in the window stands for.

        For a `weighted` model, that is in the window's own weights instead.
        """
        for predicate in language.given.modes if language.given else ():
            # The search may call it in ways that the user never did, whose errors are no news.
            self.oracle.declare([Mode(predicate, INPUT * predicate.arity, ())])
        presumed = window.positives == len(window) and not self.task.classes
        if presumed and window.amounts is None:
            window += presumed_negatives(self.oracle, language, window, settings.seed)
        if weighted:
            return WeightedProblem(self.oracle, window, language, settings)
        ordered = bool(self.task.classes)
        problem = Problem(self.oracle, window, language, settings, class_weights, ordered)
        paper = settings.fitness.measure == "paper"
        if language.must_be_function or (language.outputs and not paper):
            problem.function = FunctionObjective(
                self.oracle, language, problem.examples, presumed, settings.fitness.size
            )
        return problem


def _load(rows: "Rows", prolog: Prolog, examples: Examples) -> bool:
    """A Prolog that has only part of the facts would give wrong answers, so it is ended."""
    try:
        with prolog.process.clock.undivided():
            return rows.load(prolog, examples)
    except Stopped:
        prolog.close()
        raise
