"""gelog as a scikit-learn classifier."""

import tempfile
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gelog.config import full_key, load_settings
from gelog.errors import GelogError, require
from gelog.learner import write_frames
from gelog.learning.fit import Fit
from gelog.model.model import Model
from gelog.model.predicting import predict
from gelog.session import Session
from gelog.task.tables.database import case_twins

require("sklearn", "sklearn", "duckdb", "pandas")

import pandas as pd  # noqa: E402
from pandas.api.types import infer_dtype  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils import check_array, check_random_state, column_or_1d  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data  # noqa: E402

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "timedelta64", "timedelta")
KINDS = dict.fromkeys(NUMBERS, "number") | dict.fromkeys(("datetime64", "datetime", "date"), "date")


class GelogClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Ordered rules with a default. Text columns are categories, and NaN or None is unknown.

    `size` weighs a program's size against its errors: raise it for fewer rules. `seconds` is a
    ceiling on the search. `settings` holds any others, as for `gelog.learn`. After `fit`,
    `program_` has the rules as Prolog.
    """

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

    def fit(self, X: Any, y: Any) -> Self:
        frame = self._frame(X, reset=True)
        if y is None:
            raise ValueError("GelogClassifier requires y to be passed, but the target y is None.")
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.model_: Model | None = None
        self.program_ = ""
        if len(self.classes_) > 1:
            try:
                self.model_ = self._learn(frame, labels)
            except GelogError as error:
                raise ValueError(str(error)) from None
            self.program_ = _relabelled(self.model_, list(map(str, self.classes_))).text()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        labels = np.zeros(len(frame), np.intp)
        if self.model_:
            labels = predict(self.model_, frame).answers.astype(np.intp)
        answers: NDArray[Any] = self.classes_[labels]
        return answers

    def _frame(self, X: Any, reset: bool) -> Any:
        """The data under the names that `fit` saw. A frame keeps its own column types."""
        own = isinstance(X, pd.DataFrame) and not X.empty
        checked = validate_data(
            self, X, reset=reset, skip_check_array=own, dtype=None, ensure_all_finite="allow-nan"
        )
        frame = pd.DataFrame(checked).infer_objects().reset_index(drop=True)
        default = [f"x{number}" for number in range(frame.shape[1])]
        names = [name.strip() for name in getattr(self, "feature_names_in_", default)]
        twins = case_twins(names)
        frame.columns = [
            f"{name or 'x'}_{number}" if not name or name in twins else name
            for number, name in enumerate(names)
        ]
        return frame

    def _learn(self, frame: Any, labels: NDArray[np.intp]) -> Model:
        columns = {name: KINDS.get(infer_dtype(frame[name]), "category") for name in frame}
        target = "class"
        while target in map(str.casefold, columns):
            target += "_label"
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = 1 if seed is None else check_random_state(seed).randint(1 << 30)
        changes = {
            "seed": seed,
            "fitness.size": self.size,
            "task.target": target,
            "task.columns": columns,
        }
        changes |= {full_key(name): value for name, value in (self.settings or {}).items()}
        with tempfile.TemporaryDirectory() as scratch:
            source = write_frames(frame.assign(**{target: labels}), Path(scratch))
            settings = load_settings(source, changes | {"stop.seconds": self.seconds})
            with Session(settings) as session:
                if settings.stop.seconds:
                    session.prolog.process.clock.limit = settings.stop.seconds
                fit = Fit(session, settings)
                fit.learn()
                return fit.model


def _relabelled(model: Model, names: list[str]) -> Model:
    """The model with the classes' own names in place of their numbers."""
    rule_sets = [replace(each, label=names[int(str(each.label))]) for each in model.rule_sets]
    return replace(model, rule_sets=rule_sets, default=names[int(str(model.default))])
