"""A table's cells as they are typed, and whether its target is a text to compute from them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.kinds import AMOUNT
from gelog.task.tables.raw import Raw

FIRST_ROWS = 1000  # with a target, that are looked at
COMPARED_ROWS = 30
NEARLY_ALL = 0.8
FEWEST_UNLIKE = 3  # targets that resemble no other cell; two may as well be classes
STRETCH = 3  # letters that two cells share if they resemble each other
_PLAIN_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+)?([eE][-+]?\d+)?")


class TypedRow(NamedTuple):
    """Some cells of a row. An empty one is the empty text."""

    number: int  # from 1
    cells: tuple[str, ...]


def typed_rows(
    database: Database, raw: Raw, names: Sequence[str], where: str = "true", limit: int = 1 << 62
) -> list[TypedRow]:
    fields = "".join(f", coalesce({_typed(raw, name)}, '')" for name in names)
    query = f"SELECT rowid + 1{fields} FROM {raw.relation} WHERE {where} ORDER BY 1 LIMIT {limit}"
    return [TypedRow(row[0], row[1:]) for row in database.rows(query)]


def is_filled(raw: Raw, *names: str) -> str:
    """SQL for whether a row has more than spaces in any of these columns."""
    return " OR ".join(rf"regexp_matches({_typed(raw, name)}, '[^\s\pZ]')" for name in names)


def is_computed(database: Database, raw: Raw, target: str) -> bool:
    """Whether the target hardly repeats, and is no amount. Numbers must be copied from a column."""
    filled = is_filled(raw, target)
    outputs = [row.cells[0] for row in typed_rows(database, raw, [target], filled, FIRST_ROWS)]
    different, others = len(set(outputs)), [name for name in raw.names if name != target]
    if 2 * different <= len(outputs) or not others or target in raw.categories:
        return False
    numeric = 2 * sum(map(_is_number, outputs)) > len(outputs)
    if not numeric and different >= max(NEARLY_ALL * len(outputs), FEWEST_UNLIKE):
        return True
    rows = typed_rows(database, raw, others, filled, COMPARED_ROWS)
    alike = _has_the_digits if numeric else _resembles
    columns = zip(*(row.cells for row in rows))
    return any(sum(map(alike, own, outputs)) > NEARLY_ALL * len(rows) for own in columns)


def _typed(raw: Raw, name: str) -> str:
    """A typed column is written as a spreadsheet shows it. Spaces that align a file are left out."""
    text, kind = f"{raw.cell(name)}::VARCHAR", raw.type(name)
    if kind in ("DOUBLE", "FLOAT"):
        return rf"nullif(regexp_replace({text}, '\.0$', ''), 'nan')"
    if kind.startswith("TIMESTAMP"):
        return f"regexp_replace({text}, ' 00:00:00$', '')"
    return f"trim({text})" if raw.aligned else text


def _is_number(text: str) -> bool:
    """One with leading zeros is a code."""
    text = text.strip()
    if re.fullmatch(r"0\d+", text):
        return False
    return any(re.fullmatch(each, text) for each in (AMOUNT, _PLAIN_NUMBER, cells.SPAN))


def _has_the_digits(cell: str, output: str) -> bool:
    """Whether the output is another spelling of the cell, or of a part. Two plain numbers are not."""
    if cell == output or all(_PLAIN_NUMBER.fullmatch(each.strip()) for each in (cell, output)):
        return False
    unfilled = re.sub(r"(\.\d*?)0{1,2}(?!\d|[.,]\d)", r"\1", output)  # as in 12.50
    for skipped in (r"\D", r"\D|(?<!\d)0+(?=\d)"):  # the second also skips each group's padding
        own, wanted = (re.sub(skipped, "", each) for each in (cell, unfilled))
        if wanted and wanted in own:
            return True
    return False


def _resembles(cell: str, output: str) -> bool:
    own, wanted = cell.casefold(), output.casefold()
    starts = range(max(len(wanted) - STRETCH, 0) + 1)
    return cell != output and any(wanted[n : n + STRETCH] in own for n in starts)
