"""Runs jobs in this process, in local processes, or on a Dask cluster. Where makes no difference."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gelog.clock import Clock
from gelog.errors import GelogError
from gelog.prolog.process import Process
from gelog.runs.cluster import Cluster
from gelog.runs.remote import FilesWanted, Order, Parcel, follow, task_key, work
from gelog.runs.session import Session
from gelog.settings import Settings

_R = TypeVar("_R")
POLL_SECONDS = 0.05


class Job(NamedTuple):
    """Stands for `function(session, settings, *args)`, in a session on the settings' task."""

    settings: Settings
    args: tuple[Any, ...] = ()


class Workers:
    def __init__(
        self, count: int | None = 1, scheduler: str | None = None, clock: Clock | None = None
    ) -> None:
        """`count` is the most local processes, or one for each core if it is None."""
        self._count = count
        self.scheduler = scheduler
        self.clock = clock or Clock()
        self._pool: _Processes | Cluster | None = None
        self._adopted: dict[bytes, Session] = {}
        self._own: tuple[bytes, Session] | None = None  # one at a time, since a task may be large
        self._inputs: dict[bytes, list[Path]] = {}
        self._parcel: tuple[bytes, Parcel] | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._close_session()
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    @property
    def count(self) -> int:
        return self._count or _cores()

    def adopt(self, settings: Settings, session: Session) -> None:
        """Use a session that is already open for the jobs that run here."""
        self._adopted[task_key(settings)] = session

    def session(self, settings: Settings) -> Session:
        """A session in this process, which lasts until another task is asked for."""
        key = task_key(settings)
        if key in self._adopted:
            return self._adopted[key]
        if not (self._own and self._own[0] == key and self._own[1].prolog.process.alive):
            self._close_session()
            self._own = key, Session(settings, Process(self.clock))
        return self._own[1]

    def inputs(self, settings: Settings) -> list[Path]:
        """Every file that the task reads."""
        key = task_key(settings)
        if key not in self._inputs:
            task, start = self.session(settings).task, filter(None, [settings.task.start])
            files = [*task.kb_files, *task.data_files, *map(Path, start)]
            self._inputs[key] = [file.absolute() for file in files]
        return self._inputs[key]

    def map(self, function: Callable[..., _R], jobs: Sequence[Job]) -> Iterator[tuple[int, _R]]:
        """Each job's number and result, as they finish. Keep the jobs of one task together.

        Workers other than this process begin at once.
        """
        if not jobs or (not self.scheduler and (len(jobs) == 1 or self.count == 1)):
            return enumerate(function(self.session(each), each, *args) for each, args in jobs)
        results = self._spread([Order(function, *job) for job in jobs])
        next(results)
        return results

    def _spread(self, orders: list[Order]) -> Iterator[Any]:
        """Yields nothing of note once the first orders are out, and then the results."""
        pool = self._pool = self._pool or (
            Cluster(self.scheduler) if self.scheduler else _Processes(min(self.count, len(orders)))
        )
        waiting = list(reversed(range(len(orders))))
        running: dict[Future[Any], int] = {}

        def top_up() -> None:
            room = 2 * pool.capacity()
            while waiting and len(running) < room:
                number = waiting.pop()
                running[self._submit(orders[number])] = number

        top_up()
        yield None
        while waiting or running:
            top_up()
            done = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
            self.clock.check()
            for future in done:
                number, result = running.pop(future), pool.result(future)
                if isinstance(result, FilesWanted):
                    running[self._submit(orders[number], with_files=True)] = number
                else:
                    yield number, result

    def _submit(self, order: Order, with_files: bool = False) -> "Future[Any]":
        assert self._pool
        if isinstance(self._pool, Cluster):
            key = task_key(order.settings)
            if not self._parcel or self._parcel[0] != key:
                self._parcel = key, Parcel.of(self.inputs(order.settings))
            parcel = self._parcel[1] if with_files else self._parcel[1]._replace(files=None)
            order = order._replace(owner=self._pool.owner, parcel=parcel)
        return self._pool.submit(order)

    def _close_session(self) -> None:
        own, self._own = self._own, None
        if own:
            own[1].close()


class _Processes:
    """Workers on this machine, which talk to us through pipes."""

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

    def submit(self, order: Order) -> "Future[Any]":
        self._running = [[each for each in own if not each.done()] for own in self._running]
        idlest = min(range(len(self._pools)), key=lambda number: len(self._running[number]))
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


def _cores() -> int:
    import loky

    return int(loky.cpu_count())
