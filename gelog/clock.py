"""The wall clock that can end a run: its ceiling, and requests to stop."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

GRACE_SECONDS = 0.45  # after an interrupt, to end the request in hand and to confirm the result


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
    """Keeps the deadlines of a run, in seconds from its start. The next `check` past one stops it."""

    def __init__(self) -> None:
        self.start = time.monotonic()
        self.limit = math.inf
        self.scoring_begins = math.inf  # a deadline for the search, which it may move as it goes
        self._sooner = math.inf
        self._interrupted_at = math.inf
        self._grace = 0.0

    def elapsed(self) -> float:
        return time.monotonic() - self.start

    def left(self) -> float:
        interrupt = self._interrupted_at + self._grace
        return min(self.limit, self.scoring_begins, self._sooner, interrupt) - self.elapsed()

    def check(self, busy: str = "") -> None:
        if self.left() <= 0:
            raise Stopped(self.reason, busy)

    def spent(self) -> bool:
        """Whether it is too late even to wait for Prolog's answer."""
        return self.elapsed() > min(self.limit, self._interrupted_at + GRACE_SECONDS)

    def interrupt(self) -> None:
        self._interrupted_at = min(self._interrupted_at, self.elapsed())

    @property
    def interrupted(self) -> bool:
        return self._interrupted_at < math.inf

    @property
    def reason(self) -> str:
        return "interrupted" if self.interrupted else "time_limit"

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """An earlier deadline for one part of the work. Prolog outlives it, to serve the next."""
        before, self._sooner = self._sooner, min(self._sooner, self.elapsed() + seconds)
        try:
            yield
        finally:
            self._sooner = before

    @contextmanager
    def undivided(self) -> Iterator[None]:
        """For work that cannot be left half done: only the limit itself or an interrupt stops it."""
        before = self._sooner, self.scoring_begins
        self._sooner = self.scoring_begins = math.inf
        try:
            yield
        finally:
            self._sooner, self.scoring_begins = before

    def allow_grace(self) -> None:
        """From now on, an interrupt leaves a moment to finish."""
        self._grace = GRACE_SECONDS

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
