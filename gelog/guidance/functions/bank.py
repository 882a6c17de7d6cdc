"""Enumerates expressions from the simplest up, and keeps one for each vector of values."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids, union
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.guidance.functions.calls import among, hashes
from gelog.guidance.functions.expressions import TRUTH, Call, Expression, Name, Primitive
from gelog.guidance.functions.vocabulary import (
    MAX_INPUTS,
    Vocabulary,
    fits,
)

CELLS = 20_000  # calls in one batch, which bounds the time between two looks at the clock
FEWEST_CELLS = 100  # a smaller batch would cost no less
MAX_CELLS = 4_000_000  # values that a bank may hold
# An entry is used in others so many levels late, if it lacks a value on a few rows or on many, or
# seems to lead away from the goal. Set on the first halves of the string and list suites.
GAPS_DELAY, MANY_GAPS_DELAY, ASTRAY_DELAY = 1, 2, 2
FEW_GAPS = 0.2
LEAF = -1

Sieve: TypeAlias = Mapping[str, Sequence[Ids]]  # for some types, the useful values of each row


class Bank:
    """Expressions over some named inputs, each with its value on every row.

    An expression is an entry, and entries are numbered. One that computes what an older entry
    does is dropped, or takes its place if it is likelier.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        inputs: Mapping[Name, Ids],
        levels: Mapping[Name, int] | None = None,
        astray: Callable[[str, Ids], Flags] | None = None,
    ) -> None:
        self.vocabulary, self.calls = vocabulary, vocabulary.calls
        self.inputs, self._astray = inputs, astray
        self.rows = len(next(iter(inputs.values()))) if inputs else 1
        self.size = 0
        self.values: Ids = np.zeros((0, self.rows), np.intp)
        self.prices = np.zeros(0)
        self.levels = np.zeros(0, np.intp)
        self.total = np.zeros(0, bool)  # it, or a test's every argument, has a value on every row
        self._makers = np.zeros(0, np.intp)  # each entry's primitive, by number
        self._args = np.zeros((0, MAX_INPUTS), np.intp)
        self._leaves: list[Expression] = []
        self._shelves: dict[str, dict[int, list[int]]] = {}  # by type and level
        self._entries: dict[str, dict[int, int]] = {}  # by type and hash of the values
        for name, values in inputs.items():
            level = (levels or {}).get(name, 0)
            self._add_leaf(name, name.kind, values, level, level)
        self._named = self.size
        for leaf in vocabulary.constants:
            values = self.calls.symbols.constant(leaf.text, self.rows)
            self._add_leaf(leaf.expression, leaf.kind, values, leaf.level, leaf.price)

    @property
    def full(self) -> bool:
        return self.size * self.rows > MAX_CELLS

    def grow(self, level: int, primitives: Sequence[Primitive] = ()) -> Iterator[None]:
        """Add the expressions of one level, after those of all lower ones. It yields often."""
        for maker, primitive in enumerate(self.vocabulary.primitives):
            if not primitives or primitive in primitives:
                for args in self._candidates(primitive, level, CELLS // self.rows + 1):
                    values = self.calls.apply(primitive, [self.values[each] for each in args.T])
                    self._admit(maker, args, values, level)
                    yield

    def look_ahead(self, level: int, sieve: Sieve) -> Iterator[None]:
        """Add those expressions of a later level that pass the sieve. Most cost one call."""
        by_kind: dict[str, list[Ids]] = {}
        for maker, primitive in enumerate(self.vocabulary.primitives):
            if primitive.kind not in by_kind:
                useful = [rows for kind, rows in sieve.items() if fits(kind, primitive.kind)]
                by_kind[primitive.kind] = [np.sort(np.concatenate(row)) for row in zip(*useful)]
            if not (wanted := by_kind[primitive.kind]):
                continue
            for args in self._candidates(primitive, level, CELLS // 2):
                args = args[self.total[args].all(axis=1)]
                start = 0
                while len(args) and start < self.rows:
                    end = start + max(FEWEST_CELLS // len(args), start // 2, 1)
                    values = self.calls.apply(
                        primitive, [self.values[a, start:end] for a in args.T]
                    )
                    args = args[np.all(list(map(among, values.T, wanted[start:end])), axis=0)]
                    start = end
                if len(args):
                    values = self.calls.apply(primitive, [self.values[each] for each in args.T])
                    self._admit(maker, args, values, level)
                yield

    def of_kind(self, kind: str) -> Ids:
        """The entries that can stand where that type is wanted, oldest first."""
        own = (each.values() for other, each in self._entries.items() if fits(kind, other))
        self.calls.work += costs.listing(self.size)
        return np.sort(np.fromiter(itertools.chain(*own), np.intp))

    def cheapest(self, entries: Ids, count: int | None = None) -> Ids:
        return entries[np.argsort(self.prices[entries], kind="stable")[:count]]

    def find(self, kind: str, values: Ids) -> int | None:
        key = int(hashes(values[None])[0])
        found = [
            own[key] for other, own in self._entries.items() if key in own and fits(kind, other)
        ]
        return min(found, key=self.prices.__getitem__, default=None)

    def kinds(self) -> list[str]:
        return list(self._entries)

    def is_constant(self, entries: Ids) -> Flags:
        return (entries >= self._named) & (entries < len(self._leaves))

    def arguments(self, entry: int) -> Ids:
        count = len(self.vocabulary.primitives[self._makers[entry]].inputs)
        return self._args[entry, :count]

    def expression(self, entry: int) -> Expression:
        if self._makers[entry] == LEAF:
            return self._leaves[entry]
        args = tuple(map(self.expression, self.arguments(entry).tolist()))
        return Call(self.vocabulary.primitives[self._makers[entry]], args)

    def evaluate(self, entries: Ids, inputs: Mapping[Name, Ids]) -> Ids:
        """The value of each entry on a row of its own, which need not be one of the bank's."""
        values: Ids = self.values[entries, 0]
        makers = self._makers[entries]
        for entry, name in enumerate(self._leaves[: self._named]):
            assert isinstance(name, Name)
            values[entries == entry] = inputs[name][entries == entry]
        groups = [
            (self.vocabulary.primitives[maker], np.flatnonzero(makers == maker))
            for maker in union([makers[makers != LEAF]]).tolist()
        ]
        if groups:
            places = [(own, n) for primitive, own in groups for n in range(len(primitive.inputs))]
            rows = np.concatenate([own for own, _ in places])
            children = np.concatenate([self._args[entries[own], n] for own, n in places])
            below = self.evaluate(children, {name: each[rows] for name, each in inputs.items()})
            columns = iter(np.split(below, np.cumsum([len(own) for own, _ in places])))
            for primitive, own in groups:
                values[own] = self.calls.apply(primitive, [next(columns) for _ in primitive.inputs])
        return values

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
            for start in range(0, count := int(np.prod(shape)), batch):
                places = np.unravel_index(np.arange(start, min(start + batch, count)), shape)
                args = np.stack([each[n] for each, n in zip(own, places)], axis=1)
                waiting.append(args[~self.is_constant(args).all(axis=1)] if self.inputs else args)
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

    def _add_leaf(self, leaf: Expression, kind: str, values: Ids, level: int, price: float) -> None:
        (entry,) = self._append(values[None])
        self._leaves.append(leaf)
        self._makers[entry], self.total[entry] = LEAF, True
        self.prices[entry], self.levels[entry] = price, level
        if (
            self._entries.setdefault(kind, {}).setdefault(int(hashes(values[None])[0]), entry)
            == entry
        ):
            self._shelves.setdefault(kind, {}).setdefault(level, []).append(entry)

    def _admit(self, maker: int, args: Ids, values: Ids, level: int) -> None:
        primitive = self.vocabulary.primitives[maker]
        kind, defined = primitive.kind, np.count_nonzero(values != MISSING, axis=1)
        total: Flags = np.all(self.total[args], axis=1) if kind == TRUTH else defined == self.rows
        useful = (defined > 0) & (defined < self.rows) if kind == TRUTH else total | (defined > 1)
        own_price = self.vocabulary.priors.call_price(primitive.mode.predicate)
        prices = own_price + self.prices[args].sum(axis=1)
        order = np.flatnonzero(useful)
        order = order[np.argsort(prices[order], kind="stable")]
        keys, firsts = np.unique(hashes(values[order]), return_index=True)
        keys, chosen = keys[np.argsort(firsts)], order[np.sort(firsts)]
        self.calls.work += costs.admitting(len(chosen))
        known = self._entries.setdefault(kind, {})
        entries = np.array([known.get(key, -1) for key in keys.tolist()], np.intp)
        new = entries < 0
        entries[new] = self._append(values[chosen[new]])
        known.update(zip(keys[new].tolist(), entries[new].tolist()))
        # An entry costs more than its arguments, so none comes to be a part of itself.
        likelier = (prices[chosen] < self.prices[entries]) & (entries >= len(self._leaves))
        changed, source = entries[new | likelier], chosen[new | likelier]
        self._makers[changed], self.prices[changed] = maker, prices[source]
        self._args[changed, : args.shape[1]], self.total[changed] = args[source], total[source]
        self._shelve(kind, entries, new, level + self._delays(kind, values[chosen]))

    def _delays(self, kind: str, values: Ids) -> Ids:
        gaps = np.count_nonzero(values == MISSING, axis=1) / self.rows
        delays: Ids = np.select([gaps >= FEW_GAPS, gaps > 0], [MANY_GAPS_DELAY, GAPS_DELAY])
        if self._astray:
            delays[self._astray(kind, values)] = ASTRAY_DELAY
        return delays

    def _shelve(self, kind: str, entries: Ids, new: Flags, levels: Ids) -> None:
        sooner = new | (levels < self.levels[entries])
        self.levels[entries[sooner]] = levels[sooner]
        for own in union([levels[sooner]]).tolist() if kind != TRUTH else ():
            shelf = self._shelves.setdefault(kind, {}).setdefault(own, [])
            shelf += entries[sooner & (levels == own)].tolist()

    def _append(self, values: Ids) -> range:
        entries = range(self.size, self.size + len(values))
        self.size = entries.stop
        if self.size > len(self.values):
            for name in ("values", "prices", "levels", "total", "_makers", "_args"):
                old = getattr(self, name)
                more = np.zeros((max(self.size, 256), *old.shape[1:]), old.dtype)
                setattr(self, name, np.concatenate([old, more]))
        self.values[entries.start : entries.stop] = values
        return entries
