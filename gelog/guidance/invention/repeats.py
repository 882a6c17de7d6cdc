"""Searches for a step that is repeated: so many times, or any multiple of so many.

One walk gives the examples that are at their goal after each number of moves. From those, every
power of the step and every closure of a power is read off without another call.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.fitness import costs
from gelog.fitness.measures import EXACT_BITS
from gelog.fitness.problem import Problem
from gelog.fitness.uncovered import Uncovered
from gelog.guidance.invention.folding import Folder
from gelog.guidance.invention.patterns import Pattern, programs_of
from gelog.guidance.invention.steps import Step, moves_of, starts_of, steps_of, tests_of
from gelog.guidance.invention.walks import Place, Walk, Walker, frontier_of, union
from gelog.logic.modes import compatible
from gelog.logic.programs import Literal, Program
from gelog.logic.terms import Variable

# These bound the time. The visits and probes are for an effort of 1, which takes about `WORK`.
WORK = 500_000
VISITS = 12_000  # of values in one walk; ten times as many for a step of one move
PROBES, PROBE_VISITS = 6, 1500  # positives that try a step, before all examples take it
ROUTES = 2  # positives whose own shortest route is tried on the others
BATCHES = (4, 16, 32)  # steps that are probed together: the first, the next, and from then on
MAX_POWER = 32  # moves
MAX_PERIOD = 12
MAX_MOVES = 2000
KEPT = 4  # patterns that are written out


class Repeats:
    """One search, on a sample of the examples in which all positives are still wanted."""

    def __init__(self, problem: Problem, examples: Ids, work: int) -> None:
        self.problem, self.language, self._work = problem, problem.language, work
        self.effort = effort = max(work // WORK, 1)
        self.walker, self.moves = Walker(problem), moves_of(problem.language)
        self._size = len(examples)
        self._positives = int(np.searchsorted(examples, problem.positives))
        self._values = [column[examples] for column in problem.fast.args]
        self._frontiers = list(map(frontier_of, self._values))
        self._probes = np.linspace(0, self._positives - 1, PROBES * effort).astype(np.intp)
        wanted = np.arange(self._size) < self._positives
        self._residual = Uncovered(wanted, self._positives, problem.length.literal_bits)
        limits = self.language.limits
        self._closures = self.language.recursive or (
            limits.invention and limits.recursive_invention
        )
        self._max_power = MAX_POWER if limits.invention else min(limits.max_body, MAX_POWER)

    def programs(self) -> list[Program]:
        """The worthiest for each of a few sets of examples. An exact one ends the search."""
        found, exact = dict[int, tuple[float, Pattern]](), (1 << self._positives) - 1
        for steps, work in ((self._steps(), self._work), (self._routes(), self._work / 2)):
            with self.problem.at_most(work):
                while exact not in found and (each := next(steps, None)):
                    for worth, covered, pattern in self._worthiest(*each):
                        better = worth > found.get(covered, (0,))[0]
                        if better and (covered != exact or self._written(pattern)):
                            found[covered] = worth, pattern
        ranked = sorted(found.values(), key=lambda pair: -pair[0])[:KEPT]
        return list(dict.fromkeys(each for _, own in ranked for each in self._written(own)))

    def _written(self, pattern: Pattern) -> list[Program]:
        """The ways of spelling it that keep to the bias's limits."""
        spelt = programs_of(pattern, self.language)
        return list(filter(None, map(Folder(self.problem).shortest, spelt)))

    def _steps(self) -> Iterator[tuple[Variable, Step]]:
        """Each input with each short step that is worth a walk, the simplest first."""
        language = self.language
        left = {
            start: steps_of(
                self.moves, language.head.types[start], choices=language.limits.invention
            )
            for start in starts_of(language)
        }
        for count in itertools.chain(BATCHES, itertools.repeat(BATCHES[-1])):
            batches = {start: list(itertools.islice(steps, count)) for start, steps in left.items()}
            if not any(batches.values()):
                break
            for start, steps in batches.items():
                yield from ((start, step) for step in self._probed(start, steps))

    def _probed(self, start: Variable, steps: list[Step]) -> list[Step]:
        """If there is an argument to reach, the steps by which a few positives reach it."""
        places = self._goals(start)
        if len(places) == 1:
            return steps
        first = frontier_of(self._values[start][self._probes])
        goals = [frontier_of(self._values[place][self._probes]) for place in places]
        walks = self.walker.walks(steps, first, self._max_power, PROBE_VISITS * self.effort)

        def arrived(walk: Walk) -> int:
            self.problem.charge(costs.walking(4 * len(walk.frontiers) * len(goals)))
            return max(union(walk.arrivals(each)[1:]).bit_count() for each in goals)

        def far(walk: Walk) -> bool:
            """A single move may take longer than a probe lasts."""
            return self._closures and len(walk.step) == len(walk.step[0]) == 1

        return [walk.step for walk in walks if far(walk) or arrived(walk) > 1]

    def _routes(self) -> Iterator[tuple[Variable, Step]]:
        """Chains that repeat nothing: the shortest by which some positives get to their goals."""
        kinds, tried = self.language.head.types, set[Step]()
        for start, example in itertools.product(starts_of(self.language), self._probes[:ROUTES]):
            ends = [Place(int(column[example]), kind) for column, kind in zip(self._values, kinds)]
            for goal in (place for place in self._goals(start) if place != start):
                limits = self._max_power, PROBE_VISITS * self.effort
                route = self.walker.route(self.moves, ends[start], ends[goal], *limits)
                if route and route not in tried:
                    tried.add(route)
                    yield start, route

    def _goals(self, start: Variable) -> list[Variable]:
        """The arguments of its type, itself among them."""
        kinds = self.language.head.types
        return [place for place, kind in enumerate(kinds) if compatible(kind, kinds[start])]

    def _worthiest(self, start: Variable, step: Step) -> Iterator[tuple[float, int, Pattern]]:
        simple = len(step) == 1
        max_moves = MAX_MOVES if self._closures and simple else self._max_power
        visits = VISITS * self.effort * (10 if simple and len(step[0]) == 1 else 1)
        (walk,) = self.walker.walks([step], self._frontiers[start], max_moves, visits)
        patterns, sets = list[Pattern](), list[int]()
        for goal, arrivals in self._arrivals(start, walk):
            for offset, period, covered in self._schedules(walk, arrivals):
                if covered and (offset or period):
                    patterns.append(Pattern(step, start, goal, offset, period, walk.cyclic))
                    sets.append(covered)
        self.problem.charge(costs.judging_patterns(len(sets)))
        n = np.array([(each >> self._positives).bit_count() for each in sets], np.intp)
        p = np.array([each.bit_count() for each in sets], np.intp) - n
        exact = np.where((p == self._positives) & (n == 0), EXACT_BITS, 0)
        cost = self._residual.literal_bits * np.array([each.size for each in patterns])
        worth = (self._residual.gain((p, n)) + exact - cost).round(6)
        # Prolog walks from each example alone. If that is dear, a weak pattern is not worth it.
        if walk.reach / self._size * self.problem.size > self._work:
            whole = self._residual.gain((np.array([self._positives]), np.array([0])))
            worth[worth < whole / 2] = 0
        for index in np.argsort(-worth, kind="stable")[:KEPT].tolist():
            yield float(worth[index]), sets[index], patterns[index]

    def _arrivals(
        self, start: Variable, walk: Walk
    ) -> Iterator[tuple[Variable | Literal, list[int]]]:
        """For each goal, the examples that are at it after each number of moves."""
        places, work = self._goals(start), costs.walking(sum(map(len, walk.frontiers)) // 4)
        for place in [each for each in places if each != start] or places:
            self.problem.charge(work)
            yield place, walk.arrivals(self._frontiers[place])
        if len(places) == 1:  # otherwise a test would leave an argument out
            values = dict.fromkeys(value for frontier in walk.frontiers for value in frontier)
            for test in tests_of(self.language, self.language.head.types[start]):
                self.problem.charge(work)
                everyone = (1 << self._size) - 1
                yield (
                    test,
                    walk.arrivals(dict.fromkeys(self.walker.passing(test, values), everyone)),
                )

    def _schedules(self, walk: Walk, arrivals: list[int]) -> Iterator[tuple[int, int, int]]:
        """Offsets and periods, each with the examples that arrive at one of its times."""
        yield from ((moves, 0, each) for moves, each in enumerate(arrivals[: self._max_power + 1]))
        # A proof along a walk that has no end would have none either.
        if self._closures and any(arrivals) and 2 * walk.unfinished.bit_count() <= self._size:
            length = len(walk.step)
            for period in range(length, min(MAX_PERIOD, len(arrivals) // 2) + 1, length):
                for offset in range(0, period + 1, length):
                    yield offset, period, union(arrivals[offset::period])
