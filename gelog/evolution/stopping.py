"""When a search is over. Only counted work decides, so a seed reproduces the moment."""

import math

from gelog.evolution.population import Individual, State
from gelog.fitness.objective import LOWEST
from gelog.fitness.problem import Problem
from gelog.fitness.support import has_patch
from gelog.settings import Settings

# Chosen on planted tasks and on training folds; see docs/benchmarks.md.
PATIENCE = 1_200_000
SHORTENING = 5000  # the wait for a smaller exact program, for each literal and ten more
LONGER = 4
PATCHED = 2  # times the wait, for a patchwork in whose place a recursion may yet be found
PROGRESS_BITS = 10
SMALL_TASK = 4000  # examples; more of them make each step dearer
SHORT = 92  # the fitness of a function that is much shorter than its outputs
MAX_WORK = 24_000_000


def note_progress(state: State, problem: Problem) -> None:
    """Call this on a new best. Small gains are kept, but only their sum renews the patience."""
    assert state.best
    best = state.best
    (fitness, errors), left = state.progress, best.counts.errors
    state.convincing = not left and (
        best.fitness > SHORT if best.is_function else not has_patch(best.program, problem)
    )
    wait = _patience(problem, best, state.convincing)
    if (
        not left
        or _is_progress(problem, fitness, best.fitness)
        or (best.is_function and left < errors)  # its fitness is on a narrower scale
        or wait < state.wait  # or a first rule, however weak, could end the search
    ):
        state.progress, state.work_at_progress = (best.fitness, left), problem.work
    state.ordered, state.wait = problem.length.ordered, wait


def is_stuck(state: State, problem: Problem) -> bool:
    """Call this on each new population. It is stuck after the usual wait, counted from its own start."""
    if _is_progress(problem, state.peak, state.population[0].fitness):
        state.peak, state.work_at_peak = state.population[0].fitness, problem.work
    climb = state.work_at_peak - state.work_at_start
    return problem.work - state.work_at_peak > _usual_wait(problem) + climb / 2


def stop_reason(state: State, settings: Settings) -> str | None:
    generations, stop = settings.evolution.generations, settings.stop
    if state.best is None:
        return None
    if generations is not None and state.generation >= generations:
        return "generations"
    # Whoever gives a Prolog task time or work wants it used.
    bought = bool(stop.seconds or stop.work) and not (state.ordered and stop.early)
    unlimited = bought or generations is not None
    if state.work >= (stop.work or (math.inf if unlimited else MAX_WORK * stop.patience)):
        return "work"
    if not stop.early or (bought and not state.convincing):
        return None
    if (
        state.work - state.work_at_progress
        <= (state.wait + state.work_at_progress / 2) * stop.patience
    ):
        return None
    return "no_progress" if state.best.counts.errors else "exact"


def _is_progress(problem: Problem, before: float, after: float) -> bool:
    """From one fitness to another."""
    scale = problem.length.empty_bits * problem.objective.highest
    return scale / max(before, LOWEST / 2) - scale / after >= PROGRESS_BITS


def _usual_wait(problem: Problem) -> float:
    return PATIENCE * math.sqrt(max(problem.size / SMALL_TASK, 1))


def _patience(problem: Problem, best: Individual, convincing: bool) -> float:
    """The work to wait for progress, besides a share of the work that the last progress took."""
    program, wait = best.program, _usual_wait(problem)
    # A function or a recursion earns little until it is whole, so one may be on its way unseen.
    unseen = problem.function or problem.language.may_loop
    if best.counts.errors:
        return wait * LONGER if unseen or not best.counts.tp else wait
    if unseen and not convincing:
        return wait * PATCHED
    plain = convincing and not program.helpers
    return min(wait, SHORTENING * (program.literals + 10) * (1 if plain else LONGER))
