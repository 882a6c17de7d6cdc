"""Windowing (Quinlan, 1986): search on a sample, add the examples that it got wrong, and go again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.fitness.confusion import Confusion
from gelog.settings import Settings
from gelog.task.examples import Examples

MAX_ROUNDS = 6  # rounds after the first; between them they may fill a third of the window
NEARLY_EXACT = 0.001  # the share of errors up to which a window counts as fitted


class Windows:
    """Chooses the examples that each round of one stage searches on."""

    def __init__(self, examples: Examples, settings: Settings) -> None:
        self.examples = examples
        self._size, self._seed = settings.evaluation.sample, settings.seed
        self.sampled = len(examples) > self._size

    def window(self, hard: Sequence[int]) -> Examples:
        """All examples if they are few. Else a sample, and the `hard` ones of earlier rounds."""
        return self.examples[self._places(hard)]

    def reweighted(self) -> Examples:
        """The first window, with each example weighted by how many of its class it stands for."""
        window = self.window(())
        if not self.sampled:
            return window
        seen, real = np.bincount(window.labels), np.bincount(self.examples.labels)
        stands_for = real[window.labels] / seen[window.labels]
        return replace(window, weights=window.weights_or_ones * stands_for)

    def class_weights(self, window: Examples) -> tuple[float, float]:
        """How many positives, and how many negatives, each one in the window stands for."""
        seen, real = (np.bincount(each.labels, minlength=2) for each in (window, self.examples))
        negatives, positives = (np.maximum(real, 1) / np.maximum(seen, 1)).tolist()
        return positives, negatives

    def worth_another_round(self, counts: Confusion, rounds: int) -> bool:
        """Errors outside a fitted window are cases that it lacked. Otherwise they may be noise."""
        return self.sampled and rounds < MAX_ROUNDS and counts.errors <= sum(counts) * NEARLY_EXACT

    def missed(self, covered: Flags, hard: Sequence[int]) -> list[int]:
        """Examples outside the window that are answered wrongly, as many as one round may add."""
        wrong = np.setdiff1d(np.flatnonzero(covered != self.examples.labels), self._places(hard))
        room = self._size // 3 // MAX_ROUNDS + 1
        chosen: list[int] = wrong[:: len(wrong) // room + 1].tolist()
        return chosen

    def _places(self, hard: Sequence[int]) -> Ids:
        if not self.sampled:
            return np.arange(len(self.examples))
        drawn = self.examples.sample(self._size * 2 // 3, self._seed)
        return np.sort(np.concatenate([drawn, np.array(hard, np.intp)]))
