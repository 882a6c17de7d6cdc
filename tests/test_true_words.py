"""What gelog says of a result is true of it."""

import random
import re

import pytest

import gelog as api
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.evolution.population import Individual
from gelog.learning.pruning import without_idle_clauses
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.model.computing import Answer, Computed
from gelog.prolog.process import Process
from gelog.runs.run import Options, resume
from gelog.session import Session
from tests.tables import learn, write_csv


@pytest.fixture
def run(tmp_path):
    rows = [[n, "high" if n > 20 else "low"] for n in range(40)]
    learn(write_csv(tmp_path / "t.csv", [["x", "y"], *rows]), "y", tmp_path / "run")
    return tmp_path / "run"


def test_an_edited_program_is_never_ignored_or_lost(run, gelog):
    program = run / "best.pl"
    program.write_text(f"% It's been checked.\n{program.read_text()}".replace(":- ", ":-\n "))
    api.load(run)
    edited = program.read_text().replace("20", "30")
    program.write_text(edited)
    error = gelog("predict", run, "t.csv", fails=True)
    command = re.search("`gelog (.*)`", error)[1].split()
    gelog(*command)
    assert api.load(run.parent / "NEW_RUN").predict(run.parent / "t.csv").count("high") == 9
    with pytest.raises(GelogError, match="was edited"):
        api.load(run)
    notes = resume(run, {}, None, Options(Process())).summary.notes
    assert (run / "edited-1.pl").read_text() == edited and "edited-1.pl" in notes[0]


def test_raw_answers_have_no_apostrophe():
    answers = Computed([Answer("f(1, _)", 1, ['"+1 646-555"'])])
    assert ",'+1 646-555," in answers.csv() and ",+1 646-555," in answers.csv(raw=True)


@pytest.mark.parametrize(
    "theory",
    [
        "win(P) :- move(P, Q), \\+ win(Q).\n",
        "% Some move wins.\nwin(P) :-\n    move(P, Q),\n    ( Q = 0 ; \\+ win(Q) ).\n",
    ],
)
def test_a_theory_that_stands_comes_back_as_it_was_written(write, theory):
    moves = "".join(f"move({n}, {n - step}).\n" for n in range(15) for step in (1, 2) if n >= step)
    kb = f"modeh(1, win(+pos)).\nmodeb(*, move(+pos, -pos)).\n{moves}"
    facts = {won: [f"win({n})" for n in range(15) if bool(n % 3) == won] for won in (True, False)}
    start = str(write("start.pl", theory))
    result = api.learn(
        kb, positives=facts[True], negatives=facts[False], start=start, generations=0
    )
    assert result.train.accuracy == 1 and result.program == theory


def test_a_function_that_is_mostly_wrong_does_not_generalise():
    draw = random.Random(0)
    kb = "modeh(1, f(+n, -l)).\nmodeb(1, nil(-l)).\nnil([]).\n"
    outputs = [[] if n < 15 else draw.choices(range(9), k=3) for n in range(60)]
    pairs = [f"f({n}, {output})" for n, output in enumerate(outputs)]
    summary = api.learn(kb, positives=pairs, function=True).summary
    assert summary.train.accuracy == 0.25 and not summary.generalises


def test_a_rule_that_never_holds_is_dropped(write):
    modes = "modeh(1, t(+x)).\nmodeb(1, a(+x)).\nmodeb(1, b(+x)).\n"
    kb = write("kb.pl", modes + "a(1). a(2). a(3).\nb(4). b(5).\n")
    examples = write("ex.pl", "pos(t(1)). pos(t(2)). pos(t(3)). neg(t(4)). neg(t(5)).\n")
    settings = load_settings(None, {"task.kb": [str(kb)], "task.examples": [str(examples)]})
    t, a, b = (Literal(Predicate(name, 1), (0,)) for name in "tab")
    with Session(settings) as session:
        (own,), bias = session.task.train.values(), session.task.bias
        problem = session.problem(
            session.language(bias, bias.heads[0], own)[0], own, (1, 1), settings
        )
        program = Program((Clause(t, (a, b)), Clause(t, (a,))))
        best = Individual(0, program, *problem.judge(program)[:2])
        assert without_idle_clauses(problem, best).program == program.splice(0)


def test_a_notes_counts_are_those_of_the_table():
    draw = random.Random(0)
    kb = "modeh(1, t(+x)).\nmodeb(1, even(+x)).\neven(X) :- X mod 2 =:= 0.\n"
    labels = [draw.random() < (0.7 if n % 2 == 0 else 0.4) for n in range(2500)]
    facts = {truth: [f"t({n})" for n, own in enumerate(labels) if own == truth] for truth in (0, 1)}
    summary = api.learn(kb, positives=facts[1], negatives=facts[0], invention=False).summary
    tp, fn, tn, fp = summary.train.counts
    said = " ".join(summary.notes)
    assert f"misses {fn:,} of {tp + fn:,}" in said or f"covers {fp:,} of {tn + fp:,}" in said
