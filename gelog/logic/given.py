"""A program that the user gave to start from. A language allows it as it is, whatever the bias."""

import functools
from dataclasses import dataclass

from gelog.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.programs import Clause, Predicate, Program


@dataclass(frozen=True)
class Given:
    program: Program
    tabled: bool = False  # its target

    @functools.cached_property
    def clauses(self) -> frozenset[Clause]:
        return frozenset(self.program.clauses)

    @functools.cached_property
    def modes(self) -> dict[Predicate, list[Mode]]:
        """How its clauses call each predicate, so that they may still do so once they are changed."""
        found: dict[Predicate, list[Mode]] = {}
        for clause in self.program.clauses:
            bound = set(clause.head.variables)
            for literal in clause.body:
                inputs = () if literal.predicate.name == "=" else bound  # which works either way
                marks = "".join(
                    CONSTANT if isinstance(arg, str) else INPUT if arg in inputs else OUTPUT
                    for arg in literal.args
                )
                types = (ANY_TYPE,) * len(marks)
                mode = Mode(literal.predicate, marks, types, negated=literal.negated)
                found.setdefault(literal.predicate, []).append(mode)
                if not literal.negated:
                    bound.update(literal.variables)
        return found
