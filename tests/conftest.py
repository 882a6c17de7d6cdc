"""Helpers that every test may use. All of them run the real SWI-Prolog."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from gelog.logic.terms import atom

ROOT = Path(__file__).parent.parent
GELOG = str(Path(sys.executable).with_name("gelog"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """write(name, text) makes a file in the test's folder, and returns its path."""

    def make(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return make


@pytest.fixture
def gelog(tmp_path):
    """gelog(*words) runs the command in the test's folder. With fails=True it returns the error."""

    def run(*words, fails=False, env=None):
        done = subprocess.run(
            [GELOG, *map(str, words)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
            timeout=300,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stderr if fails else done.stdout

    return run


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def swipl(goal, *files):
    """What a goal prints in plain swipl, which must load the files in silence."""
    loads = [word for file in files for word in ("-g", f"consult({atom(str(file))})")]
    done = subprocess.run(
        ["swipl", "-q", "-f", "none", *loads, "-g", goal, "-t", "halt"],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=300,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
