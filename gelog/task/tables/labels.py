"""The target column's classes, and the rows that have one as examples."""

import re
from collections.abc import Collection

import numpy as np

from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples
from gelog.task.tables import cells
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.inference import listed
from gelog.task.tables.kinds import folded

MAX_CLASSES = 200


class HeldOut(str):
    """The key of a row in the test tables, where a training row's key may stand for another row."""

    __slots__ = ()


class Labels:
    def __init__(self, dataset: Dataset) -> None:
        schema, database = dataset.schema, dataset.database
        self.dataset, self.place = dataset, dataset.raws[schema.main.name].place
        self.table = database.store(dataset.texts(schema.main.column(schema.target)))
        self.counts: dict[str, int] = dict(
            database.rows(
                f"SELECT cell, count(*) FROM {self.table} WHERE cell IS NOT NULL GROUP BY cell "
                "ORDER BY TRY_CAST(cell AS DOUBLE), cell"
            )
        )

    def define_classes(self, positive: tuple[str, ...]) -> None:
        """Put the classes in the schema."""
        schema, values = self.dataset.schema, list(self.counts)
        for wanted in positive:
            if _same(wanted, values) is None:
                hint = suggestion(wanted, values[:1000]) or f" It has {listed(values)}."
                raise GelogError(f"{self.place}: no row's {schema.target} is {wanted}.{hint}")
        schema.positive = tuple(dict.fromkeys(str(_same(each, values)) for each in positive))
        rest = [value for value in values if value not in schema.positive]
        if len(values) < 2 or not rest:
            found = f"only {listed(values)}" if values else "no values"
            raise GelogError(
                f"{self.place}: {schema.target} has {found}, so there is nothing to tell apart. "
                "Add rows of another class."
            )
        # Many numbers are an amount, unless each has a class's worth of rows.
        least = 50 if all(re.fullmatch(r"[-+]?[\d.,]+", value) for value in values) else 2
        if positive:
            first = " or ".join(schema.positive)
            other = (
                f"not {first}" if len(positive) == 1 else f"neither {' nor '.join(schema.positive)}"
            )
            schema.classes = first, rest[0] if len(rest) == 1 else other
        elif len(values) > min(MAX_CLASSES, max(20, sum(self.counts.values()) / least)):
            raise GelogError(
                f"{self.place}: {schema.target} has {len(values):,} different values, and gelog "
                f"learns classes (at most {MAX_CLASSES}), not amounts. Group the values into a few, "
                "or pick some with --positive."
            )
        else:
            schema.classes = tuple(values)

    def examples(self, prolog: Prolog, classes: list[str], training: "Labels") -> Examples:
        """All rows, with -1 for no label. A class that `classes` lacks is added to it."""
        schema, numbers = self.dataset.schema, []
        for text in self.counts:
            value = _same(text, training.counts) or text
            classes += [value] * (not schema.positive and value not in classes)
            numbers.append(
                int(value not in schema.positive) if schema.positive else classes.index(value)
            )
        (ranks,) = self.dataset.database.arrays(
            f"SELECT CASE WHEN cell IS NULL THEN -1 ELSE rank - 1 END FROM {self.table} LEFT JOIN "
            "(SELECT cell, row_number() OVER (ORDER BY TRY_CAST(cell AS DOUBLE), cell) AS rank "
            f"FROM (SELECT DISTINCT cell FROM {self.table} WHERE cell IS NOT NULL)) USING (cell) "
            "ORDER BY _row"
        )
        labels = np.array([*numbers, -1], np.intp)[ranks]
        keys = self.dataset.terms(prolog)[:, None]
        return Examples(Predicate(schema.predicate, 1), keys, labels)


def _same(text: str, values: Collection[str]) -> str | None:
    """The value that is this text, or else the same number, truth value or word."""

    def meaning(each: str) -> object:
        try:
            return each if each[:1] == "0" and each[1:2].isdigit() else float(each)
        except ValueError:
            word = folded(each)
            return str(word in cells.TRUE) if word in cells.TRUE + cells.FALSE else word

    if text in values:
        return text
    return next((value for value in values if meaning(value) == meaning(text)), None)
