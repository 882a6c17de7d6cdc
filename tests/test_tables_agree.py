"""A row gets one answer: in a batch, alone, in the reported scores, in Prolog and in best.sql."""

import contextlib
import datetime
import random
import shutil

import duckdb
import pandas as pd
import pytest

import gelog as api
from gelog.errors import GelogError
from gelog.experiments.scoring import score
from gelog.logic.programs import Clause, Literal, Program
from gelog.model.judging import first_rules
from gelog.model.model import Model, RuleSet
from gelog.model.predicting import predict
from gelog.model.sql import model_sql
from gelog.runs.folder import Folder
from tests.tables import (
    by_sql,
    constants_by_type,
    learn,
    opened,
    random_clause,
    read_rows,
    settings_for,
    write_csv,
)

WORDS = ["late", "Refund", "broken", "thanks", "très", "box", "2nd", "it's"]
HEADER = ["", "price", "day", "plan", "note", "shop", "week", "y"]


def day(draw):
    return datetime.date(2024, 1, 1) + datetime.timedelta(draw.randrange(300))


def sales(count, seed, new=False):
    """New rows have unseen values, other cases, and cells in other notations among the usual."""
    draw, rows = random.Random(seed), []
    for number in range(count):
        price, on, plan = draw.randrange(4000) + 0.5, day(draw), draw.choice(["gold", "basic"])
        cells = [f"{price:,.2f}", f"{on:%d/%m/%Y}", plan, " ".join(draw.sample(WORDS, 4))]
        if new and number % 3 == 1:
            cells[:3] = f"{price:.1f}".replace(".", ","), "03/25/2024", plan.title()
        if new and number % 5 == 4:
            cells[2] = "silver"
        cells = [cell if draw.random() > 0.1 else "" for cell in cells]
        holds = price > 3000 or (plan == "gold" and "Refund" in cells[3])
        rows.append(
            [number, *cells, draw.choice("abc"), draw.randrange(4), "yes" if holds else "no"]
        )
    return rows


def write_tables(folder, rows):
    """The related tables are always the same."""
    draw = random.Random(0)
    shops = [[shop, draw.randrange(9)] for shop in "abc"]
    weather = [[shop, week, draw.randrange(9)] for shop in "abc" for week in range(4)]
    visits = [[draw.choice("abcABC"), day(draw), draw.randrange(9)] for _ in range(30)]
    tables = {
        "sales": [HEADER, *rows],
        "shops": [["shop", "floors"], *shops],
        "weather": [["shop", "week", "rain"], *weather],
        "visits": [["shop", "on", "marks"], *visits],
    }
    return {name: write_csv(folder / f"{name}.csv", table) for name, table in tables.items()}


def model_of(session, clauses):
    schema, head = session.task.tables.schema, session.task.bias.heads[0].predicate
    names = [{n: f"V{n}" for n in range(9)} for _ in clauses]
    return Model([RuleSet(head, Program(tuple(clauses)), names, label="yes")], "no", schema=schema)


@pytest.mark.parametrize(
    ("seed", "as_of"),
    [(0, ["day"]), pytest.param(2, [], marks=pytest.mark.slow)],
)
def test_random_rules_answer_alike_in_a_batch_alone_in_prolog_and_in_sql(tmp_path, seed, as_of):
    draw, rows = random.Random(seed), sales(10, seed + 1, new=True)
    write_tables(tmp_path / "train", sales(60, seed))
    batch = write_tables(tmp_path / "new", rows)
    with opened(tmp_path / "train", "y", as_of=as_of, test=tmp_path / "new") as session:
        task = session.task
        language, _ = session.language(task.bias, task.bias.heads[0], *task.train.values())
        constants = constants_by_type(session, language)
        (test,) = task.test.values()
        prolog, clauses = session.admit(test), []

        def proved(clauses):
            rules = RuleSet(language.target, Program(tuple(clauses)), [])
            return first_rules(prolog, rules, test, 10**6).tolist()

        while len(clauses) < 6:  # each takes one or two more rows
            longer = [*clauses, random_clause(draw, language, constants)]
            if (
                0
                < proved(longer).count(len(longer))
                <= min(2, proved(longer).count(0) - 5 + len(longer))
            ):
                clauses = longer
        expected, model = proved(clauses), model_of(session, clauses)
    assert predict(model, tmp_path / "new").rules.tolist() == expected
    assert [rule for _, rule in by_sql(model_sql(model), batch, all_varchar=True)] == expected
    for number in draw.sample(range(len(rows)), 4):
        write_tables(tmp_path / "alone", [rows[number]])
        assert predict(model, tmp_path / "alone").rules.tolist() == [expected[number]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["rules", "weighted"])
def test_a_learned_model_has_the_scores_that_are_reported(tmp_path, kind):
    train, rows = sales(300, 0), sales(40, 1, new=True)
    write_tables(tmp_path / "train", train)
    batch = write_tables(tmp_path / "new", rows)
    result = api.learn(
        tmp_path / "train", target="y", test=tmp_path / "new", model={"kind": kind}, patience=0.3
    )
    assert "note_word(Sale, refund)" in result.program
    for name, labelled, scores in (("train", train, result.train), ("new", rows, result.test)):
        answers = result.predict(tmp_path / name)
        right = sum(answer == row[-1] for answer, row in zip(answers, labelled))
        assert right / len(labelled) == scores.accuracy > 0.75
    exported = by_sql((result.folder / "best.sql").read_text(), batch, all_varchar=True)
    assert [answer for answer, _ in exported] == answers
    for row, answer in list(zip(rows, answers))[:5]:
        write_tables(tmp_path / "alone", [row])
        assert result.predict(tmp_path / "alone") == [answer]


def rule(session, *body):
    """A model that says yes if these literals hold, each a name with its arguments."""
    known = {mode.predicate.name: mode.predicate for mode in session.task.bias.body}
    literals = tuple(Literal(known[name], tuple(args)) for name, *args in body)
    head = Literal(session.task.bias.heads[0].predicate, (0,))
    return model_of(session, [Clause(head, literals)])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    write_tables(folder := tmp_path_factory.mktemp("shop"), sales(60, 0))
    with opened(folder / "sales.csv", "y") as session:
        yield session


def answers(model, tmp_path, name, *cells):
    path = write_csv(tmp_path / "new.csv", [[name], *([cell] for cell in cells)])
    return predict(model, path).answers.tolist()


def test_a_stray_cell_changes_no_other_row(shop, tmp_path, caplog):
    dear = rule(shop, ("price", 0, 1), (">", 1, "2000"))
    assert answers(dear, tmp_path, "price", "2,500", "3,100", "1,5") == ["yes", "yes", "no"]
    late = rule(shop, ("day", 0, 1), (">", 1, "20240901"))
    assert answers(late, tmp_path, "day", "02/10/2024", "03/25/2024") == ["yes", "no"]
    assert "'03/25/2024' is not written as in training" in caplog.text
    with pytest.raises(
        GelogError, match=r"day is written as %m/%d/%Y.*'02/10/2024' would be misread"
    ):
        answers(late, tmp_path, "day", "02/10/2024", "03/25/2024", "03/26/2024")


@pytest.mark.slow
def test_a_run_is_scored_on_other_rows_by_its_own_reading(shop, tmp_path):
    model = rule(shop, ("day", 0, 1), (">", 1, "20240901"))
    Folder(tmp_path).write_json("model.json", model)
    (best := tmp_path / "best.pl").write_text(model.text())
    # On their own, these dates could be read in two ways, and there would be just one class.
    new = write_csv(
        tmp_path / "new.csv", [["day", "y"], ["02/10/2024", "Yes"], ["10/02/2024", "Yes"]]
    )
    scores = score(best, settings_for(new, "y"))["training"]
    assert (scores.accuracy, scores.classes["yes"]) == (0.5, {"no": 1, "yes": 1})


def test_a_word_may_change_case_but_a_column_may_not_be_recoded(shop, tmp_path):
    gold = rule(shop, ("plan", 0, "gold"))
    assert answers(gold, tmp_path, "plan", "Gold", "GOLD", "G") == ["yes", "yes", "no"]
    assert answers(gold, tmp_path, "plan", "G") == ["no"]
    with pytest.raises(GelogError, match="no value of plan was seen in training: it has 'B'"):
        answers(gold, tmp_path, "plan", *"GBGBG")


@pytest.mark.slow
def test_links_that_lead_nowhere_are_refused(tmp_path):
    def tables(name, keys, links, bosses=()):
        staff = [
            [key, bosses[n] if bosses else "", ["no", "yes"][n % 2]] for n, key in enumerate(keys)
        ]
        write_csv(tmp_path / name / "staff.csv", [["id", "boss_id", "y"], *staff])
        write_csv(tmp_path / name / "calls.csv", [["staff_id", "x"], *([k, 1] for k in links)])
        return tmp_path / name

    keys = range(1, 21)
    with opened(tables("train", keys, keys, [1] * 20), "y") as session:
        called, bossed = rule(session, ("call_staff", 1, 0)), rule(session, ("staff_boss", 0, 1))
    assert predict(called, tables("one", [99], keys)).answers.tolist() == ["no"]
    with pytest.raises(GelogError, match="staff_id is '01', but staff has '1'"):
        predict(called, tables("padded", keys, [f"{key:02}" for key in keys]))
    with pytest.raises(GelogError, match="nothing links: no staff_id"):
        predict(called, tables("other", keys, [f"s{key}" for key in keys]))
    with pytest.raises(GelogError, match="boss_id is '1', but staff has no such row"):
        predict(bossed, tables("part", [2], keys, [1]))


@pytest.mark.slow
def test_an_instant_has_one_answer_in_every_form_and_zone(tmp_path):
    times = pd.date_range("2024-03-01", periods=12, freq="2h", tz="Asia/Tokyo")
    frame = pd.DataFrame({"x": times, "y": ["no", "yes"] * 6})
    frame.to_csv(text := tmp_path / "d.csv", index=False)
    duckdb.from_df(frame.astype({"y": object})).write_parquet(str(typed := tmp_path / "d.parquet"))
    with opened(typed, "y") as session:
        model = rule(session, ("x", 0, 1), (">", 1, "20240301000000"))  # 09:00 in Tokyo
    expected = ["no"] * 5 + ["yes"] * 7
    for data in (frame, text, typed):
        assert predict(model, data).answers.tolist() == expected
    for source in (f"'{typed}'", f"read_csv('{text}', all_varchar = true)"):
        with contextlib.closing(duckdb.connect()) as connection:
            connection.execute(
                f"SET TimeZone = 'America/New_York'; CREATE TABLE d AS FROM {source}"
            )
            assert [row[1] for row in connection.execute(model_sql(model)).fetchall()] == expected
    with pytest.raises(GelogError, match="which has no time zone"):
        predict(model, frame.assign(x=times.tz_localize(None)))


@pytest.mark.slow
def test_long_integers_are_told_apart(tmp_path):
    rows = [[1700000000000000000 + n % 60, "yes" if n % 60 > 30 else "no"] for n in range(120)]
    data = write_csv(tmp_path / "d.csv", [["x", "y"], *rows])
    outcome = learn(data, "y", tmp_path / "run")
    assert "1700000000000000030" in outcome.model.text()
    exported = by_sql((outcome.folder / "best.sql").read_text(), {"d": data})
    answers = predict(outcome.model, data).answers.tolist()
    assert answers == [answer for answer, _ in exported] == [row[1] for row in rows]


@pytest.mark.slow
def test_a_folder_keeps_its_rows_and_guards_its_inputs(tmp_path, gelog, monkeypatch):
    monkeypatch.setattr("gelog.runs.table_exports.MAX_EXPORTED_CELLS", 0)
    rows = [["kg", ""], *([n, "big" if n > 30 else "small"] for n in range(40))]
    data = write_csv(tmp_path / "d.csv", [["x", "y"], *rows])
    run = learn(data, "y", tmp_path / "run").folder
    new, moved = (
        write_csv(tmp_path / "new.csv", [["x"], [35]]),
        shutil.copy(data, tmp_path / "e.csv"),
    )
    for out in (data, moved):
        assert "an input of the run" in gelog("predict", run, new, "--out", out, fails=True)
    assert len(read_rows(data.read_text())) == 41
    data.unlink()
    assert "is big" in api.load(run).explain(33)
    assert "is small" in api.load(run).explain(32)
