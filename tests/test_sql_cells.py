"""Every database reads a cell as gelog does, or stops with an error that names its column."""

from math import inf

import pytest

from gelog.model.sql.dialects import DUCKDB
from gelog.model.sql.portable import CONSTANTS
from gelog.task.tables.cells import COMMA, POINT
from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column
from tests.databases import Refused, database  # noqa: F401


def number(**reading):
    return Column("c", "number", **reading)


def date(**reading):
    return Column("c", "date", **reading)


def category(**reading):
    return Column("c", "category", **reading)


BLANK = dict.fromkeys([None, "", " ? ", "N/A", "--", "NaN", "#DIV/0!"])
READINGS = [
    (number(), {" 1.5\u00a0": 1.5, "-2e3": -2000, ".5": 0.5, "+7": 7, **BLANK}, ["12abc", "1.2.3"]),
    (
        number(notation=POINT, unit="$"),
        {"$1,234.50": 1234.5, "($12)": -12, "−$ 3": -3, "1 000": 1000, "0.25": 0.25},
        ["12 kg", "1,23,4.5"],
    ),
    (number(notation=COMMA), {"1.234,5": 1234.5, "2,500": 2.5, "1.000.000": 1e6}, ["1,2,3"]),
    (number(notation=POINT, unit="%"), {"45%": 45, "0.5 %": 0.5, "12": 12, "": None}, ["0.45"]),
    (number(), {"inf": inf, "-Infinity": -inf, "1e-999": 0, "5e-324": 5e-324, "1e999": inf}, []),
    (number(notation="whole"), {"9007199254740993": 2**53 + 1, "-4": -4}, ["x"]),
    (
        number(notation="duration"),
        {"26:30:00": 95400, "1 day, 2:00:00.5": 93600.5, "-1 days +23:00:00": -3600}
        | {"-0:01:30": -90, "2 days": 172800},
        ["90"],
    ),
    (
        date(),
        {"2024-01-05": 20240105, "2024/1/5 23:59": 20240105, **BLANK},
        ["45292", "2023-02-29"],
    ),
    (
        date(timed=True),
        {"2024-01-05T07:08:09.5+02:00": 20240105070809, "2024-01-05 10:30-05:00": 20240105103000},
        ["2024-13-05"],
    ),
    (
        date(notation="%m/%d/%Y", timed=True),
        {"1/5/2024 11:30 PM": 20240105233000, "01/05/2024 12:05:09 am": 20240105000509}
        | {"2024-02-03": 20240203000000},
        ["1/5/24"],
    ),
    (date(notation="%d.%m.%y", century=1930), {"5.1.55": 19550105, "5.1.29": 20290105}, []),
    (
        date(notation="%b %d, %Y"),
        {"Oct 5, 2024": 20241005, "2024-01-05": 20240105},
        ["Xyz 5, 2024"],
    ),
    (date(notation="%d %B %Y"), {"5 August 2024": 20240805, "15 May 1999": 19990515}, []),
    (date(notation="%Y%m%d"), {"20240105": 20240105}, ["2024"]),
    (date(notation="%Y-%m"), {"2024-03": 20240301}, []),
    (
        date(zone="UTC", timed=True),
        {"2024-01-01T01:00:00+05:30": 20231231193000, "2024-01-01 23:00-02": 20240102010000}
        | {"2024-01-01T01:00:00Z": 20240101010000},
        ["2024-01-01 01:00:00"],
    ),
    (
        category(seen=("gold", "Été", "it's"), slips={"gold.": "gold"}),
        {"GOLD": "gold", "gold.": "gold", "ÉTÉ": "Été", " it's": "it's", "new": "new", "NA": None},
        [],
    ),
    (category(notation="codes"), {"NA": "NA", "?": None, "7.0": "7.0"}, []),
    (category(notation="whole"), {"7.0": "7", "-70.00": "-70", "70": "70", "7.05": "7.05"}, []),
    (category(notation="yes/no"), {"TRUE": "yes", "0": "no", "maybe": "maybe"}, []),
    (
        Column("c", "text", seen=("café", "late")),
        {"Late—CAFÉ's (2x)_½!": {"late", "café"}, "later": set(), "": set(), None: set()},
        [],
    ),
]


# Of the cells above, those that only DuckDB reads.
UNPLAIN = {"$1,234.50", "($12)", "−$ 3", "1 000", "1.234,5", "2,500", "1.000.000", "45%", "0.5 %"}
UNPLAIN |= {"2024/1/5 23:59", "1/5/2024 11:30 PM", "01/05/2024 12:05:09 am", "5.1.55", "5.1.29"}
UNPLAIN |= {"Oct 5, 2024", "5 August 2024", "15 May 1999", "2024-03"}


def read(database, column, cells, kind="TEXT"):  # noqa: F811
    database.load("given", ["c"], [[cell] for cell in cells], {"c": kind})
    texts = database.dialect.constants([column])
    fields = ", ".join(["0 AS zero", *(f"{literal(b)} AS {a}" for a, b in texts.items())])
    value = database.dialect.value(column, "given.c")
    rows = database.query(f"WITH {CONSTANTS} AS (SELECT {fields}) SELECT 0, {value} FROM given")
    if column.kind == "text":
        return [set(column.seen) & set((text or "").split()) for _, text in rows]
    if column.kind == "category":
        return [text for _, text in rows]
    return [text and (int(text) if text.isdigit() else float(text)) for _, text in rows]


@pytest.mark.parametrize(("column", "values", "refused"), READINGS)
def test_text_is_read_in_the_columns_notation(database, column, values, refused):  # noqa: F811
    if database.dialect.cannot_read(column):
        assert column.notation == "duration" and database.dialect is not DUCKDB
        return
    if database.dialect is not DUCKDB:
        refused = [*refused, *(UNPLAIN & set(values))]
        values = {cell: value for cell, value in values.items() if cell not in UNPLAIN}
    assert not values or read(database, column, values) == list(values.values())
    for cell in refused:
        with pytest.raises(Refused, match="c holds a cell"):
            read(database, column, [cell])


def test_typed_cells_need_no_notation(database):  # noqa: F811
    long = 0.30000000000000004
    assert read(database, number(notation=COMMA), [1.125], "DOUBLE PRECISION") == [1.125]
    assert read(database, number(), [long, None], "DOUBLE PRECISION") == [long, None]
    assert read(database, date(notation="%d/%m/%Y"), ["2024-01-05"], "DATE") == [20240105]
    assert read(database, category(notation="yes/no"), ["true"], "BOOLEAN") == ["yes"]
