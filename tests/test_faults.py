"""Faulty background knowledge ends in a result, or in one line that names the culprit."""

import contextlib

import numpy as np
import pytest

from gelog.coverage.oracle import Oracle, Runaway
from gelog.logic.programs import Predicate
from gelog.model.judging import IN_DOUBT, NO_RULE, chained
from gelog.model.scores import class_scores
from gelog.prolog.session import Prolog
from gelog.settings import EvaluationSettings
from tests.conftest import summary
from tests.processes import launching  # noqa: F401

slow = pytest.mark.slow
BAD = Predicate("bad", 1)
MODES = "modeh(1, p(+n)).\nmodeb(1, even(+n)).\nmodeb(1, bad(+n)).\n"
HELPERS = """
even(N) :- N mod 2 =:= 0.
spin :- spin.
left(X) :- left(Y), X is Y + 1.
deep(N) :- M is N + 1, deep(M), deep(M).
double(A) :- atom_concat(A, A, B), double(B).
stubborn :- Goal =.. [catch, spin, _, true], repeat, Goal, fail.
"""
# Each goal costs one call its answer.
CUT_SHORT = {
    "loop": "spin",
    "left recursion": "left(_)",
    "endless answers": "between(1, inf, _), fail",
    "stack": "length(L, 100000000), L = [_|_]",
    "error": "atom_length(_, _)",
    "throw": "throw(oops)",
    "swallowed limit": "catch(spin, _, true)",
    "swallowed again and again": "repeat, catch(spin, _, true), fail",
}
# Each goal costs the whole Prolog process.
SILENT = {"sleep": "sleep(1000)", "catch-all built at run time": "stubborn"}
DEADLY = {"halt": "halt", "halt(3)": "halt(3)", "abort": "abort", "memory": "double(a)"}
IMPATIENT = "--set", "evaluation.timeout=1"
HURRIED = "--seconds", 1.5  # from the moment when the kb gets to STALL
STALL = "tell(stalled), told, "


def cases(goals, quick=1):
    """The first few are part of the quick suite."""
    marks = [[]] * quick + [[slow]] * len(goals)
    return [pytest.param(g, id=name, marks=m) for (name, g), m in zip(goals.items(), marks)]


def examples(numbers, positive):
    return "".join(f"{'pos' if positive(n) else 'neg'}(p({n})).\n" for n in numbers)


@pytest.fixture
def run(write, launch):
    """run(kb, *words) launches a run into `out`. By default, the positives are the even numbers."""

    def start(kb, *words, positive=lambda n: n % 2 == 0, size=60, modes=MODES):
        rig = "timed_from_stall()" * ("--seconds" in words)
        write("kb.pl", modes + HELPERS + kb)
        write("exs.pl", examples(range(size), positive))
        write("c.yaml", "task: {kb: kb.pl, examples: exs.pl}")
        return launch("run", "c.yaml", "--out", "out", *words, rig=rig)

    return start


def thirds(n):
    return n % 3 == 0


def rarely(goal, *numbers):
    """bad/1 holds of the multiples of 3, but for a few numbers it runs the goal."""
    return f"bad(N) :- memberchk(N, {list(numbers)}), !, {goal}.\nbad(N) :- N mod 3 =:= 0.\n"


@pytest.mark.parametrize("goal", cases(CUT_SHORT))
def test_a_predicate_that_never_answers_is_left_out_and_named(run, goal):
    output = run(f"bad(_) :- {goal}.", "--set", "evaluation.inferences=5000").succeeds()
    assert "bad/1 is left out" in output
    assert ":- even(" in output


@pytest.mark.slow
@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.parametrize("goal", cases(CUT_SHORT))
def test_a_rare_doubt_is_counted_and_is_never_right(run, tmp_path, goal, negated):
    kb = rarely(goal, 300, 301)  # a positive and a negative, either way
    output = run(kb, positive=lambda n: thirds(n) != negated, size=2000).succeeds()
    assert ("\\+ bad(" in output) == negated
    assert "bad/1 sometimes" in output
    train = summary(tmp_path / "out")["train"]
    assert (train["in_doubt"], train["fn"], train["fp"]) == (2, 1, 1)


@pytest.mark.parametrize("goal", cases(CUT_SHORT))
def test_a_doubt_on_a_test_negative_is_no_success(run, write, tmp_path, goal):
    write("test.pl", examples(range(100, 110), thirds))
    run(rarely(goal, 100), "--test", "test.pl", positive=thirds).succeeds()
    found = summary(tmp_path / "out")
    assert (found["train"]["accuracy"], found["test"]["accuracy"]) == (1, 0.9)
    assert found["test"]["in_doubt"] == 1
    assert [(m["example"], m["answer"]) for m in found["mistakes"]] == [("p(100)", "(no answer)")]


@pytest.fixture(params=[1000, 1e-6], ids=["roomy", "evicting"])
def oracle(request, write, monkeypatch):
    """bad/1 loops on the numbers from 100, and Prolog is asked about 20 at a time."""
    monkeypatch.setattr("gelog.coverage.oracle.BATCH", 20)
    with contextlib.closing(Prolog()) as prolog:
        prolog.load([write("kb.pl", HELPERS + "bad(N) :- N >= 100, spin.")])
        yield Oracle(prolog, EvaluationSettings(memory=request.param, inferences=500))


def doubts(oracle, numbers):
    ids = oracle.symbols.intern(list(map(str, numbers)))
    return oracle.call(BAD, [ids], len(ids)).doubt.sum()


def test_what_is_cached_does_not_decide_what_a_runaway_is(oracle):
    assert doubts(oracle, [*range(149), *range(149)]) == 2 * 49
    assert doubts(oracle, range(130, 179)) == 49
    assert oracle.errors[BAD].endswith("as in bad(100)")
    with pytest.raises(Runaway, match=r"as in bad\(101\)"):
        doubts(oracle, range(101, 151))
    with pytest.raises(Runaway, match=r"as in bad\(9999\)"):
        doubts(oracle, range(9999, 0, -1))


def test_a_doubt_is_not_hidden_by_a_later_class_or_the_default():
    numbers = chained(np.array([1, IN_DOUBT, NO_RULE]), np.array([1, 1]), 1)
    assert numbers.tolist() == [1, IN_DOUBT, 2]
    scores = class_scores(("a", "b"), np.array([0, 1]), np.array([0, IN_DOUBT]), 0)
    assert (scores.accuracy, scores.balanced_accuracy, scores.in_doubt) == (0.5, 0.5, 1)


@slow
def test_endless_outputs_are_left_out(run):
    modes = MODES.replace("1, bad(+n)", "*, bad(+n, -n)")
    assert "bad/2 is left out" in run("bad(N, M) :- between(N, inf, M).", modes=modes).succeeds()


@slow
def test_islands_report_what_their_workers_met(run):
    words = "--islands", 2, "--workers", 2
    output = run(rarely("spin", 300, 301), *words, positive=thirds, size=2000).succeeds()
    assert "bad/1 sometimes does not finish" in output


@pytest.mark.parametrize("rare", [False, pytest.param(True, marks=slow)])
@pytest.mark.parametrize("goal", cases(DEADLY | SILENT))
def test_a_call_that_ends_or_stalls_prolog_is_named(run, goal, rare):
    kb = rarely(goal, 301) if rare else f"bad(_) :- {goal}."
    launched = run(kb, *IMPATIENT * (goal in SILENT.values()), positive=thirds, size=2000)
    if goal == DEADLY["memory"] and not launched.child.wait(
        25
    ):  # Prolog may raise an error instead
        assert "bad/1" in launched.succeeds()
    else:
        assert "bad/1" in launched.error()


@pytest.mark.parametrize("words", [(), pytest.param(("--islands", 2), marks=slow)])
@pytest.mark.parametrize("goal", cases(SILENT))
def test_the_time_limit_ends_a_stalled_call(run, tmp_path, goal, words):
    kb = rarely(STALL + goal, 301)
    output = run(kb, *HURRIED, *words, positive=thirds, size=2000).succeeds()
    assert summary(tmp_path / "out")["stop_reason"] == "time_limit"
    assert words or "stopped while calling bad/1" in output or "that calls bad/1" in output


@pytest.mark.parametrize("goal", cases({"halt": "halt"} | SILENT))
def test_a_fault_on_a_test_example_leaves_the_program(run, write, tmp_path, goal):
    write("test.pl", examples([100, 102], thirds))
    assert (
        "bad/1" in run(rarely(goal, 100), "--test", "test.pl", *IMPATIENT, positive=thirds).error()
    )
    assert "bad(" in (tmp_path / "out/best.pl").read_text()


@slow
def test_the_time_limit_ends_a_stall_on_a_test_example(run, write, tmp_path):
    write("test.pl", examples([100, 102], thirds))
    kb = rarely(STALL + "sleep(1000)", 100)
    output = run(kb, "--test", "test.pl", *HURRIED, positive=thirds).succeeds()
    assert "stopped while proving a program that calls bad/1" in output
    assert summary(tmp_path / "out")["test"] is None


AT_LOAD = {
    "loop": "spin",
    **SILENT,
    "printing loop": "repeat, writeln(x), fail",
    "loading loop": "repeat, consult(other), fail",
    "stack": "deep(0)",
    "error": "throw(oops)",
    **DEADLY,
}


@pytest.mark.parametrize("form", [":- ({}).", pytest.param(":- initialization(({})).", marks=slow)])
@pytest.mark.parametrize("goal", cases(AT_LOAD))
def test_a_fault_at_load_time_names_the_file(run, write, tmp_path, goal, form):
    write("other.pl", "other(1).")
    assert "kb.pl" in run("bad(1).\n" + form.format(goal), *IMPATIENT).error()
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("goal", cases({"loop": "spin"} | SILENT))
def test_the_time_limit_ends_a_stalled_load(run, goal):
    assert "ran out while loading kb.pl" in run(f"bad(1).\n:- {STALL}{goal}.", *HURRIED).error()


def test_a_kb_that_includes_itself_is_an_error(run):
    assert "kb.pl" in run("bad(1).\n:- include(kb).", *IMPATIENT).error()


def test_a_catch_all_still_catches_errors(run):
    kb = "bad(N) :- catch((_ is 1 / (N mod 3), fail), _, true)."
    output = run(kb, positive=thirds).succeeds()
    assert ":- bad(" in output
    assert "Note" not in output


def test_a_limit_that_was_swallowed_all_the_same_is_a_doubt(run):
    kb = "bad(_) :- Goal =.. [catch, spin, _, true], Goal."
    assert "bad/1 is left out" in run(kb, "--set", "evaluation.inferences=5000").succeeds()


def test_printing_and_reading_touch_no_terminal(run):
    noise = "read(X), X == end_of_file, writeln(noise), format(user_error, 'noise~n', [])"
    output = run(f":- {noise}.\nbad(N) :- {noise}, N mod 3 =:= 0.", positive=thirds).succeeds()
    assert ":- bad(" in output
    assert "noise" not in output


@slow
def test_a_long_request_that_gets_on_is_not_taken_for_a_stall(run):
    rules = "".join(f"r{n % 50}(X) :- even(X), X > {n}.\n" for n in range(60_000))
    kb = ":- style_check(-discontiguous).\nbad(N) :- \\+ (between(1, 9000, _), fail), N mod 3 =:= 0.\n"
    words = "--set", "evaluation.timeout=0.5"
    assert ":- bad(" in run(kb + rules, *words, positive=thirds, size=3000).succeeds()


CHANGING = {
    "in arithmetic": "bad(_) :- random(2) =:= 0.",
    "chance": "bad(_) :- maybe.",
    "counter": "bad(_) :- flag(calls, C, C + 1), C mod 7 < 3.",
    "database": ":- dynamic seen/1.\nbad(N) :- \\+ seen(N), assertz(seen(N)).",
    "rare chance": rarely("random_float < 0.5", *range(1000, 1040)),
    "late": "bad(N) :- flag(calls, C, C + 1), (C < 2100 -> N mod 3 =:= 0 ; N mod 3 =:= 1).",
}


@pytest.mark.parametrize(
    "words", [(), pytest.param(("--set", "evaluation.sample=1500"), marks=slow)]
)
@pytest.mark.parametrize("kb", cases(CHANGING))
def test_answers_that_change_are_refused(run, tmp_path, kb, words):
    error = run(kb, *words, positive=thirds, size=2000).error()
    assert "bad/1 gives different answers" in error
    assert not (tmp_path / "out/summary.json").exists()


def test_answers_that_change_only_on_test_examples_are_refused(run, write):
    write("test.pl", examples(range(100, 160), thirds))
    kb = rarely("maybe", *range(100, 160))
    assert "bad/1 gives different" in run(kb, "--test", "test.pl", positive=thirds).error()


def test_a_kb_may_remember_its_answers(run):
    kb = ":- dynamic known/1.\nbad(N) :- known(N), !.\nbad(N) :- N mod 3 =:= 0, assertz(known(N))."
    assert ":- bad(" in run(kb, positive=thirds).succeeds()


@pytest.mark.slow
def test_only_the_kb_is_run(run, write, launch, gelog, tmp_path):
    trap = ":- open(trap, write, S), close(S).\n"
    write("test.pl", trap + examples([100, 101], thirds))
    write("start.pl", trap + "p(N) :- even(N).\nterm_expansion(_, _) :- tell(trap).")
    kb = "bad(1).\n:- open(loaded, write, S), close(S)."
    run(kb, "--test", "test.pl", "--start", "start.pl").succeeds()
    (tmp_path / "loaded").unlink()
    gelog("report", "out")
    write("evil.yaml", "seed: !!python/object/apply:os.mkdir [trap]")
    assert "evil.yaml:1" in launch("run", "evil.yaml").error()
    write("out/checkpoint.msgpack", "cos\nmkdir\n(S'trap'\ntR.")  # a pickle
    assert "checkpoint.msgpack is damaged" in launch("resume", "out").error()
    assert not (tmp_path / "loaded").exists()
    write("start.pl", "p(N) :- tell(trap), even(N).")
    assert "no mode allows" in launch("run", "c.yaml", "--start", "start.pl").error()
    assert not (tmp_path / "trap").exists()


@pytest.mark.slow
def test_input_past_a_limit_is_refused(run, write, launch, tmp_path):
    assert "at most 100,000" in run("bad(1).", "--set", "evolution.mu=100001").error()
    for name, size in (("exs.pl", 17 << 30), ("kb.pl", 17 << 30), ("c.yaml", 2 << 20)):
        with (tmp_path / name).open("r+") as file:
            file.truncate(size)  # sparse, so it takes no space
        assert f"{name}: over the limit" in launch("run", "c.yaml").error()


@pytest.mark.parametrize("depth", [10_001, pytest.param(2_000_000, marks=slow)])
def test_a_term_past_the_depth_limit_is_refused(run, write, depth):
    write("test.pl", f"pos(p({'s(' * depth}0{')' * depth})).")
    assert "test.pl" in run("bad(1).", "--test", "test.pl").error()


def test_a_sound_predicate_that_lookahead_overtaxes_does_not_end_the_run(run):
    kb = "huge(N, H) :- H is (N + 1) << 40.\nbad(N) :- forall(between(1, N, _), true), N < 7.\n"
    modes = MODES + "modeb(1, huge(+n, -n)).\n"
    words = "--set", "evaluation.inferences=5000", "--set", "evolution.operators=[guided]"
    output = run(kb, *words, modes=modes, size=200).succeeds()
    assert ":- even(" in output
    assert "bad/1 sometimes does not finish" in output
