"""Each expected number is worked out from equations 2 to 8 in the comment beside it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gelog.adaptation import bounds
from gelog.adaptation.ancestry import Birth, History, Step, inherit
from gelog.adaptation.pursuit import SHARPNESS
from gelog.adaptation.registry import METHODS, Standing
from gelog.settings import AdaptationSettings

SETTINGS = AdaptationSettings(min_prob=0.1, decay=0.9, history_depth=6, max_hist_adapt=1.0)


def child(fitness, parents, *mutations, earlier=(), work=1, record=0.0):
    steps = (Step((), mutations), *earlier)
    return Birth(fitness, History(tuple(range(len(parents))), parents, steps), work, record)


def adapted(method, children, standing=None):
    standing = standing or Standing(dict.fromkeys("abc", 0.5))
    METHODS[method](standing, children, SETTINGS)
    return standing


def test_none_changes_nothing():
    assert adapted("none", [child(9, (1,), "a")]).values == dict.fromkeys("abc", 0.5)


def test_fitness_follows_equations_2_and_3():
    children = [child(120, (90, 110), "a"), child(80, (50,), "a", "b"), child(10, (100,), "b")]
    # Δγ(a) = (1.2 + 1.6)/2 and Δγ(b) = (1.6 + 0.1)/2; each is multiplied by 0.5 · 0.9.
    assert adapted("fitness", children).values == pytest.approx({"a": 0.63, "b": 0.3825, "c": 0.5})


def test_gamma_stays_where_it_can_recover():
    values = adapted("fitness", [child(1, (1e6,), "a"), child(1e6, (1,), "b")]).values
    assert values == {"a": 0.01, "b": 1.0, "c": 0.5}


def test_success_is_the_share_of_this_generation_that_beat_the_mean_parent():
    children = [child(f, (90, 110), "a") for f in (101, 100, 99, 150)] + [child(1, (2,), "b")]
    standing = adapted("success", children)
    assert standing.values == {"a": 0.5, "b": 0.0, "c": 0.5}
    assert adapted("success", [child(3, (2,), "b")], standing).values["b"] == 1.0


def test_history_gives_the_papers_example():
    # λ = 100 and d_max = 6 give 0.002 for each of five depths. Two operators at a depth share it.
    earlier = (Step((), ("a",)), Step(("x",), ("a", "b")), *[Step((), ("c",))] * 4)
    children = [child(2, (1,), earlier=earlier)] + [child(1, (1,))] * 99
    values = adapted("history", children).values
    assert values == pytest.approx({"a": 0.503, "b": 0.501, "c": 0.506})


def test_history_subtracts_for_a_worse_child_and_is_not_carried_into_gamma():
    standing = adapted("history", [child(1, (2,), "b", earlier=(Step((), ("a",)),))])
    assert standing.values == pytest.approx(
        {"a": 0.3, "b": 0.225, "c": 0.5}
    )  # 0.5 − 1/5; 0.5·0.5·0.9
    assert adapted("history", [child(1, (1,))], standing).values["a"] == 0.5


def test_ancestry_merges_parents_and_is_cut():
    one = History(steps=(Step((), ("a",)), Step((), ("c",))))
    other = History(steps=(Step(("x",), ("b",)),))
    own = Step(("y",), ())
    assert inherit(own, [one, other], 6) == (own, Step(("x",), ("a", "b")), Step((), ("c",)))
    assert len(inherit(own, [one, other], 2)) == len(inherit(own, [one], 2)) == 2


def turn(operator, work, credit=None):
    history = History((0,), (50.0,), (Step((), (operator,)),))
    return Birth(50.0, history, work, 50.0, {operator: work}, credit or {})


def promises(standing):
    """As shares of the leader's."""
    return {name: value ** (1 / SHARPNESS) for name, value in standing.values.items()}


def test_pursuit_favours_priors_until_work_is_spent():
    standing = Standing(dict.fromkeys("abc", 0.5), priors={"a": 2, "c": 0.5})
    assert promises(adapted("pursuit", [], standing)) == pytest.approx(
        {"a": 1, "b": 0.5, "c": 0.25}
    )
    # a: 2 / 120,000. b: 1 / 30,000. c: 0.5 / 30,000.
    adapted("pursuit", [turn("a", 90_000)], standing)
    assert promises(standing) == pytest.approx({"a": 0.5, "b": 1, "c": 0.5})


def test_pursuit_credits_the_finders_for_as_long_as_their_clauses_last():
    # a: 1 / 60,000. b: (1 + 12/3) / 30,000. c: (1 + 12/6) / 30,000.
    standing = adapted("pursuit", [turn("a", 30_000, {"b": 1 / 3, "c": 1 / 6})])
    assert promises(standing) == pytest.approx({"a": 0.1, "b": 1, "c": 0.6})
    adapted("pursuit", [turn("b", 30_000, {"c": 1 / 6})], standing)
    assert promises(standing) == pytest.approx({"a": 1 / 6, "b": 1 / 6, "c": 1})


def test_an_idle_turn_is_charged_as_a_short_one():
    standing = adapted("pursuit", [turn("a", 10), turn("a", 10), turn("b", 10)])
    assert promises(standing) == pytest.approx({"a": 30 / 38, "b": 30 / 34, "c": 1})


def test_probabilities_follow_equations_4_and_6():
    # 0.1 + 0.9·v, capped at 0.9; and 0.1/3 + 0.9·v/Σv.
    assert bounds.independent([0, 0.5, 1], SETTINGS) == pytest.approx([0.1, 0.55, 0.9])
    assert bounds.exclusive([0, 0.2, 0.4], SETTINGS) == pytest.approx([1 / 30, 1 / 3, 19 / 30])
    assert bounds.exclusive([0, 0], SETTINGS) == [0.5, 0.5]
    assert bounds.exclusive([1, 0], SETTINGS) == pytest.approx([0.9, 0.1])


@given(st.lists(st.floats(0, 1), min_size=2, max_size=20), st.floats(0, 0.5), st.floats(0.5, 1))
def test_a_draw_sums_to_one_within_its_bounds(values, low, high):
    shares = bounds.exclusive(values, AdaptationSettings(min_prob=low, max_prob=high))
    assert sum(shares) == pytest.approx(1)
    assert all(low / len(values) - 1e-9 <= share <= high + 1e-9 for share in shares)
