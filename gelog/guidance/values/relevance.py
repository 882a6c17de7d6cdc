"""Guesses which texts cannot lead to the wanted ones, so that the enumeration may put them off."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.fitness import function_costs as costs
from gelog.guidance.values.calls import Calls
from gelog.logic.sequences import LIST, items_of, text_of

ROWS = 4  # that are compared
NEIGHBOURS = 200  # of each wanted text


class Relevance:
    """A text is of use if, case aside, it has two neighbours of the wanted one or begins with one."""

    def __init__(self, calls: Calls, kind: str, values: Ids) -> None:
        self.calls, self.kind = calls, kind
        wanted = map(items_of, calls.texts(values[:ROWS]))
        self._patterns = {
            row: _pattern(each.form, each.items[:NEIGHBOURS])
            for row, each in enumerate(wanted)
            if each and each.items
        }

    def astray(self, kind: str, values: Ids) -> Flags:
        """For each vector of values, whether on some row it has nothing of what is wanted."""
        astray = np.zeros(len(values), bool)
        for row, pattern in self._patterns.items() if kind == self.kind else ():
            left = np.flatnonzero(~astray)
            texts = self.calls.texts(values[left, row])
            astray[left] = [not pattern.search(text.replace("'", "")) for text in texts]
            self.calls.work += costs.matching_texts(len(texts))
        return astray


def _pattern(form: str, items: Sequence[str]) -> re.Pattern[str]:
    """It is matched without the quotes of atoms, which come and go with their case."""
    items = [each.replace("'", "") for each in items]
    pairs = [re.escape(text_of(form, pair)[1:-1]) for pair in itertools.pairwise(items)]
    opening = re.escape(LIST) if form == LIST else '"?'
    first = f"^{opening}(?:{'|'.join(map(re.escape, dict.fromkeys(items)))})"
    return re.compile("|".join([first, *dict.fromkeys(pairs)]), re.IGNORECASE)
