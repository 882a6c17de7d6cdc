"""A bias from Popper's bias.pl, which is an answer-set program."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import clingo

from gelog.errors import GelogError, suggestion
from gelog.logic.modes import ANY_TYPE, INPUT, OUTPUT, Mode
from gelog.logic.programs import Predicate
from gelog.logic.terms import atom
from gelog.task.task import Bias

MAX_ARITY = 64
MAX_RULES = 200_000
KNOWN = (
    *("head_pred", "body_pred", "type", "direction"),
    *("max_vars", "max_body", "max_clauses", "enable_recursion", "enable_pi"),
)
_COMMENT = re.compile(r"%\*.*?\*%|%[^\n]*", re.S)
_CONSTRAINT = re.compile(r"(?:\A|(?<=\.))\s*:-(.*?)\.(?=\s|\Z)", re.S)
_ONE_OF_TYPE = re.compile(
    r"clause\((\w+)\),#count\{(\w+):(?:clause_var\(\1,\2\),)?var_type\(\1,\2,([a-z]\w*)\)\}!=1"
)
# A bias is data: it may not run scripts or pull in other files.
_ACTIVE = re.compile(r"#\s*(script|include)")
Facts = dict[str, list[list[clingo.Symbol]]]


def read_popper_bias(path: Path, text: str) -> Bias:
    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    facts, bias = _ground(path, code), Bias(free_facts=True, lenient=True)
    types, directions = (
        {(_name(args[0]), len(_items(args[1]))): _items(args[1]) for args in facts[key]}
        for key in ("type/2", "direction/2")
    )

    def modes(key: str) -> list[Mode]:
        found = []
        for name, arity in facts[key]:
            predicate = Predicate(_name(name), _number(path, key, arity, 0, MAX_ARITY))
            signature = predicate.name, predicate.arity
            if signature not in directions:
                bias.undirected.add(predicate)
            words = directions.get(signature, ["in"] * predicate.arity)
            if not set(words) <= {"in", "out"}:
                raise GelogError(f"{path}: the directions of {predicate} must be in or out.")
            marks = "".join(INPUT if word == "in" else OUTPUT for word in words)
            kinds = tuple(types.get(signature, [ANY_TYPE] * predicate.arity))
            found.append(Mode(predicate, marks, kinds))
            line = re.search(rf"_pred\(\s*{re.escape(str(name))}\s*,", code)
            bias.places[predicate] = f"{path}:{_line(code, line)}" if line else str(path)
        return found

    bias.heads = modes("head_pred/2")
    targets = [head.predicate for head in bias.heads]
    bias.body = [mode for mode in modes("body_pred/2") if mode.predicate not in targets]
    for head in bias.heads if facts["enable_recursion/0"] else ():
        bias.body.append(head)
        if head.predicate in bias.undirected and len(head.marks) > 1:  # it may be a function
            bias.body.append(Mode(head.predicate, head.marks[:-1] + OUTPUT, head.types))
    for name in sorted(
        {key.partition("/")[0] for key, found in facts.items() if found} - set(KNOWN)
    ):
        if hint := suggestion(name, KNOWN, closeness=0.8):
            bias.notes.append(f"{path}: {name} is not a declaration.{hint}")
    bias.undirected -= set(targets)
    constraints = ["".join(body.split()) for body in _CONSTRAINT.findall(code)]
    unique = [match[3] for match in map(_ONE_OF_TYPE.fullmatch, constraints) if match]
    if len(unique) < len(constraints):
        bias.ignored.append(f"{len(constraints) - len(unique)} answer-set constraints")
    if facts["enable_pi/0"]:
        bias.notes.append("The bias asks for invented predicates; gelog runs without them.")
    names = {"max_vars": "max_vars", "max_body": "max_body", "max_clauses": "max_recursive_clauses"}
    stated: dict[str, Any] = {
        limit: _number(path, key, args[0], 1, 10_000)
        for key, limit in names.items()
        for args in facts[f"{key}/1"]
    }
    bias.limits = replace(bias.limits, negation=False, unique_types=frozenset(unique), **stated)
    return bias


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


def _ground(path: Path, code: str) -> Facts:
    active = _ACTIVE.search(code) or re.search(r"[^\t\n\r -~]", code)
    if active:
        raise GelogError(f"{path}:{_line(code, active)}: a bias cannot hold {active[0]!r}.")
    messages: list[str] = []
    control = clingo.Control(["--warn=none"], logger=lambda _, text: messages.append(text))
    control.register_observer(_Bounded(path))  # type: ignore[arg-type]
    try:
        control.add("base", [], code)
        control.ground([("base", [])])
    except RuntimeError as error:
        first = " ".join((messages or [f"<block>:1:1: {error}"])[0].split())
        cause = re.sub(r"^<block>:(\d+)\S* (error: )?", r"\1: ", first)
        raise GelogError(f"{path}:{cause}. Popper's bias is an answer-set program.") from None
    facts: Facts = defaultdict(list)
    for symbol in sorted(each.symbol for each in control.symbolic_atoms if each.is_fact):
        arguments = symbol.arguments
        facts[f"{symbol.name}/{len(arguments)}"].append(list(arguments))
    return facts


def _line(code: str, match: re.Match[str]) -> int:
    return code.count("\n", 0, match.start()) + 1


def _name(symbol: clingo.Symbol) -> str:
    return atom(symbol.string if symbol.type == clingo.SymbolType.String else str(symbol))


def _items(symbol: clingo.Symbol) -> list[str]:
    is_tuple = symbol.type == clingo.SymbolType.Function and not symbol.name
    return [str(item) for item in (symbol.arguments if is_tuple else [symbol])]


def _number(path: Path, key: str, symbol: clingo.Symbol, low: int, high: int) -> int:
    if symbol.type != clingo.SymbolType.Number or not low <= symbol.number <= high:
        raise GelogError(f"{path}: {key} takes a whole number from {low} to {high}, not {symbol}.")
    return symbol.number
