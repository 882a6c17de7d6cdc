"""Jobs on one task that is open here already, shared between this process and local workers."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

from gelog.parallel.remote import Request
from gelog.parallel.workers import POLL_SECONDS, Job, Workers

_R = TypeVar("_R")


def shared(
    workers: Workers, function: Callable[..., _R], jobs: Sequence[Job]
) -> Iterator[tuple[int, _R]]:
    """As `Workers.map`, but this process begins at once, and counts as one of the workers.

    Another takes a job only when it has read the task, so no job ever waits for that.
    """
    if workers.scheduler or min(workers.count, len(jobs)) == 1:
        yield from workers.map(function, jobs)
        return
    from gelog.parallel.processes import Processes

    waiting = deque(enumerate(jobs))
    finished: SimpleQueue[tuple[int, _R] | Exception] = SimpleQueue()

    def taken() -> Iterator[tuple[int, Job]]:
        with contextlib.suppress(IndexError):
            while True:
                yield waiting.popleft()

    def feed(pool: Processes) -> None:
        try:
            pool.submit(Request(_nothing, jobs[0].settings, ()), 0).result()
            for number, job in taken():
                finished.put((number, pool.submit(Request(function, *job), 0).result()))
        except Exception as error:
            finished.put(error)

    with contextlib.ExitStack() as stack:
        for _ in range(min(workers.count, len(jobs)) - 1):
            pool = Processes(1)
            thread = threading.Thread(target=feed, args=(pool,), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(pool.close)
        own, left = taken(), len(jobs)
        while left:
            workers.clock.check()
            if finished.empty() and (turn := next(own, None)):
                number, (settings, args) = turn
                finished.put((number, function(workers.session(settings), settings, *args)))
            with contextlib.suppress(Empty):
                outcome = finished.get(timeout=POLL_SECONDS)
                if isinstance(outcome, Exception):
                    raise outcome
                left -= 1
                yield outcome


def _nothing(*_: object) -> None:
    """A job for which a worker opens the task."""
