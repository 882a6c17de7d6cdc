"""Reads an answer-set program, as Popper's bias is: its facts, and the statements that it is made of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

import clingo

from gelog.errors import GelogError

MAX_RULES = 200_000
Facts: TypeAlias = dict[str, list[list[clingo.Symbol]]]  # the arguments, by `name/arity`

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_OUTSIDE_COMMENTS = re.compile(rf"{_STRING}|%\*|%[^\n]*")
_INSIDE_COMMENTS = re.compile(r"%\*|\*%|%[^\n]*")
_STATEMENT = re.compile(rf'(?=\S)(?:{_STRING}|\.\.|[^."])+(?:\.(?:\s*\[[^\]]*\])?)?')
_NAME = re.compile(r"(?<![\w#])_*[a-z][\w']*")
# A bias is data: it may not run scripts or pull in other files.
_FORBIDDEN = re.compile(r"#\s*(script|include)|[^\t\n\r -~]")
_DECLARED_NAME = re.compile(r"\w+\(\s*([^,()\"]+?)\s*,")


class Statement(NamedTuple):
    """One fact, rule or constraint of an answer-set program, and its line."""

    line: int
    head: str  # empty in a constraint
    body: str

    @property
    def name(self) -> str:
        """Of what it defines; a directive such as `#show` keeps its sign."""
        match = re.match(r"#\w+|:~", self.head) or _NAME.search(self.head)
        return match[0] if match else ""

    @property
    def uses(self) -> set[str]:
        return set(_NAME.findall(self.body))


class AnswerSetProgram:
    """A Popper bias file, read as the answer-set program that it is."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        code = "".join(self._without_comments(text))
        if found := _FORBIDDEN.search(code):
            line = code.count("\n", 0, found.start()) + 1
            raise GelogError(f"{path}:{line}: a bias cannot hold {found[0]!r}.")
        self.statements = list(_statements(code))
        self.facts: Facts = defaultdict(list)
        self.undecided: set[str] = set()  # names with atoms that only some answer sets hold
        control = self._ground(code)  # its atoms are valid only while it lives
        for each in control.symbolic_atoms:
            symbol = each.symbol
            if each.is_fact:
                self.facts[f"{symbol.name}/{len(symbol.arguments)}"].append(list(symbol.arguments))
            else:
                self.undecided.add(symbol.name)
        for rows in self.facts.values():
            rows.sort()

    def _without_comments(self, text: str) -> Iterator[str]:
        """Block comments nest, and within one a `%` still hides the rest of its line."""
        position, opened = 0, list[int]()
        while match := (_INSIDE_COMMENTS if opened else _OUTSIDE_COMMENTS).search(text, position):
            passed, position = text[position : match.start()], match.end()
            yield " " + "\n" * passed.count("\n") if opened else passed
            if match[0] == "%*":
                opened.append(position)
            elif match[0] == "*%":
                opened.pop()
            elif match[0].startswith('"'):
                yield match[0]
        if opened:
            line = text.count("\n", 0, opened[0]) + 1
            raise GelogError(f"{self.path}:{line}: this `%*` opens a comment that no `*%` closes.")
        yield text[position:]

    def _ground(self, code: str) -> clingo.Control:
        errors: list[str] = []

        def log(kind: clingo.MessageCode, text: str) -> None:
            # clingo drops a statement with an undefined operation, such as `leaf-form`, and goes on.
            if kind in (clingo.MessageCode.RuntimeError, clingo.MessageCode.OperationUndefined):
                errors.append(text)

        control = clingo.Control(["--warn=none", "--warn=operation-undefined"], logger=log)
        control.register_observer(_Bounded(self.path))  # type: ignore[arg-type]
        try:
            control.add("base", [], code)
            control.ground([("base", [])])
        except RuntimeError as error:
            raise self._error(errors[0] if errors else str(error)) from None
        for text in errors:
            if fault := self._bad_name(_line_and_cause(text)[0]):
                raise fault
        return control

    def _error(self, message: str) -> GelogError:
        line, cause = _line_and_cause(message)
        return self._bad_name(line) or GelogError(
            f"{self.path}:{line}: {cause}. Popper's bias is an answer-set program."
        )

    def _bad_name(self, line: int) -> GelogError | None:
        """The error, if a fact on this line names a predicate in a way that no bias can."""
        for statement in self.statements:
            match = _DECLARED_NAME.match(statement.head)
            if statement.line != line or statement.body or not match:
                continue
            name = match[1]
            if re.fullmatch(r"[A-Z]\w*", name):
                fault = "starts with a capital, so it is a variable"
            elif re.fullmatch(r"\w+(-\w+)+", name):
                fault = "has a hyphen, which is read as a minus sign"
            else:
                continue
            better = name.lower().replace("-", "_")
            return GelogError(
                f"{self.path}:{line}: the name {name} {fault}. Write {better} here and in the "
                "other files."
            )
        return None


def _line_and_cause(message: str) -> tuple[int, str]:
    """From one of clingo's messages."""
    match = re.match(r"<block>:(\d+)\S* (?:error: |info: )?(.*)", " ".join(message.split()))
    return (int(match[1]), match[2]) if match else (1, " ".join(message.split()))


def _statements(code: str) -> Iterator[Statement]:
    line, position = 1, 0
    for match in _STATEMENT.finditer(code):
        line += code.count("\n", position, match.start())
        position = match.start()
        head, _, body = match[0].removesuffix(".").partition(":-")
        yield Statement(line, head.strip(), body.strip())


class _Bounded:
    """Ends a grounding that might go on for ever."""

    def __init__(self, path: Path) -> None:
        self.path, self.rules = path, 0

    def rule(self, *_: object) -> None:
        self.rules += 1
        if self.rules > MAX_RULES:
            raise GelogError(
                f"{self.path}: this bias expands to over {MAX_RULES:,} facts and rules. "
                "Look for a huge range, or a rule that counts without end."
            )


def items(symbol: clingo.Symbol) -> list[clingo.Symbol]:
    """Those of a tuple. Anything else stands for a tuple of one."""
    is_tuple = symbol.type == clingo.SymbolType.Function and not symbol.name
    return list(symbol.arguments) if is_tuple else [symbol]


def text_of(symbol: clingo.Symbol) -> str:
    return symbol.string if symbol.type == clingo.SymbolType.String else str(symbol)


def number(path: Path, key: str, symbol: clingo.Symbol, low: int, high: int) -> int:
    if symbol.type != clingo.SymbolType.Number or not low <= symbol.number <= high:
        raise GelogError(f"{path}: {key} takes a whole number from {low} to {high}, not {symbol}.")
    return symbol.number
