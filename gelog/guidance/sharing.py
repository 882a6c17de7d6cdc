"""What clauses cost together, when a helper that several of them call is defined only once."""

from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.guidance.bodies import Body, definition_size, helpers_of
from gelog.logic.language import Language


class Sharing:
    """The sizes and the clause counts of programs that are made of some of the bodies.

    `sizes` has the size of each body alone, with all its helpers.
    """

    def __init__(self, language: Language, bodies: Sequence[Body], sizes: Ids) -> None:
        self._limits = language.limits
        called = [helpers_of(body) for body in bodies]
        distinct = dict.fromkeys(each for own in called for each in own)
        places = {each: place for place, each in enumerate(distinct)}
        self._calls = np.zeros((len(bodies), len(places)), bool)
        for row, own in enumerate(called if places else ()):
            self._calls[row, [places[each] for each in own]] = True
        self._sizes = np.array([definition_size(each) for each in places], np.intp)
        self._clauses = np.array(
            [0 if each.predicates[0] in language.modes else len(each.clauses) for each in places],
            np.intp,
        )
        self._own = (sizes - self._calls @ self._sizes).astype(np.intp)
        self._anywhere = np.ones(len(bodies), bool)

    def size(self, chosen: list[int]) -> int:
        size = int(self._own[chosen].sum())
        if len(self._sizes):
            size += int(self._sizes[self._calls[chosen].any(axis=0)].sum())
        return size

    def additions(self, chosen: list[int]) -> tuple[Ids, Flags]:
        """The size that each body would add to the chosen ones, and whether the bias has room."""
        limits = self._limits
        if not len(self._sizes):
            return self._own, self._anywhere & (len(chosen) < limits.max_clauses)
        defined = self._calls[chosen].any(axis=0)
        new = self._calls & ~defined
        invented = self._clauses[defined].sum() + new @ self._clauses
        with_helpers = min(limits.max_clauses, limits.max_recursive_clauses)
        room = np.where(invented > 0, with_helpers, limits.max_clauses)
        return self._own + new @ self._sizes, len(chosen) + invented < room

    def fitting(self, wanted: Sequence[int]) -> list[int]:
        """As many of the bodies as the bias has room for, the earlier first."""
        if not len(self._sizes):
            return list(wanted[: self._limits.max_clauses])
        chosen: list[int] = []
        for each in wanted:
            if self.additions(chosen)[1][each]:
                chosen.append(each)
        return chosen
