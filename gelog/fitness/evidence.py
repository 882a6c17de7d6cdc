"""How far the weights of rows may count as evidence for a rule.

A row of weight 100 is still one observation. If it counted as a hundred, a rule that only named
it would pay for itself. So while rules are chosen, no row counts for more than one.
"""

import numpy as np

from gelog.coverage.arrays import Floats, Ids

# The weight at this quantile of a class counts as one row. It is a judgement, and was not tuned:
# at 1, a single heavy row would make all the others count for nothing.
FULL_WEIGHT = 0.95


def full_weights(weights: Floats, labels: Ids, classes: int) -> Floats:
    """For each class, the weight that counts as one row.

    A weighted model is fitted in these units, and their logarithms are added to its intercepts.
    So the weight of a whole class moves its probability, and takes no part in choosing rules.
    """
    full = np.ones(classes)
    for label in np.flatnonzero(np.bincount(labels)):
        own = np.sort(weights[labels == label])
        full[label] = own[int(FULL_WEIGHT * (len(own) - 1))]
    return full


def evidence(weights: Floats | None, labels: Ids) -> Floats | None:
    """For plain rules, which have no intercept: the heavier of two classes sets the unit.

    None if every example then counts once.
    """
    if weights is None:
        return None
    full = full_weights(weights, labels, 2)[labels]
    scaled: Floats = np.minimum(weights, full) / full.max()
    return None if (scaled == 1).all() else scaled
