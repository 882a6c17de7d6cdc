"""Runs gelog so that every process that it starts can be found afterwards."""

import contextlib
import os
import subprocess
import uuid
from typing import NamedTuple

import psutil
import pytest

from tests.conftest import summary
from tests.studies import command, rows, running, wait_for

MARK = "GELOG_TEST_MARK"
HUNG_SECONDS = 25  # below the default evaluation.timeout, so that a time limit cannot lean on it


class Ended(NamedTuple):
    status: int
    output: str
    errors: str


class Launched:
    def __init__(self, folder, words, rig="", **options):
        self.mark = uuid.uuid4().hex
        self.child = subprocess.Popen(
            [*command(rig), *map(str, words), "--quiet"],
            cwd=folder,
            env=os.environ | {MARK: self.mark},
            text=True,
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **options,
        )

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                found += [process] * (process.environ().get(MARK) == self.mark)
        return running(found)

    def prolog(self):
        own = psutil.Process(self.child.pid)  # on Linux, its Prolog is a fork of it
        named = ((each, each.cmdline()) for each in own.children())
        return next(
            each for each, words in named if words == own.cmdline() or "child.py" in str(words)
        )

    def signal(self, number):
        """As a terminal does, to the whole group."""
        os.killpg(self.child.pid, number)

    def end(self, seconds=HUNG_SECONDS):
        """It must end with no traceback, and leave no process. Its stdin stays open meanwhile."""
        self.child.wait(seconds)
        wait_for(lambda: not self.processes(), 10)
        output, errors = self.child.communicate()
        assert "Traceback" not in errors, errors
        return Ended(self.child.returncode, output, errors)

    def error(self):
        status, output, errors = self.end()
        assert (status, errors.count("\n")) == (1, 1), output + errors
        return errors

    def succeeds(self, seconds=HUNG_SECONDS):
        status, output, errors = self.end(seconds)
        assert (status, errors) == (0, ""), output + errors
        return output


@pytest.fixture(name="launch")
def launching(tmp_path):
    launched = []

    def launch(*words, **options):
        launched.append(Launched(tmp_path, words, **options))
        return launched[-1]

    yield launch
    for process in (
        process for each in launched if each.child.poll() is None for process in each.processes()
    ):
        with contextlib.suppress(psutil.Error):
            process.kill()


def outcome(folder):
    """All of a run that must not depend on kills, caches or workers."""
    logs = {
        str(path.relative_to(folder)): [row | {"seconds": None} for row in rows(path)]
        for path in folder.glob("**/*.csv")
    }
    return (folder / "best.pl").read_text(), summary(folder) | {"seconds": None}, logs
