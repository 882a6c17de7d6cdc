"""Probabilities, amounts and weights, from the table to the run's files."""

import random

import pandas as pd
import pytest

import gelog as api
from benchmarks.agreement import compare
from gelog.diagnosis.checking import check
from gelog.errors import GelogError
from gelog.experiments.scoring import score
from gelog.report.page import write_report
from gelog.task.sources import configured
from tests.conftest import summary
from tests.tables import opened, read_rows, settings_for, write_csv


def houses(count, seed):
    draw = random.Random(seed)
    rows = [["area", "ward", "price", "sold"]]
    for _ in range(count):
        area, ward = draw.randrange(30, 200), draw.choice(["north", "south", "<b>east</b>"])
        price = round(2 * area + (80 if "east" in ward else 0) + draw.gauss(0, 5), 1)
        chance = 0.9 if "east" in ward else 0.2
        rows.append([area, ward, price, "yes" if draw.random() < chance else "no"])
    return rows


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("houses")
    return [write_csv(folder / f"{seed}.csv", houses(200, seed)) for seed in (1, 2)]


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("sold", "rules"),
        pytest.param("sold", "weighted", marks=pytest.mark.slow),
        pytest.param("price", "weighted", marks=pytest.mark.slow),
    ],
)
def test_a_run_and_score_and_the_exports_tell_one_story(files, target, kind):
    train, test = files
    settings = {"target": target, "test": test, "model": {"kind": kind}, "patience": 0.1}
    result = api.learn(train, workers=1, **settings)
    figures = summary(result.folder)["test"]
    if target == "price":
        assert set(figures) == {"r2", "mae", "in_doubt"}
        assert figures["r2"] > 0.98
    else:
        assert figures["auc"] > 0.75
        assert figures["log_loss"] < 0.55
        east = pd.DataFrame({"area": [99], "ward": ["<b>east</b>"], "price": [280]})
        assert result.predict_proba(east)[0]["yes"] == pytest.approx(0.9, abs=0.1)
    assert summary(result.folder)["conditions"] >= len(result.rules) - 1 > 0
    assert api.load(result.folder).test == result.test
    assert "&lt;b&gt;east" in result._repr_html_()

    again = score(result.folder / "best.pl", settings_for(train, target, test=test))["held out"]
    for name in figures.keys() - {"classes"}:
        assert getattr(again, name) == pytest.approx(figures[name]), name
    assert compare(result.folder, test) == (200, [], [])


@pytest.mark.slow
@pytest.mark.parametrize(("target", "figure"), [("sold", "auc"), ("price", "r2")])
def test_the_commands_show_the_figures(files, gelog, tmp_path, target, figure):
    train, test = files
    words = [train, "--target", target, "--workers", 1, "--set", "model.kind=weighted"]
    assert '\n  "<b>east</b>" ' in gelog("run", *words, "--out", "run")
    page = write_report(tmp_path / "run").read_text(encoding="utf-8")
    assert "A calibrated model lies on the diagonal" in page
    assert "<b>" not in page
    assert page.index('id="card"') < page.index('id="effects"') < page.index('id="scores"')
    assert 'id="curves"' not in page and 'id="operators"' not in page
    gelog("cv", *words, "--folds", 2, "--out", "cv.csv")
    assert all(float(row[figure]) > 0.7 for row in read_rows((tmp_path / "cv.csv").read_text()))
    plain = read_rows(gelog("predict", "run", test))
    assert list(plain[0]) == ["row", "prediction", "rule"]
    if target == "price":
        assert "predicts an amount" in gelog("predict", "run", test, "--probabilities", fails=True)
    else:
        full = read_rows(gelog("predict", "run", test, "--probabilities"))
        assert list(full[0]) == [*plain[0], "p_no", "p_yes"]
        assert [row["prediction"] for row in plain] == [
            "yes" if float(row["p_yes"]) > 0.5 else "no" for row in full
        ]


def test_check_gives_the_range_of_an_amount(write):
    path = write("t.csv", "x,y\n" + "".join(f"{n % 2},{n / 2}\n" for n in range(30)))
    with opened(path, "y") as session:
        lines = check(session, settings_for(path, "y")).lines
    assert "  30 amounts between 0 and 14.5 to learn from" in lines


def training(path, target, **task):
    with opened(path, target, **task) as session:
        found = configured(session.task, settings_for(path, target, **task))
    return found, next(iter(found.train.values()))


@pytest.mark.parametrize(
    ("values", "kind", "classes"),
    [
        ([n % 20 for n in range(80)], None, 20),
        ([n % 21 for n in range(84)], None, 0),
        ([n % 21 for n in range(84)], "classes", 21),
        ([n % 3 for n in range(9)], "amount", 0),
        ([f"${n},000" for n in range(1, 9)], None, 0),
        ([f"c{n % 21}" for n in range(84)], None, 21),
    ],
)
def test_many_numbers_are_an_amount(tmp_path, values, kind, classes):
    path = write_csv(tmp_path / "t.csv", [["x", "y"], *([n % 2, y] for n, y in enumerate(values))])
    task, examples = training(path, "y", target_kind=kind)
    assert len(task.classes) == classes
    if not classes:
        numbers = [float(str(each).strip("$").replace(",", "")) for each in values]
        assert examples.amounts.tolist() == numbers


def test_weights_of_rows_and_classes_multiply_and_are_no_column(write):
    path = write("t.csv", "x,w,y\n1,1,a\n2,3,a\n3,0,a\n4,2,b\n5,,\n")
    task, examples = training(path, "y", weight="w", class_weights={"b": 5})
    assert examples.weights.tolist() == [1, 3, 10]
    assert [each.name for each in task.tables.schema.predicates()] == ["x"]
    assert training(path, "y", weight="w", balance=True)[1].weights.tolist() == [0.75, 2.25, 3]


@pytest.mark.parametrize(
    ("row", "task", "message"),
    [
        ("3,-1,b", {"weight": "w"}, "in row 3, w is negative"),
        ("3,,b", {"weight": "w"}, "in row 3, w is empty"),
        ("3,heavy,b", {"weight": "w"}, "in row 3, w is 'heavy'"),
        ("3,1,b", {"weight": "y"}, "taken for the target"),
        ("3,1,b", {"class_weights": {"c": 2}}, "names c, which is no class"),
        ("3,1,b", {"target_kind": "amount"}, "in row 1, y is 'a'"),
    ],
)
def test_bad_weights_and_amounts_are_refused(write, row, task, message):
    with pytest.raises(GelogError, match=message):
        training(write("t.csv", f"x,w,y\n7,1,a\n2,2,b\n{row}\n"), "y", **task)
