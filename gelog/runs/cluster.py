"""A Dask cluster as a pool of workers that share no disk with us."""

import contextlib
import logging
import pickle
import time
import uuid
from concurrent.futures import CancelledError, Future
from typing import Any

from gelog.errors import GelogError, require
from gelog.runs.remote import Order, release, work

CONNECT_SECONDS = 10
CENSUS_SECONDS = 1
EMPTY_SECONDS = 300  # for a batch system to start the first worker


class Cluster:
    def __init__(self, address: str) -> None:
        require("cluster", "distributed")
        import distributed

        self.address, self.owner = address, uuid.uuid4().hex
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report what matters
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise GelogError(
                f"no Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "and give the address that it prints, such as tcp://10.0.0.5:8786."
            ) from None
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted, self._staffed = 0, -float("inf"), time.monotonic()

    def capacity(self) -> int:
        """How many jobs it can run at once. Workers may come and go."""
        now = time.monotonic()
        if now - self._counted > CENSUS_SECONDS:
            try:
                self._threads, self._counted = sum(self._client.nthreads().values()), now
            except (OSError, RuntimeError, CancelledError):
                raise self._lost() from None
        if self._threads:
            self._staffed = now
        elif now - self._staffed > EMPTY_SECONDS:
            raise GelogError(
                f"{self.address} has had no workers for {EMPTY_SECONDS} s. "
                f"Start some with `dask worker {self.address}`."
            )
        return max(self._threads, 1)

    def submit(self, order: Order) -> "Future[Any]":
        import cloudpickle  # type: ignore[import-untyped]
        import dask.config

        if self._client.status != "running":
            raise self._lost()
        # As bytes, so that Dask does not search the arguments for tasks and keys of its own.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            future: Future[Any] = self._executor.submit(_work, cloudpickle.dumps(order))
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
        except (ImportError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and "deserializ" not in str(error):
                raise
            raise GelogError(
                f"the cluster at {self.address} cannot load this job. Install the same gelog, "
                "with the same extras, for its scheduler and for every worker."
            ) from None

    def close(self) -> None:
        with contextlib.suppress(OSError, RuntimeError, CancelledError, ImportError):
            if self._client.status == "running":
                self._executor.shutdown(wait=False)  # which cancels what has not begun
                self._client.run(release, self.owner, on_error="ignore")
        self._client.close()

    def _lost(self) -> GelogError:
        return GelogError(f"the Dask scheduler at {self.address} has gone. Start it again.")


def _work(order: bytes) -> Any:
    import distributed

    # Dask sweeps a worker's own folder, even after the worker was killed.
    return work(pickle.loads(order), distributed.get_worker().local_directory)
