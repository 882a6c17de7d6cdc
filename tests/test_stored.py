"""Run folders of every released format still open, whole. Never regenerate those in stored/."""

import shutil

import pytest

import gelog as api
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
