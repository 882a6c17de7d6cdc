"""gelog predict, and the other ways to the same answers."""

import pickle
import random
import shutil

import duckdb
import pandas as pd
import pytest

import gelog as api
from gelog.errors import GelogError
from gelog.files import csv_text
from gelog.model.predicting import predict, sql_predictions
from gelog.task.tables.database import Database
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.facts import facts_text
from gelog.task.tables.matching import open_tables
from tests.tables import by_sql, by_swipl, learn, read_rows, write_csv

HEADER = ["id", 'it\'s "größe" %', "=<script>", "when", "paid", "kind'); --"]
WORDS = ["O'Brien", "=1+1", "café", 'a "b", c', "back\\slash", "two\nlines"]
CLASSES = ["=cmd()", "très 'bon'", "<script>%s", "no"]


def table(count, seed, words):
    draw, rows = random.Random(seed), [HEADER]
    for number in range(count):
        pools = range(100), words, ["2021-03-05", "2022-11-20", "2023-01-02"], ["yes", "no"]
        x, word, day, paid = (draw.choice(pool) if draw.random() > 0.1 else "" for pool in pools)
        holds = [word in WORDS[:3] and paid == "yes", x != "" and x < 20, day > "2022-12", True]
        rows.append(
            [f"é{number}" if number else "=A1", x, word, day, paid, CLASSES[holds.index(True)]]
        )
    return rows


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    return learn(write_csv(folder / "data.csv", table(400, 0, WORDS)), HEADER[-1], folder / "run")


def test_all_ways_agree_on_awkward_text_empty_cells_and_unseen_values(outcome, gelog, tmp_path):
    rows = table(200, 1, [*WORDS, "unseen"])
    new = write_csv(tmp_path / "new.csv", [row[:-1] for row in rows])
    run, model = (
        shutil.copytree(outcome.folder, tmp_path / "moved"),
        pickle.loads(pickle.dumps(outcome.model)),
    )
    found = predict(model, new)
    answers = found.answers.tolist()
    assert (found.answers == [row[-1] for row in rows[1:]]).mean() > 0.85
    assert set(answers) == set(CLASSES)
    printed = gelog("predict", run, new)
    assert printed == found.csv()
    assert printed.splitlines()[1].startswith("'=A1,")
    assert ",'=cmd()," in printed
    assert predict(model, pd.read_csv(new)).answers.tolist() == answers
    for options in ({}, {"all_varchar": True}):
        exported = by_sql((run / "best.sql").read_text(), {"data": new}, **options)
        assert exported == list(zip(answers, found.rules.tolist()))
    with Database() as database:
        tables = open_tables(model.schema, model.called(), new, database)
        (tmp_path / "new.pl").write_text(facts_text(Dataset(database, *tables)), encoding="utf-8")
    keys = [f"'\\xe9\\{n}'" if n else "'=A1'" for n in range(200)]
    assert by_swipl("kind", keys, tmp_path / "new.pl", run / "best.pl") == answers


def test_new_data_may_be_written_another_way(outcome, tmp_path):
    rows = table(50, 2, WORDS)
    expected = predict(outcome.model, write_csv(tmp_path / "a.csv", rows)).answers.tolist()
    for row in rows[1:]:
        row[1] = row[1] if row[1] == "" else f"{row[1]},0"
        row[3], row[4] = (
            ".".join(row[3].split("-")[::-1]),
            {"yes": "TRUE", "no": "FALSE"}.get(row[4], ""),
        )
    other = write_csv(tmp_path / "b.csv", [row[:0:-1] for row in rows], delimiter=";")
    found = predict(outcome.model, other)
    assert (found.heading, found.answers.tolist()) == ("row", expected)


def test_faults_in_new_data_are_named(outcome, tmp_path):
    rows = table(5, 2, WORDS)
    with pytest.raises(GelogError, match="the column when is missing"):
        predict(outcome.model, write_csv(tmp_path / "a.csv", [row[:3] + row[4:] for row in rows]))
    rows[3][1] = "lots"
    with pytest.raises(GelogError, match=r"in row 3, .* is 'lots', which is not a number"):
        predict(outcome.model, write_csv(tmp_path / "b.csv", rows))


def test_a_header_alone_gives_a_header_alone(outcome, tmp_path):
    with sql_predictions(outcome.model, write_csv(tmp_path / "a.csv", [HEADER])) as path:
        assert path.read_text() == csv_text([["id", "prediction", "rule"]])


def test_out_never_replaces_the_data(outcome, gelog, tmp_path):
    new = write_csv(tmp_path / "new.csv", table(5, 2, WORDS))
    assert "overwrite an input" in gelog("predict", outcome.folder, new, "--out", new, fails=True)
    assert gelog("predict", outcome.folder, new, "--out", "answers.csv") == ""
    assert len(read_rows((tmp_path / "answers.csv").read_text())) == 5


def test_a_prolog_task_answers_from_its_moved_folder(write, gelog, tmp_path):
    facts = "".join(f"round(b{n}). " for n in range(12)) + "".join(
        f"red(b{n}). " for n in range(6, 18)
    )
    write("task/kb.pl", f"modeh(1, p(+t)). modeb(1, round(+t)). modeb(1, red(+t)).\n{facts}")
    write(
        "task/exs.pl", "".join(f"{'pos' if 6 <= n < 12 else 'neg'}(p(b{n})).\n" for n in range(20))
    )
    gelog("run", write("task/c.yaml", "task: {kb: kb.pl, examples: exs.pl}"), "--out", "run")
    shutil.rmtree(tmp_path / "task")
    (tmp_path / "run").rename(tmp_path / "moved")
    new, more = (
        write("new.pl", "neg(p(b7)).\np(b1).\np('New one')."),
        write("more.pl", "red('New one'). round('New one')."),
    )
    printed = gelog("predict", "moved", new, "--bk", more)
    assert printed == "example,prediction,rule\np(b7),true,1\np(b1),false,0\np('New one'),true,1\n"
    assert "the rules are for p/1, not red/1" in gelog("predict", "moved", more, fails=True)


def late_after_30(values, **settings):
    """A result, and the classes that it learned from."""
    classes = ["late" if n > 30 else "soon" for n in range(len(values))]
    frame = pd.DataFrame({"x": values, "y": classes})
    return api.learn(frame, target="y", patience=0.1, **settings), classes


@pytest.mark.parametrize("unit", ["30D", "1us"])
def test_durations_get_thresholds_and_all_ways_agree(tmp_path, unit):
    new = pd.DataFrame({"x": [pd.Timedelta(unit) * n for n in range(-10, 40)]})
    result, classes = late_after_30(new["x"])
    assert result.summary.clauses == 1
    new.to_csv(tmp_path / "new.csv", index=False)
    assert result.predict(new) == result.predict(tmp_path / "new.csv") == classes
    with duckdb.connect() as connection:
        connection.from_df(new).create("data")
        exported = connection.execute((result.folder / "best.sql").read_text()).fetchall()
    assert [row[1] for row in exported] == classes
    keys = [str(n + 1) for n in range(50)]
    assert by_swipl("y", keys, result.folder / "facts.pl", result.folder / "best.pl") == classes
    with pytest.raises(GelogError, match="a bare number where durations are expected"):
        result.predict(pd.DataFrame({"x": [3]}))


def test_serial_numbers_and_dates_are_never_taken_for_each_other(tmp_path):
    days, serials = pd.date_range("2024-01-01", periods=50), list(range(45292, 45342))
    pd.DataFrame({"x": days}).to_excel(tmp_path / "days.xlsx", index=False)
    pd.DataFrame({"x": serials}).to_excel(tmp_path / "serials.xlsx", index=False)
    dated, classes = late_after_30(days)
    assert dated.predict(tmp_path / "days.xlsx") == classes
    assert dated.predict(pd.DataFrame({"x": days.tz_localize("Asia/Tokyo")})) == classes
    with pytest.raises(GelogError, match="'45292', a spreadsheet's serial number"):
        dated.predict(tmp_path / "serials.xlsx")
    with pytest.raises(GelogError, match="'2024-01-01', a date where numbers are expected"):
        late_after_30(serials)[0].predict(tmp_path / "days.xlsx")


def test_a_fraction_is_not_taken_for_a_percentage():
    result, _ = late_after_30([f"{n}%" for n in range(50)])
    assert result.predict(pd.DataFrame({"x": [45, 0, 2.5]})) == ["late", "soon", "soon"]
    with pytest.raises(GelogError, match="a fraction or a percentage"):
        result.predict(pd.DataFrame({"x": [0.45]}))
    with pytest.raises(GelogError, match="it has €, and they are in %"):
        result.predict(pd.DataFrame({"x": ["€45"]}))


def test_a_sheet_with_units_and_totals_serves_for_test_and_predict(tmp_path):
    rows = [[n, f"r{n}", "big" if n > 30 else "small"] for n in range(40)]
    data = write_csv(
        tmp_path / "d.csv", [["x", "id", "y"], ["kg", "", ""], *rows, ["Total", "", ""]]
    )
    outcome = learn(data, "y", tmp_path / "run", test=data)
    assert (outcome.summary.test.tp, outcome.summary.test.tn) == (9, 31)
    assert predict(outcome.model, data).answers.tolist()[1:-1] == [row[2] for row in rows]


def test_columns_that_differ_only_by_case_are_not_confused(tmp_path):
    rows = [[n % 2, n, "big" if n > 30 else "small"] for n in range(40)]
    data = write_csv(tmp_path / "d.csv", [["t", "T", "y"], *rows])
    outcome, frame = learn(data, "y", tmp_path / "run"), pd.read_csv(data)
    assert predict(outcome.model, data).answers.tolist() == frame["y"].tolist()
    assert not (outcome.folder / "best.sql").exists()
    with pytest.raises(GelogError, match="columns named t and T"):
        predict(outcome.model, frame)
