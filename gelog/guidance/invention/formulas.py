"""Formulas with "some" and "none", before any of their parts has become a helper."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from gelog.guidance.bodies import Body
from gelog.guidance.conditions import Conditions
from gelog.logic.programs import Argument, Literal, variables_of
from gelog.logic.terms import Variable


class Test(NamedTuple):
    """One of a table's conditions."""

    conditions: Conditions
    number: int


class Some(NamedTuple):
    """Some answer of the generator meets all the parts; or, if negated, none does."""

    generator: Body
    parts: tuple["Formula", ...]
    outside: frozenset[Variable]  # all other variables are its own
    negated: bool


Formula: TypeAlias = Test | Some


class Group(NamedTuple):
    """Literals that must hold together, and groups that must then fail."""

    literals: Body
    negated: tuple["Group", ...] = ()
    determinate: frozenset[Literal] = frozenset()  # those that only fetch one value

    def everywhere(self) -> Body:
        """The literals at every depth, outermost first."""
        return self.literals + tuple(each for inner in self.negated for each in inner.everywhere())

    def branches(self) -> bool:
        """Whether it has several negations side by side, at any depth."""
        count = len(self.negated) + len([each for each in self.literals if each.negated])
        return count > 1 or any(inner.branches() for inner in self.negated)

    def substitute(self, changes: dict[Argument, Argument]) -> "Group":
        return Group(
            tuple(literal.substitute(changes) for literal in self.literals),
            tuple(inner.substitute(changes) for inner in self.negated),
            frozenset(literal.substitute(changes) for literal in self.determinate),
        )


def group_of(parts: Sequence[Formula], fresh: Iterator[Variable]) -> Group:
    """The conjunction of the parts, in which no two share a variable of their own."""
    return _joined([_group(part, fresh) for part in parts])


def placements(group: Group, head: frozenset[Variable]) -> Iterator[Group]:
    """The group; with determinate literals moved out if they reach the top; and with all moved out.

    That spares the inner groups literals and variables, and says the same if each has an answer.
    """
    yield group
    furthest = _hoisted(group, head, frozenset(group.everywhere()))
    if furthest != group:
        yield _hoisted(group, head, frozenset(furthest.literals))
        yield furthest


def _hoisted(group: Group, bound: frozenset[Variable], movable: frozenset[Literal]) -> Group:
    known = bound.union(variables_of(group.literals))
    parts = [Group(group.literals, (), group.determinate)]
    for each in group.negated:
        inner = _hoisted(each, known, movable)
        lifted, kept, own = list[Literal](), list[Literal](), set[Variable]()
        for literal in inner.literals:
            if literal in inner.determinate & movable and own.isdisjoint(literal.variables):
                lifted.append(literal)
            else:
                kept.append(literal)
                own |= set(literal.variables) - known - set(variables_of(lifted))
        rest = inner._replace(literals=tuple(kept))
        parts.append(Group(tuple(lifted), (rest,), frozenset(lifted)))
    return _joined(parts)


def _group(formula: Formula, fresh: Iterator[Variable]) -> Group:
    if isinstance(formula, Test):
        literals = formula.conditions.literals(formula.number)
        return Group(literals, (), frozenset(literals[:-1]))
    generator = Group(formula.generator, (), frozenset(formula.generator[:-1]))
    inner = _joined([generator, group_of(formula.parts, fresh)])
    own = [each for each in variables_of(inner.everywhere()) if each not in formula.outside]
    inner = inner.substitute(dict(zip(own, fresh)))
    return Group((), (inner,)) if formula.negated else inner


def _joined(groups: list[Group]) -> Group:
    return Group(
        tuple(dict.fromkeys(literal for group in groups for literal in group.literals)),
        tuple(inner for group in groups for inner in group.negated),
        frozenset(literal for group in groups for literal in group.determinate),
    )
