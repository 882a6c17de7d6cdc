"""task.as_of: what dates each table's rows, so that a target row sees none from its future."""

from collections.abc import Iterator

from gelog.errors import GelogError, suggestion
from gelog.settings import UNDATED, TaskSettings
from gelog.task.tables import cells
from gelog.task.tables.clocks import Clocks
from gelog.task.tables.database import Database
from gelog.task.tables.keys import is_identifier
from gelog.task.tables.locating import listed, locate
from gelog.task.tables.names import find, words
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column, Schema, Table


def set_dates(
    schema: Schema, raws: list[Raw], database: Database, settings: TaskSettings
) -> list[str]:
    """Put in the schema what dates each table. Returns notes on what was assumed."""
    return _Dating(schema, raws, database, settings).notes


class _Dating:
    """A table is dated by a column of its own, by the dated rows that it links to, or by both."""

    def __init__(
        self, schema: Schema, raws: list[Raw], database: Database, settings: TaskSettings
    ) -> None:
        self._schema, self._database = schema, database
        self._raws = {raw.name: raw for raw in raws}
        self._timeless = {self._related_table(n) for n in settings.timeless if n != UNDATED}
        self._sees_undated = UNDATED in settings.timeless
        self.notes: list[str] = []
        self._take_stated(raws, settings.as_of)
        cutoff = next(each for each in _measured(schema.main) if each.name == schema.main.dated)
        self._clocks = Clocks(database, self._raws[schema.main.name], cutoff)
        self._find_times(cutoff)
        related, depths = schema.tables[1:], schema.depths()
        for table in related:
            table.depth = depths[table.name]
        datable = [table for table in related if table.name not in self._timeless]
        for table in datable:
            table.dated = table.dated or self._only_time(table)
        self._inherit(datable)
        for table in datable:
            self._check_dated(table)
        self._keep_relative(raws, settings)
        timed = self._timed()
        for table in related:
            if table.name not in timed:
                table.depth = 0

    def _related_table(self, name: str) -> str:
        names = [table.name for table in self._schema.tables[1:]]
        if found := find(name, names):
            return found
        raise GelogError(
            f"task.timeless names {name}, which is no table linked to {self._schema.main.name}."
            + (suggestion(name, names) or " Take it off the list.")
        )

    def _take_stated(self, raws: list[Raw], names: tuple[str, ...]) -> None:
        main = self._schema.main
        for name in names:
            places = locate(name, raws, "task.as_of")
            if not main.dated:  # a bare name is first of all the target table's
                places = [each for each in places if each[0].name == main.name] or places
            for raw, own in places:
                self._set_date(self._schema.table(raw.name), own)
        if not main.dated:
            raise GelogError(
                f"task.as_of names no column of {main.name}. Name the time at which each of its "
                "rows is to be predicted."
            )

    def _set_date(self, table: Table, name: str) -> None:
        if name not in (column.name for column in _measured(table)):
            raise GelogError(
                f"task.as_of names {table.name}.{name}, which is read as neither a date nor a "
                f"number. Name another column, or say what it is, as in --set "
                f"'task.columns.{name}=number' or 'task.columns.{name}=%d/%m/%Y'."
            )
        if table.dated not in ("", name):
            raise GelogError(f"task.as_of names two dates of {table.name}. Keep one.")
        if table.name in self._timeless:
            raise GelogError(f"{table.name} is in both task.as_of and task.timeless. Keep one.")
        table.dated = name

    def _find_times(self, cutoff: Column) -> None:
        clocks = self._clocks
        for table in self._schema.tables:
            raw = self._raws[table.name]
            for column in (each for each in _measured(table) if each is not cutoff):
                if column.name == table.dated:
                    column.clock = clocks.stated(raw, column)
                elif column.kind == "number":
                    column.clock = clocks.guess(raw, column)
                elif clocks.counted:
                    if table.name not in self._timeless and clocks.meets_serials(raw, column):
                        raise clocks.mismatch(raw, column)
                    column.kind, column.why = "ignore", f"a date, where {cutoff.name} is a number"
                    self.notes.append(
                        f"{table.name}.{column.name} is not used: it holds dates, which cannot be "
                        f"compared with the numbers in {cutoff.name}."
                    )

    def _only_time(self, table: Table) -> str:
        """A row that is looked up needs no date of its own: its later dates are hidden anyway."""
        times = _times(table)
        if len(times) > 1 and self._schema.is_collected(table):
            raise self._several_times(table)
        if len(times) != 1:
            return ""
        if times[0].clock:
            self.notes.append(
                f"The rows of {table.name} are dated by the numbers in {times[0].name}. If that is "
                "wrong, name their time in task.as_of."
            )
        return times[0].name

    def _several_times(self, table: Table) -> GelogError:
        names = [column.name for column in _times(table)]
        return GelogError(
            f"{table.name} has the dates {listed(names)}. Say which tells when a row became known, "
            f"as in --set 'task.as_of=[{self._schema.main.dated}, {table.name}.{names[0]}]'."
        )

    def _inherit(self, tables: list[Table]) -> None:
        """A row is no older than a dated row that it links to, however many links away."""
        dated = [table.name for table in tables if table.dated]
        for name in dated:  # which grows meanwhile
            for table in tables:
                links = [link.name for link in self._dating_links(table) if link.link == name]
                # In a circle of links, only a date of a table's own can be passed on.
                if self._schema.table(name).dated or not self._depends(name, table.name):
                    table.inherits += tuple(links)
                if table.inherits and table.name not in dated:
                    dated.append(table.name)

    def _depends(self, name: str, other: str) -> bool:
        """Whether a table without a date of its own takes its time from the other, or is it."""
        table = self._schema.table(name)
        sources = [] if table.dated else [link.link for link in table.dating_links]
        return name == other or any(self._depends(each, other) for each in sources)

    def _dating_links(self, table: Table) -> Iterator[Column]:
        """All but the way back to the one whose history it is.

        That a call is no older than its customer says nothing of when it was made.
        """
        first, *others = self._schema.approaches(table)
        owner = self._schema.table(first.start)
        sole = first.backward and not others and not self._schema.is_collected(owner)
        for column in table.columns:
            way_back = sole and column is first.column
            if column.link not in ("", self._schema.main.name) and not way_back:
                yield column

    def _check_dated(self, table: Table) -> None:
        schema = self._schema
        if table.dated or not schema.is_collected(table):
            return
        if table.inherits:
            if not schema.parent_links(table):
                sources = listed([link.link for link in table.dating_links])
                self.notes.append(
                    f"{table.name} has no time of its own, so each row is taken to be known as "
                    f"soon as its row of {sources} is. If it came later, rules see the future."
                )
            return
        for link in self._dating_links(table):
            if len(_times(schema.table(link.link))) > 1 and link.link not in self._timeless:
                raise self._several_times(schema.table(link.link))
        if not self._sees_undated and self._has_several_rows(table):
            raw = self._raws[table.name]
            serials = [c.name for c in _measured(table) if self._clocks.meets_serials(raw, c)]
            hint = f" If {listed(serials)} is a spreadsheet's serial number, format it as a date."
            raise GelogError(
                f"{table.name} gives a row of {schema.main.name} several rows, and nothing tells "
                f"when each became known.{hint if serials else ''} Name its time column, as in "
                f"--set 'task.as_of=[{schema.main.dated}, {table.name}.COLUMN]'. If all its rows "
                f"are always known, declare that with --set 'task.timeless={table.name}'."
            )
        self.notes.append(f"{table.name} has no time, so its rows are always seen.")

    def _has_several_rows(self, table: Table) -> bool:
        raw = self._raws[table.name]
        for step in (each for each in self._schema.approaches(table) if each.backward):
            keys = [cells.key(raw.cell(name)) for name in step.column.sources]
            link = cells.match(step.column.notation, keys)
            query = f"SELECT count({link}) > count(DISTINCT {link}) FROM {raw.relation}"
            if self._database.rows(query)[0][0]:
                return True
        return False

    def _keep_relative(self, raws: list[Raw], settings: TaskSettings) -> None:
        """A rule on a calendar date, or on one team or customer, would not hold next year."""
        schema, hidden = self._schema, []
        asked = {place for name in settings.absolute for place in _located(name, raws)}
        stated = [words(name.rpartition(".")[2]) for name in settings.columns]
        # A table that the target's and another both link to has entities, each with a history.
        owners = {link.link for link in schema.main.columns}
        owners &= {link.link for table, link in schema.links() if table is not schema.main}
        for table in schema.tables:
            links = {column.name: column.link for column in table.columns if column.link}
            for column in [c for c in table.columns if c.kind in ("category", "number", "date")]:
                if (table.name, column.name) in asked:
                    column.absolute = column.is_time
                elif column.is_time:
                    continue
                elif column.name in links:
                    if is_identifier(column.name, table.name) or links[column.name] in owners:
                        table.columns.remove(column)
                elif is_identifier(column.name, table.name) and words(column.name) not in stated:
                    column.kind, column.why = "ignore", "an identifier"
                    hidden.append(f"{table.name}.{column.name}")
        if hidden:
            self.notes.append(
                f"With task.as_of, no rule names one value of {listed(hidden)}. To allow that, list "
                "the column in task.absolute."
            )

    def _timed(self) -> set[str]:
        """The related tables that have times, lie on the way to such a table, or link to one."""
        schema = self._schema
        timed = [table.name for table in schema.tables[1:] if _times(table)]
        for name in timed:
            nearer = {step.start for step in schema.approaches(schema.table(name))}
            linking = {table.name for table, column in schema.links() if column.link == name}
            timed += (nearer | linking) - {schema.main.name, *timed}
        return set(timed)


def _located(name: str, raws: list[Raw]) -> list[tuple[str, str]]:
    """The tables and columns that an entry of task.absolute names."""
    if name == "*":
        return [(raw.name, own) for raw in raws for own in raw.names]
    return [(raw.name, own) for raw, own in locate(name, raws, "task.absolute")]


def _measured(table: Table) -> list[Column]:
    return [column for column in table.columns if column.kind in ("date", "number")]


def _times(table: Table) -> list[Column]:
    return [column for column in table.columns if column.is_time]
