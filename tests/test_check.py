"""gelog check, gelog init and gelog cv."""

import pytest

from gelog.files import read_csv
from tests.conftest import ROOT
from tests.tasks import FAMILY

KB = (ROOT / "kb/family.pl").read_text()
EXAMPLES = (ROOT / "datasets/family.pl").read_text()


@pytest.fixture
def family(write):
    def make(kb="", examples="", config=""):
        write("kb.pl", KB + kb + "\n")
        write("exs.pl", EXAMPLES + examples)
        return write("task.yaml", f"task:\n  kb: kb.pl\n  examples: exs.pl\n{config}")

    return make


def test_a_sound_task_is_explained(gelog):
    shown = gelog("check", FAMILY)
    assert "5 positive, 15 negative" in shown
    assert "parent(+person, -person): 12 facts" in shown
    assert shown.endswith("No faults found.\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"kb": "modeb(1, old(+person)). :- dynamic old/1."},
            "old/1 always fails: it has no clauses",
        ),
        (
            {"kb": "modeb(1, old(+person)). old(P) :- P > 60."},
            "old/1 is left out: it raises an error",
        ),
        (
            {"kb": "modeb(1, old(+person)). old(P) :- P == ada -> _ is P ; true."},
            "old/1 sometimes raises",
        ),
        (
            {"kb": "modeb(1, old(+persn)). old(ada). old(abe)."},
            "nothing produces its input type persn. Did you mean person?",
        ),
        (
            {"kb": ":- determination(grandmother/2, parnt/2)."},
            "names parnt/2, which has no body mode. Did you mean parent/2?",
        ),
        ({"kb": "grandmother(x, y)."}, "grandmother/2 is already defined in the background"),
        (
            {"examples": "neg(grandmother(ada, eli))."},
            "grandmother(ada,eli) is both positive and negative",
        ),
        ({"config": "language: {max_body: 1}"}, "Raise language.max_body to 3"),
        ({"config": "language: {max_vars: 2}"}, "Raise language.max_vars to 3"),
    ],
)
@pytest.mark.slow
def test_check_and_run_give_the_same_finding(gelog, family, change, message):
    config = family(**change)
    assert message in gelog("check", config)
    assert message in gelog("run", config, "--set", "stop.patience=0.1")


def test_a_rule_that_always_fails_is_mentioned_only_by_check_when_the_run_fits(gelog, family):
    config = family("modeb(1, old(+person)). old(P) :- sex(P, none).")
    assert "old/1 may never hold" in gelog("check", config)
    assert "old/1" not in gelog("run", config)


def test_a_positive_that_no_rule_reaches_is_shown_but_is_no_fault(gelog, family):
    shown = gelog("check", family(examples="pos(grandmother(x, y)). neg(grandmother(x, z))."))
    assert "a short search covers 5 of 6 positives, and 0 of 16 negatives" in shown
    assert shown.endswith("No faults found.\n")


def test_an_undefined_predicate_fails_the_check(gelog, family, tmp_path):
    config = family("modeb(1, sibbling(+person, -person)).")
    assert "sibbling/2 is not defined. Did you mean sibling/2?" in gelog("run", config, fails=True)
    gelog("check", config, fails=True)


def test_a_misspelt_target(gelog, family):
    config = family(examples="pos(grandmoter(ada, eli)).")
    assert "Did you mean grandmother/2?" in gelog("check", config, fails=True)


@pytest.mark.parametrize(("example", "rule"), [("family", "% Rule 1"), ("shop", "\n1  IF ")])
@pytest.mark.slow
def test_init_writes_a_project_that_runs(gelog, example, rule):
    gelog("init", "new", "--example", example)
    assert rule in gelog("run", "new/config.yaml")
    assert "not an empty folder" in gelog("init", "new", fails=True)


@pytest.mark.slow
def test_cv_is_the_same_on_any_number_of_workers(gelog, tmp_path):
    shown = [gelog("cv", FAMILY, "--folds", 3, "--workers", n, "--out", f"{n}.csv") for n in (1, 2)]
    assert shown[0] == shown[1]
    assert [row["fold"] for row in read_csv(tmp_path / "2.csv")] == ["1", "2", "3"]
    assert "no more than examples" in gelog("cv", FAMILY, "--folds", 21, fails=True)


@pytest.mark.slow
def test_groups_stay_together(gelog, write, tmp_path):
    # Each ward has one label, so only a fold that has seen the ward can know it.
    rows = "".join(f"w{n % 12},w{n % 12},{'yes' if n % 12 < 6 else 'no'}\n" for n in range(240))
    table = write("wards.csv", "ward,copy,ill\n" + rows)
    for name, more in (("plain", ()), ("grouped", ("--group", "ward"))):
        gelog("cv", table, "--target", "ill", "--folds", 2, "--workers", 1, "--out", name, *more)
    assert {row["accuracy"] for row in read_csv(tmp_path / "plain")} == {"1.0"}
    assert {row["accuracy"] for row in read_csv(tmp_path / "grouped")} == {"0.5"}


@pytest.mark.slow
def test_supplied_folds(gelog, write):
    goals = [line[4:-2] for line in EXAMPLES.splitlines() if line[:3] in ("pos", "neg")]
    lines = [f"fold({'ab'[n % 2]}, {goal}).\n" for n, goal in enumerate(goals)]
    shown = gelog("cv", FAMILY, "--folds", write("folds.pl", "".join(lines)), "--workers", 1)
    assert [line.split()[0] for line in shown.splitlines()] == [
        "fold",
        "a",
        "b",
        "mean",
        "deviation",
    ]
    message = gelog("cv", FAMILY, "--folds", write("folds.pl", "".join(lines[1:])), fails=True)
    assert "grandmother(ada,dora) has no fold" in message


def test_examples_that_are_spelt_unlike_the_facts(gelog, write):
    write("kb.pl", "modeh(1, p(+t)). modeb(1, red(+t)). red(blue_jays). red(cubs).")
    write("exs.pl", 'pos(p("blue_jays")). neg(p("cubs")).')
    shown = gelog("check", write("t.yaml", "task: {kb: kb.pl, examples: exs.pl}"))
    assert 'such as "blue_jays". Write them as the kb does. Did you mean blue_jays?' in shown
