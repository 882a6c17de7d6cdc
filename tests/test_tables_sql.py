"""SQL and Prolog give the same answer for any rule that the modes allow."""

import random

import pytest

from gelog.logic.language import Language
from gelog.logic.programs import Clause, Literal, Program
from gelog.model.judging import first_rules
from gelog.model.model import RuleSet
from gelog.model.sql import sql_rules
from tests.tables import facts, opened, write_csv


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("linked"), random.Random(1)

    def rows(count, *pools):
        return [[f"k{n}", *(draw.choice([*pool, ""]) for pool in pools)] for n in range(count)]

    keys, words = [f"k{n}" for n in range(22)], ["it's", "É", "a\\b", "7", "=x"]  # two keys dangle
    users = rows(20, keys, words, [0.1, 0.30000000000000004, -2, 1e22], "pq")
    write_csv(folder / "users.csv", [["user_id", "parent_id", "word", "x", "y"], *users])
    posts = rows(30, keys, ["2024-01-05", "2023-12-31"], ["yes", "no"])
    write_csv(folder / "posts.csv", [["post_id", "user_id", "day", "seen"], *posts])
    with opened(folder, "users.y") as session:
        yield session


def random_clause(draw, language, constants):
    head, body = Literal(language.target, (0,)), []
    for _ in range(draw.randrange(3, 40)):
        mode, types = draw.choice(language.body), language.scope(head, body).types
        args = []
        for mark, kind in zip(mode.marks, mode.types):
            known = [variable for variable, own in types.items() if own == kind]
            fresh = [1 + len(body)] * (mark == "-" or not known)
            args.append(draw.choice(constants[kind] if mark == "#" else known + fresh))
        longer = [*body, Literal(mode.predicate, tuple(args), mode.negated)]
        if len(longer) < 6 and language.allows(Clause(head, tuple(longer))):
            body = longer
    return Clause(head, tuple(body))


def test_random_rules_agree(session):
    task, draw = session.task, random.Random(0)
    (examples,), rows = task.train.values(), task.tables.train
    language = Language(task.bias.heads[0], tuple(task.bias.body), task.bias.limits)
    constants = {name: sorted(set(values.values())) for name, values in facts(session).items()}
    telling = 0
    for _ in range(120):
        clauses = [random_clause(draw, language, constants) for _ in range(2)]
        rules = RuleSet(language.target, Program(tuple(clauses)), [])
        proved = first_rules(session.prolog, rules, examples, 10**6).tolist()
        assert sql_rules(rows.dataset, clauses)[rows.positions(examples)].tolist() == proved, (
            clauses
        )
        telling += len(set(proved)) > 1
    assert telling > 60
