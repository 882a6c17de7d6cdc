"""What a bias demands of a clause as a whole, beyond its modes and limits."""

import contextlib
from collections import Counter
from collections.abc import Callable, Collection
from typing import TypeAlias

from gelog.logic.programs import Clause, Literal, Predicate

Restriction: TypeAlias = Callable[[Clause], bool]  # whether the clause is allowed


def most_uses(limit: int, implied: Collection[Predicate]) -> Restriction:
    """Aleph's `language`: how often a predicate may occur, counting the head."""

    def allows(clause: Clause) -> bool:
        uses = Counter(each.predicate for each in (clause.head, *clause.body))
        return all(count <= limit for each, count in uses.items() if each not in implied)

    return allows


def most_new_variables(limit: int, implied: Collection[Predicate]) -> Restriction:
    """Aleph's `newvars`: how many variables may occur in the body alone."""

    def allows(clause: Clause) -> bool:
        head = Clause(clause.head, tuple(each for each in clause.body if each.predicate in implied))
        return len(clause.variables) - len(head.variables) <= limit

    return allows


def most_calls(limit: int, predicates: Collection[Predicate]) -> Restriction:
    """NumSynth's `max_numeric`."""
    return lambda clause: sum(each.predicate in predicates for each in clause.body) <= limit


def most_constants(limit: int, exempt: Collection[Predicate]) -> Restriction:
    """MagicPopper's `max_magic`."""

    def allows(clause: Clause) -> bool:
        counted = [each for each in clause.body if each.predicate not in exempt]
        return sum(len(each.args) - len(each.variables) for each in counted) <= limit

    return allows


def bounded(predicate: Predicate, position: int, low: float, high: float) -> Restriction:
    """NumSynth's `bounds`: the range of a number in one argument."""

    def within(literal: Literal) -> bool:
        if literal.predicate == predicate and isinstance(literal.args[position], str):
            with contextlib.suppress(ValueError):
                return low <= float(literal.args[position]) <= high
        return True

    return lambda clause: all(map(within, clause.body))
