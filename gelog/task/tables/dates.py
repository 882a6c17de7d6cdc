"""The ways in which dates are written, and the century of those that leave it out."""

import re

from gelog.errors import GelogError
from gelog.task.tables import moments
from gelog.task.tables.names import words

USUAL_YEAR, USUAL_BIRTH = 1995, 1970  # years of two digits are put as near to this as they can be
MIN_YEAR_GAP = 10  # years in a row that no cell has, where the hundred can be taken to begin
DATES = (
    moments.ISO,
    *(
        mark.join([*order, year])
        for year in ("%Y", "%y")
        for mark in "/-"
        for order in (("%d", "%m"), ("%m", "%d"))
    ),
    *moments.UNAMBIGUOUS,
    *("%d.%m.%y", "%Y-%m", "%d-%b-%y"),
)


def first_year(place: str, name: str, notation: str, years: list[int]) -> int:
    """The first of the hundred years that these are in, which begin within a gap between them."""
    following = [*years[1:], years[0] + 100]
    gaps = [(low, high) for low, high in zip(years, following) if high - low > MIN_YEAR_GAP]
    if not gaps:
        raise GelogError(
            f"{place}: the years in {name} have two digits, and may be of either "
            "century. Write them in full, or name the earliest year that they can be, as in "
            f"--set 'task.columns.{name}={notation} from 1930'."
        )
    usual = USUAL_BIRTH if re.search("birth|born|dob", words(name)) else USUAL_YEAR
    starts = [base + (low + high + 1) // 2 for low, high in gaps for base in (1800, 1900, 2000)]
    return min(starts, key=lambda start: sum(abs(start + (y - start) % 100 - usual) for y in years))
