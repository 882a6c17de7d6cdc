"""Pursuit of the operator that promises the most gain for its counted work (after Thierens, 2005)."""

from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.registry import Standing, adaptation
from gelog.settings import AdaptationSettings

# These were chosen on the tasks of benchmarks/ablation.py.
FIRST_WORK = 30_000  # an operator's prior counts as so much credit for this much work
FULL_GAIN = 1.0  # in fitness; a smaller one earns a share of the credit
HALF_LIFE = 0.25  # of credit, as a share of the work so far
LEAST_WORK = 4000  # that a turn is charged, so that an operator with nothing to do takes few
SHARPNESS = 16  # an operator with nine tenths of the leader's promise gets a fifth of its value


@adaptation
def pursuit(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    """An operator's promise is (prior + credit) / work, and the most promising is the likeliest.

    So each gets a share of the work that follows its credit, however dear its turns are.
    """
    memory = standing.memory
    for child in children:
        _charge(standing, child)
        _credit(standing, child, settings.credit)
    promise = {
        name: (standing.priors.get(name, 1.0) + memory.get(f"credit {name}", 0.0))
        / memory.get(f"work {name}", FIRST_WORK)
        for name in standing.values
    }
    best = max(promise.values(), default=0.0)
    standing.values = {name: (each / best) ** SHARPNESS for name, each in promise.items()}


def _charge(standing: Standing, child: Birth) -> None:
    for name, work in child.spent.items():
        if name in standing.values:
            before = standing.memory.get(f"work {name}", FIRST_WORK)
            standing.memory[f"work {name}"] = before + max(work, LEAST_WORK)


def _credit(standing: Standing, child: Birth, reward: float) -> None:
    """A new best credits the operators that found its new clauses, whichever put them together.

    Old credit fades, so once nothing gains the priors decide again.
    """
    memory = standing.memory
    memory["work"] = memory.get("work", FIRST_WORK) + child.work
    kept = 0.5 ** (child.work / (HALF_LIFE * memory["work"]))
    earners = child.contributors or child.history.operators
    earned = reward * min(max(child.fitness - child.record, 0.0) / FULL_GAIN, 1.0)
    for name in standing.values:
        share = earners.count(name) / len(earners) if earners else 0.0
        memory[f"credit {name}"] = kept * memory.get(f"credit {name}", 0.0) + earned * share
