"""The ways to fill a mode's arguments with the columns of a table of bindings."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING, Symbols
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.programs import Literal
from gelog.logic.terms import Constant, Variable

BATCH_ROWS = 250_000  # calls that are made at once; it bounds the memory


class Column(NamedTuple):
    """A variable's value on each row of a table of bindings."""

    variable: Variable
    type: str
    values: Ids  # MISSING where its literals fail
    depth: int = 0  # layers of literals between it and the head
    support: tuple[Literal, ...] = ()  # the literals that bind it, beyond the table's own
    cost: int = 0  # how many of them lookahead counted
    size: int = 0  # theirs, as the objective counts it
    fixed: bool = False  # it comes from no variable of the table, so it is a constant


Args: TypeAlias = tuple[Column | Constant | None, ...]  # None is a new variable
Choices: TypeAlias = dict[str, dict[int, list[Column]]]  # the columns that fit a type, by cost


class Batch(NamedTuple):
    """Assignments that leave the same arguments free. A cell is one of them on one row."""

    assignments: list[Args]
    free: list[int]
    valid: Flags  # for each assignment and row, whether all its columns have a value
    cells: Ids  # the valid ones
    args: list[Ids | None]  # in those cells


def alike(language: Language, modes: Sequence[Mode]) -> list[list[Mode]]:
    """The modes in groups that are filled in the same ways."""
    groups: dict[object, list[Mode]] = {}
    for mode in modes:
        alone = mode.predicate in language.standalone
        groups.setdefault((mode.marks, mode.types, alone), []).append(mode)
    return list(groups.values())


def by_type(language: Language, columns: Sequence[Column], only: Column | None = None) -> Choices:
    """The columns that fit each type, by cost. If `only` is given, the others cost nothing."""
    kinds = {kind for mode in language.background for kind in mode.types}
    choices: Choices = {kind: {} for kind in kinds}
    for column in sorted(columns, key=lambda column: column.fixed):
        for kind in {column.type, ""} & kinds if column.type else kinds:
            cost = column.cost if only is None or only is column else 0
            choices[kind].setdefault(cost, []).append(column)
    return choices


def lineages(language: Language, columns: Sequence[Column], cost: int) -> list[Choices]:
    """For each column of this cost, the choice among itself and the columns that it was made from.

    A literal that uses the column has those in its body already, so they come free.
    """
    made = ((column, set(column.support)) for column in columns if column.cost == cost > 1)
    return [
        by_type(language, [each for each in columns if support.issuperset(each.support)], column)
        for column, support in made
    ]


def reusing(language: Language, mode: Mode, cost: int, choices: list[Choices]) -> Iterator[Args]:
    """The assignments that are within `cost` only because their columns share literals.

    After `succ(A,B), succ(B,C)`, the test `p(B,C)` needs two literals and not three.
    """
    every = (args for each in choices for args in assignments(language, mode, cost, each))
    return (
        args for args in every if sum(arg.cost for arg in args if isinstance(arg, Column)) > cost
    )


def assignments(language: Language, mode: Mode, cost: int, choices: Choices) -> Iterator[Args]:
    """The ways to fill the mode with columns whose costs add up to `cost`."""
    limits = language.limits
    options: list[dict[int, Sequence[Column | None]]] = []
    for mark, kind in zip(mode.marks, mode.types):
        own: dict[int, Sequence[Column | None]] = {} if mark == CONSTANT else {**choices[kind]}
        if mark == INPUT:
            own = {
                k: [c for c in v if c.depth < limits.max_depth] for k, v in choices[kind].items()
            }
        elif mark == CONSTANT or (mark == OUTPUT and kind not in limits.unique_types):
            own[0] = [None, *own.get(0, ())]
        options.append(own)
    alone = mode.predicate in language.standalone
    for costs in _compositions(options, cost):
        for args in itertools.product(*(own[each] for own, each in zip(options, costs))):
            if (alone and not any(args)) or any(arg and not arg.fixed for arg in args):
                yield args


def batches(wanted: list[Args], symbols: Symbols, rows: int) -> Iterator[Batch]:
    patterns: dict[tuple[bool, ...], list[Args]] = {}
    for args in wanted:
        patterns.setdefault(tuple([arg is None for arg in args]), []).append(args)
    step = BATCH_ROWS // rows + 1
    for pattern, own in patterns.items():
        free = [position for position, unbound in enumerate(pattern) if unbound]
        for part in (own[start : start + step] for start in range(0, len(own), step)):
            stacks = [_stack(each, symbols, rows) for each in zip(*part)]
            valid: Flags = np.ones(len(part) * rows, bool)
            for stack in stacks:
                if stack is not None:
                    valid &= stack != MISSING
            cells = valid.nonzero()[0]
            if len(cells) < len(valid):
                stacks = [None if stack is None else stack[cells] for stack in stacks]
            yield Batch(part, free, valid.reshape(-1, rows), cells, stacks)


def filled(mode: Mode, args: Args, constants: Sequence[Constant]) -> Args:
    given = iter(constants)
    return tuple([next(given) if mark == CONSTANT else a for a, mark in zip(args, mode.marks)])


def fair_share(demands: list[int], supply: int) -> int:
    """The cap on each demand at which their sum fits the supply, and at least one."""
    for served, demand in enumerate(sorted(demands)):
        if demand * (len(demands) - served) > supply:
            return max(supply // (len(demands) - served), 1)
        supply -= demand
    return max(demands, default=0)


def _compositions(options: Sequence[Mapping[int, object]], total: int) -> Iterator[tuple[int, ...]]:
    """A cost from each of the options, such that they add up to the total."""
    if not options:
        if total == 0:
            yield ()
        return
    for cost in sorted(options[0]):
        if cost <= total:
            yield from ((cost, *rest) for rest in _compositions(options[1:], total - cost))


def _stack(args: Sequence[Column | Constant | None], symbols: Symbols, rows: int) -> Ids | None:
    if args[0] is None:
        return None
    return np.concatenate(
        [a.values if isinstance(a, Column) else symbols.constant(str(a), rows) for a in args]
    )
