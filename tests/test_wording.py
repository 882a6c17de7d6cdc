"""Rules over tables as IF/THEN text, and how their conditions are counted."""

import pytest

from gelog.logic.aggregates import aggregate_mode
from gelog.logic.helpers import helper
from gelog.logic.modes import Mode
from gelog.logic.programs import Clause, Literal, Predicate, Program, member_of
from gelog.model.model import Model, Points, RuleSet
from gelog.model.wording import condition_count, worded
from gelog.task.tables.schema import Column, Schema, Table

CUSTOMERS = [
    Column("Spent (EUR)", "number", "spent"),
    Column("Budget", "number", "budget"),
    Column("Rate", "number", "rate", unit="%"),
    Column("Joined", "date", "joined"),
    Column("Plan\x1b", "category", "plan"),
    Column("Remark", "text", "remark"),
    Column("town_id", "link", "town", link="towns"),
]
ORDERS = [
    Column("customer_id", "link", "buyer", link="customers"),
    Column("Sent", "date", "sent", timed=True),
    Column("Status", "category", "status"),
]
TABLES = {"customers": CUSTOMERS, "orders": ORDERS, "towns": [Column("Size", "number", "size")]}
SCHEMA = Schema([Table(*each) for each in TABLES.items()], "y", "y")


def call(name, *args, negated=False):
    predicate = Predicate(name, len(args)) if isinstance(name, str) else name
    return Literal(predicate, args, negated)


def aggregate(reducer, value, *body):
    types = {0: "customer", 1: "order", 2: "sent"}
    return aggregate_mode(
        "total", reducer, [0], [call("buyer", 1, 0), *body], value, types
    ).predicate


def holding(*ways):
    own = Predicate("own", 1)
    clauses = [Clause(call(own, 0), tuple(way)) for way in ways]
    return helper(Mode(own, "+", ("customer",)), clauses)


LATE = [call("buyer", 1, 0), call("status", 1, "late")]


def model_of(body, points=None):
    clause = Clause(call("y", 0), tuple(body))
    names = [{variable: f"V{variable}" for variable in clause.variables}]
    rules = RuleSet(clause.head.predicate, Program((clause,)), names, False, "yes", [points])
    return Model([rules], "no", link=points and "logistic")


@pytest.mark.parametrize(
    ("body", "text", "conditions"),
    [
        ([call("spent", 0, 1), call("=<", 1, "2.5")], "Spent (EUR) <= 2.5", 1),
        ([call("spent", 0, 1), call("budget", 0, 2), call(">", 1, 2)], "Spent (EUR) > Budget", 1),
        (
            [call("rate", 0, 1), call(">", 1, "3"), call("=<", 1, "5")],
            "Rate > 3% AND Rate <= 5%",
            2,
        ),
        ([call("joined", 0, 1), call(">", 1, "20240250")], "Joined > 2024-02-29", 1),
        ([call("budget", 0, 1)], "Budget is known", 1),
        ([call("plan", 0, "'it\\'s AND\\n'")], 'Plan = "it\'s AND\\n"', 1),
        ([call("plan", 0, 1), call("\\=", 1, "'Gold'")], "Plan != Gold", 1),
        ([call("plan", 0, 1), call(member_of(2), 1, "a", "7")], "Plan is one of {a, 7}", 1),
        (
            [call("plan", 0, 1), call(member_of(2), 1, "a", "b", negated=True)],
            "Plan is none of {a, b}",
            1,
        ),
        ([call("remark", 0, "refund")], "Remark has the word refund", 1),
        ([call("town", 0, 1), call("size", 1, 2), call(">", 2, "9")], "towns.Size > 9", 2),
        (LATE, "some orders row has orders.Status = late", 2),
        (
            [*LATE, call("buyer", 2, 0), call("status", 2, "lost")],
            "some orders row has orders.Status = late AND some orders row has orders.Status = lost",
            4,
        ),
        ([call("buyer", 1, 0, negated=True)], "there is no orders row", 1),
        ([call(holding(LATE), 0, negated=True)], "no orders row has orders.Status = late", 2),
        (
            [
                call(
                    holding([call("plan", 0, "a")], [call("plan", 0, "b"), call("budget", 0, "0")]),
                    0,
                )
            ],
            "(Plan = a OR (Plan = b AND Budget = 0))",
            3,
        ),
        (
            [call(aggregate("count", None, call("status", 1, "late")), 0, 1), call(">", 1, "3")],
            "number of orders rows (where orders.Status = late) > 3",
            1,
        ),
        (
            [call(aggregate("max", 2, call("sent", 1, 2)), 0, 1), call("=<", 1, "20240102030405")],
            "greatest orders.Sent <= 2024-01-02 03:04:05",
            1,
        ),
        ([call("budget", 0, 1), call("round", 1, "'X'")], "round(Budget, 'X')", 1),
    ],
)
def test_a_rule_is_worded_and_its_conditions_are_counted(body, text, conditions):
    model = model_of(body)
    assert worded(model.rules()[0], SCHEMA).text == text
    assert condition_count(model, SCHEMA) == conditions


@pytest.mark.parametrize(
    ("tests", "points", "conditions"),
    [
        ([], "+2 * (Budget - 5)", 1),
        ([call("=<", 1, "5")], "-2 for each unit below 5", 1),
        ([call(">", 1, "7")], "+2 * (Budget - 5)", 2),
        ([call(">", 1, "5"), call("plan", 0, "a")], "+2 * (Budget - 5)", 2),
    ],
)
def test_a_linear_term_is_one_condition_even_with_a_hinge(tests, points, conditions):
    model = model_of([call("budget", 0, 1), *tests], Points(2.0, 1, 5.0))
    assert worded(model.rules()[0], SCHEMA).points == points
    assert condition_count(model, SCHEMA) == conditions
