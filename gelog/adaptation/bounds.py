"""From a method's values to probabilities: equations 4, 6 and 8, within their bounds."""

from collections.abc import Sequence

from gelog.settings import AdaptationSettings


def max_prob(settings: AdaptationSettings) -> float:
    return 1 - settings.floor if settings.max_prob is None else settings.max_prob


def independent(values: Sequence[float], settings: AdaptationSettings) -> list[float]:
    """For multiple mutation, where each operator fires or not on its own."""
    low = settings.floor
    return [min(low + (1 - low) * value, max_prob(settings)) for value in values]


def exclusive(values: Sequence[float], settings: AdaptationSettings) -> list[float]:
    """For a draw of one operator: they sum to 1, and share minProb equally.

    What exceeds the cap goes to the others. A cap below an equal share cannot be met, and is raised.
    """
    count, total, low = len(values), sum(values), settings.floor
    shares = [low / count + (1 - low) * (v / total if total else 1 / count) for v in values]
    cap = max(max_prob(settings), 1 / count) if values else 1.0
    while (excess := sum(max(share - cap, 0.0) for share in shares)) > 1e-12:
        below = sum(share < cap for share in shares)
        shares = [cap if share >= cap else share + excess / below for share in shares]
    return shares
