"""Columns of the target's table that are read as numbers: an amount to predict, and row weights."""

import numpy as np
from numpy.typing import NDArray

from gelog.errors import GelogError
from gelog.task.examples import Floats
from gelog.task.tables.database import QueryError
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.kinds import Sample
from gelog.task.tables.misfits import misfit
from gelog.task.tables.queries import ROW
from gelog.task.tables.schema import Column

# More different numbers than this are an amount. Grades and ratings stay classes.
MAX_NUMBERED_CLASSES = 20
# In a small table, more than this many are an amount too if most rows have a number of their own.
FEW_NUMBERS = 5


def amount_reading(dataset: Dataset, told: bool) -> Column | None:
    """How to read the target as an amount, if it has many numbers or is `told` to be one."""
    schema = dataset.schema
    different = schema.main.column(schema.target).values
    fewest = min(MAX_NUMBERED_CLASSES, max(FEW_NUMBERS, len(dataset.row_numbers) // 2))
    raw = dataset.raws[schema.main.name]
    if not told and (different <= fewest or schema.target in raw.categories):
        return None
    sample = Sample(dataset.database, raw, schema.target)
    column = sample.as_kind("number") if told else sample.column()
    return column if column.kind == "number" else None


def numbers(dataset: Dataset, column: Column) -> Floats:
    """Each row's number in a column, and NaN where its cell is empty."""
    raw = dataset.raws[dataset.schema.main.name]
    query = f"SELECT coalesce(cell, 'NaN'::DOUBLE) FROM ({dataset.texts(column)}) ORDER BY {ROW}"
    try:
        found = np.asarray(dataset.database.arrays(query)[0], np.float64)
    except QueryError:
        if wrong := misfit(dataset.database, raw, raw.named(column.name), column, strays=True):
            raise GelogError(
                f"{raw.place}: in row {wrong[0]:,}, {column.name} is {wrong[1]!r:.60}, which is not "
                "a number like the others. Correct the cell."
            ) from None
        raise
    _refuse(dataset, column, np.isinf(found), "is infinite. Correct the cell.")
    return found


def row_weights(dataset: Dataset, column: Column, labelled: NDArray[np.bool_]) -> Floats:
    """Each row's weight. Only the `labelled` rows need one."""
    weights = numbers(dataset, column)
    remedy = "A weight is a number from 0 up, and 0 leaves the row out."
    _refuse(dataset, column, labelled & np.isnan(weights), f"is empty. {remedy}")
    _refuse(dataset, column, labelled & (weights < 0), f"is negative. {remedy}")
    return weights


def _refuse(dataset: Dataset, column: Column, wrong: NDArray[np.bool_], fault: str) -> None:
    if wrong.any():
        place, row = dataset.raws[dataset.schema.main.name].place, dataset.row_numbers[wrong][0]
        raise GelogError(f"{place}: in row {row:,}, {column.name} {fault}")
