"""Searches for formulas with "some", "none" and "all", nested, as sets of rows.

A generator turns each row of a table into several. A conjunction on those longer rows says of the
shorter ones that some answer meets it, which is an OR of bits, or that none does, which is the
complement. So it becomes one more condition on the outer table, and the same step nests.
"""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Floats, Ids, Words
from gelog.fitness import costs
from gelog.fitness.measures import EXACT_BITS
from gelog.fitness.problem import Problem
from gelog.fitness.uncovered import Uncovered
from gelog.guidance.assignments import Column
from gelog.guidance.bitsets import RowBits
from gelog.guidance.bodies import Body, body_size, definition_size
from gelog.guidance.conditions import Condition
from gelog.guidance.invention.formulas import Some, Test
from gelog.guidance.invention.options import Aim, Options, Room, best, joined, smallest
from gelog.guidance.invention.tables import Table
from gelog.logic.modes import Mode
from gelog.logic.programs import variables_of

HELPER_SIZE = 2  # its head, and the call of it
# These hold for an effort of 1. Chosen on the tasks of benchmarks/invention.py and nopi.py.
WORK = 1_000_000
GENERATORS = 5  # for one table
DEPTH = 2  # of generators within each other
WIDTH = 24  # of the beams
INNER = 300  # conjunctions of each length for an inner table, where labels say little
OUTER = 40  # conjunctions for each sign that a generator gives the head's table
CHECKS = 300  # against the limits, to find those
COPIES = 6  # of those with one coverage, since the bias's limits may rule out the shortest


class Quantifiers:
    """One search, on a sample of the examples in which all positives are still wanted."""

    def __init__(
        self, problem: Problem, modes: Sequence[Mode], examples: Ids, room: Room, effort: int
    ) -> None:
        self.problem, self.room, self.effort = problem, room, effort
        self.table = Table.of_head(problem, modes, examples)
        self.row_bits = RowBits(np.arange(len(examples)), self.table.positives)
        self._aims = _aims(self.table.positives, self.table.rows, problem.length.literal_bits)

    def bodies(self) -> Options:
        """Conjunctions on the head's variables that have some gain, the worthiest first."""
        until = self.problem.work + WORK * self.effort
        options = self._options(self.table, self.row_bits, until).distinct(4 * COPIES)
        aim = self._aims[False]
        found = best(self.problem, self.row_bits, options, self.room, aim, WIDTH * self.effort)
        gain = aim.gain(*self.row_bits.layout.counts(found.rows))
        return found.take(np.flatnonzero((gain > 0) & (found.sizes > 0)))

    def _options(self, table: Table, row_bits: RowBits, until: int) -> Options:
        """All that may be said of a table's rows, the smallest first."""
        problem = self.problem
        several = [self._tests(table, row_bits)]
        if table.depth < DEPTH + (self.effort > 1):
            # With no generator, "none" is the negation of a conjunction on the same rows.
            same = RowBits(np.arange(table.rows), table.positives)
            several.append(self._quantified(table, row_bits, (), same, self._tests(table, same)))
            extensions = table.extensions() if problem.work < until else iter(())
            for generator, parents, inner in itertools.islice(extensions, GENERATORS * self.effort):
                inner_bits = RowBits(parents, table.positives)
                options = self._options(inner, inner_bits, (problem.work + until) // 2)
                several.append(self._quantified(table, row_bits, generator, inner_bits, options))
                if problem.work >= until:
                    break
        options = joined(several)
        problem.charge(costs.conjunctions(len(options.parts), options.rows.nbytes))
        useful = options.rows.any(axis=1) & (options.rows != row_bits.everything).any(axis=1)
        useful &= (options.sizes <= self.room.size) & (options.helpers <= self.room.helpers)
        options = options.take(np.flatnonzero(useful)).smallest_first()
        return options.distinct() if table.depth else options

    def _tests(self, table: Table, row_bits: RowBits) -> Options:
        """The table's conditions, and a negated helper for each that is not negated already."""
        conditions = table.conditions
        count = len(conditions.conditions)
        rows = row_bits.pack(table.holds())
        self.problem.charge(costs.packing(count, table.rows))
        parts = [(Test(conditions, number),) for number in range(count)]
        definitions = (each.mode.predicate.definition for each in conditions.conditions)
        defined = [definition_size(d) if d and not d.aggregate else 0 for d in definitions]
        sizes = conditions.sizes + np.array(defined, np.intp)
        variables = np.array(list(map(_new_variables, conditions.conditions)), np.intp)
        tests = Options(list(parts), rows, sizes, np.zeros(count, np.intp), variables)
        plain = tests.take([n for n in range(count) if not conditions.conditions[n].negated])
        negations = Options(
            [(Some((), each, table.variables, True),) for each in plain.parts],
            row_bits.everything & ~plain.rows,
            plain.sizes + HELPER_SIZE,
            plain.helpers + 1,
            plain.variables,
        )
        return joined([tests, negations]).smallest_first().distinct()

    def _quantified(
        self, table: Table, row_bits: RowBits, generator: Body, inner_bits: RowBits, inner: Options
    ) -> Options:
        """Conditions on a table's rows, from conjunctions on the generator's answers."""
        problem, size = self.problem, body_size(generator) - 1
        room = self.room._replace(size=self.room.size - size)
        if table.depth:
            if generator:
                inner = _varying(inner, inner_bits)
            found = smallest(problem, inner, room, INNER * self.effort)
            found = found.distinct(sets=inner_bits.covered(found.rows))
        several = []
        for negated in (True, False) if generator else (True,):
            if not table.depth:
                less = room._replace(size=room.size - HELPER_SIZE, helpers=room.helpers - 1)
                aim, width = self._aims[negated], WIDTH * self.effort
                found = best(problem, inner_bits, inner, less if negated else room, aim, width)
                formula = Some(generator, (), table.variables, negated)
                found = self._fitting(found, inner_bits.covered(found.rows), formula)
            some = np.zeros((len(found.parts), table.rows), bool)
            some[:, inner_bits.examples] = inner_bits.layout.unpack(inner_bits.covered(found.rows))
            problem.charge(costs.packing(*some.shape))
            several.append(
                Options(
                    [(Some(generator, each, table.variables, negated),) for each in found.parts],
                    row_bits.pack(~some if negated else some),
                    found.sizes + size + (HELPER_SIZE if negated else 0),
                    found.helpers + (1 if negated else 0),
                    found.variables + len(set(variables_of(generator)) - table.variables),
                )
            )
        return joined(several)

    def _fitting(self, found: Options, covered: Words, formula: Some) -> Options:
        """The first few that the bias could hold, as parts of the formula."""
        copies, chosen, checks = Counter[bytes](), list[int](), CHECKS * self.effort
        for index, key in enumerate(map(np.ndarray.tobytes, covered)):
            if len(chosen) >= OUTER * self.effort or not checks:
                break
            if copies[key] < COPIES:
                checks -= 1
                if self.room.fits((formula._replace(parts=found.parts[index]),)):
                    copies[key] += 1
                    chosen.append(index)
        return found.take(chosen)


def _new_variables(condition: Condition) -> int:
    fetched = [len(each.support) for each in condition.args if isinstance(each, Column)]
    return sum(fetched) + len([each for each in condition.args if each is None])


def _varying(options: Options, row_bits: RowBits) -> Options:
    """Those that tell apart two answers for one row. The others belong to the outer table."""
    both = row_bits.covered(options.rows) & row_bits.covered(row_bits.everything & ~options.rows)
    return options.take(np.flatnonzero(both.any(axis=1)))


def _aims(positives: int, examples: int, literal_bits: float) -> dict[bool, Aim]:
    """For a conjunction that is to hold, and for one that is to be negated."""
    negatives = examples - positives

    def gain(wanted: Ids, unwanted: Ids, total: int) -> Floats:
        residual = Uncovered(np.arange(examples) < total, total, literal_bits)
        exact = (wanted == total) & (unwanted == 0)
        return residual.gain((wanted, unwanted)) + np.where(exact, EXACT_BITS, 0)

    def negated_gain(p: Ids, n: Ids) -> Floats:
        """It may rule out some of the negatives, or leave some of the positives for a clause."""
        bits: Floats = np.maximum(
            gain(n, p, negatives), gain(positives - p, negatives - n, positives)
        )
        return bits

    return {
        False: Aim(lambda p, n: gain(p, n, positives), literal_bits, negatives=False),
        True: Aim(negated_gain, literal_bits, negatives=True),
    }
