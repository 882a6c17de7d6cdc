"""A history as a helper in plain Prolog, which is how `best.pl` has it.

count_orders_last_90_days(Check, Count) :-
    aggregate_all(count, (cutoff__time(Check, Now), check_customer(Check, Customer),
        order_customer(Order, Customer), placed__time(Order, Time), Time =< Now,
        Now - Time < 90 * 86400000000), Count).
"""

import functools

from gelog.logic.aggregates import aggregate_mode, marked
from gelog.logic.histories import Cell, History, Quantity, Test
from gelog.logic.modes import Mode, call_text
from gelog.logic.printing import literal_text
from gelog.logic.programs import Literal, Predicate
from gelog.logic.terms import Variable, unquote
from gelog.task.tables.histories.names import name_of, round_units
from gelog.task.tables.histories.paths import located
from gelog.task.tables.schema import Schema

TARGET: Variable = 0
# Each is an aggregate of Prolog's, once the goal has computed its value and chosen its rows.
_REDUCERS = {"share": "mean", "since_last": "min"}
_REDUCERS |= dict.fromkeys(("latest", "since_first", "between_last", "gap"), "max")


def history_mode(history: History, schema: Schema) -> Mode:
    writer = _Writer(history, schema)
    value = writer.gap() if history.reducer == "gap" else writer.rows()
    return aggregate_mode(
        name_of(history, schema),
        _REDUCERS.get(history.reducer, history.reducer),
        [TARGET],
        writer.body,
        value,
        writer.types,
        history.decimals if history.reducer in ("sum", "mean") else None,
        history=history,
        goals=writer.goals,
    )


class _Writer:
    """Gathers the `goals` as text, and in `body` those that call a column."""

    def __init__(self, history: History, schema: Schema) -> None:
        self._history, self._schema = history, schema
        self.body: list[Literal] = []
        self.goals: list[str] = []
        self.types = {TARGET: schema.main.type}
        self._read: dict[tuple[str, Variable], Variable] = {}
        assert schema.main.known
        self._now = self._cell(TARGET, Cell(schema.main.known.predicate))
        self.types[self._now] = "now"

    def gap(self) -> Variable:
        assert self._history.value
        for time in (each for each in self._history.value.times if each.links):
            self._add("{} =< {}", self._cell(TARGET, time), self._now)
        return self._quantity(TARGET, self._history.value)

    def rows(self) -> Variable | None:
        """Add the goals that find the rows, and return the variable that is reduced."""
        history, path = self._history, self._history.path
        assert path
        row = functools.reduce(self._call, path.outward, TARGET)
        for link in path.inward:
            owner, row = row, self._new(located(self._schema, link)[0].type)
            self._add_call(link, row, owner)
            self._read[link, row] = owner
        time = self._latest([self._cell(row, each) for each in history.times])
        self._add("{} =< {}", time, self._now)
        if history.within:
            count, size, _ = round_units(history.within, self._schema)
            self._add(f"{{}} - {{}} < {count} * {size}", self._now, time)
        if history.force:
            self._add_not_ended(row, history.force.ends, history.force.inclusive)
        for test in history.where:
            self.goals.append(self._test(row, test))
        value = self._value(row, time)
        if count := 1 if history.reducer == "latest" else history.last:
            assert value is not None
            order = f"[desc({marked(time)}), desc({marked(value)})]"
            self.goals = [f"limit({count}, order_by({order}, ({', '.join(self.goals)})))"]
        if history.reducer in ("sum", "mean"):
            assert value is not None
            bound, given, value = f"1.0e{17 - history.decimals}", value, self._new("value")
            self._add(f"{{}} is max(-{bound}, min({bound}, {{}}))", value, given)
        return value

    def _value(self, row: Variable, time: Variable) -> Variable | None:
        history = self._history
        if history.share:
            test, value = self._test(row, history.share), self._new("passes")
            self.goals.append(f"({test} -> {marked(value)} = 1 ; {marked(value)} = 0)")
            return value
        if history.reducer == "between_last":
            times, last, before = map(self._new, ("times", "last", "before"))
            self.goals = [f"findall({marked(time)}, ({', '.join(self.goals)}), {marked(times)})"]
            self._add("sort(0, @>=, {}, [{}, {}|_])", times, last, before)
            return self._difference(last, before, "gap")
        if history.reducer.startswith("since"):
            return self._difference(self._now, time, "age")
        return self._quantity(row, history.value) if history.value else None

    def _add_not_ended(self, row: Variable, ends: Cell, inclusive: bool) -> None:
        before = len(self.goals)
        self._add("{} < {}" if inclusive else "{} =< {}", self._cell(row, ends), self._now)
        self.goals[before:] = [f"\\+ ({', '.join(self.goals[before:])})"]
        self._read.pop((ends.column, row), None)  # the negation leaves its variable unbound

    def _test(self, row: Variable, test: Test) -> str:
        value = marked(self._quantity(row, test.quantity))
        return call_text(Predicate(test.operator, 2), [value, test.constant])

    def _quantity(self, row: Variable, quantity: Quantity) -> Variable:
        value = self._cell(row, quantity.cell)
        if quantity.since is None:
            return value
        return self._difference(value, self._cell(row, quantity.since), "gap")

    def _difference(self, later: Variable, earlier: Variable, name: str) -> Variable:
        found = self._new(name)
        self._add(f"{{}} is ({{}} - {{}}) / {float(self._history.unit)}", found, later, earlier)
        return found

    def _latest(self, times: list[Variable]) -> Variable:
        if len(times) == 1:
            return times[0]
        found = self._new("time")
        self.goals.append(f"max_list([{', '.join(map(marked, times))}], {marked(found)})")
        return found

    def _cell(self, row: Variable, cell: Cell) -> Variable:
        return functools.reduce(self._call, [*cell.links, cell.column], row)

    def _call(self, row: Variable, predicate: str) -> Variable:
        if (predicate, row) not in self._read:
            column = located(self._schema, predicate)[1]
            name = unquote(predicate).partition("__")[0] if column.name else "time"
            self._read[predicate, row] = self._new(name if column.kind == "time" else column.type)
            self._add_call(predicate, row, self._read[predicate, row])
        return self._read[predicate, row]

    def _add_call(self, predicate: str, *args: Variable) -> None:
        self.body.append(Literal(Predicate(predicate, 2), args))
        self.goals.append(literal_text(self.body[-1], {each: marked(each) for each in args}))

    def _add(self, template: str, *variables: Variable) -> None:
        self.goals.append(template.format(*map(marked, variables)))

    def _new(self, kind: str) -> Variable:
        self.types[new := len(self.types)] = kind
        return new
