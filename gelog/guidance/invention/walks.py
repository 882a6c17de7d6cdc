"""Pushes the examples' values through a step, again and again, for all examples at once."""

import functools
import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.bindings import call, start
from gelog.coverage.oracle import Runaway, Solutions
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.invention.steps import Choice, Move, Step
from gelog.logic.modes import compatible
from gelog.logic.programs import Literal

Frontier: TypeAlias = dict[int, int]  # for each value, the examples that are at it, as bits
STALE = 8  # moves that reach nothing new, after which a walk is taken to go round in cycles


class Place(NamedTuple):
    value: int
    type: str


class Walk:
    """Where some examples are at the start, and after each move of a step that is repeated."""

    def __init__(self, step: Step, first: Frontier) -> None:
        self.step, self.frontiers, self.visits = step, [first], 0
        self._reached, self._stale = dict(first), 0

    @property
    def cyclic(self) -> bool:
        return self._stale >= STALE

    @property
    def reach(self) -> int:
        """The values that each example has reached, summed over the examples."""
        return sum(each.bit_count() for each in self._reached.values())

    @property
    def unfinished(self) -> int:
        """The examples that would go on to new values."""
        return 0 if self.cyclic else union(self.frontiers[-1].values())

    @property
    def next_moves(self) -> Choice:
        return self.step[(len(self.frontiers) - 1) % len(self.step)]

    def advance(self, successors: Mapping[Move, Mapping[int, list[int]]]) -> int:
        """Make one move, and return how many values it visited."""
        now, after, visits = self.frontiers[-1], Frontier(), 0
        for move in self.next_moves:
            own = successors[move]
            for value, examples in now.items():
                visits += 1 + len(own[value])
                for successor in own[value]:
                    after[successor] = after.get(successor, 0) | examples
        self._stale += 1
        for value, examples in after.items():
            if examples & ~self._reached.get(value, 0):
                self._reached[value], self._stale = self._reached.get(value, 0) | examples, 0
        self.frontiers.append(after)
        self.visits += visits
        return visits

    def arrivals(self, goals: Frontier) -> list[int]:
        """The examples that are at their goal, at each time."""
        return [union(at[v] & goals[v] for v in at.keys() & goals) for at in self.frontiers]


class Walker:
    """Remembers where each move leads from each value, and which tests each value passes."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._successors: dict[Move, dict[int, list[int]]] = {}
        self._passed: dict[Literal, dict[int, bool]] = {}

    def walks(
        self, steps: Sequence[Step], first: Frontier, max_moves: int, max_visits: int
    ) -> list[Walk]:
        """They advance together, so that Prolog is asked once for each move at each time."""
        going = walks = [Walk(step, first) for step in steps]
        for _ in range(max_moves):
            going = [w for w in going if w.frontiers[-1] and not w.cyclic and w.visits < max_visits]
            if not going:
                break
            wanted: dict[Move, Frontier] = {}
            for walk in going:
                for move in walk.next_moves:
                    wanted.setdefault(move, {}).update(walk.frontiers[-1])
            successors = {move: self.successors(move, values) for move, values in wanted.items()}
            self.problem.charge(sum(costs.walking(walk.advance(successors)) for walk in going))
        return walks

    def route(
        self, moves: Sequence[Move], start: Place, goal: Place, max_moves: int, max_visits: int
    ) -> Step | None:
        """The fewest moves from one value to another, by a breadth-first search."""
        routes: dict[Place, Step] = {start: ()}
        level = [start]
        for _ in range(max_moves):
            if not level or len(routes) > max_visits:
                break
            before, level = level, []
            for move in moves:
                sources = [place for place in before if compatible(place.type, move.source)]
                successors = self.successors(move, dict.fromkeys(each.value for each in sources))
                for source in sources:
                    self.problem.charge(costs.walking(len(successors[source.value])))
                    for place in (Place(each, move.target) for each in successors[source.value]):
                        if place.value == goal.value and compatible(place.type, goal.type):
                            return (*routes[source], (move,))
                        if place not in routes:
                            routes[place] = (*routes[source], (move,))
                            level.append(place)
        return None

    def successors(self, move: Move, values: Collection[int]) -> dict[int, list[int]]:
        """It has at least these values. A call that raises or does not end leads nowhere."""
        known = self._successors.setdefault(move, {})
        if new := [value for value in values if value not in known]:
            counts, starts, answers, _ = self._call(move.literal(0, 1), new)
            flat = answers[:, 0]
            for value, first, count in zip(new, starts.tolist(), counts.tolist()):
                known[value] = flat[first : first + count].tolist()
        return known

    def passing(self, test: Literal, values: Collection[int]) -> set[int]:
        known = self._passed.setdefault(test, {})
        if new := [value for value in values if value not in known]:
            known.update(zip(new, (self._call(test, new).counts > 0).tolist()))
        self.problem.charge(costs.walking(len(values) // 4))
        return {value for value in values if known[value]}

    def _call(self, literal: Literal, values: list[int]) -> Solutions:
        oracle = self.problem.oracle
        self.problem.charge(
            costs.new_values(len(values), oracle.kind(literal.predicate) == "facts")
        )
        try:
            return call(oracle, start({0: np.array(values, np.intp)}, len(values)), literal)
        except Runaway:  # a long walk can hand a sound predicate absurd inputs
            self.problem.charge(costs.runaway(oracle.limit))
            nothing = np.zeros(len(values), np.intp)
            return Solutions(nothing, nothing, np.empty((0, 1), np.intp))


def frontier_of(values: Ids) -> Frontier:
    """Example i is at the i-th value."""
    frontier = Frontier()
    for example, value in enumerate(values.tolist()):
        frontier[value] = frontier.get(value, 0) | 1 << example
    return frontier


def union(sets: Iterable[int]) -> int:
    return functools.reduce(operator.or_, sets, 0)
