"""Run folders of every released format still open, whole. Never regenerate those in stored/."""

import shutil

import pytest

import gelog as api
from gelog.learning.checkpoint import Checkpoint
from gelog.model.model import FORMAT
from gelog.prolog.process import Process
from gelog.runs.folder import CHECKPOINT, Folder
from gelog.runs.run import Options, resume
from tests.conftest import ROOT, summary

STORED = ROOT / "tests/stored"
# For each kind of model: some data, the first answers to it, an example, and a part of its proof.
KINDS = {
    "helper": (["vegan(pizza)", "vegan(dal)"], [False, True], "vegan(pizza)", "cheese"),
    "recursion": (["reversed([1,2,3], X)"], [[3, 2, 1]], "reversed([1,2], X)", "first([2], 2)"),
    "function": (['initial("rosa peter", X)'], ["P"], 'initial("al bo", X)', 'last_word("'),
    "weighted": ("loans.csv", ["yes", "no"], 1, "debt"),
    "amount": ("flats.csv", pytest.approx([800, 1000], abs=20), 1, "balcony"),
    "aggregate": ("tables", ["yes", "no"], "m1", "visits"),
    "text": ("files.csv", ["menu", "budget"], 5, '"lease"'),
    "history": ("tables", ["no", "no"], "r1", "visits"),
    "names": ("sizes.csv", ["tiny", "small"], 1, "chest"),  # classes that hardly repeat
    "undated": ("tables", ["yes", "no"], "l1", "risky"),  # task.as_of, and a table with no time
}
# From format 2 on, a kind's folder has its inputs, their config.yaml, and the run that this gave.
# In the run's paths, STORED stands for the format's folder.
RUNS = [
    pytest.param(run.parts[-3], run.parent.name, id="/".join(run.parts[-3:-1]))
    for run in sorted(STORED.glob("format-[2-9]/*/run"))
]


def unpacked(name, tmp_path):
    copy = shutil.copytree(STORED / name, tmp_path / "stored")
    for pattern in ("config.yaml", "inputs/hashes.json", "inputs/.origins.pl"):
        for file in copy.glob(f"*/run/{pattern}"):
            file.write_text(file.read_text().replace("STORED", str(copy)))
    return copy


@pytest.fixture
def stored(tmp_path):
    return unpacked("format-1", tmp_path)


def test_models_answer(stored):
    family, plants = (api.load(stored / name / "run") for name in ("family", "plants"))
    assert family.predict(["grandmother(ada, eli)", "grandmother(abe, eli)"]) == [True, False]
    assert plants.predict(stored / "plants/plants.csv")[::11] == ["fern", "herb", "tree"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["family", "plants"])
def test_runs_are_reported_and_extended(gelog, stored, name):
    run = stored / name / "run"
    before = summary(run)
    gelog("report", run)
    gelog("resume", run, "--generations", 2)
    assert summary(run)["generations"] == before["generations"] + 2
    assert summary(run)["train"]["accuracy"] == 1


def test_proofs_are_explained(stored):
    family, plants = (api.load(stored / name / "run") for name in ("family", "plants"))
    assert "parent(ben, eli)" in family.explain("grandmother(ada, eli)")
    assert plants.explain(1).splitlines()[0].count("fern") == 1


def test_a_resumed_run_keeps_its_language_and_gets_the_present_format(stored):
    run = stored / "plants/run"
    resume(run, {}, 1, Options(Process()))
    settings = Folder(run).settings()
    assert (settings.model.kind, settings.language.invention) == ("rules", False)
    assert Folder(run).read(CHECKPOINT, Checkpoint).format == summary(run)["format"] == FORMAT


def check_answers(folder):
    asked, answers, *_ = KINDS[folder.name]
    data = folder / asked if isinstance(asked, str) else asked
    assert api.load(folder / "run").predict(data)[:2] == answers


@pytest.mark.parametrize(("release", "kind"), RUNS)
def test_each_kind_of_model_answers_and_explains(tmp_path, release, kind):
    folder, (*_, example, reason) = unpacked(release, tmp_path) / kind, KINDS[kind]
    check_answers(folder)
    assert reason in api.load(folder / "run").explain(example)


@pytest.mark.slow
@pytest.mark.parametrize(("release", "kind"), RUNS)
def test_each_kind_of_run_is_reported_and_extended(gelog, tmp_path, release, kind):
    run = unpacked(release, tmp_path) / kind / "run"
    before = summary(run)
    gelog("report", run)
    assert (run / "report.html").exists()
    gelog("resume", run, "--generations", 2)
    if kind not in ("weighted", "amount"):  # those are fitted anew, with no generations
        assert summary(run)["generations"] == before["generations"] + 2
    check_answers(run.parent)
