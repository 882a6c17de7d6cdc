"""A Dask cluster as a pool of workers that share no disk with us."""

import contextlib
import functools
import logging
import os
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from typing import Any

from gelog.errors import GelogError, require
from gelog.parallel.remote import FilesWanted, Request, release, work

CONNECT_SECONDS = 10
CENSUS_SECONDS = 1
EMPTY_SECONDS = 300  # for a batch system to start the first worker
CLOSE_SECONDS = 3  # for a scheduler that has stopped answering
_LOGS = ("distributed.client", "distributed.batched", "tornado.application")
# On a worker: the owner of each thread's job, and the owners that have left.
_busy: dict[int, str] = {}
_gone: set[str] = set()


class Cluster:
    """Sends requests to the workers of a Dask scheduler.

    Dask's calls cannot be interrupted, so a thread makes those that wait for the scheduler.
    """

    def __init__(self, address: str) -> None:
        require("cluster", "distributed")
        import distributed

        self.address, self.owner = address, os.urandom(16).hex()
        self._connection: Future[Any] = Future()
        self._threads, self._staffed = 0, time.monotonic()
        self._executor: Executor
        self._closing = threading.Event()
        self._attendant = threading.Thread(
            target=self._attend, args=(distributed.Client,), daemon=True
        )
        self._attendant.start()

    @property
    def _client(self) -> Any:
        try:
            return self._connection.result()
        except (OSError, ValueError):
            raise GelogError(
                f"no Dask scheduler answers at {self.address}. Start one with `dask scheduler`, "
                "and give the address that it prints, such as tcp://10.0.0.5:8786."
            ) from None

    def capacity(self) -> int:
        """How many jobs it can run at once. Workers may come and go."""
        if not self._connection.done():
            return 1
        if self._client.status != "running" or not self._attendant.is_alive():
            raise self._lost()
        now = time.monotonic()
        if self._threads:
            self._staffed = now
        elif now - self._staffed > EMPTY_SECONDS:
            raise GelogError(
                f"{self.address} has had no workers for {EMPTY_SECONDS} s. "
                f"Start some with `dask worker {self.address}`."
            )
        return max(self._threads, 1)

    def submit(self, request: Request) -> "Future[Any]":
        import dask.config

        future: Future[Any] = Future()
        if not self._connection.done():  # no worker has the files yet, so it will be sent again
            self._connection.add_done_callback(lambda _: future.set_result(FilesWanted()))
            return future
        if self._client.status != "running":
            raise self._lost()
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            future = self._executor.submit(*_sealed(_work, request))
        return future

    def result(self, future: "Future[Any]") -> Any:
        """Dask gives the jobs of a dead worker to another, so only what it gives up on fails."""
        import distributed

        try:
            return future.result()
        except CancelledError:
            raise self._lost() from None
        except distributed.KilledWorker:
            raise GelogError(
                "one job's workers died again and again. Look in their logs; if they ran out of "
                "memory, lower evaluation.memory."
            ) from None
        except ImportError as error:
            raise GelogError(
                f"a worker at {self.address} cannot load this job: {error}. Install the same "
                "gelog, with the same extras, for every worker."
            ) from None

    def close(self) -> None:
        self._closing.set()
        if self._connection.done():
            self._attendant.join(CLOSE_SECONDS)

    def _attend(self, connect: Callable[..., Any]) -> None:
        """Connect, count the workers until it is time to close, and then free them."""
        with contextlib.ExitStack() as stack:
            for log in map(logging.getLogger, _LOGS):
                log.addFilter(self._hush)
                stack.callback(log.removeFilter, self._hush)
            try:
                client = connect(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
            except Exception as error:
                self._connection.set_exception(error)
                return
            stack.callback(client.close)
            self._executor = client.get_executor(pure=False)
            self._connection.set_result(client)
            with contextlib.suppress(OSError, RuntimeError, CancelledError):
                while not self._closing.is_set():
                    self._threads = sum(client.nthreads().values())
                    self._closing.wait(CENSUS_SECONDS)
                if client.status == "running":
                    self._executor.shutdown(wait=False)  # which cancels what has not begun
                    client.run(*_sealed(_release, self.owner), on_error="ignore")

    def _hush(self, record: logging.LogRecord) -> bool:
        """Dask logs tracebacks when its scheduler goes, which we report in one line."""
        return False

    def _lost(self) -> GelogError:
        return GelogError(f"the Dask scheduler at {self.address} has gone. Start it again.")


def _sealed(function: Callable[[Any], Any], argument: object) -> tuple[Callable[..., Any], bytes]:
    """A call that Dask can carry without importing gelog, and cannot search for keys of its own."""
    import cloudpickle

    def unseal(call: bytes) -> Any:  # being local, it travels as code and not by name
        return pickle.loads(call)()

    return unseal, cloudpickle.dumps(functools.partial(function, argument))


def _release(owner: str) -> None:
    """In a thread, since the worker's own must never wait for a job."""

    def sweep() -> None:
        while owner in _busy.copy().values():  # `release` misses a job that has only just begun
            release(owner)
            time.sleep(0.05)
        release(owner)

    _gone.add(owner)
    threading.Thread(target=sweep, daemon=True).start()


def _work(request: Request) -> Any:
    import distributed

    _busy[threading.get_ident()] = request.owner
    try:
        if request.owner in _gone:  # the release has overtaken the cancellation
            return None
        # Dask sweeps a worker's own folder, even after the worker was killed.
        return work(request, distributed.get_worker().local_directory)
    finally:
        del _busy[threading.get_ident()]
