"""Weights for classes, on top of any that the rows have."""

from dataclasses import replace

import numpy as np

from gelog.errors import GelogError, suggestion
from gelog.settings import TaskSettings
from gelog.task.examples import Examples

TRUTH_VALUES = ("false", "true")  # the classes of a Prolog task


def class_weighted(
    examples: Examples, classes: tuple[str, ...], settings: TaskSettings
) -> Examples:
    """The examples under `task.balance`, and then `task.class_weights`."""
    if not (settings.balance or settings.class_weights):
        return examples
    if examples.amounts is not None:
        raise GelogError(
            "task.balance and task.class_weights weigh classes, but the target is an amount. "
            "Weigh its rows with task.weight."
        )
    classes, weights = classes or TRUTH_VALUES, examples.weights_or_ones
    if settings.balance:
        totals = np.bincount(examples.labels, weights)
        weights = weights * totals.sum() / (np.count_nonzero(totals) * totals[examples.labels])
    factors = np.ones(len(classes))
    for name, factor in settings.class_weights.items():
        if name not in classes:
            hint = suggestion(name, classes) or f" The classes are {', '.join(classes)}."
            raise GelogError(f"task.class_weights names {name}, which is no class.{hint}")
        factors[classes.index(name)] = factor
    return replace(examples, weights=weights * factors[examples.labels])
