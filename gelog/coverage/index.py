"""Numbers the distinct rows of some columns, and finds rows again."""

from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Ids

DENSE = 1 << 17


class _Coder:
    """Codes from 1 for the values that it was built on, and 0 for all others."""

    def __init__(self, values: Ids) -> None:
        top = int(values.max(initial=0))
        self.dense = top <= max(DENSE, 8 * len(values))
        if self.dense:
            seen = np.zeros(top + 2, bool)
            seen[values] = True
            distinct = seen.nonzero()[0]
            self.table = np.zeros(top + 2, np.intp)
            self.table[distinct] = np.arange(1, len(distinct) + 1)
        else:
            ordered = np.sort(values)
            self.table = distinct = ordered[np.diff(ordered, prepend=-1) != 0]
        self.size = len(distinct)

    def find(self, values: Ids) -> Ids:
        if self.dense:
            return self.table.take(values, mode="clip")
        places = self.table.searchsorted(values)
        return np.where(self.table.take(places, mode="clip") == values, places + 1, 0)


class Index:
    """Numbers the distinct rows of some columns, and finds other rows among them."""

    def __init__(self, columns: Sequence[Ids], rows: int) -> None:
        self._steps: list[tuple[_Coder, _Coder | None]] = []
        self.size = min(rows, 1)
        self.codes = np.ones(rows, np.intp)  # of the rows that it was built on
        for column in columns:
            coder = _Coder(column)
            codes, self.size, pairs = coder.find(column), coder.size, None
            if self._steps:
                codes += self.codes * (coder.size + 1)
                pairs = _Coder(codes)
                codes, self.size = pairs.find(codes), pairs.size
            self.codes = codes
            self._steps.append((coder, pairs))

    def find(self, columns: Sequence[Ids], rows: int) -> Ids:
        """Each row's code, or 0 if it is new."""
        codes = np.full(0 if columns else rows, self.size)
        for column, (coder, pairs) in zip(columns, self._steps):
            own = coder.find(column)
            codes = pairs.find(own + codes * (coder.size + 1)) if pairs else own
        return codes

    def firsts(self) -> Ids:
        """For each code from 1, the first row that has it."""
        rows = np.empty(self.size + 1, np.intp)
        rows[self.codes[::-1]] = np.arange(len(self.codes))[::-1]
        return rows[1:]

    @property
    def nbytes(self) -> int:
        tables = [coder.table for step in self._steps for coder in step if coder]
        return self.codes.nbytes + sum(table.nbytes for table in tables)
