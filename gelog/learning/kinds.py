"""Chooses between two kinds of model: plain and weighted rules, or an amount and its logarithm."""

import contextlib
import dataclasses
import itertools
import math
from functools import cached_property

import numpy as np

from gelog.clock import Stopped
from gelog.fitness.problem import Problem
from gelog.fitness.terms import parts_of, size_of_terms
from gelog.fitness.weighted import MAX_TERMS, WeightedProblem
from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.learning.all_classes import AllClasses
from gelog.learning.checkpoint import Attempt, Checkpoint
from gelog.learning.ordering import MOST_TIME
from gelog.learning.probing import probed
from gelog.learning.sampling import Windows
from gelog.learning.stages import class_order
from gelog.learning.weighted import first_link, scores_of, terms_of
from gelog.logic.programs import Clause, Program
from gelog.model.summing import Link
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.sources import model_kind
from gelog.task.task import Task

# These are judgements, checked on the example tasks but not tuned.
SKETCH_ROWS = 1000
SKETCH_PREFIXES = 3  # more than one only with related rows
SKETCH_WORK = 150_000  # on related rows, after which no further prefix is begun
WORK_FOR_ALL_CLASSES = 1_500_000
SOME_SIZE = 15  # rows
ROUGH_EDGE = 0.01  # errors for each row of a sketch's class that its coarse thresholds may cause
NEARLY_EXACT = 0.1  # errors for each row that is not of the commonest class
CLOSE = 0.9  # the share of a weighted model's savings at which a sketch is worth finishing
AS_WELL = 0.01  # the share of the labels' bits by which the smaller of two models may be worse
AS_WELL_BITS = 4.0  # and so many more, which chance alone could give
CLEAR_LEAD = 2.0  # standard deviations of a count of errors
# The share of the bits by which a plain sum must beat the logarithm. With a smaller lead, it did
# worse in cross-validation on training rows.
IDENTITY_LEAD = 0.05
RIVAL_LINKS: dict[Link | None, Link | None] = {
    None: "logistic",
    "logistic": None,
    "log": "identity",
}


class Kinds:
    """Says which kind of model to learn first, whether to try the other too, and which to keep."""

    def __init__(self, session: Session, task: Task, settings: Settings) -> None:
        self._session, self._task, self._settings = session, task, settings

    @cached_property
    def all_classes(self) -> AllClasses:
        return AllClasses(self._session, self._task, self._settings)

    def choose_first(self, progress: Checkpoint) -> None:
        """`auto` begins with plain rules if a short search finds exact ones.

        A Prolog task, a theory to start from and the paper's fitness make it mean plain rules.
        """
        task, settings = self._task, self._settings
        kind = model_kind(task, settings)
        plain = settings.task.start or settings.fitness.measure == "paper"
        if kind == "auto" and task.classes and not plain:
            clock, exact = self._session.prolog.process.clock, False
            with contextlib.suppress(Stopped), clock.within(clock.left() * MOST_TIME):
                progress.sketch, exact = sketch(self._session, task, settings)
            clock.check()
            progress.undecided, kind = True, "rules" if exact else "weighted"
        if kind == "weighted":
            progress.link = first_link(next(iter(task.train.values())))
            progress.undecided |= progress.link == "log"

    def worth_a_rival(self, progress: Checkpoint) -> bool:
        """Whether the other kind could do better than the model that has been learned."""
        if progress.link == "log":
            return True
        if not progress.link:
            # Noise-free labels that pay for so many rules are beyond a weighted model's page.
            intricate = any(
                len(each.rules.program.clauses) > MAX_TERMS for each in progress.learned
            )
            return not intricate and any(each.counts.errors for each in progress.learned)
        judge, weighted = self.all_classes, [each.rules for each in progress.learned]
        if judge.relative_errors(weighted) <= NEARLY_EXACT:
            return True
        saved = judge.empty_bits - judge.weighted_bits(weighted)
        sketched = list(filter(judge.changes_the_answer, progress.sketch))
        return judge.empty_bits - judge.plain_bits(sketched) >= CLOSE * saved - AS_WELL_BITS

    def better(self, one: Attempt, other: Attempt) -> Attempt:
        """Exact plain rules always win. Of two models that explain as well, the smaller does.

        `one` was learned first. If that is plain, the labels seem free of noise, so a clear lead
        in right answers counts for more than one in probabilities.
        """
        if not self._task.classes:
            log, identity = (one, other) if one.link == "log" else (other, one)
            return identity if self._beats_the_logarithm(identity, log) else log
        plain, weighted = (other, one) if one.link else (one, other)
        if not any(each.counts.errors for each in plain.learned):
            return plain
        judge = self.all_classes
        clauses = [clause for each in plain.learned for clause in each.rules.program.clauses]
        rule_sets = [each.rules for each in weighted.learned]
        errors = judge.weighted_errors(rule_sets)
        if plain is one and judge.plain_errors(clauses) < errors - CLEAR_LEAD * math.sqrt(errors):
            return plain
        terms = [term for each in rule_sets for term in terms_of(each).clauses]
        lead = judge.weighted_bits(rule_sets) - judge.plain_bits(clauses)
        if abs(lead) > AS_WELL * judge.empty_bits + AS_WELL_BITS:
            return plain if lead > 0 else weighted
        return plain if size_of_terms(clauses) <= size_of_terms(terms) else weighted

    def _beats_the_logarithm(self, identity: Attempt, log: Attempt) -> bool:
        """A sum with slopes needs a clear lead, since they do not end before the outliers."""
        terms = terms_of(identity.learned[0].rules).clauses
        has_slopes = any(parts_of(term)[1] is not None for term in terms)
        lead = IDENTITY_LEAD if has_slopes else 0
        return self._amount_bits(identity) < (1 - lead) * self._amount_bits(log)

    def _amount_bits(self, attempt: Attempt) -> float:
        """By the logarithm's own loss, since squared errors would hang on the few largest amounts."""
        session, head = self._session, self._task.bias.heads[0]
        window = Windows(self._task.train[head.predicate], self._settings).reweighted()
        language, _ = session.language(self._task.bias, head, window)
        problem = WeightedProblem(
            session.oracle, window, language, self._settings, logarithmic=True
        )
        loss, rules = problem.loss, attempt.learned[0].rules
        scores = scores_of(problem, rules)
        if attempt.link == "identity":
            scores = np.log(scores.clip(min=loss.targets.min() * math.exp(problem.shift)))
        size_bits = float(loss.size_bits(size_of_terms(terms_of(rules).clauses)))
        return loss.bits(loss.deviance(scores - problem.shift)) + size_bits


def sketch(session: Session, task: Task, settings: Settings) -> tuple[list[Clause], bool]:
    """The rules of a short search on a small sample, and whether the labels seem free of noise.

    They do if a class of some size has exact rules, or if every class has. Where there are many
    classes, each has few rows in the sample, so the first ones count together while all are exact.
    """
    head = task.bias.heads[0]
    examples, order = task.train[head.predicate], class_order(task)
    window = Windows(examples, settings).window(())  # the next search has this language too
    language, _ = session.language(task.bias, head, window.against_rest(order[0]))
    left = dataclasses.replace(window[window.sample(SKETCH_ROWS, settings.seed)], weights=None)
    clauses, exact, work, rows = list[Clause](), True, 0, 0
    for label in order[:-1]:
        own = left.against_rest(label)
        if 0 < own.positives < len(own):
            problem = session.problem(language, own, (1, 1), settings)
            program, errors = _short_search(problem)
            clauses += program.clauses
            if errors <= ROUGH_EDGE * min(own.positives, len(own) - own.positives):
                errors = 0
            exact, work = exact and not errors, work + problem.work
            rows += own.positives
            if not errors and (rows if exact else own.positives) >= SOME_SIZE:
                return clauses, True
            if work > WORK_FOR_ALL_CLASSES:
                return clauses, False
        left = left[left.labels != label]
    return clauses, exact


def _short_search(problem: Problem) -> tuple[Program, int]:
    """A program and its errors."""
    guide, program, errors = Guide(problem, Archive()), Program(), problem.positives
    before_links = 0
    for refinements in itertools.islice(iter(guide.next_prefix, None), SKETCH_PREFIXES):
        program, errors = probed(guide, program, refinements)
        # The first table may be large with aggregates, and must not use up the links' turn.
        if not refinements.prefix:
            before_links = problem.work
        if not errors or problem.work - before_links > SKETCH_WORK:
            break
    problem.prover.release()
    return program, errors
