"""Compares and refits whole models of a table's classes."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids, to_flags
from gelog.fitness.fitting import class_loss, log_softmax
from gelog.fitness.terms import size_of_terms
from gelog.fitness.weighted import WeightedProblem
from gelog.learning.checkpoint import Learned
from gelog.learning.sampling import Windows
from gelog.learning.stages import class_order
from gelog.learning.weighted import refitted_together, scores_of, terms_of, usable_terms
from gelog.logic.programs import Clause, Program
from gelog.model.model import RuleSet
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.task import Task


class AllClasses:
    """A window of the rows with all their classes, on which whole models are compared and refitted.

    A model's bits are the log loss of its probabilities, and the weighted search's price of its size.
    """

    def __init__(self, session: Session, task: Task, settings: Settings) -> None:
        head, self._classes = task.bias.heads[0], task.classes
        examples = task.train[head.predicate]
        rarest = class_order(task)[0]
        window = Windows(examples, settings).reweighted()
        language, _ = session.language(task.bias, head, window.against_rest(rarest))
        window = window[np.argsort(window.labels != rarest, kind="stable")]  # as a problem has it
        self.problem = WeightedProblem(
            session.oracle, window.against_rest(rarest), language, settings
        )
        self.labels: Ids = window.labels
        self._settings = settings
        self._weights = window.weights_or_ones / window.weights_or_ones.mean()

    def refitted(self, learned: list[Learned]) -> list[Learned]:
        """A rule set for each class, with points that suit one softmax."""
        places = np.zeros(len(self._classes), np.intp)
        places[[self._classes.index(str(each.rules.label)) for each in learned]] = range(
            len(learned)
        )
        return refitted_together(self.problem, places[self.labels], learned, self._settings)

    def relative_errors(self, weighted: Sequence[RuleSet]) -> float:
        """A weighted model's errors, for each one of answering with the commonest class."""
        errors = self.weighted_errors(weighted)
        return errors / self.plain_errors(()) if errors else 0.0

    def weighted_errors(self, weighted: Sequence[RuleSet]) -> float:
        wrong = self._log_probabilities(weighted).argmax(axis=0) != self.labels
        return float(self._weights @ wrong)

    def plain_errors(self, clauses: Sequence[Clause]) -> float:
        """If each rule answers with the commonest class of the rows that it takes."""
        table = self._classes_by_rule(clauses)
        return float(table.sum() - table.max(axis=1).sum())

    def changes_the_answer(self, clause: Clause) -> bool:
        """Whether another class than the commonest leads among the rows that it covers."""
        covered = self._covered(clause)
        own = np.bincount(self.labels[covered], self._weights[covered], minlength=1)
        return bool(own.argmax() != np.bincount(self.labels, self._weights).argmax())

    def plain_bits(self, clauses: Sequence[Clause]) -> float:
        """Each rule gives the shares of the classes among the rows that it is the first to cover."""
        table = self._classes_by_rule(clauses)
        shares = (table + 0.5) / (table + 0.5).sum(axis=1, keepdims=True)
        return float(-(table * np.log2(shares)).sum()) + self._size_bits(clauses)

    def weighted_bits(self, rule_sets: Sequence[RuleSet]) -> float:
        """With the search's cautious points, since the price of size was set for those."""
        problem = self.problem
        programs = {each.label: usable_terms(problem, each) for each in rule_sets}
        designs = [problem.design(programs.get(name, Program())) for name in self._classes]
        loss = class_loss(designs, self.labels, self._weights, problem.loss.penalty)
        terms = [term for each in rule_sets for term in terms_of(each).clauses]
        return loss / math.log(2) + self._size_bits(terms)

    @cached_property
    def empty_bits(self) -> float:
        return self.plain_bits(())

    def _classes_by_rule(self, clauses: Sequence[Clause]) -> Floats:
        """For each rule and then the default, each class's weight among the rows that it takes."""
        first = np.full(self.problem.size, len(clauses))
        for number, clause in reversed(list(enumerate(clauses))):
            first[self._covered(clause)] = number
        table = np.zeros((len(clauses) + 1, len(self._classes)))
        np.add.at(table, (first, self.labels), self._weights)
        return table

    def _covered(self, clause: Clause) -> Flags:
        return to_flags(self.problem.fast.clause(clause).proved, self.problem.size)

    def _size_bits(self, clauses: Sequence[Clause]) -> float:
        return float(self.problem.loss.size_bits(size_of_terms(clauses)))

    def _log_probabilities(self, rule_sets: Sequence[RuleSet]) -> Floats:
        """A row for each class. One that no training row has is out of the question."""
        scores = np.zeros((len(self._classes), self.problem.size))
        scores[np.bincount(self.labels, minlength=len(scores)) == 0] = -np.inf
        for rules in rule_sets:
            scores[self._classes.index(str(rules.label))] = scores_of(self.problem, rules)
        return log_softmax(scores)
