"""Which kinds of recursion a target's modes allow."""

from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, compatible


def may_be_words(language: Language) -> bool:
    """Whether the target has a sequence and perhaps its rest, and a step could take it apart."""
    head = language.head
    if head.marks not in (INPUT, INPUT * 2, INPUT + OUTPUT) or not compatible(
        head.types[0], head.types[-1]
    ):
        return False
    for mode in language.background:
        kinds = [kind for kind, mark in zip(mode.types, mode.marks) if mark != CONSTANT]
        if OUTPUT in mode.marks and sum(compatible(kind, head.types[0]) for kind in kinds) > 1:
            return True
    return False
