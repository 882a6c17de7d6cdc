"""When a search is over. Only counted work decides, so a seed reproduces the moment."""

from gelog.evolution.population import State
from gelog.guidance.problem import Problem
from gelog.settings import Settings

PATIENCE = 250_000
PATIENCE_WHEN_EXACT = 60_000
MAX_WORK = 60_000_000
BLIND_GENERATIONS = 20


def stop_reason(state: State, problem: Problem, settings: Settings) -> str | None:
    generations, stop = settings.evolution.generations, settings.stop
    if state.best is None:
        return None
    if generations is not None and state.generation >= generations:
        return "generations"
    if state.work >= (
        stop.work or (MAX_WORK * stop.patience if generations is None else float("inf"))
    ):
        return "work"
    exact = not state.best.counts.errors
    if exact:
        patience = PATIENCE_WHEN_EXACT + state.work_at_record / 4
    else:
        patience = PATIENCE + state.work_at_record / 2
    if stop.early and state.work - state.work_at_record > patience * stop.patience:
        return "exact" if exact else "no_progress"
    return None
