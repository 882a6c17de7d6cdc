"""Prolog terms. A variable is an int, and a constant is its canonical Prolog text."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

Variable: TypeAlias = int
Constant: TypeAlias = str


class Compound(NamedTuple):
    """A Prolog term with a functor and arguments."""

    name: str
    args: tuple["Term", ...]


Term: TypeAlias = Variable | Constant | Compound

INFIX = frozenset(["=", "\\=", "==", "\\==", "<", ">", "=<", ">=", "=:=", "=\\=", "is"])
CONS = "'[|]'"
WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d*")  # as Prolog writes one
_BARE = re.compile(r"[a-z][a-zA-Z0-9_]*")
_ESCAPE = re.compile(
    r"\\(?:x(?P<hex>\w+)\\|(?P<unicode>u\w{4}|U\w{8})|(?P<octal>\d+)\\|(?P<letter>.))", re.S
)
_ESCAPES = {code: f"\\x{code:x}\\" for code in [*range(32), 127]} | {39: "\\'", 92: "\\\\"}


def atom(text: str) -> Constant:
    """Any text as a Prolog atom. All names and paths reach Prolog through this."""
    return text if _BARE.fullmatch(text) else f"'{text.translate(_ESCAPES)}'"


def string(text: str) -> Constant:
    """Any text as a Prolog string."""
    return '"' + text.translate(_ESCAPES).replace('"', '\\"') + '"'


def show(term: Term) -> str:
    match term:
        case int():
            return f"V{term}"
        case str():
            return term
        case Compound(name, (left, right)) if name in INFIX:
            return f"{_operand(left)} {name} {_operand(right)}"
        case Compound(name, (_, _)) if name == CONS:
            *items, tail = chain(term, CONS)
            return f"[{','.join(map(show, items))}{'' if tail == '[]' else '|' + show(tail)}]"
        case _:
            return f"{term.name}({', '.join(map(show, term.args))})"


def chain(term: Term, name: str) -> Iterator[Term]:
    """The parts of a right-nested term, such as a conjunction or a list."""
    while isinstance(term, Compound) and term.name == name and len(term.args) == 2:
        yield term.args[0]
        term = term.args[1]
    yield term


def as_compound(term: Term) -> Compound:
    return term if isinstance(term, Compound) else Compound(str(term), ())


def _operand(term: Term) -> str:
    return f"({show(term)})" if isinstance(term, Compound) and term.name in INFIX else show(term)


def unquote(term: Term) -> str:
    """The text of an atom or a string, as `atom` or `string` was given it."""
    text = show(term)
    return _ESCAPE.sub(_unescape, text[1:-1]) if text.startswith(("'", '"')) else text


def _unescape(match: re.Match[str]) -> str:
    if match["letter"]:
        return dict(zip("abtnvfr", "\a\b\t\n\v\f\r")).get(match["letter"], match["letter"])
    if match["octal"]:
        return chr(int(match["octal"], 8))
    return chr(int(match["hex"] or match["unicode"][1:], 16))
