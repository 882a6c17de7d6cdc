"""What happens inside a worker: it keeps a session open, on its own copy of the files if need be."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gelog import __version__
from gelog.adaptation.registry import METHODS, Method
from gelog.clock import Clock
from gelog.config import PATHS
from gelog.errors import GelogError
from gelog.operators.registry import OPERATORS, Operator
from gelog.prolog.process import Process
from gelog.session import Session
from gelog.settings import Settings


class TaskFiles(NamedTuple):
    """A task's files. They travel only when a worker has said that it lacks them."""

    digest: str
    contents: dict[str, bytes] | None

    @classmethod
    def of(cls, paths: list[Path]) -> "TaskFiles":
        files = {os.path.normpath(path): path.read_bytes() for path in paths}
        return cls(hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest(), files)


class Request(NamedTuple):
    """A job, with all that a worker needs to do it as this process would."""

    function: Callable[..., Any]
    settings: Settings
    args: tuple[Any, ...]
    owner: str = ""
    task_files: TaskFiles | None = None
    operators: dict[str, Operator] = OPERATORS  # with any that the user has registered
    methods: dict[str, Method] = METHODS
    version: str = __version__


class FilesWanted:
    """The answer to a request whose files this worker has not seen."""


class _OpenTask:
    """The open session of one thread."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.clock = Clock()
        self.owner = ""
        self.key: object = None
        self.session: Session | None = None
        self.folder: tempfile.TemporaryDirectory[str] | None = None

    def clear(self) -> None:
        if self.session:
            self.session.close()
        if self.folder:
            self.folder.cleanup()
        self.key = self.session = self.folder = None
        self.clock = Clock()

    def unpack(self, files: dict[str, bytes], scratch: str | None) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="gelog-", dir=scratch)
        for name, content in files.items():
            copy = Path(self.folder.name + name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)


_open_tasks: dict[int, _OpenTask] = {}
_registering = threading.Lock()


def work(request: Request, scratch: str | None = None) -> Any:
    """Carry out a request. Copies of files go into `scratch`."""
    if request.version != __version__:
        raise GelogError(
            f"a worker has gelog {__version__}, and this is {request.version}. Install the same."
        )
    _register(OPERATORS, request.operators)
    _register(METHODS, request.methods)
    opened, task_files = (
        _open_tasks.setdefault(threading.get_ident(), _OpenTask()),
        request.task_files,
    )
    key = task_key(request.settings), task_files and task_files.digest
    with opened.lock:
        if opened.key != key or not (opened.session and opened.session.prolog.process.alive):
            if task_files and task_files.contents is None:
                return FilesWanted()
            opened.clear()
            if task_files and task_files.contents:
                opened.unpack(task_files.contents, scratch)
        opened.owner, root = request.owner, opened.folder.name if opened.folder else ""
        settings = moved(request.settings, lambda path: root + path)
        try:
            if not opened.session:
                opened.session, opened.key = Session(settings, Process(opened.clock)), key
            return request.function(opened.session, settings, *request.args)
        except GelogError as error:  # name the user's files, not the copies
            raise GelogError(str(error).replace(root, "")) from None


def release(owner: str) -> None:
    """Stop an owner's jobs, close its sessions and delete its files."""
    own = [opened for opened in list(_open_tasks.values()) if opened.owner == owner]
    for opened in own:
        opened.clock.interrupt()
    for opened in own:
        with opened.lock:
            opened.clear()


def task_key(settings: Settings) -> bytes:
    """Equal for settings that can share a session."""
    task = msgspec.structs.replace(settings.task, holdout=0.0, split=None, predicates=())
    return msgspec.json.encode((task, settings.evaluation))


def moved(settings: Settings, move: Callable[[str], str]) -> Settings:
    """The settings with each path changed."""
    values = {name: getattr(settings.task, name) for name in (k.partition(".")[2] for k in PATHS)}
    changes = {
        k: move(v) if isinstance(v, str) else tuple(map(move, v)) for k, v in values.items() if v
    }
    return msgspec.structs.replace(settings, task=msgspec.structs.replace(settings.task, **changes))


def _register(own: dict[str, Any], given: dict[str, Any]) -> None:
    """Take on the sender's entries, in its order, and none that an earlier sender left."""
    with _registering:
        if list(own) != list(given):
            own.clear()
        own.update(given)
