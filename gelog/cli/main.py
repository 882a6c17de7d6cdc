"""The entry point: picks the command, and turns its errors into one line."""

import atexit
import contextlib
import errno
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

NEEDS_PROLOG = ("run", "resume", "check", "score", "explain", "cv")
INTERRUPTED = 128 + signal.SIGINT


def program() -> int:
    """The `gelog` command. Its last exit handler spares Python taking every module apart."""
    ended: list[int] = []
    atexit.register(_leave, ended)
    ended.append(main())
    return ended[0]


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # before and after the clock hears it, Ctrl-C ends the process in silence
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as the files are, whatever the locale
    from gelog.cli.parser import build_parser
    from gelog.clock import Clock, Stopped
    from gelog.errors import GelogError

    clock = Clock()
    args = build_parser().parse_args(argv)
    args.clock = clock
    # gelog uses no BLAS, and its threads start slowly.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    try:
        with clock.hearing_signals():
            if args.command in NEEDS_PROLOG:
                from gelog.prolog.process import Process

                # It starts while NumPy is being imported.
                args.process = Process(clock, fork=argv is None)
            if getattr(args, "plugin", None):
                _load_plugins(args.plugin)
            module = importlib.import_module(f"gelog.cli.{args.command}")
            gc.freeze()  # no collection need look at the modules
            status: int | None = module.command(args)
            sys.stdout.flush()
            return INTERRUPTED if clock.interrupted else status or 0
    except GelogError as error:
        return _fail(str(error))
    except Stopped as stop:
        return _fail(stop.explanation(), INTERRUPTED if clock.interrupted else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        full = error.errno in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT)
        remedy = " Free some space; `gelog resume` goes on with a run." if full else ""
        return _fail(f"{error.filename or 'writing failed'}: {error.strerror or error}.{remedy}")
    except MemoryError:
        return _fail("out of memory. Lower evaluation.memory or evaluation.sample.")
    finally:
        if hasattr(args, "process"):
            args.process.close()
        gc.freeze()  # spares the collection at exit


def _load_plugins(files: list[str]) -> None:
    from pathlib import Path

    from gelog.plugins import load_plugin

    for file in files:
        load_plugin(Path(file))


def _leave(ended: list[int]) -> None:
    for status in ended:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(status)


def _fail(message: str, status: int = 1) -> int:
    print(f"gelog: {message}", file=sys.stderr)
    return status
