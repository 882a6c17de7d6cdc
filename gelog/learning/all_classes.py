"""Compares whole models of a table's classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, to_flags
from gelog.learning.weighted import Weighted
from gelog.logic.programs import Clause
from gelog.model.model import RuleSet
from gelog.scorecard.losses import LogLoss
from gelog.scorecard.terms import Slope, values_of


class Standing(NamedTuple):
    """How a model does on the training rows."""

    nats: float  # the log loss of its probabilities
    errors: float


class AllClasses:
    """Judges models on the rows that a weighted one is fitted to."""

    def __init__(self, weighted: Weighted) -> None:
        self._problem, self._labels = weighted.problem, weighted.labels
        weights = self._problem.examples.weights_or_ones
        self._weights = weights / weights.mean()
        self.empty = self.plain(())

    def weighted(self, rule_sets: Sequence[RuleSet]) -> Standing:
        """The rule sets are in the order of the stages."""
        scores = np.array([self._scores(each) for each in rule_sets])
        loss = LogLoss.of(self._labels, max(len(scores), 2), self._weights)
        answers = scores.argmax(axis=0) if len(scores) > 1 else scores[0] > 0
        return Standing(loss.value(scores), float(self._weights @ (answers != self._labels)))

    def plain(self, clauses: Sequence[Clause]) -> Standing:
        """Each rule gives the shares of the classes among the rows that it is the first to cover."""
        first = np.full(self._problem.size, len(clauses))
        for number, clause in reversed(list(enumerate(clauses))):
            first[self._covered(clause)] = number
        table = np.zeros((len(clauses) + 1, self._labels.max() + 1))
        np.add.at(table, (first, self._labels), self._weights)
        shares = (table + 0.5) / (table + 0.5).sum(axis=1, keepdims=True)
        errors = table.sum() - table.max(axis=1).sum()
        return Standing(float(-(table * np.log(shares)).sum()), float(errors))

    def changes_the_answer(self, clause: Clause) -> bool:
        """Whether another class than the commonest leads among the rows that it covers."""
        covered = self._covered(clause)
        own = np.bincount(self._labels[covered], self._weights[covered], minlength=1)
        return bool(own.argmax() != np.bincount(self._labels, self._weights).argmax())

    def _covered(self, clause: Clause) -> Flags:
        return to_flags(self._problem.fast.clause(clause).proved, self._problem.size)

    def _scores(self, rules: RuleSet) -> Floats:
        scores = np.full(self._problem.size, rules.intercept)
        for clause, own in zip(rules.program.clauses, rules.points):
            slope = (
                None if own.variable is None else Slope(own.variable, own.origin, own.low, own.high)
            )
            if (values := values_of(self._problem, clause, slope)) is not None:
                scores += own.weight * values
        return scores
