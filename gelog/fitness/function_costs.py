"""The part of the cost model for edits of values, in the unit of `costs`.

The figures were fitted to the CPU time of Python and Prolog together, on tasks over lists, trees
and strings.
"""

# Calls


def batch(cells: int) -> float:
    return 35 + 0.15 * cells


def calls(distinct: int, characters: float) -> float:
    """About a third of them go to Prolog. `characters` is the length of a typical term."""
    return 45 + distinct * (1 + characters / 22)


def cut_short(count: int, limit: int) -> float:
    return 0.2 * limit * count


def trying_drafts(cases: int, drafts: int, characters: int) -> float:
    return 250 + 80 * cases + 10 * drafts + 0.2 * characters


def running(calls: int, characters: float) -> float:
    """For calls of a draft's functions, each of which measures its terms."""
    return calls * (2 + min(characters, 200) / 100)


# The bank


def level(primitives: int) -> float:
    return 10 * primitives


def listing(entries: int) -> float:
    return 20 + entries / 8


def admitting(entries: int) -> float:
    return 110 + entries


def matching_texts(texts: int) -> float:
    return 6 + 0.4 * texts


def comparing(cells: int) -> float:
    return 60 + cells / 150


def handling(items: int) -> float:
    """For rows, expressions or drafts that Python takes one by one."""
    return 9 * items


def writing(literals: int) -> float:
    return 110 * literals


def factoring(size: int) -> float:
    """For an expression of this size, each of whose parts is tried as a helper's parameter."""
    return 10 * size**2


# Pieces


def stretch(items: int) -> float:
    return 15 + items / 2


def path_step(rows: int, moves: int, pieces: int) -> float:
    return 40 + 5 * rows + 3 * moves + pieces / 50
