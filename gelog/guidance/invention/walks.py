"""Pushes the examples' values through a step, again and again, for all examples at once."""

from collections.abc import Collection
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.bindings import call, start
from gelog.coverage.oracle import Runaway, Solutions
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.invention.steps import Move, Step
from gelog.logic.programs import Literal

Frontier: TypeAlias = dict[int, int]  # for each value, the examples that are at it, as bits
STALE = 8  # moves that reach nothing new, after which a walk is taken to go round in cycles


class Walk(NamedTuple):
    frontiers: list[Frontier]  # at the start, and after each move
    unfinished: int  # the examples that would have gone on to new values
    cyclic: bool


class Walker:
    """Remembers where each move leads from each value, and which tests each value passes."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._successors: dict[Move, dict[int, list[int]]] = {}
        self._passed: dict[Literal, dict[int, bool]] = {}

    def walk(self, step: Step, first: Frontier, max_moves: int, max_visits: int) -> Walk:
        frontiers, reached, stale = [first], dict(first), 0
        while frontiers[-1] and stale < STALE and len(frontiers) <= max_moves and max_visits > 0:
            now, after = frontiers[-1], Frontier()
            for move in step[(len(frontiers) - 1) % len(step)]:
                successors, visits = self.successors(move, now), len(now)
                for value, examples in now.items():
                    visits += len(successors[value])
                    for successor in successors[value]:
                        after[successor] = after.get(successor, 0) | examples
                max_visits -= visits
                self.problem.charge(costs.walking(visits))
            stale += 1
            for value, examples in after.items():
                if examples & ~reached.get(value, 0):
                    reached[value], stale = reached.get(value, 0) | examples, 0
            frontiers.append(after)
        cyclic, unfinished = stale >= STALE, 0
        for examples in () if cyclic else frontiers[-1].values():
            unfinished |= examples
        return Walk(frontiers, unfinished, cyclic)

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
