"""gelog as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gelog.estimator import GelogEstimator
from gelog.model.model import Model
from gelog.task.examples import Floats

# isort: split
# gelog.estimator has checked that scikit-learn is there, and says how to get it if not.
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets


class GelogClassifier(ClassifierMixin, GelogEstimator):  # type: ignore[misc]
    """Ordered or weighted rules for classes. Text is a category, and NaN or None is unknown.

    `size` weighs a program's size against its errors: raise it for fewer rules. `seconds` is a
    ceiling on the search. `settings` holds any others, as for `gelog.learn`. `class_weight` is
    "balanced", or a weight for each class. After `fit`, `rules_` has the rules as a data frame,
    `text_` as IF/THEN text, and `program_` as Prolog.
    """

    def __init__(
        self,
        size: float = 1.0,
        seconds: float | None = None,
        random_state: Any = None,
        settings: dict[str, Any] | None = None,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        super().__init__(size, seconds, random_state, settings)
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame, values, weights = self._training_data(X, y, sample_weight, dtype=None)
        check_classification_targets(values)
        self.classes_, labels = np.unique(values, return_inverse=True)
        balanced = self.class_weight == "balanced"
        if self.class_weight is not None and not balanced:
            weights = weights * compute_sample_weight(self.class_weight, values)
        present = np.unique(labels[weights > 0])
        if not len(present):
            raise ValueError("class_weight leaves no row with a weight above zero.")
        self._first_class, self.model_ = int(present[0]), None
        if len(present) == 1:
            self._show(None, [], None)
            return self
        changes = {"task.target_kind": "classes", "task.balance": balanced}
        self.model_, covers = self._learn(frame, labels, weights, "class", changes)
        shown = _relabelled(self.model_, list(map(str, self.classes_)))
        self._show(shown, covers, getattr(y, "name", None))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        rows, found = self._predictions(X)
        labels = found.answers.astype(np.intp) if found else np.full(rows, self._first_class)
        answers: NDArray[Any] = self.classes_[labels]
        return answers

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        rows, found = self._predictions(X)
        shares = np.zeros((rows, len(self.classes_)))
        if found:
            shares[:, list(map(int, found.classes))] = found.estimates.probabilities
        else:
            shares[:, self._first_class] = 1
        return shares


def _relabelled(model: Model, names: list[str]) -> Model:
    """The model with the classes' own names in place of their numbers."""
    rule_sets = [replace(each, label=names[int(str(each.label))]) for each in model.rule_sets]
    return replace(model, rule_sets=rule_sets, default=names[int(str(model.default))])
