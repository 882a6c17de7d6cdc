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
    `card_` a weighted model's bins, `text_` either as text, and `program_` as Prolog.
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

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second of two classes, or else each class's log probability.

        Under `error_costs`, the logarithms of those are added, so that the highest is the answer.
        """
        shares = self.predict_proba(X)
        costs = self.model_.costs if self.model_ else {}
        leads = np.log([costs.get(str(number), 1) for number in range(shares.shape[1])])
        scores: Floats = np.log(shares.clip(np.finfo(float).tiny)) + leads
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _with_own_classes(self, changes: dict[str, Any]) -> dict[str, Any]:
        numbers = {str(name): str(number) for number, name in enumerate(self.classes_)}
        section = dict(changes.pop("model", {}))
        costs = changes.pop("model.error_costs", section.pop("error_costs", {}))
        for name in (each for each in costs if str(each) not in numbers):
            raise ValueError(f"error_costs names {name}, which is not one of {', '.join(numbers)}.")
        own = {numbers[str(name)]: cost for name, cost in costs.items()}
        return changes | {f"model.{k}": v for k, v in (section | {"error_costs": own}).items()}


def _relabelled(model: Model, names: list[str]) -> Model:
    """The model with the classes' own names in place of their numbers."""
    rule_sets = [replace(each, label=names[int(str(each.label))]) for each in model.rule_sets]
    costs = {names[int(number)]: cost for number, cost in model.costs.items()}
    return replace(model, rule_sets=rule_sets, costs=costs, default=names[int(str(model.default))])
