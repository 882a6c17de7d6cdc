"""What both engines promise."""

from typing import NamedTuple, Protocol

from gelog.logic.programs import Program


class Coverage(NamedTuple):
    """Bit i is about example i. An example in neither set failed."""

    proved: int
    doubtful: int = 0  # its proof raised or was cut short


class Engine(Protocol):
    def coverage(self, program: Program) -> Coverage: ...
