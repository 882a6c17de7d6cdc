"""Lengths of time in round units, and a history's name in Prolog."""

from collections.abc import Iterator

from msgspec.structs import replace

from gelog.logic.histories import Cell, History, Path, Quantity, Test
from gelog.logic.terms import unquote
from gelog.task.tables.clocks import unit_of
from gelog.task.tables.histories.paths import located, paths, rows_of
from gelog.task.tables.names import without_id, words
from gelog.task.tables.schema import Schema
from gelog.task.tables.times import COUNT, DAY, SECOND

UNITS = {"day": DAY, "hour": 3600 * SECOND, "minute": 60 * SECOND, "second": SECOND}
_SIGNS = {"==": "", ">": "above", "=<": "at_most"}


def is_numbered(schema: Schema) -> bool:
    """Whether its times are plain numbers, such as weeks or cycles."""
    return any(each.clock == COUNT for each in schema.main.timing)


def units(schema: Schema) -> dict[str, int]:
    """The ticks in each unit of time, longest first."""
    if not is_numbered(schema):
        return UNITS
    name = unit_of(schema.main.dated)
    return {name if len(name) > 2 and name not in ("time", "timestamp", "date") else "step": SECOND}


def round_units(ticks: int, schema: Schema) -> tuple[int, int, str]:
    """A length of time in the longest unit that divides it: how many, of what size and name."""
    return next(
        (ticks // size, size, name) for name, size in units(schema).items() if not ticks % size
    )


def telling_links(schema: Schema, path: Path) -> list[str]:
    """The columns that tell a path from the others to the same table, as home does from away."""
    own = [*path.outward, *path.inward]
    others = [
        [*each.outward, *each.inward]
        for each in paths(replace(schema, copies=False))
        if each != path and rows_of(schema, each) is rows_of(schema, path)
    ]
    forks = {next((a for a, b in zip(own, other) if a != b), own[-1]) for other in others}
    return [located(schema, link)[1].name for link in own if link in forks]


def name_of(history: History, schema: Schema) -> str:
    """As in `sum_orders_amount_status_paid_last_90_days`."""
    return "_".join(filter(None, map(words, _Namer(history, schema).parts())))


class _Namer:
    def __init__(self, history: History, schema: Schema) -> None:
        self._history, self._schema = history, schema
        self._units = round_units(history.unit, schema)[2] + "s"

    def parts(self) -> Iterator[str]:
        history, schema = self._history, self._schema
        if history.path:
            yield self._units if history.reducer.startswith(("since", "between")) else ""
            yield from (history.reducer, *map(without_id, telling_links(schema, history.path)))
            yield rows_of(schema, history.path).name
        if history.value:
            yield from self._quantity(history.value)
        for test in filter(None, [history.share, *history.where]):
            yield from self._test(test)
        if history.within:
            count, _, unit = round_units(history.within, schema)
            yield f"last {count} {unit}{'s' if count > 1 else ''}"
        if history.last:
            yield f"last {history.last}"
        if force := history.force:
            yield "in force through" if force.inclusive else "in force before"
            yield from self._cell(force.ends)

    def _test(self, test: Test) -> Iterator[str]:
        yield from self._quantity(test.quantity)
        yield _SIGNS[test.operator]
        yield (
            unquote(test.constant)
            if test.operator == "=="
            else test.constant.replace("-", "minus ")
        )

    def _quantity(self, quantity: Quantity) -> Iterator[str]:
        if quantity.since:
            yield from (self._units, "from", *self._cell(quantity.since), "to")
        yield from self._cell(quantity.cell)

    def _cell(self, cell: Cell) -> Iterator[str]:
        yield from (without_id(located(self._schema, link)[1].name) for link in cell.links)
        yield located(self._schema, cell.column)[1].name
