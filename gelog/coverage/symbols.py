"""Ground terms as small integers. Nothing may depend on which integer a term got."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from gelog.coverage.arrays import Floats, Ids

MISSING = 0
# Longer integers would be rounded, so only Prolog compares them.
_NUMBER = re.compile(r"-?(\d{1,15}|\d+\.\d+(e[+-]?\d+)?)")
_LONG = re.compile(r"-?\d{16,}")


class Symbols:
    """Gives each ground term a number, so that NumPy can compare and join terms."""

    def __init__(self) -> None:
        self._ids: defaultdict[str, int] = defaultdict(itertools.count(1).__next__, {"": MISSING})
        self.texts = [""]
        self._numbers = np.full(1, math.nan)
        self._parsed = np.ones(1, bool)

    def intern(self, texts: Collection[str]) -> Ids:
        ids = np.fromiter(map(self._ids.__getitem__, texts), np.intp, len(texts))
        new = len(self._ids) - len(self.texts)
        self.texts += reversed(list(itertools.islice(reversed(self._ids), new)))
        return ids

    def constant(self, text: str, rows: int) -> Ids:
        return np.full(rows, self.intern([text])[0])

    def show(self, ids: Ids) -> list[str]:
        return list(map(self.texts.__getitem__, ids.tolist()))

    def numbers(self, ids: Ids) -> Floats:
        """The value of each term that is a number, and NaN for the others."""
        if len(self._numbers) < len(self.texts):
            more = 2 * len(self.texts) - len(self._numbers)
            self._numbers = np.concatenate([self._numbers, np.zeros(more)])
            self._parsed = np.concatenate([self._parsed, np.zeros(more, bool)])
        new = ids[~self._parsed[ids]]
        if len(new):
            new = np.flatnonzero(np.bincount(new))
            self._numbers[new] = [
                float(text) if _NUMBER.fullmatch(text) else math.nan for text in self.show(new)
            ]
            self._parsed[new] = True
        return self._numbers[ids]

    def ordered(self, ids: Ids) -> Floats:
        """Floats that compare as the numbers do: themselves, or their ranks if some are too long."""
        numbers = self.numbers(ids)
        unread = ids[np.isnan(numbers) & (ids != MISSING)]
        if not len(unread) or not any(map(_LONG.fullmatch, self.show(np.unique(unread)))):
            return numbers
        distinct, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
        pairs = zip(self.show(distinct), numbers[firsts].tolist())
        exact = [int(text) if _LONG.fullmatch(text) else number for text, number in pairs]
        known = sorted({each for each in exact if isinstance(each, int) or not math.isnan(each)})
        ranks = dict(zip(known, itertools.count()))
        found: Floats = np.array([ranks.get(each, math.nan) for each in exact], np.float64)[places]
        return found
