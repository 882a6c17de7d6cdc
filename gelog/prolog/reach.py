"""Which shelved facts a proof could meet, found by following sets of values through its clauses."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from gelog.logic.helpers import own_clauses
from gelog.logic.programs import ORDERINGS, Clause, Literal, Predicate, is_member
from gelog.prolog.shelf import Hashes, Rows, Shelf, distinct, hashes_of

Values: TypeAlias = Hashes | None  # all that an argument may be, or None if it may be anything
COMPARISONS = {*ORDERINGS, "=", "\\=", "==", "\\==", "=:=", "=\\=", "@<", "@>", "@=<", "@>="}
MOST_CALLS, MOST_DEPTH = 10_000, 100  # past which following the rules costs more than it spares


class Reach:
    """Collects the facts that calls need. It may take too many, but never too few."""

    def __init__(
        self, shelves: Mapping[Predicate, Shelf], programs: Mapping[Predicate, Sequence[Clause]]
    ) -> None:
        self._shelves, self._programs = shelves, programs
        self.some: defaultdict[Predicate, list[Rows]] = defaultdict(list)
        self.whole: set[Predicate] = set()
        self._open: list[Predicate] = []  # the calls that are being followed
        self._recursive: set[Predicate] = set()
        self._calls = 0

    def call(self, predicate: Predicate, args: list[Values]) -> list[Values]:
        """Note what the call needs, and return what its arguments may be when it succeeds."""
        self._calls += 1
        if self._calls > MOST_CALLS or len(self._open) > MOST_DEPTH:
            self.whole.update(self._shelves)
            return args
        if predicate in self._programs:
            return self._call_rules(predicate, self._programs[predicate], args)
        if predicate.aggregate:
            head = Literal(predicate, tuple(range(predicate.arity)))
            self._follow(Clause(head, predicate.aggregate.body), [*args[:-1], None])
        elif predicate.definition:
            return self._call_rules(predicate, own_clauses(predicate), args)
        elif predicate in self._shelves:
            return self._call_facts(predicate, args)
        elif not _only_compares(predicate):
            self.whole.update(self._shelves)
        return args

    def _call_facts(self, predicate: Predicate, args: list[Values]) -> list[Values]:
        given = {position: each for position, each in enumerate(args) if each is not None}
        if not given:
            self.whole.add(predicate)
            return args
        rows = self._shelves[predicate].matching(given)
        self.some[predicate].append(rows)
        return [distinct(column) for column in self._shelves[predicate].hashes[rows].T]

    def _call_rules(
        self, predicate: Predicate, clauses: Sequence[Clause], args: list[Values]
    ) -> list[Values]:
        if predicate in self._recursive:
            return args
        if predicate in self._open:  # following it once with any values covers every depth
            self._recursive.add(predicate)
            for clause in clauses:
                self._follow(clause, [None] * len(args))
            return args
        self._open.append(predicate)
        answers = [self._follow(clause, args) for clause in clauses]
        self._open.pop()
        return [
            _union([each[place] for each in answers]) if given is None else given
            for place, given in enumerate(args)
        ]

    def _follow(self, clause: Clause, args: list[Values]) -> list[Values]:
        known = {term: each for term, each in zip(clause.head.args, args) if each is not None}

        def values_in(literal: Literal) -> list[Values]:
            return [known.get(a) if isinstance(a, int) else hashes_of(a) for a in literal.args]

        for literal in clause.body:
            found = self.call(literal.predicate, values_in(literal))
            if not literal.negated:
                known |= {term: each for term, each in zip(literal.args, found) if each is not None}
        return values_in(clause.head)


def _only_compares(predicate: Predicate) -> bool:
    """Any other predicate of Prolog's, or any goal in a template, might call the facts."""
    return predicate.name in COMPARISONS or is_member(predicate)


def _union(sets: list[Values]) -> Values:
    known = [each for each in sets if each is not None]
    return distinct(np.concatenate(known)) if known and len(known) == len(sets) else None
