"""One search on one window of the examples: a single population, or islands."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Protocol

import msgspec

from gelog.clock import Stopped
from gelog.evolution import front
from gelog.evolution.loop import Evolution
from gelog.evolution.population import Generation, Individual, State
from gelog.evolution.stopping import stop_reason
from gelog.fitness.confusion import Confusion
from gelog.fitness.problem import Problem
from gelog.guidance.finders import finder_of
from gelog.learning import functions, verdict
from gelog.learning.checkpoint import Checkpoint, Learned
from gelog.learning.islands import Assignment, Islands
from gelog.learning.keeping import found_or_given
from gelog.learning.pacing import Pace
from gelog.learning.pruning import pruned, without_idle_clauses
from gelog.logic.programs import Program
from gelog.model.model import RuleSet
from gelog.parallel.workers import Workers
from gelog.settings import Settings


class Recorder(Protocol):
    """Is told of each generation, and keeps the checkpoints."""

    def record(
        self, generation: Generation, number: int, island: int, problem: Problem, name: str
    ) -> None:
        """`number` counts on through all stages and rounds, and `name` tells the stage."""

    def due(self) -> bool:
        """Whether it is time for a checkpoint."""

    def save(self, checkpoint: Checkpoint) -> None: ...


class Search:
    """Goes on from the checkpoint's populations, if it has any. Stopped, it still has a result."""

    def __init__(
        self,
        problem: Problem,
        assignment: Assignment,
        label: str | None,
        settings: Settings,
        progress: Checkpoint,
        workers: Workers,
        searches: int = 1,
    ) -> None:
        self.problem, self.assignment, self.label = problem, assignment, label
        self.settings, self.progress = settings, progress
        self._searches = searches  # of the whole model, each with its own chance of luck
        stored = progress.islands or [
            msgspec.msgpack.encode(self._first_state(n)) for n in range(settings.evolution.islands)
        ]
        self._islands = Islands(stored, assignment, settings, workers)
        self._alone = self._islands.states()[0] if len(stored) == 1 else None
        self._fallback: Individual | None = None

    def start_from(self, program: Program) -> None:
        """It is the result if the time ends before the first generation does."""
        self._fallback = Individual(0, program, *self.problem.judge(program)[:2])
        self.assignment.start.append(program)

    def divide_patience(self, parts: int) -> None:
        stop = msgspec.structs.replace(
            self.settings.stop, patience=self.settings.stop.patience / parts
        )
        self.settings = self._islands.settings = msgspec.structs.replace(self.settings, stop=stop)

    def states(self) -> list[State]:
        return [self._alone] if self._alone else self._islands.states()

    def run(self, recorder: Recorder | None, save: Callable[[], None], pace: Pace) -> str:
        """Search to the end, and return why it ended. `save` is called when a checkpoint is due."""
        name = self.label or str(self.assignment.head.predicate)
        pace.keep_time()
        for batch in self._batches():
            if recorder:
                for island, generation in batch:
                    number = self.progress.generations + generation.number
                    recorder.record(generation, number, island, self.problem, name)
                if recorder.due():
                    save()
            if pace.due() and batch:
                program = max(
                    (each.best for _, each in batch), key=lambda each: each.fitness
                ).program
                if program.clauses:
                    pace.time(RuleSet.of(program, self.problem.language, self.label, ()))
        save()
        leader = max(self.states(), key=lambda state: state.best.fitness if state.best else 0)
        return stop_reason(leader, self.settings) or "no_progress"

    def stored(self) -> list[bytes]:
        return [msgspec.msgpack.encode(self._alone)] if self._alone else self._islands.stored

    def result(self, reason: str) -> tuple[Learned, Individual]:
        states, progress = self.states(), self.progress
        learned, best = self._finished(states, reason)
        leader = max(states, key=lambda s: (s.best.fitness if s.best else 0, -s.work_at_record))
        found = leader.best.found if leader.best else []
        if progress.carried and progress.leading:  # an earlier round found what it began with
            earlier = progress.leading.found
            found = [(clause, name or finder_of(clause, earlier)) for clause, name in found]
        work = progress.work + sum(min(state.work, leader.work_at_record) for state in states)
        return msgspec.structs.replace(learned, found=found, work_to_best=work), best

    def _finished(self, states: list[State], reason: str) -> tuple[Learned, Individual]:
        problem = self.problem
        nothing = Individual(0, Program(), 0.0, Confusion(0, problem.positives, problem.negatives))
        found = filter(None, [*(state.best for state in states), self._fallback])
        best = max(found, key=lambda each: each.fitness, default=nothing)
        if self.settings.fitness.measure != "paper":
            best = self._pruned(best, states, reason)
        if functions.is_result(problem, best):
            return functions.result(problem, states, best, self.settings, reason)
        floor = problem.length.fitness(nothing.counts, Program())
        idle = best.fitness < floor or verdict.explained(problem, best) <= 0
        if self.settings.fitness.measure != "paper":
            best = found_or_given(problem, nothing if idle else best)
        rules = RuleSet.of(best.program, problem.language, self.label, self.settings.task.variables)
        tradeoffs = verdict.tradeoffs(problem, states, best)
        trusted = verdict.generalises(problem, states, best, self._searches)
        return Learned(rules, reason, best.counts, None, tradeoffs, trusted), best

    def _pruned(self, best: Individual, states: list[State], reason: str) -> Individual:
        """A search that has used its time is pruned too, in the time that is kept for scoring."""
        problem, process = self.problem, self.problem.oracle.prolog.process
        if reason in ("interrupted", "error") or not process.alive:
            return best
        with process.clock.undivided(), contextlib.suppress(Stopped):
            best = without_idle_clauses(problem, best)
            if not functions.is_result(problem, best):
                best = pruned(problem, best)
                for state in states:
                    front.extend(state, problem)
        return best

    def _first_state(self, island: int) -> State:
        stage, progress = len(self.progress.learned), self.progress
        return State.seeded(f"{self.settings.seed} {stage} {progress.round} {island}")

    def _batches(self) -> Iterator[list[tuple[int, Generation]]]:
        """The generations between two moments at which the search can be saved, with their islands."""
        if not self._alone:
            return self._islands.epochs(self.problem.oracle.errors)
        evolution = Evolution(self.problem, self.settings, self._alone, self.assignment.start)
        return ([(0, generation)] for generation in evolution.generations())
