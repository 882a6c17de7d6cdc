"""Each real database answers as `predict` does, or stops with an error that names a column."""

import random
import unicodedata

import pytest
from msgspec.structs import replace

from gelog.logic.programs import Program
from gelog.model.model import Model, Points, RuleSet
from gelog.model.plain_rules import plain_rules
from gelog.model.predicting import predict
from gelog.model.sql import model_sql
from gelog.model.sql.databases import POSTGRESQL, SQLITE
from tests.databases import Refused, database, postgresql  # noqa: F401
from tests.tables import learn, opened, write_csv

WORDS = [
    "σπασμένο",
    "οδός",
    "istanbul",
    "ılık",
    "खराब",
    "ज़रूर",
    "acme",
    "café",
    "тест",
    "நல்லா",
    "日本",
]
GAPS = [" ", "™ ", "। ", "\u3000", "\u2003", "—", "©", "、", "؟", "_", "😀", "½", "\u20dd ", "x"]
PLANS = ["gold", "Été", "Ωμέγα", "Istanbul"]
NUMBERS = [
    "inf",
    "-Infinity",
    "1e308",
    "-1.7e308",
    "1e999",
    "5e-324",
    "-1e-320",
    "0",
    "-0.0",
    "NaN",
]
NUMBERS += ["-9999", "9999", "3", "3.0000000001", " 2.5\u3000", "", "1e22"]
HEADER = ["note", "plan", "x", "shop_id"]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("scripts"), random.Random(0)
    rows = [
        [
            " ".join(draw.sample(WORDS, 5)),
            draw.choice(PLANS),
            n / 7,
            f"s{n % 20}",
            draw.choice("pq"),
        ]
        for n in range(120)
    ]
    write_csv(folder / "t.csv", [[*HEADER, "y"], *rows])
    write_csv(folder / "shops.csv", [["shop_id", "size"], *([f"s{n}", n / 3] for n in range(20))])
    with opened(folder, "t.y") as session:
        yield session


def spelt(draw, word):
    return draw.choice([word, word.upper(), word.title(), word.replace("i", "İ")])


def new_tables(draw):
    def note():
        return "".join(spelt(draw, word) + draw.choice(GAPS) for word in draw.sample(WORDS, 4))

    def plan():
        return spelt(draw, draw.choice(PLANS)) + draw.choice(["", "\u2000", "\u3000", "\u200b"])

    rows = [[note(), plan(), draw.choice(NUMBERS), f"s{draw.randrange(22)}"] for _ in range(80)]
    composed = [[unicodedata.normalize("NFC", cell) for cell in row] for row in rows]
    shops = [[f"s{n}\u205f", draw.choice(NUMBERS)] for n in range(20)]
    return {"t": [HEADER, *composed], "shops": [["shop_id", "size"], *shops]}


def model_of(session, draw, link):
    """Each rule has a power of two for its points, so the sum tells which of them held."""
    schema = session.task.tables.schema
    shop = next(column.predicate for column in schema.main.columns if column.link)
    bodies = [f"note_word(T, '{word}')" for word in WORDS] + [
        f"plan(T, '{plan}')" for plan in PLANS
    ]
    bodies += ["x(T, X), X > 3", "x(T, X), X =< 0", f"x(T, X), {shop}(T, S), size(S, Z), Z > X"]
    points = [Points(2.0**-n) for n in range(len(bodies))]
    bodies += ["x(T, X)", f"{shop}(T, S), size(S, X)"]
    rules = [session.prolog.parse(f"y(T, p) :- {body}") for body in bodies]
    clauses = [clause for clause, _ in plain_rules(rules, schema, 2)]
    for clause in clauses[-2:]:
        slope = Points(
            draw.choice([2**-12, -300.0]), clause.body[-1].args[1], draw.choice([0, 2.5])
        )
        points.append(draw.choice([slope, replace(slope, low=-1.0, high=8.0)]))
    label, default = ("p", "q") if link == "logistic" else (None, None)
    target = clauses[0].head.predicate
    names = [dict.fromkeys(clause.variables, "V") for clause in clauses]
    rule_set = RuleSet(target, Program(tuple(clauses)), names, False, label, points)
    return Model([rule_set], default, schema=schema, link=link)


def load(database, tables, folder):  # noqa: F811
    for name, (header, *rows) in tables.items():
        write_csv(folder / f"{name}.csv", [header, *rows])
        database.load(name, header, rows)
    database.query('CREATE INDEX covering ON t ("x", "plan", "note", "shop_id")')


@pytest.mark.parametrize("link", ["identity", "log", "logistic"])
def test_scripts_extreme_numbers_and_indexes(session, database, link, tmp_path):  # noqa: F811
    draw = random.Random(link)
    model, tables = model_of(session, draw, link), new_tables(draw)
    load(database, tables, tmp_path)
    expected, rows = predict(model, tmp_path), database.query(model_sql(model, database.dialect))
    if not database.dialect.keeps_order:  # its answers come with their cells
        places = {tuple(cells): place for place, cells in enumerate(tables["t"][1:])}
        rows.sort(key=lambda row: places[tuple(row[-len(HEADER) :])])
    assert [int(row[2]) for row in rows] == expected.rules.tolist()
    if link == "logistic":
        assert [row[1] for row in rows] == expected.answers.tolist()
        shares = expected.estimates.probabilities[:, expected.classes.index("p")]
        found = [float(row[3 + expected.classes.index("p")]) for row in rows]
        assert found == pytest.approx(shares, rel=1e-12, abs=1e-300)
    else:
        assert [float(row[1]) for row in rows] == pytest.approx(expected.answers, rel=1e-12, abs=0)


@pytest.mark.parametrize("cell", ["cafe\u0301", "\u212b", "\u1112\u1161\u11ab", "a\u0301\u0316"])
def test_accents_are_composed_or_the_column_is_named(session, database, cell, tmp_path):  # noqa: F811
    model = model_of(session, random.Random(0), "identity")
    tables = {"t": [HEADER, [cell, "gold", "1", "s0"]], "shops": [["shop_id", "size"], ["s0", "1"]]}
    load(database, tables, tmp_path)
    query = model_sql(model, database.dialect)
    if database.dialect is SQLITE:
        with pytest.raises(Refused, match=r"note holds a cell .* NFC"):
            database.query(query)
    else:
        assert float(database.query(query)[0][1]) == predict(model, tmp_path).answers[0]


def test_a_run_says_which_queries_it_left_out(tmp_path):
    rows = [[f"{n}:30:00", "long" if n > 30 else "short"] for n in range(60)]
    outcome = learn(write_csv(tmp_path / "t.csv", [["took", "y"], *rows]), "y", tmp_path / "run")
    assert [path.name for path in (tmp_path / "run").glob("*.sql")] == ["best.sql"]
    assert "best.sqlite.sql is not written, since took holds durations" in str(outcome.summary)


@pytest.mark.slow
def test_postgresql_reads_no_table_once_for_each_row(session):
    """With more keys than its default memory is said to hold."""
    model = model_of(session, random.Random(0), "logistic")
    with postgresql() as server:
        server.query(
            "CREATE TABLE t AS SELECT 'a' note, 'gold' plan, n x, 's' || n shop_id "
            "FROM generate_series(1, 1000) n; CREATE TABLE shops AS SELECT 's' || n shop_id, n size "
            "FROM generate_series(1, 500000) n; ANALYZE"
        )
        plan = [line for (line,) in server.query(f"EXPLAIN VERBOSE {model_sql(model, POSTGRESQL)}")]
    start = next(n for n, line in enumerate(plan) if "CTE points" in line)
    points = "\n".join(plan[start:])
    assert "hashed SubPlan" in points and "Nested Loop" not in points
