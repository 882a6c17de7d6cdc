"""Ends a search under a time limit early enough for its result to be scored and written."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from gelog.clock import Clock
from gelog.model.judging import first_rules
from gelog.model.model import RuleSet
from gelog.session import Session
from gelog.task.task import Task

# Estimates from runs on a slow machine. One that is too high only ends a search a little early.
FIXED_SECONDS = 0.05
EXAMPLE_SECONDS = 12e-6  # to score one example with a cheap program
TABLE_SECONDS = 0.25  # for SQL, and for Prolog's check of it, on training and on held-out rows
CELL_SECONDS = 1e-6  # to write a cell into facts.pl
RIVAL_SECONDS = 1.0  # to find the other programs that compute a table's text
MOST_CELLS = 1_000_000
MOST_KEPT = 0.5  # of the time that is left when learning begins
LEAST_KEPT, LEAST_SECONDS = 0.1, 2.0  # the smaller of the two, for a machine that is busy
NOTICEABLE = 0.1  # seconds in one predicate; less may be no more than a pause of the machine
TIMED_EXAMPLES = 24
TIMINGS = 10  # at most so many in the time that is allowed
SAFETY = 1.5  # on a timed figure
STAGE_SHARES = 1.5  # even shares of the spare time that a stage may take, since most need less
SHORT_SHARE = 1.0  # seconds, in which an evolution may not get to its first rule


class Shares:
    """Divides a time limit among stages. What each takes besides its search is set aside first."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._began = clock, clock.elapsed()
        self._stages, self._searched, self._share = 0, 0.0, math.inf
        self.are_short = False

    def begin(self, left: int) -> None:
        """Call this at the start of a stage, with the number that are left."""
        besides = (self._clock.elapsed() - self._began - self._searched) / max(self._stages, 1)
        spare = max(self._clock.left() - SAFETY * besides * left * (left > 1), 0)
        self._share = spare * min(STAGE_SHARES / left, 1)
        self._stages, self.are_short = self._stages + 1, self._share < SHORT_SHARE

    @contextmanager
    def searching(self) -> Iterator[None]:
        began = self._clock.elapsed()
        try:
            with self._clock.within(self._share):
                yield
        finally:
            taken = self._clock.elapsed() - began
            self._searched, self._share = self._searched + taken, max(self._share - taken, 0)


class Pace:
    """Estimates what scoring will take. The kb may be slow, so it times the leading program."""

    def __init__(self, session: Session, task: Task) -> None:
        self._session, self._task = session, task
        self._clock: Clock = session.prolog.process.clock
        self._examples = sum(map(len, [*task.train.values(), *task.test.values()]))
        self._end = self._allowed = self._next_timing = math.inf
        self._proving: dict[object, float] = {}  # seconds for all examples, by target

    @property
    def scoring_seconds(self) -> float:
        seconds = FIXED_SECONDS + self._examples * EXAMPLE_SECONDS
        seconds += max(sum(self._proving.values()), SAFETY * self._examples * self._slowest_call())
        if self._task.pairs:
            seconds += RIVAL_SECONDS
        if tables := self._task.tables:
            parts = 2 if any(self._task.test.values()) else 1
            seconds += (
                parts * TABLE_SECONDS + min(tables.train.dataset.cells, MOST_CELLS) * CELL_SECONDS
            )
        return seconds

    @contextmanager
    def searching(self) -> Iterator[None]:
        self._allowed = self._clock.left()
        if self._allowed < math.inf:
            self._next_timing = self._clock.elapsed()
            self._end = self._next_timing + self._allowed
            self.keep_time()
        try:
            yield
        finally:
            self._clock.scoring_begins = self._next_timing = math.inf

    def due(self) -> bool:
        return not self._task.tables and self._clock.elapsed() >= self._next_timing

    def time(self, rules: RuleSet) -> None:
        """Prove the rules on a few examples, and keep as much time as all of them would take."""
        task, session, began = self._task, self._session, self._clock.elapsed()
        examples = task.train[rules.target]
        sample = examples[examples.sample(TIMED_EXAMPLES, 0)]
        first_rules(session.prolog, rules, sample, session.oracle.limit)
        taken = self._clock.elapsed() - began
        count = len(examples) + len(task.test.get(rules.target, ()))
        self._proving[rules.target] = SAFETY * taken * count / len(sample)
        self._next_timing = began + max(self._allowed / TIMINGS, taken * TIMINGS)
        self.keep_time()

    def keep_time(self) -> None:
        """Set the search's deadline by what is known now."""
        if self._allowed < math.inf:
            least = min(self._allowed * LEAST_KEPT, LEAST_SECONDS)
            kept = min(max(self.scoring_seconds, least), self._allowed * MOST_KEPT)
            self._clock.scoring_begins = self._end - kept

    def _slowest_call(self) -> float:
        """The next program may call any predicate, before there is a chance to time it."""
        spent = self._session.oracle.spent.items()
        slow = [s / calls for p, (s, calls) in spent if s > NOTICEABLE and not p.definition]
        return 0.0 if self._task.tables else max(slow, default=0.0)
