"""Doubles as Prolog's numbers."""

import numpy as np
from numpy.typing import NDArray

HUGE = 1e280  # stands for infinity, and any larger cell. It can still be summed in small units.
EXACT = 1e15  # below this, whole numbers add up without rounding


def number_text(number: float, as_float: bool = False) -> str:
    """As Prolog writes it. Among the facts of tables, a whole number is an integer."""
    if abs(number) < EXACT and number.is_integer() and not as_float:
        return str(int(number))
    if number == 0 or 1e-4 <= abs(number) < EXACT:
        return repr(number + 0.0)
    return np.format_float_scientific(number, trim="0", exp_digits=1)


def number_texts(numbers: NDArray[np.float64], as_float: bool = False) -> list[str]:
    distinct, places = np.unique(numbers, return_inverse=True)
    texts = np.array([number_text(each, as_float) for each in distinct.tolist()], object)
    found: list[str] = texts[places].tolist()
    return found
