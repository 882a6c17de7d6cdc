"""What both engines promise."""

from typing import NamedTuple, Protocol

from gelog.logic.programs import Program


class Coverage(NamedTuple):
    """Bit i is about example i. An example in neither set failed."""

    proved: int
    doubtful: int = 0  # its proof raised or was cut short

    def then(self, later: "Coverage") -> "Coverage":
        """With a later clause. Prolog tries them in order, and the first not to fail decides."""
        proved, doubtful = self
        if later.doubtful:
            doubtful |= later.doubtful & ~proved
        return Coverage(proved | (later.proved & ~doubtful if doubtful else later.proved), doubtful)


class Engine(Protocol):
    """Says which examples a program proves. Every engine gives the same answer."""

    def coverage(self, program: Program) -> Coverage: ...
