"""Aggregates over the columns of tables, for all rows at once. The answers are those of Prolog."""

import math
import sys

import numpy as np

from gelog.coverage.arrays import Floats, Ids
from gelog.coverage.bindings import MAX_ROWS, TooLarge, join_all, start
from gelog.coverage.oracle import Oracle
from gelog.logic.numbers import EXACT, number_texts
from gelog.logic.programs import Aggregate
from gelog.prolog.session import Answers

# Of a fractional column's usual values. That leaves room for 100,000 such values in an exact sum.
SUMMED_DIGITS = 10
USUAL = 0.9  # the quantile up to which values are usual, so that a few huge cells change nothing


def usual_size(values: Floats) -> float:
    """How large the values are, apart from zeros and a few huge ones."""
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, USUAL, method="lower")) if len(sizes) else 1.0


def decimals_for(values: Floats) -> int | None:
    """The decimals that a sum of such values keeps, or None if they are whole numbers."""
    if (values == np.trunc(values)).all():
        return None
    return min(max(SUMMED_DIGITS - math.ceil(math.log10(usual_size(values))), 0), 22)


def reduce(reducer: str, decimals: int | None, owners: Ids, values: Floats, size: int) -> Floats:
    """The result for each of `size` owners, or NaN if it has none. `owners` is ascending."""
    counts = np.bincount(owners, minlength=size).astype(float)
    if reducer == "count":
        return counts
    if reducer in ("min", "max"):
        found, firsts = np.full(size, np.nan), np.flatnonzero(np.diff(owners, prepend=-1))
        extreme = np.minimum if reducer == "min" else np.maximum
        found[owners[firsts]] = extreme.reduceat(values, firsts)
        return found
    summands = in_units(values, decimals)
    totals = np.bincount(owners, summands, size).astype(float)
    for owner in np.flatnonzero(np.bincount(owners, np.abs(summands)) >= EXACT):
        first, end = owners.searchsorted([owner, owner + 1])
        totals[owner] = math.fsum(summands[first:end])  # as Prolog's integers have no limit
    scale = float(10 ** (decimals or 0))
    divisors = scale if reducer == "sum" else np.where(counts > 0, counts, np.nan) * scale
    quotients: Floats = totals / divisors
    return quotients


def in_units(values: Floats, decimals: int | None) -> Floats:
    """Prolog rounds a half away from zero."""
    if decimals is None:
        return values
    scaled = values * float(10**decimals)
    whole = np.trunc(scaled)
    return whole + np.trunc(2 * (scaled - whole))


def bulk_answers(oracle: Oracle, aggregate: Aggregate, keys: Ids) -> Answers | None:
    """Join the facts and reduce them, where Prolog would take a call for each key.

    None if only Prolog's arithmetic can tell. The body must call only columns and tests: the oracle
    gives each answer to a call once, while an aggregate counts every proof.
    """
    oracle.prolog.process.clock.check()
    try:
        most = MAX_ROWS if len(keys) > 1 else sys.maxsize  # one key's rows cannot be halved
        solutions = join_all(oracle, start({0: keys}, len(keys)), aggregate.body, most)
    except TooLarge:
        return _in_halves(oracle, aggregate, keys)
    values = np.empty(0)
    if aggregate.value is not None:
        values = oracle.symbols.numbers(solutions.columns[aggregate.value])
    if not _exact(aggregate, values):
        return None
    found = reduce(aggregate.reducer, aggregate.decimals, solutions.origins, values, len(keys))
    return as_answers(found, aggregate.reducer == "mean" or aggregate.decimals is not None)


def as_answers(values: Floats, as_floats: bool = False) -> Answers:
    """One answer for each number, and none for NaN."""
    known = ~np.isnan(values)
    return Answers(number_texts(values[known], as_floats), known.astype(np.intp).tolist(), "")


def _in_halves(oracle: Oracle, aggregate: Aggregate, keys: Ids) -> Answers | None:
    first, second = (bulk_answers(oracle, aggregate, half) for half in np.array_split(keys, 2))
    if first is None or second is None:
        return None
    return Answers(first.values + second.values, first.counts + second.counts, "")


def _exact(aggregate: Aggregate, values: Floats) -> bool:
    """Whether doubles give what Prolog does. A sum of fractions would depend on their order."""
    if np.isnan(values).any():
        return False
    if aggregate.reducer not in ("sum", "mean"):
        return True
    summands = in_units(values, aggregate.decimals)
    return bool((summands == np.trunc(summands)).all())
