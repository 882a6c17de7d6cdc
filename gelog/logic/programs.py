"""Programs, definitions, clauses and literals."""

import functools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from gelog.logic.histories import History
from gelog.logic.terms import Constant, Variable

Argument: TypeAlias = Variable | Constant


class Node(Struct, frozen=True, array_like=True, order=False, gc=False, cache_hash=True):
    """An immutable part of a program, which is shared between programs freely."""


class Predicate(Node, frozen=True):
    """What a literal calls. Literals are flat: any structure is in the `template`.

    The mode `+list = [-any|-list]` has three arguments and the template `{0} = [{1}|{2}]`.
    A helper carries its `definition`; a predicate of the kb has none.
    """

    name: str
    arity: int
    template: str = ""
    definition: "Definition | None" = None

    @property
    def aggregate(self) -> "Aggregate | None":
        return self.definition.aggregate if self.definition else None

    def __str__(self) -> str:
        return f"{self.name}/{self.arity}" if not self.template else self.name


class Literal(Node, frozen=True):
    """A call in a clause, or its head. A variable is a number, and a constant is Prolog text."""

    predicate: Predicate
    args: tuple[Argument, ...]
    negated: bool = False

    @property
    def variables(self) -> list[Variable]:
        return [arg for arg in self.args if isinstance(arg, int)]

    def substitute(self, changes: Mapping[Argument, Argument]) -> "Literal":
        return Literal(self.predicate, tuple([changes.get(a, a) for a in self.args]), self.negated)


class Clause(Node, frozen=True):
    """A rule: its head holds if the literals of its body do, called from left to right."""

    head: Literal
    body: tuple[Literal, ...] = ()

    @property
    def variables(self) -> list[Variable]:
        """Each variable once, in order of appearance."""
        return variables_of((self.head, *self.body))

    @property
    def recursive(self) -> bool:
        """Whether it calls its own predicate, directly or through helpers."""
        return self.head.predicate in _called_by(self)

    def substitute(self, changes: Mapping[Argument, Argument]) -> "Clause":
        body = tuple([literal.substitute(changes) for literal in self.body])
        return Clause(self.head.substitute(changes), body)

    def renumbered(self) -> "Clause":
        return self.substitute({old: new for new, old in enumerate(self.variables)})

    def without(self, index: int) -> "Clause":
        return Clause(self.head, self.body[:index] + self.body[index + 1 :])


class Signature(Node, frozen=True):
    """A helper's name, and the mode in which it is called."""

    name: str
    marks: str
    types: tuple[str, ...]
    label: str = ""  # a name to show, if it was given one


class Aggregate(Node, frozen=True):
    """A number that a reducer makes of all the solutions of a body. `logic.aggregates` makes these.

    Its inputs are the variables from 0 on, and the next variable is the result.
    """

    reducer: str  # count, sum, mean, min or max
    body: tuple[Literal, ...]
    value: Variable | None  # what is reduced; a count has none
    types: tuple[str, ...]  # of each variable
    decimals: int | None = (
        None  # values are rounded to so many, so that sums are exact in any order
    )
    history: History | None = None  # if set, this says what it is, and `body` just what it calls


class Definition(Node, frozen=True):
    """One helper, or several that call each other. `logic.helpers` makes these.

    The helpers that it calls lie inside it, so a program's definitions are stratified by their
    nesting. Within `clauses` its own helpers go by name alone; `clauses_of` has them in full.
    """

    signatures: tuple[Signature, ...]
    clauses: tuple[Clause, ...]
    tabled: bool = False
    aggregate: Aggregate | None = None  # if that is what its one clause computes

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        return tuple(Predicate(each.name, len(each.marks), "", self) for each in self.signatures)

    @property
    def recursive(self) -> bool:
        own = {each.name for each in self.signatures}
        return any(each.predicate.name in own for clause in self.clauses for each in clause.body)


class Program(Node, frozen=True):
    """The clauses for one target. Their literals bring along the helpers that they call."""

    clauses: tuple[Clause, ...] = ()

    @property
    def helpers(self) -> list[Predicate]:
        """Each once, in the order in which they are first called."""
        return helpers_in(self.clauses)

    @property
    def all_clauses(self) -> tuple[Clause, ...]:
        """The target's, and then those of each helper."""
        clauses = self.clauses
        for definition in definitions_in(self.clauses):
            clauses += clauses_of(definition)
        return clauses

    @property
    def learned_clauses(self) -> tuple[Clause, ...]:
        """Those that count for size. An aggregate is part of the language, as a column is."""
        return tuple([each for each in self.all_clauses if not each.head.predicate.aggregate])

    @property
    def literals(self) -> int:
        """Heads and body literals, the helpers' included."""
        return sum([1 + len(clause.body) for clause in self.learned_clauses])

    @property
    def recursive(self) -> bool:
        """Whether the target calls itself, directly or through helpers."""
        return any(clause.recursive for clause in self.clauses)

    @property
    def has_recursion(self) -> bool:
        """Whether the target or any helper is recursive, so that a proof might never end."""
        return self.recursive or any(each.recursive for each in definitions_in(self.clauses))

    def splice(self, index: int, *clauses: Clause) -> "Program":
        """This program with one clause replaced by any number of others."""
        return Program((*self.clauses[:index], *clauses, *self.clauses[index + 1 :]))


# An equality that `Language.arrange` removes by giving both sides one name.
SAME = Predicate("=", 2, "{0} = {1} ")
MEMBER = "memberchk"


def member_of(size: int) -> Predicate:
    """Tests whether its first argument is one of the `size` constants that follow it."""
    slots = ", ".join(f"{{{place}}}" for place in range(1, size + 1))
    return Predicate(MEMBER, size + 1, f"{MEMBER}({{0}}, [{slots}])")


def is_member(predicate: Predicate) -> bool:
    return predicate.name == MEMBER and predicate == member_of(predicate.arity - 1)


@functools.lru_cache(1 << 12)
def clauses_of(definition: Definition) -> tuple[Clause, ...]:
    """A definition's clauses, in which its own helpers carry the definition as any others do."""
    own = {each.name: each for each in definition.predicates}

    def full(literal: Literal) -> Literal:
        predicate = own.get(literal.predicate.name, literal.predicate)
        return Literal(predicate, literal.args, literal.negated)

    return tuple(Clause(full(c.head), tuple(map(full, c.body))) for c in definition.clauses)


def negates_itself(clauses: Iterable[Clause]) -> bool:
    """Such clauses are not tabled, so that a cycle in the data shows as a proof with no end."""
    return any(e.negated and e.predicate == c.head.predicate for c in clauses for e in c.body)


def called_by(clauses: Iterable[Clause]) -> set[Predicate]:
    """Every predicate that the clauses may call, in their bodies or through helpers."""
    return {predicate for clause in clauses for predicate in _called_by(clause)}


def background_of(clauses: Iterable[Clause]) -> set[Predicate]:
    """Those of `called_by` that are no helpers: the kb's, and targets."""
    return {predicate for predicate in called_by(clauses) if predicate.definition is None}


def helpers_in(clauses: Iterable[Clause]) -> list[Predicate]:
    return [helper for definition in definitions_in(clauses) for helper in definition.predicates]


def definitions_in(clauses: Iterable[Clause]) -> list[Definition]:
    return list({each: None for clause in clauses for each in _definitions_in(clause)})


@functools.lru_cache(1 << 14)
def _definitions_in(clause: Clause) -> tuple[Definition, ...]:
    found: list[Definition] = []
    for literal in clause.body:
        if definition := literal.predicate.definition:
            found += [definition, *definitions_in(definition.clauses)]
    return tuple(dict.fromkeys(found))


@functools.lru_cache(1 << 14)
def _called_by(clause: Clause) -> frozenset[Predicate]:
    inner = [each for definition in _definitions_in(clause) for each in clauses_of(definition)]
    return frozenset([literal.predicate for each in (clause, *inner) for literal in _calls(each)])


def _calls(clause: Clause) -> tuple[Literal, ...]:
    aggregate = clause.head.predicate.aggregate
    return aggregate.body if aggregate else clause.body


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
