"""A helper that never ends costs no run, and one of the user's is named."""

import pytest

import gelog
from tests.tasks import own_task

slow = pytest.mark.slow
KB = """
modeh(1, good(+int)).
modeb(1, five(+int)).
modeb(1, next(+int, -int)).
five(N) :- N mod 5 =:= 0.
next(A, B) :- B is A + 1.
"""
EVEN = "even(0).\neven(N) :- M is N - 2, even(M).\n"  # an odd number falls for ever
GOALS = {f"good({n})": n % 5 == 3 for n in range(60)}
BRIEF = {"patience": 0.1, "evaluation.inferences": 2000}


@pytest.mark.parametrize(
    ("theory", "message"),
    [
        ("good(N) :- five(N), low(N).\ngood(N) :- even(N).", r"good\(3\).* helper even/1\. Mend"),
        pytest.param("good(N) :- low(N), \\+ even(N).", r"calls the helper even/1\.", marks=slow),
        pytest.param("good(N) :- between(1, inf, X), X < -N.", r"good\(3\) does not", marks=slow),
    ],
)
def test_a_start_that_never_ends_is_refused(write, theory, message):
    start = write("start.pl", f"{theory}\nlow(N) :- N < 9.\n{EVEN}")
    with pytest.raises(gelog.GelogError, match=message):
        gelog.learn(own_task(write, KB, GOALS), start=start, **BRIEF)


@slow
def test_a_helper_that_ends_on_the_examples_may_run_away_in_the_search(write):
    theory = """
        good(A) :- up(A, B), five(B), safe(B).
        up(A, B) :- safe(A), next(A, C), next(C, D), next(D, B).
        safe(70).
        safe(A) :- A =\\= 70, next(A, B), safe(B).
    """
    source = own_task(write, KB + "modeb(1, good(+int)).", GOALS)
    assert gelog.learn(source, start=write("start.pl", theory), **BRIEF).train.accuracy == 1


@slow
def test_a_carried_helper_that_never_ends_is_left_out(write):
    helpers = write("helpers.pl", "modeb(*, even(+int)).\n" + EVEN)
    result = gelog.learn(own_task(write, KB, GOALS), bk=helpers, **BRIEF)
    assert result.train.accuracy == 1
    assert "helpers.pl:1: even/1 is left out: it does not finish" in result.summary.notes[0]


@slow
def test_a_step_that_doubles_its_text_is_not_followed_for_ever(write):
    kb = """
        modeh(1, good(+text)).
        modeb(1, good(+text)).
        modeb(1, twice(+text, -text)).
        modeb(1, short(+text)).
        twice(A, B) :- string_concat(A, A, B).
        short(A) :- string_length(A, N), N < 2.
    """
    source = own_task(write, kb, {f'good("{n}")': n % 3 == 0 for n in range(60)})
    result = gelog.learn(
        source, operators=["compute", "repeat", "parse"], generations=2, seconds=20
    )
    assert result.summary.stop_reason == "generations"
