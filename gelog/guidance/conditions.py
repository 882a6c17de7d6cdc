"""All that can be said of a table of bindings with one more literal.

A literal with at most one answer for each row adds a column instead of rows. Conditions on such
a column bring its literals along, which looks ahead at no cost in rows.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids, Words, flags_at, spread
from gelog.coverage.index import Index
from gelog.coverage.oracle import COMPARISONS, Solutions
from gelog.coverage.symbols import MISSING
from gelog.guidance.problem import Problem
from gelog.guidance.thresholds import between, gaps
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import SAME, Literal, constant_size, size_of
from gelog.logic.terms import Constant, Variable

MAX_SUPPORT = 4  # literals behind one condition's inputs
MAX_COLUMN_COST = 2
MAX_COLUMNS = 150
MAX_CONSTANTS = 64
CALLS = 2_500_000  # rows times assignments, for one table
ASSIGNMENTS = (300, 2500)
BATCH_ROWS = 250_000
FRESH = 1000  # new variables are numbered from here, clear of the table's own
UNBOUND = 1 << 30  # the depth of a column that may be matched, but is no input
EQUALITY = Mode(SAME, INPUT * 2, ("", ""))


class Column(NamedTuple):
    variable: Variable
    type: str
    values: Ids  # MISSING where its literals fail
    depth: int = 0
    support: tuple[Literal, ...] = ()
    cost: int = 0
    size: int = 0
    fixed: bool = False  # it comes from no variable of the table, so it is a constant


Args: TypeAlias = tuple[Column | Constant | None, ...]  # None is a new variable


class Condition(NamedTuple):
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
        pack: Callable[[Flags], Words],
        equatable: Sequence[Column] = (),
        *,
        modes: Sequence[Mode] | None = None,
        levels: int = MAX_SUPPORT + 1,
        reach: int = MAX_COLUMN_COST,
        effort: float = 1,
        fresh: int = FRESH,
    ) -> None:
        self._problem, self._language, self._oracle = problem, problem.language, problem.oracle
        self._origins, self._positive, self._pack = origins, positive, pack
        self._rows, self._reach = len(origins), reach
        self._fresh = itertools.count(fresh)
        self._distinct = {(column.type, column.values.tobytes()) for column in columns}
        everything = pack(np.ones((1, self._rows), bool))
        self._held: dict[tuple[bytes, bool], Condition] = {}
        self._outputs = {id(column) for column in columns if column.depth == UNBOUND}
        self._literals: dict[int, tuple[Literal, ...]] = {}
        self.columns = list(columns)
        self.generators: list[Generator] = []
        self.work = 300.0 + self._rows / 5
        for one, other in itertools.combinations(equatable, 2):
            if compatible(one.type, other.type):
                self._keep([Condition(EQUALITY, (one, other))], (one.values == other.values)[None])
        affordable = min(max(CALLS // self._rows, ASSIGNMENTS[0]), int(ASSIGNMENTS[1] * effort))
        modes = self._language.background if modes is None else modes
        self._enumerate(modes, levels, affordable)
        self._held.pop((everything.tobytes(), False), None)
        self.conditions = list(self._held.values())
        matrix = np.frombuffer(b"".join([rows for rows, _ in self._held]), everything.dtype)
        self.matrix = matrix.reshape(-1, everything.shape[1])
        self.sizes = np.array([_size(condition) for condition in self.conditions], np.intp)
        self._first_unused = next(self._fresh)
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
            fresh = itertools.count(self._first_unused + 64 * index)
            self._literals[index] = _literals(self.conditions[index], fresh)
        return self._literals[index]

    def _enumerate(self, modes: Sequence[Mode], levels: int, left: int) -> None:
        for cost in range(min(levels, self._language.limits.max_body)):
            choices = self._choices()
            wanted = [
                list(itertools.islice(self._assign(m, cost, choices), left + 1)) for m in modes
            ]
            quota = _fair_share(list(map(len, wanted)), left)
            for mode, assignments in zip(modes, wanted):
                self._try_mode(mode, assignments[:quota], cost)
                left = max(left - len(assignments[:quota]), 0)

    def _choices(self) -> dict[str, dict[int, list[Column]]]:
        """The columns that fit each type, by cost."""
        kinds = {kind for mode in self._language.background for kind in mode.types}
        choices: dict[str, dict[int, list[Column]]] = {kind: {} for kind in kinds}
        for column in sorted(self.columns, key=lambda column: column.fixed):
            for kind in {column.type, ""} & kinds if column.type else kinds:
                choices[kind].setdefault(column.cost, []).append(column)
        return choices

    def _assign(
        self, mode: Mode, cost: int, choices: dict[str, dict[int, list[Column]]]
    ) -> Iterator[Args]:
        """The ways to fill a mode with columns whose costs add up to `cost`."""
        limits = self._language.limits
        options: list[dict[int, Sequence[Column | None]]] = []
        for mark, kind in zip(mode.marks, mode.types):
            own: dict[int, Sequence[Column | None]] = {} if mark == CONSTANT else {**choices[kind]}
            if mark == INPUT:
                own = {
                    k: [c for c in v if c.depth < limits.max_depth]
                    for k, v in choices[kind].items()
                }
            elif mark == CONSTANT or (mark == OUTPUT and kind not in limits.unique_types):
                own[0] = [None, *own.get(0, ())]
            options.append(own)
        alone = mode.predicate in self._language.standalone
        for costs in _compositions(options, cost):
            for args in itertools.product(*(own[each] for own, each in zip(options, costs))):
                if (alone and not any(args)) or any(arg and not arg.fixed for arg in args):
                    yield args

    def _try_mode(self, mode: Mode, assignments: list[Args], cost: int) -> None:
        if mode in self._language.comparisons:
            for args in assignments:
                self._try_thresholds(mode, args)
            return
        if mode in self._language.closed:
            pool = self._language.constants[mode]
            assignments = [_filled(mode, args, each) for args in assignments for each in pool]
        patterns: dict[tuple[bool, ...], list[Args]] = {}
        for args in assignments:
            patterns.setdefault(tuple([arg is None for arg in args]), []).append(args)
        step = BATCH_ROWS // self._rows + 1
        for alike in patterns.values():
            for start in range(0, len(alike), step):
                self._try_batch(mode, alike[start : start + step], cost)

    def _try_batch(self, mode: Mode, batch: list[Args], cost: int) -> None:
        """Call the mode for every assignment and row at once. A cell is one such call."""
        stacks = [self._stack(column) for column in zip(*batch)]
        valid: Flags = np.ones(len(batch) * self._rows, bool)
        for stack in stacks:
            if stack is not None:
                valid &= stack != MISSING
        cells = np.flatnonzero(valid)
        if len(cells) < len(valid):
            stacks = [None if stack is None else stack[cells] for stack in stacks]
        found = self._oracle.call(mode.predicate, stacks, len(cells))
        keys = sum(stack is not None for stack in stacks)
        self.work += 60 + 4 * len(batch) + len(valid) / 150 + len(cells) * keys / 70
        if self._oracle.kind(mode.predicate) != "facts":
            self.work += min(len(cells), 1500)  # some of the calls are new to Prolog
        self._problem.charge(0)
        if found.doubt is not None:
            valid[cells[found.doubt]] = False
        free = [i for i, arg in enumerate(batch[0]) if arg is None]
        valid = valid.reshape(len(batch), self._rows)
        if any(mode.marks[i] == CONSTANT for i in free):
            self._try_constants(mode, batch, cells, found, valid, cost)
            return
        answered = found.counts > 0
        cells, counts, starts = cells[answered], found.counts[answered], found.starts[answered]
        self._keep_signs(mode, batch, flags_at(cells, valid.size).reshape(valid.shape), valid)
        if free and not mode.negated and cost < self._reach:
            bounds = cells.searchsorted(np.arange(len(batch) + 1) * self._rows).tolist()
            for args, own in zip(batch, map(slice, bounds, bounds[1:])):
                rows = cells[own] % self._rows
                self._open(mode, args, cost, rows, counts[own], found.values[starts[own]])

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
        self.work += 150 + len(calls) / 8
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
        filled = [
            _filled(mode, batch[owner], each) for owner, each in zip(owners.tolist(), constants)
        ]
        self._keep_signs(mode, filled, holds[:-1], valid[owners])
        if others and not mode.negated and cost < self._reach:
            order = np.argsort(number[codes], kind="stable")
            bounds = number[codes][order].searchsorted(np.arange(len(kept) + 1)).tolist()
            for args, own in zip(filled, map(slice, bounds, bounds[1:])):
                values = found.values[answers[order[own]]][:, others]
                distinct, counts = np.unique(rows[order[own]], return_counts=True)
                self._open(mode, args, cost, distinct, counts, values)

    def _try_thresholds(self, mode: Mode, args: Args) -> None:
        column = next(arg for arg in args if isinstance(arg, Column))
        symbols, name = self._oracle.symbols, self._language.comparisons[mode]
        values = symbols.numbers(column.values)
        below, above = gaps(values, self._positive)
        on = above if name in (">=", "<") else below
        texts = symbols.show(column.values[on])
        if mode.predicate.name in COMPARISONS:
            ends = zip(values[below].tolist(), values[above].tolist(), texts)
            texts = [(high - low != 1 and between(low, high)) or text for low, high, text in ends]
        conditions = [Condition(mode, _filled(mode, args, (text,))) for text in texts]
        self._keep(conditions, COMPARISONS[name](values, values[on, None]))
        self.work += 50 + self._rows / 25

    def _open(self, mode: Mode, args: Args, cost: int, rows: Ids, counts: Ids, values: Ids) -> None:
        """Record a literal's new variables: as columns if it is determinate, else as a generator."""
        self.work += 15 + len(rows) / 100
        if not self._positive[rows].any():
            return
        literals = _literals(Condition(mode, args), self._fresh)
        if counts.max() > 1:
            self.generators.append(Generator(literals, int(counts.sum()), self._origins[rows]))
            return
        fixed = not any(isinstance(arg, Column) for arg in args)
        inputs = [arg for arg, mark in zip(args, mode.marks) if mark == INPUT]
        depth = 1 + max((arg.depth for arg in inputs if isinstance(arg, Column)), default=0)
        for number, position in enumerate(i for i, arg in enumerate(args) if arg is None):
            column = np.full(self._rows, MISSING)
            column[rows] = values[:, number]
            key = mode.types[position], column.tobytes()
            if key not in self._distinct and (len(self.columns) < MAX_COLUMNS or not cost):
                self._distinct.add(key)
                variable = int(literals[-1].args[position])
                size = size_of(literals)
                self.columns.append(
                    Column(variable, key[0], column, depth, literals, cost + 1, size, fixed)
                )

    def _stack(self, args: Sequence[Column | Constant | None]) -> Ids | None:
        if args[0] is None:
            return None
        constant = self._oracle.symbols.constant
        return np.concatenate(
            [a.values if isinstance(a, Column) else constant(str(a), self._rows) for a in args]
        )

    def _keep_signs(self, mode: Mode, batch: list[Args], holds: Flags, valid: Flags) -> None:
        if not mode.negated:
            self._keep([Condition(mode, args) for args in batch], holds)
        if mode.negated or self._language.limits.negation:
            self._keep([Condition(mode, args, True) for args in batch], valid & ~holds)

    def _keep(self, conditions: list[Condition], holds: Flags) -> None:
        useful = np.flatnonzero((holds & self._positive).any(axis=1))
        self.work += 15 + len(useful) * (3 + self._rows / 1000)
        if len(useful):
            for index, words in zip(useful.tolist(), self._pack(holds[useful])):
                new = conditions[index]
                # One that binds an output of the head cannot be replaced by one that does not.
                binds = self._outputs and any(arg in self._outputs for arg in map(id, new.args))
                held = self._held.setdefault(key := (words.tobytes(), bool(binds)), new)
                if held.negated and not new.negated and _size(new) <= _size(held):
                    self._held[key] = new


def _literals(condition: Condition, fresh: Iterator[Variable]) -> tuple[Literal, ...]:
    mode, args, negated = condition
    support = [literal for arg in args if isinstance(arg, Column) for literal in arg.support]
    terms = [a.variable if isinstance(a, Column) else next(fresh) if a is None else a for a in args]
    return (*dict.fromkeys(support), Literal(mode.predicate, tuple(terms), negated))


def _size(condition: Condition) -> int:
    sizes = [
        arg.size
        if isinstance(arg, Column)
        else (arg is not None) * constant_size(condition.mode.predicate)
        for arg in condition.args
    ]
    return sum(sizes) + (condition.mode is not EQUALITY)


def _filled(mode: Mode, args: Args, constants: Sequence[Constant]) -> Args:
    given = iter(constants)
    return tuple([next(given) if mark == CONSTANT else a for a, mark in zip(args, mode.marks)])


def _compositions(options: Sequence[Mapping[int, object]], total: int) -> Iterator[tuple[int, ...]]:
    """A cost from each of the options, such that they add up to the total."""
    if not options:
        yield from [()] * (total == 0)
        return
    for cost in sorted(options[0]):
        if cost <= total:
            yield from ((cost, *rest) for rest in _compositions(options[1:], total - cost))


def _fair_share(demands: list[int], supply: int) -> int:
    """The cap on each demand at which their sum fits the supply, and at least one."""
    for served, demand in enumerate(sorted(demands)):
        if demand * (len(demands) - served) > supply:
            return max(supply // (len(demands) - served), 1)
        supply -= demand
    return max(demands, default=0)
