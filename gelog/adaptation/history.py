"""History-based adaptation: equations 7 and 8."""

from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.fitness import next_gammas
from gelog.adaptation.registry import Standing, adaptation
from gelog.settings import AdaptationSettings


@adaptation
def history(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    """γ is kept in the memory: history shifts one generation's values, and is not carried on."""
    standing.memory = next_gammas(standing.memory or standing.values, children, settings.decay)
    values = dict(standing.memory)
    per_depth = settings.max_hist_adapt / len(children) / (settings.history_depth - 1)
    for child in children:
        amount = child.change * per_depth
        for step in child.history.steps[1 : settings.history_depth] if amount else ():
            for applied in (step.recombination, step.mutation):
                for name in applied:
                    if name in values:
                        values[name] += amount / len(applied)  # equation 7
    standing.values = {name: min(max(value, 0.0), 1.0) for name, value in values.items()}
