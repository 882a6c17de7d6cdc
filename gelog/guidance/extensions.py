"""A weighted model's own terms, each with one more condition.

Beside a term that the model has, a part of it gains little by itself, so the beam passes over it.
Here it is scored as a split of that term, as in MARS (Friedman, 1991). This is also how a slope
comes to hold under a condition.
"""

from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags
from gelog.fitness import costs
from gelog.fitness.gradients import Gradients
from gelog.fitness.measures import clause_size
from gelog.fitness.tally import summable
from gelog.fitness.terms import Feature, parts_of
from gelog.fitness.weighted import WeightedProblem
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Clause, Program

# These are judgements, and were not tuned.
EXTENSIONS = 20  # terms that are offered one, at a time
MAX_SIZE = 16  # of a term that is extended: three thresholds


class Extension(NamedTuple):
    """A term of a weighted model, with one more condition that it could take."""

    term: Clause
    feature: Feature  # the term's
    condition: int  # its number in the table
    holds: Flags  # the condition


def best_extensions(
    problem: WeightedProblem, table: Refinements, program: Program, residual: Gradients
) -> list[Extension]:
    """The best condition for each term, the best of those first. `table` has the empty prefix."""
    terms = [
        (term, feature)
        for term, feature in zip(program.clauses, problem.features(program))
        if clause_size(term) <= MAX_SIZE
    ]
    conditions, layout = table.conditions, problem.layout
    if not terms or not len(conditions.sizes):
        return []
    problem.charge(costs.weighted_beam_level(len(terms), table.unpacked.cells))
    weights = np.zeros((2, len(terms), 8 * conditions.matrix[0].nbytes), np.float32)
    for index, (_, feature) in enumerate(terms):
        weights[0, index, layout.places] = summable(residual.slopes * feature.values)
        weights[1, index, layout.places] = summable(residual.curvatures * feature.values**2)
    flat = weights.reshape(2 * len(terms), -1)
    totals = np.concatenate([block @ flat.T for block in table.unpacked.blocks()]).T.astype(float)
    slope, curvature = np.split(totals, 2)
    whole_slope, whole_curvature = weights.sum(axis=2, keepdims=True).astype(float)
    share = curvature / np.maximum(whole_curvature, 1e-12)
    gain = residual.newton_gain(slope - share * whole_slope, curvature * (1 - share))
    worth = gain - residual.literal_bits * conditions.sizes
    found = []
    for index in np.argsort(-worth.max(axis=1), kind="stable")[:EXTENSIONS]:
        term, feature = terms[index]
        # A condition and its opposite split alike. One may add to the term, and one replace it.
        for side in (share[index] <= 0.5, share[index] > 0.5):
            best = int(np.where(side, worth[index], -np.inf).argmax())
            if worth[index, best] > 0 and not _repeats_a_column(term, table, best):
                found.append(Extension(term, feature, best, layout.unpack(conditions.matrix[best])))
    return found


def _repeats_a_column(term: Clause, table: Refinements, condition: int) -> bool:
    """A rule is simplified when it is chosen, but a slope would keep both copies of the column."""
    clause, variable = parts_of(term)
    support = {literal.predicate for literal in table.conditions.literals(condition)[:-1]}
    return variable is not None and any(literal.predicate in support for literal in clause.body)
