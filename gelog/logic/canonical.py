"""Canonical forms. They are cache keys only: an individual keeps its own order and labels."""

from collections.abc import Container, Sequence

from gelog.logic.programs import Argument, Clause, Literal
from gelog.logic.terms import Variable


def components(
    body: Sequence[Literal], bound: Container[Argument] | Container[Variable]
) -> list[list[int]]:
    """The positions of the literals, in groups that share no variable but bound ones."""
    groups: list[tuple[set[Variable], list[int]]] = []
    for position, literal in enumerate(body):
        free = {a for a in literal.args if isinstance(a, int) and a not in bound}
        members = [position]
        for group in [g for g in groups if not free.isdisjoint(g[0])] if free else ():
            groups.remove(group)
            free |= group[0]
            members += group[1]
        groups.append((free, sorted(members)))
    return sorted(members for _, members in groups)


def canonical(clause: Clause) -> Clause:
    """One form for most clauses that differ only in literal order and variable labels."""
    labels: dict[Argument, Argument] = {}
    for variable in clause.head.variables:
        labels.setdefault(variable, len(labels))

    def rank(literal: Literal) -> tuple[object, ...]:
        args = [arg if isinstance(arg, str) else str(labels.get(arg, "_")) for arg in literal.args]
        return literal.predicate.name, literal.predicate.template, literal.negated, args

    left, body = list(dict.fromkeys(clause.body)), []
    while left:
        literal = min(left, key=rank)
        left.remove(literal)
        for variable in literal.variables:
            labels.setdefault(variable, len(labels))
        body.append(literal)
    return Clause(clause.head, tuple(body)).substitute(labels)
