"""The first answers of primitives, for many calls at once. Prolog is asked each question once."""

import itertools
from collections.abc import Collection, Sequence

import numpy as np

from gelog.coverage.arrays import Floats, Ids, Words
from gelog.coverage.symbols import MISSING, Symbols
from gelog.fitness import function_costs as costs
from gelog.guidance.values.expressions import Primitive
from gelog.logic.terms import Constant
from gelog.prolog.functions import CUT_MARK, first_answers
from gelog.prolog.session import Prolog

MAX_CUT_SHORT = 10  # calls in a batch; the rest of it then counts as failed
MAX_REMEMBERED = 3_000_000
UNASKED, CUT_SHORT = -1, -2
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Calls:
    """Values are numbers from `symbols`, and a call that fails or raises has the value MISSING.

    Unlike the Oracle, it keeps only first answers and sends an argument once for all of its calls.
    `work` is counted from what is asked, so it is the same whatever is remembered.
    """

    def __init__(self, prolog: Prolog, limit: int, lengths: Sequence[int]) -> None:
        """The `lengths` are those of the examples' terms, in characters."""
        self.prolog, self.limit = prolog, limit
        self.longest = 3 * max(lengths) + 40  # a longer answer is treated as a failure
        self.typical = sum(lengths) / len(lengths)
        self.symbols = Symbols()
        self.work = 0.0
        self._known: dict[Primitive, dict[int, int]] = {}

    def forget_if_full(self) -> None:
        """All values that were handed out lose their meaning."""
        if sum(map(len, self._known.values())) > MAX_REMEMBERED:
            self.symbols, self._known = Symbols(), {}

    def intern(self, texts: Collection[Constant]) -> Ids:
        return self.symbols.intern(texts)

    def texts(self, values: Ids) -> list[Constant]:
        return self.symbols.show(values)

    def sizes(self, values: Ids) -> Floats:
        """The length of each value's text. Of numbers as long, the one nearer to 0 is smaller."""
        flat = values.ravel()
        lengths = np.fromiter(map(len, self.texts(flat)), float, len(flat))
        magnitudes = np.abs(np.nan_to_num(self.symbols.numbers(flat)))
        self.work += costs.batch(len(flat))
        sizes: Floats = lengths + magnitudes / (magnitudes + 1)
        return sizes.reshape(values.shape)

    def apply(self, primitive: Primitive, args: Sequence[Ids]) -> Ids:
        """The value for each position of the arguments, which are arrays of one shape."""
        rows = np.array(args).reshape(len(args), -1).T
        defined = np.flatnonzero(rows.all(axis=1))
        keys = hashes(rows[defined]).tolist()
        known = self._known.setdefault(primitive, {})
        values = np.fromiter(map(known.get, keys, itertools.repeat(UNASKED)), np.intp, len(keys))
        self.work += costs.batch(len(rows)) + costs.calls(len(set(keys)), self.typical)
        if len(new := (values == UNASKED).nonzero()[0]):
            unasked = {keys[n]: n for n in new.tolist()}
            answers = self._ask(primitive, rows[defined[list(unasked.values())]])
            known.update(zip(unasked, answers.tolist()))
            values[new] = [known.get(keys[n], UNASKED) for n in new.tolist()]
        if len(cut := (values == CUT_SHORT).nonzero()[0]):
            self.work += costs.cut_short(min(len(cut), MAX_CUT_SHORT), self.limit)
            values[cut] = MISSING
            if len(cut) >= MAX_CUT_SHORT:
                values[cut[MAX_CUT_SHORT - 1] :] = MISSING
        result = np.full(len(rows), MISSING, np.intp)
        result[defined] = values
        return result.reshape(args[0].shape)

    def usable(self, answers: Sequence[Constant]) -> Ids:
        return self.intern([a if len(a) <= self.longest and a != CUT_MARK else "" for a in answers])

    def _ask(self, primitive: Primitive, rows: Ids) -> Ids:
        """It has fewer values than rows if too many were cut short."""
        distinct, places = np.unique(rows, return_inverse=True)
        answers = first_answers(
            self.prolog,
            primitive.mode.predicate,
            primitive.inputs,
            primitive.output,
            self.texts(distinct),
            np.reshape(places + 1, (len(rows), -1)).tolist(),
            self.limit,
            MAX_CUT_SHORT,
        )
        values = self.usable(answers)
        if CUT_MARK in answers:
            values[[each == CUT_MARK for each in answers]] = CUT_SHORT
        return values


def hashes(rows: Ids) -> Words:
    """64 bits for each row. A collision could only hide a program, since Prolog confirms each."""
    factors = np.full(rows.shape[-1], _MULTIPLIER).cumprod()
    found: Words = rows.astype(np.uint64) @ factors
    return found
