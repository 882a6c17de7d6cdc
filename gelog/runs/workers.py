"""Runs jobs in this process, in local processes, or on a Dask cluster. Where makes no difference."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from gelog.adaptation.registry import METHODS
from gelog.clock import Clock
from gelog.config import PATHS, override
from gelog.errors import GelogError, require
from gelog.operators.registry import OPERATORS
from gelog.prolog.process import Process
from gelog.runs.session import Session
from gelog.settings import Settings

_R = TypeVar("_R")
_here = threading.local()
POLL_SECONDS = 0.05
CONNECT_SECONDS = 10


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
        self._pool: Any = None
        self._client: Any = None
        self._shipped: dict[bytes, dict[str, bytes]] = {}
        self._sessions: dict[bytes, Session] = {}
        self._own: list[Session] = []

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        for session in self._own:
            session.close()
        if self._client:
            self._client.close()
        elif self._pool:
            self._pool.shutdown(wait=True, kill_workers=True)

    @property
    def count(self) -> int:
        return self._count or _cores()

    def adopt(self, settings: Settings, session: Session) -> None:
        """Use a session that is already open for the jobs that run here."""
        self._sessions[_task_key(settings)] = session

    def map(self, function: Callable[..., _R], jobs: Sequence[Job]) -> Iterator[tuple[int, _R]]:
        """Each job's number and result, as they finish."""
        if not self.scheduler and (len(jobs) <= 1 or self.count == 1):
            for number, job in enumerate(jobs):
                yield number, function(self._session(job.settings), job.settings, *job.args)
            return
        pool = self._pool = self._pool or self._start(len(jobs))
        waiting = list(enumerate(jobs))[::-1]
        running: dict[Future[_R], int] = {}
        while waiting or running:
            while waiting and len(running) < 2 * self._capacity():
                number, job = waiting.pop()
                arguments = function, job, self._files(job.settings), (OPERATORS, METHODS)
                running[pool.submit(_work, *arguments)] = number
            done = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
            self.clock.check()
            for future in done:
                try:
                    result = future.result()
                except BrokenExecutor:
                    raise GelogError("a worker process was killed, or ran out of memory.") from None
                yield running.pop(future), result

    def _capacity(self) -> int:
        return max(sum(self._client.nthreads().values()), 1) if self._client else self.count

    def _start(self, jobs: int) -> Any:
        if not self.scheduler:
            import loky

            self._count = min(self.count, jobs)
            env = {"OPENBLAS_NUM_THREADS": "1"}
            return loky.ProcessPoolExecutor(
                self.count, initializer=_follow, initargs=(os.getpid(),), env=env
            )
        require("cluster", "distributed")
        import distributed

        try:
            self._client = distributed.Client(
                self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise GelogError(
                f"no Dask scheduler answers at {self.scheduler}. Start one with `dask scheduler`."
            ) from None
        return self._client.get_executor(pure=False)

    def _session(self, settings: Settings) -> Session:
        key = _task_key(settings)
        if key not in self._sessions:
            while self._own:  # one at a time, since a task may be large
                self._own.pop().close()
            self._sessions = {k: s for k, s in self._sessions.items() if s.prolog.process.alive}
            self._own.append(Session(settings, Process(self.clock)))
            self._sessions[key] = self._own[-1]
        return self._sessions[key]

    def _files(self, settings: Settings) -> dict[str, bytes] | None:
        """The task's files, for workers that share no disk with us."""
        if not self._client:
            return None
        key = _task_key(settings)
        if key not in self._shipped:
            task = self._session(settings).task
            paths = [
                *task.kb_files,
                *task.data_files,
                *map(Path, filter(None, [settings.task.start])),
            ]
            self._shipped[key] = {str(path.absolute()): path.read_bytes() for path in paths}
        return self._shipped[key]


def _work(
    function: Callable[..., _R], job: Job, files: dict[str, bytes] | None, registries: Any
) -> _R:
    """Runs in a worker, which keeps its last session open."""
    OPERATORS.update(registries[0])
    METHODS.update(registries[1])
    key = _task_key(job.settings), hash(tuple(files.items())) if files else None
    if getattr(_here, "key", None) != key or not _here.session.prolog.process.alive:
        _here.key = None
        _here.folder = tempfile.TemporaryDirectory(prefix="gelog-") if files else None
        for name, content in (files or {}).items():
            copy = Path(_here.folder.name + name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    settings = _moved(job.settings, _here.folder.name) if files else job.settings
    if _here.key is None:
        _here.session, _here.key = Session(settings), key
    return function(_here.session, settings, *job.args)


def _moved(settings: Settings, root: str) -> Settings:
    values = {key: getattr(settings.task, key.removeprefix("task.")) for key in PATHS}
    return override(
        settings,
        {
            k: root + v if isinstance(v, str) else [root + each for each in v]
            for k, v in values.items()
            if v
        },
    )


def _task_key(settings: Settings) -> bytes:
    task = msgspec.structs.replace(settings.task, holdout=0.0, predicates=())
    return msgspec.json.encode((task, settings.evaluation))


def _cores() -> int:
    import loky

    return int(loky.cpu_count())


def _follow(parent: int) -> None:
    """A worker leaves signals to its parent, and ends when its parent does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    os.setsid()
    threading.Thread(target=watch, daemon=True).start()
