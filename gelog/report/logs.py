"""A run's CSV files, read back with their types."""

import csv
import re
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from gelog.errors import GelogError
from gelog.files import FORMULA, read_csv
from gelog.logic.printing import split_text

_T = TypeVar("_T")


class Statistic(Struct, frozen=True, gc=False):
    """A row of statistics.csv: one generation on one island."""

    generation: int
    best_fitness: float
    mean_fitness: float
    best_completeness: float
    best_consistency: float
    best_size: float
    mean_size: float
    diversity: float
    evaluations: int
    target: str
    island: int


class Use(Struct, frozen=True, gc=False):
    """A row of operators.csv: how one operator did in one generation."""

    generation: int
    operator: str
    group: str
    probability: float
    applications: int
    successes: int


class Member(Struct, frozen=True, gc=False):
    """A row of a file in generations/: one individual."""

    individual: int
    fitness: float
    fn: int
    fp: int
    parents: str = ""
    operators: str = ""
    program: str = ""
    clause_lengths: str = ""

    @property
    def clauses(self) -> list[str]:
        lengths = [int(each) for each in self.clause_lengths.split() if each.isdecimal()]
        return split_text(unguarded(self.program), lengths)


class SchemaCount(Struct, frozen=True, gc=False):
    """A row of schemata.csv: a schema's instances in one generation."""

    generation: int
    schema: str
    count: int
    origin: str
    island: int
    bound: float | None = None
    next_count: int | None = None


class ShapeCount(Struct, frozen=True, gc=False):
    """A row of shapes.csv: the shapes of the programs in one generation."""

    generation: int
    shape: str
    count: int
    label_diversity: float
    target: str
    island: int


def read_log(path: Path, kind: type[_T]) -> list[_T]:
    """Nothing, if the file was not written. An empty cell takes its field's default."""
    try:
        rows = read_csv(path) if path.exists() else []
        rows = [{key: cell for key, cell in row.items() if cell} for row in rows]
        return msgspec.convert(rows, list[kind], strict=False)  # type: ignore[valid-type]
    except (msgspec.ValidationError, csv.Error) as error:
        raise GelogError(
            f"{path} is damaged ({error}). Restore it, or run its config again."
        ) from None


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running the cell."""
    return cell[1:] if cell[:1] == "'" and re.match(FORMULA, cell[1:], re.S) else cell
