"""Lists, strings and atoms as sequences, read from their canonical text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gelog.logic.terms import Constant

LIST, STRING, ATOM = "[", '"', "'"
_QUOTED = r"""'(?:\\x\w+\\|\\\d+\\|\\.|[^'\\])*'|"(?:\\x\w+\\|\\\d+\\|\\.|[^"\\])*\""""
_TOKEN = re.compile(_QUOTED + r"|[][(){},|]|[^][(){},|'\"]+", re.S)
_CHARACTER = re.compile(r"\\x\w+\\|\\\d+\\|\\u\w{4}|\\.|.", re.S)
_NUMBER = re.compile(r"-?\d")
_PUNCTUATION = frozenset("[](){},|")


class Items(NamedTuple):
    """A sequence: the texts of a list's members, or of the characters between quotes."""

    form: str
    items: tuple[str, ...]


def items_of(text: Constant) -> Items | None:
    """None for a number or a compound term."""
    if text.startswith(LIST):
        return _members(text)
    if not text or is_number(text) or len(_TOKEN.findall(text)) > 1:
        return None
    if text[0] in (STRING, ATOM):
        return Items(text[0], tuple(_CHARACTER.findall(text[1:-1])))
    return Items(ATOM, tuple(text))


def text_of(form: str, items: Sequence[str]) -> Constant:
    """An atom is always quoted here, though Prolog may write it bare."""
    return f"[{','.join(items)}]" if form == LIST else form + "".join(items) + form


def is_number(text: Constant) -> bool:
    return bool(_NUMBER.match(text))


def atoms_in(text: Constant) -> list[Constant]:
    """The numbers, atoms and strings in a term."""
    return [token for token in _TOKEN.findall(text) if token not in _PUNCTUATION]


def arguments_of(text: Constant) -> tuple[Constant, ...]:
    """The arguments of a compound term. Those of a list are its first item and the rest."""
    if text.startswith(LIST):
        found = _members(text)
        return (found.items[0], text_of(LIST, found.items[1:])) if found and found.items else ()
    tokens = _TOKEN.findall(text)
    found = _members("".join(tokens[1:])) if tokens[1:2] == ["("] else None
    return found.items if found else ()


def _members(text: Constant) -> Items | None:
    members, depth, member = [], 0, ""
    for token in _TOKEN.findall(text[1:-1]):
        if not depth and token == "|":
            return None
        if not depth and token == ",":
            members.append(member)
            member = ""
            continue
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        member += token
    return Items(LIST, (*members, member) if member else ())
