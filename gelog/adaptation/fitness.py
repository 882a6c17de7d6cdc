"""Fitness-based adaptation: equations 2 and 3."""

from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.registry import Standing, adaptation, made_by
from gelog.settings import AdaptationSettings

LOWEST_GAMMA = 0.01  # so that an operator can recover


@adaptation
def fitness(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    standing.values = next_gammas(standing.values, children, settings.decay)


def next_gammas(
    gammas: dict[str, float], children: Sequence[Birth], decay: float
) -> dict[str, float]:
    updated = dict(gammas)
    for name, own in made_by(list(gammas), children).items():
        delta = sum(child.fitness / child.parent_mean for child in own) / len(own)  # equation 3
        updated[name] = min(max(gammas[name] * delta * decay, LOWEST_GAMMA), 1.0)  # equation 2
    return updated
