"""Programs, clauses and literals."""

import functools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from gelog.logic.terms import Constant, Variable

Argument: TypeAlias = Variable | Constant


class Node(Struct, frozen=True, array_like=True, order=False, gc=False, cache_hash=True):
    """An immutable part of a program, which is shared between programs freely."""


class Predicate(Node, frozen=True):
    """What a literal calls. Literals are flat: any structure is in the `template`.

    The mode `+list = [-any|-list]` has three arguments and the template `{0} = [{1}|{2}]`.
    """

    name: str
    arity: int
    template: str = ""

    def __str__(self) -> str:
        return f"{self.name}/{self.arity}" if not self.template else self.name


class Literal(Node, frozen=True):
    predicate: Predicate
    args: tuple[Argument, ...]
    negated: bool = False

    @property
    def variables(self) -> list[Variable]:
        return [arg for arg in self.args if isinstance(arg, int)]

    def substitute(self, changes: Mapping[Argument, Argument]) -> "Literal":
        return Literal(self.predicate, tuple([changes.get(a, a) for a in self.args]), self.negated)


class Clause(Node, frozen=True):
    head: Literal
    body: tuple[Literal, ...] = ()

    @property
    def variables(self) -> list[Variable]:
        """Each variable once, in order of appearance."""
        return variables_of((self.head, *self.body))

    @property
    def recursive(self) -> bool:
        return any(literal.predicate == self.head.predicate for literal in self.body)

    def substitute(self, changes: Mapping[Argument, Argument]) -> "Clause":
        body = tuple([literal.substitute(changes) for literal in self.body])
        return Clause(self.head.substitute(changes), body)

    def renumbered(self) -> "Clause":
        return self.substitute({old: new for new, old in enumerate(self.variables)})

    def without(self, index: int) -> "Clause":
        return Clause(self.head, self.body[:index] + self.body[index + 1 :])


class Program(Node, frozen=True):
    clauses: tuple[Clause, ...] = ()

    @property
    def literals(self) -> int:
        """Heads and body literals."""
        return sum([1 + len(clause.body) for clause in self.clauses])

    @property
    def recursive(self) -> bool:
        return any(clause.recursive for clause in self.clauses)

    def splice(self, index: int, *clauses: Clause) -> "Program":
        """This program with one clause replaced by any number of others."""
        return Program((*self.clauses[:index], *clauses, *self.clauses[index + 1 :]))


# An equality that `Language.arrange` removes by giving both sides one name.
SAME = Predicate("=", 2, "{0} = {1} ")


def variables_of(literals: Iterable[Literal]) -> list[Variable]:
    return list({a: None for literal in literals for a in literal.args if isinstance(a, int)})


CONSTANT_SIZE = 2  # a constant is one of more choices than a literal is
THRESHOLD_SIZE = 3  # and a threshold one of more still
ORDERINGS = {">=": "ge", "=<": "le", ">": "gt", "<": "lt"}  # with their names in `operator`


def size_of(literals: Iterable[Literal]) -> int:
    """The choices that the literals spell out: one for each, and more for each constant."""
    return sum(map(_size, literals))


@functools.lru_cache(1 << 14)
def _size(literal: Literal) -> int:
    if literal.predicate == SAME:  # it ends up in the head
        return 0
    return 1 + constant_size(literal.predicate) * (len(literal.args) - len(literal.variables))


def constant_size(predicate: Predicate) -> int:
    return THRESHOLD_SIZE if predicate.name in ORDERINGS else CONSTANT_SIZE
