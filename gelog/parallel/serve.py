"""The program of a local worker: it answers its parent's requests, and ends when its parent does."""

import contextlib
import gc
import os
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection

import cloudpickle

from gelog.clock import Stopped
from gelog.errors import GelogError
from gelog.parallel.remote import work

WATCH_SECONDS = 0.1


def serve(descriptor: int, parent: int) -> None:
    os.set_inheritable(descriptor, False)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    gc.set_threshold(200_000)
    with Connection(descriptor) as pipe, contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send_bytes(_reply(pipe.recv_bytes()))


def _reply(request: bytes) -> bytes:
    """A result and no error, or the other way round."""
    try:
        reply: bytes = cloudpickle.dumps((work(cloudpickle.loads(request)), None))
    except Exception as error:
        if not isinstance(error, GelogError | Stopped):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
        reply = cloudpickle.dumps((None, error))
    return reply


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
