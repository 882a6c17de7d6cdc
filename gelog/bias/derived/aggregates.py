"""The counts, sums, means and extremes of related rows that are worth searching."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from gelog.bias.derived.comparisons import comparisons
from gelog.bias.derived.related import EXAMPLE, Attribute, Related, Subset
from gelog.bias.derived.screen import Screen, best_cut, chance, distinct, highest
from gelog.coverage.aggregates import decimals_for, reduce, usual_size
from gelog.coverage.arrays import Floats
from gelog.coverage.oracle import COMPARISONS, Oracle
from gelog.logic.aggregates import aggregate_mode
from gelog.logic.modes import Mode
from gelog.logic.programs import Argument, Literal, Predicate
from gelog.logic.terms import Variable, unquote
from gelog.task.tables.names import words
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, EQUALS

# These bound the time that screening and searching take, and were not tuned for accuracy.
MAX_USUAL = 120  # aggregates of all related rows, and counts by category
MAX_FILTERED = 24  # others, of some of the rows
MAX_VALUES = 12  # of a category, commonest first
MAX_COMPARED = 12  # columns of one path
MAX_CELLS = 60_000_000  # related rows times candidates of a subset, in all

MAX_SUMMED = 1e13  # numbers that are usually larger are seldom amounts, and no sum of them is exact
MAX_CELL = 1e250  # a sum of larger ones, in units, would overflow
# A sum of values that vary by less than this share of their mean, as years do, is nearly a count.
MIN_VARIATION = 0.05
WORDS = {ABOVE: "above", AT_MOST: "at_most", EQUALS: "same_as", DIFFERS: "other_than"}


class Candidate(NamedTuple):
    """An aggregate, with its value for each example and what that says about the target."""

    reducer: str
    related: Related
    reduced: Attribute | None  # a count has none
    subset: Subset | None
    decimals: int | None
    values: Floats
    gain: float

    @property
    def name(self) -> str:
        parts = [each.name for each in (self.related, self.reduced, self.subset) if each]
        return "_".join([self.reducer, *parts])

    def mode(self, types: Mapping[Variable, str]) -> Mode:
        body = list(self.related.links)
        for part in (self.subset, self.reduced):
            body += part.literals if part else ()
        value = self.reduced.variable if self.reduced else None
        return aggregate_mode(
            self.name, self.reducer, [EXAMPLE], [*dict.fromkeys(body)], value, types, self.decimals
        )


@dataclass
class LeftOut:
    """What the bounds have cost."""

    unfinished: list[str] = field(
        default_factory=list
    )  # paths, some of whose subsets were not tried
    unsummed: list[str] = field(default_factory=list)  # columns
    weaker: int = 0  # usual aggregates


class _Screened(Protocol):
    @property
    def values(self) -> Floats: ...

    @property
    def gain(self) -> float: ...


_S = TypeVar("_S", bound=_Screened)


class Proposer:
    """Offers the usual aggregates of each path, and those of a subset that say more than they do."""

    def __init__(self, oracle: Oracle, screen: Screen, own: Sequence[Attribute]) -> None:
        self._symbols = oracle.symbols
        self._screen, self._own = screen, own
        self._cells = 0
        self.left_out = LeftOut()

    def candidates(self, paths: Sequence[Related]) -> list[Candidate]:
        usual, filtered = list[Candidate](), list[Candidate]()
        for share, related in enumerate(paths, 1):
            spent, plain = self._cells, list(self._usual(related))
            self._cells, tried = spent, []
            for candidate in self._filtered(related):
                tried.append(candidate)
                if self._cells > MAX_CELLS * share / len(paths):
                    self.left_out.unfinished.append(related.name)
                    break
            usual += [] if related.dated else plain
            filtered += [each for each in tried if each.gain > _to_beat(each, plain, len(tried))]
        usual = varied(usual)
        self.left_out.weaker = max(len(usual) - MAX_USUAL, 0)
        return varied([*_best(usual, MAX_USUAL), *_best(filtered, MAX_FILTERED)])

    def _usual(self, related: Related) -> Iterator[Candidate]:
        yield (count := self._candidate("count", related, None, None))
        for attribute in related.own:
            reducers = _reducers(attribute)
            if reducers and "sum" not in reducers and not attribute.column.is_time:
                self.left_out.unsummed.append(f"{related.name}.{attribute.column.name}")
            for reducer in reducers:
                found = self._candidate(reducer, related, attribute, None)
                like_count = reducer == "sum" and _hardly_varies(attribute)
                if not like_count or found.gain > count.gain + chance(1):
                    yield found
        for subset in self._by_category(related):
            yield self._candidate("count", related, None, subset)

    def _filtered(self, related: Related) -> Iterator[Candidate]:
        attributes = [*related.own, *related.passed]
        count = self._candidate("count", related, None, None)
        for subset in self._by_comparison(related):
            yield self._candidate("count", related, None, subset)
        if related.dated:
            return
        for attribute in (each for each in attributes if not each.is_category):
            yield from self._by_threshold(count, attribute)
        for subset in self._by_category(related):
            for attribute in related.own:
                for reducer in _reducers(attribute):
                    yield self._candidate(reducer, related, attribute, subset)

    def _by_category(self, related: Related) -> Iterator[Subset]:
        for attribute in (each for each in (*related.own, *related.passed) if each.is_category):
            values, codes = distinct(attribute.ids)
            counts = np.bincount(codes[codes >= 0])
            for code in np.argsort(-counts, kind="stable")[:MAX_VALUES]:
                rows = codes == code
                if np.ptp(related.owners[rows]):  # a value of one example would just name it
                    value = self._symbols.texts[values[code]]
                    named: dict[Argument, Argument] = {attribute.variable: value}
                    literals = tuple(each.substitute(named) for each in attribute.literals)
                    yield Subset(f"{attribute.name}_{words(unquote(value))}", literals, rows)

    def _by_comparison(self, related: Related) -> Iterator[Subset]:
        """A row's cells against each other, and against those of its example."""
        own = related.own[:MAX_COMPARED]
        outer = [each.of_rows(related.owners) for each in self._own[:MAX_COMPARED]]
        outer += related.passed[:MAX_COMPARED]
        for pair in (*itertools.combinations(own, 2), *itertools.product(own, outer)):
            for left, operator, right, rows in comparisons(*pair):
                test = Literal(operator, (left.variable, right.variable))
                name = f"{left.name}_{WORDS[operator]}_{right.name}"
                yield Subset(name, (*left.literals, *right.literals, test), rows)

    def _by_threshold(self, count: Candidate, attribute: Attribute) -> Iterator[Candidate]:
        """The counts of the rows above the best threshold, and of those up to the best one."""
        known = np.flatnonzero(~np.isnan(attribute.numbers))
        known = known[np.argsort(attribute.numbers[known])]
        ends = np.flatnonzero(np.diff(attribute.numbers[known])) + 1  # of each run of equal values
        owners = count.related.owners[known]

        def counted(operator: Predicate, end: int) -> Floats:
            self._spend(len(owners))
            side = owners[end:] if operator == ABOVE else owners[:end]
            return np.bincount(side, minlength=self._screen.size).astype(float)

        def gain(operator: Predicate, end: int) -> float:
            return self._screen.best_threshold(counted(operator, end))

        for operator in (ABOVE, AT_MOST) if len(ends) else ():
            end, best = best_cut(
                ends, functools.partial(gain, operator), count.gain, self._screen.size / 2
            )
            text = self._symbols.texts[attribute.ids[known[end - 1]]]
            subset = Subset(
                f"{attribute.name}_{WORDS[operator]}_{words(text.replace('-', 'minus '))}",
                (*attribute.literals, Literal(operator, (attribute.variable, text))),
                COMPARISONS[operator.name](attribute.numbers, attribute.numbers[known[end - 1]]),
            )
            yield count._replace(subset=subset, values=counted(operator, end), gain=best)

    def _spend(self, rows: int) -> None:
        self._cells += rows + self._screen.size

    def _candidate(
        self, reducer: str, related: Related, reduced: Attribute | None, subset: Subset | None
    ) -> Candidate:
        self._spend(len(related.owners))
        rows = subset.rows if subset else np.ones(len(related.owners), bool)
        numbers, decimals = np.empty(0), None
        if reduced:
            rows = rows & ~np.isnan(reduced.numbers)
            numbers = reduced.numbers[rows]
            if reducer in ("sum", "mean"):
                decimals = decimals_for(reduced.numbers[~np.isnan(reduced.numbers)])
        values = reduce(reducer, decimals, related.owners[rows], numbers, self._screen.size)
        gain = self._screen.best_threshold(values)
        return Candidate(reducer, related, reduced, subset, decimals, values, gain)


def _reducers(attribute: Attribute) -> tuple[str, ...]:
    known = attribute.numbers[~np.isnan(attribute.numbers)]
    if not len(known):
        return ()
    if attribute.column.is_time or not can_be_summed(known):
        return "max", "min"
    return "max", "min", "mean", "sum"


def can_be_summed(known: Floats) -> bool:
    return bool(usual_size(known) <= MAX_SUMMED and np.abs(known).max() <= MAX_CELL)


def _hardly_varies(attribute: Attribute) -> bool:
    return bool(np.nanstd(attribute.numbers) < MIN_VARIATION * abs(np.nanmean(attribute.numbers)))


def _to_beat(candidate: Candidate, usual: Sequence[Candidate], tries: int) -> float:
    """The gain of the simpler aggregates of the same cells, and what chance adds to it."""
    assert candidate.subset
    tests = candidate.subset.literals
    mentioned = {each.predicate for each in tests}
    if candidate.reduced:
        mentioned.add(candidate.reduced.literals[-1].predicate)

    def simpler(other: Candidate) -> bool:
        if other.subset:
            return other.subset.literals == tests
        return not other.reduced or other.reduced.literals[-1].predicate in mentioned

    return max((each.gain for each in usual if simpler(each)), default=0) + chance(tries)


def varied(candidates: Sequence[_S]) -> list[_S]:
    """Without those that are the same for all examples, or the same as an earlier one."""
    found: dict[bytes, _S] = {}
    for each in candidates:
        if each.gain > 0:
            found.setdefault(fingerprint(each.values), each)
    return list(found.values())


def fingerprint(values: Floats) -> bytes:
    return bytes(np.nan_to_num(values, nan=np.inf).tobytes())


def _best(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    return highest(candidates, [each.gain for each in candidates], count)
