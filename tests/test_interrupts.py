"""Signals, kills and failures lose nothing, and how a run is carried out never changes it."""

import resource
import signal
import time
from random import Random

import pytest

from tests.conftest import summary
from tests.processes import launching, outcome  # noqa: F401
from tests.studies import results, rows, wait_for, write_task
from tests.test_cluster import cluster  # noqa: F401
from tests.test_stored import STORED

slow = pytest.mark.slow
TASK = "run", "task/kb.pl", "--set", "task.examples=task/examples.pl"
ISLANDS = "--islands", 2, "--workers", 2
SIGNALS = [signal.SIGINT, signal.SIGTERM]


def lasting(generations):
    return "--set", "stop.early=false", "--set", f"evolution.generations={generations}"


ENDLESS = lasting(10**8)


@pytest.fixture(autouse=True)
def tasks(write):
    write_task(write)
    random, lines = Random(1), ["a,b,c,kind"]
    for _ in range(900):
        a, b, c = random.randrange(1000), random.randrange(1000), random.choice("xyz")
        lines.append(
            f"{a},{b},{c},{'one' if a < 200 else 'two' if b < 500 and c != 'x' else 'three'}"
        )
    write("kinds.csv", "\n".join(lines))


def checkpointed(folder):
    wait_for((folder / "checkpoint.msgpack").exists)


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (signal.SIGINT, ()),
        pytest.param(signal.SIGTERM, (), marks=slow),
        *(pytest.param(number, ISLANDS, marks=slow) for number in SIGNALS),
    ],
)
def test_a_signal_in_the_search_leaves_the_best_program(launch, tmp_path, number, words):
    run, out = launch(*TASK, *ENDLESS, *words, "--out", "out", rig="grace(60)"), tmp_path / "out"
    wait_for((out / "generations/0020.csv").exists)
    assert "in use by another gelog" in launch("resume", "out").error()
    run.signal(number)
    status, output, errors = run.end()
    assert (status, errors) == (130, "")
    assert "multiple(" in output
    assert "multiple(" in (out / "best.pl").read_text()
    assert (summary(out)["stop_reason"], summary(out)["confirmed"]) == ("interrupted", True)


@slow
@pytest.mark.parametrize("words", [(), ISLANDS])
def test_a_signal_at_any_moment_is_orderly(launch, tmp_path, words):
    for step in range(8):
        run = launch(*TASK, *ENDLESS, *words, "--out", f"out{step}")
        wait_for(lambda: len(run.processes()) > 1)  # noqa: B023
        time.sleep(0.02 * step**2)
        run.signal(SIGNALS[step % 2])
        status, _, errors = run.end()
        assert status == 130
        assert errors.count("\n") <= 1, errors
        out = tmp_path / f"out{step}"
        assert (out / "best.pl").exists() or not out.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=slow)])
def test_a_signal_ends_a_stalled_load(launch, write, tmp_path, number):
    write("task/parts/arithmetic.pl", ":- tell(loading), told, shell('sleep 1000').")
    run = launch(*TASK, rig="grace(1.5)")
    wait_for((tmp_path / "loading").exists)
    run.signal(number)
    errors = run.end().errors
    assert number == signal.SIGKILL or "interrupted while loading kb.pl" in errors


def test_a_signal_in_the_final_proof_leaves_the_program(launch, write, tmp_path):
    part = tmp_path / "task/parts/arithmetic.pl"
    part.write_text("multiple(999, _) :- tell(proving), told, sleep(1000).\n" + part.read_text())
    run = launch(*TASK, "--test", write("test.pl", "neg(good(999))."), "--out", "out")
    wait_for((tmp_path / "proving").exists)
    run.signal(signal.SIGINT)
    assert run.end().status == 130
    assert "multiple(" in (tmp_path / "out/best.pl").read_text()
    assert summary(tmp_path / "out")["test"] is None


def test_a_resume_that_is_stopped_at_once_keeps_the_program(launch, write, tmp_path):
    part = tmp_path / "task/parts/arithmetic.pl"
    stall = "small(_) :- exists_file(stall), tell(stalled), told, sleep(1000).\n"
    part.write_text(part.read_text() + stall)
    launch(*TASK, "--out", "out").succeeds()
    before = (tmp_path / "out/model.json").read_text()
    write("stall", "")
    run = launch("resume", "out", "--generations", 5)
    wait_for((tmp_path / "stalled").exists)
    run.signal(signal.SIGINT)
    assert run.end().status == 130
    assert (tmp_path / "out/model.json").read_text() == before


CLASSES = "run", "kinds.csv", "--target", "kind"
RUNS = {
    "plain": (*TASK, *lasting(400)),
    "classes and rounds": (*CLASSES, "--set", "evaluation.sample=150", *lasting(60)),
    "islands": (*CLASSES, "--islands", 2, *lasting(100), "--set", "output.every=7"),
}


@slow
@pytest.mark.parametrize("name", RUNS)
def test_a_run_that_is_killed_20_times_ends_as_one_left_alone(launch, tmp_path, name):
    """Each life searches a little, and saves often, so that the kills fall all over the run."""
    launch(*RUNS[name], "--out", "alone", "--workers", 1).succeeds(120)
    random, out, kills = Random(1), tmp_path / "out", 0
    log, saving = out / "statistics.csv", tmp_path / "saving"
    work = [int(row["work"]) for row in rows(tmp_path / "alone/statistics.csv")]
    size = (tmp_path / "alone/statistics.csv").stat().st_size
    assert "rounds" not in name or sum(map(int.__gt__, work, work[1:])) > 2  # each starts at 0
    for share in sorted(random.uniform(0.02, 0.9) for _ in range(20)):
        words = ("resume", "out") if kills else (*RUNS[name], "--out", "out")
        saving.unlink(missing_ok=True)
        rig = f"eager(hold_past={(share + 0.04) * size})"  # or a late kill could miss the run
        run = launch(*words, "--workers", 1 + (kills % 10 == 9), rig=rig)
        wait_for(lambda: saving.exists() and log.exists() and log.stat().st_size > share * size)  # noqa: B023
        time.sleep(random.uniform(0, 0.005))
        run.signal(signal.SIGKILL)
        kills += run.end().status == -signal.SIGKILL
    assert kills == 20
    launch("resume", "out").succeeds(120)
    assert outcome(out) == outcome(tmp_path / "alone")


@slow
def test_a_run_resumes_after_prolog_is_killed_and_after_a_full_disk(launch, tmp_path):
    words = *TASK, *lasting(300)
    launch(*words, "--out", "alone").succeeds()
    run = launch(*words, "--out", "dead", "--set", "evaluation.engine=plain", rig="eager(0)")
    checkpointed(tmp_path / "dead")
    run.prolog().kill()
    (tmp_path / "go").touch()
    assert "SWI-Prolog ended" in run.error()
    assert (tmp_path / "dead/best.pl").exists()
    launch("resume", "dead").succeeds(120)
    assert outcome(tmp_path / "dead") == outcome(tmp_path / "alone")

    for size in (5_000, 60_000):  # too little for a checkpoint, and for the logs

        def small_disk(size=size):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        run = launch(*words, "--out", f"full{size}", preexec_fn=small_disk, rig="eager()")
        assert "Free some space" in run.error()
        assert (tmp_path / f"full{size}/best.pl").exists()
        launch("resume", f"full{size}").succeeds()
        assert outcome(tmp_path / f"full{size}") == outcome(tmp_path / "alone")


@pytest.mark.slow
def test_a_finished_run_is_extended_unless_its_inputs_changed(launch, tmp_path):
    launch(*TASK, *lasting(20), "--out", "whole").succeeds()
    launch(*TASK, *lasting(8), "--out", "out").succeeds()
    launch("resume", "out", "--generations", 12).succeeds()
    assert outcome(tmp_path / "out") == outcome(tmp_path / "whole")
    assert "cannot change within a run" in launch("resume", "out", "--set", "seed=2").error()
    assert "never overwrites" in launch(*TASK, "--out", "out").error()
    for name in ("task/examples.pl", "task/parts/arithmetic.pl"):
        text = (tmp_path / name).read_text()
        (tmp_path / name).write_text(text + "\n% edited")
        assert f"{name} has changed" in launch("resume", "out").error()
        (tmp_path / name).write_text(text)
    assert outcome(tmp_path / "out") == outcome(tmp_path / "whole")


@pytest.mark.parametrize("words", [TASK, pytest.param(CLASSES, marks=slow)])
@pytest.mark.slow
def test_eviction_changes_nothing(launch, tmp_path, words):
    launch(*words, "--out", "roomy").succeeds()
    launch(*words, "--out", "tight", "--set", "evaluation.memory=0.005").succeeds(120)
    assert outcome(tmp_path / "tight") == outcome(tmp_path / "roomy")


@slow
def test_the_number_of_workers_changes_nothing(launch, tmp_path):
    for count in (1, 2, 3):
        launch(*TASK, "--islands", 3, "--workers", count, "--out", count).succeeds(120)
    assert outcome(tmp_path / "1") == outcome(tmp_path / "2") == outcome(tmp_path / "3")
    assert {row["island"] for row in rows(tmp_path / "1/statistics.csv")} == {"0", "1", "2"}


@slow
def test_islands_and_cross_validation_on_dask_give_the_local_result(cluster, launch, tmp_path):  # noqa: F811
    cluster.add_workers(2)
    far = "--scheduler", cluster.address
    for name, where in (("here", ("--workers", 1)), ("there", far)):
        launch(*CLASSES, "--islands", 2, "--out", name, *where).succeeds(120)
        launch("cv", *TASK[1:], "--folds", 3, "--out", f"{name}.csv", *where).succeeds(120)
    assert outcome(tmp_path / "there") == outcome(tmp_path / "here")
    assert len(rows(tmp_path / "here.csv")) >= 3
    assert rows(tmp_path / "there.csv") == rows(tmp_path / "here.csv")


KINDS = sorted(folder.name for folder in (STORED / "format-3").iterdir())
WEIGHTED = ["weighted", "amount"]  # these are not evolved, so a run has no middle to stop in


def config_of(kind):
    return STORED / "format-3" / kind / "config.yaml"


@slow
@pytest.mark.parametrize("kind", WEIGHTED)
def test_a_weighted_model_is_fitted_again_to_the_same_result(launch, tmp_path, kind):
    launch("run", config_of(kind), "--out", "alone").succeeds()
    run = launch("run", config_of(kind), "--out", "out", rig="stalled_at('best.pl')")
    wait_for((tmp_path / "stalled").exists)
    run.signal(signal.SIGKILL)
    assert run.end().status == -signal.SIGKILL
    for _ in ("from the kill", "from the end"):
        launch("resume", "out").succeeds()
        assert outcome(tmp_path / "out") == outcome(tmp_path / "alone")


@slow
@pytest.mark.parametrize("kind", [each for each in KINDS if each not in WEIGHTED])
def test_each_kind_of_model_is_resumed_to_the_same_result(launch, tmp_path, kind):
    words, log = ("run", config_of(kind), *lasting(6)), tmp_path / "out/statistics.csv"
    launch(*words, "--out", "alone").succeeds()
    third = (tmp_path / "alone/statistics.csv").stat().st_size / 3
    run = launch(*words, "--out", "out", rig=f"eager(hold_past={third})")
    checkpointed(tmp_path / "out")
    wait_for(lambda: log.stat().st_size > third)
    run.signal(signal.SIGKILL)
    assert run.end().status == -signal.SIGKILL
    launch("resume", "out").succeeds()
    assert outcome(tmp_path / "out") == outcome(tmp_path / "alone")


@slow
def test_each_kind_of_model_is_the_same_on_workers_and_on_dask(cluster, launch, write, tmp_path):  # noqa: F811
    cluster.add_workers(2)
    tasks = {kind: str(config_of(kind)) for kind in KINDS}
    write("study.yaml", f"tasks: {tasks}\nseeds: 1\ncolumns: [work]")
    places = {
        "here": ("--workers", 1),
        "two": ("--workers", 2),
        "there": ("--scheduler", cluster.address),
    }
    for name, where in places.items():
        launch("study", "study.yaml", "--out", name, *where).succeeds(120)
        for kind, config in tasks.items():
            launch("run", config, "--islands", 2, "--out", f"{name}-{kind}", *where).succeeds(120)
    for name in ("two", "there"):
        assert results(tmp_path / name) == results(tmp_path / "here")
        for kind in KINDS:
            assert outcome(tmp_path / f"{name}-{kind}") == outcome(tmp_path / f"here-{kind}"), kind
