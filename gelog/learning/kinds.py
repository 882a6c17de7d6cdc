"""Chooses between two kinds of model: plain rules and weighted ones."""

import contextlib
import dataclasses
import itertools
import math
from functools import cached_property
from pathlib import Path

from gelog.clock import Stopped
from gelog.fitness.problem import Problem
from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.learning.all_classes import AllClasses
from gelog.learning.checkpoint import Attempt, Checkpoint
from gelog.learning.ordering import MOST_TIME
from gelog.learning.probing import probed
from gelog.learning.sampling import Windows
from gelog.learning.stages import class_order, stages
from gelog.learning.weighted import MAX_TERMS, Weighted
from gelog.logic.modes import Mode
from gelog.logic.programs import Clause, Program
from gelog.model.written_points import has_points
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
STRAY = 0.03  # as few as this are taken for wrong labels
CLOSE = 0.9  # the share of a weighted model's savings at which a sketch is worth finishing
AS_WELL = 0.01  # the share of the labels' nats by which the smaller of two models may be worse
AS_WELL_NATS = 3.0  # and so many more, which chance alone could give
LITERAL_NATS = 2.5  # what a literal of a plain rule gains by being picked from many
AMPLE_NATS = 8.0  # of the labels for each literal. With fewer, rules may fit noise exactly.
CLEAR_LEAD = 2.0  # standard deviations of a count of errors


class Kinds:
    """Says which kind of model to learn first, whether to try the other too, and which to keep."""

    def __init__(self, session: Session, task: Task, settings: Settings) -> None:
        self._session, self._task, self._settings = session, task, settings
        self._weighted: dict[Mode, Weighted] = {}

    def weighted(self, head: Mode) -> Weighted:
        if head not in self._weighted:
            own = [stage for stage in stages(self._task, weighted=True) if stage.head == head]
            self._weighted[head] = Weighted(self._session, self._task, self._settings, own)
        return self._weighted[head]

    @cached_property
    def _judge(self) -> AllClasses:
        return AllClasses(self.weighted(self._task.bias.heads[0]))

    def choose_first(self, progress: Checkpoint) -> None:
        """`auto` begins with plain rules if a short search finds exact ones.

        A Prolog task, plain rules to start from and the paper's fitness make it mean plain rules.
        """
        task, settings, start = self._task, self._settings, self._settings.task.start
        kind, target = model_kind(task, settings), task.bias.heads[0].predicate
        may_weigh = start and settings.model.kind != "rules"
        if may_weigh and has_points(
            self._session.prolog, Path(str(start)), target, bool(task.classes)
        ):
            kind = "weighted"
        if kind == "auto" and task.classes and not (start or settings.fitness.measure == "paper"):
            clock, exact = self._session.prolog.process.clock, False
            with contextlib.suppress(Stopped), clock.within(clock.left() * MOST_TIME):
                progress.sketch, exact = sketch(self._session, task, settings)
            clock.check()
            progress.undecided, kind = True, "rules" if exact else "weighted"
        if kind == "weighted":  # its fit settles an amount's link
            progress.link = "logistic" if task.train[target].amounts is None else "identity"

    def worth_a_rival(self, progress: Checkpoint) -> bool:
        """Whether the other kind could do better than the model that has been learned."""
        if not self._task.classes:
            return False
        if not progress.link:
            # Noise-free labels that pay for so many rules are beyond a weighted model's page.
            intricate = any(
                len(each.rules.program.clauses) > MAX_TERMS for each in progress.learned
            )
            return not intricate and any(each.counts.errors for each in progress.learned)
        judge = self._judge
        weighted = judge.weighted([each.rules for each in progress.learned])
        ample = judge.empty.nats >= AMPLE_NATS * _literals(_clauses(progress.attempt()))
        if ample and weighted.errors <= NEARLY_EXACT * judge.empty.errors:
            return True
        sketched = list(filter(judge.changes_the_answer, progress.sketch))
        saved = judge.empty.nats - judge.plain(sketched).nats - LITERAL_NATS * _literals(sketched)
        theirs = judge.empty.nats - weighted.nats - _luck(progress.attempt())
        return bool(sketched) and saved >= CLOSE * theirs - AS_WELL_NATS

    def better(self, one: Attempt, other: Attempt) -> Attempt:
        """Plain rules that are exact beyond luck win. Of two that explain as well, the smaller does.

        `one` was learned first. If that is plain, the labels seem free of noise, so a clear lead
        in right answers counts for more than one in probabilities.
        """
        plain, weighted = (other, one) if one.link else (one, other)
        is_exact = not any(each.counts.errors for each in plain.learned)
        if is_exact and plain is one:
            return plain
        judge = self._judge
        ours, theirs = (
            judge.plain(_clauses(plain)),
            judge.weighted([e.rules for e in weighted.learned]),
        )
        longest = _literals(_clauses(weighted))
        size = _literals(_clauses(plain))  # each literal may owe a right answer to luck
        if plain is one and ours.errors + size < theirs.errors - CLEAR_LEAD * math.sqrt(
            theirs.errors
        ):
            return plain
        has_strays = ours.errors <= min(theirs.errors, STRAY * judge.empty.errors)
        ample = plain is one or judge.empty.nats >= 2 * AMPLE_NATS * size
        if ample and (is_exact or (has_strays and size <= longest + 2)):
            return plain
        lead = theirs.nats + _luck(weighted) - ours.nats - LITERAL_NATS * size
        if abs(lead) > AS_WELL * judge.empty.nats + AS_WELL_NATS:
            return plain if lead > 0 else weighted
        return plain if size <= longest else weighted


def _luck(weighted: Attempt) -> float:
    """The nats that it may owe to chance. A term on one column is shrunk, and gains little."""
    return sum(1 + LITERAL_NATS * max(len(each.body) - 2, 0) for each in set(_clauses(weighted)))


def _clauses(attempt: Attempt) -> list[Clause]:
    return [clause for each in attempt.learned for clause in each.rules.program.clauses]


def _literals(clauses: list[Clause]) -> int:
    return sum(len(clause.body) for clause in set(clauses))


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
            nats = -sum(
                n * math.log(n / len(own)) for n in (own.positives, len(own) - own.positives)
            )
            ample = nats >= AMPLE_NATS * _literals(list(program.clauses))
            if not errors and ample and (rows if exact else own.positives) >= SOME_SIZE:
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
