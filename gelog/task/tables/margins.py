"""A row of units under the header and a row of totals at the end, which are no examples."""

import re

from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.files import Raw
from gelog.task.tables.names import find


def margins(database: Database, raw: Raw, target: str) -> str:
    """SQL for whether a row is one. Without the target's column, units may be a row's mistakes."""
    unlabelled = "true"
    if name := find(target, raw.names):
        label = raw.cell(name)
        worded = f"lower(trim({label}::VARCHAR)) IN ('none', 'missing', 'unknown')"
        unlabelled = f"({cells.blank(label)} AND NOT {worded}) IS NOT FALSE"
    text = f"concat_ws(' ', {', '.join(map(raw.cell, raw.names))})"
    rows = f"SELECT rowid, {text}, {unlabelled} FROM {raw.relation}"
    top = database.rows(f"{rows} LIMIT 2")
    last = database.rows(f"{rows} WHERE rowid = (SELECT max(rowid) FROM {raw.relation})")
    digits = [bool(re.search(r"(^| )[-+]?\d", text)) for _, text, _ in top]
    units = top[:1] if name and digits == [False, True] else []
    totals = [row for row in last if re.match(r"(?i)(grand )?(totals?|sum)\b", row[1])]
    return " OR ".join(f"rowid = {n}" for n, _, empty in units + totals if empty) or "false"


def drop_margins(database: Database, raw: Raw, target: str) -> None:
    database.run(f"DELETE FROM {raw.relation} WHERE {margins(database, raw, target)}")
