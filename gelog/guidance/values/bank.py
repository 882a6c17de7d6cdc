"""Enumerates expressions from the simplest up, and keeps one for each vector of values."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids, union
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.guidance.values.calls import hashes
from gelog.guidance.values.expressions import TRUTH, Call, Expression, Invoke, Primitive
from gelog.guidance.values.vocabulary import CALL_LEVEL, MAX_INPUTS, Vocabulary, fits

CELLS = 6000  # calls in one batch, which bounds the time between two pauses
FEWEST_CELLS = 100  # a smaller batch would cost no less
MAX_CELLS = 4_000_000  # values that a bank may hold
# An entry is used in others so many levels late, if its last call fails on a few rows or on many,
# or it seems to lead away from the goal. Set on the first halves of the string and list suites.
GAPS_DELAY, MANY_GAPS_DELAY, ASTRAY_DELAY = 1, 2, 2
FEW_GAPS = 0.2
CONSTANT_CALLS = 12  # calls on constants alone are left out where there would be more
LEAF = -1

Useful: TypeAlias = Callable[[int, Ids], Flags]  # which of some values are of use on a row


class Leaf(NamedTuple):
    """An expression from which enumeration begins, with its value on each row."""

    expression: Expression
    values: Ids
    level: int = 0
    price: float = 0.0
    unsure: Flags | None = None  # for a recursive call, the rows on which the value is only a guess


class Bank:
    """Expressions over some leaves, each with its value on every row.

    An expression is an entry, and entries are numbered. One that computes what an older entry
    does is dropped, or takes its place if it is likelier (observational equivalence).
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        leaves: Sequence[Leaf],
        astray: Callable[[str, Ids], Flags] | None = None,
    ) -> None:
        self.vocabulary, self.calls, self._astray = vocabulary, vocabulary.calls, astray
        self.rows = len(leaves[0].values) if leaves else 1
        self.size = self.level = 0  # all lower levels are complete
        self.values: Ids = np.zeros((0, self.rows), np.intp)
        self.unsure = np.zeros((0, self.rows), bool)
        self.prices = np.zeros(0)
        self.levels = np.zeros(0, np.intp)
        self.total = np.zeros(0, bool)  # it, or a test's every argument, has a value on every row
        self.invokes = np.zeros(0, bool)  # it has a recursive call
        self._makers = np.zeros(0, np.intp)  # each entry's primitive, by number
        self._args = np.zeros((0, MAX_INPUTS), np.intp)
        self._leaves: list[Expression] = []
        self._shelves: dict[str, dict[int, list[int]]] = {}  # by type and level
        self._entries: dict[str, dict[int, int]] = {}  # by type and hash of the values
        self._given = len(leaves)
        constants = [
            Leaf(each, self.calls.symbols.constant(prior.text, self.rows), prior.level, prior.price)
            for each, prior in vocabulary.constants.items()
        ]
        self._add_leaves([*leaves, *constants])

    @property
    def exhausted(self) -> bool:
        """Whether it is full, or no later level can have an entry."""
        highest = max([level for own in self._shelves.values() for level in own], default=0)
        return self.size * self.rows > MAX_CELLS or self.level > MAX_INPUTS * (highest + 1)

    def grow(self, primitives: Sequence[Primitive] = ()) -> Iterator[None]:
        """Add the expressions of the next level. It yields often, and may be left unfinished."""
        self.calls.work += costs.level(len(self.vocabulary.primitives))
        for maker, primitive in enumerate(self.vocabulary.primitives):
            if not primitives or primitive in primitives:
                for args in self._candidates(primitive, self.level, CELLS // self.rows + 1):
                    self._admit(maker, args, self.level)
                    yield
        self.level += 1

    def grow_for(self, work: float, primitives: Sequence[Primitive] = ()) -> Iterator[None]:
        """Add levels for so much work, and one call on the leaves at least."""
        until = self.calls.work + work
        while not self.exhausted and (self.calls.work < until or self.level <= CALL_LEVEL):
            for _ in self.grow(primitives):
                if self.calls.work > until and self.level > CALL_LEVEL:
                    return
                yield

    def look_ahead(
        self, level: int, kinds: Sequence[str], rows: Ids, useful: Useful
    ) -> Iterator[None]:
        """Add the expressions of a later level that are useful on these rows. Most cost one call."""
        sure = (self.values[: self.size, rows].all(axis=1)) & ~self.invokes[: self.size]
        for maker, primitive in enumerate(self.vocabulary.primitives):
            if not any(fits(kind, primitive.kind) for kind in kinds):
                continue
            for args in self._candidates(primitive, level, CELLS // 2):
                args, start = args[sure[args].all(axis=1)], 0
                while len(args) and start < len(rows):
                    own = rows[start : start + max(FEWEST_CELLS // len(args), start // 2, 1)]
                    values = self.calls.apply(primitive, list(self.values[args.T[..., None], own]))
                    args = args[np.all(list(map(useful, own.tolist(), values.T)), axis=0)]
                    start += len(own)
                if len(args):
                    self._admit(maker, args, level)
                yield

    def of_kind(self, kind: str) -> Ids:
        """The entries that can stand where that type is wanted, the likeliest first."""
        own = (each.values() for other, each in self._entries.items() if fits(kind, other))
        entries = np.sort(np.fromiter(itertools.chain(*own), np.intp))
        self.calls.work += costs.listing(len(entries))
        return entries[np.argsort(self.prices[entries], kind="stable")]

    def find(self, kind: str, vectors: Ids) -> list[int | None]:
        """The entry that has each vector of values."""
        tables = [own for other, own in self._entries.items() if fits(kind, other)]
        return [
            next((own[key] for own in tables if key in own), None)
            for key in hashes(vectors).tolist()
        ]

    def kinds(self) -> list[str]:
        return list(self._entries)

    def is_leaf(self, entries: Ids) -> Flags:
        return entries < len(self._leaves)

    def is_constant(self, entries: Ids) -> Flags:
        return (entries >= self._given) & (entries < len(self._leaves))

    def expression(self, entry: int) -> Expression:
        if self._makers[entry] == LEAF:
            return self._leaves[entry]
        primitive = self.vocabulary.primitives[self._makers[entry]]
        args = self._args[entry, : len(primitive.inputs)].tolist()
        return Call(primitive, tuple(map(self.expression, args)))

    def fails(self, entries: Ids) -> Flags:
        """Where each entry's last call is made, and fails: there its negation holds."""
        counts = np.array([len(each.inputs) for each in self.vocabulary.primitives] + [0])
        used = np.arange(MAX_INPUTS) < counts[self._makers[entries], None]
        made = (self.values[self._args[entries]] != MISSING) | ~used[:, :, None]
        fails: Flags = made.all(axis=1) & (self.values[entries] == MISSING)
        return fails

    def negatable(self, entries: Ids) -> Flags:
        language, primitives = self.vocabulary.language, self.vocabulary.primitives
        allowed = [language.may_negate(each.mode.predicate) for each in primitives]
        flags: Flags = np.array([*allowed, False])[self._makers[entries]]
        calls = [n for n, e in enumerate(self._leaves) if isinstance(e, Invoke) and e.kind == TRUTH]
        limits = language.limits
        return flags | (np.isin(entries, calls) & (limits.negation or limits.negated_invention))

    def _candidates(self, primitive: Primitive, level: int, batch: int) -> Iterator[Ids]:
        """Batches of argument lists that bring the primitive to the level."""
        shelves = [self._by_level(kind) for kind in primitive.input_kinds]
        own_level, waiting = self.vocabulary.level_of(primitive), list[Ids]()
        for levels in itertools.product(*shelves[:-1]):
            last = shelves[-1].get(level - own_level - sum(levels))
            if last is None:
                continue
            own = [*(np.array(each[n]) for each, n in zip(shelves, levels)), np.array(last)]
            shape = [len(each) for each in own]
            for start in range(0, count := math.prod(shape), batch):
                places = np.unravel_index(np.arange(start, min(start + batch, count)), shape)
                args = np.array([each[n] for each, n in zip(own, places)]).T
                constant = self.is_constant(args).all(axis=1)
                if self._given and np.count_nonzero(constant) > CONSTANT_CALLS:
                    args = args[~constant]
                waiting.append(args)
                if sum(map(len, waiting)) >= batch:
                    yield np.concatenate(waiting)
                    waiting = []
        if sum(map(len, waiting)):
            yield np.concatenate(waiting)

    def _by_level(self, kind: str) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for other, shelves in self._shelves.items():
            for level, entries in shelves.items() if fits(kind, other) else ():
                found[level] = found[level] + entries if level in found else entries
        return found

    def _add_leaves(self, leaves: Sequence[Leaf]) -> None:
        values = np.array([each.values for each in leaves], np.intp).reshape(-1, self.rows)
        self.calls.work += costs.admitting(4 * len(leaves))
        for entry, key, leaf in zip(self._append(values), hashes(values).tolist(), leaves):
            self._leaves.append(leaf.expression)
            self._makers[entry], self.total[entry] = LEAF, leaf.values.all()
            self.prices[entry], self.levels[entry] = leaf.price, leaf.level
            self.invokes[entry] = leaf.unsure is not None
            self.unsure[entry] = False if leaf.unsure is None else leaf.unsure
            kind = leaf.expression.kind
            if self._entries.setdefault(kind, {}).setdefault(key, entry) == entry:
                self._shelves.setdefault(kind, {}).setdefault(leaf.level, []).append(entry)

    def _admit(self, maker: int, args: Ids, level: int) -> None:
        primitive, given = self.vocabulary.primitives[maker], self.values[args.T]
        values = self.calls.apply(primitive, list(given))
        kind, defined = primitive.kind, np.count_nonzero(values, axis=1)
        total: Flags = np.all(self.total[args], axis=1) if kind == TRUTH else defined == self.rows
        useful = (defined > 0) & (defined < self.rows) if kind == TRUTH else total | (defined > 1)
        own_price = self.vocabulary.priors.call_price(primitive.mode.predicate)
        prices = own_price + self.prices[args].sum(axis=1)
        order = useful.nonzero()[0]
        if not len(order):
            return
        order = order[np.argsort(prices[order], kind="stable")]
        firsts: dict[int, int] = {}
        for key, number in zip(hashes(values[order]).tolist(), order.tolist()):
            firsts.setdefault(key, number)
        chosen, known = np.array(list(firsts.values())), self._entries.setdefault(kind, {})
        self.calls.work += costs.admitting(len(chosen))
        entries = np.array([known.get(key, -1) for key in firsts], np.intp)
        new = entries < 0
        entries[new] = self._append(values[chosen[new]])
        known.update(zip(firsts, entries.tolist()))
        # An entry costs more than its arguments, so none comes to be a part of itself.
        likelier = (prices[chosen] < self.prices[entries]) & (entries >= len(self._leaves))
        changed, source = entries[new | likelier], chosen[new | likelier]
        self._makers[changed], self.prices[changed] = maker, prices[source]
        self._args[changed, : args.shape[1]], self.total[changed] = args[source], total[source]
        self.unsure[changed] = self.unsure[args[source]].any(axis=1)
        self.invokes[changed] = self.invokes[args[source]].any(axis=1)
        if kind != TRUTH:
            gaps = 1 - defined[chosen] / np.count_nonzero(given[:, chosen].all(axis=0), axis=1)
            delays = np.where(gaps >= FEW_GAPS, MANY_GAPS_DELAY, GAPS_DELAY * (gaps > 0))
            if self._astray:
                delays[self._astray(kind, values[chosen])] = ASTRAY_DELAY
            self._shelve(kind, entries, new, level + delays)

    def _shelve(self, kind: str, entries: Ids, new: Flags, levels: Ids) -> None:
        sooner = new | (levels < self.levels[entries])
        self.levels[entries[sooner]] = levels[sooner]
        for own in union([levels[sooner]]).tolist():
            shelf = self._shelves.setdefault(kind, {}).setdefault(own, [])
            shelf += entries[sooner & (levels == own)].tolist()

    def _append(self, values: Ids) -> range:
        entries = range(self.size, self.size + len(values))
        self.size = entries.stop
        if self.size > len(self.values):
            names = "values", "unsure", "prices", "levels", "total", "invokes", "_makers", "_args"
            for name in names:
                old = getattr(self, name)
                more = np.zeros((max(self.size, 256), *old.shape[1:]), old.dtype)
                setattr(self, name, np.concatenate([old, more]))
        self.values[entries.start : entries.stop] = values
        return entries
