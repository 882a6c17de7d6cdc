"""Files become the right facts, or one clear error."""

import contextlib
import datetime
import sqlite3

import duckdb
import pandas as pd
import pytest
import xlsxwriter

from gelog.errors import GelogError
from tests.tables import facts, kinds, opened, write_csv

ROWS = [
    ["id", "size", "day", "colour", "y"],
    ["a", 1250.5, datetime.date(2024, 1, 31), "red", "p"],
    ["b", -3, datetime.date(2023, 12, 1), "Dark blue", "q"],
    ["c", None, None, None, "p"],
]
FACTS = {
    "size": {"a": "1250.5", "b": "-3"},
    "day": {"a": "20240131", "b": "20231201"},
    "colour": {"a": "red", "b": "'Dark blue'"},
}
SPELLINGS = {
    "semicolons": "id;size;day;colour;y\r\na;1.250,5;31.01.2024;red;p\r\n"
    "b;-3;01.12.2023;Dark blue;q\r\nc;;;;p",
    "title": "\ufeffSales,,,,\n\nID, Size, Day, Colour, Y\na, 1250.5, 2024/01/31, red , p\n"
    "b, −3, 2023/12/01, Dark blue, q\n   \nc, n/a, NA, NA, p\n,,,,\n",
    "accounts": 'id,size,day,colour,y\n,USD,,,\na,"$1,250.50",1/31/2024,red,p\n'
    "b,($3),12/1/2023,Dark blue,q\nc,#DIV/0!,,,p\nTotal,1247.5,,,\n",
    "tabs": "id\tsize\tday\tcolour\ty\t\na\t1250.5\t31 Jan 2024\tred\tp\t\n"
    "b\t-3.0\t1 Dec 2023\tDark blue\tq\t\nc\tNaN\t\t\tp\t\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_text_as_people_save_it(tmp_path, name):
    (path := tmp_path / "data [1].csv").write_bytes(SPELLINGS[name].encode())
    with opened(path, "y") as session:
        assert facts(session) == FACTS
        assert session.task.classes == ("p", "q")


@pytest.mark.parametrize("suffix", ["parquet", "duckdb", "sqlite", "xlsx"])
def test_every_format_gives_the_same_facts_and_is_left_unchanged(tmp_path, suffix):
    path, text = tmp_path / f"d.{suffix}", write_csv(tmp_path / "d.csv", ROWS)
    if suffix == "parquet":
        duckdb.read_csv(str(text)).write_parquet(str(path))
    elif suffix == "duckdb":
        with duckdb.connect(path) as connection:
            connection.read_csv(str(text)).create("things")
    elif suffix == "sqlite":
        with contextlib.closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("CREATE TABLE things (id, size, day, colour, y)")
            rows = [[*row[:2], row[2] and str(row[2]), *row[3:]] for row in ROWS[1:]]
            connection.executemany("INSERT INTO things VALUES (?, ?, ?, ?, ?)", rows)
    else:
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([["A title"], *ROWS]):
                sheet.write_row(number, 0, row)
    before = path.read_bytes()
    with opened(path, "y") as session:
        assert facts(session) == FACTS
        assert session.task.data_files == [path]
    assert path.read_bytes() == before


NUMBERS = "x,y\n" + "".join(f"{n},{n % 2}\n" for n in range(30))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "this is empty"),
        (b"x,y\n", "a header and no rows"),
        (b"x,why\n1,a\n", "there is no column y"),
        (b"x,y,y\n1,a,a\n", "2 columns are named y"),
        (b"x,y\n1,a\n2,b\n3,b,4\n", r"d.csv:4: this row has 3 cells"),
        (b'x,y\n1,a\n"2,b\n3,b\n', r"d.csv:3: this row cannot be read"),
        (b"x,y\n1,a\ncaf\xe9,b\n", r"d.csv:3: this is not UTF-8"),
        (b"x,y\n1,a\n2,a\n", "y has only a"),
        (b"x,y\n01/02/2024,a\n03/04/2024,b\n", r"may be %d/%m/%Y or %m/%d/%Y"),
        (NUMBERS.encode() + b"3O,1\n", "in row 31, x is '3O', which is not a number"),
        (b"x,y\n" + b"".join(b"1,c%d\n" % (n % 30) for n in range(50)), "30 different values"),
        (b"PAR1 and no more", "this cannot be read"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "d.csv").write_bytes(content)
    with pytest.raises(GelogError, match=message):
        opened(path, "y")


def test_columns_can_be_overridden(write):
    path = write("d.csv", "n,day,code,note,y\n1,01/02/2024,7,a,p\n2,03/04/2024,7,a,q\n")
    columns = {"n": "key", "day": "%m/%d/%Y", "d.code": "category", "note": "ignore"}
    with opened(path, "y", columns=columns) as session:
        assert facts(session) == {
            "day": {"1": "20240102", "2": "20240304"},
            "code": {"1": "7", "2": "7"},
        }
        assert session.task.tables.values("note", *session.task.train.values()) == ["a", "a"]
        assert "ignored: as asked" in session.task.schema_text()
    with pytest.raises(GelogError, match="Did you mean category"):
        opened(path, "y", columns={"code": "categry"})
    with pytest.raises(GelogError, match="the key code repeats '7'"):
        opened(path, "y", columns=columns | {"n": "number", "d.code": "key"})


def test_codes_stay_text_and_slips_are_one_value(tmp_path):
    rows = [
        ["zip", "area", "gene", "y"],
        *[["007", "NA", "AA", "high"], ["12", "EU", "AA", "low"]] * 4,
    ]
    with opened(write_csv(tmp_path / "d.csv", [*rows, ["7", "EU", "Aa", "HIGH"]]), "y") as session:
        found = {name: set(values.values()) for name, values in facts(session).items()}
        assert found == {
            "zip": {"'007'", "12", "7"},
            "area": {"'NA'", "'EU'"},
            "gene": {"'AA'", "'Aa'"},
        }
        assert session.task.classes == ("high", "low")


def test_names_keep_clear_of_prolog_the_kb_and_each_other(write):
    path = write(
        "d.csv",
        "length,member,mine,a b,A-B,2x,%,Größe,write\n1,1,1,1,1,1,1,1,p\n2,2,2,2,2,2,2,2,q\n",
    )
    with opened(path, "write", kb=write("kb.pl", "mine(a, b).")) as session:
        assert list(facts(session)) == [
            *("has_length", "has_member", "has_mine", "a_b", "has_a_b"),
            *("column_2x", "column", "grosse"),
        ]
        assert session.task.tables.schema.predicate == "has_write"


def test_keys_and_links_are_inferred_and_ids_are_no_features(write, tmp_path):
    write(
        "db/people.csv",
        "id,manager_id,team,badge_id,left\n1,,red,5,yes\n2,1,red,5,no\n3,1,blue,6,no\n",
    )
    write("db/teams.csv", "name,floor\nred,1\nblue,2\n")
    write("db/visits.csv", "PeopleID,hours,left\n1.0,2,yes\n1.0,3,yes\n3.0,1,no\n")
    write("db/weather.csv", "rain\n1\n2\n")
    with opened(tmp_path / "db", "people.left") as session:
        assert kinds(session) == {
            "people.id": "key",
            "people.manager_id": "people",
            "people.team": "teams",
            "people.badge_id": "ignore",
            "people.left": "target",
            "teams.name": "key",
            "teams.floor": "number",
            "visits.PeopleID": "people",
            "visits.hours": "number",
            "visits.left": "ignore",  # the target, back through a link
        }
        assert facts(session)["visit_people"] == {"1": "1", "2": "1", "3": "3"}
        assert "No link leads from people to weather" in session.task.bias.notes[0]
        rows = {table.type for table in session.task.tables.schema.tables}
        modes = session.task.bias.body
        assert not [
            m for m in modes for mark, kind in zip(m.marks, m.types) if mark == "#" and kind in rows
        ]
    with pytest.raises(GelogError, match=r"--target people\.left or visits\.left"):
        opened(tmp_path / "db", "left")


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_database_declares_keys_and_links(tmp_path, connect):
    with contextlib.closing(connect(tmp_path / "d.db")) as connection:
        for statement in (
            "CREATE TABLE a (n INTEGER PRIMARY KEY, y TEXT)",
            "CREATE TABLE b (owner INTEGER REFERENCES a (n), x REAL)",
            "CREATE VIEW leak AS SELECT n, y AS z FROM a",
            "INSERT INTO a VALUES (1, 'p'), (2, 'q')",
            "INSERT INTO b VALUES (2, 0.1), (2, 0.5)",
        ):
            connection.execute(statement)
        connection.commit()
    with opened(tmp_path / "d.db", "y") as session:
        assert kinds(session) == {"a.n": "key", "a.y": "target", "b.owner": "a", "b.x": "number"}
        assert facts(session)["x"] == {"1": "0.1", "2": "0.5"}


@pytest.mark.parametrize("form", ["pandas.csv", "hours.csv", "xlsx", "duckdb"])
def test_durations_are_seconds(tmp_path, form):
    seconds = [1.5, -43_200, 400 * 86_400, *range(10)]
    spans, path = [datetime.timedelta(seconds=each) for each in seconds], tmp_path / f"d.{form}"
    frame = pd.DataFrame({"span": spans, "y": [*"pq" * 6, "p"]})
    if form == "pandas.csv":
        frame.to_csv(path, index=False)
    elif form == "hours.csv":
        texts = ["0:00:01.5", "-12:00:00", "9600:00:00", *(f"0:00:0{n}" for n in range(10))]
        frame.assign(span=texts).to_csv(path, index=False)
    elif form == "xlsx":
        with xlsxwriter.Workbook(path, {"default_date_format": "[h]:mm:ss"}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([frame.columns, *zip(spans, frame["y"])]):
                sheet.write_row(number, 0, row)
    else:
        with duckdb.connect(path) as connection:
            connection.from_df(frame).create("things")
    with opened(path, "y") as session:
        assert list(facts(session)["span"].values()) == list(map(str, seconds))


@pytest.mark.parametrize("dates", [3, 10, 17])
def test_a_column_of_dates_and_serial_numbers_is_refused(tmp_path, dates):
    days = [f"2024-01-{n + 1:02}" if n < dates else 45292 + n for n in range(20)]
    path = write_csv(tmp_path / "d.csv", [["day", "y"], *zip(days, "pq" * 10)])
    with pytest.raises(GelogError, match="serial number"):
        opened(path, "y")


def test_a_first_row_of_the_class_none_is_no_row_of_units(write):
    with opened(write("d.csv", "dose,y\n,none\n1,mild\n2,none\n"), "y") as session:
        assert [len(each) for each in session.task.train.values()] == [3]


@pytest.mark.parametrize(
    ("first", "last", "examples"),
    [
        (",m2,$", "Total:,435,4350", 30),
        ("a,1,10", "Total Oil,4,40", 32),
        ("Total,1,10", "Total,4,40", 32),
    ],
)
def test_an_amounts_unit_and_total_are_no_examples(write, first, last, examples):
    rows = "".join(f"n{n},{n},{n * 10}\n" for n in range(30))
    table = write("d.csv", f"name,area,price\n{first}\n{rows}{last}\n")
    with opened(table, "price") as session:
        assert [len(each.amounts) for each in session.task.train.values()] == [examples]
