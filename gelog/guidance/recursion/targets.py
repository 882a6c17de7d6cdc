"""Which kinds of recursion a target's modes allow."""

from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible


def function_mode(language: Language) -> Mode | None:
    """A mode of the target with inputs and one output. An undirected bias has one for its calls."""
    for mode in (language.head, *language.modes.get(language.target, ())):
        if mode.marks.count(OUTPUT) == 1 and INPUT in mode.marks and CONSTANT not in mode.marks:
            return mode
    return None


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
