"""gelog as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np

from gelog.estimator import GelogEstimator
from gelog.task.examples import Floats

# isort: split
# gelog.estimator has checked that scikit-learn is there, and says how to get it if not.
from sklearn.base import RegressorMixin


class GelogRegressor(RegressorMixin, GelogEstimator):  # type: ignore[misc]
    """Rules whose points add up to an amount. Text is a category, and NaN or None is unknown.

    `size` weighs a program's size against its errors: raise it for fewer rules. `seconds` is a
    ceiling on the search. `settings` holds any others, as for `gelog.learn`. After `fit`,
    `rules_` has the rules as a data frame, `text_` as IF/THEN text, and `program_` as Prolog.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, amounts, weights = self._training_data(X, y, sample_weight, dtype=np.float64)
        present = np.unique(amounts[weights > 0])
        self._least_amount, self.model_ = float(present[0]), None
        if len(present) == 1:
            self._show(None, [], None)
            return self
        changes = {"task.target_kind": "amount"}
        self.model_, covers = self._learn(frame, amounts, weights, "amount", changes)
        self._show(self.model_, covers, getattr(y, "name", None))
        return self

    def predict(self, X: Any) -> Floats:
        rows, found = self._predictions(X)
        return found.answers if found else np.full(rows, self._least_amount)
