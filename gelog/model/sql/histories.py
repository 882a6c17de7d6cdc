"""Histories as further columns of the target's table, in standard SQL.

Joining each target row to its past would take their product. Here the rows are numbered by owner
and time, with running totals. The cutoffs are sorted in among them to find their places, and a
window's total is the difference between the totals at two places.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from gelog.logic.histories import Cell, History, Quantity, Test
from gelog.logic.numbers import HUGE
from gelog.logic.terms import unquote
from gelog.model.sql.select import clipped, conjunction, double
from gelog.task.tables.database import literal
from gelog.task.tables.histories.paths import located, rows_of
from gelog.task.tables.queries import KEY, ROW, Query, field, latest_of
from gelog.task.tables.schema import Schema

_RUNNING = "PARTITION BY owner ORDER BY {} ROWS UNBOUNDED PRECEDING"


def history_steps(
    columns: Mapping[History, str],
    schema: Schema,
    dated: Mapping[str, str],
    rows: str,
    new_name: Callable[[str], str],
) -> list[Query]:
    """The last has the `rows` of the target's table with these columns. `dated` has whole tables."""
    groups: dict[History, list[History]] = defaultdict(
        list
    )  # by the rows and the value that they need
    for history in columns:
        groups[replace(history, reducer="", within=0, last=0)].append(history)
    steps: list[Query] = []
    for number, (shared, members) in enumerate(groups.items(), 1):
        joins = _Joins(schema, dated, shared.unit, dated[schema.main.name])
        if shared.path is None:
            values = {each: _gap(each, joins) for each in members}
        else:
            seen = _Totals(shared, joins, f"history_{number}", new_name)
            values = {each: _value(each, seen) for each in members}
            steps += seen.steps()
        fields = ["r.*", *(f"{value} AS {columns[each]}" for each, value in values.items())]
        source = f"{joins.source}\n  JOIN {rows} AS r ON r.{ROW} = own.{ROW}"
        steps.append(Query(rows := new_name(f"history_{number}"), fields, source))
    return steps


class _Joins:
    """The rows of one table as `own`, joined to what their cells need."""

    def __init__(self, schema: Schema, dated: Mapping[str, str], unit: int, relation: str) -> None:
        self.schema, self.dated, self.unit = schema, dated, unit
        self.source = f"{relation} AS own"
        self._aliases: dict[object, str] = {}

    def join(self, relation: str, column: str, value: str) -> str:
        """The alias of the relation's row whose column has the value."""
        if (relation, value) not in self._aliases:
            alias = self._aliases[relation, value] = f"j{len(self._aliases) + 1}"
            self.source += f"\n  LEFT JOIN {relation} AS {alias} ON {alias}.{column} = {value}"
        return self._aliases[relation, value]

    def row(self, links: tuple[str, ...]) -> str:
        alias = "own"
        for _, link in (located(self.schema, each) for each in links):
            alias = self.join(self.dated[link.link], KEY, f"{alias}.{field(link)}")
        return alias

    def cell(self, cell: Cell) -> str:
        return f"{self.row(cell.links)}.{field(located(self.schema, cell.column)[1])}"

    def cutoff(self) -> str:
        assert self.schema.main.known
        return f"own.{field(self.schema.main.known)}"

    def between(self, later: str, earlier: str) -> str:
        return f"CAST({later} - {earlier} AS DOUBLE PRECISION) / {self.unit}"

    def number(self, quantity: Quantity) -> str:
        if quantity.since:
            return self.between(self.cell(quantity.cell), self.cell(quantity.since))
        return clipped(f"CAST({self.cell(quantity.cell)} AS DOUBLE PRECISION)", -HUGE, HUGE)

    def test(self, test: Test) -> str:
        if test.operator == "==":
            return f"{self.cell(test.quantity.cell)} = {literal(unquote(test.constant))}"
        sign = ">" if test.operator == ">" else "<="
        return f"{self.number(test.quantity)} {sign} {double(test.constant)}"


class _Totals:
    """The running totals of a history's rows, or of those that have `ended`, at each target row."""

    def __init__(
        self,
        history: History,
        target: _Joins,
        stem: str,
        new_name: Callable[[str], str],
        ended: bool = False,
    ) -> None:
        self._history, self.target, self._ended = history, target, ended
        self._rows, self._running, self._places = (
            new_name(stem + part) for part in ("_rows", "_running", "_at_cutoff")
        )
        self._offsets = [0]
        self.ended: _Totals | None = None
        if history.force and not ended:
            self.ended = _Totals(history, target, f"{stem}_ended", new_name, ended=True)

    def at(self, before: int = 0) -> str:
        """The alias of the last row up to so many ticks before the cutoff."""
        if before not in self._offsets:
            self._offsets.append(before)
        places = self.target.join(self._places, ROW, f"own.{ROW}")
        return self.target.join(
            self._running, "place", f"{places}.at_{self._offsets.index(before)}"
        )

    def back(self, rows: int) -> str:
        """The alias of the owner's row that is so many before its last."""
        last = self.at()
        place = f"CASE WHEN {last}.n > {rows} THEN {last}.place - {rows} END"
        return self.target.join(self._running, "place", place)

    def steps(self) -> list[Query]:
        own = [self._numbered(), self._totals(), self._at_cutoffs()]
        return own + (self.ended.steps() if self.ended else [])

    def _joins(self, table: str) -> _Joins:
        target = self.target
        return _Joins(target.schema, target.dated, target.unit, target.dated[table])

    def _numbered(self) -> Query:
        history, path = self._history, self._history.path
        assert path
        joins = self._joins(rows_of(self.target.schema, path).name)
        owner, times = f"{joins.row(path.inward[::-1])}.{ROW}", list(map(joins.cell, history.times))
        if self._ended and history.force:
            times.append(f"({joins.cell(history.force.ends)} + {int(history.force.inclusive)})")
        value = joins.number(history.value) if history.value else "0"
        if history.share:
            value = f"CASE {joins.test(history.share)} WHEN true THEN 1 WHEN false THEN 0 END"
        tests = [*map(joins.test, history.where), *(f"{time} IS NOT NULL" for time in times)]
        fields = f"{owner} AS owner, {latest_of(times)} AS t, {value} AS v"
        source = f"(SELECT {fields}\n  FROM {joins.source}\n  WHERE {conjunction(tests)}) AS found"
        place = "row_number() OVER (ORDER BY owner, t, v) AS place"
        return Query(
            self._rows, ["*", place], f"{source}\n  WHERE owner IS NOT NULL AND v IS NOT NULL"
        )

    def _totals(self) -> Query:
        history = self._history
        totals = {"n": "count(*)", "t_first": "min(t)"}
        if history.value:
            value = clipped("v", -history.largest, history.largest)
            size = f"floor(abs({value}) * {double(10**history.decimals)} + 0.5)"
            totals |= {"total": f"sum(CAST(sign(v) * {size} AS BIGINT))"}
            totals |= {"v_min": "min(v)", "v_max": "max(v)"}
        elif history.share:
            totals["total"] = "sum(v)"
        fields = ["place", "t", "v", *(f"{sql} OVER w AS {name}" for name, sql in totals.items())]
        return Query(
            self._running, fields, f"{self._rows} WINDOW w AS ({_RUNNING.format('place')})"
        )

    def _at_cutoffs(self) -> Query:
        assert self._history.path
        joins = self._joins(self.target.schema.main.name)
        owner, cutoff = f"{joins.row(self._history.path.outward)}.{ROW}", joins.cutoff()
        parts = [
            f"SELECT CAST(NULL AS BIGINT) AS {ROW}, owner, t, -1 AS slot, place FROM {self._rows}"
        ]
        parts += [
            f"SELECT own.{ROW}, {owner}, {cutoff} - {before}, {slot}, 0 FROM {joins.source} "
            f"WHERE {cutoff} IS NOT NULL"
            for slot, before in enumerate(self._offsets)
        ]
        mixed = "\n    UNION ALL ".join(parts)
        place = f"max(place) OVER ({_RUNNING.format('t, slot')}) AS place"
        source = f"(SELECT {ROW}, slot, {place}\n  FROM ({mixed}) AS mixed) AS placed"
        fields = [
            f"max(CASE slot WHEN {n} THEN place END) AS at_{n}" for n in range(len(self._offsets))
        ]
        return Query(self._places, [ROW, *fields], f"{source}\n  WHERE slot >= 0 GROUP BY {ROW}")


def _gap(history: History, joins: _Joins) -> str:
    assert history.value
    passed = [
        f"{joins.cell(time)} <= {joins.cutoff()}" for time in history.value.times if time.links
    ]
    tests = conjunction([f"{joins.cutoff()} IS NOT NULL", *passed])
    return f"CASE WHEN {tests} THEN {joins.number(history.value)} END"


def _value(history: History, seen: _Totals) -> str:
    last, reducer = seen.at(), history.reducer
    if reducer in ("since_last", "since_first"):
        time = f"{last}.t" if reducer == "since_last" else f"{last}.t_first"
        return seen.target.between(seen.target.cutoff(), time)
    if reducer == "between_last":
        return seen.target.between(f"{last}.t", f"{seen.back(1)}.t")
    if reducer in ("min", "max", "latest"):
        return f"{last}.v" if reducer == "latest" else f"{last}.v_{reducer}"
    before = ""
    if seen.ended:
        before = seen.ended.at()
    elif history.within or history.last:
        before = seen.at(history.within) if history.within else seen.back(history.last)
    count, total = (
        f"(coalesce({last}.{name}, 0)" + (f" - coalesce({before}.{name}, 0))" if before else ")")
        for name in ("n", "total")
    )
    if reducer == "count":
        return count
    scale = double(10**history.decimals)
    divisor = scale if reducer == "sum" else f"(nullif({count}, 0) * {scale})"
    return f"CAST({total} AS DOUBLE PRECISION) / {divisor}"
