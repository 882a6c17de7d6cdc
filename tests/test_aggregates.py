"""Aggregates, comparisons of columns and sets of categories: what is learned, and that it is exact."""

import random

import numpy as np
import pytest

from gelog.config import load_settings
from gelog.coverage.aggregates import bulk_answers, decimals_for
from gelog.logic.aggregates import REDUCERS, aggregate_mode
from gelog.logic.programs import Clause, Literal, Predicate, member_of
from gelog.model.sql import sources_for
from gelog.model.sql.conditions import Sources, Translator
from gelog.model.sql.select import Row
from gelog.model.tables import _with_sets
from gelog.prolog.process import Process
from gelog.runs.run import Options, start
from gelog.task.tables.schema import ABOVE, DIFFERS
from tests.conftest import summary
from tests.tables import by_sql, by_swipl, learn, opened, write_csv

POOLS = {
    "whole": [3, 3, -7, 0, 120],
    "tenths": [0.1, 0.2, 0.3, -0.6, 2, 0.00000000005],  # the last is half of the unit of a sum
    "tiny": [1.5e-7, -2.25e-9, 1e-5],
    "thirds": [1 / 3, 2e6 / 3, -1e3 / 7],
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Users with any number of posts, whose cells repeat or are empty, and votes on the posts."""
    folder, draw = tmp_path_factory.mktemp("related"), random.Random(2)

    def rows(prefix, count, *pools):
        return [[f"{prefix}{n}", *(draw.choice([*p, ""]) for p in pools)] for n in range(count)]

    users = [[f"u{n}", "pq"[n % 2]] for n in range(30)]
    posts = rows("p", 90, [f"u{n}" for n in range(25)], ["it's", "{b}"], *POOLS.values())
    votes = rows("v", 150, [row[0] for row in posts[:60]], POOLS["tenths"])
    write_csv(folder / "users.csv", [["user_id", "y"], *users])
    write_csv(folder / "posts.csv", [["post_id", "user_id", "topic", *POOLS], *posts])
    write_csv(folder / "votes.csv", [["vote_id", "post_id", "stars"], *votes])
    with opened(folder, "users.y") as session:
        yield session


def call(name, *args):
    return Literal(Predicate(name, len(args)), args)


def every_aggregate():
    posts, votes = [call("post_user", 1, 0)], [call("post_user", 1, 0), call("vote_post", 2, 1)]
    subsets = [
        [],
        [call("topic", 1, "'it\\'s'")],
        [call("topic", 1, "'{b}'"), call("whole", 1, 4), Literal(ABOVE, (4, "0"))],
    ]
    columns = [(posts, name, 1, pool) for name, pool in POOLS.items()]
    for links, name, row, pool in [*columns, (votes, "stars", 2, POOLS["tenths"])]:
        for reducer in REDUCERS:
            decimals = decimals_for(np.array(pool)) if reducer in ("sum", "mean") else None
            for subset in subsets:
                body, value = [*links, *subset, call(name, row, 3)], 3
                if reducer == "count":
                    body, value = body[:-1], None
                yield aggregate_mode(
                    "a", reducer, [0], body, value, {0: "user"}, decimals
                ).predicate


def test_numpy_prolog_and_sql_give_the_same_numbers(session):
    (examples,), dataset = session.task.train.values(), session.task.tables.train.dataset
    prolog, keys = session.admit(examples), examples.args[:, 0].tolist()
    aggregates = list(dict.fromkeys(every_aggregate()))
    expected, empty = [], 0
    for predicate in aggregates:
        proved = prolog.answers(predicate, [0], keys, 10**6, 1)
        ids = session.oracle.symbols.intern(keys)
        assert bulk_answers(session.oracle, predicate.aggregate, ids) == proved, predicate.aggregate
        values = iter(proved.values)
        expected.append(tuple(float(next(values)) if count else None for count in proved.counts))
        empty += 0 in proved.counts
    assert len(aggregates) == 66 and empty == 45

    body = tuple(Literal(predicate, (0, n)) for n, predicate in enumerate(aggregates, 1))
    grouped = sources_for([Clause(call("y", 0), body)], dataset)
    subqueries = "", Sources(dataset.schema, dataset.relations)
    for (opening, sources), step in ((grouped, 1), (subqueries, 7)):
        select = Translator(sources).select(body[::step], {0: Row("r")})
        cells = ", ".join(select.cell(each.args[1]).sql for each in body[::step])
        found = dataset.database.rows(
            f"{opening}SELECT {cells} FROM {sources.rows} ORDER BY r._row"
        )
        assert list(zip(*found)) == expected[::step]


def shop(folder, holds):
    """Customers whose class is `holds(limit, orders)`. An order is a status, an amount and items."""
    draw, customers, orders, items = random.Random(0), [], [], []
    for number in range(240):
        limit, own = draw.randrange(50, 500), []
        for _ in range(draw.randrange(9)):
            status, amount = (
                draw.choice(["paid", "returned", "open"]),
                draw.randrange(100, 9999) / 100,
            )
            own.append((status, amount, [draw.randrange(1, 6) for _ in range(draw.randrange(3))]))
            orders.append([f"o{len(orders)}", f"c{number}", status, amount])
            items += [[orders[-1][0], quantity] for quantity in own[-1][2]]
        customers.append([f"c{number}", limit, "yes" if holds(limit, own) else "no"])
    return {
        name: write_csv(folder / f"{name}.csv", [header, *rows])
        for name, header, rows in [
            ("customers", ["customer_id", "credit", "y"], customers),
            ("orders", ["order_id", "customer_id", "status", "amount"], orders),
            ("items", ["order_id", "quantity"], items),
        ]
    }, customers


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("holds", "text"),
    [
        (lambda _, orders: len(orders) >= 4, "CountOrders > 3"),
        slow(lambda _, o: sum(s == "returned" for s, *_ in o) > 1, "count_orders_status_returned("),
        slow(lambda _, o: sum(amount > 70 for _, amount, _ in o) > 1, "count_orders_amount_above_"),
        slow(lambda _, o: sum(sum(items) for *_, items in o) > 12, "SumItemsQuantity > 12"),
        slow(
            lambda _, o: sum(amount for s, amount, _ in o if s == "paid") > 80,
            "sum_orders_amount_status_paid(",
        ),
        slow(
            lambda limit, o: sum(amount for _, amount, _ in o) > limit, "SumOrdersAmount > Credit"
        ),
    ],
    ids=["count", "by category", "by threshold", "two links", "sum of some", "against a column"],
)
def test_one_rule_with_an_aggregate_is_learned(tmp_path, holds, text):
    tables, customers = shop(tmp_path / "db", holds)
    learn(tmp_path / "db", "customers.y", run := tmp_path / "run")
    rules = (run / "best.pl").read_text()
    assert text in rules and rules.count("% Rule") == 1, rules
    keys, _, truth = map(list, zip(*customers))
    assert by_swipl("y", keys, run / "facts.pl", run / "best.pl") == truth
    assert [row[0] for row in by_sql((run / "best.sql").read_text(), tables)] == truth


@pytest.mark.parametrize(
    ("holds", "text"),
    [
        (lambda spent, budget, *_: spent > budget, "Spent > Budget"),
        (lambda spent, _, home, __: home in "bdg" and spent > 300, "memberchk(Home, [b, d, g])"),
        slow(lambda *row: row[2] == row[3], "Home == Work"),
    ],
    ids=["two numbers", "set", "two categories"],
)
def test_one_rule_over_one_table_is_learned(tmp_path, holds, text):
    draw, places = random.Random(0), "abcdefgh"
    rows = [[*draw.sample(range(1000), 2), *draw.choices(places, k=2)] for _ in range(400)]
    rows = [[*row, "yes" if holds(*row) else "no"] for row in rows]
    table = write_csv(tmp_path / "t.csv", [["spent", "budget", "home", "work", "y"], *rows])
    learn(table, "y", run := tmp_path / "run", positive=["yes"])
    rules = (run / "best.pl").read_text()
    assert text in rules and rules.count("% Rule") == 1, rules
    assert summary(run)["train"]["accuracy"] == 1
    answers = by_sql((run / "best.sql").read_text(), {"t": table})
    assert [row[0] == "yes" for row in answers] == [row[-1] == "yes" for row in rows]


@pytest.mark.parametrize(
    ("extra", "others"),
    [([999999999999], 0), slow([10**17], 0), slow([1.5] * 70_000, 0), slow([], 30)],
    ids=["a huge cell", "a longer one", "a busy customer", "many tables"],
)
def test_the_right_sum_is_not_crowded_out(tmp_path, extra, others):
    draw = random.Random(1)
    amounts = [[draw.randrange(100, 9999) / 10**4 for _ in range(n % 5)] for n in range(60)]
    amounts[0] += extra
    labels = [[f"c{n}", "yes" if sum(own) > 1.2 else "no"] for n, own in enumerate(amounts)]
    write_csv(tmp_path / "db/customers.csv", [["id", "y"], *labels])
    orders = [[f"c{n}", amount] for n, own in enumerate(amounts) for amount in own]
    write_csv(tmp_path / "db/orders.csv", [["customer_id", "amount"], *orders])
    for table in range(others):
        logged = [[f"x{table}_{n}", f"c{draw.randrange(60)}"] for n in range(30)]
        write_csv(tmp_path / f"db/log{table}.csv", [["id", "customer_id"], *logged])
    outcome = learn(tmp_path / "db", "y", tmp_path / "run")
    (rule,) = outcome.model.rules()
    assert "sum_orders_amount(" in rule.text()
    assert (len(rule.clause.body), outcome.summary.train.accuracy) == (2, 1)


def test_a_bound_that_is_met_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("gelog.bias.derived.related.MAX_ROWS_PER_EXAMPLE", 1)
    write_csv(
        tmp_path / "users.csv", [["id", "town_id", "y"], *([n, "t", n % 2] for n in range(9))]
    )
    write_csv(tmp_path / "towns.csv", [["id"], ["t"]])
    write_csv(tmp_path / "shops.csv", [["town_id", "size"], *(["t", n * n] for n in range(9))])
    write_csv(tmp_path / "bills.csv", [["user_id", "owed"], [1, 5.5], [1, "inf"], [2, 7]])
    with opened(tmp_path, "y") as session:
        task = session.task
        _, findings = session.language(task.bias, task.bias.heads[0], *task.train.values())
    notes = " ".join(each.text for each in findings if each.serious)
    assert "the rows of shops through towns" in notes
    assert "the sum or the mean of bills.owed" in notes


@pytest.mark.slow
@pytest.mark.parametrize("offered", [True, False], ids=["offered", "outside the language"])
def test_a_run_starts_from_rules_with_aggregates(tmp_path, offered):
    def holds(_, orders):
        paid = [amount for status, amount, _ in orders if status == "paid"]
        return bool(paid) and sum(paid) / len(paid) > 50

    tables, customers = shop(tmp_path / "db", holds)
    learn(tmp_path / "db", "customers.y", first := tmp_path / "first")
    changes = {"task.target": "customers.y", "task.start": str(first / "best.pl")}
    changes |= {"language.aggregates": offered, "evolution.generations": 1}
    start(
        load_settings(tmp_path / "db", changes),
        run := tmp_path / "run",
        "run",
        Options(Process(), 1),
    )
    assert "mean_orders_amount_status_paid(" in (run / "best.pl").read_text()
    answers = by_sql((run / "best.sql").read_text(), tables)
    assert [row[0] for row in answers] == [row[-1] for row in customers]


def test_inequalities_of_one_cell_become_one_set():
    tests = [Literal(DIFFERS, pair) for pair in ((1, "b"), (2, "c"), (1, "a"))]
    cells = call("home", 0, 1), call("work", 0, 2)
    tidy = _with_sets(Clause(call("y", 0), (*cells, *tests)))
    assert tidy.body == (*cells, Literal(member_of(2), (1, "a", "b"), negated=True), tests[1])
