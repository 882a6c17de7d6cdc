"""Adaptive pursuit (Thierens, 2005), credited by gain per unit of counted work."""

from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.registry import Standing, adaptation, made_by
from gelog.settings import AdaptationSettings

MEMORY = 0.7  # the share of an operator's past that is kept at each use
PURSUIT = 0.4  # how far the values move towards the leader in a generation


@adaptation
def pursuit(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    """The operator that has raised the record most for its work draws the probability to itself."""
    memory = standing.memory
    for name, own in made_by(list(standing.values), children).items():
        gain = sum(max(child.fitness - child.record, 0.0) for child in own)
        work = sum(child.work for child in own)
        for key, amount in ((f"gain {name}", gain), (f"work {name}", work)):
            memory[key] = memory.get(key, 0.0) * MEMORY ** len(own) + amount
    rates = {
        name: memory.get(f"gain {name}", 0.0) / (memory.get(f"work {name}", 0.0) + 1)
        for name in standing.values
    }
    best = max(rates.values(), default=0.0)
    for name, value in standing.values.items():
        standing.values[name] = value + PURSUIT * ((rates[name] == best) - value)
