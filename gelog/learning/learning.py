"""Learns a model: one binary program after another, each on a window of the examples if they are many."""

import contextlib
import dataclasses
import os
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gelog.clock import Stopped
from gelog.coverage.arrays import Flags, Ids
from gelog.errors import GelogError
from gelog.evolution.population import Individual
from gelog.finding import Finding
from gelog.fitness.confusion import Confusion
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Attempt, Checkpoint, Learned
from gelog.learning.confirming import check_cached_answers, check_counts, proving_rules
from gelog.learning.islands import Assignment, keep_problem
from gelog.learning.keeping import check_proofs_end
from gelog.learning.kinds import Kinds
from gelog.learning.ordering import EASY, easy_first, few_rules
from gelog.learning.pacing import Pace, Shares
from gelog.learning.sampling import Windows
from gelog.learning.scaling import scale_of
from gelog.learning.search import Recorder, Search
from gelog.learning.stages import Stage, class_order, stages
from gelog.logic.language import Language
from gelog.logic.programs import Predicate, Program
from gelog.model.judging import NO_RULE, chained
from gelog.model.model import Model, RuleSet
from gelog.model.start import StartTheory
from gelog.parallel.workers import Workers
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.task import Task

CUT = ("time_limit", "interrupted", "error")


class Learning:
    """Takes a task through its stages, and keeps what they yield in a checkpoint.

    `task` is the session's, configured. None of its test examples is looked at.
    """

    def __init__(
        self,
        session: Session,
        task: Task,
        settings: Settings,
        recorder: Recorder | None = None,
        workers: Workers | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.session, self.task, self.settings = session, task, settings
        self.recorder = recorder
        self.workers = workers or Workers(clock=session.prolog.process.clock)
        self.workers.adopt(settings, session)
        self.progress = checkpoint or Checkpoint()
        self.stages = stages(task)
        self.findings: list[Finding] = []
        # The language and the window of each stage of plain rules that was searched, by its place.
        self.searched: dict[int, tuple[Language, Examples]] = {}
        self.stopped: str | None = None  # why, if it ended between two searches
        self.stuck = ""  # what Prolog was doing, if it had to be killed
        self.pace = Pace(session, task)
        self._clock = session.prolog.process.clock
        self._shares = Shares(self._clock)
        self._whole = True  # after a stop in mid-generation, `resume` needs the last checkpoint
        self._proofs: dict[int, Ids] = {}
        # The training examples' rule numbers after so many stages, from which the next goes on.
        self._chained: dict[Predicate, tuple[int, Ids]] = {}
        self._kinds = Kinds(session, task, settings)

    def run(self) -> None:
        """Learn the stages that are left. However it ends, the model holds the best that was found."""
        try:
            self._learn_stages()
        except (Stopped, GelogError, OSError) as error:
            progress = self.progress
            reason = error.reason if isinstance(error, Stopped) else "error"
            if progress.leading:
                progress.learned.append(replace(progress.leading, stop_reason=reason))
            if not isinstance(error, Stopped):
                raise
            self.stopped, self.stuck = reason, error.busy or self.stuck
            if not (progress.learned or progress.rival):
                raise
        finally:
            if self.progress.rival:  # it is whole, and the second attempt is not
                self.stopped = self.stopped or self._cut_short()
                self._adopt(self.progress.rival)

    @property
    def model(self) -> Model:
        """The rules learned so far."""
        rule_sets = [each.rules for each in self.progress.learned]
        rule_sets += [
            RuleSet(stage.head.predicate, Program(), [], label=self._label(stage))
            for stage in self.stages[len(rule_sets) :]
        ]
        default = self.task.classes[class_order(self.task)[-1]] if self.task.classes else None
        return Model(
            rule_sets,
            default,
            dialect=self.task.dialect,
            inferences=self.session.oracle.limit,
            link=self.progress.link,
            scale=scale_of(self.settings.model),
            costs=self.settings.model.error_costs,
        )

    def rule_numbers(self, target: Predicate, examples: Examples | None = None) -> Ids:
        """Which of the model's rules first proves each example; by default, each training example."""
        own = self.task.train[target] if examples is None else examples
        done, numbers = 0, np.full(len(own), NO_RULE)
        if examples is None:
            done, numbers = self._chained.get(target, (done, numbers))
        before = 0
        for index, learned in enumerate(self.progress.learned):
            if index >= done and learned.rules.target == target:
                undecided = own[numbers <= NO_RULE]
                if examples is None:
                    found = self._training_proof(index, undecided)
                else:
                    found = proving_rules(self.session, learned.rules, undecided)
                numbers = chained(numbers, found, before)
            before += len(learned.rules.program.clauses)
        if examples is None:
            self._chained[target] = len(self.progress.learned), numbers
        return numbers.copy()

    def _training_proof(self, index: int, examples: Examples) -> Ids:
        """A stage's rule numbers on the training examples that reach it, which are proved once."""
        if index not in self._proofs:
            learned = self.progress.learned[index]
            proof = proving_rules(self.session, learned.rules, examples)
            check_counts(self.session, learned, proof[self._contested(examples, index)])
            self._proofs[index] = proof
        return self._proofs[index]

    def _label(self, stage: Stage) -> str | None:
        return None if stage.label is None else self.task.classes[stage.label]

    def _contested(self, examples: Examples, index: int) -> Flags:
        """Rows of an earlier class that its rules missed are lost already, and teach nothing."""
        earlier = [stage.label for stage in self.stages[:index] if stage.label is not None]
        return np.isin(examples.labels, earlier, invert=True)

    def _learn_stages(self) -> None:
        progress = self.progress
        self.session.oracle.errors |= dict(progress.kb_errors)
        if not (progress.order or progress.link or progress.learned or progress.islands):
            self._kinds.choose_first(progress)
        self._learn_model()
        if not progress.undecided or self._cut_short():
            return
        if progress.rival is None and self._kinds.worth_a_rival(progress):
            progress.rival = progress.attempt()
            self._adopt(Attempt(None if progress.link else "logistic", (), []))
            self._learn_model()
        if progress.rival and not self._cut_short():
            self._adopt(self._kinds.better(progress.rival, progress.attempt()))
            progress.rival, progress.undecided = None, False

    def _learn_model(self) -> None:
        """The stages that are left of the kind in hand."""
        progress = self.progress
        if self.task.classes and not (progress.order or progress.link):
            exact = () if progress.rival else progress.sketch  # or weighted rules had come first
            progress.order = easy_first(self.session, self.task, self.settings, exact)
        self._adopt(progress.attempt())
        self._shares = Shares(self._clock)
        if progress.link:
            self._learn_weighted()
        for stage in self.stages[len(progress.learned) :]:
            progress.learned.append(self._learn(stage))
            progress.round, progress.hard, progress.carried, progress.leading = 0, [], None, None

    def _learn_weighted(self) -> None:
        """Each target's sums are fitted together. That keeps no checkpoint, as it takes seconds."""
        progress = self.progress
        progress.learned, progress.islands, progress.leading = [], [], None
        for head in dict.fromkeys(stage.head for stage in self.stages):
            fit = self._kinds.weighted(head)
            before = fit.problem.work
            progress.learned += fit.learn()
            progress.link, progress.work = fit.link, progress.work + fit.problem.work - before
            self.findings += [each for each in fit.findings if each not in self.findings]

    def _adopt(self, attempt: Attempt) -> None:
        progress = self.progress
        progress.link, progress.order, progress.learned = (
            attempt.link,
            attempt.order,
            attempt.learned,
        )
        self.task = dataclasses.replace(self.task, order=attempt.order)
        self.stages, self._proofs = stages(self.task, weighted=bool(attempt.link)), {}
        self._chained = {}

    def _cut_short(self) -> str | None:
        reasons = (each.stop_reason for each in self.progress.learned)
        return next((reason for reason in reasons if reason in CUT), None)

    def _learn(self, stage: Stage) -> Learned:
        progress = self.progress
        self._shares.begin(len(self.stages) - len(progress.learned))
        examples = self.task.train[stage.head.predicate]
        if stage.label is not None:
            left = examples[self.rule_numbers(stage.head.predicate) <= NO_RULE]
            examples = left[self._contested(left, len(progress.learned))].against_rest(stage.label)
        if not examples.positives:
            nothing = RuleSet(stage.head.predicate, Program(), [], label=self._label(stage))
            return Learned(nothing, "exact", Confusion(tn=len(examples)), [], [], generalises=False)
        windows = Windows(examples, self.settings)
        while True:
            learned, best = self._round(stage, windows)
            cut_short = learned.stop_reason in CUT
            if cut_short or not windows.worth_another_round(learned.counts, progress.round):
                return learned
            proof = proving_rules(self.session, learned.rules, examples)
            missed = windows.missed(proof > NO_RULE, progress.hard)
            if not missed:
                if stage.label is None or not progress.learned:
                    self._proofs[len(progress.learned)] = proof
                return learned
            progress.hard += missed
            progress.round, progress.carried = progress.round + 1, best

    def _start_theory(self, path: Path) -> StartTheory:
        targets = [head.predicate for head in self.task.bias.heads]
        if self.task.classes:  # the class is one more argument
            targets = [Predicate(each.name, each.arity + 1) for each in targets]
        return StartTheory(self.session.prolog, path, targets)

    def _round(self, stage: Stage, windows: Windows) -> tuple[Learned, Individual]:
        """One search on one window, which may last until the stage's share of the time is over."""
        progress, settings, label = self.progress, self.settings, self._label(stage)
        window, earlier = windows.window(progress.hard), [each.rules for each in progress.learned]
        weights = windows.class_weights(window)
        language, findings = self.session.language(self.task.bias, stage.head, window, earlier)
        for fault in (each for each in findings if each.fatal):
            raise GelogError(fault.text)
        if settings.task.start:
            theory = self._start_theory(Path(settings.task.start))
            settled = [each.rules.label for each in progress.learned if each.rules.label]
            language = language.starting_from(theory.given(language, label, settled))
            findings += theory.findings
        self.findings += [each for each in findings if each not in self.findings]
        self.searched[len(progress.learned)] = language, window
        problem = self.session.problem(language, window, weights, settings)
        start = [progress.carried.program] if progress.carried else []
        if settings.task.start and language.given:
            check_proofs_end(problem, Path(settings.task.start))
            start.append(language.given.program)
        assignment = Assignment(
            os.urandom(16).hex(),
            stage.head,
            window,
            weights,
            earlier,
            start,
            language.given,
        )
        keep_problem(self.session, assignment, problem)
        if windows.sampled and settings.stop.early:  # the time is better spent on further windows
            settings = replace(settings, stop=replace(settings.stop, seconds=None))
        if self.task.pairs and not settings.task.variables:
            named = replace(settings.task, variables=self.task.pairs.arguments)
            settings = replace(settings, task=named)
        search = Search(
            problem, assignment, label, settings, progress, self.workers, len(self.stages)
        )
        reason = "error"
        try:
            if label is not None and not start:
                self._begin_with_a_probe(search)
            with self._shares.searching():
                reason = search.run(self.recorder, lambda: self._save(search), self.pace)
        except Stopped as stop:
            reason, self.stuck, self._whole = stop.reason, stop.busy, False
        finally:
            learned, best = self._conclude(search, reason)
        if reason in ("interrupted", "error") or not self.session.prolog.process.alive:
            return learned, best
        with self._clock.undivided(), contextlib.suppress(Stopped):
            learned = self._checked(problem, learned, best, len(windows.examples))
        return learned, best

    def _begin_with_a_probe(self, search: Search) -> None:
        """If time is short, or if the class is easy. Easy classes share one search's patience."""
        problem, count = search.problem, len(self.stages)
        if count > 1 or self._shares.are_short:
            program, errors = few_rules(problem)
            is_easy = errors <= EASY * min(problem.positives, problem.negatives)
            if is_easy or self._shares.are_short:
                search.start_from(program)
            if is_easy:
                search.divide_patience(count)

    def _checked(self, problem: Problem, learned: Learned, best: Individual, size: int) -> Learned:
        """With each clause's own counts, if the search saw all `size` examples."""
        check_cached_answers(problem, learned)
        unordered = not (best.program.recursive or learned.rules.outputs)
        if problem.size == size and unordered:
            alone = (problem.counts(problem.fast.clause(clause)) for clause in best.program.clauses)
            learned = replace(learned, covers=[(each.tp, each.fp) for each in alone])
        problem.prover.release()
        return learned

    def _conclude(self, search: Search, reason: str) -> tuple[Learned, Individual]:
        progress, states = self.progress, search.states()
        progress.islands = []
        progress.generations += max(state.generation for state in states) + 1
        progress.evaluations += sum(state.evaluations for state in states)
        learned, best = search.result(reason)
        progress.work += sum(state.work for state in states)
        for state in states:
            for name, work in state.spent.items():
                progress.spent[name] = progress.spent.get(name, 0) + work
        if best.program.clauses or any(state.best for state in states):
            progress.leading = learned
        return replace(progress.leading or learned, stop_reason=reason), best

    def _save(self, search: Search) -> None:
        if self.recorder and self._whole:
            self.progress.islands = search.stored()
            self.progress.leading = search.result("interrupted")[0]
            self.progress.kb_errors = list(self.session.oracle.errors.items())
            self.recorder.save(self.progress)
