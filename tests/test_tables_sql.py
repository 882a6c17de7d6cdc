"""Prolog and the SQL of each database give the same answer for any model that the modes allow."""

import random
from dataclasses import replace

import pytest

from gelog.logic.helpers import helper, mode_of
from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate, Program, helpers_in, member_of
from gelog.model.contributions import by_prolog, by_sql
from gelog.model.estimates import by_sum
from gelog.model.expressible import in_sql
from gelog.model.judging import first_rules
from gelog.model.model import Model, Points, RuleSet
from gelog.model.plain_rules import plain_rules
from gelog.model.sql import model_sql, sql_rules
from gelog.task.tables.schema import ABOVE
from tests.databases import database  # noqa: F401
from tests.tables import (
    constants_by_type,
    learn,
    opened,
    random_clause,
    read_rows,
    write_csv,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("linked"), random.Random(1)

    def rows(count, *pools):
        return [[f"k{n}", *(draw.choice([*pool, ""]) for pool in pools)] for n in range(count)]

    keys, words = [f"k{n}" for n in range(22)], ["it's", "É", "a\\b", "7", "=x"]  # two keys dangle
    users = rows(20, keys, words, [0.1, 0.30000000000000004, -2, 1e22])
    users = [[*row, draw.choice("pqr")] for row in users]
    write_csv(folder / "users.csv", [["user_id", "parent_id", "word", "x", "y"], *users])
    posts = rows(40, keys, ["2024-01-05", "2023-12-31"], ["yes", "no"], [0.1, 0.2, -0.3, 2])
    write_csv(folder / "posts.csv", [["post_id", "user_id", "day", "seen", "score"], *posts])
    return folder


@pytest.fixture(scope="module")
def session(folder):
    with opened(folder, "users.y") as session:
        yield session


class Generator:
    """Random clauses with aggregates, sets, comparisons of columns, and helpers of two clauses."""

    def __init__(self, session):
        task, self.draw = session.task, random.Random(0)
        (self.examples,) = task.train.values()
        language, _ = session.language(task.bias, task.bias.heads[0], self.examples)
        self.constants = constants_by_type(session, language)
        more = [Mode(member_of(2), "+##", ("word",) * 3), Mode(ABOVE, "++", ("score", "x"))]
        limits = replace(language.limits, negated_invention=True)
        self.language = replace(language, body=(*language.body, *more * 4), limits=limits)
        for marks, types in [("+", ("post",)), ("+-", ("user", "post")), ("+", ("user",))]:
            head = Mode(Predicate("new", len(marks)), marks, types)
            inner = self.language.with_head(head)
            mode = mode_of(helper(head, [self.clause(inner, 2), self.clause(inner, 3)]))
            modes = (*self.language.body, mode, mode, mode)  # likelier than other modes
            self.language = replace(self.language, body=modes)

    def clause(self, language, longest=5):
        return random_clause(self.draw, language, self.constants, longest)

    def rule_set(self, label, weighted):
        clauses = [self.clause(self.language) for _ in range(3)]
        rules = RuleSet.of(Program(tuple(clauses)), self.language, label, ())
        points = [self._points(clause) for clause in clauses] if weighted else []
        return RuleSet(rules.target, rules.program, rules.names, False, label, points, 0.1)

    def _points(self, clause):
        single = [
            each.args[1]
            for each in clause.body
            if not each.negated and each.args[0] == 0
            if each.predicate.aggregate or each.predicate.name == "x"
        ]
        weight = self.draw.choice([0.1, -0.1, 0.2, 1.25])
        return Points(weight, single[0], 0.3) if single else Points(weight)


@pytest.fixture(scope="module")
def generator(session):
    return Generator(session)


@pytest.mark.parametrize(
    ("body", "plain"),
    [
        ("post_user(P, U), score(P, S), x(U, X), X >= S", True),
        ("word(U, W), \\+ memberchk(W, [+, 7, 'É'])", True),
        ("post_user(P, U), post_user(Q, U), P \\= Q", False),
        ("post_user(k1, U)", False),
        ("word(U, W), W > 3", False),
        ("word(U, '7')", False),
        ("word(U, W), memberchk(W, [a|_])", False),
        ("x(U, 2.0)", False),
        ("X > 1, x(U, X)", False),
        ("score(U, _)", False),
    ],
)
def test_sql_takes_only_the_rules_that_mean_the_same_to_it(session, body, plain):
    rule = session.prolog.parse(f"y(U, p) :- {body}")
    assert (plain_rules([rule], session.task.tables.schema, 2) is not None) == plain


def test_random_rules_agree(session, generator):
    rows, examples, telling, seen = session.task.tables.train, generator.examples, 0, set()
    for _ in range(30):
        rules = generator.rule_set("p", weighted=False)
        clauses = list(rules.program.clauses)
        assert in_sql(clauses, session.task.tables.schema), clauses
        proved = first_rules(session.prolog, rules, examples, 10**6).tolist()
        assert sql_rules(rows.dataset, clauses)[rows.positions(examples)].tolist() == proved, (
            clauses
        )
        telling += len(set(proved)) > 1
        for call in (each for clause in clauses for each in clause.body):
            kind = (
                "aggregate" if call.predicate.aggregate else call.predicate.name.partition("_")[0]
            )
            seen.add((kind, call.predicate.arity, call.negated))
    assert telling > 20
    assert seen >= {("aggregate", 2, False), ("memberchk", 3, True), ("memberchk", 3, False)}
    assert seen >= {("helper", arity, negated) for arity in (1, 2) for negated in (False, True)}


@pytest.mark.parametrize("link", [None, "logistic", "identity"])
def test_random_models_agree_in_each_database(session, generator, folder, database, link):  # noqa: F811
    database.load_folder(folder)
    schema, examples = session.task.tables.schema, generator.examples
    generator.draw.seed(1)
    for _ in range(2):
        labels, default = ([None], None) if link == "identity" else (["p", "q"], "r")
        rule_sets = [generator.rule_set(label, bool(link)) for label in labels]
        model = Model(rule_sets, default, schema=schema, link=link)
        clauses = [rule.clause for rule in model.rules()]
        assert model.is_sql and helpers_in(clauses)
        keys, answers, numbers, *shares = zip(*database.query(model_sql(model, database.dialect)))
        assert list(keys) == examples.args[:, 0].tolist()
        if not link:
            whole = RuleSet(examples.predicate, Program(tuple(clauses)), [])
            proved = first_rules(session.prolog, whole, examples, 10**6).tolist()
            assert list(map(int, numbers)) == proved
            assert list(answers) == ["rpppqqq"[number] for number in proved]
            continue
        dataset = session.task.tables.train.dataset
        for points in (by_prolog(session.prolog, model, examples), by_sql(dataset, model)):
            found = by_sum(model, examples.predicate, points, "pqr")
            assert list(map(int, numbers)) == found.rules.tolist()
            if link == "identity":
                assert list(map(float, answers)) == found.amounts.tolist()
            else:
                assert list(answers) == ["pqr"[label] for label in found.labels]
                stated = shares[len(shares) - 6 + schema.classes.index("q")]
                assert list(map(float, stated)) == pytest.approx(found.probabilities[:, 1])


@pytest.fixture(scope="module")
def loans(tmp_path_factory):
    """A run in which a loan is bad if its note says so, or its account was late twice before it."""
    folder, draw = tmp_path_factory.mktemp("loans"), random.Random(0)

    def day():
        return draw.randrange(1, 13), draw.randrange(1, 29)

    events = [(draw.randrange(120), day(), draw.choice(["late", "paid"])) for _ in range(800)]
    rows = []
    for number in range(300):
        account, when = draw.randrange(120), day()
        late = sum(a == account and d <= when and kind == "late" for a, d, kind in events)
        note = draw.sample(
            ["Déjà", "vu,", "new", "car", "for", "the", "house", "old", "a", "boat"], 4
        )
        bad = "yes" if late > 1 or "Déjà" in note else "no"
        rows.append(
            [f"l{number}", f"a{account}", "2024-{:02}-{:02}".format(*when), " ".join(note), bad]
        )
    write_csv(folder / "db/loans.csv", [["loan_id", "account_id", "granted", "note", "bad"], *rows])
    write_csv(folder / "db/accounts.csv", [["account_id"], *([f"a{n}"] for n in range(120))])
    dated = [[f"a{a}", "2024-{:02}-{:02}".format(*d), kind] for a, d, kind in events]
    write_csv(folder / "db/events.csv", [["account_id", "day", "kind"], *dated])
    learn(folder / "db", "loans.bad", folder / "run", as_of="granted")
    return folder


@pytest.mark.slow
def test_a_runs_own_queries_give_the_labels(loans, database):  # noqa: F811
    database.load_folder(loans / "db")
    rows = database.query((loans / "run" / database.dialect.file).read_text(encoding="utf-8"))
    truth = read_rows((loans / "db/loans.csv").read_text(encoding="utf-8"))
    assert [row[:2] for row in rows] == [[row["loan_id"], row["bad"]] for row in truth]


@pytest.mark.slow
def test_the_answers_for_a_table_with_no_key_can_be_told_apart(tmp_path, database):  # noqa: F811
    """Rows of very different lengths are those that PostgreSQL stores out of order."""
    draw = random.Random(0)
    rows = [[x, "-" * draw.choice([1, 1500])] for x in draw.choices(range(100), k=200)]
    table = [["x", "y"], *([x, "high" if x > 60 else "low"] for x, _ in rows)]
    learn(write_csv(tmp_path / "t.csv", table), "y", tmp_path / "run")
    database.load("t", ["x", "given"], rows)
    answers = database.query((tmp_path / "run" / database.dialect.file).read_text())
    xs = [x for x, _ in rows] if database.dialect.keeps_order else [int(a[-2]) for a in answers]
    assert sorted(xs) == sorted(x for x, _ in rows)
    assert [answer[1] for answer in answers] == ["high" if x > 60 else "low" for x in xs]
