"""A history in plain words, such as `number of orders in the last 90 days`."""

from gelog.logic.histories import Cell, History, Quantity, Test
from gelog.model.cell_text import name_text, value_text
from gelog.task.tables.histories.names import round_units, telling_links
from gelog.task.tables.histories.paths import located, rows_of
from gelog.task.tables.schema import Column, Schema

REDUCERS = {
    "sum": "sum of",
    "mean": "mean of",
    "min": "least",
    "max": "greatest",
    "latest": "latest",
}
SIGNS = {"==": "=", ">": ">", "=<": "<="}


class HistoryText:
    def __init__(self, history: History, schema: Schema) -> None:
        self._history, self._schema = history, schema
        self._units = round_units(history.unit, schema)[2] + "s"
        self._table = name_text(rows_of(schema, history.path).name) if history.path else ""

    def name(self) -> str:
        history, table = self._history, self._table
        if history.value:
            reduced = self._quantity(history.value, table)
            if history.reducer == "gap":
                return reduced
            start = f"{REDUCERS[history.reducer]} {reduced}"
        elif history.share:
            start = f"share with {self._test(history.share, table)}"
        elif history.reducer == "count":
            start = f"number of {table}"
        elif history.reducer == "between_last":
            start = f"{self._units} between the last two of {table}"
        else:
            start = f"{self._units} since the {history.reducer.removeprefix('since_')} of {table}"
        return start + self._which() + self._when()

    def column(self) -> Column | None:
        """The one in whose notation its value is."""
        value = self._history.value
        return located(self._schema, value.cell.column)[1] if value and not value.since else None

    def as_test(self) -> tuple[str, str] | None:
        """If it tells whether the latest row passes a test: the words for yes, and for no."""
        test = self._history.share
        if not (test and test.operator == "==" and self._history.last == 1):
            return None
        subject = f"latest {self._quantity(test.quantity, self._table)}{self._which()}"
        return f"{subject} = {self._constant(test)}", f"{subject} != {self._constant(test)}"

    def _which(self) -> str:
        history = self._history
        assert history.path
        links = [name_text(name) for name in telling_links(self._schema, history.path)]
        tests = " AND ".join(self._test(test, "") for test in history.where)
        return (f" by {' and '.join(links)}" if links else "") + (
            f" (where {tests})" if tests else ""
        )

    def _when(self) -> str:
        history = self._history
        if force := history.force:
            ends = "through" if force.inclusive else "until"
            return f" in force (from {self._cell(force.begins)} {ends} {self._cell(force.ends)})"
        if history.within:
            count, _, unit = round_units(history.within, self._schema)
            return f" in the last {count} {unit}s" if count > 1 else f" in the last {unit}"
        if history.last:
            return f" in the last {history.last} rows" if history.last > 1 else " in the last row"
        return ""

    def _test(self, test: Test, table: str) -> str:
        return (
            f"{self._quantity(test.quantity, table)} {SIGNS[test.operator]} {self._constant(test)}"
        )

    def _constant(self, test: Test) -> str:
        column = located(self._schema, test.quantity.cell.column)[1]
        return value_text(test.constant, None if test.quantity.since else column)

    def _quantity(self, quantity: Quantity, table: str) -> str:
        own = self._cell(quantity.cell, table)
        if quantity.since is None:
            return own
        since, cutoff = self._cell(quantity.since, table), self._schema.main.known
        if cutoff and quantity.cell == Cell(cutoff.predicate):
            return f"{self._units} since {since}"
        return f"{self._units} from {since} to {own}"

    def _cell(self, cell: Cell, table: str = "") -> str:
        """A linked row goes by its table, or by its link where there are two to that table."""
        parts = [table] if table else []
        for holder, link in (located(self._schema, each) for each in cell.links):
            several = sum(each.link == link.link for each in holder.columns) > 1
            parts.append(link.name if several else link.link)
        return ".".join(map(name_text, [*parts, located(self._schema, cell.column)[1].name]))
