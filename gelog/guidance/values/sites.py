"""The site of an edit: one function of a draft, some of its rows, and a bank grown on them."""

import itertools
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.bank import Bank, Leaf
from gelog.guidance.values.builders import builders
from gelog.guidance.values.deriving import Answers
from gelog.guidance.values.descents import accumulates, extra_columns, recursive_calls
from gelog.guidance.values.expressions import (
    TRUTH,
    Function,
    Invoke,
    invocations,
    renumbered,
    subexpressions,
)
from gelog.guidance.values.pieces import Pieces
from gelog.guidance.values.relevance import Relevance
from gelog.guidance.values.running import Row
from gelog.guidance.values.vocabulary import CALL_LEVEL, fits
from gelog.guidance.values.workspace import columns_of, evidence
from gelog.logic.sequences import items_of

REUSED_LEVEL = 1  # of what the draft or the library computes already, and of a part of a part
COMMON = 0.3  # of the rows, that must have such a part


class Effort(NamedTuple):
    """How far one edit looks. Each further edit of the same draft looks further."""

    work: float  # for its bank
    breadth: float  # from 1 up, by which all its short lists are longer

    def count(self, least: int) -> int:
        return int(least * self.breadth)


class Site:
    """`open` marks the rows that the edit is to mend."""

    bank: Bank

    def __init__(
        self, answers: Answers, rows: list[Row], open_rows: Flags, effort: Effort, random: Random
    ) -> None:
        self.answers, self.rows, self.effort, self.random = answers, rows, effort, random
        self.space, self.calls = answers.space, answers.space.calls
        self.draft, self.number = answers.draft, rows[0].function
        self.function, self.open = self.draft[self.number], open_rows
        self.library: list[Function] = []  # recursive functions, which its cases may call
        self.parts: list[Leaf] = []
        self.recursive_calls: dict[Invoke, int] = {}  # each with its level in the bank
        self.pieces: Pieces | None = None
        self._set_columns(columns_of(rows))

    def grow(self) -> Iterator[None]:
        """A bank without recursion."""
        calls, kind, began = self.calls, self.function.kind, self.calls.work
        vocabulary = self.space.vocabulary
        # Numbers can be computed from quite different ones, but text is mostly copied.
        astray = None if vocabulary.priors.numeric else Relevance(calls, kind, self.wanted).astray
        self.bank = Bank(vocabulary, self.inputs + self._reused(), astray)
        yield from self.bank.grow_for(self.effort.work / 2)
        yield from self._looked_ahead(began + 2 * self.effort.work)

    def grow_with_recursion(self) -> Iterator[None]:
        """A bank whose leaves include the parts of the inputs, and the likeliest recursive calls."""
        self._set_columns(np.concatenate([self.columns, extra_columns(self)], axis=1))
        self.parts = self.space.inverses.parts_of(self.inputs)
        arguments = Bank(self.space.vocabulary, self.inputs + self.parts)
        makers = [e for e in self.space.vocabulary.primitives if e.kind != TRUTH]
        if self.effort.breadth == 1:  # a first edit looks no further than one type
            makers = [e for e in makers if any(fits(e.kind, k) for k in self.function.input_kinds)]
        yield from arguments.grow_for(self.effort.work / 4, makers)
        # An accumulator's step may need a constant, and so may that of an input without parts.
        kinds = [
            e.kind for e in self.function.inputs if not self.parts or accumulates(self, e.place)
        ]
        steps = [each for each in self.space.vocabulary.primitives if each.kind in kinds]
        while steps and arguments.level <= CALL_LEVEL + 1:
            yield from arguments.grow(steps)
        calls = recursive_calls(self, arguments)
        self.recursive_calls = {
            e.expression: e.level for e in calls if isinstance(e.expression, Invoke)
        }
        yield
        deeper = [
            each._replace(level=REUSED_LEVEL)
            for each in self.space.inverses.parts_of(self.parts)
            if np.mean(each.values != MISSING) > COMMON
        ]
        leaves = self.inputs + self.parts + deeper + calls + self._reused()
        self.bank = Bank(self.space.vocabulary, leaves)
        yield from self.bank.grow_for(self.effort.work)
        yield from self._looked_ahead(self.calls.work + self.effort.work)

    def descents(self) -> dict[Invoke, int]:
        """The recursive calls that take an input apart."""
        parts = {each.expression for each in self.parts}
        return {
            call: level
            for call, level in self.recursive_calls.items()
            if call.function == self.number and parts & {*call.args}
        }

    def made(self, call: Invoke) -> Flags:
        """The rows on which the call's arguments all have values."""
        flags: Flags = np.all([self.wanted, *map(self.value, call.args)], axis=0)
        return flags

    def _set_columns(self, columns: Ids) -> None:
        """Those beyond the rows have no wanted answer, and weigh nothing."""
        rows, extra = self.rows, (0, columns.shape[1] - len(self.rows))
        self.columns, self.value = columns, self.space.runner.evaluator(columns, self.answers)
        self.inputs = [Leaf(*each) for each in zip(self.function.inputs, columns)]
        self.wanted: Ids = np.pad([row.wanted for row in rows], extra)
        self.positive: Flags = np.pad([row.positive for row in rows], extra)
        self.weights, self.open = np.pad(evidence(rows), extra), np.pad(self.open, extra)

    def _looked_ahead(self, until: float) -> Iterator[None]:
        """The bank's next levels, with only what could be the answer or a piece of it."""
        self.pieces = pieces = self._pieces()
        kinds, bank = [self.function.kind], self.bank
        if pieces and pieces.builders.item_kind is not None:
            kinds.append(pieces.builders.item_kind)

        def useful(row: int, values: Ids) -> Flags:
            equal: Flags = values == self.wanted[row]
            return pieces.occurs(row, values) if pieces else equal

        # With recursion the smallest rows are likely to be base cases, which say nothing of a step.
        rows = np.flatnonzero(self.positive)[len(self.rows) // 2 if self.recursive_calls else 0 :]
        for level in range(bank.level, bank.level + CALL_LEVEL + 1) if len(rows) else ():
            for _ in bank.look_ahead(level, kinds, rows, useful):
                if self.calls.work > until and level > CALL_LEVEL + 1:
                    return
                yield

    def _pieces(self) -> Pieces | None:
        """If the answers are sequences of one form that the vocabulary can put together."""
        wanted = list(filter(None, map(items_of, self.calls.texts(self.wanted[: len(self.rows)]))))
        alike = len(wanted) == len(self.rows) and len({each.form for each in wanted}) == 1
        if not alike or not any(each.items for each in wanted):
            return None
        own = builders(self.space.vocabulary, self.function.kind, wanted)
        return Pieces(self.bank, self.function.kind, wanted, own) if any(own[1:]) else None

    def _reused(self) -> list[Leaf]:
        """What the function's cases compute already, and the library on the inputs and their parts.

        The draft gains all of the library's functions, and an edit drops those that it leaves unused.
        """
        leaves, vocabulary = [], self.space.vocabulary
        sources = self.inputs + self.space.inverses.parts_of(self.inputs) if self.library else []
        own = subexpressions(*(each for case in self.function.cases for each in case.expressions))
        for each in dict.fromkeys(own):
            price = sum(map(vocabulary.price, subexpressions(each)))
            recursive = any(call.function <= self.number for call in invocations(each))
            if price > CALL_BITS and each.kind != TRUTH and not recursive:
                leaves.append(Leaf(each, self.value(each), REUSED_LEVEL, price))
        for function in self.library:
            number = len(self.draft)
            self.draft = self.answers.draft = self.draft + renumbered((function,), {0: number})
            fitting = [[e for e in sources if e.expression.kind == k] for k in function.input_kinds]
            for args in itertools.islice(itertools.product(*fitting), len(sources)):
                values = self.space.runner.answers(
                    (function,), 0, np.array([e.values for e in args])
                )
                call = Invoke(number, function.kind, tuple([each.expression for each in args]))
                price = self.space.price((function,)) / 2 + sum(each.price for each in args)
                leaves.append(Leaf(call, values, REUSED_LEVEL, price))
        return leaves
