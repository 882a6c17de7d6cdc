"""A bias from Popper's bias.pl, or from that of NOPI, MagicPopper or NumSynth, which extend it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gelog.errors import GelogError, suggestion
from gelog.logic.modes import ANY_TYPE, INPUT, OUTPUT, Mode
from gelog.logic.programs import Predicate
from gelog.logic.terms import atom
from gelog.task import magic
from gelog.task.answer_sets import AnswerSetProgram, Statement, items, number, text_of
from gelog.task.task import Bias

MAX_ARITY = 64
LIMITS = {"max_vars": "max_vars", "max_body": "max_body", "max_clauses": "max_recursive_clauses"}
# Early releases of Popper had modeh/2 and modeb/2, and gave one argument's type or direction a line.
HEADS, BODIES = ("head_pred/2", "modeh/2"), ("body_pred/2", "modeb/2")
OBEYED = (
    *(*HEADS, *BODIES, "type/2", "type/3", "direction/2", "direction/3"),
    *("max_vars/1", "max_body/1", "max_clauses/1", "enable_recursion/0", "enable_pi/0"),
    *("non_datalog/0", "allow_singletons/0"),  # gelog always allows such clauses
    *("enable_nepi/0", "neg_bk/1", *magic.OBEYED),
)
_NAMES = list(dict.fromkeys(key.partition("/")[0] for key in OBEYED))
_FOR_CLINGO = ("#const", "#defined", "#show")
_ONE_OF_TYPE = re.compile(
    r"(?:clause\((\w+)\),)?#count\{(\w+):(?:clause_var\(\w+,\2\),)?var_type\(\w+,\2,([a-z]\w*)\)\}!=1"
)


def read_popper_bias(path: Path, text: str, defined: Collection[str] = ()) -> Bias:
    """`defined` has the `name/arity` of the kb's predicates."""
    return _Reading(AnswerSetProgram(path, text)).read(defined)


class _Reading:
    def __init__(self, program: AnswerSetProgram) -> None:
        self.program, self.facts, self.path = program, program.facts, program.path
        self.bias = Bias(free_facts=True, lenient=True)
        self.types, self.directions = self._arguments("type"), self._arguments("direction")
        self.declared: set[Predicate] = set()
        self.lines: dict[str, int] = {}  # where each predicate is declared, if it is by name
        for statement in program.statements:
            if match := re.match(r"(?:\w+_pred|mode[hb])\(\s*(\w+)", statement.head):
                self.lines.setdefault(match[1], statement.line)

    def read(self, defined: Collection[str]) -> Bias:
        bias = self.bias
        bias.heads, bias.body = self._modes(HEADS), self._modes(BODIES)
        bias.undirected_heads = bias.undirected & {head.predicate for head in bias.heads}
        self._calls_to_targets()
        numerical = self._modes(["numerical_pred/2"])
        magic.add_constants(bias, self.program, numerical, defined)
        self._limits()
        bias.note_unused([*self._unused_statements(), *self._unused_arguments()])
        return bias

    def _arguments(self, key: str) -> dict[Predicate, list[str]]:
        """Each predicate's types, or its directions."""
        rows = [(name, list(map(str, items(each)))) for name, each in self.facts[f"{key}/2"]]
        singly = self.facts[f"{key}/3"]  # sorted, so by position
        for name in dict.fromkeys(row[0] for row in singly):
            rows.append((name, [str(value) for own, _, value in singly if own == name]))
        found: dict[Predicate, list[str]] = {}
        for name, values in rows:
            predicate = Predicate(atom(text_of(name)), len(values))
            if predicate in found:
                self.bias.notes.append(
                    f"{self.path}: {predicate} has more than one {key}. As in Popper, only one "
                    f"counts: ({','.join(values)})."
                )
            found[predicate] = values
        return found

    def _modes(self, keys: Collection[str]) -> list[Mode]:
        modes = []
        for key, (name, arity) in [(each, row) for each in keys for row in self.facts[each]]:
            predicate = Predicate(atom(text_of(name)), number(self.path, key, arity, 0, MAX_ARITY))
            if predicate not in self.directions:
                self.bias.undirected.add(predicate)
            words = self.directions.get(predicate, ["in"] * predicate.arity)
            if not set(words) <= {"in", "out"}:
                raise GelogError(f"{self.path}: the directions of {predicate} must be in or out.")
            marks = "".join(INPUT if word == "in" else OUTPUT for word in words)
            types = self.types.get(predicate, [ANY_TYPE] * predicate.arity)
            modes.append(Mode(predicate, marks, tuple(types)))
            line = self.lines.get(predicate.name)
            self.bias.places[predicate] = f"{self.path}:{line}" if line else str(self.path)
            self.declared.add(predicate)
        return modes

    def _calls_to_targets(self) -> None:
        """A target that is a `body_pred` serves the other targets. If there are none, it recurses."""
        bias = self.bias
        for head in bias.heads:
            target, offered = head.predicate, head in bias.body
            calls = [head]
            bias.undirected_heads |= bias.undirected & {target}
            if target in bias.undirected and len(head.marks) > 1:  # it may be a function
                calls.append(Mode(target, head.marks[:-1] + OUTPUT, head.types))
            if not offered or len(bias.heads) == 1:
                bias.undirected.discard(target)
            if self.facts["enable_recursion/0"] or (offered and len(bias.heads) == 1):
                bias.body = [mode for mode in bias.body if mode != head] + calls
                for other in bias.heads:
                    if other != head:
                        barred = calls[1:] if offered else calls
                        bias.barred.setdefault(other.predicate, set()).update(barred)
                if not self.facts["enable_recursion/0"]:
                    bias.notes.append(
                        f"{bias.places[target]}: the target {target} is a body_pred too, which "
                        "gelog takes for enable_recursion."
                    )
            elif offered:
                bias.barred.setdefault(target, set()).add(head)

    def _limits(self) -> None:
        facts, stated = self.facts, dict[str, Any]()
        for key, limit in LIMITS.items():
            values = [number(self.path, key, each, 1, 10_000) for (each,) in facts[f"{key}/1"]]
            if len(values) > 1:
                self.bias.notes.append(f"{self.path}: {key} is set twice. It is {values[-1]}.")
            if values:
                stated[limit] = values[-1]
        negatable = {atom(text_of(name)) for (names,) in facts["neg_bk/1"] for name in items(names)}
        if facts["enable_nepi/0"] and facts["enable_recursion/0"]:
            negatable.update(mode.predicate.name for mode in self.bias.heads)
        known = {mode.predicate.name for mode in (*self.bias.body, *self.bias.heads)}
        for name in sorted(negatable - known):
            hint = suggestion(name, known)
            self.bias.notes.append(
                f"{self.path}: neg_bk names {name}, which is no body_pred.{hint}"
            )
        self.bias.limits = replace(
            self.bias.limits,
            negation=False,
            negatable=frozenset(negatable),
            invention=bool(facts["enable_pi/0"] or facts["enable_nepi/0"]),
            negated_invention=bool(facts["enable_nepi/0"]),
            recursive_invention=bool(facts["enable_recursion/0"]),
            unique_types=frozenset(filter(None, map(_unique_type, self.program.statements))),
            **stated,
        )

    def _unused_statements(self) -> Iterator[str]:
        """All that is neither obeyed nor helps to derive what is."""
        statements, useful = self.program.statements, set(_NAMES)
        while more := {n for each in statements if each.name in useful for n in each.uses} - useful:
            useful |= more
        lines: dict[str, int] = {}
        for statement in statements:
            lines.setdefault(statement.name, statement.line)
            if not statement.head and not _unique_type(statement):
                yield f"the constraint at {self.path.name}:{statement.line}"
        odd = [key for key, rows in self.facts.items() if rows and key not in OBEYED]
        for name, line in lines.items():
            place = f"{self.path.name}:{line}"
            if name in _NAMES:
                yield from (f"{key} ({place})" for key in odd if key.startswith(f"{name}/"))
                if name in self.program.undecided:
                    yield f"the choice of {name} ({place})"
            elif name and name not in useful and name not in _FOR_CLINGO:
                if hint := suggestion(name, _NAMES, closeness=0.8):
                    self.bias.notes.append(
                        f"{self.path}:{line}: {name} is not a declaration.{hint}"
                    )
                else:
                    yield f"{name} ({place})"

    def _unused_arguments(self) -> Iterator[str]:
        if stray := [str(p) for p in self.types | self.directions if p not in self.declared]:
            names = " and ".join(stray)
            yield f"the types or directions of {names} (no head_pred or body_pred)"


def _unique_type(statement: Statement) -> str | None:
    """The type, if the statement demands just one variable of it in each clause."""
    match = None if statement.head else _ONE_OF_TYPE.fullmatch("".join(statement.body.split()))
    return match[3] if match else None
