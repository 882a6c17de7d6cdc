"""Grows a bank level by level, and after each looks in it for what is wanted."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeAlias

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import function_costs as costs
from gelog.guidance.functions.bank import Bank, Sieve
from gelog.guidance.functions.choices import Choices
from gelog.guidance.functions.expressions import Choice, Expression
from gelog.guidance.functions.goals import Found, Goal, sequences_in
from gelog.guidance.functions.pieces import Pieces
from gelog.guidance.functions.roles import builders
from gelog.guidance.functions.vocabulary import CALL_LEVEL

Steps: TypeAlias = Iterator[Found | None]  # None is a chance to pause
FIRST_LOOK_AHEAD = 3  # the levels that an earlier one would reach are small anyway


class Solver(Protocol):
    """One way to get an answer out of a bank."""

    def sieve(self) -> list[Sieve]:
        """The values that it could use, for which the bank may look ahead."""

    def solutions(self) -> Iterator[Found]: ...


class Lookup:
    """An entry that has just the wanted values."""

    def __init__(self, bank: Bank, goal: Goal) -> None:
        self.bank, self.goal = bank, goal

    def sieve(self) -> list[Sieve]:
        return [{self.goal.kind: list(self.goal.values[:, None])}]

    def solutions(self) -> Iterator[Found]:
        self.bank.calls.work += costs.LOOKUP
        if (entry := self.bank.find(self.goal.kind, self.goal.values)) is not None:
            yield self.goal.met_by(Found(self.bank.prices[entry], self.bank.expression(entry)))


class Assembly(Lookup):
    """That, or else pieces that are joined, or else a conditional.

    If it is `lenient` it also offers what is right on most rows, since some labels may be wrong.
    """

    def __init__(self, bank: Bank, goal: Goal, *, lenient: bool = False) -> None:
        super().__init__(bank, goal)
        self.lenient, self.pieces = lenient, None
        if wanted := sequences_in(bank, goal.values):
            own = builders(bank.vocabulary, goal.kind, wanted)
            if own.joined or own.prefixed or own.suffixed or own.item_kind is not None:
                self.pieces = Pieces(bank, goal.kind, wanted, own)

    def sieve(self) -> list[Sieve]:
        return super().sieve() + (self.pieces.sieve() if self.pieces else [])

    def solutions(self) -> Iterator[Found]:
        exact = list(super().solutions())
        yield from exact
        if self.pieces and (found := self.pieces.best()):
            yield self.goal.met_by(found)
        if not exact:
            choices = Choices(self.bank, self.goal)
            if found := choices.best():
                yield Found(self.goal.price + found.price, self._in_branches(found.expression))
            if self.lenient and (found := choices.widest()):
                yield self.goal.met_by(found)

    def near_solutions(self) -> Steps:
        """Pieces that make all rows but one."""
        for row in range(self.bank.rows) if self.pieces and self.bank.rows > 3 else ():
            assert self.pieces
            found = self.pieces.best(spared=row)
            yield found and self.goal.met_by(found)

    def _in_branches(self, expression: Expression) -> Expression:
        """Finishes each branch by itself, so that the branches can be clauses."""
        if not isinstance(expression, Choice):
            return self.goal.finish(expression)
        then, otherwise = map(self._in_branches, (expression.then, expression.otherwise))
        return Choice(expression.test, then, otherwise, expression.opposite)


def solve_level(bank: Bank, solvers: Sequence[Solver], level: int) -> Steps:
    """Complete one level of the bank, and look one call further for the useful values."""
    size = bank.size
    yield from bank.grow(level)
    if bank.size > size or not level:
        for solver in solvers:
            yield from solver.solutions()
    size = bank.size
    if level >= FIRST_LOOK_AHEAD:
        yield from bank.look_ahead(level + CALL_LEVEL, _merged(solvers))
    if bank.size > size:
        for solver in solvers:
            yield from solver.solutions()


def _merged(solvers: Sequence[Solver]) -> Sieve:
    parts: dict[str, list[Sequence[Ids]]] = {}
    for sieve in (each for solver in solvers for each in solver.sieve()):
        for kind, rows in sieve.items():
            parts.setdefault(kind, []).append(rows)
    return {kind: [np.concatenate(row) for row in zip(*own)] for kind, own in parts.items()}
