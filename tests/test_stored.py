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


@pytest.fixture(params=sorted(path.name for path in (ROOT / "tests/stored").iterdir()))
def stored(request, tmp_path):
    copy = shutil.copytree(ROOT / "tests/stored" / request.param, tmp_path / "stored")
    for file in [*copy.glob("*/run/config.yaml"), *copy.glob("*/run/inputs/hashes.json")]:
        file.write_text(file.read_text().replace("STORED", str(copy)))
    return copy


def test_models_answer(stored):
    family, plants = (api.load(stored / name / "run") for name in ("family", "plants"))
    assert family.predict(["grandmother(ada, eli)", "grandmother(abe, eli)"]) == [True, False]
    assert plants.predict(stored / "plants/plants.csv")[::11] == ["fern", "herb", "tree"]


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
