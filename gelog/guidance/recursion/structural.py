"""Structural recursion: one base case and one step, over any way of taking the inputs apart.

Nothing says what a recursive call should give, so many steps are run side by side from the base
cases up, or with an accumulator from the top down. Most are ruled out by the first example.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.fitness import costs
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.clauses import ClauseBuilder
from gelog.guidance.functions.expressions import Call, Expression, Name, names_in
from gelog.guidance.functions.vocabulary import CALL_LEVEL
from gelog.guidance.recursion.effort import Effort, Function
from gelog.guidance.recursion.guards import Guards
from gelog.guidance.recursion.subgoals import NONE, Inputs, Step, Subgoals
from gelog.logic.helpers import helper, mode_of
from gelog.logic.programs import Clause, Predicate

# These bound the work. They are above what the tasks that were tried need.
ROWS = 6  # on which steps that compute the same are merged
STARTS = 8
GUARD_NODES = 40  # besides those at which the recursion ends
MAX_DESCENTS = 4  # with one call; there may be as many with two


class Shape(NamedTuple):
    """How a recursion runs, whatever it computes."""

    last: int  # the base case is this many steps above the last node
    accumulates: bool


class Candidates(NamedTuple):
    """Entries of a bank: the value of the base case, or the accumulator's first, and the step."""

    starts: Ids
    steps: Ids

    def take(self, which: Ids | Flags) -> "Candidates":
        return Candidates(self.starts[which], self.steps[which])


def descents(inputs: Inputs, depth: int) -> list[tuple[Step, ...]]:
    """The recursive calls that one clause may make: one, or two on the same inputs."""
    steps = inputs.steps(depth)
    pairs = [
        (one, other)
        for one, other in itertools.combinations(steps, 2)
        if list(map(bool, one)) == list(map(bool, other))
    ]
    return [*((each,) for each in steps[:MAX_DESCENTS]), *pairs[:MAX_DESCENTS]]


class Recursion:
    """The functions that one descent allows. `samples` are values like those that they should give.

    `more` has further expressions of the inputs, each a call of one part, for a step to use.
    """

    def __init__(
        self,
        effort: Effort,
        subgoals: Subgoals,
        kind: str,
        samples: Ids,
        more: Mapping[Name, Call] | None = None,
    ) -> None:
        self.effort, self.subgoals, self.kind = effort, subgoals, kind
        self.more = dict(more or {})
        self.results = [Name(f"result {n}", kind) for n in range(len(subgoals.steps))]
        self.ends: Flags = (subgoals.children == NONE).any(axis=0)
        self.named = subgoals.named(np.arange(len(self.ends)))
        for name, call in self.more.items():
            (part,) = names_in(call)
            self.named[name] = effort.calls.apply(call.primitive, [self.named[part]])
        inner = np.flatnonzero(~self.ends)
        rows = inner[np.argsort(-subgoals.heights[inner], kind="stable")[:ROWS]]
        given = {name: values[rows] for name, values in self.named.items()}
        for number, name in enumerate(self.results):
            given[name] = np.resize(np.roll(samples, number + 1), len(rows))
        # An input as a whole is seldom used beside its parts.
        levels = dict.fromkeys((*subgoals.inputs.names, *self.more), 1)
        self.bank, self._level = Bank(effort.vocabulary, given, levels), 0
        self._tried: set[int] = set()
        self._guards: dict[int, tuple[Guards, Ids]] = {}

    @property
    def shapes(self) -> list[Shape]:
        if len(self.results) > 1:
            return [Shape(0, False)]
        accumulator = [Shape(0, True)] if self.effort.language.limits.invention else []
        return [Shape(0, False), Shape(1, False), *accumulator]

    def candidates(self, calls: int) -> Candidates:
        """Those not offered before whose step makes about so many calls."""
        bank, level = self.bank, calls * CALL_LEVEL + 1
        while self._level < max(level, CALL_LEVEL):
            self._level += 1
            self.effort.spend(bank.grow(self._level))
        starts, steps = [], []
        for entry in bank.cheapest(bank.of_kind(self.kind)).tolist():
            used = set(names_in(bank.expression(entry)))
            if used.isdisjoint([*self.results, *self.more]):
                starts.append(entry)
            whole = used.issuperset(self.results) and (not self.more or used & set(self.more))
            if whole and bank.levels[entry] <= level and entry not in self._tried:
                steps.append(entry)
        self._tried.update(steps)
        self.effort.calls.work += costs.READING_EXPRESSION * bank.size
        pairs = np.array(list(itertools.product(steps, starts[:STARTS])), np.intp).reshape(-1, 2)
        return Candidates(pairs[:, 1], pairs[:, 0])

    def values(self, shape: Shape, candidates: Candidates, root: int) -> Ids:
        """What each candidate gives at a node."""
        bases, children = self._bases(shape), self.subgoals.children
        nodes = [root]
        for node in nodes:
            if self.ends[node] and not bases[node]:
                return np.zeros(len(candidates.steps), np.intp)
            if not bases[node]:
                nodes += [each for each in children[:, node].tolist() if each not in nodes[-50:]]
        if shape.accumulates:
            total = self._evaluate(candidates.starts, root, [])
            for node in nodes[:-1]:
                total = self._evaluate(candidates.steps, node, [total])
            return total
        known: dict[int, Ids] = {}
        for node in sorted(set(nodes), key=lambda each: (self.subgoals.heights[each], each)):
            if bases[node]:
                known[node] = self._evaluate(candidates.starts, node, [])
            else:
                results = [known[each] for each in children[:, node].tolist()]
                known[node] = self._evaluate(candidates.steps, node, results)
        return known[root]

    def helpers(
        self, shape: Shape, start: int, step: int, function: Function
    ) -> Iterator[Predicate]:
        """The candidate as a helper; and again with a guard, if its step could run on past zero."""
        bases = self._bases(shape)
        guards, nodes = self._guards_for(shape)
        endings = guards.cover(bases[nodes], ~bases[nodes])
        if not endings or (bases[nodes] & ~np.any([each.holds for each in endings], axis=0)).any():
            return
        options: list[tuple[Call, ...]] = [()]
        if (stop := self.subgoals.overshoots[nodes]).any():
            options += [each.tests for each in guards.cover(~stop & ~bases[nodes], stop)[:1]]
        for tests in options:
            cases = [each.tests for each in endings], tests
            first, later = self.bank.expression(start), self.bank.expression(step)
            yield self._helper(shape, first, later, cases, function)

    def _helper(
        self,
        shape: Shape,
        start: Expression,
        step: Expression,
        cases: tuple[list[tuple[Call, ...]], tuple[Call, ...]],
        function: Function,
    ) -> Predicate:
        """`cases` has the guards of the base cases, and that of the step."""
        inputs = self.subgoals.inputs
        meanings: dict[Name, Expression] = inputs.meanings | self.more
        calls = list(map(inputs.arguments, self.subgoals.steps))

        def clause(
            own: Function, names: list[Name], tests: tuple[Call, ...], value: Expression
        ) -> Clause:
            builder = ClauseBuilder(True, meanings)
            return builder.clause(own.mode.predicate, own.arguments(names), tests, value)

        if not shape.accumulates:
            meanings |= {name: function.call(args) for name, args in zip(self.results, calls)}
            clauses = [clause(function, inputs.names, tests, start) for tests in cases[0]]
            return helper(function.mode, [*clauses, clause(function, inputs.names, cases[1], step)])
        names = [*inputs.names, *self.results]
        loop = Function.of(names, self.kind)
        clauses = [clause(loop, names, tests, self.results[0]) for tests in cases[0]]
        clauses.append(clause(loop, names, cases[1], loop.call([*calls[0], step])))
        begun = Function(mode_of(helper(loop.mode, clauses))).call([*inputs.names, start])
        return helper(function.mode, [clause(function, inputs.names, (), begun)])

    def _bases(self, shape: Shape) -> Flags:
        if not shape.last:
            return self.ends
        bases: Flags = self.subgoals.heights == shape.last
        return bases

    def _guards_for(self, shape: Shape) -> tuple[Guards, Ids]:
        """The tests at the base cases and at some other nodes, with those nodes."""
        if shape.last not in self._guards:
            order = np.argsort(self.subgoals.heights, kind="stable")
            bases = self._bases(shape)[order]
            others = order[~bases]
            low, high = others[: GUARD_NODES // 2], others[GUARD_NODES // 2 :]
            some = [order[bases][: 2 * GUARD_NODES], low, high[:: 2 * len(high) // GUARD_NODES + 1]]
            nodes = np.concatenate(some)
            self._guards[shape.last] = Guards(self.effort, self.subgoals, nodes), nodes
        return self._guards[shape.last]

    def _evaluate(self, entries: Ids, node: int, results: list[Ids]) -> Ids:
        given = {name: np.full(len(entries), values[node]) for name, values in self.named.items()}
        given |= dict(zip(self.results, results or [np.zeros_like(entries)] * len(self.results)))
        self.effort.calls.work += costs.running_steps(len(given), len(entries))
        values = self.bank.evaluate(entries, given)
        self.effort.spend()
        return values
