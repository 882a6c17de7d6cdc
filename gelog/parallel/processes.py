"""A pool of workers on this machine, which talk to us through pipes.

multiprocessing would run the user's script again in each worker, and neither it nor loky can end a
job in hand, keep a worker's caches and shield it from Ctrl-C through its public interface.
"""

import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import Pipe
from typing import Any

import cloudpickle

from gelog.errors import GelogError
from gelog.parallel.remote import Request


class _Worker:
    """One process, and the thread that hands it one request after another."""

    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            arguments = map(str, (theirs.fileno(), os.getpid()))
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "gelog.parallel.serve", *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={
                    **os.environ,
                    "OPENBLAS_NUM_THREADS": "1",
                    "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                },
                start_new_session=True,  # Ctrl-C is for us to handle
            )
        self._thread = ThreadPoolExecutor(1)
        self._futures: list[Future[Any]] = []

    def load(self) -> int:
        self._futures = [each for each in self._futures if not each.done()]
        return len(self._futures)

    def submit(self, request: Request) -> "Future[Any]":
        self._futures.append(self._thread.submit(self._exchange, cloudpickle.dumps(request)))
        return self._futures[-1]

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._thread.shutdown(cancel_futures=True)
        self._pipe.close()

    def _exchange(self, request: bytes) -> Any:
        try:
            self._pipe.send_bytes(request)
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise GelogError(
                "a worker process was killed, or ran out of memory. "
                "Lower --workers or evaluation.memory."
            ) from None
        result, error = cloudpickle.loads(reply)
        if error:
            raise error
        return result


class Processes:
    """Local workers. A job can ask for its own, so that an island returns to its caches."""

    def __init__(self, count: int) -> None:
        self._workers = [_Worker() for _ in range(count)]

    def capacity(self) -> int:
        return len(self._workers)

    def submit(self, request: Request, home: int) -> "Future[Any]":
        """The idlest worker gets the request. Of equals, it is the one that `home` points to."""
        home %= len(self._workers)
        return min(self._workers[home:] + self._workers[:home], key=_Worker.load).submit(request)

    def result(self, future: "Future[Any]") -> Any:
        return future.result()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
