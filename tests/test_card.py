"""A scorecard: its blocks, reasons, scale and costs, on which all ways of answering agree."""

import csv

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import gelog as api
from gelog.classifier import GelogClassifier
from gelog.model.card import EMPTY, blocks_of
from gelog.model.predicting import predict
from gelog.runs.folder import Folder
from tests.conftest import swipl
from tests.databases import database  # noqa: F401

KINDS = {
    "odds": {},
    "scale": {"base_score": 600, "error_costs": {"yes": 4}},
    "classes": {"error_costs": {"p": 3}},
    "amount": {},
}


def loans(kind, count=700):
    random = np.random.default_rng(0)
    age, income = random.integers(18, 80, count), random.lognormal(3, 0.5, count).round(1)
    plan, owner = random.choice(list("abcd"), count), random.choice(["own", "rent"], count)
    income[random.random(count) < 0.15] = np.nan
    score = (
        np.abs(age - 45) / 10 + 1.5 * (plan == "a") + 1.5 * np.isnan(income) - 1.5 * (income > 25)
    )
    score += 3 * ((plan == "b") & (owner == "rent")) + random.logistic(size=count) / 2 - 3
    y = np.where(score > 0, "yes", "no")
    y = {"amount": score.round(2), "classes": np.where(score < -2, "p", y)}.get(kind, y)
    columns = {"age": age, "income": income, "plan": plan, "owner": owner, "y": y}
    return pd.DataFrame({"loan_id": [f"k{n}" for n in range(count)], **columns})


@pytest.fixture(scope="module", params=KINDS)
def run(request):
    frame = loans(request.param)
    result = api.learn(frame, target="y", model={"kind": "weighted", **KINDS[request.param]})
    return result, Folder(result.folder).model(), frame


def points_of(block, row):
    """As a reader finds them on the card: exactly one line of a variable fits."""
    value = row[block.name]
    if pd.isna(value):
        (line,) = (each for each in block.bins if each.text == EMPTY)
    elif block.is_numeric:
        (line,) = (each for each in block.bins if each.low < value <= each.high)
    else:
        named = [each for each in block.bins if value in each.values]
        (line,) = named or (each for each in block.bins if each.others)
    along = (value - line.low) / (line.high - line.low) if line.first != line.last else 0
    return line.first[0] + along * (line.last[0] - line.first[0])


def test_the_blocks_add_up_to_the_score_of_predict_and_of_the_program(run):
    result, model, frame = run
    variables = [block for block in blocks_of(model) if block.reading]
    assert {"age", "income", "plan"} <= {block.name for block in variables}
    owner, label = model.rule_sets[0], model.rule_sets[0].label
    others = [r.number for b in blocks_of(model) if not b.reading for r in b.rules]
    assert others
    points = f"y_points(K, {f'{label}, ' if label else ''}N, P)"
    rest = f"aggregate_all(sum(P), (member(N, {others}), once({points})), Rest)"
    whole = f"aggregate_all(sum(P), (between(0, 999, N), once({points})), All)"
    keys = ", ".join(frame.loan_id[:60])
    shown = "format('~w ~w ~w~n', [Rest, All, Y])"
    goal = f"forall(member(K, [{keys}]), ({rest}, {whole}, y(K, Y), {shown}))"
    lines = swipl(goal, result.folder / "facts.pl", result.folder / "best.pl").splitlines()
    found = predict(model, frame[:60])
    for line, (_, row), score, answer in zip(
        lines, frame.iterrows(), found.estimates.scores, found.answers
    ):
        interactions, in_prolog, by_prolog = line.split()
        on_card = owner.intercept + sum(points_of(b, row) for b in variables) + float(interactions)
        assert on_card == pytest.approx(score) == float(in_prolog)
        assert by_prolog == answer or float(by_prolog) == pytest.approx(answer)
    assert len(lines) == 60


@pytest.mark.slow
def test_each_database_gives_the_answers_and_the_reasons(run, database):  # noqa: F811
    result, model, frame = run
    cells = frame[:80].astype(object).where(frame.notna(), None).to_numpy().tolist()
    database.load("data", list(frame.columns), cells)
    rows = database.query((result.folder / database.dialect.file).read_text(encoding="utf-8"))
    lines = predict(model, frame[:80], reasons=True).csv(not model.is_amount, raw=True)
    for ours, theirs in zip(list(csv.reader(lines.splitlines()))[1:], rows, strict=True):
        for one, other in zip(ours, theirs, strict=True):
            assert one == other or float(one) == pytest.approx(float(other))


@pytest.mark.slow
def test_the_shares_of_a_variables_bins_are_those_of_the_rows(run):
    result, _, frame = run
    card = result.card.drop_duplicates(["variable", "bin"])
    assert (
        card.importance.dropna().iloc[0] == card.importance[card.variable.isin(frame.columns)].max()
    )
    for _, line in card[card.variable == "age"].iterrows():
        inside = (frame.age > line.above) & (frame.age <= line.up_to)
        assert line.rows == pytest.approx(inside.mean(), abs=1e-3)
    assert card.rows[card.variable == "plan"].sum() == pytest.approx(1, abs=1e-3)
    assert "is empty" in str(result) and "is empty" in result._repr_html_()


def test_whole_points_follow_the_scale_and_the_costs_move_the_threshold():
    frame = loans("scale")
    result = api.learn(frame, target="y", base_score=600, error_costs={"yes": 4})
    found = predict(Folder(result.folder).model(), frame)
    yes = found.estimates.probabilities[:, found.classes.index("yes")]
    assert (result.card.points % 1 == 0).all()
    assert found.columns["score"] == pytest.approx(600 + 20 * np.log2((1 - yes) / yes / 50))
    assert ((found.answers == "yes") == (yes > 1 / 5)).all()
    assert result.train.average_precision == pytest.approx(
        average_precision_score(frame.y == "yes", yes)
    )


def test_the_rule_and_the_reasons_speak_for_the_answer():
    random = np.random.default_rng(0)
    flags = random.random((4, 1500)) < 0.35
    score = np.array([2, 1.8, 1.6, -3]) @ flags - 1.5 + random.logistic(size=1500)
    names = ["arrears", "unemployed", "maxed_out", "home_owner"]
    frame = pd.DataFrame(dict(zip([*names, "bad"], np.where([*flags, score > 0], "yes", "no"))))
    result = api.learn(frame, target="bad", model={"kind": "weighted"})
    new = pd.DataFrame([["yes"] * 4, ["no"] * 3 + ["yes"]], columns=names)
    model = Folder(result.folder).model()
    found = predict(model, new)
    assert found.answers.tolist() == ["yes", "no"]
    assert [model.rules()[n - 1].points.weight > 0 for n in found.rules] == [True, False]
    against, in_favour = result.reasons(new)
    assert set(against) == set(names[:3]) and in_favour[0] == "home_owner"


def test_the_classifiers_decision_function_gives_its_answers():
    frame = loans("odds", 300).drop(columns="loan_id")
    y = frame.pop("y")
    fitted = GelogClassifier(settings={"error_costs": {"yes": 4}}).fit(frame, y)
    shares, decisions = fitted.predict_proba(frame), fitted.decision_function(frame)
    assert decisions == pytest.approx(np.log(4 * shares[:, 1] / shares[:, 0]))
    assert ((decisions > 0) == (fitted.predict(frame) == "yes")).all()
    assert "age" in set(fitted.card_.variable)
