"""Terms that a weighted model could have, and the quadratic model by which they are chosen."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.fitness.gradients import Gradients
from gelog.fitness.losses import Penalty
from gelog.fitness.terms import term_size
from gelog.fitness.weighted import WeightedProblem
from gelog.guidance import stepwise
from gelog.logic.programs import Clause, Predicate, Program

# Of what a model saves. Weak terms brought up to 3% on made-up tables where they were noise, and
# 13% or more on small samples of real training rows.
NEGLIGIBLE = 0.04
# These are judgements, and were not tuned.
STRONG_BITS = 10.0  # a term is weak if it does not save so many more than its price
TIE = 0.02  # in size. A rule and its opposite explain alike, and the rarer reads better.


class Candidate(NamedTuple):
    """A term's worth for each example, and its size."""

    values: Floats
    size: int
    term: Callable[[], Clause | None]  # made only if it is chosen


def pruned(problem: WeightedProblem, program: Program) -> Program:
    """Without terms that only share a strong one's points, to lighten the penalty.

    Such a term stays if its columns are its own: related columns are steadier together than alone.
    Weak terms go too, unless together they do clearly more than pay for themselves: a few of many
    useless candidates will pay by chance, but only just.
    """
    needed = _without_unpaid(problem, program, 0).clauses
    used = {column for term in needed for column in _columns(term)}
    program = Program(
        tuple(term for term in program.clauses if term in needed or used.isdisjoint(_columns(term)))
    )
    core = program
    while (fewer := _without_unpaid(problem, core, STRONG_BITS)) != core:
        core = fewer
    bits = problem.fit(program).bits
    negligible = problem.fit(core).bits - bits < NEGLIGIBLE * (problem.empty_bits - bits)
    return core if negligible else program


def _columns(term: Clause) -> set[Predicate]:
    """The predicates that it asks of the example itself."""
    own = set(term.head.variables)
    return {each.predicate for each in term.body if own.intersection(each.variables)}


def _without_unpaid(problem: WeightedProblem, program: Program, margin: float) -> Program:
    """The terms that pay their price and a `margin` of bits, with almost no penalty on points."""
    fitted, loss = problem.fit(program), problem.loss
    residual = Gradients(fitted.loss, fitted.scores, fitted.deviance)
    model = quadratic(problem, program, residual, given(problem, program), loss.lightened().penalty)
    model.sizes[1:] += margin / loss.literal_bits
    kept = stepwise.improve(model, list(range(1, len(program.clauses) + 1)), problem.room, steps=0)
    return Program(tuple(program.clauses[index - 1] for index in kept))


def given(problem: WeightedProblem, program: Program) -> list[Candidate]:
    def itself(term: Clause) -> Clause:
        return term

    return [
        Candidate(feature.values, term_size(term.body), partial(itself, term))
        for term, feature in zip(program.clauses, problem.features(program))
    ]


def quadratic(
    problem: WeightedProblem,
    program: Program,
    residual: Gradients,
    candidates: list[Candidate],
    penalty: Penalty,
) -> stepwise.Quadratic:
    """The loss near the program's present scores. The candidates begin with the program's terms."""
    fitted, loss = problem.fit(program), problem.loss
    features = np.array([np.ones(problem.size), *(each.values for each in candidates)])
    target = features @ (residual.slopes + residual.curvatures * fitted.scores)
    points = np.pad(fitted.points, (0, len(features) - len(fitted.points)))
    ridge = penalty.ridge_at(points, free=np.arange(len(points)) == 0)
    breadth = np.count_nonzero(features, axis=1) / problem.size
    features *= np.sqrt(residual.curvatures)
    hessian = features @ features.T + np.diag(ridge)
    sizes = np.array([0, *(each.size for each in candidates)])
    sizes = sizes + TIE * (breadth - 1)
    bits = residual.bits_per_deviance
    return stepwise.Quadratic(hessian * bits, target * bits, sizes, loss.size_bits)
