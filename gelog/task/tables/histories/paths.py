"""The histories that a schema gives a target row, and the cells that their rows have."""

from collections.abc import Iterator

from gelog.logic.histories import Cell, Path
from gelog.task.tables.schema import Column, Schema, Step, Table

MAX_LINKS = 2  # outward, and again inward


def located(schema: Schema, predicate: str) -> tuple[Table, Column]:
    for table in schema.tables:
        for column in table.times if "__" in predicate else table.columns:
            if column.predicate == predicate:
                return table, column
    raise KeyError(predicate)


def rows_of(schema: Schema, path: Path) -> Table:
    return located(schema, path.inward[-1])[0]


def paths(schema: Schema) -> list[Path]:
    """Every way out along links, and then back along others, that gathers dated rows."""
    main, owned = schema.main.name, schema.reached(backward=True)
    steps = [step for step in schema.all_steps() if step.end != main]
    steps = [s for s in steps if not s.backward or s.start in owned or s.end not in owned]
    if schema.copies:  # which hold only the rows that are reached by the shortest ways
        steps = [
            step for table in schema.tables for step in schema.approaches(table) if step in steps
        ]
    found, walks = [], [[step] for step in steps if step.start == main]
    for walk in walks:  # which grows meanwhile
        outward = tuple(step.column.predicate for step in walk if not step.backward)
        inward = tuple(step.column.predicate for step in walk if step.backward)
        if known := _known(walk):
            found.append(Path(outward, inward, known))
        for step in (each for each in steps if each.start == walk[-1].end):
            room = len(inward if step.backward else walk) < MAX_LINKS and (
                step.backward or not inward
            )
            if room and all(step.end != each.end for each in walk) and _can_gather(schema, step):
                walks.append([*walk, step])
    return found


def _can_gather(schema: Schema, step: Step) -> bool:
    """A table that is first of all looked up was not made to say when its rows became known."""
    table = schema.table(step.end)
    if not step.backward or table.dated or schema.is_collected(table):
        return True
    return not table.timing and any(link is not step.column for link in table.dating_links)


def _known(walk: list[Step]) -> Cell | None:
    """A timeless row of a history is known with the dated row that it belongs to."""
    links: tuple[str, ...] = ()
    for step in (each for each in reversed(walk) if each.backward):
        if step.table.known:
            return Cell(step.table.known.predicate, links)
        links += (step.column.predicate,)
    return None


def cells_of(schema: Schema, path: Path | None) -> Iterator[tuple[Cell, Column]]:
    """Those of a path's rows, or of the target row, and of the rows that are known if they are."""
    table = rows_of(schema, path) if path else schema.main
    reached: list[tuple[Table, tuple[str, ...]]] = [(table, ())]
    for table, links in reached:  # which grows meanwhile
        for column in table.spoken:
            if not column.link:
                yield Cell(column.predicate, links), column
            elif len(links) < (1 if path else MAX_LINKS):
                to_owner = path and column.predicate == path.inward[0]
                to_parent = path and column.predicate in path.inward[1:]
                if to_parent or (not to_owner and _is_there(schema, Step(table, column, False))):
                    reached.append((schema.table(column.link), (*links, column.predicate)))


def _is_there(schema: Schema, step: Step) -> bool:
    """Whether the row that a link names can be seen whenever its holder can."""
    end = schema.table(step.end)
    copied = not (schema.copies and end.depth) or step in schema.approaches(end)
    return copied and schema.stays_in_time(step)
