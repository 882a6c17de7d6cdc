"""The one source of variables that no clause uses yet."""

import itertools
from collections.abc import Iterator

from gelog.logic.terms import Variable

BLOCK = 1 << 20  # more variables than a clause has, and more blocks than a family has


def fresh_variables(family: int = 0, member: int = 0) -> Iterator[Variable]:
    """A block of variables that is apart from every other block, and from a renumbered clause's.

    Parts that may end up in one clause each take their own: `family` tells the kinds of part
    apart, and `member` the parts of one kind.
    """
    return itertools.count(((family + 1) * BLOCK + member) * BLOCK)
