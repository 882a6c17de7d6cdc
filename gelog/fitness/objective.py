"""What a search minimises, and how it scores a clause that it might add.

Every objective is a sum of losses over the examples, plus a price for the program's size. What a
program leaves unexplained is its *residual*, which gives each example two weights. The totals of
those over the examples that a clause covers are all that is needed to score the clause.

- `PaperFitness` and `DescriptionLength` count misjudged examples. The two weights are an example's
  weight as a positive that is still unproved, and as a negative.
- For a weighted model, they are the slope and curvature of its loss.
"""

from typing import Protocol

from gelog.coverage.arrays import Flags, Floats, Ids
from gelog.fitness.tally import Layout, Tally, Totals

LOWEST = 1e-6  # the fitness of a program that breaks the bias


class Objective(Protocol):
    """What every objective tells the parts of the search that do not depend on its kind."""

    highest: float  # no program is fitter
    signed: bool  # whether a clause may count against the target, as well as for it
    thresholds: int  # how many to try on a column of numbers


class Residual(Protocol):
    """What a program leaves unexplained. The beam scores conjunctions by this alone."""

    wanted: Flags  # the examples that a new clause has to cover some of
    literal_bits: float  # the price of a unit of size
    width: int  # conjunctions that the beam extends at each level
    depth: int  # its most levels
    kept: int  # conjunctions that a level yields, even if the beam is full
    varied: bool  # whether to take just the best threshold or constant for each test

    def tally(self, layout: Layout, examples: Ids | slice = ...) -> Tally:
        """For sets of these examples, in this layout."""

    def gain(self, totals: Totals) -> Floats:
        """About how many bits each set would save, if a clause covered it."""

    def ceiling(self, totals: Totals) -> Floats:
        """The most that a part of each set could gain, or -inf if none could beat the whole."""

    def narrows(self, totals: Totals, parents: Totals) -> Flags:
        """Whether each set differs from the set that it was cut from in a way that may help."""

    def trade_offs(self, totals: Totals, cost: Floats) -> list[Floats]:
        """Other rankings than by gain, whose leaders are worth keeping too."""
