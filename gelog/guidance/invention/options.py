"""Formulas as sets of a table's rows, and the search for conjunctions of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Floats, Ids, Words
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.bitsets import RowBits
from gelog.guidance.invention.formulas import Formula

# Chosen on the tasks of benchmarks/invention.py and benchmarks/nopi.py.
MAX_PARTS = 4  # of a conjunction whose coverage is judged; any other has one less
FOUND = 12  # conjunctions of each length, for each place in the beam
HOPEFUL = 0.75  # the share of the most wanted examples that a short conjunction must keep


class Options(NamedTuple):
    """Conjunctions of formulas, with the rows for which each holds."""

    parts: list[tuple[Formula, ...]]
    rows: Words
    sizes: Ids
    helpers: Ids  # how many each would define, if none were shared
    variables: Ids  # about how many each brings

    def take(self, chosen: Ids | Sequence[int]) -> "Options":
        places = np.asarray(chosen, np.intp)
        parts = [self.parts[each] for each in places.tolist()]
        return Options(parts, *(array[places] for array in self[1:]))

    def first(self, count: int) -> "Options":
        return self.take(range(min(count, len(self.parts))))

    def distinct(self, copies: int = 1, sets: Words | None = None) -> "Options":
        """The first few for each set of rows, or for each of the `sets` that stand for them.

        A later one stays too if it has fewer variables, as it may be the only one to fit the bias.
        """
        met: dict[bytes, tuple[int, int]] = {}  # how often, and the fewest variables
        chosen = []
        keys = map(np.ndarray.tobytes, self.rows if sets is None else sets)
        for index, (key, variables) in enumerate(zip(keys, self.variables.tolist())):
            count, fewest = met.get(key, (0, variables))
            if count < copies or variables < fewest:
                met[key] = count + 1, min(fewest, variables)
                chosen.append(index)
        return self.take(chosen)

    def smallest_first(self) -> "Options":
        return self.take(np.lexsort((self.variables, self.helpers, self.sizes)))


class Room(NamedTuple):
    """The most that a conjunction may take."""

    size: int
    helpers: int
    fits: Callable[[tuple[Formula, ...]], bool]  # whether the bias could hold it, as a body


class Aim(NamedTuple):
    """How to judge sets of examples, from the positives and negatives in each."""

    gain: Callable[[Ids, Ids], Floats]
    literal_bits: float
    negatives: bool  # whether it is they that are to be covered


Cells: TypeAlias = Ids  # each stands for one conjunction with one more option


def joined(several: Sequence[Options]) -> Options:
    parts = [each for options in several for each in options.parts]
    return Options(parts, *(np.concatenate(each) for each in list(zip(*several))[1:]))


def empty_conjunction(row_bits: RowBits) -> Options:
    return Options([()], row_bits.everything[None], *np.zeros((3, 1), np.intp))


def smallest(problem: Problem, options: Options, room: Room, count: int) -> Options:
    """The options, which come smallest first, and about `count` conjunctions of each length."""
    few = options.first(count // 2)
    levels, nodes = [options], few
    for _ in range(2, MAX_PARTS):
        sizes, cells = _cells(nodes, few, room)
        problem.charge(costs.beam_level(sizes.size, 0))
        cells = cells[np.argsort(sizes[cells], kind="stable")[: 3 * count]]
        longer = _extended(problem, nodes, few, cells).distinct()
        levels.append(longer.first(count))
        nodes = levels[-1].first(count // 2)
    return joined(levels).smallest_first()


def best(
    problem: Problem, row_bits: RowBits, options: Options, room: Room, aim: Aim, width: int
) -> Options:
    """Conjunctions by a beam search, the worthiest first. Many may cover the same examples.

    Half of the beam goes by worth. The other half goes to the shortest that lose few of the wanted
    examples, since a condition on some row often tells nothing until another is added.
    """
    nodes = empty_conjunction(row_bits)
    levels = [nodes]
    for _ in range(MAX_PARTS):
        sizes, cells = _cells(nodes, options, room)
        if not len(cells):
            break
        covered = [row_bits.covered(rows & options.rows) for rows in nodes.rows]
        p, n = row_bits.layout.counts(np.concatenate(covered)[cells])
        problem.charge(costs.beam_level(sizes.size, len(covered) * options.rows.nbytes))
        wanted, unwanted = (n, p) if aim.negatives else (p, n)
        worth = (aim.gain(p, n) - aim.literal_bits * sizes[cells]).round(6)
        ranked = _least(-worth, np.flatnonzero(wanted), FOUND * width)
        levels.append(_extended(problem, nodes, options, cells[ranked]))
        improvable = np.flatnonzero((unwanted > 0) & (wanted > 0))
        hopeful = improvable[wanted[improvable] >= HOPEFUL * wanted.max()]
        brevity = sizes[cells] + unwanted / (unwanted.max() + 1)
        halves = _least(-worth, improvable, 2 * width), _least(brevity, hopeful, 2 * width)
        beams = [_extended(problem, nodes, options, cells[each]).distinct() for each in halves]
        nodes = joined([each.first(width // 2) for each in beams])
        nodes = nodes.distinct()
    found = joined(levels)
    gain = aim.gain(*row_bits.layout.counts(row_bits.covered(found.rows)))
    worth = (gain - aim.literal_bits * found.sizes).round(6)
    return found.take(np.lexsort((found.variables, found.helpers, -worth)))


def _cells(nodes: Options, options: Options, room: Room) -> tuple[Ids, Cells]:
    """The size of each conjunction with each option, and the cells for which there is room."""
    sizes = (nodes.sizes[:, None] + options.sizes).ravel()
    helpers = (nodes.helpers[:, None] + options.helpers).ravel()
    return sizes, np.flatnonzero((sizes <= room.size) & (helpers <= room.helpers))


def _extended(problem: Problem, nodes: Options, options: Options, cells: Cells) -> Options:
    """The conjunctions in which both sides make a difference, each in just one order."""
    node, option = np.divmod(cells, max(len(options.parts), 1))
    rows = nodes.rows[node] & options.rows[option]
    narrower = (rows != nodes.rows[node]).any(axis=1) & rows.any(axis=1)
    narrower &= (rows != options.rows[option]).any(axis=1) | (nodes.sizes[node] == 0)
    problem.charge(costs.conjunctions(len(cells), rows.nbytes))
    found: dict[frozenset[int], tuple[int, tuple[Formula, ...]]] = {}
    for index in np.flatnonzero(narrower).tolist():
        parts = nodes.parts[node[index]] + options.parts[option[index]]
        found.setdefault(frozenset(map(id, parts)), (index, parts))
    kept = np.array([index for index, _ in found.values()], np.intp)
    return Options(
        [parts for _, parts in found.values()],
        rows[kept],
        (nodes.sizes[node] + options.sizes[option])[kept],
        (nodes.helpers[node] + options.helpers[option])[kept],
        (nodes.variables[node] + options.variables[option])[kept],
    )


def _least(values: Floats, among: Ids, count: int) -> Ids:
    """Those with the least values. Of equal ones, the earlier comes first."""
    if len(among) > count:
        among = among[values[among] <= np.partition(values[among], count)[count]]
    return among[np.argsort(values[among], kind="stable")[:count]]
