"""Probabilities for a theory that states none, just as a run gives them to its plain rules."""

from dataclasses import replace

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.model.estimates import calibrated
from gelog.model.judging import NO_RULE
from gelog.model.scores import Judged

_BITS = 24  # for each of a clause's number and an answer's, within one key
_MASK = (1 << _BITS) - 1


def with_probabilities(parts: list[list[Judged]], known: int, classes: int) -> list[list[Judged]]:
    """Each clause's answer gets the shares of the classes among its examples in the first part.

    The parts list the same targets. Training has the first `known` of all the `classes`.
    """
    keys = [[_keys(number, each) for number, each in enumerate(part)] for part in parts]
    every = np.concatenate([own for part in keys for own in part])
    groups = np.unique(every)
    shares = calibrated(
        np.searchsorted(groups, np.concatenate(keys[0])),
        np.concatenate([each.examples.labels for each in parts[0]]),
        np.concatenate([each.examples.weights_or_ones for each in parts[0]]),
        groups & _MASK,
        known,
    )
    shares = np.pad(shares, ((0, 0), (0, classes - known)))

    def completed(judged: Judged, own: Ids) -> Judged:
        rows = np.searchsorted(groups, own)
        return Judged(judged.examples, replace(judged.estimates, distributions=shares, rows=rows))

    return [list(map(completed, part, own)) for part, own in zip(parts, keys)]


def _keys(target: int, judged: Judged) -> Ids:
    """A number for each target, clause and answer. What no clause proves is one group for all."""
    estimates = judged.estimates
    assert estimates.labels is not None
    clauses = np.where(estimates.rules > NO_RULE, target << _BITS | estimates.rules, NO_RULE)
    keys: Ids = clauses << _BITS | estimates.labels
    return keys
