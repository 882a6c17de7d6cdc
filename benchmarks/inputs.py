"""The tasks of `benchmarks.scale`, in every form that gelog reads."""

import contextlib
import re
import sqlite3

import pandas as pd

from benchmarks.scale import write_table, write_trains


def trains(folder, count, seed):
    return write_trains(folder, count, seed)[0]


def table(path, count, seed):
    """The table in the format of the path's suffix, and as CSV beside it."""
    plain = path.with_suffix(".csv")
    if not plain.exists():
        write_table(path.with_suffix(""), count, seed)[0].rename(plain)
    if path.suffix == ".sqlite":
        with contextlib.closing(sqlite3.connect(path)) as database:
            pd.read_csv(plain).to_sql("loans", database, index=False)
    elif path.suffix == ".xlsx":
        pd.read_csv(plain).to_excel(path, index=False)
    elif path.suffix == ".parquet":
        import duckdb

        duckdb.read_csv(plain).write_parquet(str(path))
    return path


def first_positive(examples):
    return re.search(r"(?m)^pos\((.*)\)\.", examples.read_text())[1]
