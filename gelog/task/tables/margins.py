"""A row of units under the header and a row of totals at the end, which are no examples."""

import re

from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.names import find
from gelog.task.tables.raw import Raw


def margins(database: Database, raw: Raw, target: str) -> list[int]:
    """Their rowids. Without the target's column, units may be a row's mistakes."""
    unlabelled = "true"
    if name := find(target, raw.names):
        label = raw.cell(name)
        worded = f"lower(trim({label}::VARCHAR)) IN ('none', 'missing', 'unknown')"
        unlabelled = f"({cells.blank(label)} AND NOT {worded}) IS NOT FALSE"
    edges = f"rowid < 2 OR rowid = (SELECT max(rowid) FROM {raw.relation})"
    numbers = database.rows(
        f"SELECT rowid, {unlabelled} FROM {raw.relation} WHERE {edges} ORDER BY 1"
    )
    if not any(empty for _, empty in numbers):
        return []
    written = database.rows(
        f"SELECT COLUMNS(*)::VARCHAR FROM {raw.relation} WHERE {edges} ORDER BY rowid"
    )
    rows = [(n, " ".join(filter(None, row)), empty) for (n, empty), row in zip(numbers, written)]
    top, last = rows[:2], rows[-1:]
    digits = [bool(re.search(r"(^| )[-+]?\d", text)) for _, text, _ in top]
    units = top[:1] if name and digits == [False, True] else []
    totals = [row for row in last if re.match(r"(?i)(grand )?(totals?|sum)\b", row[1])]
    return [n for n, _, empty in units + totals if empty]


def drop_margins(database: Database, raw: Raw, target: str) -> list[str]:
    """Returns a note for each row."""
    found = margins(database, raw, target)
    for number in found:
        database.run(f"DELETE FROM {raw.relation} WHERE rowid = {number}")
    return [
        f"Row {number + 1:,} of {raw.name} holds {'totals' if number else 'units'}, so it is no example."
        for number in found
    ]
