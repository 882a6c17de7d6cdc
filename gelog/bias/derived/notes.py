"""What the user is told of aggregates that were left out."""

from collections.abc import Iterator, Sequence

from gelog.bias.derived.aggregates import MAX_USUAL, LeftOut
from gelog.bias.derived.related import MAX_ROWS_PER_EXAMPLE
from gelog.finding import Finding, Kind
from gelog.task.tables.histories.paths import cells_of, paths
from gelog.task.tables.locating import listed
from gelog.task.tables.schema import Schema


def bound_notes(left_out: LeftOut, too_wide: Sequence[str]) -> Iterator[Finding]:
    if too_wide:
        yield Finding(
            f"No rule counts or sums the rows of {_named(too_wide)}: the examples share them, and "
            f"each has over {MAX_ROWS_PER_EXAMPLE:,} on average. To use them, add their totals as "
            "columns of the table that they link to."
        )
    if left_out.unsummed:
        yield Finding(
            f"No rule takes the sum or the mean of {_named(left_out.unsummed)}, whose numbers are "
            "too large to add exactly. Give them in a larger unit, and empty any infinite cell."
        )
    if left_out.unfinished:
        yield Finding(
            f"For {_named(left_out.unfinished)}, there are too many rows to try every aggregate of "
            "some of them, such as a sum for one category. Those of all the rows were tried.",
            serious=False,
        )
    if left_out.weaker:
        yield Finding(
            f"Only the {MAX_USUAL} aggregates that say most about the target were searched, and "
            f"{left_out.weaker:,} others were not. To make room, ignore columns in task.columns.",
            serious=False,
        )


def closed_notes(schema: Schema, aggregates: bool) -> Iterator[Finding]:
    """The columns that nothing reads, where histories are too long for rules to see single rows."""
    read = {each.name for each in schema.open_predicates()}
    for path in (None, *paths(schema)) if aggregates and schema.main.dated else ():
        read |= {own.predicate for _, own in cells_of(schema, path) if own.kind != "text"}
    unread = [
        f"{table.name}.{column.name}"
        for table in schema.tables
        for column in table.spoken
        if not column.link and column.predicate not in read and column.name != table.dated
    ]
    if unread:
        why = "no aggregate reads words, or cells that are so many links away"
        yield Finding(
            f"No rule uses {listed(unread)}. The histories are too long for rules to look at single "
            f"rows, and {why if aggregates else 'language.aggregates is false'}."
        )


def _named(names: Sequence[str]) -> str:
    return listed(list(dict.fromkeys(names)))


def with_unseen_as_one(findings: list[Finding], schema: Schema) -> list[Finding]:
    """Under task.as_of a column may have no facts at all, since its rows always come later."""
    columns = schema.predicates()
    unseen = [f for f in findings if f.kind is Kind.ALWAYS_FAILS and f.predicate in columns]
    if not (unseen and schema.main.dated):
        return findings
    located = (columns[each.predicate] for each in unseen if each.predicate)
    names = _named([f"{table.name}.{column.name}" for table, column in located])
    note = Finding(f"No example sees a value of {names} by its cutoff, so no rule uses that.")
    return [*(each for each in findings if each not in unseen), note]
