"""What an aggregate says about the rows that were known at a target row's cutoff.

Columns and links go by the names of their predicates, and times are in ticks.
"""

from msgspec import Struct

from gelog.logic.terms import Constant


class _Part(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """Immutable, as the programs are that hold it."""


class Cell(_Part, frozen=True):
    """A column of a row, or of the row to which some `links` lead from it."""

    column: str
    links: tuple[str, ...] = ()


class Quantity(_Part, frozen=True):
    """A cell's value or, with `since`, the gap between two times."""

    cell: Cell
    since: Cell | None = None

    @property
    def times(self) -> tuple[Cell, ...]:
        return (self.since, self.cell) if self.since else ()


class Test(_Part, frozen=True):
    """`==` for a category, and `>` or `=<` for a number."""

    quantity: Quantity
    operator: str
    constant: Constant


class Path(_Part, frozen=True):
    """From the target row along some links to an owner, and back along others to all its rows."""

    outward: tuple[str, ...]
    inward: tuple[str, ...]
    known: Cell  # when each of those rows became known


class Force(_Part, frozen=True):
    """A row is in force from `begins` until `ends`, and for ever if that is empty."""

    begins: Cell
    ends: Cell
    inclusive: bool = True  # it is still in force at the very time that it ends


class History(_Part, frozen=True):
    """One number for each target row.

    | reducer | of the rows that pass every test |
    |---|---|
    | count, sum, mean | all, those `within` a window, those in `force`, or for a mean the `last` few |
    | share | the same, for the share that also pass the test `share` |
    | min, max, latest | their `value`. Of rows of one time, the highest is the latest |
    | since_last, since_first | the time from that row to the cutoff |
    | between_last | the time between the last two rows |
    | gap | no rows and no path: the `value` is of the target row itself |
    """

    reducer: str
    path: Path | None
    unit: int  # the ticks in 1 of a gap or a time since
    value: Quantity | None = None
    share: Test | None = None
    where: tuple[Test, ...] = ()
    within: int = 0
    last: int = 0
    force: Force | None = None
    decimals: int = 0  # that a sum keeps

    @property
    def times(self) -> tuple[Cell, ...]:
        """A row counts from the latest of these: no time is looked at before it has passed."""
        assert self.path
        tests = [*self.where, *filter(None, [self.share])]
        quantities = [*(test.quantity for test in tests), *filter(None, [self.value])]
        begun = [self.force.begins] if self.force else []
        gaps = [time for each in quantities for time in each.times]
        return tuple(dict.fromkeys([self.path.known, *begun, *gaps]))

    @property
    def largest(self) -> float:
        """A sum takes any larger value for this, so that its units fit 64 bits in every system."""
        return float(10 ** (17 - self.decimals))
