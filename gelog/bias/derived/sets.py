"""Sets of a category's values, for one test in place of a rule or an inequality for each value."""

import numpy as np

from gelog.bias.derived.related import Attribute
from gelog.bias.derived.screen import Screen, chance
from gelog.coverage.symbols import Symbols
from gelog.logic.terms import Constant

MAX_MEMBERS = 12  # so that a set stays readable
MAX_SETS = 3  # from each end of the order
# Naming a member is a choice among the column's values, and must gain about what that choice can
# by chance. Half of `chance` allows for their order being free.
MEMBER_CHARGE = 0.5


def useful_sets(
    attribute: Attribute, screen: Screen, symbols: Symbols
) -> list[tuple[Constant, ...]]:
    """The best split of a category is a cut of its values, ordered by their mean target.

    That is how CART splits one (Breiman and others, 1984). A set is kept if it beats each value alone.
    """
    values, totals, counts = screen.by_value(attribute.ids)
    most = min(len(values) // 2, MAX_MEMBERS)
    if most < 2:
        return []
    charge = MEMBER_CHARGE * chance(len(values))
    to_beat = screen.gains(totals, counts).max()
    found: dict[tuple[Constant, ...], None] = {}
    for target in totals:
        ascending = np.argsort((target / (counts + 1)).round(9), kind="stable")
        for order in (ascending[:most], ascending[::-1][:most]):
            gains = screen.gains(totals[:, order].cumsum(axis=1), counts[order].cumsum())
            gains -= charge * np.arange(most)
            for last in np.argsort(-gains, kind="stable")[:MAX_SETS]:
                if last and gains[last] > to_beat:
                    found[tuple(sorted(symbols.show(values[order[: last + 1]])))] = None
    return list(found)
