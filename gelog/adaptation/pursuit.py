"""Adaptive pursuit (Thierens, 2005), credited by gain per unit of counted work."""

import math
from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.registry import Standing, adaptation, made_by
from gelog.settings import AdaptationSettings

MEMORY = 0.7  # the share of an operator's past that is kept at each use
GRACE = 3  # uses without a gain, after which its past counts for nothing
PURSUIT = 0.6  # how far the values move towards the leader in a generation


@adaptation
def pursuit(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    """The operator that has raised the record most for its work draws the probability to itself.

    One that has not been used yet counts as the best, and when none gains, all are equal.
    """
    memory = standing.memory
    for name, own in made_by(list(standing.values), children).items():
        gain = sum(max(child.fitness - child.record, 0.0) for child in own)
        idle = 0 if gain else memory.get(f"idle {name}", 0) + len(own)
        kept = MEMORY ** len(own) if idle < GRACE else 0.0
        memory[f"idle {name}"] = idle
        memory[f"gain {name}"] = memory.get(f"gain {name}", 0.0) * kept + gain
        memory[f"work {name}"] = memory.get(f"work {name}", 0.0) * kept + sum(c.work for c in own)
    rates = {
        name: memory.get(f"gain {name}", math.inf) / (memory.get(f"work {name}", 0.0) + 1)
        for name in standing.values
    }
    best = max(rates.values(), default=0.0)
    for name, value in standing.values.items():
        standing.values[name] = value + PURSUIT * ((rates[name] == best) - value)
