"""Probabilities, weights and amounts through scikit-learn's interface."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import gelog

QUICK = {"generations": 1}


@pytest.mark.slow
def test_the_regressor_passes_the_checks_of_scikit_learn():
    results = check_estimator(gelog.GelogRegressor(settings=QUICK), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 40


def test_the_regressor_gives_its_rules_as_a_frame():
    frame = pd.DataFrame({"Area (m2)": np.arange(90) * 7 % 90, "ward": ["a", "b", "c"] * 30})
    price = pd.Series(3 * frame["Area (m2)"] + 50 * (frame["ward"] == "b") - 100, name="Price")
    model = gelog.GelogRegressor(settings=QUICK).fit(frame, price)
    assert model.score(frame, price) > 0.99
    rules = model.rules_.set_index("if")
    assert rules.loc["ward = b", "points"] == pytest.approx(50, rel=0.2)
    assert rules.loc["Area (m2) is known", "points"] == pytest.approx(3, rel=0.1)
    assert "Price is the sum" in model.text_


def test_weights_move_the_probabilities_of_the_classifier():
    frame, labels = pd.DataFrame({"x": [0] * 200 + [1] * 200}), np.zeros(400, bool)
    labels[:4] = labels[200:260] = True

    def chances(sample_weight=None, **parameters):
        model = gelog.GelogClassifier(settings=QUICK | {"model.kind": "weighted"}, **parameters)
        return model.fit(frame, labels, sample_weight).predict_proba(frame[199:201])[:, 1].tolist()

    plain, weighted = chances(), chances(class_weight={True: 7})
    assert plain == pytest.approx([0.02, 0.3], abs=0.04)
    assert [p / (1 - p) for p in weighted] == pytest.approx([7 * p / (1 - p) for p in plain], 0.02)
    assert chances(np.where(labels, 7, 1)) == weighted


def test_copies_of_rows_teach_no_more_rules():
    draw = np.random.default_rng(0)
    noise, labels = draw.random((40, 6)), draw.integers(2, size=40)
    model = gelog.GelogClassifier(settings=QUICK).fit(noise.repeat(4, axis=0), labels.repeat(4))
    assert model.text_ == gelog.GelogClassifier(settings=QUICK).fit(noise, labels).text_
