"""Notes on rows and cells that lie in a target row's future, or have no time."""

from collections.abc import Iterator

from msgspec.structs import replace

from gelog.task.tables.clocks import Clocks, unit_of
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.queries import KEY, ROW, field
from gelog.task.tables.schema import Column, Step, Table
from gelog.task.tables.times import ticks


def future_note(dataset: Dataset) -> str | None:
    """For a task with no as_of, a note if some rows are later than the target row they bear on."""
    schema, main = dataset.schema, dataset.schema.main
    numbers = (each for each in main.spoken if each.kind == "number" and unit_of(each.name))
    cutoffs = [*(each for each in main.spoken if each.kind == "date"), *numbers]
    for cutoff in map(replace, cutoffs if schema.linked else ()):
        clocks = Clocks(dataset.database, dataset.raws[main.name], cutoff)
        # For each row that is reached, the earliest cutoff of the target rows that reach it.
        reached = {main.name: _times(dataset, main, cutoff)}
        waiting = [main.name]
        for start in waiting:
            for step in schema.steps():
                if step.start != start or step.end in reached:
                    continue
                reached[step.end] = _earliest(dataset, step, reached[start])
                waiting.append(step.end)
                table = schema.table(step.end)
                for column in _time_columns(dataset, table, clocks):
                    if dataset.database.rows(
                        f"SELECT 1 FROM ({_times(dataset, table, column)}) AS own JOIN "
                        f"({reached[step.end]}) AS near USING ({KEY}) WHERE own.t > near.t LIMIT 1"
                    ):
                        return (
                            f"In {table.name}, {column.name} is sometimes later than {cutoff.name} "
                            f"in {main.name}. If those rows would not be known when a prediction "
                            f"is needed, hide them with --set 'task.as_of={cutoff.name}'."
                        )
    return None


def _time_columns(dataset: Dataset, table: Table, clocks: Clocks) -> Iterator[Column]:
    for column in table.spoken:
        if column.kind == "date" and not clocks.counted:
            yield column
        elif column.kind == "number" and (clock := clocks.guess(dataset.raws[table.name], column)):
            yield replace(column, clock=clock)


def _times(dataset: Dataset, table: Table, column: Column) -> str:
    raw = dataset.raws[table.name]
    time = ticks(column, raw.cell(column.name), raw.type(column.name), strays=False)
    return (
        f"SELECT {KEY}, t FROM {dataset.relations[table.name]} "
        f"JOIN (SELECT rowid + 1 AS {ROW}, {time} AS t FROM {raw.relation}) USING ({ROW})"
    )


def _earliest(dataset: Dataset, step: Step, near: str) -> str:
    link, holder = field(step.column), dataset.relations[step.table.name]
    start, end = (link, KEY) if step.backward else (KEY, link)
    return (
        f"SELECT own.{end} AS {KEY}, min(near.t) AS t FROM {holder} AS own "
        f"JOIN ({near}) AS near ON own.{start} = near.{KEY} GROUP BY own.{end}"
    )


def as_of_notes(dataset: Dataset) -> Iterator[str]:
    """The rows that task.as_of hides from everyone, and the target's cells that it cannot hide."""
    schema, database = dataset.schema, dataset.database
    for table in schema.tables:
        known = table.known
        if known and (table is schema.main or schema.is_collected(table)):
            query = f"SELECT count(*) - count({field(known)}) FROM {dataset.dated[table.name]}"
            if count := database.rows(query)[0][0]:
                fate = "see no dated row" if table is schema.main else "are never seen"
                yield f"Rows of {table.name} whose time is unknown {fate}: {count:,} in all."
    cutoff = schema.main.known
    assert cutoff
    if database.rows(f"SELECT count(DISTINCT {field(cutoff)}) FROM {dataset.main}") == [(1,)]:
        yield f"Every row has the same {cutoff.name}, so any that are held out are drawn at random."
    for time in schema.main.times:
        later = f"SELECT 1 FROM {dataset.main} WHERE {field(time)} > {field(cutoff)} LIMIT 1"
        if database.rows(later):
            yield (
                f"In {schema.main.name}, {time.name} is sometimes later than {cutoff.name}, and "
                "rules may use it. If it would not be known by then, add "
                f"--set 'task.columns.{time.name}=ignore'."
            )
