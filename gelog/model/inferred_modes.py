"""Modes for what a theory calls and its bias does not declare, from how the theory calls it."""

from collections.abc import Iterator, Sequence

from gelog.logic.helpers import mode_of
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.programs import Argument, Clause, Literal, Predicate, Program

# For a value that no declared mode touches. It joins no declared type, so the search hands such a
# value to no predicate that may not expect it. Like all inferred types, it is a number.
UNDECLARED_TYPE = "999999"


def helper_modes(clauses: Sequence[Clause], language: Language) -> dict[Predicate, Mode]:
    """Each helper's mode is that of the first call that the target leads to."""
    defined = {clause.head.predicate for clause in clauses}
    modes = [language.head]
    for mode in modes:  # which grows
        for clause in (each for each in clauses if each.head.predicate == mode.predicate):
            for _, call in _calls(clause, mode, language):
                if call.predicate in defined - {each.predicate for each in modes}:
                    modes.append(
                        Mode(call.predicate, call.marks.replace(CONSTANT, INPUT), call.types)
                    )
    unreached = {p: Mode(p, INPUT * p.arity, (UNDECLARED_TYPE,) * p.arity) for p in defined}
    return unreached | {mode.predicate: mode for mode in modes}


def undeclared_modes(program: Program, language: Language) -> dict[Predicate, list[Mode]]:
    """For the literals of the target's own clauses."""
    found: dict[Predicate, list[Mode]] = {}
    for clause in program.clauses:
        for literal, mode in _calls(clause, language.head, language):
            if literal.predicate.name == "=":  # which works either way
                mode = Mode(mode.predicate, mode.marks.replace(INPUT, OUTPUT), mode.types)
            if literal.predicate not in language.modes and literal.predicate != language.target:
                own = Mode(mode.predicate, mode.marks, mode.types, negated=literal.negated)
                found.setdefault(literal.predicate, []).append(own)
    return found


def _calls(clause: Clause, head: Mode, language: Language) -> Iterator[tuple[Literal, Mode]]:
    """Each literal, with the mode in which it is called from left to right."""
    types: dict[Argument, str] = dict(zip(clause.head.args, head.types))
    for literal in clause.body:
        for known in _known_modes(literal.predicate, language)[:1]:
            types = dict(zip(literal.args, known.types)) | types
    bound = {arg for arg, mark in zip(clause.head.args, head.marks) if mark != OUTPUT}
    for literal in clause.body:
        marks = "".join(_mark(arg, bound) for arg in literal.args)
        kinds = tuple(types.get(arg, UNDECLARED_TYPE) for arg in literal.args)
        yield literal, Mode(literal.predicate, marks, kinds)
        if not literal.negated:
            bound.update(literal.args)


def _known_modes(predicate: Predicate, language: Language) -> list[Mode]:
    if predicate == language.target:
        return [language.head]
    return [mode_of(predicate)] if predicate.definition else language.modes.get(predicate, [])


def _mark(arg: Argument, bound: set[Argument]) -> str:
    if isinstance(arg, str):
        return CONSTANT
    return INPUT if arg in bound else OUTPUT
