"""What happens inside a worker: it keeps a session open, on its own copy of the files if need be."""

import gc
import hashlib
import math
import os
import tempfile
import threading
import time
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


class Parcel(NamedTuple):
    """A task's files. They travel only when a worker has said that it lacks them."""

    digest: str
    files: dict[str, bytes] | None

    @classmethod
    def of(cls, paths: list[Path]) -> "Parcel":
        files = {os.path.normpath(path): path.read_bytes() for path in paths}
        return cls(hashlib.sha256(msgspec.msgpack.encode(files)).hexdigest(), files)


class Order(NamedTuple):
    function: Callable[..., Any]
    settings: Settings
    args: tuple[Any, ...]
    owner: str = ""
    parcel: Parcel | None = None
    operators: dict[str, Operator] = OPERATORS  # with any that the user has registered
    methods: dict[str, Method] = METHODS
    version: str = __version__


class FilesWanted:
    """The answer to an order whose parcel this worker has not seen."""


class _Desk:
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


_desks: dict[int, _Desk] = {}
_registering = threading.Lock()


def work(order: Order, scratch: str | None = None) -> Any:
    """Carry out an order. Copies of files go into `scratch`."""
    if order.version != __version__:
        raise GelogError(
            f"a worker has gelog {__version__}, and this is {order.version}. Install the same."
        )
    _register(OPERATORS, order.operators)
    _register(METHODS, order.methods)
    desk, parcel = _desks.setdefault(threading.get_ident(), _Desk()), order.parcel
    key = task_key(order.settings), parcel and parcel.digest
    with desk.lock:
        if desk.key != key or not (desk.session and desk.session.prolog.process.alive):
            if parcel and parcel.files is None:
                return FilesWanted()
            desk.clear()
            if parcel and parcel.files:
                desk.unpack(parcel.files, scratch)
        desk.owner, root = order.owner, desk.folder.name if desk.folder else ""
        settings = moved(order.settings, lambda path: root + path)
        try:
            if not desk.session:
                desk.session, desk.key = Session(settings, Process(desk.clock)), key
            return order.function(desk.session, settings, *order.args)
        except GelogError as error:  # name the user's files, not the copies
            raise GelogError(str(error).replace(root, "")) from None


def release(owner: str) -> None:
    """Stop an owner's jobs, close its sessions and delete its files."""
    own = [desk for desk in list(_desks.values()) if desk.owner == owner]
    for desk in own:
        desk.clock.interrupt()
    for desk in own:
        with desk.lock:
            desk.clear()


def follow(parent: int) -> None:
    """Set up a local worker, which leaves signals to its parent and ends when its parent does."""
    from loky import process_executor

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    os.setsid()
    threading.Thread(target=watch, daemon=True).start()
    # loky would take the caches for a leak, and restart the worker. They have their own budget.
    process_executor._MEMORY_LEAK_CHECK_DELAY = math.inf
    gc.set_threshold(200_000)


def task_key(settings: Settings) -> bytes:
    """Equal for settings that can share a session."""
    task = msgspec.structs.replace(settings.task, holdout=0.0, predicates=())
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
