"""What a further conjunct at some place in a program would decide: semantic backpropagation.

The program is evaluated with that conjunct false and with it true. A row is *open* where the two
differ. Only open rows matter, and any formula's truth on them can be carried up to the examples.
"""

from collections.abc import Callable

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids, Words, flags_at
from gelog.guidance.edits.catalogues import reduced, run_starts
from gelog.guidance.edits.formulas import Address, Choice, Conjunction, Formula, Goal, branches
from gelog.guidance.edits.frames import Frame

BYTE_SUMS = 255  # so many bits can be added up in a byte


class Site:
    """The end of the conjunction at an address.

    `examples` are those that it decides, and `rows` those of its `frame` that decide the
    `sampled` ones among them. The program proves the `sure` examples in any case. A `negative`
    site lies under an odd number of negations, so a formula that holds there takes examples away.
    """

    def __init__(
        self,
        root: Frame,
        tree: Choice,
        address: Address,
        sample: Callable[[Ids], Ids] | None = None,
    ) -> None:
        frame = root
        path: list[tuple[Frame, Conjunction, Formula, int]] = [(root, (), tree, address[0])]
        conjunction = tree.alternatives[address[0]]
        for index, place in zip(address[1::2], address[2::2]):
            formula = conjunction[index]
            path.append((frame, conjunction[:index] + conjunction[index + 1 :], formula, place))
            if isinstance(formula, Goal):
                frame = frame.below(formula.literal)
            conjunction = branches(formula)[place]
        self.frame, self.negative = frame, False
        sure, possible = np.zeros(frame.rows, bool), frame.all_of(conjunction)
        levels: list[tuple[Frame, Flags, bool]] = []
        for above, siblings, formula, place in reversed(path):
            if isinstance(formula, Goal):
                levels.append((frame, possible & ~sure, self.negative))
                sure, possible = above.some(frame, sure), above.some(frame, possible)
            else:
                if others := formula.alternatives[:place] + formula.alternatives[place + 1 :]:
                    holds = above.any_of(others)
                    sure, possible = sure | holds, possible | holds
                if formula.negated:
                    sure, possible, self.negative = ~possible, ~sure, not self.negative
            if siblings:
                holds = above.all_of(siblings)
                sure, possible = sure & holds, possible & holds
            frame = above
        if root.path.steps:
            levels.append((root, possible & ~sure, self.negative))
            sure, possible = root.proved(sure), root.proved(possible)
        self.sure, deciding = sure, possible & ~sure
        self.examples = self.sampled = self.rows = deciding.nonzero()[0]
        if sample:
            self.sampled = self.rows = sample(self.examples)
            if len(self.sampled) < len(self.examples):
                deciding = flags_at(self.sampled, len(sure))
        self._reductions: list[tuple[np.ufunc, Ids]] = []
        for frame, open_rows, negative in reversed(levels):
            deciding = open_rows & deciding.take(frame.origins)
            self.rows = deciding.nonzero()[0]
            # By De Morgan's law, "some" of the negated bits is "all" of the bits.
            operation = np.bitwise_and if negative else np.bitwise_or
            self._reductions.insert(0, (operation, run_starts(frame.origins.take(self.rows))))

    def switched(self, truth: Words) -> Words:
        """From a bit for each formula on `rows`, to one on `sampled`: whether it acts as true."""
        for operation, starts in self._reductions:
            truth = reduced(operation, truth, starts)
        return np.ascontiguousarray(truth)


def column_sums(matrix: Words, weights: Words | None = None) -> Floats:
    """For each bit, the rows that have it, or the sum of their weights."""
    sums = np.zeros(64 * matrix.shape[1], np.float32)
    for first in range(0, len(matrix), BYTE_SUMS):
        rows = slice(first, first + BYTE_SUMS)
        bits = np.unpackbits(matrix[rows].view(np.uint8), axis=1, bitorder="little")
        sums += bits.sum(axis=0, dtype=np.uint8) if weights is None else weights[rows] @ bits
    return sums
