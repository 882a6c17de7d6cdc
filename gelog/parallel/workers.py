"""Runs jobs in this process, in local processes, or on a Dask cluster. Where makes no difference."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from gelog.clock import Clock
from gelog.parallel.cluster import Cluster
from gelog.parallel.remote import FilesWanted, Request, TaskFiles, task_key
from gelog.prolog.process import Process
from gelog.session import Session
from gelog.settings import Settings

if TYPE_CHECKING:
    from concurrent.futures import Future

    from gelog.parallel.processes import Processes

_R = TypeVar("_R")
POLL_SECONDS = 0.05


class Job(NamedTuple):
    """Stands for `function(session, settings, *args)`, in a session on the settings' task."""

    settings: Settings
    args: tuple[Any, ...] = ()


class Workers:
    """Maps a function over jobs. It starts a pool only when there are several to do at once."""

    def __init__(
        self, count: int | None = 1, scheduler: str | None = None, clock: Clock | None = None
    ) -> None:
        """`count` is the most local processes, or one for each core if it is None."""
        self._count = count
        self.scheduler = scheduler
        self.clock = clock or Clock()
        self._pool: Processes | Cluster | None = None
        self._adopted: dict[bytes, Session] = {}
        self._own: tuple[bytes, Session] | None = None  # one at a time, since a task may be large
        self._inputs: dict[bytes, list[Path]] = {}
        self._task_files: tuple[bytes, TaskFiles] | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._close_session()
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    @property
    def count(self) -> int:
        if self._count:
            return self._count
        import loky  # it heeds affinity and a container's quota

        return int(loky.cpu_count())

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

    def map(self, function: Callable[..., _R], jobs: Sequence[Job]) -> "Batch[_R]":
        """Keep the jobs of one task together. Workers other than this process begin at once."""
        alone = not self.scheduler and (len(jobs) == 1 or self.count == 1)
        if jobs and not alone and not self._pool:
            from gelog.parallel.processes import Processes

            count = min(self.count, len(jobs))
            self._pool = Cluster(self.scheduler) if self.scheduler else Processes(count)
        batch = Batch(self, function, None if alone else self._pool)
        for number, job in enumerate(jobs):
            batch.add(number, job)
        return batch

    def task_files(self, settings: Settings) -> TaskFiles:
        """The task's files, for a worker that shares no disk with us."""
        key = task_key(settings)
        if not self._task_files or self._task_files[0] != key:
            self._task_files = key, TaskFiles.of(self.inputs(settings))
        return self._task_files[1]

    def _close_session(self) -> None:
        own, self._own = self._own, None
        if own:
            own[1].close()


class Batch(Generic[_R]):
    """Yields each job's number and result as it finishes. More jobs may be added meanwhile."""

    def __init__(
        self, workers: Workers, function: Callable[..., _R], pool: "Processes | Cluster | None"
    ) -> None:
        self._workers, self._function, self._pool = workers, function, pool
        self._waiting: deque[tuple[int, Job]] = deque()
        self._running: dict[Future[Any], tuple[int, Job]] = {}

    def add(self, number: int, job: Job) -> None:
        self._waiting.append((number, job))
        self._top_up()

    def __iter__(self) -> Iterator[tuple[int, _R]]:
        while self._waiting or self._running:
            if not self._pool:
                number, (settings, args) = self._waiting.popleft()
                yield number, self._function(self._workers.session(settings), settings, *args)
                continue
            from concurrent.futures import FIRST_COMPLETED, wait  # a lone run never needs it

            self._top_up()
            done = wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done
            self._workers.clock.check()
            for future in done:
                (number, job), result = self._running.pop(future), self._pool.result(future)
                if isinstance(result, FilesWanted):
                    self._submit(number, job, with_files=True)
                else:
                    yield number, result

    def _top_up(self) -> None:
        room = 2 * self._pool.capacity() if self._pool else 0
        while self._waiting and len(self._running) < room:
            self._submit(*self._waiting.popleft())

    def _submit(self, number: int, job: Job, with_files: bool = False) -> None:
        assert self._pool
        request = Request(self._function, *job)
        if isinstance(self._pool, Cluster):
            task_files = self._workers.task_files(job.settings)
            task_files = task_files if with_files else task_files._replace(contents=None)
            future = self._pool.submit(
                request._replace(owner=self._pool.owner, task_files=task_files)
            )
        else:
            future = self._pool.submit(request, number)
        self._running[future] = number, job
