"""The covering loop: search for what is left unexplained, choose again, and repeat."""

from collections.abc import Callable
from typing import TypeVar

from gelog.fitness.objective import Residual

Theory = TypeVar("Theory")


def covering(
    theory: Theory,
    residual_of: Callable[[Theory], Residual],
    search: Callable[[Residual], None],
    choose: Callable[[Theory], Theory],
    rounds: int,
    first: Residual | None = None,
) -> Theory:
    """Ends when nothing is left, a round changes nothing, or the rounds are used up.

    The first round searches for the residual `first`, if one is given.
    """
    for _ in range(rounds):
        residual, first = first or residual_of(theory), None
        if not residual.wanted.any():
            break
        search(residual)
        previous, theory = theory, choose(theory)
        if theory == previous:
            break
    return theory
