"""Beam search for conjunctions of conditions that explain much of a residual."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Floats, Ids, Words
from gelog.fitness import costs
from gelog.fitness.objective import Residual
from gelog.fitness.problem import Problem
from gelog.fitness.tally import Sums, Tally, Totals
from gelog.guidance.bitsets import RowBits, Unpacked
from gelog.guidance.bodies import Body, body_size, tightness, within_limits

CELLS = 1 << 16  # conjunctions are scored in blocks that stay in the processor's cache
# No trial of other values is on record for these.
CANDIDATES_PER_PLACE = 4  # in the beam, since many turn out to be repeats or too long
LEADERS = 3  # that are kept of each other ranking
HOPEFUL = 0.5  # a conjunction is extended if it could reach this share of the best worth


class Options(NamedTuple):
    """Conditions to choose from: the rows for which each holds, its size and its literals."""

    matrix: Words
    sizes: Ids
    literals: Callable[[int], Body]
    unpacked: Unpacked | None = None  # the matrix again, if it is searched many times
    families: Ids | None = None  # equal for conditions that differ only in their constants


class Found(NamedTuple):
    """A conjunction that the beam has found, and the rows that it covers."""

    body: Body
    size: int
    rows: Words


def search(
    problem: Problem,
    row_bits: RowBits,
    prefix: Body,
    options: Options,
    residual: Residual,
) -> Iterator[Found]:
    """The prefix, and then good conjunctions by growing length."""
    layout = row_bits.layout
    tally = residual.tally(layout, row_bits.examples)
    needed = layout.pack(residual.wanted[row_bits.examples])
    live = np.flatnonzero((row_bits.covered(options.matrix) & needed).any(1))
    extend = _Extender(problem, row_bits, options, live, tally)
    beam = [Found(prefix, body_size(prefix), row_bits.everything)]
    own = tally(row_bits.covered(row_bits.everything[None]))
    seen, best = {row_bits.everything.tobytes(): beam[0]}, 0.0
    arity = problem.language.target.arity
    yield beam[0]
    for _ in range(residual.depth):
        if not (beam and len(live)):
            return
        # A cell is one conjunction of the beam with one more condition.
        totals = extend(beam)
        sizes = options.sizes[live] + np.array([node.size for node in beam])[:, None]
        cost = residual.literal_bits * sizes
        worth = residual.gain(totals) - cost
        best = max(best, float(worth.max()))
        narrower = residual.narrows(totals, (own[0][:, None], own[1][:, None]))
        if options.families is not None:
            narrower &= _best_of_families(
                np.where(narrower, worth, -np.inf), options.families[live]
            )
        eligible = np.flatnonzero(narrower)
        hopeful = (residual.ceiling(totals) - cost > best * HOPEFUL).ravel()
        by_worth = _top(eligible, worth, CANDIDATES_PER_PLACE * residual.width)
        rankings = residual.trade_offs(totals, cost)
        leaders = [cell for each in rankings for cell in _top(eligible, each, LEADERS)]
        parents, beam, kept, enough = beam, [], [], len(seen) + residual.kept
        for rank, cell in enumerate(by_worth + leaders):
            if len(beam) == residual.width and len(seen) >= enough and rank < len(by_worth):
                continue
            parent, option = parents[cell // len(live)], int(live[cell % len(live)])
            rows = parent.rows & options.matrix[option]
            earlier = seen.get(rows.tobytes())
            if earlier and (arity < 2 or sizes.flat[cell] > earlier.size):
                continue
            body = tuple(dict.fromkeys(parent.body + options.literals(option)))
            if earlier:
                tighter = tightness(body, arity) > tightness(earlier.body, arity)
                if tighter and within_limits(body, problem.language):
                    seen[rows.tobytes()] = found = Found(body, body_size(body), rows)
                    yield found
                continue
            problem.charge(costs.BEAM_NODE)
            if within_limits(body, problem.language):
                seen[rows.tobytes()] = found = Found(body, body_size(body), rows)
                yield found
                if hopeful[cell] and len(beam) < residual.width:
                    beam.append(found)
                    kept.append(cell)
        own = totals[0].ravel()[kept], totals[1].ravel()[kept]


class _Extender:
    """Tallies each conjunction of a beam with each live condition."""

    def __init__(
        self,
        problem: Problem,
        row_bits: RowBits,
        options: Options,
        live: Ids,
        tally: Tally,
    ) -> None:
        self._problem, self._row_bits, self._tally = problem, row_bits, tally
        self._live, self._matrix = live, options.matrix[live]
        self._unpacked = options.unpacked or Unpacked(options.matrix)

    def __call__(self, beam: list[Found]) -> Totals:
        nodes = np.array([node.rows for node in beam])
        if isinstance(self._tally, Sums) and self._row_bits.single:
            return self._multiply(nodes, self._tally)
        return self._intersect(nodes)

    def _multiply(self, nodes: Words, tally: Sums) -> Totals:
        """With one row for each example, the whole level is one product of matrices."""
        parts = [tally.intersections(nodes, block) for block in self._unpacked.blocks()]
        self._problem.charge(costs.weighted_beam_level(len(nodes), self._unpacked.cells))
        first, second = (np.concatenate(each, axis=1)[:, self._live] for each in zip(*parts))
        return first, second

    def _intersect(self, nodes: Words) -> Totals:
        matrix, weighted = self._matrix, isinstance(self._tally, Sums)
        first, second = np.zeros((2, len(nodes), len(matrix)), float if weighted else np.intp)
        down, across = CELLS // matrix.size + 1, CELLS // matrix.shape[1] + 1
        for top in range(0, len(nodes), down):
            for left in range(0, len(matrix), across):
                block = slice(top, top + down), slice(left, left + across)
                covered = self._row_bits.covered(nodes[block[0], None] & matrix[block[1]])
                first[block], second[block] = self._tally(covered)
        self._problem.charge(costs.beam_level(first.size, len(nodes) * matrix.nbytes))
        if weighted:
            self._problem.charge(costs.weighted_sums(first.size * len(self._row_bits.examples)))
        return first, second


def _best_of_families(worth: Floats, families: Ids) -> Flags:
    """In each row, the first column with the highest worth of its family."""
    order = np.argsort(families, kind="stable")
    starts = np.flatnonzero(np.diff(families[order], prepend=-1))
    ordered = worth[:, order]
    highest = np.maximum.reduceat(ordered, starts, axis=1)
    leads = ordered == highest.repeat(np.diff(starts, append=len(order)), axis=1)
    firsts = np.minimum.reduceat(np.where(leads, order, len(order)), starts, axis=1)
    best = np.zeros(worth.shape, bool)
    np.put_along_axis(best, firsts, True, axis=1)
    return best


def _top(cells: Ids, every_value: Floats, count: int) -> list[int]:
    """The cells with the highest values. Of equal ones, the earlier comes first."""
    values = every_value.ravel()[cells]
    if len(cells) > count:
        high = values >= np.partition(values, -count)[-count]
        cells, values = cells[high], values[high]
    top: list[int] = cells[np.argsort(-values, kind="stable")[:count]].tolist()
    return top
