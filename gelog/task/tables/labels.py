"""The target column's classes or amounts, and the rows that have one as examples."""

import functools
from collections.abc import Collection

import numpy as np

from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.settings import TaskSettings
from gelog.task.examples import Examples, Indices, tenths
from gelog.task.tables import cells
from gelog.task.tables.amounts import amount_reading, numbers, row_weights
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.kinds import Sample
from gelog.task.tables.locating import listed, locate
from gelog.task.tables.schema import Column
from gelog.task.tables.spellings import folded, is_word

MAX_CLASSES = 200
FEW_CLASSES = 20  # up to this many are allowed however few the rows are


class HeldOut(str):
    """The key of a row in the test tables, where a training row's key may stand for another row."""

    __slots__ = ()


class Labels:
    """The target column of one dataset. That of the training rows defines what the target is."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.place = dataset, dataset.raws[dataset.schema.main.name].place
        self._weight: Column | None = None

    @functools.cached_property
    def table(self) -> str:
        schema = self.dataset.schema
        return self.dataset.database.store(self.dataset.texts(schema.main.column(schema.target)))

    @functools.cached_property
    def counts(self) -> dict[str, int]:
        """The rows that have each value."""
        return dict(
            self.dataset.database.rows(
                f"SELECT cell, count(*) FROM {self.table} WHERE cell IS NOT NULL GROUP BY cell "
                "ORDER BY TRY_CAST(cell AS DOUBLE), cell"
            )
        )

    def define_target(self, settings: TaskSettings) -> None:
        """Put the classes, or the way to read the amount, in the schema."""
        schema, told = self.dataset.schema, settings.target_kind == "amount"
        if told and settings.positive:
            raise GelogError("--positive makes classes, but task.target_kind is amount. Drop one.")
        if settings.target_kind != "classes" and not settings.positive:
            schema.amount = amount_reading(self.dataset, told)
        if schema.amount is None:
            self._define_classes(settings.positive)
        if settings.weight:
            self._set_weights_aside(settings.weight)

    def keep_target(self, settings: TaskSettings) -> None:
        """Go by the schema's own classes or amount, which other rows have defined."""
        schema = self.dataset.schema
        if settings.positive and not schema.positive:
            self._define_classes(settings.positive)
        if settings.weight:
            self._set_weights_aside(settings.weight)

    def examples(self, prolog: Prolog, classes: list[str], training: "Labels") -> Examples:
        """All rows, with -1 for no label or no weight. `classes` gains any class that it lacks."""
        schema, amounts, weights = self.dataset.schema, None, None
        if schema.amount:
            amounts = numbers(self.dataset, schema.amount)
            labels = tenths(amounts)
        else:
            labels = self._class_numbers(classes, training)
        if self._weight:
            weights = row_weights(self.dataset, self._weight, labels >= 0)
            labels[weights == 0] = -1
        if self is training and (labels < 0).all():
            lack = "a weight above 0" if self._weight else f"a value for {schema.target}"
            raise GelogError(f"{self.place}: no row has {lack}, so there is nothing to learn from.")
        keys = self.dataset.terms(prolog)[:, None]
        return Examples(
            Predicate(schema.predicate, 1),
            keys,
            labels,
            amounts,
            weights,
            rows=np.arange(len(keys)),
        )

    def _define_classes(self, positive: tuple[str, ...]) -> None:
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
        if positive:
            first = " or ".join(schema.positive)
            other = (
                f"not {first}" if len(positive) == 1 else f"neither {' nor '.join(schema.positive)}"
            )
            schema.classes = first, rest[0] if len(rest) == 1 else other
        else:
            self._check_class_count()
            schema.classes = tuple(values)

    def _check_class_count(self) -> None:
        count, rows = len(self.counts), sum(self.counts.values())
        if count > MAX_CLASSES:
            reason = f"and gelog learns at most {MAX_CLASSES} classes"
        elif count > max(FEW_CLASSES, rows / 2):
            reason = f"which leaves fewer than two of its {rows:,} rows to a class"
        else:
            return
        raise GelogError(
            f"{self.place}: {self.dataset.schema.target} has {count:,} different values, {reason}. "
            "Group the values into a few, or pick some with --positive. If each is made from the "
            "other cells of its row, set task.target_kind to text."
        )

    def _set_weights_aside(self, name: str) -> None:
        """No rule may speak of the column of weights, and new data need not have it."""
        main = self.dataset.schema.main
        raw = self.dataset.raws[main.name]
        column = main.column(locate(name, [raw], "task.weight")[0][1])
        if column.kind in ("target", "link") or column.name == main.key:
            raise GelogError(
                f"task.weight names {column.name}, which is taken for the {column.kind}. Name "
                f"another column, or say `task.columns: {{{column.name}: number}}`."
            )
        self._weight = Sample(self.dataset.database, raw, column.name).as_kind("number")
        main.columns[main.columns.index(column)] = Column(column.name, "ignore", why="the weights")

    def _class_numbers(self, classes: list[str], training: "Labels") -> Indices:
        schema, numbers = self.dataset.schema, []
        known = training.counts if schema.positive else schema.classes
        for text in self.counts:
            value = _same(text, known, any_case=is_word(text)) or text
            if schema.positive:
                numbers.append(0 if value in schema.positive else 1)
                continue
            if value not in classes:
                classes.append(value)
            numbers.append(classes.index(value))
        (ranks,) = self.dataset.database.arrays(
            f"SELECT CASE WHEN cell IS NULL THEN -1 ELSE rank - 1 END FROM {self.table} LEFT JOIN "
            "(SELECT cell, row_number() OVER (ORDER BY TRY_CAST(cell AS DOUBLE), cell) AS rank "
            f"FROM (SELECT DISTINCT cell FROM {self.table} WHERE cell IS NOT NULL)) USING (cell) "
            "ORDER BY _row"
        )
        labels: Indices = np.array([*numbers, -1], np.intp)[ranks]
        return labels


def _same(text: str, values: Collection[str], any_case: bool = True) -> str | None:
    """The value that is this text, or else the only one that is the same number, truth or word."""

    def meaning(each: str) -> object:
        try:
            return each if each[:1] == "0" and each[1:2].isdigit() else float(each)
        except ValueError:
            word = folded(each)
            if word in cells.TRUE + cells.FALSE:
                return str(word in cells.TRUE)
            return word if any_case else each

    if text in values:
        return text
    alike = [value for value in values if meaning(value) == meaning(text)]
    return alike[0] if len(alike) == 1 else None
