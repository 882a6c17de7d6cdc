"""Probabilities of plain rules, and the measures of probabilities and amounts."""

import numpy as np
import pytest
from sklearn import metrics as reference

from gelog.logic.programs import Predicate
from gelog.model.estimates import Estimates, calibrated
from gelog.model.scores import Judged, curves_of, scores_of
from gelog.task.examples import Examples, tenths


def examples(labels, amounts=None, weights=None):
    keys = np.arange(len(labels)).astype(str).astype(object)[:, None]
    return Examples(Predicate("y", 1), keys, labels, amounts, weights)


@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
@pytest.mark.parametrize("shared", [True, False])
def test_the_measures_of_classes_are_those_of_scikit_learn(classes, shared):
    draw = np.random.default_rng(0)
    table, rows = draw.dirichlet(np.ones(len(classes)), 7), draw.integers(7, size=300)
    shares = table[rows]
    labels = np.array([draw.choice(len(classes), p=each) for each in shares])
    given = (table, rows) if shared else (shares, None)
    judged = [Judged(examples(labels), Estimates(rows, shares.argmax(axis=1), None, *given))]
    found, ranked = scores_of(judged, classes, 1), shares if len(classes) > 2 else shares[:, 1]
    assert found.auc == pytest.approx(reference.roc_auc_score(labels, ranked, multi_class="ovr"))
    assert found.log_loss == pytest.approx(reference.log_loss(labels, shares))
    balanced = reference.balanced_accuracy_score(labels, shares.argmax(axis=1))
    assert found.balanced_accuracy == pytest.approx(balanced)

    curves = curves_of(judged, classes, 1)
    false, true, _ = reference.roc_curve(labels == 1, shares[:, 1], drop_intermediate=False)
    assert np.allclose(curves.roc["b"], [false, true], atol=1e-4)
    assert sum(count for _, _, count in curves.calibration) == 300
    assert all(abs(stated - seen) < 0.2 for stated, seen, _ in curves.calibration)


def test_the_measures_of_amounts_are_those_of_scikit_learn():
    actual, noise = np.random.default_rng(0).normal(size=(2, 50))
    estimates = Estimates(np.zeros(50, int), amounts=actual + noise)
    found = scores_of([Judged(examples(tenths(actual), actual), estimates)], (), 1)
    assert found.r2 == pytest.approx(reference.r2_score(actual, actual + noise))
    assert found.mae == pytest.approx(reference.mean_absolute_error(actual, actual + noise))
    assert (found.tp, found.auc) == (None, None)


def test_a_rule_has_the_shares_of_its_examples_and_two_made_up_ones():
    rules, labels = np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 0, 1, 1, 0])
    answers = np.array([0, 1, 1])
    even = calibrated(rules, labels, np.full(6, 100.0), answers, 2)
    assert even[:, 1].tolist() == pytest.approx([0.5 / 5, 3.5 / 5, 1.5 / 2])
    uneven = calibrated(rules, labels, np.array([1, 1, 1, 1, 1, 7.0]), answers, 2)
    assert uneven[1, 1] == pytest.approx((1 + 1.5) / (4.5 + 2))


def test_amounts_and_weights_follow_their_examples_into_a_split_by_tenth():
    amounts = np.random.default_rng(0).permutation(200) / 2
    rest, held = examples(tenths(amounts), amounts, amounts + 1).split(0.3, seed=1)
    assert np.bincount((held.amounts // 10).astype(int)).tolist() == [6] * 10
    both = rest + held
    assert both.amounts.tolist() == amounts[both.args[:, 0].astype(int)].tolist()
    assert both.weights.tolist() == (both.amounts + 1).tolist()
