"""Searches for a step that is repeated: so many times, or any multiple of so many.

One walk gives the examples that are at their goal after each number of moves. From those, every
power of the step and every closure of a power is read off without another call.
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import costs
from gelog.fitness.measures import EXACT_BITS
from gelog.fitness.problem import Problem
from gelog.fitness.uncovered import Uncovered
from gelog.guidance.bodies import Body, plain_head
from gelog.guidance.invention.defining import placeholder
from gelog.guidance.invention.steps import Step, moves_of, path, steps_of, tests_of
from gelog.guidance.invention.walks import Walk, Walker, frontier_of
from gelog.logic.helpers import helper, unaliased
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import Argument, Clause, Literal, Program
from gelog.logic.terms import Variable

# These bound the time. The first two hold for an effort of 1.
WORK = 400_000
VISITS = 12_000  # of values in one walk; ten times as many for a step of one move
MAX_POWER = 32  # moves
MAX_PERIOD = 12
MAX_MOVES = 2000
KEPT = 4  # patterns that are written out


class Pattern(NamedTuple):
    """From one of the head's arguments, `offset` moves and any multiple of `period` more."""

    step: Step
    start: Variable
    goal: Variable | Literal  # an argument to arrive at, or a test to pass
    offset: int
    period: int  # 0 if it is a plain power
    cyclic: bool

    @property
    def size(self) -> float:
        """About that of its program. Helpers spell a power in a logarithm of its length."""
        moves = self.offset + self.period
        choices = sum(2 * len(choice) for choice in self.step if len(choice) > 1)
        repeats = min(moves, len(self.step) + 3 * math.log2(moves / len(self.step) + 1))
        test = 1 if isinstance(self.goal, Literal) else 0
        return 1 + repeats + choices + test + (2 if self.period else 0)


def starts_of(language: Language) -> Iterator[tuple[Variable, Step]]:
    """Each input of the head with each step that it could take, the simplest steps first."""
    moves, head, choices = moves_of(language), language.head, language.limits.invention
    each = [
        zip(itertools.repeat(place), steps_of(moves, head.types[place], choices=choices))
        for place in head.positions(INPUT)
    ]
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*each)))


class Repeats:
    """One search, on a sample of the examples in which all positives are still wanted."""

    def __init__(self, problem: Problem, examples: Ids, effort: int) -> None:
        self.problem, self.language, self.effort = problem, problem.language, effort
        self.walker = Walker(problem)
        self._size = len(examples)
        self._positives = int(np.searchsorted(examples, problem.positives))
        self._frontiers = [frontier_of(column[examples]) for column in problem.fast.args]
        wanted = np.arange(self._size) < self._positives
        self._residual = Uncovered(wanted, self._positives, problem.length.literal_bits)
        limits = self.language.limits
        self._closures = self.language.recursive or (
            limits.invention and limits.recursive_invention
        )
        self._max_power = MAX_POWER if limits.invention else min(limits.max_body, MAX_POWER)

    def patterns(self) -> list[Pattern]:
        """The worthiest for each of a few sets of examples. An exact one ends the search."""
        until = self.problem.work + WORK * self.effort
        found: dict[int, tuple[float, Pattern]] = {}
        for start, step in starts_of(self.language):
            if self.problem.work >= until or (1 << self._positives) - 1 in found:
                break
            for worth, covered, pattern in self._worthiest(start, step):
                if worth > found.get(covered, (0,))[0]:
                    found[covered] = worth, pattern
        ranked = sorted(found.values(), key=lambda pair: -pair[0])
        return [pattern for _, pattern in ranked[:KEPT]]

    def _worthiest(self, start: Variable, step: Step) -> Iterator[tuple[float, int, Pattern]]:
        simple = len(step) == 1
        max_moves = MAX_MOVES if self._closures and simple else self._max_power
        visits = VISITS * self.effort * (10 if simple and len(step[0]) == 1 else 1)
        walk = self.walker.walk(step, self._frontiers[start], max_moves, visits)
        patterns, sets = list[Pattern](), list[int]()
        for goal, arrivals in self._arrivals(start, walk):
            for offset, period, covered in self._schedules(step, walk, arrivals):
                if covered and (offset or period):
                    patterns.append(Pattern(step, start, goal, offset, period, walk.cyclic))
                    sets.append(covered)
        self.problem.charge(costs.judging_patterns(len(sets)))
        n = np.array([(each >> self._positives).bit_count() for each in sets], np.intp)
        p = np.array([each.bit_count() for each in sets], np.intp) - n
        exact = np.where((p == self._positives) & (n == 0), EXACT_BITS, 0)
        cost = self._residual.literal_bits * np.array([each.size for each in patterns])
        worth = (self._residual.gain((p, n)) + exact - cost).round(6)
        for index in np.argsort(-worth, kind="stable")[:KEPT].tolist():
            yield float(worth[index]), sets[index], patterns[index]

    def _arrivals(
        self, start: Variable, walk: Walk
    ) -> Iterator[tuple[Variable | Literal, list[int]]]:
        """For each goal, the examples that are at it after each number of moves."""
        head, kind = self.language.head, self.language.head.types[start]
        places = [
            place
            for place, mark in enumerate(head.marks)
            if mark != CONSTANT and compatible(head.types[place], kind)
        ]
        visits = sum(map(len, walk.frontiers))
        for place in places:
            goals = self._frontiers[place]
            self.problem.charge(costs.walking(visits // 4))
            yield place, [_union(f[v] & goals[v] for v in f.keys() & goals) for f in walk.frontiers]
        if len(places) == 1:  # otherwise a test would leave an argument out
            values = dict.fromkeys(value for frontier in walk.frontiers for value in frontier)
            for test in tests_of(self.language, kind):
                passing = self.walker.passing(test, values)
                self.problem.charge(costs.walking(visits // 4))
                yield test, [_union(f[v] for v in f.keys() & passing) for f in walk.frontiers]

    def _schedules(
        self, step: Step, walk: Walk, arrivals: list[int]
    ) -> Iterator[tuple[int, int, int]]:
        """Offsets and periods, each with the examples that arrive at one of its times."""
        yield from ((moves, 0, each) for moves, each in enumerate(arrivals[: self._max_power + 1]))
        # A proof along a walk that has no end would have none either.
        if self._closures and any(arrivals) and 2 * walk.unfinished.bit_count() <= self._size:
            for period in range(len(step), min(MAX_PERIOD + 1, len(arrivals) // 2 + 1), len(step)):
                for offset in range(0, period + 1, len(step)):
                    yield offset, period, _union(arrivals[offset::period])


def programs_of(pattern: Pattern, language: Language) -> list[Program]:
    """Ways to write the pattern, with no regard for the limits on size."""
    head = plain_head(language)
    if not pattern.period:
        return [Program((Clause(head, _arrival(pattern, pattern.start, pattern.goal, head)),))]
    step, start, goal = pattern.step, pattern.start, pattern.goal
    # The helper takes its arguments in the order of the head, so that it can become the target.
    args: tuple[Variable, ...] = (start,) if isinstance(goal, Literal) else (start, goal)
    source = 1 if args[-1] < start else 0
    own = Literal(placeholder(len(args)), tuple(range(len(args))))
    base = Clause(own, _arrival(pattern, source, goal if len(args) == 1 else 1 - source, own))
    if not pattern.offset and len(args) == 2:
        base = Clause(Literal(own.predicate, (0, 0)))
    ahead = [source, *range(len(args), len(args) + pattern.period)]
    again = own.substitute({source: ahead[-1]})
    recursive = Clause(own, (*path(step, pattern.period, ahead), again))
    marks = "".join(INPUT if place == source else OUTPUT for place in range(len(args)))
    mode = Mode(own.predicate, marks, (language.head.types[start],) * len(args))
    facts = all(move.predicate in language.facts for choice in step for move in choice)
    closure = helper(mode, [base, recursive], tabled=facts or pattern.cyclic)
    program = Program((Clause(head, (Literal(closure, tuple(sorted(args))),)),))
    return list(dict.fromkeys([unaliased(program), program]))


def _arrival(pattern: Pattern, start: Variable, goal: Variable | Literal, head: Literal) -> Body:
    """The body that makes the pattern's first moves, and is then at its goal."""
    first = len(head.args)
    variables = [start, *range(first, first + pattern.offset)]
    if isinstance(goal, Literal):
        last: dict[Argument, Argument] = {0: variables[-1]}
        return (*path(pattern.step, pattern.offset, variables), goal.substitute(last))
    return path(pattern.step, pattern.offset, [*variables[:-1], goal])


def _union(sets: Iterator[int] | list[int]) -> int:
    return functools.reduce(operator.or_, sets, 0)
