"""Learns a weighted model of one target, for all its classes at once."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gelog.clock import Stopped
from gelog.coverage.arrays import Floats
from gelog.errors import GelogError
from gelog.finding import Finding
from gelog.fitness.confusion import Confusion
from gelog.fitness.evidence import full_weights
from gelog.learning.checkpoint import Learned
from gelog.learning.sampling import Windows
from gelog.learning.scaling import check_card_settings, on_scale, scale_of
from gelog.learning.stages import Stage, class_order
from gelog.logic.programs import Clause, Predicate, Program
from gelog.model.model import Points, RuleSet
from gelog.model.start import StartTheory
from gelog.model.summing import Link
from gelog.model.written_points import has_points, written_terms
from gelog.scorecard.clauses import Clauses, empty_cells
from gelog.scorecard.fitting import Fitted
from gelog.scorecard.losses import LogLoss, Loss, SquaredError, Tweedie
from gelog.scorecard.monotone import monotone_columns
from gelog.scorecard.search import Search
from gelog.scorecard.terms import Slope, Term, values_of
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.task import Task

MAX_TERMS = 40  # so that a model fits on a page
SKEWED = 1.0  # the usual rule of thumb for a highly skewed distribution
DISPERSED = 1.5  # standard deviations to the mean, above which amounts get Tweedie's loss
STRONG = 0.5  # the share of the deviance explained from which the form of a model can be told
PLAIN_LEAD = 0.05  # the share of the loss within which the shorter of a sum and a logarithm wins
ODDS_DIGITS, AMOUNT_DIGITS = 3, 4  # significant ones, in the points that are stored


class Weighted:
    """The fit of one target. `stages` has one for each sum: a class's, or the target's own."""

    def __init__(
        self, session: Session, task: Task, settings: Settings, stages: Sequence[Stage]
    ) -> None:
        check_card_settings(settings.model, task)
        self._session, self._task, self._settings, self._stages = session, task, settings, stages
        window = Windows(task.train[stages[0].head.predicate], settings).reweighted()
        first = window if stages[0].label is None else window.against_rest(stages[0].label)
        screened = window if len(stages) > 1 else first
        # A theory to start from may call any history.
        offered = session.language if settings.task.start else session.language_for_weights
        language, self.findings = offered(task.bias, stages[0].head, screened)
        for fault in (each for each in self.findings if each.fatal):
            raise GelogError(fault.text)
        self.problem = session.problem(language, first, (1.0, 1.0), settings, weighted=True)
        # Each example's place among the stages, in the problem's order of the examples.
        self.labels = self.problem.examples.labels
        if len(stages) > 1:
            places = np.argsort(class_order(task))
            self.labels = places[window.labels[np.argsort(-first.labels, kind="stable")]]
        schema = task.tables.schema if task.tables else None
        self._clauses = Clauses(
            self.problem, monotone_columns(settings.model.monotone, schema, self._label(stages[0]))
        )
        negation = schema and settings.language.negation is not False
        self._empty = empty_cells(self.problem, schema) if schema and negation else []
        self._given, self._only_given = self._start()
        self.link: Link = "logistic"
        self.stop_reason = "no_progress"

    def learn(self) -> list[Learned]:
        """If it is stopped, it has the best model so far."""
        amounts = self.problem.examples.amounts
        return self._learn_classes() if amounts is None else [self._learn_amount(amounts)]

    def _learn_classes(self) -> list[Learned]:
        """A class's weight moves only its intercept, and takes no part in choosing terms."""
        count, weights = max(len(self._stages), 2), self.problem.examples.weights_or_ones
        full, fitness = full_weights(weights, self.labels, count), self._settings.fitness
        shifts = np.log(full / full.max())
        if count == 2:
            shifts = np.log([full[1] * fitness.completeness / (full[0] * fitness.consistency)])
        search = self._search(LogLoss.of(self.labels, count, weights / full[self.labels]))
        return self._learned(search, shifts, 1.0, ODDS_DIGITS)

    def _learn_amount(self, amounts: Floats) -> Learned:
        """Skewed amounts from 0 up get a logarithm, unless a plain sum is clearly the better form."""
        weights = self.problem.examples.weights_or_ones
        weights, mean, spread = (
            weights / weights.mean(),
            float(amounts.mean()),
            float(amounts.std()),
        )
        skewed = (
            amounts.min() >= 0 and spread and (((amounts - mean) / spread) ** 3).mean() > SKEWED
        )
        spread = spread or 1.0
        if skewed:
            counts = (amounts % 1 == 0).all() and np.median(amounts[amounts > 0]) < 10
            power = 1.0 if counts or spread < DISPERSED * mean else 1.5
            loss = Tweedie(amounts[None] / mean, weights, power)
            logarithmic = self._search(loss)
            weak = logarithmic.best.loss > (1 - STRONG) * logarithmic.constant.loss
        if not (skewed and weak):
            plain = self._search(SquaredError((amounts[None] - mean) / spread, weights))
        if skewed and not weak:
            least = amounts[amounts > 0].min() / 100 if amounts.min() == 0 else amounts.min()
            sums = (mean + spread * plain.best.scores).clip(least)
            longer = len(plain.best.terms) >= len(logarithmic.best.terms)
            allowed = (1 - PLAIN_LEAD if longer else 1 + PLAIN_LEAD) * logarithmic.best.loss
            weak = loss.value(np.log(sums / mean)) > allowed
        if skewed and weak:
            self.link = "log"
            return self._learned(logarithmic, np.log([mean]), 1.0, AMOUNT_DIGITS)[0]
        self.link = "identity"
        (learned,) = self._learned(plain, np.array([mean]), spread, AMOUNT_DIGITS)
        return replace(
            learned, rules=replace(learned.rules, never_negative=bool(amounts.min() >= 0))
        )

    def _search(self, loss: Loss) -> Search:
        room = min(self.problem.language.limits.max_clauses, MAX_TERMS + len(self._stages) - 1)
        search = Search(self.problem, loss, self._settings, room, self._clauses.direction)
        try:
            if self._only_given:
                search.refit(self._given)
            else:
                search.run(self._empty, self._given)
        except Stopped as stop:
            self.stop_reason = stop.reason
        if self.stop_reason == "no_progress" and search.out_of_work:
            self.stop_reason = "work"
        return search

    def _start(self) -> tuple[list[Term], bool]:
        """The terms of `--start`, and whether they are a weighted model's, which gets no others."""
        if not self._settings.task.start:
            return [], False
        path, prolog, language = (
            Path(self._settings.task.start),
            self._session.prolog,
            self.problem.language,
        )
        target, classes = language.target, self._task.classes
        labels = [self._label(stage) for stage in self._stages]
        if not has_points(prolog, path, target, bool(classes)):
            targets = [
                Predicate(h.predicate.name, h.predicate.arity + bool(classes))
                for h in self._task.bias.heads
            ]
            theory = StartTheory(prolog, path, targets)
            self.findings = self.findings + theory.findings
            clauses = [
                c
                for label in labels
                for c in theory.given(language, label, classes).program.clauses
            ]
            terms = (
                self._term(clause, None, None, str(path))
                for clause in clauses
                if not clause.recursive
            )
            return [term for term in terms if term], False
        found = []
        for clause, points, label, place in written_terms(prolog, path, language, bool(classes)):
            if label not in labels:
                raise GelogError(
                    f"{place}: points can be for {' or '.join(map(str, labels))}, not {label}."
                )
            slope = (
                None
                if points.variable is None
                else Slope(points.variable, points.origin, points.low, points.high)
            )
            if slope and self._settings.model.base_score is not None:
                raise GelogError(
                    f"{place}: a slope has no whole points. Remove it, or model.base_score."
                )
            found.append(self._term(clause, slope, labels.index(label), place))
        return [term for term in found if term], True

    def _term(
        self, clause: Clause, slope: Slope | None, which: int | None, place: str
    ) -> Term | None:
        values = values_of(self.problem, clause, slope)
        if values is None:
            raise GelogError(
                f"{place}: the points must be a multiple of one number for each example."
            )
        term = Term(clause.body, values, 0.0, slope, extensible=False, written=clause, only=which)
        if term.spread and self._clauses.direction(term) is not None:
            return term
        why = (
            "breaks model.monotone"
            if term.spread
            else "gives every training example the same points"
        )
        self.findings = [
            *self.findings,
            Finding(f"{place}: this rule {why}, so it is left out.", serious=True),
        ]
        return None

    def _label(self, stage: Stage) -> str | None:
        return None if stage.label is None else self._task.classes[stage.label]

    def _learned(self, search: Search, shifts: Floats, scale: float, digits: int) -> list[Learned]:
        """A score in the model is `shift + scale * score` in the search."""
        fitted, found = search.best, []
        # Once the time is up, Prolog is not asked again.
        clause_of = (
            self._clauses.plainest
            if self.stop_reason in ("no_progress", "work")
            else self._clauses.of
        )
        clauses = [made for term in fitted.terms if (made := clause_of(term))]
        for which, (stage, shift) in enumerate(zip(self._stages, shifts.tolist())):
            own, intercept = _stored(fitted, which, clauses, scale, digits)
            program = Program(tuple(clause for clause, _ in own))
            rules = RuleSet.of(
                program, self.problem.language, self._label(stage), self._settings.task.variables
            )
            intercept = round(shift + intercept, digits - math.floor(math.log10(scale)))
            rules = replace(
                rules, points=[points for _, points in own], intercept=intercept, written=""
            )
            rules = on_scale(rules, scale_of(self._settings.model))
            counts = self._counts(fitted.scores + shifts[:, None], which)
            found.append(Learned(rules, self.stop_reason, counts, None, [], search.beats_chance))
        return found

    def _counts(self, scores: Floats, which: int) -> Confusion:
        answered, wanted = scores[0] > 0, self.labels > 0
        if len(scores) > 1:
            answered, wanted = scores.argmax(axis=0) == which, self.labels == which
        cases = wanted & answered, wanted & ~answered, ~wanted & ~answered, ~wanted & answered
        return Confusion(*(int(np.count_nonzero(each)) for each in cases))


def _stored(
    fitted: Fitted,
    which: int,
    clauses: Sequence[tuple[Clause, Slope | None]],
    scale: float,
    digits: int,
) -> tuple[list[tuple[Clause, Points]], float]:
    """One sum's rules, with rounded points in the data's own units; and its intercept."""
    intercept, *sizes = (scale * fitted.points[:, which]).tolist()
    own = []
    for index in sorted(
        np.flatnonzero(sizes).tolist(), key=lambda index: -round(abs(sizes[index]), 6)
    ):
        term, (clause, slope) = fitted.terms[index], clauses[index]
        weight = float(f"{sizes[index] / term.spread:.{digits}g}")
        intercept -= weight * term.mean
        own.append(
            (
                clause,
                replace(Points(weight, *slope or ()), usual=float(f"{weight * term.mean:.6g}")),
            )
        )
    return own, intercept
