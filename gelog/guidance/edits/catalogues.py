"""The formulas that are enumerated from the kb, with their truth on every tuple of values met.

A formula here is a chain: each step brings variables, and the next uses one of them. Choosing
among n steps costs log2 n bits, so a budget of b bits buys about 2^b formulas in any language.
A formula's truth depends only on the values of its variables, so it is found once for all places.
"""

import bisect
import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, Words, flags_at
from gelog.coverage.bindings import Bindings, TooLarge, join, solve, solve_one, start
from gelog.coverage.index import Numbering
from gelog.coverage.oracle import Oracle, Runaway
from gelog.fitness import costs
from gelog.guidance.edits.formulas import Choice, Conjunction, moved
from gelog.guidance.edits.steps import Step, Steps, Types
from gelog.logic.language import Language
from gelog.logic.programs import Predicate, size_of
from gelog.logic.terms import Variable

TEST_FIRST = 2  # more bits for a test that others follow, since growth finds most such pairs
KEY_FACTOR = 0x1E3779B97F4A7C15  # any large odd number serves to make one key of several columns
SIZE, LITERALS, VARIABLES, CLAUSES = range(4)  # the rows of `extents`
# These bound the memory of one extension.
MAX_JOIN = 1_000_000
CELLS = 1 << 24


class Chains(NamedTuple):
    """A step, followed by each formula of a smaller catalogue on some of the variables."""

    step: Step
    scope: tuple[Variable, ...]
    rest: "Catalogue"


class Extension(NamedTuple):
    """New rows of a catalogue, which wait for those of the smaller catalogues that they ask."""

    first: int
    tests: Flags  # a row for each test
    # For each chain whose step has answers: its place, their origins, and their rows in its rest.
    answers: list[tuple[int, Ids, Ids]]


class Catalogues:
    """The catalogues of one language, by the types of their variables and their budget."""

    def __init__(
        self, oracle: Oracle, language: Language, steps: Steps, spend: Callable[[float], None]
    ) -> None:
        self.oracle, self.steps, self.spend = oracle, steps, spend
        self.limits = limits = language.limits
        self.negated_helpers = limits.invention and (limits.negation or limits.negated_invention)
        self.nbytes = 0
        self._asked = Counter[tuple[Predicate, int]]()
        self.waiting: dict[Catalogue, list[list[Ids]]] = {}  # the tuples that each has yet to try
        self.of = functools.cache(self._of)
        self._distinct = functools.cache(functools.partial(Catalogue, self))
        self.tests = functools.cache(self._tests)
        self.continuations = functools.cache(self._continuations)

    def extend(self) -> None:
        """Try the waiting tuples. The largest asks first, so that each catalogue is asked once."""
        extensions = []
        while self.waiting:
            catalogue = max(self.waiting, key=lambda each: each.depth)
            columns = [np.concatenate(each) for each in zip(*self.waiting.pop(catalogue))]
            extensions += [(catalogue, each) for each in catalogue.extensions(columns)]
        for catalogue, extension in reversed(extensions):
            catalogue.fill(extension)

    def charge(self, step: Step, bindings: Bindings) -> None:
        """Prolog is asked each question once, and few values allow only so many questions."""
        rows, asked = len(bindings.origins), 0
        if self.steps.asks_prolog(step):
            samples = [bindings.columns[v][:: rows // 500 + 1].tolist() for v in step.used]
            distinct = [len(set(each)) for each in samples]
            few = 2 * max(distinct) <= len(samples[0])
            key = step.literals[-1].predicate, len(step.used)
            asked = min(rows, max(math.prod(distinct) - self._asked[key], 0)) if few else rows
            self._asked[key] += asked if few else 0
        self.spend(costs.calling(len(step.literals), rows, asked))

    def _of(self, types: Types, budget: int) -> "Catalogue":
        """Budgets that buy the same formulas share a catalogue."""
        tests, chains = self.tests(types, budget), self._affordable(types, budget)
        self.spend(costs.listing_formulas(len(tests), len(self.continuations(types))))
        return self._distinct(types, tuple(tests), tuple(chains))

    def _affordable(self, types: Types, budget: int) -> Iterator[Chains]:
        for step, scope, price in self.continuations(types):
            if price <= budget:
                own, left = tuple([step.types[variable] for variable in scope]), budget - price
                if 2**left >= len(self.tests(own, left)) and (rest := self.of(own, left)).count:
                    yield Chains(step, scope, rest)

    def _tests(self, types: Types, budget: int) -> list[Step]:
        """The steps that use all the variables."""
        steps = self.steps.on(types, 2 ** min(max(budget - 2, 2), 5))
        return [step for step in steps if len(step.used) == len(types)]

    def _continuations(self, types: Types) -> list[tuple[Step, tuple[Variable, ...], int]]:
        """Each step, with each set of variables that may be tested next, and its price in bits.

        Keeping old variables multiplies the tuples by the step's answers, so it costs more.
        """
        followed = [(step, own) for step, own in self._next_scopes(types) if own]
        odds = {False: 0.0, True: 0.0}
        for step, _ in followed:
            odds[bool(step.new)] += step.odds
        found = []
        for step, own in followed:
            choice = math.log2((odds[bool(step.new)] + 1) / step.odds)
            for scope in own:
                extra: float = TEST_FIRST
                if step.new:
                    extra = math.log2(step.answers) * (1 if min(scope) < len(types) else 0.5)
                    extra += len(scope) - 1 + self.negated_helpers
                found.append((step, scope, round(choice + extra)))
        return found

    def _next_scopes(self, types: Types) -> Iterator[tuple[Step, list[tuple[Variable, ...]]]]:
        for step in self.steps.on(types, 0):
            used = sorted(step.used)
            unused = [v for v in range(len(types)) if v not in used]
            if step.new:
                yield step, list(scopes(step.types, step.new, used, unused, self.steps.arity))
            else:
                own = list(scopes(types, used, [], unused, len(types)))
                yield step, [*own, tuple(unused)] if unused else own


def scopes(
    types: Types,
    new: Sequence[Variable],
    optional: Sequence[Variable],
    required: Sequence[Variable],
    most: int,
) -> Iterator[tuple[Variable, ...]]:
    """The sets of variables with all the required ones and a new one, each in order of type."""
    for count in range(1, most - len(required) + 1):
        for chosen in itertools.combinations([*new, *optional], count):
            if chosen[0] in new:
                yield tuple(sorted([*required, *chosen], key=lambda v: (types[v], v)))


class Catalogue:
    """The formulas within a budget that use each of some variables. Single steps are always in."""

    def __init__(
        self, shared: Catalogues, types: Types, tests: Sequence[Step], chains: Sequence[Chains]
    ) -> None:
        self._shared, self._width, self._tests, self._chains = shared, len(types), tests, chains
        self.depth: int = 1 + max((each.rest.depth for each in chains), default=0)
        parts = [np.array([self._extent(each) for each in self._tests], np.int16).reshape(-1, 4).T]
        for step, _, rest in self._chains:
            parts.append(rest.extents + np.array(self._extent(step), np.int16)[:, None])
        self._ends = list(itertools.accumulate(each.shape[1] for each in parts))
        if shared.negated_helpers:  # the negations of the chains follow them
            parts += [self._negated(each) for each in parts[1:]]
        self.extents: Words = np.concatenate(parts, axis=1)
        self.count = self.extents.shape[1]
        self.matrix: Words = np.zeros((0, -(-self.count // 64)), np.uint64)
        self._rows = Numbering()

    def entry(self, index: int) -> Conjunction:
        if index < len(self._tests):
            return (self._tests[index].goal(),)
        if index >= self._ends[-1]:
            return (Choice((self.entry(index - self._ends[-1] + len(self._tests)),), True),)
        place = bisect.bisect_right(self._ends, index) - 1
        step, scope, rest = self._chains[place]
        width = len(step.types) if step.new else self._width
        then = tuple([moved(each, scope, width) for each in rest.entry(index - self._ends[place])])
        return (step.goal(then),) if step.new else (step.goal(), *then)

    def rows_of(self, columns: Sequence[Ids]) -> Ids:
        """For each tuple of values its row of `matrix`, which has a bit for each formula.

        A new row is filled by the next `Catalogues.extend`.
        """
        keys = columns[0]
        for column in columns[1:]:
            keys = keys * KEY_FACTOR + column
        rows, new = self._rows.add(keys)
        if len(new):
            self._shared.waiting.setdefault(self, []).append([each[new] for each in columns])
        self._shared.spend(costs.looking_up(len(keys)))
        return rows

    def _extent(self, step: Step) -> tuple[int, int, int, int]:
        return size_of(step.literals), len(step.literals), len(step.types) - self._width, 0

    def _negated(self, extents: Words) -> Words:
        """A negated chain is a helper, or two if it is too long for one clause."""
        limits = self._shared.limits
        long = extents[LITERALS] > limits.max_body
        helpers = 1 + (long | (extents[VARIABLES] + self._width > limits.max_vars))
        rows = extents[SIZE] + 2 * helpers, 0 * helpers + 1, 0 * helpers, extents[CLAUSES] + helpers
        return np.array(rows, np.int16)

    def extensions(self, columns: list[Ids]) -> Iterator[Extension]:
        """For the tuples of its last rows."""
        count, step = len(columns[0]), CELLS // max(self.count, 64) + 1
        if len(self._rows) > len(self.matrix):
            more = np.zeros((max(count, len(self.matrix)), self.matrix.shape[1]), np.uint64)
            self.matrix = np.concatenate([self.matrix, more])
            self._shared.nbytes += more.nbytes + 16 * len(more)
        for done in range(0, count, step):
            own = {variable: column[done : done + step] for variable, column in enumerate(columns)}
            yield self._extension(len(self._rows) - count + done, start(own, len(own[0])))

    def fill(self, extension: Extension) -> None:
        count = extension.tests.shape[1]
        truth = np.zeros((count, self.matrix.shape[1] * 64), bool)
        truth[:, : len(self._tests)] = extension.tests.T
        for place, origins, rows in extension.answers:
            rest, starts = self._chains[place].rest, run_starts(origins)
            some = reduced(np.bitwise_or, rest.matrix.take(rows, axis=0), starts).view(np.uint8)
            block = np.unpackbits(some, axis=1, count=rest.count, bitorder="little")
            truth[origins[starts], self._ends[place] : self._ends[place + 1]] = block
        if self._shared.negated_helpers:
            truth[:, self._ends[-1] : self.count] = ~truth[:, self._ends[0] : self._ends[-1]]
        self.matrix[extension.first : extension.first + count] = packed(truth)
        self._shared.spend(costs.extending(len(extension.answers), truth.size))

    def _extension(self, first: int, bindings: Bindings) -> Extension:
        holds = functools.cache(lambda step: self._holds(step, bindings))
        tests = np.array([holds(step) for step in self._tests], bool)
        joined = {
            step: self._joined(step, bindings) if step.new else bindings.take(holds(step))
            for step in dict.fromkeys(each.step for each in self._chains)
        }
        answers = [
            (place, own.origins, rest.rows_of([own.columns[variable] for variable in scope]))
            for place, (step, scope, rest) in enumerate(self._chains)
            if len((own := joined[step]).origins)
        ]
        return Extension(first, tests.reshape(-1, len(bindings.origins)), answers)

    def _holds(self, step: Step, bindings: Bindings) -> Flags:
        count = len(bindings.origins)
        self._shared.charge(step, bindings)
        try:
            if len(step.literals) == 1:
                holds, doubt = solve_one(self._shared.oracle, step.literals[0], bindings)
            else:
                holds, doubt = solve(self._shared.oracle, step.literals, bindings.columns, count)
        except Runaway:  # a chain can hand a sound predicate absurd inputs, such as a huge count
            return flags_at(bindings.origins[:0], count)
        return holds & ~doubt

    def _joined(self, step: Step, bindings: Bindings) -> Bindings:
        self._shared.charge(step, bindings)
        try:
            for literal in step.literals:
                bindings = join(self._shared.oracle, bindings, literal, MAX_JOIN)[0]
        except (Runaway, TooLarge):
            return bindings.take(bindings.origins[:0])
        return bindings


def packed(truth: Flags) -> Words:
    """The flags of each row, which are a whole number of words."""
    return np.packbits(truth, axis=1, bitorder="little").view(np.uint64)


def run_starts(ascending: Ids) -> Ids:
    changes = np.ones(len(ascending), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=changes[1:])
    return changes.nonzero()[0]


def reduced(operation: np.ufunc, matrix: Words, starts: Ids) -> Words:
    """One row for each run of rows."""
    if len(starts) == len(matrix):
        return matrix
    result: Words = operation.reduceat(matrix, starts, axis=0)
    return result
