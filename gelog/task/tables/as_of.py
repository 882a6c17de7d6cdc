"""task.as_of: which tables have rows that a target row may not see yet."""

from gelog.errors import GelogError
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.locating import listed, locate
from gelog.task.tables.queries import KEY, field
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column, Schema, Table


def set_dates(schema: Schema, raws: list[Raw], names: tuple[str, ...]) -> None:
    """Put in the schema the column that dates each table, and the tables that this bears on."""
    for name in names:
        places = locate(name, raws, "task.as_of")
        if not schema.main.dated:  # a bare name is first of all the target table's
            places = [each for each in places if each[0].name == schema.main.name] or places
        for raw, own in places:
            _set_date(schema.table(raw.name), own)
    if not schema.main.dated:
        raise GelogError(
            f"task.as_of names no column of {schema.main.name}. Name the date on which each of its "
            "rows is to be predicted."
        )
    depths = _depths(schema)
    for table in schema.tables[1:]:
        table.depth = depths[table.name]
    for table in schema.tables[1:]:
        table.dated = table.dated or _only_date(schema, table)
    timed = _timed(schema)
    if not timed:
        raise GelogError(
            f"task.as_of would hide nothing, as no table linked to {schema.main.name} has a date. "
            "`gelog check`, without it, shows what each column was taken for."
        )
    for table in schema.tables[1:]:
        if table.name not in timed:
            table.depth = 0


def future_note(dataset: Dataset) -> str | None:
    """For a task with no as_of, a note if some rows are dated after the target row they bear on."""
    schema = dataset.schema
    paths = {schema.main.name: f"{dataset.main} AS t0"}
    aliases, waiting = {schema.main.name: "t0"}, [schema.main.name] if _dates(schema.main) else []
    for start in waiting:
        for step in schema.steps():
            if step.start != start or step.end in paths:
                continue
            near, far = aliases[start], f"t{len(aliases)}"
            holder, named = (far, near) if step.backward else (near, far)
            join = f"{holder}.{field(step.column)} = {named}.{KEY}"
            paths[step.end] = f"{paths[start]} JOIN {dataset.relations[step.end]} {far} ON {join}"
            aliases[step.end] = far
            waiting.append(step.end)
            if note := _later(dataset, schema.table(step.end), far, paths[step.end]):
                return note
    return None


def _later(dataset: Dataset, table: Table, alias: str, joined: str) -> str | None:
    main = dataset.schema.main
    for own in _dates(main):
        for other in _dates(table):
            later = f"{_day(alias, other)} > {_day('t0', own)}"
            if dataset.database.rows(f"SELECT 1 FROM {joined} WHERE {later} LIMIT 1"):
                return (
                    f"In {table.name}, {other.name} is sometimes later than {own.name} in "
                    f"{main.name}. If those rows would not be known when a prediction is needed, "
                    f"hide them with --set 'task.as_of={own.name}'."
                )
    return None


def _day(alias: str, date: Column) -> str:
    return f"{alias}.{field(date)} // 1000000" if date.timed else f"{alias}.{field(date)}"


def _dates(table: Table) -> list[Column]:
    return [column for column in table.columns if column.kind == "date"]


def _set_date(table: Table, name: str) -> None:
    if name not in (column.name for column in _dates(table)):
        raise GelogError(
            f"task.as_of names {table.name}.{name}, which is not read as a date. Name another "
            f"column, or say how it is written, as in --set 'task.columns.{name}=%Y%m%d'."
        )
    if table.dated not in ("", name):
        raise GelogError(f"task.as_of names two dates of {table.name}. Keep one.")
    table.dated = name


def _only_date(schema: Schema, table: Table) -> str:
    """A row that a target row names needs no date of its own: its later dates are hidden anyway."""
    names = [column.name for column in _dates(table)]
    if len(names) > 1 and any(step.backward for step in schema.approaches(table)):
        raise GelogError(
            f"{table.name} has the dates {listed(names)}. Say which tells when a row became known, "
            f"as in --set 'task.as_of=[{schema.main.dated}, {table.name}.{names[0]}]'."
        )
    return names[0] if len(names) == 1 else ""


def _depths(schema: Schema) -> dict[str, int]:
    """The fewest links from the target's table to each."""
    depths, waiting = {schema.main.name: 0}, [schema.main.name]
    for start in waiting:
        for step in schema.all_steps():
            if step.start == start and step.end not in depths:
                depths[step.end] = depths[start] + 1
                waiting.append(step.end)
    return depths


def _timed(schema: Schema) -> set[str]:
    """The related tables that have dates, lie on the way to such a table, or link to one."""
    timed = [table.name for table in schema.tables[1:] if _dates(table)]
    for name in timed:
        nearer = {step.start for step in schema.approaches(schema.table(name))}
        linking = {table.name for table, column in schema.links() if column.link == name}
        timed += (nearer | linking) - {schema.main.name, *timed}
    return set(timed)
