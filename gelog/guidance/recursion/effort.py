"""One try at a recursive function: its examples, the calls that it makes, and its share of work."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness.priors import Priors
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import plain_head
from gelog.guidance.functions.calls import Calls
from gelog.guidance.functions.clauses import helper_mode
from gelog.guidance.functions.expressions import Call, Expression, Name, Primitive
from gelog.guidance.functions.vocabulary import Vocabulary
from gelog.guidance.recursion.values import short_and_varied
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Clause, Literal, Predicate, Program

EXAMPLES = 40
# The least share of the inputs that have one output. Noise gives a few of them a second.
FUNCTIONAL = 0.7
CALL_SHARE = 10  # a primitive gets one part in this of the inference limit
GROWTH = 4  # a value may be this many times as long as the longest example


class OutOfWork(Exception):
    """A try has used its share."""


class Function(NamedTuple):
    """A helper that is being written, under a placeholder."""

    mode: Mode

    @classmethod
    def of(cls, inputs: Iterable[Name], kind: str) -> "Function":
        return cls(helper_mode("function", list(inputs), kind))

    def call(self, args: Iterable[Expression]) -> Call:
        (output,) = self.mode.positions(OUTPUT)
        return Call(Primitive(self.mode, self.mode.positions(INPUT), output), tuple(args))

    def arguments(self, inputs: Iterable[Name]) -> list[Name | None]:
        """The head's, with None for the output."""
        names = iter(inputs)
        return [next(names) if mark == INPUT else None for mark in self.mode.marks]


class Effort:
    """It asks Prolog afresh, so its work is the same whatever ran before it."""

    def __init__(self, problem: Problem, mode: Mode, work: float) -> None:
        self.problem, self.language, self._allowed = problem, problem.language, work
        rows = problem.examples.args[short_and_varied(problem, EXAMPLES)].tolist()
        longest = GROWTH * max(sum(map(len, row)) for row in rows) + 100
        self.calls = Calls(problem.oracle.prolog, problem.oracle.limit // CALL_SHARE, longest)
        priors = Priors(problem.oracle, self.language, rows)
        self.vocabulary = Vocabulary(self.language, priors, self.calls)
        self.function = Function(
            Mode(Predicate("'$target'", len(mode.marks)), mode.marks, mode.types)
        )
        places, (output,) = mode.positions(INPUT), mode.positions(OUTPUT)
        self.names = [Name(f"input {place}", mode.types[place]) for place in places]
        self.kind = mode.types[output]
        values = np.array([self.calls.intern(row) for row in rows])
        self.given: Ids = values[:, places]  # of the shortest positives, the shortest first
        self.wanted: Ids = values[:, output]
        self.sizes = [sum(map(len, row)) for row in rows]
        self._charged = 0.0

    @property
    def is_functional(self) -> bool:
        pairs = {(tuple(row), each) for row, each in zip(self.given.tolist(), self.wanted.tolist())}
        return len({inputs for inputs, _ in pairs}) >= FUNCTIONAL * len(pairs)

    def spend(self, steps: Iterable[None] = (None,)) -> None:
        """Charge the work done so far, after each of the steps."""
        for _ in steps:
            self.problem.charge(self.calls.work - self._charged)
            self._charged = self.calls.work
            if self._charged > self._allowed:
                raise OutOfWork

    def program(self, helper: Predicate) -> Program:
        """The target as just a call of a helper that has its arguments."""
        head = plain_head(self.language)
        return Program((Clause(head, (Literal(helper, head.args),)),))
