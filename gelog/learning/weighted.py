"""From a weighted search's terms to the rules and points that a model stores."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Floats, Ids
from gelog.evolution.population import Individual, State
from gelog.fitness import costs
from gelog.fitness.confusion import Confusion
from gelog.fitness.evidence import full_weights
from gelog.fitness.fitting import fit_classes
from gelog.fitness.gradients import Gradients
from gelog.fitness.terms import feature_of, parts_of, sloped
from gelog.fitness.weighted import WeightedProblem
from gelog.guidance.candidates import given, pruned, quadratic
from gelog.guidance.stepwise import least_missed
from gelog.learning.checkpoint import Learned
from gelog.learning.pruning import plainest
from gelog.logic.programs import Predicate, Program
from gelog.model.model import Points, RuleSet
from gelog.model.summing import Link
from gelog.settings import Settings
from gelog.task.examples import Examples

SKEWED = 1.0  # the usual rule of thumb for a highly skewed distribution
# On made-up tables of 20 to 1,000 rows, more cost the smallest real models their rules.
CHOICE_BITS = 1.0
# These three were chosen by validation on made-up tables and on the benchmarks' training rows.
LUCKY_BITS = 6.0  # of what a term saves, which are not counted as signal
FAINT_MARGIN = 10.0  # bits that a term must save past its price, if there is no signal
FEW_ROWS = 100  # fewer could not pay the whole margin, even with a strong signal
ODDS_DIGITS, AMOUNT_DIGITS = 3, 4  # significant ones, in the points that are stored


def first_link(examples: Examples) -> Link:
    """For a positive, skewed amount the logarithm is tried first."""
    amounts = examples.amounts
    if amounts is None:
        return "logistic"
    if amounts.min() <= 0 or amounts.min() == amounts.max():
        return "identity"
    skewness = (((amounts - amounts.mean()) / amounts.std()) ** 3).mean()
    return "log" if skewness > SKEWED else "identity"


def scores_of(problem: WeightedProblem, rules: RuleSet) -> Floats:
    """What a stored rule set adds up to for each of the problem's examples."""
    scores = np.full(problem.size, rules.intercept)
    for term, points in zip(terms_of(rules).clauses, rules.points):
        if feature := feature_of(problem, term):
            scores += points.weight * feature.measured_from(points.origin)
    return scores


def result(
    problem: WeightedProblem,
    states: Sequence[State],
    label: str | None,
    settings: Settings,
    reason: str,
) -> tuple[Learned, Individual]:
    """The best of the search. One that was stopped in mid-generation has it only in its archive."""
    programs = [Program(), *(state.archive.weighted or Program() for state in states)]
    programs += [state.best.program for state in states if state.best]
    program = min(filter(problem.allows_program, programs), key=lambda p: problem.fit(p).bits)
    plain = [c if parts_of(c)[1] is not None else plainest(problem, c) for c in program.clauses]
    program = _beyond_chance(problem, pruned(problem, Program(tuple(dict.fromkeys(plain)))))
    program, points = _without_idle(program, problem.final_points(program))
    counts = problem.confusion(points @ problem.design(program))
    best = Individual(0, program, problem.fitness_of(problem.fit(program)), counts)
    rules = _rule_set(problem, program, points, problem.shift, label, settings)
    return Learned(rules, reason, best.counts, None, [], generalises=False), best


def _beyond_chance(problem: WeightedProblem, program: Program) -> Program:
    """Drop the least missed terms, for as long as they may have been fitted to noise.

    The fainter the signal, the likelier that is, so the more bits each term must save past its
    price. Those that stay must also save, on average, BIC's price of a parameter and a little
    for the choice of the term.
    """
    loss = problem.loss
    average = loss.size_weight * (math.log2(problem.size) / 2 + CHOICE_BITS)
    empty, clear = loss.bits(loss.empty_deviance), loss.clear_signal * problem.empty_bits
    signal = 0.0
    bits: dict[Program, float] = {}  # of those that save enough on average, the largest first
    for each in _ever_fewer(problem, program):
        fitted, terms = problem.fit(each), len(each.clauses)
        explained = empty - loss.bits(loss.deviance(fitted.scores))  # with no penalty on points
        signal = max(signal, explained - LUCKY_BITS * terms)
        if empty - loss.bits(fitted.deviance) >= average * terms or not terms:
            bits[each] = fitted.bits
        if bits and signal >= clear:
            return next(iter(bits))
    margin = loss.size_weight * FAINT_MARGIN * (1 - signal / clear) * min(loss.total / FEW_ROWS, 1)
    return min(bits, key=lambda each: bits[each] + margin * len(each.clauses))


def _ever_fewer(problem: WeightedProblem, program: Program) -> Iterator[Program]:
    """The program, and then what is left as one term after another is dropped."""
    yield program
    while program.clauses:
        fitted = problem.fit(program)
        residual = Gradients(fitted.loss, fitted.scores, fitted.deviance)
        model = quadratic(problem, program, residual, given(problem, program), fitted.loss.penalty)
        program = program.splice(least_missed(model) - 1)
        yield program


def _without_idle(program: Program, points: Floats) -> tuple[Program, Floats]:
    """Without the terms that have no points. The first points are the intercept."""
    used = np.flatnonzero(points[1:])
    return Program(tuple(program.clauses[index] for index in used)), points[[0, *(used + 1)]]


def never(target: Predicate, label: str | None, examples: int) -> Learned:
    """For a class that no example has: the odds of half an example."""
    odds = round(-math.log(2 * examples + 1), ODDS_DIGITS)
    rules = RuleSet(target, Program(), [], label=label, intercept=odds)
    return Learned(rules, "exact", Confusion(tn=examples), [], [], generalises=False)


def terms_of(rules: RuleSet) -> Program:
    """A stored rule set as the search sees it."""
    pairs = zip(rules.program.clauses, rules.points)
    return Program(tuple(c if p.variable is None else sloped(c, p.variable) for c, p in pairs))


def usable_terms(problem: WeightedProblem, rules: RuleSet) -> Program:
    """Without the slopes that do not vary among this problem's examples."""
    return Program(tuple(filter(partial(feature_of, problem), terms_of(rules).clauses)))


def refitted_together(
    problem: WeightedProblem, labels: Ids, learned: list[Learned], settings: Settings
) -> list[Learned]:
    """Classes get their rules one against the rest, but their points must suit one softmax.

    `labels` gives the place in `learned` of the class of each of the problem's examples.
    """
    programs = [usable_terms(problem, each.rules) for each in learned]
    weights = problem.examples.weights_or_ones
    full = full_weights(weights, labels, len(learned))
    work = costs.newton_step(sum(len(each.clauses) for each in programs), problem.size)
    designs = list(map(problem.design, programs))
    fitted = fit_classes(
        designs, labels, weights / full[labels], problem.loss.penalty, lambda: problem.charge(work)
    )
    shifts = np.log(full / full.max()).tolist()
    refitted = []
    for old, program, points, shift in zip(learned, programs, fitted, shifts):
        rules = _rule_set(
            problem, *_without_idle(program, points), shift, old.rules.label, settings
        )
        names = dict(
            zip(old.rules.program.clauses, old.rules.names)
        )  # from the class's own language
        rules = replace(rules, names=[names[clause] for clause in rules.program.clauses])
        refitted.append(replace(old, rules=rules))
    return refitted


def _rule_set(
    problem: WeightedProblem,
    program: Program,
    points: Floats,
    shift: float,
    label: str | None,
    settings: Settings,
) -> RuleSet:
    """In the data's own units, rounded, and with the terms that move the score most first."""
    digits = ODDS_DIGITS if problem.examples.amounts is None else AMOUNT_DIGITS
    features, scale = problem.features(program), problem.scale
    influence = [round(abs(b) * each.values.std(), 6) for b, each in zip(points[1:], features)]
    clauses, stored = [], []
    for index in sorted(range(len(features)), key=lambda index: -influence[index]):
        clause, variable = parts_of(program.clauses[index])
        weight = points[index + 1] * scale / features[index].unit
        clauses.append(clause)
        stored.append(Points(float(f"{weight:.{digits}g}"), variable, features[index].origin))
    intercept = round(shift + scale * float(points[0]), digits - math.floor(math.log10(scale)))
    rules = RuleSet.of(Program(tuple(clauses)), problem.language, label, settings.task.variables)
    return replace(rules, points=stored, intercept=intercept)
