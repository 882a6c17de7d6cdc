"""Types for a bias that declares none, from the values that its facts share."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Ids
from gelog.coverage.oracle import Oracle
from gelog.logic.modes import ANY_TYPE, Mode
from gelog.logic.programs import Predicate
from gelog.task.examples import Examples

Place = tuple[Predicate, int]


def sorted_modes(oracle: Oracle, modes: Sequence[Mode], examples: Examples) -> dict[Mode, Mode]:
    """Each mode with types, if none has any and all but the target's call facts.

    Arguments that share a value get one type, so only joins that can never succeed are lost.
    The types are numbers, from which no variable takes its name.
    """
    target, unchanged = examples.predicate, {mode: mode for mode in modes}
    untyped = all(kind == ANY_TYPE for mode in modes for kind in mode.types)
    recursive = sum(mode.predicate == target for mode in modes) > 1  # its calls reach other values
    if recursive or not untyped:
        return unchanged
    values: dict[Place, Ids] = {
        (target, n): oracle.symbols.intern(column.tolist())
        for n, column in enumerate(examples.args.T)
    }
    for predicate in (mode.predicate for mode in modes if mode.predicate != target):
        if (rows := oracle.facts(predicate)) is None:
            return unchanged
        values |= {(predicate, n): column for n, column in enumerate(rows.T)}
    kinds = dict(zip(values, _joined(list(values.values()), len(oracle.symbols.texts))))
    return {
        mode: replace(mode, types=tuple(kinds[mode.predicate, n] for n in range(len(mode.types))))
        for mode in modes
    }


def _joined(columns: list[Ids], symbols: int) -> list[str]:
    """For each column, the first one to which shared values lead."""
    first, owner = np.arange(len(columns)), np.full(symbols, -1)
    for number, column in enumerate(columns):
        met = first[owner[column][owner[column] >= 0]]
        first[np.isin(first, [number, *np.unique(met)])] = met.min(initial=number)
        owner[column] = number
    return list(map(str, first.tolist()))
