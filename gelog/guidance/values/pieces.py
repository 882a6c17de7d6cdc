"""Builds a wanted sequence from pieces: the cheapest path through the offsets into its rows."""

import heapq
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.priors import CALL_BITS, written_bits
from gelog.guidance.values.bank import Bank
from gelog.guidance.values.builders import Builders
from gelog.guidance.values.calls import Calls
from gelog.guidance.values.expressions import Expression, Written
from gelog.guidance.values.vocabulary import CALL_LEVEL
from gelog.logic.sequences import LIST, Items, is_number, items_of, text_of

BEAM = 6  # paths that are followed from the same total offset
MAX_PIECES = 4000
GAP_BITS = 6.0  # for a piece that is empty on some row, since such pieces fit almost anything
CUT_BITS = 5.0  # for a piece that begins inside a word or a number
COMPUTED_LEVEL = 2 * CALL_LEVEL + 3  # two calls on three constants

Offsets: TypeAlias = tuple[int, ...]  # how much of each row has been made


class Piece(NamedTuple):
    """A part from which an output may be put together."""

    price: float
    is_item: bool
    expression: int | Expression  # an entry of the bank, or a computed constant


class Stretches:
    """Where each stretch of one sequence begins, for those that are among some values."""

    def __init__(self, calls: Calls, sequence: Items, values: Ids) -> None:
        form, items = sequence
        self.lengths = np.zeros(len(values), np.intp)
        self.begins = np.zeros((len(items) + 1, len(values)), bool)
        self.items = np.append(calls.intern(items), -1)  # no entry has the value after the last
        places: dict[str, list[int]] = {}
        for place, item in enumerate(items):
            places.setdefault(item, []).append(place)
        for value in set(values.tolist()):
            part = items_of(calls.symbols.texts[value])
            if part and part.form == form:
                own = values == value
                size = self.lengths[own] = len(part.items)
                starts = places.get(part.items[0], []) if size else range(len(items) + 1)
                self.begins[[n for n in starts if items[n : n + size] == part.items]] |= own
                calls.work += costs.stretch(len(items))


class Pieces:
    """Finds entries whose values are pieces of the wanted sequences, and joins them."""

    def __init__(self, bank: Bank, kind: str, wanted: Sequence[Items], builders: Builders) -> None:
        self.bank, self.kind, self.wanted, self.builders = bank, kind, wanted, builders
        self._texts = [text_of(*each) for each in wanted]
        self._computed: Bank | None = None

    def occurs(self, row: int, values: Ids) -> Flags:
        """A quick test that every stretch and every item of the row's sequence passes."""
        whole, texts = self._texts[row], self.bank.calls.texts(values)
        self.bank.calls.work += costs.matching_texts(len(texts))
        found: Flags = np.array([each.strip("[]\"'") in whole for each in texts], bool)
        found &= values != MISSING
        return found

    def most_alike(self, rows: list[int]) -> list[int]:
        """The most of these rows whose texts have the same marks, as those of one case tend to."""
        groups: dict[str, list[int]] = {}
        for row in rows if self.wanted[0].form != LIST else ():
            groups.setdefault(re.sub(r"[^\W_]", "", self._texts[row]), []).append(row)
        return max(groups.values(), key=len, default=[])

    def best(self, rows: list[int]) -> tuple[Expression, float] | None:
        """The likeliest way to make these rows, and its price."""
        kind = self.builders.item_kind
        items = np.zeros(0, np.intp) if kind is None else self._occurring(kind, rows)
        path = self._path(rows, self._occurring(self.kind, rows), items)
        expression = self._joined(path) if len(path) > 1 or (path and path[0].is_item) else None
        return (expression, sum(each.price for each in path) - CALL_BITS) if expression else None

    def _occurring(self, kind: str, rows: list[int]) -> Ids:
        entries = self.bank.of_kind(kind)
        for row in rows:
            entries = entries[self.occurs(row, self.bank.values[entries, row])]
        return entries[:MAX_PIECES]

    def _path(self, numbers: list[int], stretches: Ids, items: Ids) -> list[Piece]:
        bank, calls = self.bank, self.bank.calls
        rows = [Stretches(calls, self.wanted[n], bank.values[stretches, n]) for n in numbers]
        lengths = np.stack([row.lengths for row in rows], axis=1)
        prices = bank.prices[stretches] + CALL_BITS
        prices[(lengths == 0).any(axis=1)] += GAP_BITS
        item_values, end = bank.values[items][:, numbers], tuple(len(row.items) - 1 for row in rows)
        paths: dict[Offsets, tuple[float, list[Piece]]] = {(0,) * len(rows): (0.0, [])}
        waiting = {0: list(paths)}  # by total offset, which every piece raises
        for total in range(sum(end)):
            for offsets in heapq.nsmallest(BEAM, waiting.pop(total, ()), lambda o: paths[o][0]):
                fitting = np.flatnonzero(lengths.any(axis=1))
                for row, offset in zip(rows, offsets):
                    fitting = fitting[row.begins[offset, fitting]]
                moves = [
                    (Piece(price, False, entry), tuple(after))
                    for price, entry, after in zip(
                        prices[fitting].tolist(),
                        stretches[fitting].tolist(),
                        (lengths[fitting] + offsets).tolist(),
                    )
                ]
                if self.builders.item_kind is not None:
                    wanted = np.array([row.items[offset] for row, offset in zip(rows, offsets)])
                    if piece := self._item(wanted, items[(item_values == wanted).all(axis=1)]):
                        moves.append((piece, tuple(offset + 1 for offset in offsets)))
                moves += self._constants(numbers, offsets)
                bank.calls.work += costs.path_step(len(rows), len(moves), len(stretches))
                price, path = paths[offsets]
                if self._splits_words(numbers, offsets):
                    moves = [(p._replace(price=p.price + CUT_BITS), after) for p, after in moves]
                for piece, after in moves:
                    if after not in paths:
                        waiting.setdefault(sum(after), []).append(after)
                    elif paths[after][0] <= price + piece.price:
                        continue
                    paths[after] = price + piece.price, [*path, piece]
        return paths[end][1] if end in paths else []

    def _splits_words(self, rows: list[int], offsets: Offsets) -> bool:
        """Whether, in text, the offsets mostly lie before a small letter or between digits."""
        if self.bank.vocabulary.priors.numeric and self.wanted[0].form == LIST:
            return False
        inside = 0
        for row, offset in zip(rows, offsets):
            pair = [
                each.strip("'") for each in self.wanted[row].items[max(offset - 1, 0) : offset + 1]
            ]
            if len(pair) == 2 and len("".join(pair)) == 2:
                before, after = pair
                if (before.isalpha() and after.islower()) or (before + after).isdigit():
                    inside += 1
        return 2 * inside > len(rows)

    def _constants(self, rows: list[int], offsets: Offsets) -> Iterator[tuple[Piece, Offsets]]:
        """What all rows go on with may be written down, if a mode has a place for it."""
        if self.builders.prefixed or self.builders.suffixed:
            left = [self.wanted[row].items[offset:] for row, offset in zip(rows, offsets)]
            alike = itertools.takewhile(lambda items: len(set(items)) == 1, zip(*left))
            for size, _ in enumerate(alike, 1):
                text = text_of(self.wanted[0].form, left[0][:size])
                piece = Piece(CALL_BITS + written_bits(text), False, Written(text))
                yield piece, tuple(offset + size for offset in offsets)

    def _item(self, wanted: Ids, entries: Ids) -> Piece | None:
        """A number that the vocabulary lacks may be computed from those that it has."""
        bank, kind = self.bank, self.builders.item_kind or ""
        if len(entries):
            return Piece(bank.prices[entries[0]] + CALL_BITS, True, int(entries[0]))
        if wanted.min() < 0 or np.ptp(wanted) or not is_number(bank.calls.texts(wanted)[0]):
            return None
        if self._computed is None:
            self._computed = Bank(bank.vocabulary, [])
            arithmetic = bank.vocabulary.making(kind, kind, kind)
            for _ in range(COMPUTED_LEVEL + 1):
                for _ in self._computed.grow(arithmetic) if arithmetic else ():
                    if self._computed.size > MAX_PIECES:
                        break
        (entry,) = self._computed.find(kind, wanted[None, :1])
        if entry is None:
            return None
        price = self._computed.prices[entry] + CALL_BITS
        return Piece(price, True, self._computed.expression(entry))

    def _joined(self, path: list[Piece]) -> Expression | None:
        builders = self.builders
        parts = [
            self.bank.expression(e) if isinstance(e := piece.expression, int) else e
            for piece in path
        ]
        if builders.appended and not path[0].is_item and all(p.is_item for p in path[1:]):
            whole = parts[0]
            for part in parts[1:]:
                whole = builders.appended(whole, part)
            return whole
        later: Expression | None = None
        for piece, part in zip(path[::-1], parts[::-1]):
            if piece.is_item:
                later = None if isinstance(later, Written) else builders.before(part, later)
            else:
                later = part if later is None else builders.join(part, later)
            if later is None:
                return None
        return later
