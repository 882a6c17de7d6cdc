"""A schema from raw tables and what the user states about them."""

import re

from msgspec.structs import replace

from gelog.errors import GelogError, suggestion
from gelog.settings import TaskSettings
from gelog.task.tables import cells
from gelog.task.tables.counting import count_cells, plain_numbers
from gelog.task.tables.database import Database
from gelog.task.tables.keys import MIN_ROWS, UNNAMED_INDEX, Keys, Stated, is_identifier
from gelog.task.tables.kinds import Sample
from gelog.task.tables.links import Linker
from gelog.task.tables.locating import listed, locate_parts, locate_target
from gelog.task.tables.margins import drop_margins
from gelog.task.tables.names import words
from gelog.task.tables.notes import AS_ASKED, column_notes, header_notes, unused_notes
from gelog.task.tables.points import settle_points
from gelog.task.tables.raw import Link, Raw
from gelog.task.tables.schema import Column, Schema, Table

KINDS = ("number", "date", "category", "code", "text", "key", "ignore")


class Inference:
    """`types` are those of the kb's modes, which a column may be given.

    `notes` tell of every guess that merges values, or that leaves a row or a column out.
    """

    def __init__(
        self, database: Database, raws: list[Raw], settings: TaskSettings, types: set[str]
    ) -> None:
        self.database, self.types = database, types
        main, self.target = locate_target(raws, settings.target)
        self.notes = header_notes(raws)
        self.notes += drop_margins(database, main, self.target)
        self.stated: Stated = {}
        for name, told in settings.columns.items():
            for raw, column in locate_parts(name, raws, told.strip()):
                self.stated[raw.name, column] = self._checked(name, told.strip())
        self._exact_target = self.stated.get((main.name, self.target)) == "code"
        self.stated[main.name, self.target] = "target"
        ordered = [main, *(raw for raw in raws if raw is not main)]
        self.linker = Linker(
            database, ordered, self.stated, Keys(database, ordered, self.stated, types)
        )
        self.raws = self.linker.reachable()
        self.notes += self.linker.notes
        unreached = [raw for raw in raws if raw not in self.raws]
        empty = [raw for raw in unreached if database.is_empty(raw.relation)]
        self.notes += [f"{raw.place} has no rows, so rules cannot use it." for raw in empty]
        if apart := [raw.name for raw in unreached if raw not in empty]:
            self.notes.append(
                f"No link leads from {main.name} to {listed(apart)}, so rules cannot use that. "
                "State one in task.columns, as `TABLE.COLUMN: -> OTHER_TABLE`."
            )

    def schema(self) -> Schema:
        main = self.raws[0]
        if self.database.is_empty(main.relation):
            raise GelogError(f"{main.place}: this has a header and no rows. Add the examples.")
        tables = [Table(raw.name, [], self.linker.keys.get(raw.name)) for raw in self.raws]
        for table in tables:
            links = self.linker.links[table.name].values()
            table.columns = [Column(link.name, "link", link=link.table) for link in links]
        schema = Schema(tables, self.target)
        owned = schema.reached(backward=True)
        for table, raw in zip(tables, self.raws):
            table.columns = self._columns(raw, owned)
            if table.key and (told := self.stated.get((raw.name, table.key), "")) in self.types:
                table.type = told
        self.notes += unused_notes(schema, self.raws, self.stated)
        return schema

    def _checked(self, name: str, told: str) -> str:
        if told in self.types or told in (cells.POINT, cells.COMMA) or re.match("->|.*%", told):
            return told
        if told.lower() in KINDS:
            return told.lower()
        hint = suggestion(told, [*KINDS, *self.types]) or (
            f" It takes {', '.join(KINDS)}, `-> TABLE`, a date format or a type of the kb's modes."
        )
        raise GelogError(f"task.columns: {name} cannot be {told}.{hint}")

    def _columns(self, raw: Raw, owned: set[str]) -> list[Column]:
        """Those of a table, in its order. `owned` names the tables that are not for looking up."""
        links = [self._link(raw, link, owned) for link in self.linker.links[raw.name].values()]
        key, linking = self.linker.keys.get(raw.name), {link.name for link in links}
        # The cells that name a row of a lookup table are also values, as they would be without it.
        naming = {link.name for link in links if link.link in owned} | {key}
        plain = plain_numbers(self.database, raw)
        valued = [name for name in raw.names if name not in naming]
        unsure = [name for name in valued if self._needs_sample(raw, name, name in plain)]
        counted = dict(zip(unsure, count_cells(self.database, raw, unsure)))
        columns = [Column(key, "key")] if key and key not in linking else []
        for name in valued:
            self.database.clock.check()
            sample = Sample(self.database, raw, name, counted[name]) if name in counted else None
            column = self._column(raw, name, sample)
            if _is_tidy(raw, column, sample):
                raw.tidy.add(name)
            if column.kind != "ignore" or name not in linking:
                columns.append(column)
        settle_points(self.database, raw, columns, plain)
        for column in (each for each in columns + links if each.name in raw.places):
            place = raw.places[column.name]
            if raw.header[place] != column.name or column.name == f"Unnamed: {place}":
                column.place = place + 1
        return sorted(columns + links, key=lambda each: raw.places.get(each.name, len(raw.names)))

    def _link(self, raw: Raw, link: Link, owned: set[str]) -> Column:
        both, own, far = self.linker.overlap(raw, link)
        rows = far if link.table in owned else own
        return Column(
            link.name,
            "link",
            notation=link.notation,
            link=link.table,
            novelty=float(f"{(rows - both + 1) / (rows + 2):.2g}"),
            parts=link.columns if len(link.columns) > 1 else (),
            to=link.to,
            complete=both == own,
        )

    def _told(self, raw: Raw, name: str) -> str:
        told = self.stated.get((raw.name, name), "")
        return "" if told.startswith("->") else told

    def _needs_sample(self, raw: Raw, name: str, plain: bool) -> bool:
        told = self._told(raw, name)
        if told in ("ignore", cells.POINT, cells.COMMA):
            return False
        if not told:
            return not plain or name in raw.categories or self._identifies(raw, name)
        return not (plain and (told == "number" or (told in self.types and told not in KINDS)))

    def _identifies(self, raw: Raw, name: str) -> bool:
        """Whether its name, or a database, says that the column names rows of some table."""
        return is_identifier(name, raw.name) or any(link.columns == (name,) for link in raw.links)

    def _column(self, raw: Raw, name: str, sample: Sample | None) -> Column:
        """With no `sample`, the cells are plain numbers or the user has said what they are."""
        told = self._told(raw, name)
        if told == "ignore":
            return Column(name, "ignore", why=AS_ASKED)
        if not told and self._copies_target(raw, name):
            return Column(name, "ignore", why="a copy of the target")
        keyed = raw.name in self.linker.keys
        if not told and keyed and self.linker.finder.counts_rows(raw, name, keyed):
            return Column(name, "ignore", why="it only counts the rows")
        if told in (cells.POINT, cells.COMMA):
            return Column(name, "number", notation=told)
        kind = told if told in self.types and told not in KINDS else ""
        if sample is None:
            return Column(name, "number", type=kind)
        exact = told == "target" and self._exact_target
        if "%" in told:
            column = sample.as_date(told)
        elif told == "target":
            column = replace(sample.as_kind("code" if exact else "category"), kind="target")
            if column.notation in (cells.WHOLE, cells.DURATION):  # a class keeps its name
                column = replace(column, notation="", seen=())
        elif told:
            column = replace(sample.column(), type=kind) if kind else sample.as_kind(told)
        else:
            column = self._guessed(raw, sample)
        self.notes += column_notes(raw, column, sample, "code" if exact else told)
        return column

    def _guessed(self, raw: Raw, sample: Sample) -> Column:
        name = sample.name
        if not sample.texts and sample.distinct < 2:
            return Column(name, "ignore", why="empty")
        if UNNAMED_INDEX.fullmatch(words(name)):  # it repeats where frames were joined end to end
            return Column(name, "ignore", why="a saved index")
        if name in raw.categories and not self._identifies(raw, name):
            return sample.category()
        if self._identifies(raw, name):
            return (
                sample.category() if sample.repeats else Column(name, "ignore", why="an identifier")
            )
        column = sample.column()
        if column.kind != "category" or self.types:
            return column
        if sample.is_prose and (prose := sample.prose()).seen:
            return prose
        if MIN_ROWS <= sample.cells == len(sample.texts):
            return Column(name, "ignore", why="no value repeats")
        return column

    def _copies_target(self, raw: Raw, name: str) -> bool:
        """Whether a column named after the target repeats it, in its own row or across a link."""
        main = self.raws[0]
        if f"_{words(self.target)}_" not in f"_{words(name)}_":
            return False
        joins = ["a.rowid = b.rowid"] if raw is main else []
        for table, own, far in ((raw.name, "b", "a"), (main.name, "a", "b")):
            for link in self.linker.links[table].values():
                if {table, link.table} == {raw.name, main.name}:
                    cell = self.linker.text(table, link.columns, link.notation, own)
                    key = self.linker.text(
                        link.table, self.linker.matched(link), link.notation, far
                    )
                    joins.append(f"{cell} = {key}")
        same = f"{cells.key(f'a.{main.cell(self.target)}')} = {cells.key(f'b.{raw.cell(name)}')}"
        query = f"SELECT bool_and({same}) FROM {main.relation} a JOIN {raw.relation} b ON "
        return any(self.database.rows(query + join)[0][0] for join in joins)


def _is_tidy(raw: Raw, column: Column, sample: Sample | None) -> bool:
    """Whether each cell is its value as it stands, so that training need not clean it."""
    if sample is None:
        return (
            column.kind == "number"
            and not column.notation
            and raw.type(column.name) in ("VARCHAR", "DOUBLE", "BIGINT", "INTEGER")
        )
    return column.kind == "category" and sample.tidy and set(sample.texts) <= set(column.seen)
