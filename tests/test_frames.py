"""A data frame keeps its types, and a file with lines has rows."""

import datetime
import json
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import gelog as api
from gelog.learner import write_frames
from gelog.task.tables.database import Database, literal
from gelog.task.tables.files import Opener
from tests.tables import kinds, opened

DEPOTS = [3, 8, 11, 14, 19, 22, 27, 30, 35, 41] * 6
LATE = ["yes" if depot in (8, 19, 30) else "no" for depot in DEPOTS]
VALUES = np.random.default_rng(0).integers(0, 100, 60).tolist()
HIGH = np.array(VALUES) > 50


def test_both_libraries_give_the_same_kinds(tmp_path):
    plain = {
        "on": [datetime.datetime(2020, 1, 1) + datetime.timedelta(each) for each in VALUES],
        "wait": [datetime.timedelta(hours=each) for each in VALUES],
        "price": [Decimal(each) / 100 for each in VALUES],
        "nothing": [None] * 60,
        "late": LATE,
    }
    frames = {
        "pandas": pd.DataFrame({**plain, "depot": pd.Categorical(DEPOTS)}),
        "polars": pl.LazyFrame(
            {**plain, "depot": pl.Series(list(map(str, DEPOTS)), dtype=pl.Categorical)}
        ),
    }
    for name, frame in frames.items():
        with opened(write_frames(frame, tmp_path / name), "late") as session:
            found = list(kinds(session).values())
        assert found == ["date", "number", "number", "ignore", "target", "category"], name


@pytest.mark.slow
def test_a_categorical_of_numbers_is_learned_as_a_set():
    frame = pd.DataFrame({"depot": pd.Categorical(DEPOTS * 5), "late": LATE * 5})
    result = api.learn(frame, target="late")
    assert "[19, 30, 8]" in result.program
    assert result.predict(pl.DataFrame({"depot": [7, 18, 19]})) == ["no", "no", "yes"]


@pytest.mark.parametrize("odd", [Decimal("0.18"), Decimal("12345.67"), 0.18, "0.18"])
def test_a_cell_is_read_alike_in_any_batch(odd):
    cells = [Decimal(0) if isinstance(odd, Decimal) else 0] * 6000
    cells[1] = odd
    with Database() as database:
        (raw,) = Opener(database, []).open(pd.DataFrame({"a": cells}, dtype=object))
        assert database.rows(f"FROM {raw.relation} WHERE rowid = 1") == [(str(odd),)]


@pytest.mark.slow
def test_an_estimator_keeps_the_types_of_polars_lists_and_decimals():
    days = [datetime.datetime(2020, 1, 1) + datetime.timedelta(each) for each in VALUES]
    frame = pl.DataFrame({"d": days, "b": np.arange(60) % 2 / 2})
    model = api.GelogClassifier().fit(frame, HIGH)
    assert "2020-02-" in model.text_
    assert model.score(frame.with_columns(pl.col("d").cast(pl.Datetime("ns"))), HIGH) == 1
    mixed = [[each, "xy"[each % 2]] for each in VALUES]
    assert api.GelogClassifier().fit(mixed, HIGH).predict([[99.5, "x"], [1, "y"]]).tolist() == [
        1,
        0,
    ]
    decimals = pd.DataFrame({"a": [0] + [Decimal(each) / 100 for each in VALUES[1:]]})
    model = api.GelogClassifier().fit(decimals, decimals.a > 0.5)
    batch = [Decimal(0)] * 6000
    batch[1] = Decimal("0.995")
    assert model.predict(pd.DataFrame({"a": batch}))[:2].tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("__index_level_0__", "n * 7 % 60", "key"),
        ("__index_level_0__", "n % 3", "ignore"),
        ("patient", "n * 7 % 60", "key"),
    ],
)
def test_a_saved_pandas_index_is_no_measurement(tmp_path, name, values, kind):
    columns = [{"name": "ward", "pandas_type": "categorical"}]
    saved = literal(json.dumps({"index_columns": [name], "columns": columns}))
    duckdb.sql(
        f"COPY (SELECT n % 12 AS ward, n % 2 AS y, {values} AS {name} FROM range(60) t(n)) "
        f"TO '{tmp_path}/t.parquet' (KV_METADATA {{pandas: {saved}}})"
    )
    with opened(tmp_path / "t.parquet", "y") as session:
        assert list(kinds(session).values()) == ["category", "target", kind]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("inner", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("title", ["", "Orders\n"])
def test_a_line_break_in_a_heading_costs_no_row(tmp_path, end, inner, title):
    path = tmp_path / "t.csv"
    path.write_bytes(f'{title}a,"free{inner}text"{end}1,x{end}2,y{end}'.encode())
    with Database() as database:
        (raw,) = Opener(database, ["a"], lazy=True).open(path)
        assert database.rows(f"FROM {raw.relation}") == [("1", "x"), ("2", "y")]


def test_a_stray_quote_in_a_heading_is_refused(write):
    with Database() as database, pytest.raises(api.GelogError, match=r"t\.csv:1: this row cannot"):
        Opener(database, ["a"]).open(write("t.csv", 'a,"free" text\n1,x\n2,y\n'))


def test_midnight_among_a_sheets_times_is_a_time(tmp_path):
    with xlsxwriter.Workbook(
        tmp_path / "t.xlsx", {"default_date_format": "yyyy-mm-dd h:mm"}
    ) as book:
        sheet, day = book.add_worksheet(), datetime.datetime(2020, 1, 5)
        for number, row in enumerate([["at", "on"], [day, day], [day.replace(hour=9), day]]):
            sheet.write_row(number, 0, row)
    with Database() as database:
        (raw,) = Opener(database, []).open(tmp_path / "t.xlsx")
        assert database.rows(f"FROM {raw.relation}")[0] == ("2020-01-05 00:00:00", "2020-01-05")
