"""Beam search for conjunctions of conditions that cover many positives and few negatives."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Floats, Ids, Words
from gelog.fitness.measures import EXACT_BITS
from gelog.fitness.problem import Problem
from gelog.guidance.bitsets import RowBits
from gelog.guidance.bodies import Body, body_size, within_limits

WIDTH = 12
CELLS = 1 << 16  # conjunctions are scored in blocks that stay in the processor's cache
PRICES = (1, 3, 1_000_000)  # of a negative, in positives


class Options(NamedTuple):
    """Conditions to choose from."""

    matrix: Words
    sizes: Ids
    literals: Callable[[int], Body]


class Found(NamedTuple):
    body: Body
    size: int
    rows: Words


def gain(problem: Problem, p: Ids, n: Ids, wanted: int) -> Floats:
    """p·log(precision / prior), for a clause that covers p of the wanted positives."""
    prior = wanted / (wanted + problem.negatives + 1)
    worth: Floats = p * np.log2((p + 2 * prior) / (p + n + 2) / prior)
    return worth


def search(
    problem: Problem,
    row_bits: RowBits,
    prefix: Body,
    options: Options,
    focus: Words,
    wanted: int,
    seed: Words | None = None,
) -> Iterator[Found]:
    """Good conjunctions by growing length. All cover the `seed`, if there is one.

    `focus` holds the table's share of the `wanted` positives.
    """
    layout, price = row_bits.layout, problem.length.literal_bits
    live = np.flatnonzero(
        (row_bits.covered(options.matrix) & (focus if seed is None else seed)).any(1)
    )
    matrix, sizes = options.matrix[live], options.sizes[live]
    beam = [Found(prefix, body_size(prefix), row_bits.everything)]
    negatives = layout.counts(row_bits.covered(row_bits.everything[None]))[1]
    seen, best = {row_bits.everything.tobytes()}, 0.0
    yield beam[0]
    while beam and len(live):
        p, n = _extend(problem, row_bits, matrix, beam, focus, seed)
        cost = price * (sizes + np.array([node.size for node in beam])[:, None])
        worth = (gain(problem, p, n, wanted) - cost).ravel()
        best = max(best, float(worth.max()))
        hope = gain(problem, p, n * 0, wanted) + EXACT_BITS * (p == wanted) - cost
        eligible = np.flatnonzero((p > 0) & (n < negatives[:, None]))
        promising = ((hope > best / 2) & (n > 0)).ravel()
        p, n, cost = p.ravel(), n.ravel(), cost.ravel()
        ranked = _top(eligible, worth[eligible], 4 * WIDTH)
        for weight in PRICES:
            ranked += _top(eligible, (p - float(weight) * n - cost / 4)[eligible], 3)
        parents, beam, kept = beam, [], []
        for rank, cell in enumerate(ranked):
            if len(beam) == WIDTH and rank < len(ranked) - 3 * len(PRICES):
                continue
            parent, option = parents[cell // len(live)], cell % len(live)
            rows = parent.rows & matrix[option]
            if rows.tobytes() in seen:
                continue
            body = tuple(dict.fromkeys(parent.body + options.literals(int(live[option]))))
            problem.charge(20)
            if within_limits(body, problem.language):
                seen.add(rows.tobytes())
                yield (found := Found(body, body_size(body), rows))
                if promising[cell] and len(beam) < WIDTH:
                    beam.append(found)
                    kept.append(cell)
        negatives = n[kept]


def _extend(
    problem: Problem,
    row_bits: RowBits,
    matrix: Words,
    beam: list[Found],
    focus: Words,
    seed: Words | None,
) -> tuple[Ids, Ids]:
    """The positives in focus and the negatives, for each node with each condition."""
    p, n = np.zeros((2, len(beam), len(matrix)), np.intp)
    nodes = np.array([node.rows for node in beam])[:, None]
    down, across = CELLS // matrix.size + 1, CELLS // matrix.shape[1] + 1
    for top in range(0, len(beam), down):
        for left in range(0, len(matrix), across):
            block = slice(top, top + down), slice(left, left + across)
            covered = row_bits.covered(nodes[block[0]] & matrix[block[1]])
            p[block], n[block] = row_bits.layout.counts(covered, focus)
            if seed is not None:
                word = int(seed.argmax())
                p[block] *= covered[..., word] & seed[word] != 0
    problem.charge(250 + p.size / 10 + len(beam) * matrix.nbytes / 4000)
    return p, n


def _top(cells: Ids, values: Floats, count: int) -> list[int]:
    """The cells with the highest values. Of equal ones, the earlier comes first."""
    if len(cells) > count:
        high = values >= np.partition(values, -count)[-count]
        cells, values = cells[high], values[high]
    top: list[int] = cells[np.argsort(-values, kind="stable")[:count]].tolist()
    return top
