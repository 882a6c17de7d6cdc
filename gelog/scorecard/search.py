"""Fits a weighted model: first the terms that stand out alone, and then the weak ones together."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gelog.coverage.arrays import Floats
from gelog.fitness.problem import Problem
from gelog.guidance.refinements import Refinements
from gelog.logic.programs import Literal
from gelog.scorecard.chance import Chance, ranks, unpicked
from gelog.scorecard.columns import Columns
from gelog.scorecard.dense import noise_in
from gelog.scorecard.fitting import Fitted, Fitter
from gelog.scorecard.losses import Derivatives, LogLoss, Loss
from gelog.scorecard.related import conjunctions, tables_of
from gelog.scorecard.terms import Term
from gelog.settings import Settings

ENTRY = 8.0  # nats that a term must gain past its price, to stand out alone
CLEAR_SIGNAL, SOME_SIGNAL = 0.025, 0.3  # p-values
NEGLIGIBLE = 0.002  # the share of what the strong terms explain that the weak ones must add
SLIGHT = 0.0004  # and the share that each must add
FEW_LABELS = 15  # about the rarer label's count. Fewer could not pay the whole penalty.
TESTABLE = 50  # if strong terms leave fewer of that label unexplained, a test has no power
MANY = 4  # strong terms, among which weak ones are expected with no test
SURE = 4.0  # nats past the price of every choice, at which a model needs no test of chance
DISCOUNT = 0.8  # the share of their noise that is taken out of very few labels
PLENTY = 250  # about the rarer label's count, at which that share has fallen to 0
# These bound the time.
ROUNDS = 8  # steps with new terms, at one price of entry
SEARCHES = 2  # of those steps, in which the beam looks for conjunctions
ADDITIONS, MAX_ADDITIONS = 12, 60  # in one step, which has a few more for each sum
SETTLED = 0.002  # a step that gains less than this share of the loss at stake is the last
MAX_TESTS = 3  # in a term


class Search:
    """`direction` is None for a term that may not be used, and else as `Fitter` has it.

    Whenever it is stopped, `best` is the best model so far.
    """

    def __init__(
        self,
        problem: Problem,
        loss: Loss,
        settings: Settings,
        room: int,
        direction: Callable[[Term], int | None],
    ) -> None:
        self._problem, self._loss, self._settings, self._direction = (
            problem,
            loss,
            settings,
            direction,
        )
        self._tables: list[Refinements] = []
        self._columns: Columns | None = None
        self._given: Sequence[Term] = ()
        self._found: list[Term] = []
        self._searches = 0
        self.constant = self._now = Fitted.constant(loss)
        start = loss.derivatives(self.constant.scores)
        self._dispersion = start.dispersion
        self._labels = float(start.curvatures.sum())
        # No rule rests on fewer examples than this. A rare class has few to spare.
        usual = min(problem.size // 300, int(self._labels) // 10)
        self._least = max(min(problem.size // 4, max(5, usual)), 1)
        self._weight = settings.fitness.size * min(self._labels / FEW_LABELS, 1)
        self._fitter = Fitter(loss, room, self._weight, lambda term: direction(term) or 0)
        self.beats_chance = self._is_kept = False

    @property
    def best(self) -> Fitted:
        return self._now if self.beats_chance or self._is_kept else self.constant

    @property
    def out_of_work(self) -> bool:
        return self._problem.work >= (self._settings.stop.work or math.inf)

    def refit(self, terms: Sequence[Term]) -> None:
        """Fit just these terms."""
        self._given, self._fitter.room, self._is_kept = terms, len(terms), True
        for _ in range(1 + len(terms) // ADDITIONS):
            self._descend(0)

    def run(self, empty: Sequence[tuple[Literal, Floats]], given: Sequence[Term]) -> None:
        """`empty` is as `Columns` has it, and the `given` terms are offered with all others."""
        problem, settings = self._problem, self._settings
        self._given, self._tables = given, tables_of(problem, settings.stop.patience)
        if self._tables and not self._tables[0].prefix:
            self._columns = Columns(problem, self._tables[0], empty, self._least)
            if settings.model.base_score is not None:  # whole points need bins
                self._columns.forgo_slopes()
        self._descend(ENTRY * self._weight)
        terms = unpicked(problem, self._tables, [self._columns.slopes] if self._columns else [])
        chance, strong = Chance(problem, terms, settings.seed), self._now
        if self.beats_chance:
            left = self._loss.derivatives(strong.scores).curvatures.sum()
            testable = len(strong.terms) < MANY and left >= TESTABLE
            if testable and chance.p_value(self._left(), SOME_SIGNAL) > SOME_SIGNAL:
                return
        else:
            # One wild amount does more harm than one wrong probability, so amounts need more.
            enough = SOME_SIGNAL if isinstance(self._loss, LogLoss) else CLEAR_SIGNAL
            p_value = chance.p_value(ranks(self._loss.targets), enough)
            self.beats_chance, self._is_kept = p_value <= CLEAR_SIGNAL, p_value <= enough
            if not self._is_kept:
                self._is_kept = isinstance(self._loss, LogLoss)  # with just the strong terms
                return
        if not self.out_of_work:
            if isinstance(self._loss, LogLoss) and self._labels < PLENTY and terms:
                steps = [self._columns.steps()] if self._columns else []
                noise = noise_in(problem, self._loss, strong.scores, terms + steps)
                self._fitter.discount(noise, DISCOUNT * (1 - self._labels / PLENTY))
            saved = (self.constant.loss - strong.loss) / self._dispersion
            self._descend(SLIGHT * saved)
        if strong.loss - self._now.loss < NEGLIGIBLE * (self.constant.loss - strong.loss):
            self._now = strong

    def _left(self) -> Floats:
        """Residuals that can change places: of even variance, and without what shrinkage leaves."""
        local = self._loss.derivatives(self._now.scores)
        design = np.array([np.ones(self._problem.size), *(t.standard for t in self._now.terms)]).T
        left = []
        for slopes, scale in zip(local.slopes, np.sqrt(local.curvatures + 1e-9)):
            scaled = design * scale[:, None]
            left.append(slopes / scale - scaled @ np.linalg.lstsq(scaled, slopes / scale)[0])
        return np.array(left)

    def _descend(self, entry: float) -> None:
        problem, loss, fitter = self._problem, self._loss, self._fitter
        for turn in range(ROUNDS):
            local = fitter.derivatives(self._now)
            offered = [t for t in self._offers(local, turn) if self._direction(t) is not None]
            offered = [t for t in offered if entry or t in self._given or not _cuts_a_history(t)]
            adds = min(ADDITIONS + 3 * len(loss.targets), MAX_ADDITIONS)
            self._now, gain = fitter.step(self._now, local, offered, entry, adds)
            self.beats_chance = self.beats_chance or self._is_sure()
            problem.charge(problem.size * (len(offered) + len(self._now.terms)) ** 2 / 20_000)
            at_stake = min(self.constant.loss - self._now.loss, self._now.loss) / local.dispersion
            if gain < max(SETTLED * at_stake, 0.5) or self.out_of_work:
                break
        self._now = fitter.step(self._now, fitter.derivatives(self._now), (), entry, 0)[0]

    def _is_sure(self) -> bool:
        """Whether the model gains more than the best of all such models would by luck."""
        saved = (self.constant.loss - self._now.loss) / self._dispersion
        families = 1 + sum(len(set(each.families.tolist())) for each in self._tables)
        return saved > self._now.price + math.log(families) * len(self._now.terms) + SURE

    def _offers(self, local: Derivatives, turn: int) -> Iterator[Term]:
        if self._columns:
            yield from self._columns.singles(local)
            parents = [
                (term, int(np.abs(points).argmax()))
                for term, points in zip(self._now.terms, self._now.points[1:])
                if term.extensible and term.tests < MAX_TESTS
            ]
            yield from self._columns.extensions(parents, local)
            yield from self._columns.tilted(parents, local)
        if turn < SEARCHES:
            # The sums take turns, the least certain first.
            order = np.argsort(-local.curvatures.sum(axis=1).round(6), kind="stable")
            which, self._searches = int(order[self._searches % len(order)]), self._searches + 1
            self._found = [
                term
                for table in self._tables
                for term in conjunctions(
                    self._problem, table, local, which, self._least, self._weight
                )
            ]
        yield from self._found
        yield from self._given


def _cuts_a_history(term: Term) -> bool:
    """Its window was picked on these same labels, so a step or a hinge on it must stand out alone."""
    is_line = term.slope and term.slope.low < term.slope.origin < term.slope.high
    aggregates = (call.predicate.aggregate for call in term.body)
    return not (is_line and term.tests == 1) and any(each and each.history for each in aggregates)
