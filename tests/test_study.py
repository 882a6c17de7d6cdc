"""Studies: the file, the runs, the statistics, and going on after a stop."""

import os
import random
import shutil
import signal

import numpy as np
import psutil
import pytest
from scipy import stats

from gelog.config import load_settings, override
from gelog.errors import GelogError
from gelog.experiments.study import study
from gelog.experiments.study.plan import Design, read_plan
from gelog.experiments.study.statistics import Analysis, Estimate, holm, paired_test
from gelog.experiments.study.tables import markdown, tables
from gelog.experiments.study.trial import Curves, Trial, _rates
from gelog.model.judging import IN_DOUBT
from gelog.model.scores import class_scores
from gelog.parallel.workers import Workers
from gelog.runs.folder import Folder
from tests.conftest import ROOT, summary, swipl
from tests.studies import (
    finished,
    listening,
    only_line,
    results,
    rows,
    running,
    starting,  # noqa: F401
    wait_for,
    write_study,
    write_task,
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """run(file) makes the study in this process, and draws no plots."""
    monkeypatch.setattr("gelog.experiments.study.plots.plots", lambda *_: [])

    def make(path, out=tmp_path / "out", **options):
        with Workers() as workers:
            return study.run_study(path, out, workers, **options)

    return make


@pytest.mark.slow
def test_workers_do_not_change_the_results(gelog, write, tmp_path):
    write_study(write)
    printed = gelog("study", "study.yaml", "--out", "one", "--workers", 1)
    gelog("study", "study.yaml", "--out", "three", "--workers", 3)
    runs, _, text, plots = results(tmp_path / "one")
    assert results(tmp_path / "three") == results(tmp_path / "one")
    assert [(row["adaptation.method"], row["seed"]) for row in runs] == [
        (method, seed) for method in ("none", "success") for seed in "123"
    ]
    assert len({row["program"] for row in runs}) > 1
    assert set(plots) == {"comparison.png", "fitness.png", "operators.png"}
    assert text in printed


def test_a_row_is_what_gelog_run_gives(run, gelog, write, tmp_path):
    run(write_study(write, generations=12))
    row = rows(tmp_path / "out/runs.csv")[-1]
    write(
        "alone.yaml",
        """
        task: {kb: task/kb.pl, examples: task/examples.pl, holdout: 0.3}
        evolution: {mu: 6, lambda: 8, generations: 12, operators: [blind]}
        stop: {early: false}
        adaptation: {method: success}
        seed: 3
        """,
    )
    gelog("run", "alone.yaml", "--out", "alone")
    alone, log = summary(tmp_path / "alone"), rows(tmp_path / "alone/statistics.csv")
    assert float(row["test_error"]) == pytest.approx(1 - alone["test"]["accuracy"])
    assert float(row["train_completeness"]) == pytest.approx(alone["train"]["completeness"])
    assert (int(row["work"]), int(row["literals"])) == (alone["work"], alone["literals"])
    for name, which in (("individual", "best"), ("generation", "mean")):
        errors = [
            1 - (float(each[f"{which}_completeness"]) + float(each[f"{which}_consistency"])) / 2
            for each in log
        ]
        assert float(row[f"best_error_{name}"]) == pytest.approx(min(errors), abs=1e-5)
        assert float(row[f"mean_error_{name}"]) == pytest.approx(sum(errors) / 13, abs=1e-5)
    fitness, work = [float(e["best_fitness"]) for e in log], [0, *(int(e["work"]) for e in log)]
    found = fitness.index(max(fitness))
    assert work[found] < int(row["work_to_best"]) <= work[found + 1]


def test_a_label_that_is_absent_takes_no_part_in_the_balanced_error(run, write, tmp_path):
    write_task(write)
    write("test.pl", "pos(good(126)). pos(good(132)). pos(good(138)). pos(good(127)).")
    task = "{kb: task/kb.pl, examples: task/examples.pl, test: test.pl}"
    run(write("study.yaml", f"task: {task}\nseeds: 1"))
    (row,) = rows(tmp_path / "out/runs.csv")
    assert (row["test_completeness"], row["test_balanced_error"]) == ("0.75", "0.25")


def test_two_classes_keep_their_rates_when_a_proof_is_in_doubt():
    scores = class_scores(("a", "b"), np.array([0, 0, 1, 1]), np.array([0, 0, 1, IN_DOUBT]), 0)
    rates = _rates("test", scores)
    assert (rates["test_consistency"], rates["test_balanced_error"]) == (0.5, 0.25)


def test_variants_on_several_tasks(run, write, tmp_path):
    write_task(write)
    write("numbers.yaml", "task: {kb: task/kb.pl, examples: task/examples.pl, holdout: 0.5}")
    write("family/bk.pl", "parent(a,b). parent(b,c). parent(c,d). parent(d,e).")
    write("family/exs.pl", "pos(gp(a,c)). pos(gp(b,d)). neg(gp(a,b)). neg(gp(a,d)). neg(gp(c,a)).")
    write("modes.pl", ":- modeh(1, gp(+p,+p)). :- modeb(*, parent(+p,-p)).")
    write("test.pl", "pos(gp(c,e)). neg(gp(e,c)).")
    text = """
        tasks:
          - numbers.yaml
          - {source: family, bias: modes.pl, test: test.pl}
        settings: {evolution.generations: 3}
        variants:
          default:
          =idle: {evolution.generations: 0, evolution: {mu: 1}}
        seeds: [4, 9]
        compare: [test_error, work]
        """
    run(write("study.yaml", text))
    runs, table = rows(tmp_path / "out/runs.csv"), rows(tmp_path / "out/table.csv")
    assert {(row["task"], row["variant"], row["seed"]) for row in runs} == {
        (task, variant, seed)
        for task in ("numbers", "family")
        for variant in ("default", "'=idle")
        for seed in "49"
    }
    assert all((row["evaluations"] == "1") == (row["variant"] != "default") for row in runs)
    assert all(row["test_error"] for row in runs)
    overall = next(row for row in table if row["measure"] == "work" and row["baseline"])
    assert (overall["task"], overall["n"], overall["lower"]) == ("(all tasks)", "2", "2")


def test_it_makes_only_the_missing_runs(run, write, tmp_path):
    path, out = write_study(write), tmp_path / "out"
    run(path)
    whole, lines = results(out), (out / "finished.jsonl").read_bytes().splitlines(keepends=True)
    (out / "finished.jsonl").write_bytes(lines[4] + lines[1] + lines[2][:50])  # as a kill leaves it
    seen = []
    assert run(path, progress=lambda done, _: seen.append(done)).earlier == 2
    assert seen == [2, 3, 4, 5, 6]
    assert results(out) == whole


def test_a_study_finds_its_own_folder_again(run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, again = run(write_study(write), None), run(write_study(write), None)
    other = run(write_study(write, seeds=2), None)
    assert (again.folder, again.earlier) == (first.folder, 6)
    assert other.folder != first.folder


def test_a_moved_study_with_other_columns_keeps_its_runs(run, write, tmp_path):
    write_study(lambda name, text: write(f"here/{name}", text))
    run(tmp_path / "here/study.yaml")
    path = shutil.move(tmp_path / "here", tmp_path / "there") / "study.yaml"
    path.write_text(path.read_text() + "columns: clauses\n")
    outcome = run(path)
    assert outcome.earlier == 6
    assert "clauses" in outcome.tables[0]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.yaml", "mu: 6", "mu: 7", "the settings"),
        ("task/parts/arithmetic.pl", "40", "41", "task/parts/arithmetic.pl has changed"),
        ("task/examples.pl", "neg(good(1))", "pos(good(1))", "task/examples.pl has changed"),
        ("out/finished.jsonl", '"seed"', '"sed"', "finished.jsonl:1: this line is damaged"),
    ],
)
def test_a_changed_study_is_refused(run, write, tmp_path, file, old, new, message):
    run(path := write_study(write, seeds=1))
    write(file, (tmp_path / file).read_text().replace(old, new))
    before = {each: each.read_bytes() for each in (tmp_path / "out").glob("*.*")}
    with pytest.raises(GelogError, match=message):
        run(path)
    assert {each: each.read_bytes() for each in before} == before


def test_an_input_that_changes_on_the_way_stops_the_study(run, write, tmp_path):
    def edit(done, _):
        if done == 2:
            write("task/examples.pl", "pos(good(1)).")

    with pytest.raises(GelogError, match=r"examples\.pl changed while the study ran"):
        run(write_study(write), progress=edit)
    assert finished(tmp_path / "out") == 2


def test_a_folder_that_is_in_use_or_not_a_study_is_refused(run, write, tmp_path):
    path = write_study(write)
    holder = Folder.create(tmp_path / "out", "")
    with pytest.raises(GelogError, match="in use by another gelog"):
        run(path)
    holder.unlock()
    write("out/runs.csv", "mine")
    with pytest.raises(GelogError, match="holds no study"):
        run(path)
    assert (tmp_path / "out/runs.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 3", ":2: a study has no key seed. Did you mean seeds"),
        ("evolution: {mu: 3}", ":2: .* Put it under `settings:`"),
        ("tasks: [a.pl]", "either `task: SOURCE` or"),
        ("seeds: 2\nseeds: 3", ":3: seeds is given twice"),
        ("seeds: [1, 1]", ":2: seeds takes"),
        ("seeds: 0", ":2: seeds takes"),
        ("seeds: 99999999999", "at most"),
        ("grid:\n  evolution.mu: [1, x]", ":3: evolution.mu cannot be 'x'"),
        ("grid:\n  evolution.mew: [1]", ":3: there is no setting evolution.mew"),
        ("grid: {mutation.multiple: [yes, true]}", ":2: .* different values"),
        ("grid: {evolution.mu: []}", ":2: .* different values"),
        ("grid: [a]", ":2: grid takes settings"),
        ("grid: {seed: [1, 2]}", ":2: a study sets the seed itself"),
        ("grid: {adaptation.method: [none, succes]}", "Did you mean success"),
        ("variants: {a: {evolution.operators: [blynd]}}", "no operator blynd"),
        ("variants: {a: {task.predicates: [smal]}}", "Did you mean small"),
        ("variants: [a, b]", ":2: variants takes"),
        ("variants: {a: {evolution.mu: 2}}\ngrid: {evolution.mu: [1]}", ":3: .* varied twice"),
        ("variants: {a: , b: }\nbaseline: c", ":3: .* must be one of a, b"),
        ("baseline: {evolution.mu: 3}", ":2: .* does not vary"),
        ("columns: [test_eror]", ":2: .* Did you mean test_error"),
        ("compare: test_error", "has no held-out examples"),
        ("columns: test_error", "has no held-out examples"),
        ("grid: {task.holdout: [0.3, 0.30]}", ":2: .* different values"),
        ("grid: {evolution.mu: [2, 3]}\nbaseline: 3", ":3: .* a variant 3, .* Write {KEY: VALUE}"),
        (
            "settings: {task.test: task}",
            "exs.pl: there is no such file.*In the study's task examples",
        ),
        ("settings: {schemata.discover: 2}", ":2: .* Use schemata.discover with `gelog run`"),
        ("settings: {stop.seconds: 5}", ":2: stop.seconds would make the results depend"),
    ],
)
def test_a_faulty_study_is_refused_before_anything_is_written(run, write, tmp_path, text, message):
    write_task(write)
    path = write("study.yaml", f"task: {{kb: task/kb.pl, examples: task/examples.pl}}\n{text}")
    with pytest.raises(GelogError, match=message):
        run(path)
    assert not (tmp_path / "out").exists()


def test_values_may_be_spelt_as_in_a_config(write):
    text = """
        task: kb.pl
        grid:
          mutation: {multiple: [no, Yes]}
          evolution.operators: [[blind], [guided, blind]]
          evolution.lambda: [1_000]
        baseline: {mutation: {multiple: on}}
        columns:
        """
    design = read_plan(write("study.yaml", text)).design
    assert design.baselines == [{"mutation.multiple": "true"}]
    assert design.label(design.cells[-1]) == "multiple=true, guided+blind, lambda=1000"


def test_table_1_is_the_papers_run_on_seeds_that_chose_nothing():
    design, settings, _ = read_plan(ROOT / "configs/table1.yaml")
    kb = ROOT / "kb/krk-plateau.pl"
    ours = {"task.kb": str(kb), "evolution.survival_pressure": 0.35}
    paper = load_settings(ROOT / "configs/krk-paper.yaml", ours)
    assert design.runs == 480
    assert min(design.seeds) > 130
    for number, cell in enumerate(design.cells):
        assert settings[0, number] == override(paper, dict(zip(design.axes, cell)))


def test_table_1s_vocabulary_has_the_papers_plateau_and_adjacency():
    bodies = {  # with the per cent of positives covered, and of negatives rejected
        "within_two(R,B)": "99.1 81.0",
        "within_two(R,B), undefended(K,R)": "99.0 83.3",
        "distance(R,B,D), one_less(D,E)": "100.0 0.0",
        "distance(R,B,D), zero(D)": "0.0 100.0",
        "distance(R,B,D), one_less(D,E), zero(E)": "98.8 99.3",
    }
    goal = f"""forall(member(Body, [({"), (".join(bodies)})]), (
        aggregate_all(count, (pos(forbidden(K,R,B)), Body), TP),
        aggregate_all(count, (neg(forbidden(K,R,B)), Body), FP),
        format("~1f ~1f~n", [100 * TP / 2823, 100 - 100 * FP / 25233])))"""
    shown = swipl(goal, ROOT / "kb/krk-plateau.pl", ROOT / "datasets/krk.pl")
    assert shown.splitlines() == list(bodies.values())


def test_bare_coordinates_place_a_square():
    goal = "file(c7,F), rank(c7,R), less_than(F,R), successor(F,4), equal(R,7), write(F-R)"
    assert swipl(goal, ROOT / "kb/krk-coordinates.pl") == "3-7"


def test_intervals_and_tests_agree_with_scipy():
    draw = random.Random(1)
    one, other = ([draw.gauss(mean, 1) for _ in range(12)] for mean in (0, 0.8))
    differences, expected = [a - b for a, b in zip(one, other)], stats.ttest_rel(one, other)
    assert paired_test(differences) == pytest.approx(expected.pvalue)
    assert Estimate.of(differences)[3:] == pytest.approx(tuple(expected.confidence_interval()))
    assert paired_test([1, 2, 3, 4, 500], by_rank=True) == 2 / 32
    assert [paired_test(each) for each in ([1], [0, 0], [2, 2, 2])] == [None, 1, 0.25]
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_runs_are_paired_by_seed_with_the_baseline_of_their_own_row():
    axes = {"variant": ["a", "b|<i>"], "evolution.mu": ["1", "2"]}
    design = Design("s", ["t"], axes, [1, 2, 3], [{"variant": "a"}], ["work"], [])
    work = {0: [10, 500, 90], 1: [7, 7, 7], 2: [11, 502, 93], 3: [7, 7]}
    trials = [
        Trial(0, cell, seed, "exact", {"work": value}, "", Curves([], [], [], {}), 0)
        for cell, values in work.items()
        for seed, value in enumerate(values, 1)
    ]
    random.Random(1).shuffle(trials)
    analysis = Analysis(design, trials)
    (first,), (second,) = (analysis.rows[0, cell, "work"].comparisons for cell in (2, 3))
    assert (first.baseline, first.difference[:3], first.higher) == (0, (3, 2, 1), 3)
    assert first.corrected == pytest.approx(2 * stats.ttest_rel(work[2], work[0]).pvalue)
    assert (second.baseline, second.difference.n, second.p) == (1, 2, 1)
    assert r"| b\|\<i>, mu=1 |" in markdown(next(tables(analysis)))


@pytest.mark.slow
def test_signals_lose_no_run_and_leave_no_process(start, gelog, write, tmp_path):
    write_study(write, seeds=12, generations=60)
    out = tmp_path / "out"
    for workers, number in ((2, signal.SIGKILL), (2, signal.SIGINT), (1, signal.SIGTERM)):
        before = finished(out)
        child = start(
            "study", "study.yaml", "--out", "out", "--workers", workers, rig="endless_after(5)"
        )
        wait_for(lambda: finished(out) >= before + 2)  # noqa: B023
        family = psutil.Process(child.pid).children(recursive=True)
        assert len(family) >= 2 * workers - 1
        assert not listening([psutil.Process(child.pid), *family])
        os.killpg(child.pid, number)
        errors = child.communicate(timeout=60)[1]
        wait_for(lambda: not running(family), 10)  # noqa: B023
        assert "Traceback" not in errors
        if number != signal.SIGKILL:
            assert (child.returncode, f"{finished(out)} of 24 runs are kept" in errors) == (
                130,
                True,
            )
    kept = finished(out)
    assert f"{kept} of them from before" in gelog("study", "study.yaml", "--out", "out")
    gelog("study", "study.yaml", "--out", "alone")
    assert results(out) == results(tmp_path / "alone")


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["everyone", "worker"])
def test_a_stop_while_the_workers_start_is_one_line(start, write, victim):
    write_study(write, generations=10**8)
    child = start("study", "study.yaml", "--workers", 2, "--quiet")

    def importing():
        children = running(psutil.Process(child.pid).children())
        own = [each for each in children if "gelog.parallel.serve" in " ".join(each.cmdline())]
        return [each for each in own if each.cpu_times().user > 0.05]

    worker = wait_for(importing)[0]
    os.killpg(child.pid, signal.SIGINT) if victim == "everyone" else worker.kill()
    line = only_line(child)
    assert ("interrupted" if victim == "everyone" else "a worker process was killed") in line


def test_a_fold_is_what_gelog_cv_gives_and_a_seed_counts_once(run, gelog, write, tmp_path):
    write_task(write)
    write("c.yaml", "task: {kb: task/kb.pl, examples: task/examples.pl}\nstop.work: 3000")
    path = write("study.yaml", "task: {source: c.yaml, holdout: 0.3}\nfolds: 3\nseeds: 2")
    assert run(path).runs == 6
    runs = rows(tmp_path / "out/runs.csv")
    gelog("cv", "c.yaml", "--folds", 3, "--seed", 2, "--workers", 1, "--out", "cv.csv")
    assert [(r["seed"], r["fold"], float(r["test_accuracy"]), r["literals"]) for r in runs[3:]] == [
        ("2", r["fold"], pytest.approx(float(r["accuracy"])), r["literals"])
        for r in rows(tmp_path / "cv.csv")
    ]
    work = next(row for row in rows(tmp_path / "out/table.csv") if row["measure"] == "work")
    assert work["n"] == "2"
    assert float(work["mean"]) == pytest.approx(np.mean([int(row["work"]) for row in runs]))
    ledger = tmp_path / "out/finished.jsonl"
    ledger.write_text("".join(ledger.read_text().splitlines(keepends=True)[:4]))
    assert run(path).earlier == 4
    assert [r["work"] for r in rows(tmp_path / "out/runs.csv")] == [r["work"] for r in runs]


def test_a_task_may_have_folds_of_its_own_or_none(run, write, tmp_path):
    write_task(write)
    write("folds.pl", "".join(f"fold({'ab'[n > 60]}, good({n})).\n" for n in range(1, 121)))
    files = "kb: task/kb.pl, examples: task/examples.pl"
    tasks = f"tasks:\n  given: {{{files}, folds: folds.pl}}\n  whole: {{{files}, folds: null}}"
    path = write("study.yaml", f"{tasks}\nfolds: 3\nseeds: 1\nsettings: {{stop.work: 100}}")
    run(path)
    runs = [(r["task"], r["fold"], bool(r["test_error"])) for r in rows(tmp_path / "out/runs.csv")]
    assert runs == [("given", "a", True), ("given", "b", True), ("whole", "", False)]
    write("folds.pl", "".join(f"fold({'ab'[n > 50]}, good({n})).\n" for n in range(1, 121)))
    with pytest.raises(GelogError, match=r"folds\.pl has changed"):
        run(path)
    for line, expected in (("folds: [2]", "one number or name"), ("group: 1", "Add `folds")):
        with pytest.raises(GelogError, match=rf"study\.yaml:2: .*{expected}"):
            read_plan(write("study.yaml", f"task: {{{files}}}\n{line}"))
