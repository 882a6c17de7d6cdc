"""Learns a model: one binary program after another, each on a window of the examples if they are many."""

import dataclasses
import uuid
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gelog.bias.survey import Finding, unrepeatable
from gelog.clock import Stopped
from gelog.coverage.arrays import Flags, Ids
from gelog.errors import GelogError
from gelog.evolution.population import Individual
from gelog.fitness.confusion import Confusion
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Checkpoint, Learned
from gelog.learning.islands import Assignment
from gelog.learning.ordering import easy_first
from gelog.learning.search import Recorder, Search
from gelog.logic.language import Language
from gelog.logic.programs import Predicate, Program
from gelog.model.judging import IN_DOUBT, NO_RULE, chained, volatile_calls
from gelog.model.model import Model, RuleSet
from gelog.model.start import read_start
from gelog.parallel.workers import Workers
from gelog.session import Session, Stage, class_order, stages
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.task import Task

MAX_ROUNDS = 6
CUT = ("time_limit", "interrupted", "error")


class Learning:
    """`task` is the session's, configured; it need hold no test examples, and none is looked at."""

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
        self.languages: list[tuple[Language, Examples]] = []  # of each stage, with its window
        self.stopped: str | None = None  # why, if it ended between two searches
        self.stuck = ""  # what Prolog was doing, if it had to be killed
        self._clock = session.prolog.process.clock
        self._whole = True  # after a stop in mid-generation, `resume` needs the last checkpoint
        self._proofs: dict[int, Ids] = {}

    def run(self) -> None:
        """Learn the stages that are left. However it ends, the model holds the best that was found."""
        progress = self.progress
        self.session.oracle.errors |= dict(progress.troubles)
        if self.task.classes:
            progress.order = progress.order or easy_first(self.session, self.task, self.settings)
            self.task = dataclasses.replace(self.task, order=progress.order)
            self.stages = stages(self.task)
        while len(progress.learned) < len(self.stages):
            try:
                learned = self._learn(self.stages[len(progress.learned)])
            except (Stopped, GelogError, OSError) as error:
                reason = error.reason if isinstance(error, Stopped) else "error"
                if progress.leading:
                    progress.learned.append(replace(progress.leading, stop_reason=reason))
                if not (isinstance(error, Stopped) and progress.learned):
                    raise
                self.stopped, self.stuck = reason, error.busy or self.stuck
                return
            progress.learned.append(learned)
            progress.round, progress.hard, progress.carried, progress.leading = 0, [], None, None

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
            rule_sets, default, dialect=self.task.dialect, inferences=self.session.oracle.limit
        )

    def rule_numbers(self, target: Predicate, examples: Examples | None = None) -> Ids:
        """Which of the model's rules first proves each example; by default, each training example."""
        own = self.task.train[target] if examples is None else examples
        numbers, before = np.full(len(own), NO_RULE), 0
        for index, learned in enumerate(self.progress.learned):
            if learned.rules.target == target:
                if examples is not None:
                    found = self.session.first_rules(learned.rules, own[numbers <= NO_RULE])
                elif (found := self._proofs.get(index)) is None:  # type: ignore[assignment]
                    found = self._proofs[index] = self._confirm(index, own[numbers <= NO_RULE])
                numbers = chained(numbers, found, before)
            before += len(learned.rules.program.clauses)
        return numbers

    def _label(self, stage: Stage) -> str | None:
        return None if stage.label is None else self.task.classes[stage.label]

    def _contested(self, examples: Examples, index: int) -> Flags:
        """Rows of an earlier class that its rules missed are lost already, and teach nothing."""
        earlier = [stage.label for stage in self.stages[:index] if stage.label is not None]
        return np.isin(examples.labels, earlier, invert=True)

    def _learn(self, stage: Stage) -> Learned:
        progress, clock = self.progress, self._clock
        share = min(1.5 / (len(self.stages) - len(progress.learned)), 1)
        until = clock.elapsed() + clock.left() * share
        examples = self.task.train[stage.head.predicate]
        if stage.label is not None:
            left = examples[self.rule_numbers(stage.head.predicate) <= NO_RULE]
            examples = left[self._contested(left, len(progress.learned))].against_rest(stage.label)
        if not examples.positives:
            nothing = RuleSet(stage.head.predicate, Program(), [], label=self._label(stage))
            return Learned(nothing, "exact", Confusion(tn=len(examples)), [], [], generalises=True)
        while True:
            learned, best = self._round(stage, examples, until)
            sampled = len(examples) > self.settings.evaluation.sample
            # Errors outside a window that is fitted (nearly) exactly are cases that it lacked.
            fitted = learned.counts.errors <= sum(learned.counts) / 1000
            if (
                not (sampled and fitted and progress.round < MAX_ROUNDS)
                or learned.stop_reason in CUT
            ):
                return learned
            proof = self.session.first_rules(learned.rules, examples)
            wrong = np.setdiff1d(
                np.flatnonzero((proof > NO_RULE) != examples.labels), self._window(examples)
            )
            if not len(wrong):
                if stage.label is None or not progress.learned:
                    self._proofs[len(progress.learned)] = proof
                return learned
            room = self.settings.evaluation.sample // 3 // MAX_ROUNDS + 1
            progress.hard += wrong[:: len(wrong) // room + 1].tolist()
            progress.round, progress.carried = progress.round + 1, best

    def _window(self, examples: Examples) -> Ids:
        size = self.settings.evaluation.sample
        if len(examples) <= size:
            return np.arange(len(examples))
        drawn = examples.sample(size * 2 // 3, self.settings.seed)
        return np.sort(np.concatenate([drawn, np.array(self.progress.hard, np.intp)]))

    def _round(self, stage: Stage, examples: Examples, until: float) -> tuple[Learned, Individual]:
        """One search on one window, which may last until the stage's share of the time is over."""
        progress, settings, label = self.progress, self.settings, self._label(stage)
        window, earlier = (
            examples[self._window(examples)],
            [each.rules for each in progress.learned],
        )
        language, findings = self.session.language(self.task.bias, stage.head, window, earlier)
        for fault in (each for each in findings if each.fatal):
            raise GelogError(fault.text)
        self.findings += [each for each in findings if each not in self.findings]
        self.languages[len(progress.learned) :] = [(language, window)]
        seen, real = (np.bincount(each.labels, minlength=2) for each in (window, examples))
        negatives, positives = (np.maximum(real, 1) / np.maximum(seen, 1)).tolist()
        problem = self.session.problem(language, window, (positives, negatives), settings)
        start = [progress.carried.program] if progress.carried else []
        if settings.task.start:
            start.append(
                read_start(self.session.prolog, Path(settings.task.start), language, label)
            )
        assignment = Assignment(
            uuid.uuid4().hex, stage.head, window, (positives, negatives), earlier, start
        )
        self.session.last_problem = assignment.name, problem
        search = Search(problem, assignment, label, settings, progress, self.workers)
        reason = "error"
        try:
            with self._clock.within(until - self._clock.elapsed()):
                reason = search.run(self.recorder, lambda: self._save(search))
        except Stopped as stop:
            reason, self.stuck, self._whole = stop.reason, stop.busy, False
        finally:
            learned, best = self._conclude(search, reason)
        if reason in CUT:
            return learned, best
        self._recheck(problem, learned)
        if problem.size == len(examples) and not best.program.recursive:
            alone = (problem.counts(problem.fast.clause(clause)) for clause in best.program.clauses)
            learned = replace(learned, covers=[(each.tp, each.fp) for each in alone])
        problem.prover.release()
        return learned, best

    def _conclude(self, search: Search, reason: str) -> tuple[Learned, Individual]:
        progress, states = self.progress, search.states()
        progress.islands = []
        progress.generations += max(state.generation for state in states) + 1
        progress.evaluations += sum(state.evaluations for state in states)
        progress.work += sum(state.work for state in states)
        learned, best = search.result(reason)
        if any(state.best for state in states):
            progress.leading = learned
        return replace(progress.leading or learned, stop_reason=reason), best

    def _save(self, search: Search) -> None:
        if self.recorder and self._whole:
            self.progress.islands = search.stored()
            self.progress.leading = search.result("interrupted")[0]
            self.progress.troubles = list(self.session.oracle.errors.items())
            self.recorder.save(self.progress)

    def _recheck(self, problem: Problem, learned: Learned) -> None:
        """Answers that were cached long ago must still be what Prolog says."""
        if volatile := volatile_calls(self.session.prolog, learned.rules):
            program = learned.rules.program
            then, now = problem.engine.coverage(program), problem.prover.coverage(program)
            doubtful = then.doubtful | now.doubtful
            changed = (then.proved ^ now.proved) & ~doubtful
            if changed or (not doubtful and problem.counts(now) != learned.counts):
                raise unrepeatable(volatile)

    def _confirm(self, index: int, examples: Examples) -> Ids:
        """Prove the program again in plain Prolog, which must agree with what the search found."""
        learned = self.progress.learned[index]
        proof = self.session.first_rules(learned.rules, examples)
        seen = proof[self._contested(examples, index)]
        expected = learned.counts.tp + learned.counts.fp
        comparable = sum(learned.counts) == len(seen) and IN_DOUBT not in seen
        if comparable and np.count_nonzero(seen) != expected:
            called = {each.predicate for c in learned.rules.program.clauses for each in c.body}
            names = sorted(str(p) for p in called if self.session.oracle.kind(p) == "impure")
            raise unrepeatable(" or ".join(names or sorted(map(str, called))))
        return proof
