"""The problem of a weighted model. A program holds only its terms: their points are always refitted."""

import dataclasses
import functools
import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.coverage.oracle import Oracle
from gelog.fitness import costs
from gelog.fitness.confusion import Confusion
from gelog.fitness.evidence import full_weights
from gelog.fitness.fitting import fit_odds, fit_points
from gelog.fitness.gradients import Gradients
from gelog.fitness.losses import LogLoss, Loss, PoissonDeviance, SquaredError
from gelog.fitness.objective import LOWEST
from gelog.fitness.problem import Problem, Score
from gelog.fitness.terms import Feature, feature_of, parts_of, size_of_terms
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Program
from gelog.settings import Settings
from gelog.task.examples import Examples

MAX_TERMS = 40  # so that a model fits on a page
FITS_KEPT = 32
# The unexplained share of an amount from which the whole penalty holds: about that of the tasks
# on which the penalty was chosen.
NOISY = 0.08


class Fitted(NamedTuple):
    """A program's best points, and how well it does with them."""

    points: Floats  # the intercept, then for each term's feature
    scores: Floats
    deviance: float
    bits: float  # with its size
    steps: int  # that Newton's method took
    loss: Loss  # with the penalty that it was fitted under


class WeightedProblem(Problem):
    """Scores a program by the loss of its points. With `logarithmic`, they add up to a log amount.

    Amounts count as positive above their median, which only guides the choice of thresholds.
    """

    def __init__(
        self,
        oracle: Oracle,
        examples: Examples,
        language: Language,
        settings: Settings,
        logarithmic: bool = False,
    ) -> None:
        if examples.amounts is not None:
            high = examples.amounts > np.median(examples.amounts)
            examples = dataclasses.replace(examples, labels=high.astype(np.intp))
        # A term has points and no truth value, so nothing can call it.
        limits = dataclasses.replace(language.limits, invention=False)
        language = dataclasses.replace(language, body=language.background, limits=limits)
        super().__init__(oracle, examples, language, settings)
        own, fitness = self.examples, settings.fitness
        # A score in the model is `shift + scale * score` here, where targets have a size of about 1.
        self.shift, self.scale = 0.0, 1.0
        kind: type[Loss]
        classes = own.labels if own.amounts is None else np.zeros(self.size, np.intp)
        full = full_weights(own.weights_or_ones, classes, 2)
        self._weights = own.weights_or_ones / full[classes]
        if own.amounts is None:
            kind, targets = LogLoss, own.labels.astype(float)
            self.shift = math.log(full[1] * fitness.completeness / (full[0] * fitness.consistency))
        elif logarithmic:
            kind, targets = PoissonDeviance, own.amounts / own.amounts.mean()
            self.shift = math.log(own.amounts.mean())
        else:
            self.shift, self.scale = float(own.amounts.mean()), float(own.amounts.std()) or 1.0
            kind, targets = SquaredError, (own.amounts - self.shift) / self.scale
        self.loss: Loss = kind(targets, np.minimum(self._weights, 1), fitness.size)
        self.objective = self.loss
        self.room = min(language.limits.max_clauses, MAX_TERMS)
        self.empty_bits = max(self.loss.bits(self.loss.empty_deviance), 1.0)
        self.fit = functools.lru_cache(FITS_KEPT)(self._fit)

    def score(self, program: Program, inherited: Collection[Clause] = ()) -> Score:
        self.charge_clauses(program.clauses, inherited)
        if not self.allows_program(program):
            return Score(LOWEST, Confusion(0, self.positives, 0, self.negatives))
        fitted = self.charged_fit(program)
        return Score(self.fitness_of(fitted), self.confusion(fitted.scores))

    def fitness_of(self, fitted: Fitted) -> float:
        """As for description length: 50 for the empty program, and at most 100."""
        return self.loss.highest * self.empty_bits / (self.empty_bits + fitted.bits)

    def final_points(self, program: Program) -> Floats:
        """Once the terms are chosen, even the heaviest rows get their whole weight."""
        loss = type(self.loss)(self.loss.targets, self._weights)
        if isinstance(loss, LogLoss):
            return fit_odds(loss, self.design(program))
        if self._weights.max() <= 1:
            return self.fit(program).points
        return fit_points(loss, self.design(program))[0]

    def allows_program(self, program: Program) -> bool:
        return len(program.clauses) <= self.room and all(map(self.allows, program.clauses))

    def bits(self, program: Program) -> float:
        return self.charged_fit(program).bits

    def residual(self, program: Program) -> Gradients:
        fitted = self.fit(program)
        self.charge(costs.gradients(self.size))
        return Gradients(fitted.loss, fitted.scores, fitted.deviance)

    def allows(self, term: Clause) -> bool:
        clause = parts_of(term)[0]
        if not self.language.allows(clause) or feature_of(self, term) is None:
            return False
        counts = self.counts(self.fast.clause(clause))
        if clause is term and counts.tp + counts.fp in (0, self.size):  # the intercept says as much
            return False
        # The bias's demands on a clause are about the label that it mostly covers.
        return self.admits(max(counts.tp, counts.fp), min(counts.tp, counts.fp))

    def features(self, program: Program) -> list[Feature]:
        """Of an allowed program."""
        return [feature for term in program.clauses if (feature := feature_of(self, term))]

    def design(self, program: Program) -> Floats:
        """A row of ones for the intercept, and a row for each term."""
        return np.array([np.ones(self.size), *(each.values for each in self.features(program))])

    def charged_fit(self, program: Program) -> Fitted:
        fitted = self.fit(program)
        self.charge(fitted.steps * costs.newton_step(len(program.clauses), self.size))
        return fitted

    def confusion(self, scores: Floats) -> Confusion:
        high = scores > (-self.shift if self.examples.amounts is None else np.median(scores))
        tp, fp = int(high[: self.positives].sum()), int(high[self.positives :].sum())
        return Confusion(tp, self.positives - tp, self.negatives - fp, fp)

    def _fit(self, program: Program) -> Fitted:
        design = self.design(program)
        loss, first_steps = self.loss, 0
        if self.examples.amounts is not None:
            # The less noise there is, the less the points need holding back.
            _, noise, first_steps = fit_points(loss.lightened(), design)
            loss = loss.lightened(min(noise / (NOISY * loss.empty_deviance or 1), 1))
        points, deviance, steps = fit_points(loss, design)
        size_bits = float(self.loss.size_bits(size_of_terms(program.clauses)))
        bits = round(self.loss.bits(deviance) + size_bits, 6)
        return Fitted(points, points @ design, deviance, bits, first_steps + steps, loss)
