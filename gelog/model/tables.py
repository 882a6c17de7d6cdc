"""A model of tables, completed with their schema."""

import calendar

from msgspec.structs import replace

from gelog.logic.programs import Clause, Literal, Program
from gelog.model.model import Model
from gelog.task.tables.schema import ABOVE, AT_MOST, Schema
from gelog.task.task import Task


def with_schema(model: Model, task: Task) -> Model:
    """The model with all that it needs to read new tables, and with real dates as thresholds."""
    if task.tables is None:
        return model
    schema = task.tables.schema
    rule_sets = [
        replace(each, program=Program(tuple(_dated(c, schema) for c in each.program.clauses)))
        for each in model.rule_sets
    ]
    return replace(model, rule_sets=rule_sets, schema=schema)


def _dated(clause: Clause, schema: Schema) -> Clause:
    columns = {p: column for p, (_, column) in schema.predicates().items() if column.kind == "date"}
    dates = {
        each.args[1]: columns[each.predicate] for each in clause.body if each.predicate in columns
    }
    body = []
    for each in clause.body:
        if each.predicate in (AT_MOST, ABOVE) and each.args[0] in dates:
            moment = latest_date(int(float(each.args[1])), dates[each.args[0]].timed)
            each = Literal(each.predicate, (each.args[0], moment), each.negated)
        body.append(each)
    return Clause(clause.head, tuple(body))


def latest_date(threshold: int, timed: bool) -> str:
    """The last real date that is at most the threshold, which parts all dates as that does."""
    digits = f"{threshold:0{14 if timed else 8}}"
    parts = [int(digits[:4]), *(int(digits[n : n + 2]) for n in range(4, len(digits), 2))]

    def last(place: int) -> int:
        return (
            calendar.monthrange(*parts[:2])[1] if place == 2 else (9999, 12, 0, 23, 59, 59)[place]
        )

    for place in range(1, len(parts)):
        if parts[place] > last(place) or (place < 3 and not parts[place]):
            while not parts[place] and place:  # borrow from the month, and then the year
                place -= 1
                parts[place] -= 1
                if parts[place]:
                    place += 1
                    break
            for later in range(place, len(parts)):
                parts[later] = last(later)
            break
    return str(parts[0]) + "".join(f"{part:02}" for part in parts[1:])
