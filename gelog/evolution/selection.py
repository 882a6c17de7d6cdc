"""Who breeds, and who survives."""

import itertools
from random import Random

from gelog.evolution.population import Individual
from gelog.settings import EvolutionSettings


def ranked(individuals: list[Individual]) -> list[Individual]:
    """Fittest first. Of equals the younger leads, so that a population can drift."""
    return sorted(individuals, key=lambda each: (-each.fitness, -each.number))


def cumulative_weights(population: list[Individual], settings: EvolutionSettings) -> list[float]:
    """Of a ranked population: in proportion to fitness, or falling linearly from μ to 1."""
    if settings.selection == "proportionate":
        return list(itertools.accumulate(each.fitness for each in population))
    return list(itertools.accumulate(range(len(population), 0, -1)))


def survivors(
    parents: list[Individual],
    children: list[Individual],
    settings: EvolutionSettings,
    random: Random,
) -> list[Individual]:
    candidates = children + parents if settings.strategy == "plus" else children
    # With λ < μ under comma, children are drawn again to fill the population.
    again = random.choices(children, k=max(settings.mu - len(candidates), 0))
    return ranked(candidates + again)[: settings.mu]
