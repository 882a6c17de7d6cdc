"""When a search is over. Only counted work decides, so a seed reproduces the moment."""

import math

from gelog.evolution.population import State
from gelog.guidance.problem import Problem
from gelog.settings import Settings

PATIENCE = 700_000
PATIENCE_WHEN_EXACT = 120_000
MAX_WORK = 60_000_000
PROGRESS = 0.03  # the share of the way to the highest fitness that counts as progress


def note_progress(state: State, problem: Problem) -> None:
    """Call this on a new best. Small gains are kept, but only their sum renews the patience."""
    assert state.best
    left = problem.measure.highest - state.fitness_at_progress
    if state.best.fitness - state.fitness_at_progress >= PROGRESS * left or _exact(state):
        state.fitness_at_progress, state.work_at_progress = state.best.fitness, problem.work


def stop_reason(state: State, settings: Settings) -> str | None:
    generations, stop = settings.evolution.generations, settings.stop
    if state.best is None:
        return None
    if generations is not None and state.generation >= generations:
        return "generations"
    unlimited = generations is not None or (stop.seconds and not stop.early)
    if state.work >= (stop.work or (math.inf if unlimited else MAX_WORK * stop.patience)):
        return "work"
    if _exact(state):
        reason, patience = "exact", PATIENCE_WHEN_EXACT + state.work_at_progress / 4
    else:
        reason, patience = "no_progress", PATIENCE + state.work_at_progress / 3
    waited = state.work - state.work_at_progress
    if state.untried or state.archive.skeletons_left:
        patience *= 10  # there are likely places that have not been searched at all
    patience *= stop.patience
    return reason if stop.early and waited > patience else None


def _exact(state: State) -> bool:
    return state.best is not None and not state.best.counts.errors
