"""Pursuit of the operator that promises the most gain for its counted work (after Thierens, 2005)."""

from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.registry import Standing, adaptation
from gelog.settings import AdaptationSettings

FIRST_WORK = 30_000  # each operator counts as having spent this much at the start
LEAST_WORK = 4000  # that a turn is charged, so that an operator with nothing to do takes few
SHARPNESS = 16  # an operator with nine tenths of the leader's promise gets a fifth of its value


@adaptation
def pursuit(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    """An operator's promise is (prior + credit) / work, and the most promising is the likeliest.

    So each gets a share of the work that follows its credit, however dear its turns are. It has
    credit for as long as clauses that it found are in the best program.
    """
    spent, credit = standing.memory, children[-1].credit if children else {}
    for child in children:
        for name, work in child.spent.items():
            spent[name] = spent.get(name, FIRST_WORK) + max(work, LEAST_WORK)
    promise = {
        name: (standing.priors.get(name, 1.0) + settings.credit * credit.get(name, 0.0))
        / spent.get(name, FIRST_WORK)
        for name in standing.values
    }
    best = max(promise.values(), default=0.0)
    standing.values = {name: (each / best) ** SHARPNESS for name, each in promise.items()}
