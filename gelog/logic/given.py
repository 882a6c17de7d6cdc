"""A program that the user gave to start from. A language allows it as it is, whatever the bias."""

from typing import NamedTuple

from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate, Program


class Given(NamedTuple):
    """`modes` say how its clauses call what the bias lacks, so that changed ones may do so too."""

    program: Program
    modes: dict[Predicate, list[Mode]]
    tabled: bool  # its target
    text: str = ""  # the user's file, if that defines just this program and can be loaded as it is
