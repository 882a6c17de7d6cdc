"""Held-out examples of a Prolog task, which may come with facts of their own."""

import pytest

import gelog
from tests.tasks import labelled

BIAS = "head_pred(good,1). body_pred(warm,1). body_pred(big,1)."
RULES = "warm(X) :- red(X).\n"


def scene(remainder, names=range(24)):
    """The facts, and the examples. Which objects are red depends on the remainder."""
    facts = "".join(f"red(o{n}).\n" for n in names if n % 3 == remainder)
    return facts, labelled({f"good(o{n})": n % 3 == remainder for n in names})


@pytest.fixture
def task(write):
    facts, examples = scene(0)
    write("train/bk.pl", RULES + facts + "big(o1). big(o2).")
    write("train/exs.pl", examples)
    return write("train/bias.pl", BIAS).parent


@pytest.mark.parametrize("rules", [pytest.param(RULES, marks=pytest.mark.slow), ""])
def test_a_folders_facts_replace_the_training_facts(task, write, rules):
    facts, examples = scene(1)
    write("test/bk.pl", rules + facts)
    result = gelog.learn(task, test=write("test/exs.pl", examples).parent)
    assert (result.train.accuracy, result.test.tp, result.test.tn) == (1, 8, 16)
    assert ["has none for big/1" in note for note in result.summary.notes] == [True]


@pytest.mark.slow
def test_the_commands_take_a_folder(task, write, gelog):
    facts, examples = scene(1)
    write("test/bk.pl", facts)
    write("test/exs.pl", examples)
    write("wrong.pl", "good(X) :- warm(X).\ngood(o0).")
    assert "95.8" in gelog("score", "wrong.pl", task, "--test", "test")
    assert "not loaded" not in gelog("run", task, "--test", "test", "--islands", 2)


@pytest.mark.slow
def test_a_later_target_calls_an_earlier_one_on_the_folders_facts(task, write):
    write("train/bias.pl", BIAS + " head_pred(best,1). body_pred(good,1).")
    for folder, remainder in (("train", 0), ("test", 1)):
        facts, _ = scene(remainder, range(60))
        facts += "".join(f"big(o{n}). " for n in range(0, 60, 4))
        facts += "".join(f"new(o{n}). " for n in range(0, 60, 5))
        good = {n: n % 3 == remainder or n % 4 == 0 for n in range(60)}
        goals = {f"good(o{n})": label for n, label in good.items()}
        goals |= {f"best(o{n})": label and n % 5 == 0 for n, label in good.items()}
        write(f"{folder}/bk.pl", RULES + facts)
        write(f"{folder}/exs.pl", labelled(goals))
    write("train/bias.pl", BIAS + " head_pred(best,1). body_pred(good,1). body_pred(new,1).")
    result = gelog.learn(task, test=task.with_name("test"))
    assert result.program.count("good(") == 3
    assert result.test.accuracy == 1


@pytest.mark.parametrize(
    ("names", "beside", "remark"),
    [
        pytest.param(range(24), True, "test/bk.pl is not loaded", marks=pytest.mark.slow),
        (range(24), False, "good(o0) has one label in training and the other when held out"),
        (range(30, 54), False, "No fact has the held-out examples' values, such as o30"),
    ],
)
def test_examples_about_other_facts_are_remarked(task, write, names, beside, remark):
    facts, examples = scene(1, names)
    if beside:
        write("test/bk.pl", facts)
    test = write("test/exs.pl", examples)
    notes = gelog.learn(task, test=test, generations=0).summary.notes
    assert any(remark in note for note in notes)


@pytest.mark.slow
def test_new_numbers_are_no_sign_of_other_facts(write):
    write("t/bk.pl", "zero(0).\neven(N) :- 0 is N mod 2.")
    write("t/exs.pl", labelled({f"f({n})": n % 2 == 0 for n in range(24)}))
    test = write("test.pl", labelled({f"f({n})": n % 2 == 0 for n in range(30, 40)}))
    source = write("t/bias.pl", "head_pred(f,1). body_pred(zero,1). body_pred(even,1).").parent
    assert gelog.learn(source, test=test).summary.notes == []
