"""Learning from tables."""

import datetime
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gelog.logic.programs import Predicate
from gelog.model.predicting import predict
from gelog.model.tables import latest_date
from tests.conftest import ROOT, summary
from tests.tables import by_sql, by_swipl, learn, opened, read_rows, write_csv


def graded(count, seed=0):
    draw = random.Random(seed)
    rows = [["x", "colour", "grade"]]
    for _ in range(count):
        x, colour = draw.choice([*range(-20, 20), "", ""]), draw.choice(["red", "green", "blue"])
        rows.append([x, colour, "c" if x == "" or x > 0 else "a" if colour == "red" else "b"])
    return rows


@pytest.mark.slow
def test_the_shop_is_learned_and_all_ways_to_answer_agree(gelog, tmp_path):
    shop, run = ROOT / "datasets/shop", tmp_path / "run"
    gelog("run", ROOT / "configs/shop.yaml", "--out", run)
    assert summary(run)["test"]["accuracy"] >= 0.95
    assert "status(Order, returned)" in (run / "best.pl").read_text()
    rows = read_rows(gelog("predict", run, shop))
    tables = {path.stem: path for path in shop.iterdir()}
    assert by_sql((run / "best.sql").read_text(), tables) == [
        (r["prediction"], int(r["rule"])) for r in rows
    ]
    proved = by_swipl(
        "churned", [row["customer_id"] for row in rows], run / "facts.pl", run / "best.pl"
    )
    assert proved == [row["prediction"] for row in rows]
    assert "the table orders is not there" in gelog(
        "predict", run, shop / "customers.csv", fails=True
    )


def test_the_shop_is_what_its_generator_writes(tmp_path):
    from datasets.make_shop import write

    write(tmp_path)
    for path in (ROOT / "datasets/shop").iterdir():
        assert path.read_bytes() == (tmp_path / path.name).read_bytes()


def test_classes_get_ordered_rules_and_an_empty_cell_is_not_zero(tmp_path):
    outcome = learn(write_csv(tmp_path / "d.csv", graded(300)), "grade", tmp_path / "run")
    assert outcome.summary.train.accuracy == 1
    new = write_csv(
        tmp_path / "new.csv", [["colour", "x"], ["red", 0], ["blue", 0], ["red", ""], ["", ""]]
    )
    assert predict(outcome.model, new).answers.tolist()[:3] == ["a", "b", "c"]


def test_positive_sets_one_class_against_the_rest(tmp_path):
    outcome = learn(
        write_csv(tmp_path / "d.csv", graded(200)), "grade", tmp_path / "run", positive="B"
    )
    assert [rules.label for rules in outcome.model.rule_sets] == ["b"]
    assert outcome.model.default == "not b"
    assert outcome.summary.train.tp == [row[2] for row in graded(200)].count("b")


def test_linked_tables_get_rules_for_yes_even_if_it_is_commonest(tmp_path):
    draw = random.Random(0)
    cars = [[draw.randrange(60), draw.choice("ab"), draw.choice("cd")] for _ in range(300)]
    fast = {train for train, *kind in cars if kind == ["a", "c"]}
    assert len(fast) > 30
    write_csv(tmp_path / "db/cars.csv", [["train_id", "shape", "roof"], *cars])
    trains = [[n, "yes" if n in fast else "no"] for n in range(60)]
    write_csv(tmp_path / "db/trains.csv", [["id", "fast"], *trains])
    outcome = learn(tmp_path / "db", "fast", tmp_path / "run")
    assert (outcome.summary.train.accuracy, outcome.summary.clauses) == (1, 1)


def test_test_rows_change_nothing_that_is_learned(tmp_path):
    data = write_csv(tmp_path / "d.csv", graded(150))
    # Their row numbers are those of training rows, and they bring a class and a colour of their own.
    test = write_csv(tmp_path / "t.csv", [*graded(40, seed=1), [99, "pink", "new"]])
    alone, tested = (
        learn(data, "grade", tmp_path / "a"),
        learn(data, "grade", tmp_path / "b", test=test),
    )
    assert alone.model == tested.model
    truth = [row["grade"] for row in read_rows(test.read_text())]
    assert (
        tested.summary.test.accuracy == (predict(alone.model, test).answers == truth).mean() > 0.8
    )
    assert sum(tested.summary.test.classes["new"].values()) == 1


def test_the_kb_meets_the_columns_that_it_knows():
    with opened(ROOT / "configs/krk-table.yaml", "outcome") as session:
        assert [column.type for column in session.task.tables.schema.main.spoken] == ["square"] * 3
        assert len(session.task.classes) == 18


def test_rules_that_call_the_kb_answer_for_test_and_new_rows(write, gelog, tmp_path):
    kb = write(
        "kb.pl",
        "modeb(1, prime(+n)).\nprime(N) :- N > 1, \\+ (between(2, N, D), D < N, N mod D =:= 0).",
    )

    def table(name, numbers):
        rows = [[n, "yes" if n > 1 and all(n % d for d in range(2, n)) else "no"] for n in numbers]
        return write_csv(tmp_path / name, [["n", "y"], *rows])

    outcome = learn(
        table("d.csv", range(80)),
        "y",
        tmp_path / "run",
        kb=kb,
        test=table("t.csv", range(101, 130)),
    )
    assert Predicate("prime", 1) in outcome.model.called()
    assert outcome.summary.test.accuracy == 1
    assert not (tmp_path / "run/best.sql").exists()
    kb.unlink()
    printed = gelog("predict", "run", write("new.csv", "n,z\n211,a\n,a\n212,a\n"))
    assert [row["prediction"] for row in read_rows(printed)] == ["yes", "no", "no"]


@pytest.mark.slow
def test_a_large_table_is_learned_with_the_facts_of_a_sample(gelog, tmp_path):
    data = write_csv(tmp_path / "d.csv", graded(200_000))
    gelog("run", data, "--target", "grade", "--out", "run")
    assert summary(tmp_path / "run")["train"]["accuracy"] == 1
    with opened(data, "grade") as session:
        (examples,) = session.task.train.values()
        assert session.admit(examples[:10]).definition(Predicate("colour", 2)).clauses == 10
        assert session.admit(examples[5:20]).definition(Predicate("colour", 2)).clauses == 20


@given(st.integers(20_180_101, 20_221_231), st.none() | st.integers(0, 999_999))
def test_a_threshold_becomes_a_real_date_that_parts_dates_alike(day, time):
    timed = time is not None
    threshold, shape = (day * 10**6 + time, "%Y%m%d%H%M%S") if timed else (day, "%Y%m%d")
    found = datetime.datetime.strptime(latest_date(threshold, timed), shape)
    following = found + datetime.timedelta(seconds=1 if timed else 86_400)
    assert int(found.strftime(shape)) <= threshold < int(following.strftime(shape))
