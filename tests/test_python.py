"""The Python interface and the scikit-learn classifier."""

import datetime
import decimal
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import gelog
from gelog.adaptation.registry import METHODS
from gelog.files import read_csv
from gelog.operators.registry import OPERATORS
from tests.tasks import FAMILY

QUICK = {"patience": 0.1}


@pytest.fixture
def gelog_command(request):
    return request.getfixturevalue("gelog")


def divisible_by(number):
    kb = f"modeh(1, p(+n)). modeb(1, q(+n)).\nq(N) :- 0 is N mod {number}."
    goals = [[f"p({n})" for n in range(30) if (n % number == 0) == wanted] for wanted in (1, 0)]
    return gelog.learn(kb, positives=goals[0], negatives=goals[1])


def pets():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Colour": random.choice(["red", "it's", None], 90, p=[0.6, 0.2, 0.2]),
            "size %": random.random(90),
        }
    )
    frame.loc[::7, "size %"] = np.nan
    return frame, np.where(
        frame["Colour"] == "it's", "NA", np.where(frame["size %"] > 0.5, "big", "Big")
    )


def test_text_and_lists():
    result = divisible_by(3)
    assert result.program == "p(N) :- q(N).\n"
    assert result.predict(["p(33)", "p(34)"]) == [True, False]
    assert result.predict("p(33)") == [True]
    assert "q(34)" in result.explain("p(34)")


def test_tasks_in_threads_do_not_see_each_other():
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(divisible_by, (2, 3, 5)))
    goals = ["p(4)", "p(9)", "p(25)"]
    assert [result.predict(goals) for result in results] == np.eye(3, dtype=bool).tolist()


def test_a_run_can_be_kept_moved_and_loaded(tmp_path):
    result = gelog.learn(
        FAMILY, out=tmp_path / "run", seed=3, evolution={"mu": 5}, language__max_body=4
    )
    loaded = gelog.load(shutil.move(tmp_path / "run", tmp_path / "moved"))
    assert (loaded.program, loaded.train) == (result.program, result.train)
    more = "sex(zoe, female). parent(zoe, ada)."
    assert loaded.predict(["grandmother(zoe, ben)"], bk=more) == [True]


def test_a_data_frame_agrees_with_the_command_line(gelog_command, tmp_path):
    frame, labels = pets()
    result = gelog.learn(
        frame.assign(kind=np.char.add(labels.astype(str), "_")), target="kind", out=tmp_path / "run"
    )
    new = pd.concat([frame, pd.DataFrame({"Colour": ["unseen"], "size %": [0.9]})])
    new.to_csv(tmp_path / "new.csv", index=False)
    gelog_command("predict", "run", "new.csv", "--out", "answers.csv")
    assert result.predict(new) == [row["prediction"] for row in read_csv(tmp_path / "answers.csv")]
    assert len(set(result.predict(new))) > 1


def test_an_error_names_the_frame_and_not_its_copy():
    with pytest.raises(gelog.GelogError, match=r"^the frame 'shops': b has only 0"):
        gelog.learn({"shops": pd.DataFrame({"a": [1, 2], "b": [0, 0]})}, target="shops.b")


def test_an_unknown_setting():
    with pytest.raises(gelog.GelogError, match=r"no setting max_bdy.*mean max_body"):
        gelog.learn(FAMILY, max_bdy=3)


def test_an_operator_and_a_method_of_ones_own(monkeypatch):
    monkeypatch.setitem(OPERATORS, "reverse", None)
    monkeypatch.setitem(METHODS, "favourite", None)

    @gelog.register_operator("mutation")
    def reverse(context, parent):
        return type(parent)(parent.clauses[::-1])

    @gelog.register_adaptation
    def favourite(standing, children, settings):
        standing.values = {name: float(name == "reverse") for name in standing.values}

    result = gelog.learn(
        FAMILY, operators=["blind", "reverse"], method="favourite", generations=3, early=False
    )
    last = [
        row for row in read_csv(result.folder / "operators.csv") if row["operator"] == "reverse"
    ][-1]
    assert float(last["probability"]) == pytest.approx(0.8)
    assert int(last["applications"]) > 0


def test_importing_starts_nothing_and_a_script_needs_no_guard(write):
    script = f"""
        import sys, gelog
        assert not {{"numpy", "subprocess"}} & set(sys.modules)
        print(gelog.learn({str(FAMILY)!r}, islands=2, workers=2).train.accuracy)
    """
    done = subprocess.run(
        [sys.executable, write("script.py", script)], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("1.0\n", "")


def test_the_classifier_takes_frames_with_text_and_gaps():
    frame, labels = pets()
    model = gelog.GelogClassifier().fit(frame, labels)
    assert (model.predict(frame) == labels).mean() > 0.95
    assert "'it\\'s'" in model.program_
    assert "'NA'" in model.program_
    assert (pickle.loads(pickle.dumps(model)).predict(frame) == model.predict(frame)).all()


@pytest.mark.slow
def test_the_classifier_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), clone(gelog.GelogClassifier(settings=QUICK)))
    assert cross_val_score(pipeline, *load_iris(return_X_y=True), cv=3).mean() > 0.9


@pytest.mark.slow
def test_check_estimator():
    results = check_estimator(gelog.GelogClassifier(settings=QUICK), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 40


def test_classes_of_a_nullable_column_with_a_gap_come_back_as_numbers():
    old = pd.array([*(np.arange(59) % 30 > 19).astype(int), None], "Int64")
    frame = pd.DataFrame({"age": np.arange(60) % 30, "old": old})
    assert gelog.learn(frame, target="old").predict(frame[19:21]) == [0, 1]


@pytest.mark.parametrize("kind", [bool, int, float])
def test_classes_come_back_as_the_frame_held_them(kind):
    frame = pd.DataFrame({"age": np.arange(60) % 30, "old": (np.arange(60) % 30 > 19).astype(kind)})
    result = gelog.learn(frame, target="old", positive=kind(1), test=frame[:25])
    assert (result.test.tp, result.test.tn) == (5, 20)
    assert [(a, type(a)) for a in result.predict(frame[19:21])] == [(0, kind), (1, kind)]
    for wrong in ({"age": 3}, [{"age": 3}], None):
        with pytest.raises(gelog.GelogError, match="a path or a data frame"):
            result.predict(wrong)


def test_the_classifier_takes_every_kind_of_column():
    n = np.arange(80)
    days = pd.to_timedelta(n * 7 % 80, "D")
    frame = pd.DataFrame({"flag": n % 2 == 0, "kind": pd.Categorical(n % 3), "count": n % 5})
    frame = frame.assign(wait=days, day=pd.Timestamp("2020-01-01") + pd.to_timedelta(n, "D"))
    labels = (n % 2 == 0) & (days.days > 30) | (n > 69)
    assert (gelog.GelogClassifier().fit(frame, labels).predict(frame) == labels).all()


def test_plain_rules_are_refused_for_an_amount():
    frame = pd.DataFrame({"age": np.arange(400) % 7, "income": np.arange(400) % 80 * 500})
    with pytest.raises(gelog.GelogError, match="the target is an amount"):
        gelog.learn(frame, target="income", model={"kind": "rules"})


@pytest.mark.parametrize("given", [int, float])
def test_new_rows_may_give_truth_values_as_ones_and_zeros(given):
    vip = np.arange(40) % 3 == 0
    frame = pd.DataFrame({"vip": vip, "offer": np.where(vip, "gold", "plain")})
    new = pd.DataFrame({"vip": np.array([True, False]).astype(given)})
    assert gelog.learn(frame, target="offer").predict(new) == ["gold", "plain"]


@pytest.mark.parametrize(
    "column",
    [
        pd.cut(np.arange(60), 3),
        pd.period_range("2020-01", periods=3, freq="M").repeat(20),
        pd.arrays.SparseArray(np.arange(60)),
        [decimal.Decimal(n) / 10 for n in range(60)],
        [datetime.date(2020, 1, 1) + datetime.timedelta(n) for n in range(60)],
    ],
    ids=["bins", "periods", "sparse", "decimals", "dates"],
)
def test_the_classifier_takes_rarer_types_and_names(column):
    frame, labels = pd.DataFrame({"": 0, "t": 0, "T": column}), np.arange(60) >= 40
    model = gelog.GelogClassifier(settings=QUICK).fit(frame, labels)
    assert (model.predict(frame) == labels).all()
    assert model.program_.count("!") == 1
