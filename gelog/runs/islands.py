"""One search as several populations, which exchange their best programs between epochs."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from gelog.evolution.loop import Evolution
from gelog.evolution.population import Generation, Individual, State
from gelog.guidance.problem import Problem
from gelog.logic.modes import Mode
from gelog.logic.programs import Program
from gelog.runs.model import RuleSet
from gelog.runs.session import Session
from gelog.settings import Settings
from gelog.task.examples import Examples
from gelog.task.sources import configured

EPOCH_WORK = 1_500_000
EPOCH_GENERATIONS = 50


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
    stop_reason: str | None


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
    until, generations = state.work + EPOCH_WORK, []
    for generation in evolution.generations():
        generations.append(generation)
        if state.work >= until or len(generations) == EPOCH_GENERATIONS:
            break
    assert state.best
    return Epoch(msgspec.msgpack.encode(state), generations, state.best, evolution.stop_reason)


def _problem(session: Session, settings: Settings, assignment: Assignment) -> Problem:
    """The assignment's problem. A session keeps the last, so that its caches serve the next epoch."""
    if not session.last_problem or session.last_problem[0] != assignment.name:
        name, head, window, shares, earlier, _ = assignment
        language, _ = session.language(
            configured(session.task, settings).bias, head, window, earlier
        )
        session.last_problem = name, session.problem(language, window, shares, settings)
    return session.last_problem[1]
