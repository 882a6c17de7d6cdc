"""The wall clock that can end a run: its ceiling, and requests to stop."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopped(Exception):
    """Unwinds whatever is running. `busy` names what Prolog was stuck in, if it was."""

    def __init__(self, reason: str, busy: str = "") -> None:
        super().__init__(reason, busy)
        self.reason = reason
        self.busy = busy

    def explanation(self) -> str:
        """For when there was nothing to show yet."""
        where = f" while {self.busy}" if self.busy else ""
        if self.reason == "interrupted":
            return f"interrupted{where}."
        return f"the time ran out{where}, before there was a result. Allow more --seconds."


class Clock:
    def __init__(self) -> None:
        self.start = time.monotonic()
        self.limit = math.inf  # seconds from the start
        self.reason = "time_limit"

    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def check(self, busy: str = "") -> None:
        if time.monotonic() - self.start > self.limit:
            raise Stopped(self.reason, busy)

    def interrupt(self) -> None:
        self.limit, self.reason = -math.inf, "interrupted"

    @property
    def interrupted(self) -> bool:
        return self.reason == "interrupted"

    @contextmanager
    def hearing_signals(self) -> Iterator[None]:
        """Turn Ctrl-C and SIGTERM into an orderly stop. Only the main thread receives them."""
        main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
        previous = [signal.signal(number, lambda *_: self.interrupt()) for number in numbers]
        try:
            yield
        finally:
            for number, handler in zip(numbers, previous):
                signal.signal(number, handler)
