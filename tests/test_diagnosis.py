"""The verdict, the causes that a run names, and what it says without negatives."""

import math

import numpy as np
import pytest
from scipy.stats import fisher_exact

import gelog
from gelog.cli.main import main
from gelog.fitness.confusion import Confusion
from gelog.learning.chance import evidence
from gelog.logic.programs import Clause, Literal, Predicate, Program
from tests.conftest import ROOT, summary

COLOURS = ("red", "green", "blue")


@pytest.fixture
def popper(write):
    def make(bias, bk, positives, negatives=()):
        lines = [f"pos({each}).\n" for each in positives] + [
            f"neg({each}).\n" for each in negatives
        ]
        write("task/bias.pl", bias)
        write("task/bk.pl", bk)
        return write("task/exs.pl", "".join(lines)).parent

    return make


def notes(task, **settings):
    return " ".join(gelog.learn(task, **{"work": 60_000, **settings}).summary.notes)


def things(holds, count=48):
    return (
        [f"f(e{n})" for n in range(count) if holds(n)],
        [f"f(e{n})" for n in range(count) if not holds(n)],
    )


def facts(name, holds, count=48):
    return "".join(f"{name}(e{n}).\n" for n in range(count) if holds(n))


@pytest.mark.parametrize("counts", [(5, 0, 15, 0), (30, 10, 50, 10), (170, 225, 3575, 30)])
def test_evidence_is_fishers_exact_test(counts):
    tp, fn, tn, fp = counts
    exact = -math.log2(fisher_exact([[tp, fn], [fp, tn]], alternative="greater").pvalue)
    assert exact - 0.02 < evidence(Confusion(*counts)) < exact + 1e-6
    assert evidence(Confusion(fp, tn, fn, tp)) == 0


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["rules", "weighted"])
def test_rare_planted_rules_generalise_and_their_shuffled_labels_do_not(write, kind):
    random = np.random.default_rng(0)
    cells = random.random((4000, 12)).round(3)
    covered = (cells[:, :9] > 1 - 0.02 ** (1 / 3)).reshape(-1, 3, 3).all(axis=2).any(axis=1)
    planted = random.random(4000) < np.where(covered, 0.8, 0.06)
    for labels in (planted, random.permutation(planted)):
        rows = [",".join(map(str, [*row, label])) for row, label in zip(cells, labels)]
        table = write("t.csv", "\n".join([",".join("abcdefghijkl") + ",y", *rows]))
        result = gelog.learn(table, target="y", model={"kind": kind}, work=400_000)
        assert result.summary.generalises == (labels is planted)
        assert ("Nothing generalises" in str(result)) == (labels is not planted)


def test_a_limit_is_named_with_the_value_that_is_needed(popper):
    bias = """max_vars(2). head_pred(next,2). body_pred(plus,3). body_pred(unit,1).
        direction(unit,(out,)). direction(plus,(in,in,out))."""
    said = notes(popper(bias, "unit(1).", [f"next({n},{n + 1})" for n in (2, 3, 5, 6)]))
    assert "Raise language.max_vars to 3" in said
    assert "Nothing generalises" not in said


def test_a_limit_is_named_though_most_positives_are_covered(popper):
    bk = facts("a", lambda n: n < 24) + facts("b", lambda n: 24 <= n < 30)
    task = popper("head_pred(f,1). body_pred(a,1). body_pred(b,1).", bk, *things(lambda n: n < 30))
    assert "Raise language.max_clauses to 2" in notes(task, max_clauses=1)


def test_an_empty_bias_is_named(popper):
    task = popper(
        "head_pred(flip,2).", "", ["flip([],[])", "flip([1,2],[2,1])", "flip([a,b],[b,a])"]
    )
    assert "The bias has no body predicates for flip/2" in notes(task)


def test_a_class_that_cannot_be_named(popper):
    bk = "".join(f"colour(e{n},{COLOURS[n % 3]}).\n" for n in range(30))
    kinds = [("toxic", "safe") if n % 3 else ("safe", "toxic") for n in range(30)]
    right, wrong = ([f"kind(e{n},{each[i]})" for n, each in enumerate(kinds)] for i in (0, 1))
    said = notes(popper("head_pred(kind,2). body_pred(colour,2).", bk, right, wrong))
    assert "no way to name a constant" in said
    assert "kind(+any, #any) and colour(+any, #any)" in said


@pytest.mark.slow
def test_a_proof_that_never_ends_is_named(popper):
    bias = "enable_recursion. head_pred(ev,1). body_pred(nil,1). body_pred(down,2)."
    evens, odds = ([f"ev({n})" for n in range(first, 22, 2)] for first in (0, 1))
    said = notes(popper(bias, "down(A,B) :- B is A-1. nil(0).", evens, odds))
    assert "its proof of ev(1) does not end" in said


def test_a_predicate_that_is_not_declared_is_named_and_no_side_effect_runs(popper, tmp_path):
    bk = facts("a", lambda n: n % 2) + facts("b", lambda n: n % 3 == 0)
    bk += f"mark(_) :- open('{tmp_path}/marked', write, S), close(S).\n"
    said = notes(popper("head_pred(f,1). body_pred(a,1).", bk, *things(lambda n: n % 3 == 0)))
    assert "does not let rules call b/1" in said
    assert not (tmp_path / "marked").exists()


def test_forbidden_negation_is_named(popper):
    task = popper(
        "head_pred(f,1). body_pred(a,1).",
        facts("a", lambda n: n % 2),
        *things(lambda n: n % 2 == 0),
    )
    assert "The bias forbids negation" in notes(task)


@pytest.mark.slow
def test_forbidden_recursion_is_named(popper):
    lists = [[n % 7 for n in range(1, length)] for length in range(2, 16)]
    bk = "tail([_|T],T). starts_with_x([x|_])."
    bias = """head_pred(f,1). body_pred(tail,2). body_pred(starts_with_x,1).
        direction(tail,(in,out)). direction(starts_with_x,(in,))."""
    with_x = [f"f({str([*each, 'x', 1]).replace(chr(39), '')})" for each in lists]
    assert "forbids recursion" in notes(popper(bias, bk, with_x, [f"f({each})" for each in lists]))


def test_a_search_that_gave_up_is_not_blamed_on_the_bias(popper):
    bk = facts("a", lambda n: n % 2) + facts("b", lambda n: n % 3 == 0)
    bk += facts("c", lambda n: n % 5 == 0)
    bias = "max_body(3). head_pred(f,1). body_pred(a,1). body_pred(b,1). body_pred(c,1)."
    task = popper(bias, bk, *things(lambda n: n % 6 == 3 or n % 10 == 5))
    assert "The search gave up too soon" in notes(task, work=1)


def test_random_labels_get_no_cause(popper):
    labels = np.random.default_rng(0).random(48) < 0.5
    bk = facts("a", lambda n: n % 2) + facts("b", lambda n: n % 3 == 0)
    said = notes(popper("head_pred(f,1). body_pred(a,1).", bk, *things(labels.__getitem__)))
    assert said.startswith("Nothing generalises")
    assert "the cause is unknown" in said


def test_without_negatives_no_figure_pretends_there_were_some(popper, tmp_path, capsys):
    bk = "".join(f"dept(e{n},d{n % 6}).\n" for n in range(30))
    pairs = [f"friend(e{a},e{b})" for a in range(30) for b in range(a + 6, 30, 6)]
    task = popper("head_pred(friend,2). body_pred(dept,2).", bk, pairs)
    assert main(["run", str(task), "--out", str(tmp_path / "run"), "--set", "stop.work=30000"]) == 0
    shown, progress = capsys.readouterr()
    assert "% Rule 1: 60 positive\n" in shown
    assert "the search presumed 120" in shown
    assert "presumed negatives rejected" in progress
    assert not any(word in shown + progress for word in ("consistency", "accuracy"))
    stored = summary(tmp_path / "run")
    assert "consistency" not in stored["train"]
    assert 0 < stored["presumed"]["covered"] < stored["presumed"]["negatives"] == 120


def test_the_size_table_says_why_a_program_with_fewer_errors_lost(popper):
    bk = facts("a", lambda n: n < 24) + facts("b", lambda n: n in (24, 25))
    task = popper("head_pred(f,1). body_pred(a,1). body_pred(b,1).", bk, *things(lambda n: n < 26))
    result = gelog.learn(task, size=12, work=60_000)
    (rows,) = result.summary.tradeoffs.values()
    assert [(row.counts.errors, row.chosen) for row in rows] == [(2, True), (0, False)]
    assert "gains too little for its size" in rows[1].why_not
    assert rows[1].why_not in str(result)


def test_a_condition_that_always_holds_is_dropped_however_soon_the_search_ends(popper, monkeypatch):
    bk = facts("a", lambda n: n % 2) + facts("thing", lambda n: True)
    bias = "head_pred(f,1). body_pred(a,1). body_pred(thing,1)."
    task = popper(bias, bk, *things(lambda n: n % 2))
    head, *body = (Literal(Predicate(name, 1), (0,)) for name in ("f", "thing", "a"))
    founder = Program((Clause(head, tuple(body)),))
    monkeypatch.setattr("gelog.evolution.loop.random_program", lambda context: founder)
    result = gelog.learn(task, generations=0)
    assert result.program.strip() == "f(A) :- a(A)."


def test_an_error_in_a_trial_does_not_cost_the_run_its_result(popper, monkeypatch):
    def fail(*_):
        raise gelog.GelogError("SWI-Prolog ended.")

    monkeypatch.setattr("gelog.diagnosis.trials.Trials.search", fail)
    task = popper("head_pred(f,1). body_pred(a,1).", facts("a", bool), *things(lambda n: n % 2))
    assert "the cause is unknown" in notes(task, work=1000)


def test_a_right_rule_on_few_examples_is_doubted_but_not_denied(popper):
    task = popper("head_pred(f,1). body_pred(a,1).", "a(e1).", ["f(e1)"], ["f(e2)", "f(e3)"])
    assert notes(task).startswith("The rule fits every example, but they are too few")


@pytest.mark.slow
def test_atoms_are_named_where_the_vocabulary_makes_strings():
    pairs = ["transform('Ada King', 'King')", "transform('Al Bo', 'Bo')"]
    result = gelog.learn(bk=ROOT / "kb/strings.pl", positives=pairs, work=60_000)
    assert "such as 'King', are atoms" in " ".join(result.summary.notes)


@pytest.mark.slow
def test_a_class_that_is_never_the_likeliest_gets_a_note(write):
    rows = "".join(f"{n % 4},{'fraud' if n % 20 == 0 else 'fine'}\n" for n in range(800))
    table = write("claims.csv", "desk,kind\n" + rows)
    assert "answers fraud for no training row" in notes(table, target="kind")
    assert "no training row" not in notes(table, target="kind", **{"task.balance": True})
