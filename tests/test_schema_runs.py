"""Schemata and building blocks in whole runs."""

import re
import subprocess
import sys

import numpy as np
import pytest

from benchmarks import schema_bound
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.files import read_csv
from gelog.logic.trees import tree_of
from gelog.prolog.process import Process
from gelog.report.schema_plots import schema_figures
from gelog.runs.run import Options, resume, start
from gelog.schemata.blocks import groups
from gelog.schemata.reading import Reader
from gelog.session import Session
from tests.conftest import ROOT
from tests.test_one_point import program

KB = """
    :- op(200, fy, #).
    modeh(1, t(+n)).
    modeb(1, p(+n)).
    modeb(1, q(+n)).
    modeb(1, r(+n, -n)).
    modeb(1, k(+n, #c)).
    modeb(1, +n = +n).
    p(N) :- N mod 2 =:= 0.
    q(N) :- N > 20.
    r(N, M) :- M is N // 2.
    k(N, K) :- K is N mod 3.
"""
CONFIG = """
    task: {kb: kb.pl, examples: examples.pl, variables: [Number]}
    evolution:
      strategy: generational
      selection: proportionate
      mu: 40
      generations: 10
      operators: [one_point_crossover, point_mutation]
    mutation: {rate: 0.05}
    fitness: {measure: paper}
    language: {max_clauses: 1, max_body: 2}
    stop: {early: false}
    output: {building_blocks: true}
    schemata:
      discover: 2
      follow: ["t(=) :- p(A).", "t(=) :- =(=)."]
"""
OFF = {"schemata.follow": [], "schemata.discover": 0, "output.building_blocks": False}
LOGS = ("schemata.csv", "shapes.csv", "building_blocks.csv")


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("task")
    examples = "".join(f"{'neg' if n % 4 else 'pos'}(t({n})).\n" for n in range(60))
    for name, text in (("kb.pl", KB), ("examples.pl", examples), ("config.yaml", CONFIG)):
        (folder / name).write_text(text)
    return folder / "config.yaml"


@pytest.fixture(scope="module")
def run(config, tmp_path_factory):
    def go(changes=()):
        out = tmp_path_factory.mktemp("run")
        return start(load_settings(config, dict(changes)), out, "", Options(Process(), 1))

    return go


@pytest.fixture(scope="module")
def followed(run):
    return run().folder


@pytest.fixture(scope="module")
def read(config):
    with Session(load_settings(config, {})) as session:
        yield Reader(session.prolog, session.task.bias, ["Number"]).read


def populations(folder):
    return [read_csv(path) for path in sorted((folder / "generations").iterdir())]


@pytest.mark.parametrize(
    ("text", "measures", "matches", "misses"),
    [
        ("t(=) :- =(=).", (0, 9, 0), ["pB"], ["rAB"]),
        ("=(=):-p(=)", (1, 9, 0), ["pA"], ["qA"]),
        ("t(Number) :- r(=, B).\n", (3, 10, 5), ["rAB"], ["rBA"]),
        ("t(=) :- k(=, 1), =(=).", (2, 13, 1), ["kA1 pA"], ["kA2 pA"]),
        ("t(=) :- p(=). t(=) :- q(=).", (2, 17, 7), ["pA", "qA"], ["qA", "pA"]),
        ("t(=) :- (=).", (0, 8, 0), ["z"], [""]),
        ("t(A).", (1, 6, 0), [""], []),
    ],
)
def test_reading_and_matching(read, text, measures, matches, misses):
    schema = read(text).schema
    assert (schema.order, schema.length, schema.defining_length) == measures
    assert schema.matches(tree_of(program(*matches)))
    assert not schema.matches(tree_of(program(*misses)))


@pytest.mark.parametrize(
    "body",
    [
        "=(A, B)",
        "A = B",
        "k(=, '=')",
        "(=) = (=)",
        "\\+ p(=)",
        "k(=, 'a. =(b')",
        "k(A, [1,f(x,y)])",
        "(=)",
    ],
)
def test_a_schema_prints_as_it_is_written(read, body):
    named = read(f"t(=) :- {body}.")
    assert named.schema.text(named.target) == named.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t(=) :- pp(=).", "Did you mean p/1?"),
        ("t(=) :- p(=, =).", "p/2 is not in a body mode"),
        ("p(=)", "p/1 is not a target"),
        ("=(=, =) :- p(=).", "Use t/1"),
        ("t(=) :- p(=", "syntax"),
        ("", "syntax"),
        ("t(=) :- p(_).", "= for any argument"),
        ("t(=) :- A.", "a variable stands for a literal"),
        ("t(=) :- \\+ =(=).", "negation is part of a label"),
        ("t(=) :- k(=, f(A)).", "An argument is one node"),
        pytest.param("t(=). " * 2000, "Shorten it", id="long"),
    ],
)
def test_a_bad_schema_is_explained(read, text, cause):
    with pytest.raises(GelogError, match=re.escape(cause)):
        read(text)


def test_a_bad_schema_is_refused_before_learning(gelog, config, tmp_path):
    setting = 'schemata.follow=["t(=) :- odd(=)."]'
    error = gelog("run", config, "--out", "out", "--set", setting, fails=True)
    assert "odd/1 is not in a body mode" in error
    assert not (tmp_path / "out").exists()


def test_the_rows_agree_with_the_populations(followed):
    rows = read_csv(followed / "schemata.csv")
    own = [row for row in rows if row["schema"] == "t(=) :- p(A)."]
    instances = [
        [float(e["fitness"]) for e in each if re.fullmatch(r"t\(\w\) :- p\(A\)\.", e["program"])]
        for each in populations(followed)
    ]
    assert [int(row["count"]) for row in own] == list(map(len, instances))
    assert [row["next_count"] for row in own] == [*(row["count"] for row in own[1:]), ""]
    means = [float(row["mean_fitness"]) for row in own if row["mean_fitness"]]
    assert means and means == pytest.approx([np.mean(each) for each in instances if each])
    assert all(0 <= float(row["safe_bound"]) <= float(row["bound"]) for row in rows)
    assert {row["origin"] for row in rows} == {"named", "discovered"}


def test_following_changes_nothing(run, followed):
    plain = run(OFF).folder
    assert populations(plain) == populations(followed)
    assert (plain / "best.pl").read_text() == (followed / "best.pl").read_text()
    assert not any((plain / name).exists() for name in LOGS)
    assert schema_figures(plain) == {}


def test_nothing_is_loaded_when_it_is_off(config, tmp_path):
    changes = ["schemata.follow=[]", "schemata.discover=0", "output.building_blocks=false"]
    command = [sys.executable, "-X", "importtime", "-m", "gelog", "run", config, "--out", tmp_path]
    command += [word for change in changes for word in ("--set", change)]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    # The one module that is loaded decides which observers the settings ask for.
    assert re.findall(r"gelog\.schemata\.(\w+)", loaded) == ["observers"]


@pytest.mark.parametrize("checkpoint", [True, False])
def test_a_resumed_run_writes_the_same_files(run, followed, checkpoint):
    folder = run({"evolution.generations": 4}).folder
    if not checkpoint:
        (folder / "checkpoint.msgpack").unlink()
    resume(folder, {"evolution.generations": 10}, None, Options(Process()))
    for name in LOGS:
        assert (folder / name).read_text() == (followed / name).read_text()


def test_resuming_drops_the_generations_past_the_checkpoint(run):
    folder = run({"evolution.generations": 2}).folder
    early = (folder / "checkpoint.msgpack").read_bytes()
    resume(folder, {}, 4, Options(Process()))
    (folder / "checkpoint.msgpack").write_bytes(early)
    (folder / "generations" / "mine.csv").write_text("")
    resume(folder, {}, 1, Options(Process()))
    names = sorted(path.stem for path in (folder / "generations").iterdir())
    assert names == ["0000", "0001", "0002", "0003", "mine"]


@pytest.mark.slow
def test_outside_the_conditions_there_are_counts_and_a_reason(run):
    operators = ["one_point_crossover", "point_mutation", "blind", "guided"]
    changes = {"evolution.operators": operators, "evolution.islands": 2, "mutation.rate": 0.4}
    outcome = run(changes | {"schemata.follow": ["t(=) :- p(=), p(=), p(=).", "t(=) :- =(=)."]})
    rows = read_csv(outcome.folder / "schemata.csv")
    assert {row["bound"] for row in rows} == {""}
    assert {row["island"] for row in rows if int(row["count"])} == {"0", "1"}
    notes = " ".join(outcome.summary.notes)
    assert "left empty" in notes and "blind, guided" in notes
    assert notes.count("No program matched") == 1
    assert "Schemata: counts" in schema_figures(outcome.folder)


def test_children_that_break_the_modes_are_kept_at_the_lowest_fitness(followed):
    everyone = [each for population in populations(followed) for each in population]
    unbound = [e for e in everyone if re.fullmatch(r"t\(A\) :- [pq]\(B\)\.", e["program"])]
    assert {float(each["fitness"]) for each in unbound} == {1e-6}


def test_connected_groups():
    found = dict(groups(program("rAB qB pA kA1").clauses[0]))
    assert sorted(found.values()) == [1, 1, 2, 2, 3, 3, 4]
    assert groups(program("rAC qC").clauses[0]) == groups(program("rAB qB").clauses[0])


def test_building_blocks_name_their_birth(run):
    changes = {"evolution.strategy": "plus", "evolution.mu": 6, "evolution.generations": 40}
    changes["adaptation.method"] = "none"
    folder = run(
        OFF | changes | {"evolution.operators": ["blind"], "output.building_blocks": True}
    ).folder
    blocks, history = read_csv(folder / "building_blocks.csv"), populations(folder)
    made = [b for b in blocks if b["operator"] != "initial" and b["literals"] == "1"]
    made = [block for block in made if not re.search(r"\bB\b", block["block"])]
    assert made
    for block in made:
        literal = re.compile(rf"(:-|,) {re.escape(block['block'].partition(':- ')[2])}")
        born, peak = int(block["first_generation"]), int(block["peak_generation"])
        before, first, most = (
            [each for each in history[n] if literal.search(each["program"])]
            for n in (born - 1, born, peak)
        )
        assert not before
        assert min(first, key=lambda e: int(e["individual"]))["operators"] == block["operator"]
        assert len(most) == int(block["peak_count"]) > 1


def test_the_plots_show_the_files_figures(followed, tmp_path):
    counts, phases = schema_figures(followed).values()
    own = [r for r in read_csv(followed / "schemata.csv") if r["schema"] == "t(=) :- p(A)."]
    seen, bounds = (list(line.get_ydata()) for line in counts.axes[0].lines)
    assert seen == [int(row["count"]) for row in own]
    assert bounds[1:] == [float(row["bound"]) for row in own[:-1]]
    first = [each["program"] for each in populations(followed)[0]]
    differ = sum(a != b for a in first for b in first) / (len(first) * (len(first) - 1))
    assert sum(line.get_ydata()[0] for line in phases.axes[1].lines) == pytest.approx(differ, 1e-5)
    for figure in (counts, phases):
        figure.savefig(tmp_path / "figure.svg")


def test_the_benchmark_fails_a_bound_that_is_too_high():
    runs = np.array([[10, 100 + noise, 100, 50] for noise in (-2, 1, 0, 2, -1)])
    assert schema_bound.verdict("", runs)[0]
    assert not schema_bound.verdict("", runs * [1, 1, 1.05, 1])[0]


@pytest.mark.slow
def test_the_bound_holds_over_seeds_of_the_krk_config():
    command = [sys.executable, "-m", "benchmarks.schema_bound", "--seeds", "12"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "holds for 6 of 6" in done.stdout
