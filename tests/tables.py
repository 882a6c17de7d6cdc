"""Helpers for the tests of tables."""

import contextlib
import csv
import io
from pathlib import Path

import duckdb

from gelog.config import load_settings
from gelog.logic.programs import Clause, Literal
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
    schema = session.task.tables.schema
    for predicate in filter(schema.open_predicates().__contains__, schema.predicates()):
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
        return [row[1:3] for row in connection.execute(query).fetchall()]


def by_swipl(predicate, keys, facts: Path, rules: Path):
    setup = f"consult('{facts}'), set_stream(user_output, encoding(utf8))"
    goal = f"forall(member(K, [{','.join(keys)}]), ({predicate}(K, C), writeq(C), nl))"
    return [unquote(line) for line in swipl(f"{setup}, {goal}", rules).splitlines()]


def constants_by_type(session, language):
    constants = {name: sorted(set(own.values())) for name, own in facts(session).items()}
    for mode in language.comparisons:
        constants.setdefault(mode.types[0], [c for (c,) in language.constants[mode]])
    return constants


def random_clause(draw, language, constants, longest=5):
    head = Literal(language.target, tuple(range(language.target.arity)))
    while True:
        body = []
        for _ in range(draw.randrange(3, 60)):
            mode, types = draw.choice(language.body), language.scope(head, body).types
            args = []
            for mark, kind in zip(mode.marks, mode.types):
                options = [variable for variable, own in types.items() if own == kind]
                if mark == "-" or not options:
                    options.append(2 + len(body))
                args.append(draw.choice(constants[kind] if mark == "#" else options))
            negated = mode.negated or (language.may_negate(mode.predicate) and draw.random() < 0.4)
            longer = [*body, Literal(mode.predicate, tuple(args), negated)]
            scope = language.scope(head, body)
            if len(longer) <= longest and language.enter(scope, longer[-1]):
                body = longer
        if body and language.allows(Clause(head, tuple(body))):
            return Clause(head, tuple(body))
