"""Learns a model: one binary program after another, each on a window of the examples if they are many."""

import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import msgspec
import numpy as np

from gelog.clock import Stopped
from gelog.coverage.arrays import Flags, Ids
from gelog.errors import GelogError
from gelog.evolution.loop import Evolution
from gelog.evolution.population import Generation, Individual, State
from gelog.fitness.confusion import Confusion
from gelog.guidance.problem import Problem
from gelog.guidance.survey import Finding, unrepeatable
from gelog.logic.language import Language
from gelog.logic.programs import Predicate, Program
from gelog.runs import verdict
from gelog.runs.checkpoint import Checkpoint, Learned
from gelog.runs.islands import Assignment, run_epoch
from gelog.runs.judging import IN_DOUBT, NO_RULE, chained
from gelog.runs.model import Model, RuleSet
from gelog.runs.session import Session, Stage, class_order, stages
from gelog.runs.start import read_start
from gelog.runs.workers import Job, Workers
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.task import Task

MAX_ROUNDS = 6


class Recorder(Protocol):
    def record(
        self, generation: Generation, number: int, island: int, problem: Problem, name: str
    ) -> None:
        """`number` counts on through all stages and rounds, and `name` tells the stage."""

    def due(self) -> bool:
        """Whether it is time for a checkpoint."""

    def save(self, checkpoint: Checkpoint) -> None: ...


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
        self.stuck = ""  # what Prolog was doing, if it had to be killed
        self._states: list[State] = []
        self._failure: Exception | None = None  # held back until the best program is safe
        self._whole = True  # after a stop in mid-generation, `resume` needs the last checkpoint
        self._proofs: dict[int, Ids] = {}

    def run(self) -> None:
        """Learn the stages that are left. Each gets its share of the time, and none is lost."""
        clock, learned = self.session.prolog.process.clock, self.progress.learned
        ceiling = clock.limit
        while len(learned) < len(self.stages):
            if not clock.interrupted:
                share = min(1.5 / (len(self.stages) - len(learned)), 1)
                clock.limit = min(ceiling, clock.elapsed() + (ceiling - clock.elapsed()) * share)
            try:
                learned.append(self._learn(self.stages[len(learned)], ceiling))
            finally:
                clock.limit = clock.limit if clock.interrupted else ceiling
            self.progress.round, self.progress.hard, self.progress.carried = 0, [], None
            if self._failure:
                raise self._failure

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

    def _learn(self, stage: Stage, ceiling: float) -> Learned:
        progress, clock = self.progress, self.session.prolog.process.clock
        examples = self.task.train[stage.head.predicate]
        if stage.label is not None:
            limit, clock.limit = clock.limit, ceiling
            left = examples[self.rule_numbers(stage.head.predicate) <= NO_RULE]
            examples = left[self._contested(left, len(progress.learned))].against_rest(stage.label)
            clock.limit = clock.limit if clock.interrupted else limit
        if not examples.positives:
            nothing = RuleSet(stage.head.predicate, Program(), [], label=self._label(stage))
            return Learned(nothing, "exact", Confusion(tn=len(examples)), [], [], generalises=True)
        while True:
            learned, best = self._round(stage, examples)
            sampled = len(examples) > self.settings.evaluation.sample
            # Errors outside a window that is fitted (nearly) exactly are cases that it lacked.
            fitted = learned.counts.errors <= sum(learned.counts) / 1000
            if (
                not (sampled and fitted and progress.round < MAX_ROUNDS)
                or learned.stop_reason in _CUT
            ):
                return learned
            try:
                proof = self.session.first_rules(learned.rules, examples)
            except Stopped as stop:
                return msgspec.structs.replace(learned, stop_reason=stop.reason)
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

    def _round(self, stage: Stage, examples: Examples) -> tuple[Learned, Individual]:
        """One search on one window."""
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
        try:
            reason = self._evolve(problem, assignment, label or str(stage.head.predicate))
        except Stopped as stop:
            reason, self.stuck = stop.reason, stop.busy
            self._whole = False
        except (GelogError, OSError) as error:
            if not any(state.population for state in self._states):
                raise
            reason, self._failure, self._whole = "error", error, False
        states, progress.islands = self._states, []
        found = [state.best for state in states if state.best]
        nothing = Individual(0, Program(), 0.0, Confusion(0, problem.positives, problem.negatives))
        best = max(found, key=lambda each: each.fitness, default=nothing)
        if settings.fitness.measure != "paper" and best.fitness < problem.length.fitness(
            nothing.counts, Program()
        ):
            best = nothing
        progress.generations += max(state.generation for state in states) + 1
        progress.evaluations += sum(state.evaluations for state in states)
        progress.work += sum(state.work for state in states)
        covers = None
        if problem.size == len(examples) and reason not in _CUT and not best.program.recursive:
            alone = (problem.counts(problem.fast.clause(clause)) for clause in best.program.clauses)
            covers = [(each.tp, each.fp) for each in alone]
            problem.prover.release()
        rules = RuleSet.of(best.program, language, label, settings.task.variables)
        trusted = verdict.generalises(problem, states, best)
        return Learned(
            rules, reason, best.counts, covers, verdict.tradeoffs(states, best), trusted
        ), best

    def _evolve(self, problem: Problem, assignment: Assignment, name: str) -> str:
        progress, count, self._states = self.progress, self.settings.evolution.islands, []
        seeds = [
            f"{self.settings.seed} {len(progress.learned)} {progress.round} {n}"
            for n in range(count)
        ]
        stored = progress.islands or [msgspec.msgpack.encode(State.seeded(seed)) for seed in seeds]
        self._states = [msgspec.msgpack.decode(each, type=State) for each in stored]
        evolution = Evolution(problem, self.settings, self._states[0], assignment.start)
        alone = ([(0, generation)] for generation in evolution.generations())
        for batch in alone if count == 1 else self._epochs(assignment, stored):
            for island, generation in batch if self.recorder else ():
                assert self.recorder
                self.recorder.record(
                    generation, progress.generations + generation.number, island, problem, name
                )
            if self.recorder and self.recorder.due():
                self._save()
        self._save()
        leader = max(self._states, key=lambda state: state.best.fitness if state.best else 0)
        return Evolution(problem, self.settings, leader).stop_reason or "no_progress"

    def _epochs(
        self, assignment: Assignment, stored: list[bytes]
    ) -> Iterator[list[tuple[int, Generation]]]:
        """All islands run an epoch, and then each is offered the best program of any."""
        while True:
            found = [state.best for state in self._states if state.best]
            migrant = max(found, key=lambda each: each.fitness, default=None)
            jobs = [Job(self.settings, (assignment, each, migrant)) for each in stored]
            epochs = [epoch for _, epoch in sorted(self.workers.map(run_epoch, jobs))]
            stored = [epoch.state for epoch in epochs]
            self._states = [msgspec.msgpack.decode(each, type=State) for each in stored]
            if not any(epoch.generations for epoch in epochs):
                return
            yield [(n, each) for n, epoch in enumerate(epochs) for each in epoch.generations]

    def _save(self) -> None:
        if self.recorder and self._whole:
            self.progress.islands = [msgspec.msgpack.encode(state) for state in self._states]
            self.recorder.save(self.progress)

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


_CUT = ("time_limit", "interrupted", "error")
