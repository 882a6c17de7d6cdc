"""gelog score"""

import pytest

from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.runs.scoring import score
from tests.tables import settings_for


@pytest.fixture
def config(write):
    write("kb.pl", "modeh(1, p(+n)). modeb(1, even(+n)).\neven(N) :- N mod 2 =:= 0.\np(1).")
    write("exs.pl", "pos(p(2)). pos(p(4)). pos(p(5)). neg(p(1)). neg(p(6)).")
    return write("c.yaml", "task: {kb: kb.pl, examples: exs.pl}")


@pytest.mark.parametrize(
    ("theory", "counts"),
    [
        ("p(X) :- even(X).", (2, 1, 1, 1, 0)),  # the kb's own p(1) is no part of it
        ("p(X) :- big(X), !, fail.\np(X) :- (even(X) ; X = 5).\nbig(6).", (3, 0, 2, 0, 0)),
        (":- table p/1.\np(X) :- p(X).\np(2).", (1, 2, 2, 0, 0)),
        ("p(2).\np(X) :- X < 5, p(X).", (1, 2, 1, 1, 2)),  # a doubt counts as wrong
        ("% nothing was found\n", (0, 3, 2, 0, 0)),
    ],
)
def test_any_prolog_is_scored(config, write, theory, counts):
    s = score(write("t.pl", theory), load_settings(config, {}))["training"]
    assert (s.tp, s.fn, s.tn, s.fp, s.in_doubt) == counts


@pytest.mark.parametrize(
    ("theory", "message"),
    [
        ("p(X) :- evn(X).", "calls evn/1, which is not defined. Did you mean even/1"),
        ("q(X) :- even(X).", "defines q/1, but the task's target is p/1"),
        ("p(X) :- even(X", "t.pl:1"),
    ],
)
def test_a_faulty_theory_is_refused(config, write, theory, message):
    with pytest.raises(GelogError, match=message):
        score(write("t.pl", theory), load_settings(config, {}))


def test_the_command_scores_held_out_examples_too(config, write, gelog):
    printed = gelog(
        "score", write("t.pl", "p(X) :- even(X)."), config, "--test", write("t2.pl", "pos(p(8)).")
    )
    assert [line.split()[-3] for line in printed.splitlines()[1:]] == ["60.00%", "100.00%"]


def test_a_theory_of_tables_gives_a_class_or_stands_for_the_positive_one(write):
    data, test = write("d.csv", "x,y\n1,a\n2,b\n3,3\n,a\n"), write("e.csv", "x,y\n9,b\n")
    theory = write("t.pl", "y(R, a) :- x(R, 1).\ny(R, 3) :- x(R, 3).\ny(R, b) :- x(R, _).")
    found = score(theory, settings_for(data, "y", test=test))
    assert (found["training"].accuracy, found["held out"].accuracy) == (0.75, 1)
    assert found["training"].classes["a"]["(no answer)"] == 1
    binary = write("u.pl", "y(R) :- x(R, X), X < 3.")
    s = score(binary, settings_for(data, "y", positive="a"))["training"]
    assert (s.tp, s.fn, s.tn, s.fp) == (1, 1, 1, 1)
    with pytest.raises(GelogError, match="--positive"):
        score(binary, settings_for(data, "y"))
