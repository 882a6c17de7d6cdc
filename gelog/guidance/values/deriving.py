"""Semantic backpropagation: the examples of a draft's helpers and recursive calls.

The draft runs backward. A case applies to a row if it could give the wanted answer, whatever the
draft's own functions return. Undoing the calls above those tells what they must return.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.guidance.values.expressions import Call, Draft, Expression, Invoke, invocations
from gelog.guidance.values.inverses import RESULT
from gelog.guidance.values.running import Row
from gelog.guidance.values.workspace import Workspace, columns_of

CHARACTERS = 480  # in the inputs of the examples that it begins with
MAX_ROWS, MAX_CHARACTERS = 400, 40_000  # of what it derives


class Answers:
    """What a call of the draft's own functions returns: a row tells it, or else the draft does."""

    def __init__(
        self, space: Workspace, draft: Draft, rows: Sequence[Row], trusted: Mapping[int, float]
    ) -> None:
        """For each function, the draft is `trusted` on inputs below a size."""
        self.space, self.draft, self.trusted = space, draft, trusted
        self.known = {
            (row.function, row.args): row.wanted if row.positive else MISSING
            for row in reversed(rows)
            if row.wanted and (row.positive or space.output is None)
        }

    def __call__(self, function: int, columns: Ids) -> Ids:
        """Only the answers that are sure."""
        values, unsure = self.with_doubts(function, columns)
        return np.where(unsure, MISSING, values)

    def with_doubts(self, function: int, columns: Ids) -> tuple[Ids, Flags]:
        keys = [(function, args) for args in map(tuple, columns.T.tolist())]
        values = np.array([self.known.get(key, -1) for key in keys], np.intp)
        asked = (values < 0) & columns.all(axis=0)
        values[values < 0] = MISSING
        values[asked] = self.space.runner.answers(self.draft, function, columns[:, asked])
        unsure = self.space.calls.sizes(columns).sum(axis=0) >= self.trusted.get(function, np.inf)
        if not self.space.few_answers or not self.draft[function].cases:
            unsure |= values == MISSING
        return values, asked & unsure


class Derived(NamedTuple):
    rows: list[Row]  # without those that it began with
    stuck: list[Row]  # no case could give their answers
    confirmed: list[Row]  # an earlier row has the same inputs, and the same answer
    contradicted: list[Row]  # or another


class _Demand(NamedTuple):
    function: int
    columns: Ids
    wanted: Ids


def derive(space: Workspace, answers: Answers, examples: Sequence[Row]) -> Derived:
    """The rows that the smallest examples lead to, and those that they lead to in turn."""
    sizes = np.cumsum(space.calls.sizes(columns_of(examples)).sum(axis=0))
    wave = list(examples[: max(int(sizes.searchsorted(CHARACTERS)), 3)])
    seen, derived = {row[:2]: row for row in examples}, Derived([], [], [], [])
    most = min(MAX_ROWS, MAX_CHARACTERS / space.calls.typical)
    while wave and len(derived.rows) < most:
        found = []
        for function in sorted({row.function for row in wave}):
            own = [row for row in wave if row.function == function]
            found += _step(space, answers, own, derived.stuck)
        space.calls.work += costs.handling(len(found) + 10)
        wave = []
        for row in sorted(found, key=lambda each: not each.wanted):
            earlier = seen.setdefault(row[:2], row)
            if earlier is row:
                wave.append(row)
            elif row.wanted and earlier.wanted and row.positive and earlier.positive:
                (derived.confirmed if row == earlier else derived.contradicted).append(row)
        derived.rows.extend(wave)
    return derived


def _step(space: Workspace, answers: Answers, rows: list[Row], stuck: list[Row]) -> list[Row]:
    value = space.runner.evaluator(columns_of(rows), answers)
    wanted = np.array([row.wanted for row in rows])
    positive, waiting = np.array([row.positive for row in rows]), np.ones(len(rows), bool)
    found = []
    for case in answers.draft[rows[0].function].cases:
        demands: list[_Demand] = []
        applies = waiting.copy()
        for guard in case.guards:
            applies &= _undo(space, value, guard, np.zeros_like(wanted), demands)
            # A relation's guard that calls the draft is taken to hold, unless it is known to fail.
            if space.output is not None and invocations(guard):
                applies &= value(guard) != MISSING
        if case.value:
            # What a negative rules out passes only to a call that gives the whole answer.
            passed = wanted * (positive | isinstance(case.value, Invoke))
            applies &= _undo(space, value, case.value, passed, demands)
        for function, columns, own in demands:
            for n in (applies & columns.all(axis=0)).nonzero()[0].tolist():
                args = tuple(columns[:, n].tolist())
                found.append(Row(function, args, int(own[n]), rows[n].positive or not own[n]))
        waiting &= ~(applies & positive)
    stuck += [row for row, left in zip(rows, waiting) if left and row.positive and row.wanted]
    return found


def _undo(
    space: Workspace,
    value: Callable[[Expression], Ids],
    expression: Expression,
    wanted: Ids,
    demands: list[_Demand],
) -> Flags:
    """Where the expression could have the wanted value. It adds what that demands of the draft."""
    unknown, fitting = np.zeros_like(wanted), np.ones(len(wanted), bool)
    if not isinstance(expression, Call | Invoke) or not invocations(expression):
        own = value(expression)
        found: Flags = (own != MISSING) & ((own == wanted) | (wanted == MISSING))
        return found
    args = expression.args
    goals = [unknown] * len(args)
    if isinstance(expression, Invoke):
        demands.append(_Demand(expression.function, np.array(list(map(value, args))), wanted))
    elif wanted.any():
        inverses = space.inverses.of.get(expression.primitive, {})
        # Of the arguments that need the others' values, only one can be derived: the latest call.
        latest = [max([c.function for c in invocations(each)], default=-1) for each in args]
        for place, inverse in inverses.items():
            alone = inverse.sources == (RESULT,)
            if alone or place == len(args) - 1 - int(np.argmax(latest[::-1])):
                others = [unknown if alone or n == place else value(a) for n, a in enumerate(args)]
                goals[place] = inverse.undo(space.calls, wanted, others)
                asked = np.all([others[n] for n in inverse.sources if n != RESULT] + [wanted], 0)
                fitting &= (goals[place] != MISSING) | ~asked
    for arg, goal in zip(args, goals):
        fitting &= _undo(space, value, arg, goal, demands)
    return fitting
