"""What the user is told of a reading: every merge, every doubtful guess, every column left out."""

from collections.abc import Iterator

from gelog.task.tables.keys import Stated, is_identifier
from gelog.task.tables.kinds import Sample
from gelog.task.tables.locating import listed
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column, Schema
from gelog.task.tables.spellings import twins

AS_ASKED = "as asked"


def column_notes(raw: Raw, column: Column, sample: Sample, told: str) -> Iterator[str]:
    place, setting = f"In {column.name} of {raw.name}", f"task.columns.{column.name}"
    merged = dict(column.slips)
    if column.kind != "date" and "/" in column.notation:
        usual = {word.lower(): word for word in column.notation.split("/")}
        merged = {text: usual[text.lower()] for text in sample.texts if text not in column.seen}
    if merged:
        read = listed([f"{slip} is read as {word}" for slip, word in merged.items()])
        yield f"{place}, {read}. To keep them apart, add --set '{setting}=code'."
    if column.kind in ("category", "target") and told != "code" and (alike := twins(column.seen)):
        yield (
            f"{place}, {alike[0]} and {alike[1]} count as different values. If they are one, spell "
            "them alike."
        )
    if column.kind == "number" and not told and sample.padded:
        yield (
            f"{place}, digits padded with zeros are read as numbers. If they are codes, add "
            f"--set '{setting}=category'."
        )
    if column.kind == "category" and not told and (odd := sample.odd_cell()):
        yield f"{place}, {odd!r:.60} is no number, so the numbers there are read as categories."
    if column.century and " from " not in told:
        yield (
            f"{place}, years of two digits are read as {column.century} to {column.century + 99}. "
            f"For others, add --set '{setting}={column.notation} from YEAR'."
        )


def unused_notes(schema: Schema, raws: list[Raw], stated: Stated) -> Iterator[str]:
    unused = []
    for table, raw in zip(schema.tables, raws):
        prefix = f"{table.name}." if len(raws) > 1 else ""
        linking = {name for link in schema.incoming(table) for name in link.to}
        linking |= {name for column in table.columns for name in column.parts}
        unused += [
            f"{prefix}{column.name} ({column.why})"
            for column in table.columns
            if column.kind == "ignore" and column.why != AS_ASKED and column.name not in linking
        ]
        key = table.key
        known = not key or key in raw.keys or (raw.name, key) in stated
        linked = schema.incoming(table)
        if key and not (known or linked or is_identifier(key, table.name)):
            unused.append(f"{prefix}{key} (the key, as each row has its own)")
    if unused:
        yield (
            f"Not used in rules: {listed(unused)}. To use a column, name its kind, as in "
            "--set task.columns.NAME=number."
        )


def header_notes(raws: list[Raw]) -> list[str]:
    return [
        f"The header of {raw.name} is line {raw.header_line}. What is above it is not read."
        for raw in raws
        if raw.header_line
    ]
