"""SQL that turns a cell, however it is written, into a value. NULL is unknown.

Each expression takes text as well as the type that DuckDB would have guessed for it.
"""

import re

from gelog.task.tables.database import clock_text, literal
from gelog.task.tables.schema import Column

POINT, COMMA = "1,234.5", "1.234,5"  # a number's notation; without one it is plain
CODES, WHOLE = "codes", "whole"  # a category's, unless it is a pair such as `yes/no`
DURATION = "duration"  # either's; as a number it is in seconds
ISO = ""  # a date's, unless it is a format for strptime
TRUE, FALSE = ("true", "t", "yes", "y"), ("false", "f", "no", "n")
# A duration as DuckDB, pandas, Python and spreadsheets write it.
SPAN = r"(-?\d+ (year|month|day)s?,? ?)*([-+]?\d+:[0-5]\d:[0-5]\d(\.\d+)?)?"

_TRUTHS = (*TRUE, "1", "1.0"), (*FALSE, "0", "0.0")  # as new rows may spell such a pair
_UNKNOWN = ("", "?", "N/A", "n/a", "#N/A", "NULL", "NaN", "<NA>")
_NO_NUMBER = (
    r"(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?"
)
_EXACT = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE")
_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?([ T].*)?"


def text(cell: str) -> str:
    return f"nfc_normalize(trim({cell}::VARCHAR))"


def value(column: Column, cell: str, sql_type: str = "") -> str:
    """A cell's value. One that should be a number or a date, and is neither, raises an error."""
    if column.kind not in ("number", "date"):
        return _category(column, cell) if column.kind in ("category", "target") else key(cell)
    complaint = literal(f"{column.name} holds a cell that is not a {column.kind}")
    found = parsed(column, cell, sql_type)
    if column.kind == "number":
        found = f"nullif({found}, 'NaN'::DOUBLE)"
    return f"coalesce({found}, CASE WHEN NOT {blank(cell)} THEN error({complaint}) END)"


def blank(cell: str) -> str:
    """Whether a cell among numbers or dates says that there is none."""
    return f"regexp_full_match(trim({cell}::VARCHAR), {literal(_NO_NUMBER)})"


def parsed(column: Column, cell: str, sql_type: str = "") -> str:
    """The number or date in a cell, or NULL if the column's notation cannot read it."""
    if column.kind == "date":
        shape = "%Y%m%d%H%M%S" if column.timed else "%Y%m%d"
        found = f"{cell}::TIMESTAMP" if sql_type == "DATE" else moment(column.notation, cell)
        return f"strftime({found}, '{shape}')::BIGINT"
    if column.notation == DURATION:
        return f"epoch_us({_interval(cell)}) / 1e6"
    found = _number(column, cell, sql_type)
    if column.unit == "%":  # a bare 0.45 is how spreadsheets store 45%
        return f"CASE WHEN '%' IN {cell}::VARCHAR OR ceil(abs({found})) <> 1 THEN {found} END"
    return found


def _interval(cell: str) -> str:
    spelt = f"regexp_extract(trim({cell}::VARCHAR), '^{SPAN}$')"
    return f"TRY_CAST(translate({spelt}, ',+', '') AS INTERVAL)"


def _number(column: Column, cell: str, sql_type: str) -> str:
    if _EXACT.fullmatch(sql_type):
        return f"{cell}::DOUBLE"
    if not column.notation or sql_type not in ("", "VARCHAR"):
        return f"TRY_CAST({cell}::VARCHAR AS DOUBLE)"
    group, mark = column.notation[1], column.notation[5]
    bare = f"replace({cell}::VARCHAR, {literal(column.unit)}, '')" if column.unit else cell
    signed = (
        rf"regexp_replace(trim(translate({bare}::VARCHAR, '−–' || chr(160) || chr(8239), '--  ')), "
        r"'^\( *(.*)\)$|^(.*\d) *-$', '-\1\2')"
    )
    digits = rf"([1-9]\d{{0,2}}([{group} '’]\d{{3}})+|\d*)([{mark}]\d*)?([eE][-+]?\d+)?"
    matched = f"regexp_extract({signed}, {literal(f'^[-+]? *({digits}|[iI]nf(inity)?)$')})"
    return f"""TRY_CAST(translate({matched}, {literal(f"{mark}{group} '’")}, '.') AS DOUBLE)"""


def moment(notation: str, cell: str) -> str:
    """A timestamp, with the time of day as it is written, whatever the zone."""
    iso = (
        f"TRY_CAST(CASE WHEN {cell}::VARCHAR LIKE '____-__-__' THEN {cell}::VARCHAR "
        f"ELSE regexp_extract({text(cell)}, '^{_ISO}$') END AS TIMESTAMP)"
    )
    if notation == ISO:
        return iso
    times = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
    shapes = [notation + time for time in times[: 1 if "%M" in notation else None]]
    found = f"try_strptime({text(cell)}, [{', '.join(map(literal, shapes))}])::TIMESTAMP"
    # %Y would read the 24 of 1/2/24 as a year of the first century.
    return f"coalesce(CASE WHEN year({found}) > 999 THEN {found} END, {iso})"


def key(cell: str) -> str:
    """Tools write the 7 of a column with gaps as 7.0."""
    return rf"regexp_replace({_known(cell, _UNKNOWN)}, '^(-?\d+)\.0+$', '\1')"


def _category(column: Column, cell: str) -> str:
    if column.notation == WHOLE:
        return f"nullif({key(cell)}, 'NA')"
    known = _known(cell, _UNKNOWN if column.notation == CODES else (*_UNKNOWN, "NA"))
    if column.notation == DURATION:
        return f"coalesce({clock_text(_interval(cell))}, {known})"
    cases = [f"WHEN {text(cell)} = {literal(a)} THEN {literal(b)}" for a, b in column.slips.items()]
    cases += [
        f"WHEN lower(trim({cell}::VARCHAR)) IN {spellings} THEN {literal(word)}"
        for spellings, word in zip(_TRUTHS, column.notation.split("/"))
        if "/" in column.notation
    ]
    return f"CASE {' '.join(cases)} ELSE {known} END" if cases else known


def _known(cell: str, unknown: tuple[str, ...]) -> str:
    return f"CASE WHEN trim({cell}::VARCHAR) NOT IN {unknown} THEN {text(cell)} END"
