"""Whole-process wall time of a command."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

GELOG = str(Path(sys.executable).with_name("gelog"))


class Timed(NamedTuple):
    seconds: float
    status: int
    output: str


def timed(command, *, limit=3600.0, one_core=False, cwd=None):
    """Run a command, killing it and its children at the limit."""
    core = {max(os.sched_getaffinity(0))} if one_core else None
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=cwd,
            # A copy whose bytecode is not kept would be compiled again in every run.
            env={**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": ""},
            start_new_session=True,
            preexec_fn=(lambda: os.sched_setaffinity(0, core)) if core else None,
        )
        alarm = threading.Timer(limit, _kill, [process.pid])
        alarm.start()
        status = process.wait()
        seconds = time.perf_counter() - start
        alarm.cancel()
        log.seek(0)
        return Timed(seconds, status, log.read().decode(errors="replace"))


def succeeded(command, **options):
    """Like `timed`, for a command whose failure would make the figure meaningless."""
    done = timed(command, **options)
    if done.status:
        sys.exit(f"{' '.join(map(str, command))} ended with {done.status}:\n{done.output}")
    return done


def _kill(group):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
