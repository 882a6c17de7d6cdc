"""Values of each type on a few examples, on which modes are tried."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.oracle import Oracle, Solutions
from gelog.coverage.symbols import MISSING
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.terms import Constant
from gelog.task.examples import Examples

# These keep the survey to a small part of a short run. They were chosen by hand, and not tuned.
EXAMPLES = 128
COLUMNS_PER_TYPE = 6
ASSIGNMENTS = 6  # of columns to a mode's inputs that are tried,
ASSIGNMENTS_RANKED = 64  # out of so many


class Probe(NamedTuple):
    """One mode's calls on the sample."""

    rows: Ids  # the example behind each call
    args: list[Ids | None]
    found: Solutions

    @property
    def troubled(self) -> bool:
        """Whether every call is in doubt."""
        return self.found.doubt is not None and bool(self.found.doubt.all())


class Sample:
    """A few columns for each type, with a row for each example. Outputs of calls add to them."""

    def __init__(self, oracle: Oracle, head: Mode, examples: Examples) -> None:
        self.oracle = oracle
        chosen = examples[examples.sample(EXAMPLES, 0)]
        self.rows = len(chosen)
        self._tried = max(ASSIGNMENTS, len(head.marks))  # so that no argument is passed over
        self.columns: list[tuple[str, Ids]] = []
        self._places: dict[str, list[int]] = {}  # of each type's columns, as a table has thousands
        for kind, mark, column in zip(head.types, head.marks, chosen.args.T):
            if mark != CONSTANT:
                self._add(kind, oracle.symbols.intern(column.tolist()))

    def of(self, kind: str) -> list[Ids]:
        """The columns of a compatible type. The empty type is compatible with all."""
        if not kind:
            return [column for _, column in self.columns]
        places = sorted([*self._places.get(kind, ()), *self._places.get("", ())])
        return [self.columns[place][1] for place in places]

    def values(self, kind: str) -> list[Constant]:
        """Those of a type that have been met, in order of appearance."""
        texts = (text for column in self.of(kind) for text in self.oracle.symbols.show(column))
        return [text for text in dict.fromkeys(texts) if text]

    def lacking(self, mode: Mode) -> list[str]:
        """The types of the mode's inputs that have no values yet."""
        return [mode.types[i] for i in mode.positions(INPUT) if not self.of(mode.types[i])]

    def probe(self, mode: Mode) -> Probe:
        assignments = list(self._assignments(mode))
        stacked = {i: np.concatenate([each[i] for each in assignments]) for i in assignments[0]}
        rows = np.tile(np.arange(self.rows), len(assignments))
        valid = np.all([rows >= 0, *(column != MISSING for column in stacked.values())], axis=0)
        args = [stacked[i][valid] if i in stacked else None for i in range(len(mode.marks))]
        return Probe(rows[valid], args, self.oracle.call(mode.predicate, args, int(valid.sum())))

    def holds_across_examples(self, mode: Mode) -> bool:
        """Whether a call succeeds on inputs from different examples.

        A probe may give a test such as `\\\\=` or `<` one column twice, and then it can only fail.
        """
        probe, inputs = self.probe(mode), mode.positions(INPUT)
        args = [
            np.roll(arg, inputs.index(i)) if arg is not None and i in inputs else arg
            for i, arg in enumerate(probe.args)
        ]
        return bool(self.oracle.call(mode.predicate, args, len(probe.rows)).counts.any())

    def keep_outputs(self, mode: Mode, probe: Probe) -> None:
        """Add a column for each output, with one answer for each example."""
        counts, starts, values, _ = probe.found
        calls = np.flatnonzero(counts)[::-1]
        picked = starts[calls] + probe.rows[calls] % counts[calls]
        for position, index in enumerate(i for i, arg in enumerate(probe.args) if arg is None):
            kind = mode.types[index]
            room = len(self._places.get(kind, ())) < COLUMNS_PER_TYPE
            if mode.marks[index] == OUTPUT and not mode.negated and room:
                column = np.full(self.rows, MISSING)
                column[probe.rows[calls]] = values[picked, position]
                if len(calls) or not self.of(kind):
                    self._add(kind, column)

    def _add(self, kind: str, column: Ids) -> None:
        self._places.setdefault(kind, []).append(len(self.columns))
        self.columns.append((kind, column))

    def _assignments(self, mode: Mode) -> Iterator[dict[int, Ids]]:
        """Columns for the inputs. Those that repeat no column come first."""
        inputs = mode.positions(INPUT)
        if not inputs and self.oracle.kind(mode.predicate) == "facts":
            inputs = tuple(i for i in mode.positions(OUTPUT) if self.of(mode.types[i]))[:1]
        choices = itertools.product(*(self.of(mode.types[i]) for i in inputs))
        first = itertools.islice(choices, ASSIGNMENTS_RANKED)
        ranked = sorted(first, key=lambda choice: -len(set(map(id, choice))))
        return (dict(zip(inputs, choice)) for choice in ranked[: self._tried])
