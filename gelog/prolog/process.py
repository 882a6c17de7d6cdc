"""Supervision of the Prolog child: it answers in time, or it is killed."""

import contextlib
import importlib.util
import math
import os
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
import weakref
from pathlib import Path

from gelog.clock import Clock, Stopped
from gelog.errors import GelogError
from gelog.logic.terms import atom
from gelog.prolog.forking import Forked

FAILURE, HEARTBEAT, END = b"\x01", b"\x02", b"\x03"  # quoted Prolog text holds none of these
POLL_SECONDS = 0.02
STUCK_SECONDS = 0.25  # of silence, after which a stop names what Prolog was doing
START_SECONDS = 30.0
HEADROOM_BYTES = 2 << 30
INSTALL = (
    "Install it with `apt-get install swi-prolog-nox` or `brew install swi-prolog`, "
    "or see https://www.swi-prolog.org/download/stable"
)


class Process:
    """SWI-Prolog in a process of its own, which answers one request at a time."""

    def __init__(self, clock: Clock | None = None, *, fork: bool = False) -> None:
        """Start the child and return at once; the first request waits for it.

        A `fork` is quicker, but safe only in a process that has no threads and no user's code.
        """
        self.clock = clock or Clock()
        self.timeout = 30.0
        self._started = False
        here = Path(__file__).parent
        # A conda environment that is not activated should still use its own SWI-Prolog.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        pyswip = importlib.util.find_spec("pyswip")
        if not (shutil.which("swipl", path=path) and pyswip and pyswip.origin):
            raise GelogError(f"SWI-Prolog is not installed: no swipl on the PATH. {INSTALL}")
        environment = {**os.environ, "PATH": path}
        if "LIBSWIPL_PATH" not in environment:
            environment.pop("SWI_HOME_DIR", None)
        their_requests, self._requests = os.pipe()
        self._replies, their_replies = os.pipe()
        their_lifeline, lifeline = os.pipe()
        theirs = (their_requests, their_replies, their_lifeline)
        site = Path(pyswip.origin).parent.parent
        arguments = [*map(str, (*theirs, site)), atom(str(here / "server.pl"))]
        self._child: Forked | subprocess.Popen[bytes]
        if fork and sys.platform == "linux":
            self._child = Forked(arguments, theirs, environment)
        else:
            self._child = subprocess.Popen(
                [sys.executable, "-I", "-S", here / "child.py", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=theirs,
                env=environment,
                start_new_session=True,
            )
        for descriptor in theirs:
            os.close(descriptor)
        os.set_blocking(self._requests, False)
        ours = (self._requests, self._replies, lifeline)
        self.close = weakref.finalize(self, _kill, self._child, ours)

    @property
    def alive(self) -> bool:
        return self.close.alive

    def ask(self, request: str, doing: str, *, loading: bool = False) -> str:
        """Send a goal and return what it wrote. `doing` names the culprit if Prolog hangs or dies.

        While it is `loading`, Prolog may take more memory for as long as it gets on with the files.
        """
        self.clock.check()
        if not self.alive:
            raise GelogError("SWI-Prolog has been stopped.")
        began = time.monotonic()
        if (left := self.clock.left()) < math.inf:  # it then gives up a long batch, and lives on
            request = f"within({left:.6f}, ({request}))"
        try:
            reply = self._exchange(f"{request}.\n".encode(errors="replace"), doing, loading)
        except BaseException:
            self.close()
            raise
        text, failed, message = reply.replace(HEARTBEAT, b"").partition(FAILURE)
        if failed:
            self.clock.check(doing if time.monotonic() - began > STUCK_SECONDS else "")
            raise GelogError(message.decode(errors="replace"))
        return text.decode(errors="replace")

    def _cap_memory(self) -> None:
        """Let Prolog grow well past what it has loaded, but not without end (on Linux)."""
        if sys.platform == "linux":
            pid = self._child.pid
            with contextlib.suppress(OSError, ValueError):
                pages = int(Path(f"/proc/{pid}/statm").read_text().split()[5])
                hard = resource.prlimit(pid, resource.RLIMIT_DATA)[1]
                soft = 2 * pages * resource.getpagesize() + HEADROOM_BYTES
                resource.prlimit(pid, resource.RLIMIT_DATA, (soft, hard))

    def _exchange(self, request: bytes, doing: str, loading: bool) -> bytes:
        poll, unsent, reply = select.poll(), memoryview(request), bytearray()
        poll.register(self._replies, select.POLLIN)
        poll.register(self._requests, select.POLLOUT)
        heard = time.monotonic()
        while not reply.endswith(END):
            for descriptor, _ in poll.poll(POLL_SECONDS * 1000):
                heard = time.monotonic()
                if descriptor == self._replies:
                    chunk = os.read(descriptor, 1 << 20)
                    if not chunk:
                        raise self._death(doing)
                    if loading or not self._started:
                        self._cap_memory()
                    reply += chunk
                    self._started = True
                else:
                    try:
                        unsent = unsent[os.write(descriptor, unsent) :]
                    except BrokenPipeError:
                        unsent = unsent[:0]  # the end of the replies will tell
                    if not unsent:
                        poll.unregister(descriptor)
            if not reply.endswith(END):
                self._supervise(time.monotonic() - heard, doing)
        return bytes(reply[:-1])

    def _supervise(self, silence: float, doing: str) -> None:
        if self.clock.spent():
            raise Stopped(self.clock.reason, doing if silence > STUCK_SECONDS else "")
        if not self._started and silence > START_SECONDS:
            raise self._death(doing)
        if self._started and silence > self.timeout:
            raise GelogError(
                f"SWI-Prolog gave no answer for {self.timeout:g} s while {doing}. Look there for "
                "sleep/1 or a loop that never ends, or raise evaluation.timeout."
            )

    def _death(self, doing: str) -> GelogError:
        if not self._started:
            return GelogError(f"pyswip could not start SWI-Prolog 9 or later. {INSTALL}")
        return GelogError(
            f"SWI-Prolog ended while {doing}: it met halt, ran out of memory or was killed."
        )


def _kill(child: "Forked | subprocess.Popen[bytes]", descriptors: tuple[int, ...]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.kill()  # a fork may not have its own group yet
    child.wait()
    for descriptor in descriptors:
        os.close(descriptor)
