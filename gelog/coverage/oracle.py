"""Answers calls to the background knowledge, asking Prolog each question once."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, spread
from gelog.coverage.cache import Cache
from gelog.coverage.index import Index
from gelog.coverage.symbols import Symbols
from gelog.errors import GelogError
from gelog.logic.modes import INPUT, Mode, call_text
from gelog.logic.programs import Predicate
from gelog.prolog.session import Answers, Prolog
from gelog.settings import EvaluationSettings

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "=<": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
MAX_CUT_SHORT = 50  # calls in one batch, after which a predicate counts as a runaway
MAX_LISTED_FACTS = 200_000  # larger tables are asked for just the keys that are met
MAX_FILTERED = 2_000_000
BATCH = 10_000
NO_LIMIT = 1 << 60


class Runaway(GelogError):
    pass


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


class Oracle:
    def __init__(self, prolog: Prolog, settings: EvaluationSettings) -> None:
        self.prolog = prolog
        self.limit = settings.inferences
        self.symbols = Symbols()
        self.cache = Cache(settings.memory)
        self.errors: dict[Predicate, str] = {}  # the first trouble that each predicate gave
        self._inputs: dict[Predicate, list[tuple[int, ...]]] = {}
        self._troubled: set[Predicate] = set()
        self._epoch = 0

    def declare(self, modes: Sequence[Mode]) -> None:
        """Note how predicates may be called, so that one call can answer many."""
        for mode in modes:
            patterns = self._inputs.setdefault(mode.predicate, [])
            patterns[:] = sorted({*patterns, mode.positions(INPUT)}, key=len)

    def forget(self) -> None:
        """The background knowledge has changed."""
        self._epoch += 1

    def kind(self, predicate: Predicate) -> str:
        return self.prolog.definition(predicate).kind

    def call(self, predicate: Predicate, args: Sequence[Ids | None], rows: int) -> Solutions:
        """Call the predicate once for each row. `None` stands for an unbound argument."""
        bound = tuple([i for i, arg in enumerate(args) if arg is not None])
        columns = [arg for arg in args if arg is not None]
        if len(bound) == 2 and predicate.name in COMPARISONS and not predicate.template:
            left, right = map(self.symbols.numbers, columns)
            if not np.isnan(left - right).any():
                holds = COMPARISONS[predicate.name](left, right).astype(np.intp)
                return Solutions(holds, np.zeros(rows, np.intp), np.empty((1, 0), np.intp))
        elif self.kind(predicate) == "pure":
            for inputs in self._inputs.get(predicate, ()):
                if set(inputs) < set(bound) and (
                    found := self._filter(predicate, args, inputs, rows)
                ):
                    return found
        return self._look_up(predicate, bound, columns, rows)

    def facts(self, predicate: Predicate) -> Ids | None:
        """Every fact's arguments, if the predicate is a table of facts that is not huge."""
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
        """Put the calls to Prolog, whether or not they were asked before."""
        texts = list(map(",".join, zip(*map(self.symbols.show, keys)))) if keys else [""] * rows
        limit = NO_LIMIT if self.kind(predicate) == "facts" else self.limit
        values: list[str] = []
        counts: list[int] = []
        declared = any(set(each) <= set(bound) for each in self._inputs.get(predicate) or [()])
        for start in range(0, rows, BATCH):
            batch = texts[start : start + BATCH]
            answers = self.prolog.answers(predicate, bound, batch, limit, MAX_CUT_SHORT)
            values += answers.values
            counts += answers.counts
            if min(answers.counts) < 0:
                self._troubled.add(predicate)
            if answers.error and declared:
                self.errors.setdefault(predicate, f"raises an error: {answers.error}")
            if -2 in answers.counts and (declared or len(answers.counts) < len(batch)):
                row, args = counts.index(-2), ["_"] * predicate.arity
                for position, column in zip(bound, keys):
                    args[position] = self.symbols.texts[column[row]]
                trouble = f"does not finish within {limit:,} inferences, as in "
                self.errors[predicate] = trouble + call_text(predicate, args)[:200]
            if len(answers.counts) < len(batch):
                raise Runaway(
                    f"{predicate} {self.errors[predicate]}. Mend it, remove its mode, "
                    "or raise evaluation.inferences."
                )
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
        return Solutions(counts[codes], starts[codes], values, troubled)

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
        return Table(index, keys, Solutions(counts, counts.cumsum() - counts, values, doubt))

    def _extend(
        self, table: Table, predicate: Predicate, bound: tuple[int, ...], missing: list[Ids]
    ) -> Table:
        distinct = Index(missing, len(missing[0]) if missing else 1).firsts()
        new_keys = [column[distinct] for column in missing]
        answers = self.ask(predicate, bound, new_keys, len(distinct))
        old, new = table.known, np.array(answers.counts, np.intp)
        assert old.doubt is not None
        found = np.maximum(new, 0)
        values = self.symbols.intern(answers.values).reshape(found.sum(), old.values.shape[1])
        keys = [np.concatenate(pair) for pair in zip(table.keys, new_keys)]
        index = Index(keys, table.finder.size + len(distinct))
        # Entry i is for the i-th key asked, so the entries are reordered to follow the codes.
        before = np.concatenate([[0], table.finder.codes])
        order = np.concatenate([[0], index.firsts() + 1])
        counts = np.concatenate([old.counts[before], found])
        starts = np.concatenate([old.starts[before], len(old.values) + found.cumsum() - found])
        doubt = np.concatenate([old.doubt[before], new < 0])
        all_values = np.concatenate([old.values, values])
        return Table(index, keys, Solutions(counts[order], starts[order], all_values, doubt[order]))
