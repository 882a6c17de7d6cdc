"""A row of units under the header and a row of totals at the end, which are no examples."""

import re

from gelog.task.tables import cells
from gelog.task.tables.database import Database, literal
from gelog.task.tables.kinds import FEW
from gelog.task.tables.names import find
from gelog.task.tables.raw import Raw

TOTAL = re.compile(r"(?i)(grand )?(totals?|sum)\b")
NUMBER = r"(^| )[-+]?\d"


def margins(database: Database, raw: Raw, target: str) -> list[int]:
    """Their rowids. Without the target's column, units may be a row's mistakes.

    Such a row has no class. Where the target is a number, it may have its unit or its sum.
    """
    unlabelled = "true"
    if name := find(target, raw.names):
        label = raw.cell(name)
        worded = f"lower(trim({label}::VARCHAR)) IN ('none', 'missing', 'unknown')"
        unlabelled = f"({cells.blank(label)} AND NOT {worded}) IS NOT FALSE"
    ((end,),) = database.rows(f"SELECT coalesce(max(rowid), 0) FROM {raw.relation}")
    rows = database.rows(
        f"SELECT rowid, {unlabelled}, COLUMNS(*)::VARCHAR FROM {raw.relation} "
        f"WHERE rowid IN (0, 1, {end}) ORDER BY rowid"
    )
    texts, found = [" ".join(filter(None, row[2:])) for row in rows], []
    digits = [bool(re.search(NUMBER, text)) for text in texts[:2]]
    if name and digits == [False, True]:
        number, empty, *_ = rows[0]
        if empty or _is_only_word(database, raw, name, number):
            found.append(number)
    if rows and TOTAL.match(texts[-1]):
        number, empty, *written = rows[-1]
        if empty or (name and _sums_up(database, raw, name, written)):
            found.append(number)
    return found


def _is_only_word(database: Database, raw: Raw, name: str, row: int) -> bool:
    """Whether this row has the one cell with no digit, in a column of many numbers."""
    cell = f"{raw.cell(name)}::VARCHAR"
    ((words, different),) = database.rows(
        f"SELECT list(rowid) FILTER (NOT regexp_matches({cell}, '\\d')), count(DISTINCT {cell}) "
        f"FROM {raw.relation} WHERE NOT {cells.blank(cell)}"
    )
    return bool(words == [row] and different > FEW)


def _sums_up(database: Database, raw: Raw, target: str, written: list[str | None]) -> bool:
    """Whether a row with a target begins with just the word, which no other row has there."""
    place, first = next((place, cell) for place, cell in enumerate(written) if cell)
    if not TOTAL.fullmatch(first.strip(" :")):
        return False
    if not re.search(r"\d", written[raw.places[target]] or ""):
        return False
    cell = raw.cell(raw.names[place])
    query = f"SELECT count(*) FROM {raw.relation} WHERE {cell}::VARCHAR = {literal(first)}"
    return bool(database.rows(query) == [(1,)])


def drop_margins(database: Database, raw: Raw, target: str) -> list[str]:
    """Returns a note for each row."""
    found = margins(database, raw, target)
    for number in found:
        database.run(f"DELETE FROM {raw.relation} WHERE rowid = {number}")
    return [
        f"Row {number + 1:,} of {raw.name} holds {'totals' if number else 'units'}, so it is no example."
        for number in found
    ]
