"""A body's bindings on the examples, with every condition that could follow it."""

import numpy as np

from gelog.coverage.bindings import TooLarge, join, start
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.bitsets import RowBits
from gelog.guidance.bodies import Body
from gelog.guidance.conditions import MAX_COLUMN_COST, MAX_SUPPORT, UNBOUND, Conditions
from gelog.logic.language import Scope
from gelog.logic.modes import CONSTANT, INPUT
from gelog.logic.programs import SAME

DEEP_EFFORT = 5
SHORT_PREFIX = 2
NEAR_LEVELS = 3


class Refinements:
    def __init__(self, prefix: Body, row_bits: RowBits, conditions: Conditions) -> None:
        self.prefix = prefix
        self.row_bits = row_bits
        self.conditions = conditions


def max_rows(problem: Problem) -> int:
    return 20_000 + 12 * problem.size


def refinements_of(problem: Problem, prefix: Body, deep: bool = False) -> Refinements | None:
    """The refinements of a body in calling order; None if it has too many rows or no positive.

    A `deep` refinements follows determinate literals as far as a body may be long.
    """
    key = problem.fast, "refinements", prefix, deep
    cached: tuple[Refinements | None] | None = problem.oracle.cache.get(key)
    if cached is None:
        cached = (_build(problem, prefix, deep),)
        problem.oracle.cache.put(key, cached, cached[0].conditions.nbytes if cached[0] else 0)
    return cached[0]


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
    if not positive.any():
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
