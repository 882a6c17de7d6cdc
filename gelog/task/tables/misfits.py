"""Cells that are not the number or date that they should be."""

import re

from gelog.task.tables import cells, moments
from gelog.task.tables.database import Database
from gelog.task.tables.kinds import AMOUNT, DATED, SERIAL, unit_of
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column


def misfit(
    database: Database, raw: Raw, name: str, column: Column, strays: bool = False
) -> tuple[int, str] | None:
    """The number and text of the first cell that is not the number or date that it should be."""
    cell = raw.cell(name)
    found = database.rows(
        f"SELECT rowid + 1, {cell}::VARCHAR FROM {raw.relation} WHERE NOT {cells.blank(cell)} "
        f"AND {cells.parsed(column, cell, raw.type(name), strays)} IS NULL ORDER BY rowid LIMIT 1"
    )
    return found[0] if found else None


def complaint(column: Column, name: str, text: str) -> str:
    """Why a cell does not fit its column, and what to do."""
    bare = re.fullmatch(r"[-+]?[\d.,]+", text := text.strip())
    if column.kind == "date" and SERIAL.fullmatch(text):
        return (
            "a spreadsheet's serial number and not a date. Format the cells as dates, or write "
            "them as 2024-12-31."
        )
    zoned = re.fullmatch(moments.OFFSET, text)
    if column.zone == "local" and zoned:
        return (
            "an instant, but the times in training had no zone. Give local times without one, or "
            "learn from times with one."
        )
    if column.zone == "UTC" and not zoned and DATED.fullmatch(text):
        return "which has no time zone, as the others have. Write it like 2024-12-31 23:30+01:00."
    if column.kind == "date" and DATED.fullmatch(text):
        return f"which is not a date like {column.notation or '%Y-%m-%d'}. Write it as 2024-12-31."
    if not column.notation and re.fullmatch(r"[-+]?\d+,\d{3}", text):
        return "whose comma may mark thousands or decimals. Write it like 1234.5."
    if column.kind == "number" and DATED.fullmatch(text) and not AMOUNT.fullmatch(text):
        return (
            "a date where numbers are expected. If those are a spreadsheet's serial numbers, "
            "format them as dates and learn from that. Otherwise correct the cell."
        )
    if column.notation == cells.DURATION and bare:
        return "a bare number where durations are expected. Write it like 26:30:00 or 2 days."
    if column.unit == "%" and bare:
        return "which may be a fraction or a percentage. Write it with %, as the others are."
    amount = AMOUNT.fullmatch(text) if column.kind == "number" else None
    if amount and (unit := unit_of(amount)) not in ("", column.unit):
        expected = f"are in {column.unit.removeprefix('in ')}" if column.unit else "have no unit"
        return (
            f"which is not a number like the others: it has {unit}, and they {expected}. "
            "Write it as they are."
        )
    return (
        f"which is not a {column.kind} like the others. Correct or empty the cell, or learn with "
        f"--set 'task.columns.{name}=category'."
    )
