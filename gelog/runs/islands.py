"""One search as several populations, which exchange their best programs between epochs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from gelog.evolution.loop import Evolution
from gelog.evolution.population import Generation, Individual, State
from gelog.guidance.problem import Problem
from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate, Program
from gelog.runs.model import RuleSet
from gelog.runs.session import Session
from gelog.runs.workers import Job, Workers
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import configured

FIRST_EPOCH_WORK = 100_000  # short at first, so that an early stop has something to show
EPOCH_WORK = 3_000_000
EPOCH_GENERATIONS = 100


class Assignment(NamedTuple):
    """What a worker needs to set the problem up for itself."""

    name: str
    head: Mode
    window: Examples
    shares: tuple[float, float]
    earlier: Sequence[RuleSet]
    start: Sequence[Program]


class Epoch(NamedTuple):
    state: bytes
    generations: list[Generation]
    best: Individual
    troubles: dict[Predicate, str]


class Islands:
    """The states stay encoded here, so that the workers wait for this process as little as may be."""

    def __init__(
        self, stored: list[bytes], assignment: Assignment, settings: Settings, workers: Workers
    ) -> None:
        self.stored = stored
        self.assignment, self.settings, self.workers = assignment, settings, workers

    def states(self) -> list[State]:
        return [msgspec.msgpack.decode(each, type=State) for each in self.stored]

    def epochs(self, troubles: dict[Predicate, str]) -> Iterator[list[tuple[int, Generation]]]:
        """All islands run an epoch, and then each is offered the best program of any."""
        running = self._begin([state.best for state in self.states() if state.best])
        while True:
            epochs = [epoch for _, epoch in sorted(running)]
            self.stored = [epoch.state for epoch in epochs]
            for epoch in epochs:
                troubles |= epoch.troubles
            if not any(epoch.generations for epoch in epochs):
                return
            running = self._begin([epoch.best for epoch in epochs])  # while this one is recorded
            yield [(n, each) for n, epoch in enumerate(epochs) for each in epoch.generations]

    def _begin(self, best: list[Individual]) -> Iterator[tuple[int, Epoch]]:
        migrant = max(best, key=lambda each: each.fitness, default=None)
        jobs = [Job(self.settings, (self.assignment, each, migrant)) for each in self.stored]
        return self.workers.map(run_epoch, jobs)


def run_epoch(
    session: Session,
    settings: Settings,
    assignment: Assignment,
    stored: bytes,
    migrant: Individual | None,
) -> Epoch:
    state = msgspec.msgpack.decode(stored, type=State)
    evolution = Evolution(
        _problem(session, settings, assignment), settings, state, assignment.start
    )
    if migrant and state.best and migrant.fitness > state.best.fitness:
        evolution.admit(migrant.program)
    until, generations = state.work + min(state.work + FIRST_EPOCH_WORK, EPOCH_WORK), []
    for generation in evolution.generations():
        generations.append(generation)
        if state.work >= until or len(generations) == EPOCH_GENERATIONS:
            break
    assert state.best
    return Epoch(msgspec.msgpack.encode(state), generations, state.best, session.oracle.errors)


def _problem(session: Session, settings: Settings, assignment: Assignment) -> Problem:
    """The assignment's problem. A session keeps the last, so that its caches serve the next epoch."""
    if not session.last_problem or session.last_problem[0] != assignment.name:
        name, head, window, shares, earlier, _ = assignment
        language, _ = session.language(
            configured(session.task, settings).bias, head, window, earlier
        )
        session.last_problem = name, session.problem(language, window, shares, settings)
    return session.last_problem[1]
