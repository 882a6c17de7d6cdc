"""What a column is taken for, and the values that its cells then have."""

import time

import pandas as pd
import pytest
import xlsxwriter

from gelog.clock import Clock, Stopped
from gelog.errors import GelogError
from gelog.files import csv_text
from gelog.task.tables.database import Database
from gelog.task.tables.files import Opener
from tests.tables import facts, kinds, opened, write_csv

ROWS = 120


def repeated(*cells):
    return [cells[number % len(cells)] for number in range(ROWS)]


def mostly(usual, rare):
    return repeated(*[usual] * 9, rare)


# Each column's cells, its kind, and the values of its first cells.
COLUMNS = {
    "half": (
        repeated("2024-01-01 11:30:00 PM", "2024-01-01 12:30 am", "2024-01-01T12:05:00.5"),
        "date",
        ["20240101233000", "20240101003000", "20240101120500"],
    ),
    "american": (
        repeated("1/31/2024 1:05 PM", "2/1/2024"),
        "date",
        ["20240131130500", "20240201000000"],
    ),
    "zoned": (
        repeated("2024-01-01T22:00:00-05:00", "2024-01-01 22:00Z", "2024-01-01 3:00 PM +0530"),
        "date",
        ["20240102030000", "20240101220000", "20240101093000"],
    ),
    "born": (
        repeated("15/03/50", "15/03/98", "15/03/04"),
        "date",
        ["19500315", "19980315", "20040315"],
    ),
    "due": (repeated("15/03/24", "15/03/41"), "date", ["20240315", "20410315"]),
    "nanos": (
        repeated(1700000000000000001, 1700000000000000002),
        "number",
        ["1700000000000000001", "1700000000000000002"],
    ),
    "len": ([f"{347 + 13 * (n % 99):04}" for n in range(ROWS)], "number", ["347", "360"]),
    "zip": ([f"{347 + 13 * (n % 20):05}" for n in range(ROWS)], "category", ["'00347'"]),
    "plan_id": (repeated("plus", "basic", "gold"), "category", ["plus", "basic"]),
    "shop_id": (repeated(3, 1, 2), "category", ["3", "1"]),
    "visit_id": ([n // 2 for n in range(ROWS)], "ignore", []),
    "customer_number": ([1000 + n for n in range(ROWS)], "key", []),
    "invoice_no": ([7 * n for n in range(ROWS)], "ignore", []),
    "x": (list(range(ROWS)), "number", ["0", "1"]),
    "word": (mostly("Gold", "GOLD"), "category", ["'Gold'"] * 10),
    "genotype": (mostly("AaBb", "aabb"), "category", ["'AaBb'"] * 9 + ["aabb"]),
    "homozygous": (mostly("AABB", "aabb"), "category", ["'AABB'"] * 9 + ["aabb"]),
    "gaps": (repeated("n/a", "Null", "NULL", "some"), "category", ["'Null'", "some"]),
    "doors": (repeated(2, 3, 4, "more"), "category", ["2", "3", "4", "more"]),
    "rate": (mostly("Mbps", "MBps"), "category", ["'Mbps'"] * 9 + ["'MBps'"]),
    "y": (repeated(*["AaBb"] * 8, "aabb", "other"), "target", []),
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    rows = [list(COLUMNS), *zip(*(cells for cells, _, _ in COLUMNS.values()))]
    with opened(write_csv(tmp_path_factory.mktemp("kinds") / "d.csv", rows), "y") as session:
        yield session


@pytest.fixture(scope="module")
def values(session):
    return facts(session)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_has_its_kind_and_values(session, values, name):
    _, kind, expected = COLUMNS[name]
    assert kinds(session)[f"d.{name}"] == kind
    assert list(values.get(name, {}).values())[: len(expected)] == expected


def test_classes_that_differ_by_case_in_a_code_stay_apart(session):
    assert session.task.classes == ("AaBb", "aabb", "other")


@pytest.mark.parametrize(
    "note",
    [
        "GOLD is read as Gold",
        "'more' is no number",
        "AaBb and aabb count as different values",
        "visit_id (an identifier), invoice_no (it only counts the rows), customer_number (the key",
        "In len of d, digits padded with zeros are read as numbers",
        "In born of d, years of two digits are read as 1927 to 2026",
    ],
)
def test_every_guess_is_shown(session, note):
    assert note in "\n".join(session.task.bias.notes)


@pytest.mark.slow
def test_a_count_of_the_rows_is_the_key_whatever_its_name(tmp_path):
    rows = [[n % 7, 500 - n, "pq"[n > 9]] for n in range(20)]
    path = write_csv(tmp_path / "d.csv", [["size", "patient", "y"], *rows, ["Total", "", ""]])
    with opened(path, "y") as session:
        assert kinds(session)["d.patient"] == "key"
        assert "Row 21 of d holds totals" in session.task.bias.notes[0]


@pytest.mark.slow
def test_years_that_fill_a_century_are_asked_about(tmp_path):
    rows = [[f"15/03/{year:02}", "pq"[year % 2]] for year in range(0, 100, 5)]
    path = write_csv(tmp_path / "d.csv", [["born", "y"], *rows])
    with pytest.raises(GelogError, match="years in born have two digits"):
        opened(path, "y")
    with opened(path, "y", columns={"born": "%d/%m/%y from 1920"}) as session:
        assert list(facts(session)["born"].values())[3:5] == ["20150315", "19200315"]


@pytest.mark.slow
def test_a_point_between_semicolons_is_asked_about(write):
    path = write("d.csv", "A title\nkg;y\n1.200;Turkey\n3;turkey\n5;turkey\n")
    with pytest.raises(GelogError, match=r"the point of 1\.200 may mark thousands or decimals"):
        opened(path, "y")
    with opened(path, "y", columns={"kg": "1.234,5", "y": "code"}) as session:
        assert facts(session)["kg"]["1"] == "1200"
        assert session.task.classes == ("Turkey", "turkey")
        assert "The header of d is line 2" in session.task.bias.notes[0]


def test_a_far_cell_in_a_sheet_costs_nothing(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "d.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "x", "y"], [8, 5, "p"], [9, 7, "q"]]):
            sheet.write_row(number + 2, 1, row)
        sheet.write("XFD1048576", "a note")  # the whole rectangle would take 500 GB
    with opened(path, "y") as session:
        assert facts(session)["x"] == {"8": "5", "9": "7"}


def test_an_interrupt_is_heard_while_a_workbook_is_read(tmp_path, monkeypatch):
    pd.DataFrame({"x": [1]}).to_excel(path := tmp_path / "d.xlsx")
    clock = Clock()
    monkeypatch.setattr(
        "gelog.task.tables.workbooks._packed", lambda _: (clock.interrupt(), time.sleep(60))
    )
    with Database(clock) as database, pytest.raises(Stopped):
        Opener(database, ["x"]).open(path)


def test_only_numbers_may_begin_with_a_sign_in_a_spreadsheet():
    written = csv_text([["+1-555-1039", "-2+3", "-1e-3", "+7", "-", "--1", "-1.2.3", "=1"]])
    assert written == "'+1-555-1039,'-2+3,-1e-3,+7,-,'--1,'-1.2.3,'=1\n"
