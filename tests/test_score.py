"""gelog score"""

import random

import pytest

from gelog import learn
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.experiments import scoring
from gelog.experiments.scoring import score
from gelog.prolog.session import Prolog
from tests.tables import settings_for, write_csv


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
        "score",
        write("t.pl", "p(X) :- even(X)."),
        config,
        "--test",
        write("t2.pl", "pos(p(8)). neg(p(7))."),
    )
    assert [line[len("training") :].split()[4] for line in printed.splitlines()[1:]] == [
        "60.00%",
        "100.00%",
    ]
    assert "is a folder" in gelog("score", config.parent, config, fails=True)


def test_a_theory_of_tables_gives_a_class_or_stands_for_the_positive_one(write):
    data, test = write("d.csv", "x,y\n1,a\n2,b\n3,3\n,a\n"), write("e.csv", "x,y\n9,b\n")
    theory = write("t.pl", "y(R, a) :- x(R, 1).\ny(R, 3) :- x(R, 3).\ny(R, b) :- x(R, _).")
    found = score(theory, settings_for(data, "y", test=test))
    assert (found["training"].accuracy, found["held out"].accuracy) == (0.75, 1)
    assert found["training"].classes["a"]["(no answer)"] == 1
    assert score(theory, settings_for(data, "y", positive="b"))["training"].accuracy == 0.75
    binary = write("u.pl", "y(R) :- x(R, X), X < 3.")
    s = score(binary, settings_for(data, "y", positive="a"))["training"]
    assert (s.tp, s.fn, s.tn, s.fp) == (1, 1, 1, 1)
    with pytest.raises(GelogError, match="--positive"):
        score(binary, settings_for(data, "y"))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("shop"), random.Random(0)
    pools = [1, 2, 2.5, ""], ["7", "é", "1.5", "a b", ""], "ab"
    rows = [[n, *map(draw.choice, pools)] for n in range(60)]
    write_csv(folder / "users.csv", [["user_id", "x", "tag", "y"], *rows])
    posts = [[draw.randrange(60), draw.randrange(5)] for _ in range(70)]
    write_csv(folder / "posts.csv", [["user_id", "likes"], *posts])
    return folder


@pytest.mark.parametrize(
    ("theory", "plain"),
    [
        ("y(R, C) :- x(R, X), X < 2, !, C = a. y(R, b) :- x(R, X), X >= 2.5. y(_, other).", True),
        ("y(R, a) :- tag(R, é). y(R, 3) :- tag(R, T), T \\= 7, \\+ x(R, 2).", True),
        ("y(R, a) :- \\+ post_user(P, R). y(R, b) :- post_user(P, R), likes(P, N), x(R, N).", True),
        ("y(R) :- tag(R, '1.5'). y(R) :- tag(R, 'a b').", True),
        ("y(R, a) :- tag(R, '7'). y(_, b).", False),
        ("y(R, a) :- tag(R, 1.5). y(_, b).", False),
        ("y(R, a) :- x(R, 2.0). y(_, b).", False),
        ("y(R, a) :- x(R, X), !, X > 1. y(_, b).", False),
        ("y(R, a) :- X > 1, x(R, X). y(_, b).", False),
        ("y(R, a) :- likes(R, 1). y(3, b).", False),
        ("y(R, C) :- tag(R, C).", False),
    ],
)
def test_sql_scores_only_what_it_scores_as_prolog_does(shop, write, monkeypatch, theory, plain):
    path = write("t.pl", theory)
    settings = settings_for(shop, "y", holdout=0.3, positive=["a"] * theory.startswith("y(R)"))
    proved, asked, first_rules = score(path, settings), [], scoring.proving_rules
    monkeypatch.setattr(scoring, "REPROVED", 0)
    monkeypatch.setattr(
        scoring, "proving_rules", lambda *args: asked.append(1) or first_rules(*args)
    )
    assert repr(score(path, settings)) == repr(proved)
    assert bool(asked) == plain


@pytest.mark.parametrize(
    "theory",
    [
        "y(R, a) :- x(R, X), \\+ (x(_, Z), Z > X). y(_, b).",
        "y(R, a) :- atom_codes(F, [120]), call(F, R, 9). y(_, b).",
        ":- atom_codes(F, [120]), call(F, R, 9), assertz(top(R)).\ny(R, a) :- top(R). y(_, b).",
    ],
)
def test_a_theory_has_every_fact_that_it_can_reach(write, monkeypatch, theory):
    monkeypatch.setattr("gelog.task.tables.rows.MAX_EAGER_CELLS", 0)
    data = write("d.csv", "x,z,y\n9,0,a\n" + "".join(f"{n},0,b\n" for n in range(8)))
    found = score(write("t.pl", theory), settings_for(data, "y", holdout=0.5))
    assert [each.accuracy for each in found.values()] == [1, 1]


def test_a_misspelt_column_is_named(shop, write):
    with pytest.raises(GelogError, match=r"calls tga/2, which is not defined\. Did you mean tag/2"):
        score(write("t.pl", "y(R, a) :- tga(R, 7)."), settings_for(shop, "y"))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "kind"), [("y", "rules"), ("y", "weighted"), ("z", "weighted")])
def test_a_runs_own_theory_scores_the_same_by_sql(write, tmp_path, monkeypatch, target, kind):
    rows = [(n % 7, n % 5, "ab"[n % 7 + n % 5 > 4 or n % 11 == 0]) for n in range(120)]
    data = write(
        "d.csv", "x,w,y,z\n" + "".join(f"{x},{w},{y},{x * 2.5 + w / 3}\n" for x, w, y in rows)
    )
    settings = settings_for(data, target, holdout=0.3)
    learn(data, target=target, out=tmp_path / "run", holdout=0.3, **{"model.kind": kind})
    theory, loaded, load = tmp_path / "run/best.pl", [], Prolog.load_theory
    proved = score(theory, settings)
    monkeypatch.setattr(scoring, "REPROVED", 0)
    monkeypatch.setattr(Prolog, "load_theory", lambda *args: loaded.append(1) or load(*args))
    for ours, theirs in zip(score(theory, settings).values(), proved.values(), strict=True):
        assert ours.classes == theirs.classes
        assert (ours.log_loss, ours.mae) == pytest.approx((theirs.log_loss, theirs.mae))
    assert not loaded
    theory.write_text(f"{target}(_, 0) :- number(0).\n{theory.read_text()}")
    assert repr(score(theory, settings)) != repr(proved)
