"""Confusion counts, and the rates that the paper derives from them."""

from typing import NamedTuple


class Confusion(NamedTuple):
    """How many positives and negatives a program gets right and wrong."""

    tp: int = 0
    fn: int = 0
    tn: int = 0
    fp: int = 0

    @property
    def completeness(self) -> float:
        """The share of positives that are covered."""
        return self.tp / (self.tp + self.fn) if self.fn else 1.0

    @property
    def consistency(self) -> float:
        """The share of negatives that are rejected."""
        return self.tn / (self.tn + self.fp) if self.fp else 1.0

    @property
    def errors(self) -> int:
        return self.fn + self.fp

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / sum(self) if self.errors else 1.0
