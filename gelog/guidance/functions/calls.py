"""The first answers of primitives, for many calls at once. Prolog is asked each question once."""

from collections.abc import Collection, Sequence

import numpy as np

from gelog.coverage.arrays import Flags, Ids, Words
from gelog.coverage.symbols import MISSING, Symbols
from gelog.fitness import function_costs as costs
from gelog.guidance.functions.expressions import Primitive
from gelog.logic.terms import Constant
from gelog.prolog.functions import CUT_MARK, first_answers
from gelog.prolog.session import Prolog

MAX_CUT_SHORT = 20  # calls in a request; the rest of it then counts as failed
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Calls:
    """Values are numbers from `symbols`, and a call that fails or raises has the value MISSING.

    Unlike the Oracle, it keeps only first answers and sends an argument once for all of its calls.
    Its memory is a search's own, so the `work` that it counts is the same in every process.
    """

    def __init__(self, prolog: Prolog, limit: int, longest: int) -> None:
        self.prolog, self.limit = prolog, limit
        self.longest = longest  # an answer with more characters is treated as a failure
        self.symbols = Symbols()
        self.work = 0.0
        self._known: dict[Primitive, dict[int, int]] = {}

    def intern(self, texts: Collection[Constant]) -> Ids:
        return self.symbols.intern(texts)

    def texts(self, values: Ids) -> list[Constant]:
        return self.symbols.show(values)

    def apply(self, primitive: Primitive, args: Sequence[Ids]) -> Ids:
        """The value for each position of the arguments, which are arrays of one shape."""
        if not args[0].size:
            return args[0]
        rows = np.stack(args, axis=-1).reshape(-1, len(args))
        result = np.full(len(rows), MISSING, np.intp)
        defined = np.flatnonzero(rows.all(axis=1))
        self.work += costs.batch(len(rows))
        keys, firsts, codes = np.unique(hashes(rows[defined]), True, True)
        known = self._known.setdefault(primitive, {})
        values = np.array([known.get(key, -1) for key in keys.tolist()], np.intp)
        new = np.flatnonzero(values < 0)
        if len(new):
            new = new[np.argsort(firsts[new])]
            values[new] = self._ask(primitive, rows[defined[firsts[new]]])
            known.update(zip(keys[new].tolist(), values[new].tolist()))
        result[defined] = values[codes]
        return result.reshape(args[0].shape)

    def _ask(self, primitive: Primitive, rows: Ids) -> Ids:
        distinct, places = np.unique(rows, return_inverse=True)
        table, calls = self.texts(distinct), np.reshape(places + 1, (len(rows), -1)).tolist()
        answers = first_answers(
            self.prolog,
            primitive.mode.predicate,
            primitive.inputs,
            primitive.output,
            table,
            calls,
            self.limit,
            MAX_CUT_SHORT,
        )
        characters = sum(map(len, table)) + sum(map(len, answers))
        self.work += costs.request(len(rows), characters)
        self.work += costs.cut_short(answers.count(CUT_MARK), self.limit)
        usable = [a if len(a) <= self.longest and a != CUT_MARK else "" for a in answers]
        return self.intern(usable + [""] * (len(rows) - len(usable)))


def among(values: Ids, ascending: Ids) -> Flags:
    """As `np.isin`, which takes several times as long on small arrays."""
    found: Flags = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found


def hashes(rows: Ids) -> Words:
    """64 bits for each row. A collision could only hide a program, since Prolog confirms each."""
    factors = np.full(rows.shape[-1], _MULTIPLIER).cumprod()
    found: Words = rows.astype(np.uint64) @ factors
    return found
