"""What is done with a weighted model, on models that are written by hand."""

import math
import random

import msgspec
import pytest

from benchmarks import agreement
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.experiments.scoring import score
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.model.explaining import explain
from gelog.model.model import Model, Points, RuleSet
from gelog.model.predicting import check_probabilities, predict
from gelog.model.sql import model_sql
from gelog.report.rules import rules_frame, rules_text
from tests.conftest import swipl
from tests.tables import opened, read_rows, settings_for, write_csv

CLASSES = ("no", "it's", "=1+1")
Y = Predicate("y", 1)


def clause(*body, target=Y):
    calls = (Literal(Predicate(name, len(args)), tuple(args)) for name, *args in body)
    return Clause(Literal(target, (0,)), tuple(calls))


RED = clause(("colour", 0, "red"))
SIZE = clause(("size", 0, 1))
LARGE = clause(("size", 0, 1), (">", 1, "4"))


def rule_set(label, intercept, *rules, target=Y):
    clauses = tuple(each for each, _ in rules)
    names = [{0: "Row", 1: "Size" if len(each.body) > 1 else "_"} for each in clauses]
    return RuleSet(target, Program(clauses), names, False, label, [p for _, p in rules], intercept)


def points(size, colour):
    """Those of the three rules of `RULES`, worked out apart from the model."""
    return [
        1.5 if colour == "red" else 0,
        0 if size is None else -0.25 * (size + 2),
        1e-05 * (size - 4) if size is not None and size > 4 else 0,
    ]


RULES = [(RED, Points(1.5)), (SIZE, Points(-0.25, 1, -2.0)), (LARGE, Points(1e-05, 1, 4.0))]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """The rows, their file, and its schema."""
    draw = random.Random(0)
    pools = [None, -2, 0, 2, 4, 5.5, 3000], ["red", "blue", None], CLASSES
    rows = [list(map(draw.choice, pools)) for _ in range(60)]
    path = write_csv(
        tmp_path_factory.mktemp("weighted") / "t.csv", [["size", "colour", "y"], *rows]
    )
    with opened(path, "y") as session:
        return rows, path, session.task.tables.schema


def model_for(kind, schema):
    if kind in ("identity", "log"):
        schema = msgspec.structs.replace(schema, classes=())
        return Model([rule_set(None, 0.5, *RULES)], schema=schema, link=kind)
    rule_sets = [rule_set("it's", -0.5, *RULES)]
    if kind == "three classes":
        rule_sets.append(rule_set("=1+1", -1.0, (LARGE, Points(1.0)), (RED, Points(1.0))))
    else:
        schema = msgspec.structs.replace(schema, classes=("it's", "no"))
    return Model(rule_sets, "no", schema=schema, link="logistic")


def test_points_add_up_to_a_probability_and_a_tie_goes_to_the_default(table):
    rows, path, schema = table
    printed = read_rows(predict(model_for("two classes", schema), path).csv(probabilities=True))
    totals = [-0.5 + sum(points(size, colour)) for size, colour, _ in rows]
    assert 0 in totals
    for (size, colour, _), total, line in zip(rows, totals, printed, strict=True):
        sizes = [0, *(each if total > 0 else -each for each in points(size, colour))]
        assert line["prediction"] == ("it's" if total > 0 else "no")
        assert int(line["rule"]) == sizes.index(max(sizes))
        assert float(line["p_it's"]) == pytest.approx(math.exp(total) / (1 + math.exp(total)))
        assert float(line["p_it's"]) + float(line["p_no"]) == pytest.approx(1)


@pytest.mark.parametrize(("link", "function"), [("identity", float), ("log", math.exp)])
def test_points_add_up_to_an_amount(table, link, function):
    rows, path, schema = table
    expected = [function(0.5 + sum(points(size, colour))) for size, colour, _ in rows]
    assert predict(model_for(link, schema), path).answers.tolist() == pytest.approx(expected)
    with pytest.raises(GelogError, match="predicts an amount"):
        check_probabilities(model_for(link, schema))


@pytest.mark.parametrize("kind", ["two classes", "three classes", "identity", "log"])
def test_predict_and_best_pl_and_the_sql_agree_on_every_row(table, write, kind):
    _, path, schema = table
    model = model_for(kind, schema)
    expected = agreement.by_predict(model, path)
    assert len({answer for answer, _, _ in expected}) >= max(len(model.classes), 2)
    in_prolog = agreement.by_swipl(model, write("best.pl", model.text()), path)
    in_sql = agreement.by_sql(model, model_sql(model), path)
    assert len(in_prolog[0][2]) == len(in_sql[0][2]) == len(model.classes)
    assert agreement.disagreements(expected, in_prolog) == []
    assert agreement.disagreements(expected, in_sql) == []
    assert agreement.disagreements(expected, in_sql[::-1])


def test_score_takes_the_probabilities_that_a_theory_states(table, write):
    rows, path, schema = table
    model = model_for("three classes", schema)
    found = predict(model, path)
    stated = [dict(zip(found.classes, each)) for each in found.estimates.probabilities]
    losses = [-math.log(max(own[row[-1]], 1e-15)) for own, row in zip(stated, rows)]
    scores = score(write("best.pl", model.text()), settings_for(path, "y"))["training"]
    assert scores.log_loss == pytest.approx(sum(losses) / len(rows))
    assert scores.accuracy == (found.answers == [row[-1] for row in rows]).mean()


def test_the_rules_are_shown_with_their_points(table):
    model = model_for("two classes", table[2])
    lines = [" ".join(line.split()) for line in rules_text(model, []).splitlines()[2:]]
    assert lines[:4] == ["START with -0.50", "colour [rule 1]", "red +1.50", "blue, any other 0"]
    assert lines[5:8] == ["size [rules 2, 3]", "<= 4 +inf to -1.50", "> 4 -1.50 to -inf"]
    frame = rules_frame(model, [])
    assert frame["points"].tolist() == [-0.5, 1.5, -0.25, 1e-05]
    assert list(frame) == ["rule", "if", "then", "class", "points", "per", "origin"]


def test_explain_shows_the_points_of_each_rule(table, write):
    data = write("new.csv", "size,colour\n0,red\n")
    assert explain(model_for("two classes", table[2]), "1", data).splitlines() == [
        "y(1) is it's, with probability 0.622.",
        "",
        "The row has",
        "  size: 0",
        "  colour: red",
        "",
        '''Points for "it's"''',
        "  -0.5  to start with",
        "  +1.5  rule 1: colour = red",
        "  -0.5  rule 2: size is known, so -0.25 * (size + 2)",
        "  +0.5  in all",
        "",
        "These rules do not hold:",
        "  rule 3: size > 4",
    ]


def test_a_prolog_target_counts_a_rule_once_and_keeps_its_doubts(write):
    """The kb has a between/3 of its own, and the size of `d` is no number."""
    facts = "colour(a, red). colour(a, red). colour(c, red). size(c, 6). size(d, big). "
    modes = write("modes.pl", "modeh(1, y(+t)). modeb(1, colour(+t, #c)). modeb(1, size(+t, -n)).")
    kb = write("kb.pl", f"{facts} between(x, y, z).")
    model = Model([rule_set(None, -1.0, *RULES[:2])], link="logistic")
    found = predict(model, ["y(a)", "y(b)", "y(c)", "y(d)"], [kb])
    assert found.answers.tolist() == ["true", "false", "false", "false"]
    assert (found.rules.tolist(), found.in_doubt) == ([1, 0, 2, 0], 1)
    expected = [1 / (1 + math.exp(-total)) for total in (0.5, -1, -1.5)]
    assert found.estimates.probabilities[:3, 1].tolist() == pytest.approx(expected)

    program = write("best.pl", model.text())
    goal = "forall(member(E, [a, b, c]), (y_probability(E, P), writeln(P))), y(a), \\+ y(c)"
    assert list(map(float, swipl(goal, kb, program).split())) == pytest.approx(expected)
    examples = write("exs.pl", "pos(y(a)). neg(y(b)). pos(y(c)). neg(y(d)).")
    settings = load_settings(None, {"task.kb": [kb, modes], "task.examples": [examples]})
    scores = score(program, settings)["training"]
    assert (scores.counts, scores.in_doubt) == ((1, 1, 1, 1), 1)
    assert "Rule 2 needs a number for Value: size(d, big)" in explain(model, "y(d)", kb=[kb])
    assert "  +1.5  rule 1: colour(Row, red)" in explain(model, "y(a)", kb=[kb])
