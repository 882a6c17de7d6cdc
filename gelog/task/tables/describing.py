"""A schema as `run` and `check` show it."""

from collections.abc import Iterator

from gelog.task.tables.schema import Column, Schema, Table


def schema_text(schema: Schema) -> str:
    """A line for each column: what it was taken for, and its predicate."""
    return "\n".join(line for table in schema.tables for line in _lines(schema, table))


def _lines(schema: Schema, table: Table) -> Iterator[str]:
    dates = [*filter(None, [table.dated]), *(link.link for link in table.dating_links)]
    dated = f", dated by {' and '.join(dict.fromkeys(dates))}" if dates else ""
    yield f"Table {table.name}, with rows by {table.key or 'number'}{dated}:"
    names = [" ".join(column.name.split()) for column in table.columns]
    meanings = [_meaning(schema, column) for column in table.columns]
    name_width, meaning_width = max(map(len, names)), max(map(len, meanings))
    for name, meaning, column in zip(names, meanings, table.columns):
        call = f"{column.predicate}({table.type}, {column.type})" if column.predicate else ""
        yield f"  {name:{name_width}}  {meaning:{meaning_width}}  {call}".rstrip()


def _meaning(schema: Schema, column: Column) -> str:
    if column.kind == "category":
        return f"category, {column.values:,} {'value' if column.values == 1 else 'values'}"
    if column.kind == "text":
        return f"text, {len(column.seen):,} words"
    if column.kind == "target":
        return "target, " + ("an amount" if schema.amount else f"{len(schema.classes)} classes")
    if column.kind == "ignore":
        return f"ignored: {column.why}"
    meaning: str = f"link to {column.link}" if column.link else column.kind
    if column.to:
        meaning += "." + "+".join(column.to)
    details = [column.notation, column.unit, column.clock]
    if column.century:
        details.append(f"from {column.century}")
    if column.zone == "UTC":
        details.append("in UTC")
    return f"{meaning} ({' '.join(filter(None, details))})" if any(details) else meaning
