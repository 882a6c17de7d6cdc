"""The Prolog child as a fork, for a process that has only just begun.

A new Python would spend half of Prolog's start on importing what this one already has.
"""

import contextlib
import inspect  # noqa: F401  Both pyswip and msgspec need it, and this way it is loaded once.
import itertools
import os
import signal
from collections.abc import Mapping, Sequence

from gelog.prolog import child


class Forked:
    """Runs child.py as `subprocess.Popen` would: in a session of its own, with just these pipes."""

    def __init__(
        self, arguments: Sequence[str], pipes: Sequence[int], environment: Mapping[str, str]
    ) -> None:
        self.pid = os.fork()
        if not self.pid:
            try:
                _detach(pipes, environment)
                child.main(*arguments)
            finally:
                os._exit(1)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self.pid, 0)


def _detach(pipes: Sequence[int], environment: Mapping[str, str]) -> None:
    os.setsid()
    for number in (signal.SIGINT, signal.SIGTERM):  # `killall gelog` is for the parent to handle
        signal.signal(number, signal.SIG_IGN)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    for kept, next_kept in itertools.pairwise([2, *sorted(pipes), os.sysconf("SC_OPEN_MAX")]):
        os.closerange(kept + 1, next_kept)
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ["PATH"] = environment["PATH"]
