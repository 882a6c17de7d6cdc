"""Names and values of tables as their user knows them: no Prolog quotes, and dates as dates."""

import json
import re

from gelog.logic.terms import Constant, unquote
from gelog.task.tables import cells
from gelog.task.tables.schema import Column


def name_text(name: str) -> str:
    """On one line, and without characters that a terminal would act on."""
    return " ".join("".join(each if each.isprintable() else " " for each in name).split())


def category_text(value: str) -> str:
    """In quotes, unless it is one word or number."""
    if re.fullmatch(r"[\w.+-]+", value):
        return value
    printable = all(each.isprintable() for each in value)
    return json.dumps(value, ensure_ascii=not printable)


def value_text(constant: Constant, column: Column | None) -> str:
    """A constant of a rule, or a cell as Prolog has it."""
    if column and column.kind == "date" and constant.isdecimal():
        digits = constant.zfill(14 if column.timed else 8)
        day = f"{digits[:4]}-{digits[4:6]}-{digits[6:8]}"
        return f"{day} {digits[8:10]}:{digits[10:12]}:{digits[12:]}" if column.timed else day
    if column and column.kind == "number" and column.unit:
        unit = "seconds" if column.notation == cells.DURATION else name_text(column.unit)
        return f"{constant}%" if unit == "%" else f"{constant} {unit}"
    return category_text(unquote(constant))
