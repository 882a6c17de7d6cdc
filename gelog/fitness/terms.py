"""The terms of a weighted model, as clauses and as a number for each example.

A plain clause is worth 1 where it holds. A clause that ends in `number(X)` is a *slope*: where it
holds it is worth X, less an origin. With a threshold on X as its origin, that makes a hinge:

    old(A) :- weight(A, X), X > 40, number(X).      % max(X - 40, 0)
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, to_flags
from gelog.coverage.bindings import TooLarge, join, match_head, start
from gelog.fitness.problem import Problem
from gelog.logic.programs import CONSTANT_SIZE, Clause, Literal, Predicate, Program, size_of
from gelog.logic.terms import INFIX, Variable

SLOPE = Predicate("number", 1, "number({0})")
# A term on one column is one of few, and a conjunction one of very many, so it is far likelier to
# fit by chance. On training rows, a factor of 5 to 15 cross-validated better than none.
ONE_COLUMN = 6  # the size of a hinge, the largest term on one column
FURTHER_FACTOR = 7  # for each unit of size past that
DISCOUNT = 3  # so that a plain slope has a size of 1
SECOND_COLUMN = CONSTANT_SIZE  # a column to compare with is a choice, as a constant is
ORIGIN_DIGITS = 3  # significant ones, of the distance between the quartiles
LARGEST = 1e100  # that a slope takes. Squares of far more overflow, as those of infinite cells do.


class Feature(NamedTuple):
    """A term's worth for each example. A slope's is (X - origin) / unit."""

    values: Floats
    origin: float = 0.0
    unit: float = 1.0
    holds: Flags | None = None  # for a slope
    hinged: bool = False  # its origin is a threshold

    @property
    def leverage(self) -> float:
        """How far it reaches, in standard deviations."""
        return float(np.abs(self.values).max() / max(self.values.std(), 1e-12))

    def only_where(self, condition: Flags) -> "Feature | None":
        if self.holds is None:
            return Feature(self.values * condition.astype(float))
        values = np.where(self.holds & condition, self.measured_from(0), np.nan)
        return slope_feature(values, self.origin if self.hinged else None)

    def measured_from(self, origin: float) -> Floats:
        """In the column's own units, from another origin."""
        if self.holds is None:
            return self.values
        return np.where(self.holds, self.values * self.unit + self.origin - origin, 0)


def term_size(body: Sequence[Literal]) -> int:
    """A clause's size, as a weighted model pays for it."""
    compared = [each for each in body if each.predicate.name in INFIX and len(each.variables) > 1]
    size = 1 + size_of(body) + SECOND_COLUMN * len(compared)
    return max(min(size, ONE_COLUMN) - DISCOUNT, 1) + FURTHER_FACTOR * max(size - ONE_COLUMN, 0)


def size_of_terms(terms: Iterable[Clause]) -> int:
    return sum([term_size(term.body) for term in terms])


def sloped(clause: Clause, variable: Variable) -> Clause:
    return Clause(clause.head, (*clause.body, Literal(SLOPE, (variable,))))


def parts_of(term: Clause) -> tuple[Clause, Variable | None]:
    """The clause that says where the term holds, and its variable if it is a slope."""
    if term.body and term.body[-1].predicate == SLOPE:
        return Clause(term.head, term.body[:-1]), int(term.body[-1].args[0])
    return term, None


def feature_of(problem: Problem, term: Clause) -> Feature | None:
    """None for a slope whose variable is not one varying number for each example."""
    key = problem.fast, "feature", term
    cached: tuple[Feature | None] | None = problem.oracle.cache.get(key)
    if cached is None:
        clause, variable = parts_of(term)
        if variable is None:
            proved = problem.engine.coverage(Program((clause,))).proved
            return Feature(to_flags(proved, problem.size).astype(float))
        cached = (_slope(problem, clause, variable),)
        problem.oracle.cache.put(key, cached, 8 * problem.size)
    return cached[0]


def slope_feature(values: Floats, threshold: float | None = None) -> Feature | None:
    """NaN is where the slope does not hold. Where it does, its unit makes it about 1, as a rule is."""
    holds = ~np.isnan(values)
    if not holds.any() or too_large(values):
        return None
    origin = middle(values) if threshold is None else threshold
    shifted = np.where(holds, values - origin, 0)
    unit = float(np.sqrt(shifted @ shifted / holds.sum()))
    if not unit:
        return None
    return Feature(shifted / unit, origin, unit, holds, threshold is not None)


def too_large(values: Floats) -> bool:
    return bool((np.abs(values) > LARGEST).any())


def middle(values: Floats) -> float:
    """The origin of a slope with no threshold: a median, so that a missing value counts as usual.

    It keeps only the decimals that matter beside the spread of the values.
    """
    known = values[~np.isnan(values)]
    places = [len(known) * quarter // 4 for quarter in (1, 2, 3)]
    low, median, high = np.partition(known, places)[places].tolist()
    spread = high - low or abs(median) or 1
    return float(round(median, max(ORIGIN_DIGITS - 1 - math.floor(math.log10(spread)), 0)))


def _slope(problem: Problem, clause: Clause, variable: Variable) -> Feature | None:
    oracle = problem.oracle
    origins, columns = match_head(oracle, clause.head, problem.fast.args, problem.size)
    bindings = start(columns, len(origins))
    try:
        for literal in clause.body:
            bindings = join(oracle, bindings, literal, problem.size)[0]
    except TooLarge:
        return None
    examples = origins[bindings.origins]
    if variable not in bindings.columns or not len(examples) or np.bincount(examples).max() > 1:
        return None
    values = np.full(problem.size, np.nan)
    values[examples] = oracle.symbols.numbers(bindings.columns[variable])
    if np.isnan(values[examples]).any():
        return None
    thresholds = {mode.predicate for mode in problem.language.comparisons}
    for literal in clause.body:
        if literal.predicate in thresholds and literal.variables == [variable]:
            constants = oracle.symbols.intern([a for a in literal.args if isinstance(a, str)])
            return slope_feature(values, float(oracle.symbols.numbers(constants)[0]))
    return slope_feature(values)
