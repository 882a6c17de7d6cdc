"""All that can be said of a table of bindings with one more literal.

A literal with at most one answer for each row adds a column instead of rows. Conditions on such
a column bring its literals along, which looks ahead at no cost in rows.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, Words, flags_at, spread
from gelog.coverage.index import Index
from gelog.coverage.oracle import MAX_CUT_SHORT, Runaway, Solutions
from gelog.coverage.symbols import MISSING
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import (
    BATCH_ROWS,
    Args,
    Batch,
    Column,
    alike,
    assignments,
    batches,
    by_type,
    fair_share,
    filled,
    lineages,
    reusing,
)
from gelog.guidance.thresholds import thresholds
from gelog.logic.fresh import fresh_variables
from gelog.logic.modes import CONSTANT, INPUT, Mode, compatible
from gelog.logic.programs import SAME, Literal, constant_size, size_of
from gelog.logic.terms import Variable

# These bound the time and memory of one table. No trial of other values is on record.
MAX_SUPPORT = 4  # literals behind one condition's inputs
MAX_COLUMN_COST = 2  # literals behind one column
MAX_COLUMNS = 150
MAX_CONSTANTS = 64  # for one assignment
THRESHOLDS = 20_000  # that all the comparisons share, past two each
CALLS = 2_500_000  # rows times assignments
ASSIGNMENTS = (300, 2500)  # the least and the most, whatever the rows
UNBOUND = 1 << 30  # the depth of a column that may be matched, but is no input
EQUALITY = Mode(SAME, INPUT * 2, ("", ""))


class Condition(NamedTuple):
    """One literal, as a mode and the columns or constants that fill it."""

    mode: Mode
    args: Args
    negated: bool = False


class Generator(NamedTuple):
    """Literals that bring new variables, with several values for some row."""

    literals: tuple[Literal, ...]
    rows: int
    origins: Ids  # of the rows for which it has answers


class Conditions:
    """The distinct conditions on a table, cheapest first, with the rows for which each holds."""

    def __init__(
        self,
        problem: Problem,
        columns: Sequence[Column],
        origins: Ids,
        positive: Flags,
        equatable: Sequence[Column] = (),
        *,
        pack: Callable[[Flags], Words] | None = None,  # in place of a plain bit for each row
        modes: Sequence[Mode] | None = None,
        levels: int = MAX_SUPPORT + 1,
        reach: int = MAX_COLUMN_COST,
        effort: float = 1,
        family: int = 0,  # of its new variables, if the columns hold another table's
    ) -> None:
        self._problem, self._language, self._oracle = problem, problem.language, problem.oracle
        self._origins, self._positive = origins, positive
        # A condition is of use only if it holds on one of these rows.
        self._wanted_bits = np.packbits(positive | problem.objective.signed)
        self._rows, self._reach = len(origins), reach
        self._family, self._fresh = family, fresh_variables(family)
        self._distinct = {(column.type, column.values.tobytes()) for column in columns}
        self._held: dict[tuple[bytes, bool], Condition] = {}
        self._outputs = {id(column) for column in columns if column.depth == UNBOUND}
        self._in_head = {id(column) for column in equatable}
        self._runaways: set[Mode] = set()
        self._literals: dict[int, tuple[Literal, ...]] = {}
        self.columns = list(columns)
        self.generators: list[Generator] = []
        self.work = costs.condition_table(self._rows)
        for one, other in itertools.combinations(equatable, 2):
            if compatible(one.type, other.type):
                self._keep(EQUALITY, [(one, other)], (one.values == other.values)[None])
        affordable = min(max(CALLS // self._rows, ASSIGNMENTS[0]), int(ASSIGNMENTS[1] * effort))
        modes = self._language.background if modes is None else modes
        self._enumerate(modes, levels, affordable)
        self._held.pop((np.packbits(np.ones(self._rows, bool)).tobytes(), False), None)
        self.conditions = list(self._held.values())
        bits = np.frombuffer(b"".join([rows for rows, _ in self._held]), np.uint8)
        self.matrix: Words = bits.reshape(-1, len(self._wanted_bits))
        if pack:
            step = BATCH_ROWS // self._rows + 1
            parts = np.split(self.matrix, range(step, len(self.matrix), step))
            self.matrix = np.concatenate(
                [pack(np.unpackbits(part, axis=1, count=self._rows).view(bool)) for part in parts]
            )
        self.sizes = np.array([_size(condition) for condition in self.conditions], np.intp)
        self._held.clear()
        self._distinct.clear()

    @property
    def nbytes(self) -> int:
        rows = sum(len(generator.origins) for generator in self.generators)
        rows += self._rows * (len(self.columns) + 4)
        return self.matrix.nbytes + 8 * rows + 500 * (len(self.conditions) + len(self.generators))

    def literals(self, index: int) -> tuple[Literal, ...]:
        """A condition's literals. Variables that only it uses are its own."""
        if index not in self._literals:
            fresh = fresh_variables(self._family, index + 1)
            self._literals[index] = _literals(self.conditions[index], fresh)
        return self._literals[index]

    def _enumerate(self, modes: Sequence[Mode], levels: int, left: int) -> None:
        language = self._language
        groups = alike(language, modes)
        for cost in range(min(levels, language.limits.max_body)):
            choices = by_type(language, self.columns)
            kin = lineages(language, self.columns, cost) if self._reach > MAX_COLUMN_COST else []
            every = (
                itertools.chain(
                    reusing(language, mode, cost, kin), assignments(language, mode, cost, choices)
                )
                for mode, *_ in groups
            )
            wanted = [list(itertools.islice(each, left + 1)) for each in every]
            demands = [len(own) for group, own in zip(groups, wanted) for _ in group]
            quota = fair_share(demands, left)
            left = max(left - sum(min(demand, quota) for demand in demands), 0)
            for group, own in zip(groups, wanted):
                if own:
                    self._try_modes(group, own[:quota], cost)

    def _try_modes(self, modes: list[Mode], wanted: list[Args], cost: int) -> None:
        """Modes that are alike share their batches."""
        language, symbols, usual = self._language, self._oracle.symbols, []
        for mode in modes:
            if mode in language.comparisons:
                for args in wanted:
                    self._try_thresholds(mode, args)
            elif mode in language.closed:
                own = [filled(mode, a, each) for a in wanted for each in language.constants[mode]]
                for batch in batches(own, symbols, self._rows):
                    self._try_batch(mode, batch, cost)
            else:
                usual.append(mode)
        for batch in batches(wanted, symbols, self._rows) if usual else ():
            for mode in usual:
                self._try_batch(mode, batch, cost)

    def _try_batch(self, mode: Mode, batch: Batch, cost: int) -> None:
        """Call the mode for every assignment and row at once."""
        wanted, free, valid, cells, args = batch
        if mode in self._runaways:
            return
        try:
            found = self._oracle.call(mode.predicate, args, len(cells))
        except Runaway:  # lookahead can hand a sound predicate absurd inputs, such as a huge count
            self._runaways.add(mode)
            self.work += MAX_CUT_SHORT * self._oracle.limit * costs.INFERENCE
            return
        keys = len(args) - len(free)
        self.work += costs.batch_of_calls(len(wanted), valid.size, len(cells) * keys)
        if self._oracle.kind(mode.predicate) != "facts":
            self.work += costs.calls_to_prolog(len(cells))
        self._problem.charge(0)
        if found.doubt is not None:
            valid = valid & ~flags_at(cells[found.doubt], valid.size).reshape(valid.shape)
        if CONSTANT in [mode.marks[i] for i in free]:
            self._try_constants(mode, wanted, cells, found, valid, cost)
            return
        holds = answered = found.counts > 0
        if len(cells) < valid.size:
            holds = flags_at(cells[answered], valid.size)
        useful = self._keep_signs(mode, wanted, holds.reshape(valid.shape), valid)
        if free and not mode.negated and cost < self._reach:
            self.work += costs.UNUSED_ASSIGNMENT * (len(wanted) - len(useful))
            calls = answered.nonzero()[0]
            cells, counts, starts = cells[calls], found.counts[calls], found.starts[calls]
            bounds = cells.searchsorted(np.arange(len(wanted) + 1) * self._rows).tolist()
            for index in useful:
                own = slice(bounds[index], bounds[index + 1])
                rows, values = cells[own] - index * self._rows, found.values[starts[own]]
                self._open(mode, wanted[index], cost, rows, counts[own], values)

    def _try_constants(
        self, mode: Mode, batch: list[Args], cells: Ids, found: Solutions, valid: Flags, cost: int
    ) -> None:
        """Group the answers by their constants, and keep the groups that tell most."""
        free = [i for i, arg in enumerate(batch[0]) if arg is None]
        places = [n for n, i in enumerate(free) if mode.marks[i] == CONSTANT]
        others = [n for n in range(len(free)) if n not in places]
        if found.counts.sum() > BATCH_ROWS + len(cells):
            return
        calls, answers = spread(found.starts, found.counts)
        assignment, rows = np.divmod(cells[calls], self._rows)
        groups = Index([assignment, *(found.values[answers, n] for n in places)], len(calls))
        codes, firsts = groups.codes - 1, groups.firsts()
        self.work += costs.grouping_constants(len(calls))
        last_origin = np.empty(groups.size, np.intp)
        last_origin[codes] = self._origins[rows]
        recalled = flags_at(codes[answers - found.starts[calls] < mode.recall], groups.size)
        # A constant that only one example has would just name that example.
        eligible = np.flatnonzero(recalled & (last_origin != self._origins[rows[firsts]]))
        weights = self._positive[rows] - self._positive.mean()
        surprise = np.abs(np.bincount(codes, weights, groups.size))[eligible].round(6)
        ranked = eligible[np.lexsort((firsts[eligible], -surprise, assignment[firsts[eligible]]))]
        owners = assignment[firsts[ranked]]
        kept = ranked[np.arange(len(ranked)) - owners.searchsorted(owners) < MAX_CONSTANTS]
        number = np.full(groups.size, len(kept))
        number[kept] = np.arange(len(kept))
        holds = np.zeros((len(kept) + 1, self._rows), bool)
        holds[number[codes], rows] = True
        owners, show = assignment[firsts[kept]], self._oracle.symbols.show
        constants = zip(*(show(found.values[answers[firsts[kept]], n]) for n in places))
        wanted = [filled(mode, batch[at], each) for at, each in zip(owners.tolist(), constants)]
        useful = self._keep_signs(mode, wanted, holds[:-1], valid[owners])
        if others and not mode.negated and cost < self._reach:
            order = np.argsort(number[codes], kind="stable")
            bounds = number[codes][order].searchsorted(np.arange(len(kept) + 1)).tolist()
            self.work += costs.UNUSED_ASSIGNMENT * (len(wanted) - len(useful))
            for index in useful:
                own = slice(bounds[index], bounds[index + 1])
                values = found.values[answers[order[own]]][:, others]
                distinct, counts = np.unique(rows[order[own]], return_counts=True)
                self._open(mode, wanted[index], cost, distinct, counts, values)

    def _try_thresholds(self, mode: Mode, args: Args) -> None:
        column = next(arg for arg in args if isinstance(arg, Column))
        share = 2 + THRESHOLDS // len(self._language.comparisons)
        count = min(self._problem.objective.thresholds, share)
        texts, holds = thresholds(self._problem, mode, column.values, self._positive, count)
        self._keep(mode, [filled(mode, args, (text,)) for text in texts], holds)
        self.work += costs.thresholds(self._rows)

    def _open(self, mode: Mode, args: Args, cost: int, rows: Ids, counts: Ids, values: Ids) -> None:
        """Record a literal's new variables: as columns if it is determinate, else as a generator."""
        self.work += costs.new_variables(len(rows))
        if (answers := int(counts.sum())) > len(rows):
            literals = _literals(Condition(mode, args), self._fresh)
            self.generators.append(Generator(literals, answers, self._origins[rows]))
            return
        literals = ()
        for number, position in enumerate([i for i, arg in enumerate(args) if arg is None]):
            if cost and len(self.columns) >= MAX_COLUMNS:
                return
            column = np.full(self._rows, MISSING)
            column[rows] = values[:, number]
            if (key := (mode.types[position], column.tobytes())) not in self._distinct:
                self._distinct.add(key)
                literals = literals or _literals(Condition(mode, args), self._fresh)
                fixed = not any(isinstance(arg, Column) for arg in args)
                inputs = [arg for arg, mark in zip(args, mode.marks) if mark == INPUT]
                depth = 1 + max((a.depth for a in inputs if isinstance(a, Column)), default=0)
                variable, size = int(literals[-1].args[position]), size_of(literals)
                self.columns.append(
                    Column(variable, key[0], column, depth, literals, cost + 1, size, fixed)
                )

    def _keep_signs(self, mode: Mode, batch: list[Args], holds: Flags, valid: Flags) -> list[int]:
        """Returns the assignments with which the literal itself holds on some wanted row."""
        useful = [] if mode.negated else self._keep(mode, batch, holds)
        if mode.negated or self._language.may_negate(mode.predicate):
            self._keep(mode, batch, valid & ~holds, negated=True)
        return useful

    def _keep(
        self, mode: Mode, batch: list[Args], holds: Flags, negated: bool = False
    ) -> list[int]:
        packed = np.packbits(holds, axis=1)
        useful: list[int] = (packed & self._wanted_bits).max(axis=1).nonzero()[0].tolist()
        self.work += costs.keeping_conditions(len(useful), self._rows)
        for index in useful:
            # One that binds an output of the head cannot be replaced by one that does not.
            binds = bool(self._outputs) and not self._outputs.isdisjoint(map(id, batch[index]))
            held = self._held.get(key := (packed[index].tobytes(), binds))
            if held is None or (held.negated and not negated):
                new = Condition(mode, batch[index], negated)
                if held is None or _size(new) <= _size(held):
                    self._held[key] = new
            elif len(self._in_head) > 1 and held.negated == negated:
                new = Condition(mode, batch[index], negated)
                if self._head_use(new) > self._head_use(held) and _size(new) <= _size(held):
                    self._held[key] = new
        return useful

    def _head_use(self, condition: Condition) -> int:
        return len(self._in_head.intersection(map(id, condition.args)))


def _literals(condition: Condition, fresh: Iterator[Variable]) -> tuple[Literal, ...]:
    mode, args, negated = condition
    support = [literal for arg in args if isinstance(arg, Column) for literal in arg.support]
    terms = [a.variable if isinstance(a, Column) else next(fresh) if a is None else a for a in args]
    return (*dict.fromkeys(support), Literal(mode.predicate, tuple(terms), negated))


def _size(condition: Condition) -> int:
    size = 0 if condition.mode is EQUALITY else 1
    for arg in condition.args:
        if isinstance(arg, Column):
            size += arg.size
        elif arg is not None:
            size += constant_size(condition.mode.predicate)
    return size
