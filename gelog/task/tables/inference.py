"""A schema from raw tables and what the user states about them."""

import re

from msgspec.structs import replace

from gelog.errors import GelogError, suggestion
from gelog.settings import TaskSettings
from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.files import Raw
from gelog.task.tables.kinds import Sample, plain_numbers
from gelog.task.tables.links import MIN_ROWS, Linker, Stated, is_identifier
from gelog.task.tables.margins import drop_margins
from gelog.task.tables.names import find, words
from gelog.task.tables.schema import Column, Schema, Table

KINDS = ("number", "date", "category", "key", "ignore")


def locate(name: str, raws: list[Raw], setting: str) -> list[tuple[Raw, str]]:
    """The columns that `COLUMN` or `TABLE.COLUMN` may mean."""
    splits = [(name[: dot.start()], name[dot.end() :]) for dot in re.finditer(r"\.", name)]
    for table, column in [*splits, (None, name)]:
        owners = [r for r in raws if table is None or r.name == find(table, (r.name for r in raws))]
        if found := [(raw, own) for raw in owners if (own := find(column, raw.names))]:
            return found
    known = [f"{raw.name}." * (len(raws) > 1) + each for raw in raws for each in raw.names]
    hint = suggestion(name, known) or f" Its columns are {listed(known)}."
    place = raws[0].place if len(raws) == 1 else setting
    raise GelogError(f"{place}: there is no column {name}.{hint}")


def listed(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


class Inference:
    """`types` are those of the kb's modes, which a column may be given."""

    def __init__(
        self, database: Database, raws: list[Raw], settings: TaskSettings, types: set[str]
    ) -> None:
        self.database, self.types = database, types
        self.notes: list[str] = []
        main, self.target = _target(raws, settings.target)
        drop_margins(database, main, self.target)
        self.stated: Stated = {}
        for name, told in settings.columns.items():
            for raw, column in locate(name, raws, "task.columns"):
                self.stated[raw.name, column] = self._checked(name, told.strip())
        self.stated[main.name, self.target] = "target"
        self.linker = Linker(database, [main, *(r for r in raws if r is not main)], self.stated)
        self.raws = self.linker.reachable()
        if apart := [raw.name for raw in raws if raw not in self.raws]:
            self.notes.append(
                f"No link leads from {main.name} to {listed(apart)}, so rules cannot use that. "
                "State one in task.columns, as `TABLE.COLUMN: -> OTHER_TABLE`."
            )

    def schema(self) -> Schema:
        return Schema([self._table(raw) for raw in self.raws], self.target)

    def _checked(self, name: str, told: str) -> str:
        if told in self.types or told in (cells.POINT, cells.COMMA) or re.match("->|.*%", told):
            return told
        if told.lower() in KINDS:
            return told.lower()
        hint = suggestion(told, [*KINDS, *self.types]) or (
            f" It takes {', '.join(KINDS)}, `-> TABLE`, a date format or a type of the kb's modes."
        )
        raise GelogError(f"task.columns: {name} cannot be {told}.{hint}")

    def _table(self, raw: Raw) -> Table:
        if not self.database.rows(f"FROM {raw.relation} LIMIT 1") and raw is self.raws[0]:
            raise GelogError(f"{raw.place}: this has a header and no rows. Add the examples.")
        plain, key = plain_numbers(self.database, raw), self.linker.keys.get(raw.name)
        table = Table(raw.name, [self._column(raw, n, n in plain) for n in raw.names], key)
        if key and (told := self.stated.get((raw.name, key), "")) in self.types:
            table.type = told
        if any(column.notation == cells.COMMA for column in table.columns):
            for column in table.columns:  # beside 1,5 a 1.500 is fifteen hundred
                if column.name in plain and not column.notation and self._grouped(raw, column):
                    column.notation = cells.COMMA
        return table

    def _grouped(self, raw: Raw, column: Column) -> bool:
        if column.kind != "number" or raw.type(column.name) != "VARCHAR":
            return False
        cell = raw.cell(column.name)
        read = cells.parsed(replace(column, notation=cells.COMMA), cell)
        query = (
            f"SELECT count({read}) = count({cell}) AND bool_or('.' IN {cell}) FROM {raw.relation}"
        )
        return bool(self.database.rows(query)[0][0])

    def _column(self, raw: Raw, name: str, plain: bool) -> Column:
        told = self.stated.get((raw.name, name), "")
        if link := self.linker.links.get((raw.name, name)):
            return Column(name, "link", link=link)
        if name == self.linker.keys.get(raw.name):
            return Column(name, "key")
        if told == "ignore":
            return Column(name, "ignore", why="as asked")
        if not told and (is_identifier(name, raw.name) or name in raw.links):
            return Column(name, "ignore", why="an identifier")
        if not told and self._copies_target(raw, name):
            return Column(name, "ignore", why="a copy of the target")
        kind = told if told in self.types and told not in KINDS else ""
        if told in (cells.POINT, cells.COMMA):
            return Column(name, "number", notation=told)
        if plain and (kind or told in ("", "number")):
            return Column(name, "number", type=kind)
        sample = Sample(self.database, raw, name)
        if "%" in told:
            return sample.as_date(told)
        if told == "target":
            found = sample.category()
            self._note_cases(raw, found, sample.texts)
            respelt = found.notation in (cells.WHOLE, cells.DURATION)  # a class keeps its name
            return replace(found, kind="target", notation="" if respelt else found.notation)
        column = sample.as_kind(told) if told in KINDS else replace(sample.column(), type=kind)
        if not told and not sample.texts and sample.distinct < 2:
            return Column(name, "ignore", why="empty")
        if column.kind == "category":
            if not told and not self.types and MIN_ROWS <= sample.cells == len(sample.texts):
                return Column(name, "ignore", why="no value repeats")
            self._note_cases(raw, column, sample.texts)
        return column

    def _note_cases(self, raw: Raw, column: Column, texts: list[str]) -> None:
        first: dict[str, str] = {}
        for text in texts if "/" not in column.notation else ():
            if text not in column.slips and first.setdefault(text.casefold(), text) != text:
                self.notes.append(
                    f"In {column.name} of {raw.name}, {first[text.casefold()]} and {text} count as "
                    "different values. If they are one, spell them alike."
                )
                return

    def _copies_target(self, raw: Raw, name: str) -> bool:
        """Whether a column named after the target repeats it, in its own row or across a link."""
        main, keys = self.raws[0], self.linker.keys
        if f"_{words(self.target)}_" not in f"_{words(name)}_":
            return False
        joins = ["a.rowid = b.rowid"] * (raw is main)
        for (table, column), other in self.linker.links.items():
            if {table, other} == {raw.name, main.name}:
                own, far = ("b", "a") if table == raw.name else ("a", "b")
                source, goal = (raw, main) if table == raw.name else (main, raw)
                link, key = f"{own}.{source.cell(column)}", f"{far}.{goal.cell(keys[other])}"
                joins.append(f"{cells.key(link)} = {cells.key(key)}")
        same = f"{cells.key(f'a.{main.cell(self.target)}')} = {cells.key(f'b.{raw.cell(name)}')}"
        query = f"SELECT bool_and({same}) FROM {main.relation} a JOIN {raw.relation} b ON "
        return any(self.database.rows(query + join)[0][0] for join in joins)


def _target(raws: list[Raw], target: str | None) -> tuple[Raw, str]:
    if not target:
        names = [f"{raw.name}." * (len(raws) > 1) + name for raw in raws for name in raw.names]
        raise GelogError(f"say which column to predict with --target. There are {listed(names)}.")
    found = locate(target, raws, "--target")
    if len(found) > 1:
        options = " or ".join(f"{raw.name}.{name}" for raw, name in found)
        raise GelogError(f"several tables have a column {target}. Write --target {options}.")
    return found[0]
