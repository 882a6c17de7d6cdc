"""One search as several populations, which exchange their best programs between epochs."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from gelog.evolution.loop import Evolution
from gelog.evolution.population import Generation, Individual, State
from gelog.evolution.selection import ranked
from gelog.fitness.problem import Problem
from gelog.logic.given import Given
from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate, Program
from gelog.model.model import RuleSet
from gelog.parallel.workers import Job, Workers
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import configured

FIRST_EPOCH_WORK = 100_000  # short at first, so that an early stop has something to show
EPOCH_WORK = 600_000
EPOCH_GENERATIONS = 100
MIGRANTS = 2


class Assignment(NamedTuple):
    """What a worker needs to set the problem up for itself."""

    name: str
    head: Mode
    window: Examples
    class_weights: tuple[float, float]
    earlier: Sequence[RuleSet]
    start: list[Program]
    given: Given | None = None  # the user's theory


class Epoch(NamedTuple):
    """What one island did between two migrations."""

    state: bytes
    generations: list[Generation]
    best: Individual
    kb_errors: dict[Predicate, str]


class _Kept(NamedTuple):
    """What a session keeps from one epoch for the next."""

    assignment: str
    problem: Problem
    states: dict[bytes, State]  # the last island's, which need not be decoded again


_kept: WeakKeyDictionary[Session, _Kept] = WeakKeyDictionary()


class Islands:
    """Hands the populations of one search to the workers, an epoch at a time.

    Their states stay encoded here, so that the workers wait for this process as little as may be.
    """

    def __init__(
        self, stored: list[bytes], assignment: Assignment, settings: Settings, workers: Workers
    ) -> None:
        self.stored = stored
        self.assignment, self.settings, self.workers = assignment, settings, workers

    def states(self) -> list[State]:
        return [State.decoded(each) for each in self.stored]

    def epochs(self, kb_errors: dict[Predicate, str]) -> Iterator[list[tuple[int, Generation]]]:
        """Migrants travel for a whole epoch, so an island may run one ahead of the slowest."""
        states = self.states()
        migrants = _fittest(state.emigrant for state in states)
        batch = self.workers.map(run_epoch, [self._job(each, migrants) for each in self.stored])
        migrants = _fittest(state.best for state in states)
        ended: list[deque[Epoch]] = [deque() for _ in states]
        for island, epoch in batch:
            ended[island].append(epoch)
            if len(ended[island]) == 1 and epoch.generations:
                batch.add(island, self._job(epoch.state, migrants))
            if not all(ended):
                continue
            epochs = [own.popleft() for own in ended]
            if not any(each.generations for each in epochs):
                return
            self.stored, later = [each.state for each in epochs], _fittest(e.best for e in epochs)
            for number, (last, ahead) in enumerate(zip(epochs, ended)):
                kb_errors |= last.kb_errors
                if not last.generations:  # it has stopped, but a migrant may start it again
                    batch.add(number, self._job(last.state, migrants))
                elif ahead and ahead[0].generations:
                    batch.add(number, self._job(ahead[0].state, later))
            migrants = later
            yield [(n, each) for n, last in enumerate(epochs) for each in last.generations]

    def _job(self, stored: bytes, migrants: list[Individual]) -> Job:
        return Job(self.settings, (self.assignment, stored, migrants))


def _fittest(individuals: Iterable[Individual | None]) -> list[Individual]:
    return ranked([each for each in individuals if each])[:MIGRANTS]


def run_epoch(
    session: Session,
    settings: Settings,
    assignment: Assignment,
    stored: bytes,
    migrants: list[Individual],
) -> Epoch:
    kept = _kept_for(session, settings, assignment)
    state = kept.states.pop(stored, None) or State.decoded(stored)
    evolution = Evolution(kept.problem, settings, state, assignment.start)
    state.emigrant = state.best
    for migrant in migrants:
        evolution.admit(migrant)
    until, generations = state.work + min(state.work + FIRST_EPOCH_WORK, EPOCH_WORK), []
    for generation in evolution.generations():
        generations.append(generation)
        if state.work >= until or len(generations) == EPOCH_GENERATIONS:
            break
    assert state.best
    stored = msgspec.msgpack.encode(state)
    kept.states.clear()
    kept.states[stored] = state
    return Epoch(stored, generations, state.best, session.oracle.errors)


def keep_problem(session: Session, assignment: Assignment, problem: Problem) -> None:
    """Let the islands that run in this session share a problem, and so its caches."""
    _kept[session] = _Kept(assignment.name, problem, {})


def _kept_for(session: Session, settings: Settings, assignment: Assignment) -> _Kept:
    if session not in _kept or _kept[session].assignment != assignment.name:
        _, head, window, class_weights, earlier, _, given = assignment
        bias = configured(session.task, settings).bias
        language, _ = session.language(bias, head, window, earlier)
        if given:
            language = language.starting_from(given)
        problem = session.problem(language, window, class_weights, settings)
        keep_problem(session, assignment, problem)
    return _kept[session]
