"""Helpers for the tests of tables."""

import contextlib
import csv
import io
from pathlib import Path

import duckdb

from gelog.config import load_settings
from gelog.logic.terms import unquote
from gelog.prolog.process import Process
from gelog.runs.run import Options, start
from gelog.session import Session
from tests.conftest import swipl


def write_csv(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def settings_for(source, target, **task):
    named = {f"task.{key}": value for key, value in task.items()}
    return load_settings(source, {"task.target": target, **named})


def opened(source, target, **task):
    return Session(settings_for(source, target, **task))


def learn(source, target, out, **task):
    return start(settings_for(source, target, **task), out, "run", Options(Process(), 1))


def facts(session):
    """Each predicate's facts, as Prolog holds them."""
    (examples,) = session.task.train.values()
    session.admit(examples)
    found = {}
    for predicate in session.task.tables.schema.predicates():
        cells = session.prolog.all_facts(predicate)
        found[predicate.name] = dict(zip(cells[::2], cells[1::2]))
    return found


def kinds(session):
    tables = session.task.tables.schema.tables
    return {f"{t.name}.{c.name}": c.link or c.kind for t in tables for c in t.columns}


def by_sql(query, tables, **options):
    """The answers and rule numbers of an exported query, on CSV files as DuckDB reads them."""
    with contextlib.closing(duckdb.connect()) as connection:
        for name, path in tables.items():
            connection.read_csv(str(path), header=True, **options).create(f'"{name}"')
        return [row[1:] for row in connection.execute(query).fetchall()]


def by_swipl(predicate, keys, facts: Path, rules: Path):
    setup = f"consult('{facts}'), set_stream(user_output, encoding(utf8))"
    goal = f"forall(member(K, [{','.join(keys)}]), ({predicate}(K, C), writeq(C), nl))"
    return [unquote(line) for line in swipl(f"{setup}, {goal}", rules).splitlines()]
