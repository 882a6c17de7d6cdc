"""The main job, through the command line."""

import itertools
import json
import subprocess
import sys
from collections import Counter

import pytest
import yaml

import gelog as api
from gelog.files import read_csv
from tests.conftest import ROOT, summary, swipl
from tests.tasks import FAMILY, KRK, KRK_PAPER

ERRORS = "aggregate_all(count, (pos(G), \\+ G ; neg(G), once(G)), N), print(N)"


def contents(folder):
    """All that a seed must reproduce."""
    statistics = [{**row, "seconds": ""} for row in read_csv(folder / "statistics.csv")]
    files = [folder / "best.pl", folder / "operators.csv", *sorted(folder.glob("generations/*"))]
    return statistics, [file.read_text() for file in files], summary(folder) | {"seconds": 0}


def test_the_data_has_the_published_counts():
    outcomes = Counter(row["outcome"] for row in read_csv(ROOT / "datasets/krk.csv"))
    assert (outcomes.total(), len(outcomes)) == (28_056, 18)
    assert (outcomes["draw"], outcomes["zero"], outcomes["sixteen"]) == (2796, 27, 390)


@pytest.mark.slow
def test_the_generator_makes_the_data(tmp_path):
    subprocess.run([sys.executable, ROOT / "datasets/make_krk.py", tmp_path], check=True)
    for name in ("krk.csv", "krk.pl"):
        assert (tmp_path / name).read_bytes() == (ROOT / "datasets" / name).read_bytes()


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(each, marks=pytest.mark.slow) for each in range(2, 6))]
)
def test_the_theory_is_small_and_right_in_plain_prolog(gelog, tmp_path, seed):
    shown = gelog("run", KRK, "--seed", seed, "--out", "run")
    files = ROOT / "kb/krk.pl", tmp_path / "run/best.pl", ROOT / "datasets/krk.pl"
    result = summary(tmp_path / "run")
    errors = sum(result[part][cell] for part in ("train", "test") for cell in ("fn", "fp"))
    assert int(swipl(ERRORS, *files)) == errors <= 5
    assert result["literals"] <= 40
    assert result["test"]["tp"] + result["test"]["fn"] == 847
    assert "forbidden(WhiteKing, WhiteRook, BlackKing)" in shown


def test_the_papers_run_fills_the_run_folder(gelog, tmp_path):
    gelog("run", KRK_PAPER, "--out", "run", "--quiet")
    run = tmp_path / "run"
    assert [summary(run)[k] for k in ("generations", "evaluations", "format")] == [50, 4600, 3]
    assert [row["generation"] for row in read_csv(run / "statistics.csv")] == [*map(str, range(51))]
    last = read_csv(run / "generations/0050.csv")
    assert len(last) == 100
    assert last[0]["parents"]
    assert last[0]["program"].startswith("forbidden(")
    assert (run / "inputs/krk.pl").read_bytes() == (ROOT / "kb/krk.pl").read_bytes()
    assert len(json.loads((run / "inputs/hashes.json").read_text())) == 2
    assert yaml.safe_load((run / "config.yaml").read_text())["seed"] == 1
    assert "never overwrites" in gelog("run", FAMILY, "--out", "run", fails=True)
    assert summary(run)["generations"] == 50


@pytest.mark.parametrize("config", [KRK, KRK_PAPER])
@pytest.mark.slow
def test_a_seed_gives_one_run_on_both_engines_and_from_its_own_config(gelog, tmp_path, config):
    small = "--set", "task.holdout=0.9", "--set", "evolution.generations=2", "--seed", 9
    gelog("run", config, *small, "--out", "fast", env={"PYTHONHASHSEED": "1"})
    plain = "--set", "evaluation.engine=plain"
    gelog("run", "fast/config.yaml", *plain, "--out", "plain", env={"PYTHONHASHSEED": "2"})
    assert contents(tmp_path / "fast") == contents(tmp_path / "plain")


@pytest.mark.parametrize(
    ("strategy", "multiple", "method"),
    list(
        itertools.product(
            ["plus", "comma"], [False, True], ["none", "fitness", "success", "history"]
        )
    ),
)
def test_every_combination_runs_within_its_bounds(strategy, multiple, method):
    result = api.learn(
        FAMILY,
        evolution={"strategy": strategy, "mu": 20, "lambda": 18, "rho": 3, "generations": 6},
        adaptation={"method": method, "min_prob": 0.1, "max_prob": 0.8},
        multiple=multiple,
        operators="blind",
        measure="paper",
        early=False,
    )
    rows = read_csv(result.folder / "operators.csv")
    sizes = Counter(row["group"] for row in rows if row["generation"] == "0")
    for row in rows:
        floor = 0.1 if multiple and row["group"] == "mutation" else 0.1 / sizes[row["group"]]
        assert floor - 1e-9 <= float(row["probability"]) <= 0.8 + 1e-9
    distinct = {(row["operator"], row["probability"]) for row in rows}
    assert (len(distinct) > sizes.total()) == (method != "none")
    assert len(read_csv(result.folder / "generations/0006.csv")) == 20


def test_generations_can_be_thinned():
    result = api.learn(FAMILY, generations=7, early=False, every=3)
    assert sorted(path.stem for path in result.folder.glob("generations/*")) == [
        "0000",
        "0003",
        "0006",
        "0007",
    ]


@pytest.fixture
def extended(write):
    """The KRK task with more lines at the end of its kb, and the first such line's number."""
    kb = (ROOT / "kb/krk.pl").read_text()
    return lambda lines: (f"task.kb={write('more.pl', kb + lines)}", kb.count("\n") + 1)


@pytest.mark.slow
def test_an_added_predicate_is_used(gelog, extended):
    setting, _ = extended(
        "modeb(1, hangs(+square,+square,+square)).\nhangs(K,R,B) :- adjacent(R,B), apart(K,R).\n"
    )
    assert "hangs(WhiteKing, WhiteRook, BlackKing)" in gelog("run", KRK, "--set", setting)


@pytest.mark.slow
def test_faults_in_the_kb_are_named(gelog, extended, tmp_path):
    setting, line = extended("near(A, B :- adjacent(A, B).\n")
    assert f"more.pl:{line}: Syntax error" in gelog("run", KRK, "--set", setting, fails=True)
    setting, line = extended("modeb(1, near(+square,+square)).\n")
    assert f"more.pl:{line}: near/2 is not defined" in gelog(
        "run", KRK, "--set", setting, fails=True
    )
    setting, _ = extended("modeb(1, near(+square,+square)).\nnear(A,B) :- adjacnt(A,B).\n")
    message = gelog("run", KRK, "--set", setting, fails=True)
    assert "near/2 calls adjacnt/2, which is not defined. Did you mean adjacent/2?" in message
    assert not list(tmp_path.glob("runs/*"))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("evolution.muu=3", "Did you mean evolution.mu?"),
        ("mu=3", "Did you mean evolution.mu?"),
        ("evolution.mu=0", "a whole number, at least 1 and at most 100,000"),
        ("evaluation.inferences=1", "at least 100 and at most 1,000,000,000,000."),
        ("evolution.strategy=minus", "one of comma, generational, plus"),
        ("adaptation.method=sucess", "Did you mean success?"),
        ("evolution.operators=[blnd]", "Did you mean blind?"),
        ("task.predicates=[parnt]", "Did you mean parent?"),
    ],
)
def test_a_bad_setting_gets_a_suggestion_or_its_range(gelog, setting, message):
    assert message in gelog("run", FAMILY, "--set", setting, fails=True)
