"""What gelog's scikit-learn classifier and regressor share."""

import math
import tempfile
from numbers import Integral, Number
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gelog.clock import Stopped
from gelog.config import full_key, load_settings
from gelog.errors import GelogError, require
from gelog.learner import write_frames
from gelog.learning.fit import Fit
from gelog.model.model import Model
from gelog.model.predicting import Predictions, predict
from gelog.report.card import Card
from gelog.report.rules import Covers, rules_frame, rules_text
from gelog.session import Session
from gelog.task.examples import Floats
from gelog.task.tables.database import case_twins
from gelog.task.tables.frames import is_polars

require("sklearn", "sklearn", "duckdb", "pandas")

import pandas as pd  # noqa: E402
from pandas.api.types import infer_dtype, is_float_dtype  # noqa: E402
from sklearn.base import BaseEstimator  # noqa: E402
from sklearn.utils import check_array, check_random_state, column_or_1d  # noqa: E402
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data  # noqa: E402

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "timedelta64", "timedelta")
KINDS = dict.fromkeys(NUMBERS, "number") | dict.fromkeys(("datetime64", "datetime", "date"), "date")
# With more rows than this for each different one, they are repeated observations and not copies.
# A bootstrap has 1.6. It is a judgement, and was not tuned.
MAX_COPIES = 4


class GelogEstimator(BaseEstimator):  # type: ignore[misc]
    """Hands arrays and data frames to the learner as one table, and keeps the model."""

    model_: Model | None

    def __init__(
        self,
        size: float = 1.0,
        seconds: float | None = None,
        random_state: Any = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.size = size
        self.seconds = seconds
        self.random_state = random_state
        self.settings = settings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _training_data(
        self, X: Any, y: Any, sample_weight: Any, dtype: type | None
    ) -> tuple[Any, NDArray[Any], Floats]:
        frame = self._frame(X, reset=True).infer_objects()
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True)
        check_consistent_length(frame, y)
        if sample_weight is None:
            return frame, y, np.ones(len(y))
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
        )
        if weights.shape != y.shape:
            raise ValueError(f"sample_weight has the shape {weights.shape}, and y has {y.shape}.")
        if weights.min() < 0 or not weights.any():
            raise ValueError("sample_weight must have no negative number, and not all may be zero.")
        return frame, y, weights

    def _learn(
        self, frame: Any, y: NDArray[Any], weights: Floats, target: str, changes: dict[str, Any]
    ) -> tuple[Model, Covers]:
        """`target` is a name for the column that holds y."""
        kept = weights > 0
        frame, y, weights = _without_copies(frame[kept], y[kept], weights[kept])
        columns = {name: _kind(frame[name]) for name in frame}
        target, weight = _unused(target, frame), _unused("row_weight", frame)
        table = frame.assign(**{target: y}).reset_index(drop=True)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = 1 if seed is None else check_random_state(seed).randint(1 << 30)
        changes = changes | {"seed": seed, "fitness.size": self.size, "task.target": target}
        if weights.min() < weights.max():
            table[weight], columns[weight], changes["task.weight"] = weights, "number", weight
        changes["task.columns"] = columns
        changes |= {full_key(name): value for name, value in (self.settings or {}).items()}
        changes = self._with_own_classes(changes)
        try:
            return _fitted(table, changes | {"stop.seconds": self.seconds})
        except GelogError as error:
            raise ValueError(str(error)) from None
        except Stopped as stop:
            raise ValueError(stop.explanation()) from None

    def _with_own_classes(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The settings, with any classes that they name as the table has them."""
        return changes

    def _show(self, model: Model | None, covers: Covers, name: object) -> None:
        """Set the attributes that hold the rules. `name` is that of y, if it has one."""
        self.program_, self.text_, self.rules_ = (
            "",
            "",
            pd.DataFrame(columns=["rule", "if", "then"]),
        )
        self.card_ = None
        if model and model.schema:
            self.program_ = model.text()
            if isinstance(name, str):
                model = replace(model, schema=replace(model.schema, target=name))
            self.text_, self.rules_ = rules_text(model, covers), rules_frame(model, covers)
            self.card_ = Card(model).frame() if model.link else None

    def _predictions(self, X: Any) -> tuple[int, Predictions | None]:
        """The number of rows, and the answers unless y had a single value and there is no model."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        try:
            return len(frame), predict(self.model_, frame) if self.model_ else None
        except GelogError as error:
            raise ValueError(str(error)) from None

    def _frame(self, X: Any, reset: bool) -> Any:
        """The data under the names that `fit` saw. A frame keeps its own column types."""
        if is_polars(X):
            X = _as_pandas(X.lazy().collect())
        elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, object)  # or its numbers would be text too
        own = isinstance(X, pd.DataFrame) and not X.empty
        checked = validate_data(
            self, X, reset=reset, skip_check_array=own, dtype=None, ensure_all_finite="allow-nan"
        )
        frame = pd.DataFrame(checked).reset_index(drop=True)
        default = [f"x{number}" for number in range(frame.shape[1])]
        names = [name.strip() for name in getattr(self, "feature_names_in_", default)]
        twins = case_twins(names)
        frame.columns = [
            f"{name or 'x'}_{number}" if not name or name in twins else name
            for number, name in enumerate(names)
        ]
        return frame


def _as_pandas(frame: Any) -> Any:
    """Polars' own conversion needs pyarrow. NumPy's types would lose zones, dates and long digits."""
    columns = {}
    for column in frame:
        plain = column.dtype.is_float() or (column.dtype.is_integer() and not column.has_nulls())
        columns[column.name] = column.to_numpy() if plain else pd.Series(list(column), dtype=object)
    return pd.DataFrame(columns)


def _kind(column: Any) -> str:
    """As `task.columns` names it. Python's numbers may be of several types in one column."""
    inferred = infer_dtype(column)
    if inferred.startswith("mixed") and all(isinstance(c, Number) for c in column.dropna()):
        return "number"
    return KINDS.get(inferred, "category")


def _fitted(table: Any, changes: dict[str, Any]) -> tuple[Model, Covers]:
    with tempfile.TemporaryDirectory() as scratch:
        settings = load_settings(write_frames(table, Path(scratch)), changes)
        with Session(settings) as session:
            Path(str(settings.task.source)).unlink()  # or a fit that is killed would leave it
            clock = session.prolog.process.clock
            clock.limit = settings.stop.seconds or math.inf
            fit = Fit(session, settings)
            fit.learn()
            clock.limit = math.inf  # plain rules get their probabilities from being scored
            summary = fit.summary()
            return fit.model, summary.covers


def _unused(name: str, frame: Any) -> str:
    while name in map(str.casefold, frame.columns):
        name += "_label"
    return name


def _without_copies(
    frame: Any, y: NDArray[Any], weights: Floats
) -> tuple[Any, NDArray[Any], Floats]:
    """Copies of a row, as resampling makes them, become that row's weight.

    They are no new evidence, and would pay for rules that only name the row. Equal rows are taken
    for copies only if some column of fractions tells all the other rows apart, as a measurement does.
    """
    for name in (name for name in frame if is_float_dtype(frame[name])):
        values = frame[name].to_numpy(float, na_value=np.nan)
        _, firsts, groups = np.unique(values, return_index=True, return_inverse=True)
        if len(firsts) * MAX_COPIES < len(values) or np.array_equal(values, values.round(), True):
            continue
        originals = firsts[groups]
        if np.array_equal(y[originals], y) and frame.iloc[originals].set_axis(frame.index).equals(
            frame
        ):
            return frame.iloc[firsts], y[firsts], np.bincount(groups, weights).astype(float)
    return frame, y, weights
