"""A pool of workers on this machine, which talk to us through pipes."""

import os
import signal
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from gelog.errors import GelogError
from gelog.parallel.remote import Order, follow, work


class Processes:
    def __init__(self, count: int) -> None:
        from multiprocessing import resource_tracker

        import loky

        # A pool for each process, so that an island returns to the caches that it has filled.
        options = {"initargs": (os.getpid(),), "env": {"OPENBLAS_NUM_THREADS": "1"}}
        self._pools = [
            loky.ProcessPoolExecutor(1, initializer=follow, **options) for _ in range(count)
        ]
        self._running: list[list[Future[Any]]] = [[] for _ in range(count)]
        resource_tracker.ensure_running()  # if it started within `submit`, it would lift the mask

    def capacity(self) -> int:
        return len(self._pools)

    def submit(self, order: Order, home: int) -> "Future[Any]":
        """The idlest worker gets the order. Of equals, it is the one that `home` points to."""
        self._running = [[each for each in own if not each.done()] for own in self._running]
        count = len(self._pools)
        idlest = min(range(count), key=lambda n: (len(self._running[n]), (n - home) % count))
        # Workers start here, and inherit the mask: Ctrl-C must not reach them while they import.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            future: Future[Any] = self._pools[idlest].submit(work, order)
        except BrokenExecutor:
            raise _killed() from None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        self._running[idlest].append(future)
        return future

    def result(self, future: "Future[Any]") -> Any:
        try:
            return future.result()
        except BrokenExecutor:
            raise _killed() from None

    def close(self) -> None:
        for pool in self._pools:
            calls = pool._call_queue
            pool.shutdown(wait=True, kill_workers=True)
            # loky leaves the thread that sends orders. If Python exits while that thread frees the
            # queue's semaphores, they are reported as leaked. It may be stuck on a full pipe.
            calls._reader.close()
            if calls._thread:
                calls._thread.join()


def _killed() -> GelogError:
    return GelogError(
        "a worker process was killed, or ran out of memory. Lower --workers or evaluation.memory."
    )


def cores() -> int:
    import loky

    return int(loky.cpu_count())
