"""Something that may be wrong with a task, as `check` and `run` report it."""

import enum
from typing import NamedTuple

from gelog.logic.programs import Predicate


class Kind(enum.Enum):
    """What a finding is about, for code that acts on it. People read its text."""

    UNDEFINED = enum.auto()  # a declared predicate, or one that it calls, has no definition
    LEFT_OUT = enum.auto()  # no way of calling the predicate works
    NEVER_USED = enum.auto()  # nothing gives the predicate its inputs
    ALWAYS_FAILS = enum.auto()
    CAUSE = enum.auto()  # a trial has shown that this is why a program falls short
    OTHER = enum.auto()


class Finding(NamedTuple):
    """One thing to tell the user about a task, and how much it matters."""

    text: str
    serious: bool = True  # `run` always shows these, and the others when it fits badly
    fatal: bool = False  # `run` stops at these
    kind: Kind = Kind.OTHER
    predicate: Predicate | None = None
