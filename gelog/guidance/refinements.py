"""A body's bindings on the examples, with every condition that could follow it."""

import functools

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.bindings import TooLarge, join, start
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.bitsets import RowBits, Unpacked
from gelog.guidance.bodies import Body
from gelog.guidance.conditions import MAX_COLUMN_COST, MAX_SUPPORT, UNBOUND, Conditions
from gelog.logic.language import Scope
from gelog.logic.modes import CONSTANT, INPUT
from gelog.logic.programs import SAME

# No trial of other values is on record for these.
DEEP_EFFORT = 5  # times the usual number of assignments
SHORT_PREFIX = 2  # literals
NEAR_LEVELS = 3  # of lookahead, after a longer prefix
SPARE_ROWS, ROWS_PER_EXAMPLE = 20_000, 12  # what a table of bindings may hold


class Refinements:
    """A prefix, the rows of its bindings, and the conditions that hold on some of those rows."""

    def __init__(self, prefix: Body, row_bits: RowBits, conditions: Conditions) -> None:
        self.prefix = prefix
        self.row_bits = row_bits
        self.conditions = conditions
        self.unpacked = Unpacked(conditions.matrix)

    @functools.cached_property
    def families(self) -> Ids:
        """A number for each condition, which those share that differ only in their constants."""
        numbers: dict[object, int] = {}
        tests = (
            (each.mode, each.negated, *[a.variable for a in each.args if isinstance(a, Column)])
            for each in self.conditions.conditions
        )
        return np.array([numbers.setdefault(test, len(numbers)) for test in tests], np.intp)


def max_rows(problem: Problem) -> int:
    return SPARE_ROWS + ROWS_PER_EXAMPLE * problem.size


def refinements_of(problem: Problem, prefix: Body, deep: bool = False) -> Refinements | None:
    """The refinements of a body in calling order; None if it has too many rows or none of use.

    With `deep`, lookahead follows determinate literals as far as a body may be long.
    """
    key = problem.fast, "refinements", prefix, deep
    cached: tuple[Refinements | None] | None = problem.oracle.cache.get(key)
    if cached is None:
        cached = (_build(problem, prefix, deep),)
        problem.oracle.cache.put(key, cached, _nbytes(problem, cached[0]))
    return cached[0]


def _nbytes(problem: Problem, refinements: Refinements | None) -> int:
    if refinements is None:
        return 0
    summed = problem.objective.signed or problem.weights is not None
    return refinements.conditions.nbytes + (refinements.unpacked.nbytes if summed else 0)


def _build(problem: Problem, prefix: Body, deep: bool) -> Refinements | None:
    language, oracle = problem.language, problem.oracle
    head = language.head
    types = {i: kind for i, kind in enumerate(head.types) if head.marks[i] != CONSTANT}
    scope = Scope(types, dict.fromkeys(head.positions(INPUT), 0))
    bindings = start(dict(enumerate(problem.fast.args)), problem.size)
    for literal in prefix:
        if literal.predicate == SAME:
            variable, other = literal.args
            wanted = (
                bindings.columns[other]
                if isinstance(other, int)
                else oracle.symbols.intern([other])
            )
            bindings = bindings.take(bindings.columns[int(variable)] == wanted)
            if variable in scope.depths and isinstance(other, int):
                scope.depths[other] = 0
            scope.types.pop(int(variable), None)
            continue
        language.enter(scope, literal)
        try:
            bindings = join(oracle, bindings, literal, max_rows(problem))[0]
        except TooLarge:
            return None
    positive = np.less(bindings.origins, problem.positives)
    if not (len(positive) if problem.objective.signed else positive.any()):
        return None
    row_bits = RowBits(bindings.origins, problem.positives)
    columns = [
        Column(variable, kind, bindings.columns[variable], scope.depths.get(variable, UNBOUND))
        for variable, kind in scope.types.items()
    ]
    in_head = [column for column in columns if column.variable < head.predicate.arity]
    # A long prefix has bound the variables that lookahead would reach.
    levels = MAX_SUPPORT + 1 if len(prefix) <= SHORT_PREFIX else NEAR_LEVELS
    reach = language.limits.max_body - 1 if deep else MAX_COLUMN_COST
    levels = max(levels, reach + 1)
    conditions = Conditions(
        problem,
        columns,
        bindings.origins,
        positive,
        in_head,
        pack=row_bits.pack,
        levels=levels,
        reach=reach,
        effort=DEEP_EFFORT if deep else 1,
    )
    return Refinements(prefix, row_bits, conditions)
