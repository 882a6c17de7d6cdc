"""Links of every kind, lookup tables, and related rows as of a date."""

import contextlib
import datetime
import random
import sqlite3

import pytest

from gelog.errors import GelogError
from tests.tables import facts, kinds, opened, write_csv


def test_every_link_that_a_database_enforces_is_found(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "d.db")) as connection:
        connection.executescript("""
            PRAGMA foreign_keys = ON;
            CREATE TABLE people (code TEXT COLLATE NOCASE PRIMARY KEY, email TEXT UNIQUE, y TEXT);
            CREATE TABLE stock (shop INT, sku INT, price REAL, PRIMARY KEY (sku, shop));
            CREATE TABLE mails (sender TEXT REFERENCES people (email));
            CREATE TABLE sales (buyer TEXT REFERENCES people, place INT, item INT,
                                FOREIGN KEY (item, place) REFERENCES stock);
            INSERT INTO people VALUES ('AB', 'a@x', 'p'), ('CD', 'c@x', 'q'), ('EF', NULL, 'q');
            INSERT INTO stock VALUES (1, 2, 0.5), (2, 1, 0.7);
            INSERT INTO mails VALUES ('c@x'), (NULL), ('a@x');
            INSERT INTO sales VALUES ('ab', 2, 1), ('CD', 1, 2), ('cD', 1, NULL);
        """)
    with opened(tmp_path / "d.db", "y") as session:
        found = facts(session)
    assert found["mail_sender"] == {"1": "'CD'", "3": "'AB'"}
    assert found["sale_buyer"] == {"1": "'AB'", "2": "'CD'", "3": "'CD'"}
    assert found["sale_stock"] == {"1": "2", "2": "1"}


@pytest.mark.parametrize(
    "columns", [{}, pytest.param({"sales.shop+week": "-> weather"}, marks=pytest.mark.slow)]
)
def test_files_link_by_several_columns_and_by_padded_keys(write, tmp_path, columns):
    write("db/sales.csv", "id,shop,week,y\n1,a,1,p\n2,a,2,q\n30,b,1,q\n")
    write("db/weather.csv", "week,shop,rain\n1,b,5\n2,a,6\n1,a,7\n")
    write("db/refunds.csv", "sale_id\n01\n30\n")
    with opened(tmp_path / "db", "y", columns=columns) as session:
        assert facts(session)["sale_weather"] == {"1": "3", "2": "2", "30": "1"}
        assert facts(session)["refund_sale"] == {"1": "1", "2": "30"}
        assert "in any padding with zeros" in session.task.bias.notes[0]


def test_a_lookup_table_hides_no_column_and_leads_to_no_other_example(tmp_path):
    parcels = [[f"S{n % 4}", "pq"[n % 2]] for n in range(8)]
    write_csv(tmp_path / "db/parcels.csv", [["shipper", "late"], *parcels])
    write_csv(
        tmp_path / "db/shippers.csv", [["shipper", "vans"], *([f"S{n}", n] for n in range(4))]
    )
    with opened(tmp_path / "db", "late") as session:
        assert kinds(session)["parcels.shipper"] == "shippers"
        assert facts(session)["shipper"]["2"] == "'S1'"
        modes = {(mode.predicate.name, mode.marks) for mode in session.task.bias.body}
    assert {("shipper", "+#"), ("parcel_shipper", "+-")} <= modes
    assert ("parcel_shipper", "-+") not in modes


def day(number):
    return datetime.date(2020, 1, 1) + datetime.timedelta(number)


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """Loans share accounts, so two of them see different parts of one history."""
    folder, draw = tmp_path_factory.mktemp("bank"), random.Random(0)
    loans = [[n, draw.randrange(6), day(draw.randrange(9)), "pq"[n % 2]] for n in range(14)]
    loans[3][2] = ""
    calls = [[n, draw.randrange(14), f"{day(draw.randrange(9))} 15:00"] for n in range(30)]
    payments = [[draw.randrange(6), day(draw.randrange(9)), 100 + 2 * n] for n in range(30)]
    payments[0][1] = ""
    write_csv(folder / "loans.csv", [["id", "account_id", "granted", "bad"], *loans])
    write_csv(folder / "accounts.csv", [["id", "branch"], *([n, "ab"[n % 2]] for n in range(6))])
    write_csv(folder / "calls.csv", [["id", "loan_id", "at"], *calls])
    write_csv(folder / "payments.csv", [["account_id", "day", "paid"], *payments])
    return folder, loans, calls, payments


def test_a_row_sees_just_the_related_rows_up_to_its_date(bank):
    folder, loans, calls, payments = bank
    with opened(folder, "bad", as_of="granted") as session:
        found = facts(session)
    for loan, account, granted, _ in loans:
        own = [
            row
            for row, other in found["payment_account"].items()
            if other == found["loan_account"][str(loan)]
        ]
        assert [int(found["paid"][row]) for row in own] == [
            paid
            for owner, on, paid in payments
            if owner == account and on and granted and on <= granted
        ]
        assert [int(row) for row, other in found["call_loan"].items() if other == str(loan)] == [
            call
            for call, owner, at in calls
            if owner == loan and granted and at[:10] <= str(granted)
        ]


@pytest.mark.slow
def test_a_task_that_may_need_a_date_is_pointed_out(bank):
    with opened(bank[0], "bad") as session:
        assert "--set 'task.as_of=granted'" in "\n".join(session.task.bias.notes)
    with pytest.raises(GelogError, match=r"names accounts\.branch, which is read as neither"):
        opened(bank[0], "bad", as_of="branch")


@pytest.mark.slow
def test_of_two_dates_the_user_names_one_and_the_other_is_hidden_until_it_has_passed(
    write, tmp_path
):
    write("db/loans.csv", "id,granted,bad\n1,2020-02-01,p\n2,2020-04-01,q\n")
    write("db/claims.csv", "loan_id,made,paid\n1,2020-01-01,2020-03-01\n2,2020-01-01,2020-03-01\n")
    with pytest.raises(GelogError, match="claims has the dates made, paid"):
        opened(tmp_path / "db", "bad", as_of="granted")
    with opened(tmp_path / "db", "bad", as_of=["granted", "claims.made"]) as session:
        assert (len(facts(session)["made"]), facts(session)["paid"]) == (2, {"2": "20200301"})


@pytest.mark.slow
def test_folds_that_are_grouped_by_a_link_keep_the_link_and_not_its_values(tmp_path, gelog):
    loans = [[f"c{n % 20}", "yes" if n % 2 else "no"] for n in range(200)]
    write_csv(tmp_path / "db/loans.csv", [["customer_id", "bad"], *loans])
    customers = [[f"c{n}", n % 2 * 50 + n] for n in range(20)]
    write_csv(tmp_path / "db/customers.csv", [["id", "debt"], *customers])
    text = gelog("cv", "db", "--target", "bad", "--folds", 2, "--group", "customer_id")
    assert float(text.splitlines()[-2].split()[-2]) > 0.9  # the mean AUC


def test_a_related_table_with_no_rows_is_pointed_out(write, tmp_path, caplog):
    write("t/people.csv", "id,age,y\np1,30,a\np2,40,b\n")
    visits = write("t/visits.csv", "people_id,hours\n")
    with opened(tmp_path / "t", "y") as session:
        assert session.task.bias.notes == [f"{visits} has no rows, so rules cannot use it."]
    write("new/people.csv", "id,age,y\np3,30,a\n")
    empty = write("new/visits.csv", visits.read_text())
    visits.write_text("people_id,hours\np1,2\np1,3\n")
    with opened(tmp_path / "t", "y", test=empty.parent):
        assert caplog.messages == [f"Note: {empty} has no rows, so the rules see none."]
