"""Who breeds, and who survives."""

import itertools
from collections.abc import Callable
from random import Random
from typing import TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, to_flags
from gelog.evolution.population import Individual
from gelog.fitness.objective import LOWEST
from gelog.fitness.problem import Problem
from gelog.settings import EvolutionSettings, Settings

Parents: TypeAlias = Callable[[int], list[Individual]]  # picks so many
TOURNAMENT = 3
MAX_CONTESTANTS = 32  # for one pick by lexicase, which compares them example by example


def selection_of(settings: Settings) -> str:
    default = "rank" if settings.fitness.measure == "paper" else "tournament"
    return settings.evolution.selection or default


def ranked(individuals: list[Individual]) -> list[Individual]:
    """Fittest first. Of equals the younger leads, so that a population can drift."""
    return sorted(individuals, key=lambda each: (-each.fitness, -each.number))


def parents_among(
    population: list[Individual], selection: str, problem: Problem, random: Random
) -> Parents:
    """Picks from a ranked population. By rank, the weights fall linearly from μ to 1."""
    if selection == "lexicase":
        return _Lexicase(population, problem, random)
    if selection == "tournament":
        places = range(len(population))
        return lambda count: [
            population[min(random.choices(places, k=TOURNAMENT))] for _ in range(count)
        ]
    weights: list[float] = list(range(len(population), 0, -1))
    if selection == "proportionate":
        weights = [each.fitness for each in population]
    cumulative = list(itertools.accumulate(weights))
    return lambda count: random.choices(population, cum_weights=cumulative, k=count)


class _Lexicase:
    """Takes the examples in a random order, and each drops the programs that get it wrong.

    So a program that alone is right on some examples breeds, however unfit it is (Spector, 2012).
    """

    def __init__(self, population: list[Individual], problem: Problem, random: Random) -> None:
        self._population = [each for each in population if each.fitness > LOWEST] or population[:1]
        self._problem, self._random = problem, random
        self._mistakes: dict[int, Flags] = {}

    def __call__(self, count: int) -> list[Individual]:
        return [self._population[self._pick()] for _ in range(count)]

    def _pick(self) -> int:
        places = list(range(len(self._population)))
        if len(places) > MAX_CONTESTANTS:
            places = sorted(self._random.sample(places, MAX_CONTESTANTS))
        while len(places) > 1:
            wrong = np.array([self._mistakes_of(place) for place in places])
            deciding = np.flatnonzero(wrong.any(axis=0) & ~wrong.all(axis=0))
            if not len(deciding):
                break
            example = deciding[self._random.randrange(len(deciding))]
            places = [place for place, out in zip(places, wrong[:, example]) if not out]
        return places[0]

    def _mistakes_of(self, place: int) -> Flags:
        if place not in self._mistakes:
            problem = self._problem
            covered = problem.counted(problem.engine.coverage(self._population[place].program))
            positive = np.arange(problem.size) < problem.positives
            self._mistakes[place] = to_flags(covered, problem.size) != positive
        return self._mistakes[place]


def survivors(
    parents: list[Individual],
    children: list[Individual],
    settings: EvolutionSettings,
    random: Random,
    distinct: bool = False,
) -> list[Individual]:
    """With `distinct`, one survives only if there is room when a fitter one has its counts, and
    is as recursive."""
    candidates = children + parents if settings.strategy == "plus" else children
    # With λ < μ under comma, children are drawn again to fill the population.
    again = random.choices(children, k=max(settings.mu - len(candidates), 0))
    best = ranked(candidates + again)
    if distinct:
        kinds = [(each.counts, each.program.recursive) for each in best]
        firsts = {kind: place for place, kind in reversed(list(enumerate(kinds)))}
        places = sorted(range(len(best)), key=lambda place: firsts[kinds[place]] != place)
        best = [best[place] for place in places]
    if settings.survival_pressure is not None and len(best) > settings.mu:
        best = _by_lot(best, settings.survival_pressure, random)
    return ranked(best[: settings.mu])


def _by_lot(best: list[Individual], pressure: float, random: Random) -> list[Individual]:
    """In the order of draws without repetition. The last has the rank 1, and weighs 1."""
    waits = [random.expovariate(rank**pressure) for rank in range(len(best), 0, -1)]
    return [best[place] for place in sorted(range(len(best)), key=waits.__getitem__)]
