"""Finds the columns that settings name."""

import re

from gelog.errors import GelogError, suggestion
from gelog.task.tables.names import find
from gelog.task.tables.raw import Raw


def locate(name: str, raws: list[Raw], setting: str) -> list[tuple[Raw, str]]:
    """The columns that `COLUMN` or `TABLE.COLUMN` may mean."""
    splits = [(name[: dot.start()], name[dot.end() :]) for dot in re.finditer(r"\.", name)]
    for table, column in [*splits, (None, name)]:
        owners = [r for r in raws if table is None or r.name == find(table, [r.name for r in raws])]
        if found := [(raw, own) for raw in owners if (own := find(column, raw.names))]:
            return found
    known = _column_names(raws)
    hint = suggestion(name, known) or f" Its columns are {listed(known)}."
    place = raws[0].place if len(raws) == 1 else setting
    raise GelogError(f"{place}: there is no column {name}.{hint}")


def listed(names: list[str], most: int = 12) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _column_names(raws: list[Raw]) -> list[str]:
    if len(raws) == 1:
        return raws[0].names
    return [f"{raw.name}.{name}" for raw in raws for name in raw.names]


def locate_parts(name: str, raws: list[Raw], told: str) -> list[tuple[Raw, str]]:
    """As `locate`, but a link may be from several columns: `TABLE.COLUMN+COLUMN`."""
    first, *others = name.split("+")
    whole = any(name.endswith(each) for raw in raws for each in raw.names if "+" in each)
    if whole or not others or not told.startswith("->"):
        return locate(name, raws, "task.columns")
    found = locate(first.strip(), raws, "task.columns")
    goal = told[2:].strip().partition(".")[0]
    found = [each for each in found if not find(goal, [each[0].name])] or found
    return [
        (raw, "+".join([column, *(raw.named(each.strip()) for each in others)]))
        for raw, column in found
    ]


def locate_target(raws: list[Raw], target: str | None) -> tuple[Raw, str]:
    if not target:
        names = _column_names(raws)
        raise GelogError(f"say which column to predict with --target. There are {listed(names)}.")
    found = locate(target, raws, "--target")
    if len(found) > 1:
        options = " or ".join(f"{raw.name}.{name}" for raw, name in found)
        raise GelogError(f"several tables have a column {target}. Write --target {options}.")
    return found[0]
