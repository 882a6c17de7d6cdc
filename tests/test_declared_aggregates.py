"""Aggregates in the modes of Prolog tasks."""

import random

import pytest

from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.prolog.process import Process
from gelog.runs.run import Options, start
from tests.conftest import swipl
from tests.tasks import own_task, problem_of

MODES = ":- op(200, fy, #).\nmodeh(1, good(+client)).\nmodeb(*, paid(+client, -kind, -amount)).\n"


def task(write, declaration, holds=lambda payments: len(payments) > 2, more=""):
    """A payment that is repeated counts twice, as it does in plain Prolog."""
    draw, facts, goals = random.Random(0), [], {}
    for number in range(80):
        payments = [
            (draw.choice(["cash", "card"]), draw.choice([10, 20, 2.5]))
            for _ in range(draw.randrange(7))
        ]
        facts += [f"paid(c{number}, {kind}, {amount}).\n" for kind, amount in payments]
        goals[f"good(c{number})"] = holds(payments)
    return own_task(write, f"{MODES}{declaration}\n{''.join(facts)}", goals, more), goals


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("declaration", "holds", "name", "more"),
    [
        (
            "modeb(1, aggregate_all(sum(X), paid(+client, #kind, X), -total)).",
            lambda payments: sum(amount for kind, amount in payments if kind == "card") > 21,
            "sum_paid_card(Client, ",
            "",
        ),
        slow(
            "modeb(1, aggregate_all(mean(Y), (paid(+client, K, X), K \\== cash, Y is 2 * X), -m)).",
            lambda payments: sum(amount - 11 for kind, amount in payments if kind == "card") > 0,
            "mean_paid_cash_is(Client, ",
            "",
        ),
        slow("", lambda payments: len(payments) > 2, "count_paid(", "language: {aggregates: true}"),
    ],
    ids=["constant", "several goals", "on request"],
)
def test_the_rule_is_learned_and_runs_in_plain_prolog(
    write, tmp_path, declaration, holds, name, more
):
    config, goals = task(write, declaration, holds, more)
    start(load_settings(config, {}), tmp_path / "run", "run", Options(Process(), 1))
    rules = tmp_path / "run/best.pl"
    assert name in rules.read_text() and rules.read_text().count("% Rule") == 1, rules.read_text()
    asked = f"forall((member(G, [{','.join(goals)}]), G), (print(G), nl))"
    proved = swipl(asked, tmp_path / "kb.pl", rules).split()
    assert proved == [goal for goal, label in goals.items() if label]


@pytest.mark.parametrize(
    ("aggregate", "message"),
    [
        ("bag(X), paid(+client, _, X)", "an aggregate is count, sum"),
        ("count, paid(_, _, _)", "needs goals with an input"),
        ("count, payd(+client, _, _)", r"calls payd/3, which is not defined.*paid/3"),
        slow("count, paid(+clent, _, _)", "input type clent.*client"),
        slow("count, good(+client)", "calls the target good/1"),
        slow("count, (atom(+client), X > 1, X = 2)", "raises an error for c"),
    ],
)
def test_a_faulty_declaration_is_named_with_its_line(write, aggregate, message):
    config, _ = task(write, f"modeb(1, aggregate_all({aggregate}, -n)).")
    with pytest.raises(GelogError, match=rf"kb.pl:4: .*({message})"), problem_of(config):
        pass
