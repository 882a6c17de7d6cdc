"""Answers calls to the background knowledge, asking Prolog each question once."""

import operator
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, keep_freed_memory, spread
from gelog.coverage.cache import Cache
from gelog.coverage.index import Index
from gelog.coverage.swelling import LONG_TERM, without_swollen
from gelog.coverage.symbols import Symbols
from gelog.errors import GelogError
from gelog.logic.modes import INPUT, Mode, call_text
from gelog.logic.programs import ORDERINGS, Predicate
from gelog.prolog.session import Answers, Prolog, Trouble
from gelog.settings import EvaluationSettings

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    name: getattr(operator, function) for name, function in ORDERINGS.items()
}
MAX_CUT_SHORT = 50  # different calls in one request, cached or not, that make a runaway
MAX_LISTED_FACTS = 200_000  # larger tables are asked for just the keys that are met
MAX_FILTERED = 2_000_000
BATCH = 10_000


class Runaway(GelogError):
    """A predicate is cut short on so many calls that it is no use going on with it."""


class RunawayHelper(Runaway):
    """A call of a helper was cut short. That rules out a guess of the search, and ends no run."""


class Solutions(NamedTuple):
    """The answers to a batch of calls. Call i has `values[starts[i]:][:counts[i]]`."""

    counts: Ids
    starts: Ids
    values: Ids  # a column for each unbound argument
    doubt: Flags | None = None  # calls that raised or were cut short; they have no answers


class Table(NamedTuple):
    """A predicate's answers for one call pattern. Row 0 stands for keys that it lacks."""

    finder: Index
    keys: list[Ids]
    known: Solutions
    cut: Flags  # the calls in doubt that were cut short


class Oracle:
    """The search's one way to the kb: it answers batches of calls, from its cache if it can."""

    def __init__(self, prolog: Prolog, settings: EvaluationSettings) -> None:
        keep_freed_memory()
        self.prolog = prolog
        self.limit = settings.inferences
        self.symbols = Symbols()
        self.cache = Cache(settings.memory)
        self.spent: dict[Predicate, tuple[float, int]] = {}  # seconds and calls, for pacing a run
        self.errors: dict[Predicate, str] = {}  # the first trouble that each predicate gave
        # Call patterns that left an output unbound. Their rows are in doubt, for Prolog to decide.
        self.partly_bound: set[tuple[Predicate, tuple[int, ...]]] = set()
        self._inputs: dict[Predicate, list[tuple[int, ...]]] = {}
        self._troubled: set[Predicate] = set()
        self._raised: dict[tuple[Predicate, tuple[int, ...]], str] = {}  # by call pattern
        self._epoch = 0
        # These answer an aggregate for many keys at once, just as Prolog would, or else give None.
        self.in_bulk: dict[Predicate, Callable[[Ids], Answers | None]] = {}

    def declare(self, modes: Sequence[Mode]) -> None:
        """Note how predicates may be called, so that one call can answer many."""
        for mode in modes:
            patterns = self._inputs.setdefault(mode.predicate, [])
            patterns[:] = sorted({*patterns, mode.positions(INPUT)}, key=len)

    def forget(self) -> None:
        """The background knowledge has changed."""
        self._epoch += 1

    def kind(self, predicate: Predicate) -> str:
        return "impure" if predicate.aggregate else self.prolog.definition(predicate).kind

    def call(self, predicate: Predicate, args: Sequence[Ids | None], rows: int) -> Solutions:
        """Call the predicate once for each row. `None` stands for an unbound argument."""
        bound = tuple([i for i, arg in enumerate(args) if arg is not None])
        columns = [arg for arg in args if arg is not None]
        if len(bound) == 2 and predicate.name in COMPARISONS and not predicate.template:
            left, right = map(self.symbols.numbers, columns)
            if not np.isnan(left - right).any():
                holds = COMPARISONS[predicate.name](left, right).astype(np.intp)
                return Solutions(holds, np.zeros(rows, np.intp), np.empty((1, 0), np.intp))
        elif predicate.aggregate or self.kind(predicate) == "pure":
            for inputs in self._inputs.get(predicate, ()):
                if set(inputs) < set(bound) and (
                    found := self._filter(predicate, args, inputs, rows)
                ):
                    return found
        return self._look_up(predicate, bound, columns, rows)

    def facts(self, predicate: Predicate) -> Ids | None:
        """Every fact's arguments, if the predicate is a table of facts that is not huge."""
        if predicate.aggregate:
            return None
        kind, clauses, _ = self.prolog.definition(predicate)
        if kind != "facts" or clauses > MAX_LISTED_FACTS or not predicate.arity:
            return None
        key = self._epoch, predicate
        rows: Ids | None = self.cache.get(key)
        if rows is None:
            rows = self.symbols.intern(self.prolog.all_facts(predicate)).reshape(
                -1, predicate.arity
            )
            rows = rows[np.sort(Index(list(rows.T), len(rows)).firsts())]
            self.cache.put(key, rows, rows.nbytes)
        return rows

    def ask(
        self, predicate: Predicate, bound: Sequence[int], keys: list[Ids], rows: int
    ) -> Answers:
        """Put the calls to Prolog, whether or not they were asked before. A runaway ends early."""
        if predicate in self.in_bulk and tuple(bound) == (0,):
            computed = self.in_bulk[predicate](keys[0])
            if computed is not None:
                return computed
        texts = list(map(",".join, zip(*map(self.symbols.show, keys)))) if keys else [""] * rows
        limit = None if self.kind(predicate) == "facts" else self.limit
        values: list[str] = []
        counts: list[int] = []
        allowed = 1 if predicate.definition else MAX_CUT_SHORT
        for start in range(0, rows, BATCH):
            batch = texts[start : start + BATCH]
            began = time.monotonic()
            answers = self.prolog.answers(predicate, bound, batch, limit, allowed)
            seconds, calls = self.spent.get(predicate, (0.0, 0))
            self.spent[predicate] = seconds + time.monotonic() - began, calls + len(batch)
            if limit and max(map(len, batch)) > LONG_TERM:
                inputs = [self.symbols.show(each[start : start + BATCH]) for each in keys]
                answers = without_swollen(answers, inputs, predicate.arity - len(bound))
            values += answers.values
            counts += answers.counts
            if min(answers.counts) < 0:
                self._troubled.add(predicate)
                allowed -= answers.counts.count(Trouble.CUT_SHORT)
                if Trouble.UNBOUND in answers.counts:
                    self.partly_bound.add((predicate, tuple(bound)))
            if Trouble.RAISED in answers.counts:
                self._raised.setdefault((predicate, tuple(bound)), answers.error)
            if allowed <= 0:
                break
        return Answers(values, counts, "")

    def _filter(
        self, predicate: Predicate, args: Sequence[Ids | None], inputs: tuple[int, ...], rows: int
    ) -> Solutions | None:
        """Call a pure predicate with just its inputs, and compare the other arguments after."""
        given = [arg for i, arg in enumerate(args) if i in inputs and arg is not None]
        free = self._look_up(predicate, inputs, given, rows)
        if (free.doubt is not None and free.doubt.any()) or free.counts.sum() > MAX_FILTERED:
            return None
        outputs = [arg for i, arg in enumerate(args) if i not in inputs]
        owners, answers = spread(free.starts, free.counts)
        values = free.values[answers]
        keep = np.ones(len(owners), bool)
        for position, wanted in enumerate(outputs):
            if wanted is not None:
                keep &= values[:, position] == wanted[owners]
        counts = np.bincount(owners[keep], minlength=rows)
        unbound = [position for position, arg in enumerate(outputs) if arg is None]
        return Solutions(counts, counts.cumsum() - counts, values[keep][:, unbound])

    def _look_up(
        self, predicate: Predicate, bound: tuple[int, ...], columns: list[Ids], rows: int
    ) -> Solutions:
        key = self._epoch, predicate, bound
        cached: Table | None = self.cache.get(key)
        table = cached or self._first_table(predicate, bound)
        codes = table.finder.find(columns, rows)
        if table.known.doubt is not None and not codes.all():
            table = self._extend(table, predicate, bound, [c[codes == 0] for c in columns])
            codes = table.finder.find(columns, rows)
        counts, starts, values, doubt = table.known
        if table is not cached:
            nbytes = table.finder.nbytes + values.nbytes + counts.nbytes * (3 + len(bound))
            self.cache.put(key, table, nbytes)
        troubled = doubt[codes] if doubt is not None and predicate in self._troubled else None
        if troubled is not None and troubled.any():
            self._report(predicate, bound, columns, codes * table.cut[codes])
        return Solutions(counts.take(codes), starts.take(codes), values, troubled)

    def _report(
        self, predicate: Predicate, bound: tuple[int, ...], columns: list[Ids], cut: Ids
    ) -> None:
        """Note a request's trouble. `cut` has the code of each call that was cut short, or 0.

        Cached calls count as new ones do, so that eviction changes no note and no error.
        """
        if predicate.definition:  # a helper is a guess of the search, so its faults are no news
            if cut.any():
                raise RunawayHelper(f"a helper does not finish within {self.limit:,} inferences.")
            return
        runaway = np.count_nonzero(np.bincount(cut)[1:]) >= MAX_CUT_SHORT
        declared = any(set(each) <= set(bound) for each in self._inputs.get(predicate) or [()])
        if not runaway and (predicate in self.errors or not declared):
            return
        if cut.any():
            row, args = np.flatnonzero(cut)[0], ["_"] * predicate.arity
            for position, column in zip(bound, columns):
                args[position] = self.symbols.texts[column[row]]
            call = call_text(predicate, args)[:200]
            trouble = f"does not finish within {self.limit:,} inferences, as in {call}"
        elif (predicate, bound) in self._raised:
            trouble = f"raises an error: {self._raised[predicate, bound]}"
        else:
            return
        self.errors[predicate] = trouble
        if runaway:
            raise Runaway(
                f"{predicate} {trouble}. Mend it, remove its mode, or raise evaluation.inferences."
            )

    def _first_table(self, predicate: Predicate, bound: tuple[int, ...]) -> Table:
        """All answers of a table of facts, or else none yet. Only the latter has `doubt`."""
        facts = self.facts(predicate)
        rows = np.empty((0, predicate.arity), np.intp) if facts is None else facts
        keys = [np.ascontiguousarray(rows[:, position]) for position in bound]
        index = Index(keys, len(rows))
        counts = np.bincount(index.codes, minlength=1)
        unbound = [position for position in range(predicate.arity) if position not in bound]
        values = rows[np.argsort(index.codes, kind="stable")][:, unbound]
        doubt = np.zeros(1, bool) if facts is None else None
        known = Solutions(counts, counts.cumsum() - counts, values, doubt)
        return Table(index, keys, known, np.zeros(1, bool))

    def _extend(
        self, table: Table, predicate: Predicate, bound: tuple[int, ...], missing: list[Ids]
    ) -> Table:
        # In the request's order, so that a runaway's first cut is met whatever was cached.
        distinct = np.sort(Index(missing, len(missing[0]) if missing else 1).firsts())
        answers = self.ask(predicate, bound, [each[distinct] for each in missing], len(distinct))
        new_keys = [column[distinct[: len(answers.counts)]] for column in missing]
        old, new = table.known, np.array(answers.counts, np.intp)
        assert old.doubt is not None
        found = np.maximum(new, 0)
        values = self.symbols.intern(answers.values).reshape(found.sum(), old.values.shape[1])
        keys = [np.concatenate(pair) for pair in zip(table.keys, new_keys)]
        index = Index(keys, table.finder.size + len(new))
        # Entry i is for the i-th key asked, so the entries are reordered to follow the codes.
        before = np.concatenate([[0], table.finder.codes])
        order = np.concatenate([[0], index.firsts() + 1])
        counts = np.concatenate([old.counts[before], found])
        starts = np.concatenate([old.starts[before], len(old.values) + found.cumsum() - found])
        doubt = np.concatenate([old.doubt[before], new < 0])
        cut = np.concatenate([table.cut[before], new == Trouble.CUT_SHORT])
        all_values = np.concatenate([old.values, values])
        known = Solutions(counts[order], starts[order], all_values, doubt[order])
        return Table(index, keys, known, cut[order])
