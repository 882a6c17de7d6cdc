"""A table as its file has it."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gelog.errors import GelogError, suggestion
from gelog.task.tables.names import find

MAX_COLUMNS = 10_000


class Link(NamedTuple):
    """Columns that name a row of a table, by its columns `to` or else by its key."""

    columns: tuple[str, ...]
    table: str
    to: tuple[str, ...] = ()
    notation: str = ""  # what does not count when cells are matched: see cells.py

    @property
    def name(self) -> str:
        return "+".join(self.columns)


@dataclass(eq=False)
class Raw:
    """In `relation`, its columns are c0, c1 and so on."""

    name: str
    place: str
    relation: str
    header: Sequence[str]  # as it is written
    types: list[str]
    semicolons: bool = False  # a sign of decimal commas
    aligned: bool = False  # spaces stand beside the header's separators, and so are no text
    header_line: int = 0  # if something is written above it
    keys: list[str] = field(default_factory=list)  # these two as a database declares them
    links: list[Link] = field(default_factory=list)
    categories: set[str] = field(default_factory=set)  # columns that are so by their type
    index: list[str] = field(default_factory=list)  # columns that hold a saved pandas index
    unique: set[str] = field(default_factory=set)  # columns known to name each row
    tidy: set[str] = field(default_factory=set)  # columns known to need no more than a cast

    @functools.cached_property
    def names(self) -> list[str]:
        return column_names(self.header, self.place)

    @functools.cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def cell(self, name: str) -> str:
        return f"c{self.places[name]}"

    def type(self, name: str) -> str:
        return self.types[self.places[name]]

    def named(self, name: str) -> str:
        """The name under which this table has one of a schema's columns."""
        found = name if name in self.places else find(name, self.names)
        if found is None:
            hint = suggestion(name, self.names).replace("you mean", "it become") or " Add it."
            raise GelogError(f"{self.place}: the column {name} is missing.{hint}")
        return found


def column_names(header: Sequence[str], place: str) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise GelogError(f"{place}: over the limit of {MAX_COLUMNS:,} columns. Remove some.")
    names = [cell.strip() or f"Unnamed: {n}" for n, cell in enumerate(header)]
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise GelogError(f"{place}: {count} columns are named {name}. Rename all but one.")
    return names
