"""A time limit leaves time for the held-out score. These tests move the clock, and time nothing."""

import math

import pytest

from gelog.clock import Clock, Stopped
from gelog.config import load_settings
from gelog.learning import ordering, pacing
from gelog.learning.fit import Fit
from gelog.learning.stages import class_order
from gelog.logic.programs import Predicate, Program
from gelog.session import Session
from tests.tasks import FAMILY


@pytest.fixture
def standing_clock(monkeypatch):
    """A list with the one time that every clock shows."""
    now = [0.0]
    monkeypatch.setattr(Clock, "elapsed", lambda self: now[0])
    return now


def test_prolog_gives_up_a_long_batch_at_a_deadline_and_lives_on(write):
    write("kb.pl", "modeh(1, p(+n)). modeb(1, slow(+n)). slow(_) :- sleep(0.05).")
    write("exs.pl", "pos(p(1)). neg(p(2)).")
    with Session(
        load_settings(write("c.yaml", "task: {kb: kb.pl, examples: exs.pl}"), {})
    ) as session:
        prolog, slow = session.prolog, Predicate("slow", 1)
        with pytest.raises(Stopped), prolog.process.clock.within(0.1):
            prolog.answers(slow, [0], ["1"] * 400, 1000, 1)
        assert prolog.answers(slow, [0], ["1"], 1000, 1).counts == [1]


@pytest.mark.parametrize(("each", "kept"), [(0.0, pacing.LEAST_SECONDS), (0.1, 3.05), (9.0, 50)])
def test_the_time_that_is_kept_follows_the_cost_of_a_proof(standing_clock, monkeypatch, each, kept):
    settings, deadlines = load_settings(FAMILY, {"task.test": None}), []

    def prove(prolog, rules, examples, limit):
        standing_clock[0] += each * len(examples) / 100  # a hundredth, so that no limit is reached

    monkeypatch.setattr(pacing, "first_rules", prove)
    monkeypatch.setattr(pacing, "SAFETY", pacing.SAFETY * 100)
    with Session(settings) as session:
        clock = session.prolog.process.clock
        clock.limit = 100
        fit = Fit(session, settings)
        with fit.learning.pace.searching():
            fit.learning.run()
            deadlines.append(clock.scoring_begins)
        assert deadlines == [pytest.approx(100 - kept, abs=0.01)]
        assert clock.scoring_begins == math.inf


def test_held_out_examples_go_first_when_time_is_short(standing_clock, monkeypatch):
    settings = load_settings(FAMILY, {"task.test": None, "task.holdout": 0.25})

    def too_slow(*_):
        raise Stopped("time_limit")

    monkeypatch.setattr("gelog.learning.fit.score_training", too_slow)
    with Session(settings) as session:
        fit = Fit(session, settings)
        fit.learn()
        session.prolog.process.clock.limit = pacing.FIXED_SECONDS / 3
        summary = fit.summary()
    assert not summary.confirmed
    assert sum(summary.test.counts) == 5


def test_ordering_the_classes_leaves_most_of_the_time(standing_clock, monkeypatch, write):
    table = write("t.csv", "x,y\n" + "".join(f"v{n % 4},c{n % 4}\n" for n in range(400)))
    settings = load_settings(table, {"task.target": "y"})

    def slow_probe(problem):
        standing_clock[0] += 10
        problem.charge(0)
        return Program(), 0

    monkeypatch.setattr(ordering, "few_rules", slow_probe)
    with Session(settings) as session:
        session.prolog.process.clock.limit = 100
        order = ordering.easy_first(session, session.task, settings)
        assert (list(order), standing_clock) == (class_order(session.task), [30])


def test_what_stages_take_besides_their_searches_is_set_aside(standing_clock):
    clock = Clock()
    clock.limit, shares, given = 100, pacing.Shares(clock), []
    for left in range(100, 0, -1):
        shares.begin(left)
        standing_clock[0] += 0.5
        with shares.searching():
            given.append(clock.left())
            standing_clock[0] += max(given[-1], 0)
    assert min(given) > 0
    assert standing_clock[0] == pytest.approx(100)


def test_classes_with_no_time_for_a_generation_still_get_rules(write, monkeypatch):
    monkeypatch.setattr(pacing, "STAGE_SHARES", 0)
    table = write("t.csv", "x,y\n" + "".join(f"{x},k{x // 40}\n" for x in range(200)))
    changes = {"task.target": "y", "model.kind": "rules", "stop.seconds": 1000}
    settings = load_settings(table, changes)
    with Session(settings) as session:
        session.prolog.process.clock.limit = 1000
        fit = Fit(session, settings)
        fit.learn()
        summary = fit.summary()
    assert (summary.evaluations, summary.train.accuracy) == (0, 1)
