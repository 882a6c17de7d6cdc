"""What a run on tables adds: judging by SQL, the schema in the model, and files for other tools."""

import calendar

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Ids
from gelog.logic.programs import Clause, Literal, Program
from gelog.runs.folder import Folder
from gelog.runs.model import Model
from gelog.runs.sql import model_sql, rule_numbers
from gelog.task.tables.database import scratch
from gelog.task.tables.dataset import ROW, Dataset
from gelog.task.tables.schema import ABOVE, AT_MOST, Schema
from gelog.task.task import Task

MAX_EXPORTED_CELLS = 1_000_000


def sql_rules(dataset: Dataset, clauses: list[Clause]) -> Ids:
    """For each row of the first table, the number of the first clause that holds of it."""
    numbers = rule_numbers(clauses, dataset.schema, dataset.relations)
    query = f"SELECT {numbers} FROM {dataset.main} AS r ORDER BY {ROW}"
    return np.asarray(dataset.database.arrays(query)[0], np.intp)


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


def write_exports(folder: Folder, model: Model, task: Task) -> None:
    """best.sql, unless the rules call the kb, and the facts that best.pl speaks of."""
    if task.tables is None:
        return
    if model.is_sql:
        folder.write("best.sql", model_sql(model))
    dataset = task.tables.train.dataset
    if dataset.cells <= MAX_EXPORTED_CELLS:
        with scratch("facts.pl") as path:
            dataset.write_facts(path)
            folder.write(path.name, path.read_bytes())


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
