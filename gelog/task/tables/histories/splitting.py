"""Parts examples by their cutoffs, so that a model is tested on what follows its training."""

import numpy as np

from gelog.errors import GelogError
from gelog.settings import TaskSettings
from gelog.task.examples import Examples, Indices
from gelog.task.tables.histories.arrays import NEVER, Ticks
from gelog.task.tables.rows import Tables

AT_RANDOM = "To part the rows at random, add --set task.split=random."


def cutoffs_to_split(tables: Tables, examples: Examples, settings: TaskSettings) -> Ticks | None:
    """Each example's cutoff, unless they are to be parted at random. With none, it is the earliest."""
    if settings.split == "random" or not tables.schema.main.dated:
        return None
    cutoffs = tables.train.dataset.cutoffs[tables.train.positions(examples)]
    cutoffs = np.where(cutoffs == NEVER, cutoffs.min(), cutoffs)
    if cutoffs.min() < cutoffs.max():
        return cutoffs
    if settings.split == "time":
        raise GelogError(f"every row has the same {tables.schema.main.dated}. {AT_RANDOM}")
    return None


def periods(cutoffs: Ticks, shares: list[float]) -> Indices:
    """Each row's period, from 0. They end as near to these shares of the rows as ties allow."""
    times, counts = np.unique(cutoffs, return_counts=True)
    ends = counts.cumsum()[:-1] / len(cutoffs)
    chosen = np.unique([np.abs(ends - share).argmin() for share in shares])
    found: Indices = times[chosen].searchsorted(cutoffs)
    return found


def check_classes(past: Examples) -> None:
    if past.amounts is None and not np.ptp(past.labels):
        raise GelogError(
            "the earliest rows are all of one class, so they teach nothing about the later ones. "
            + AT_RANDOM
        )
