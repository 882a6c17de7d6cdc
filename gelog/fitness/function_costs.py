"""The part of the cost model for the search for functions, in the unit of `costs`.

The figures are estimates. With them, a unit took about a microsecond of CPU on the string and list
suites, on a slow and busy machine.
"""

LOOKUP = 30
SIFTING_ROW = 10


# Calls


def batch(calls: int) -> float:
    return 150 + 0.15 * calls


def request(calls: int, characters: int) -> float:
    """`characters` counts the arguments that are sent and the answers that come back."""
    return 400 + 8 * calls + 0.1 * characters


def cut_short(calls: int, limit: int) -> float:
    return 0.1 * limit * calls


# The bank


def listing(entries: int) -> float:
    return 20 + entries / 20


def admitting(entries: int) -> float:
    return 150 + 3 * entries


def matching_texts(texts: int) -> float:
    return 10 + 3 * texts


def judging(price: float) -> float:
    """For turning an expression into clauses, which are about as many as its price says."""
    return 100 * price


# Steps backward, and pieces


def reading_sequences(characters: int) -> float:
    return 20 + characters / 3


def finding_sides(sides: int) -> float:
    return 15 * sides


def stretches(count: int) -> float:
    return 100 + 3 * count


def path_step(rows: int, moves: int, pieces: int) -> float:
    return 60 + 8 * rows + 4 * moves + pieces / 30


# Conditionals, maps and folds


def comparing_branches(cells: int) -> float:
    return 200 + cells / 20


def covering_rows(pairs: int) -> float:
    return 50 + pairs / 100


def flat_map(rows: int, entries: int) -> float:
    return 10 * rows + 10 * entries


def counting_kept(cells: int) -> float:
    return 100 + cells / 20


def matching_kept(items: int, entries: int) -> float:
    return 5 * items + entries / 50


def listing_folds(entries: int, folds: int) -> float:
    return 20 * entries + folds


def fold_step(folds: int) -> float:
    return 300 + folds / 2
