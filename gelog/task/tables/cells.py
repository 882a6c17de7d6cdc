"""SQL that turns a cell, however it is written, into a value. NULL is unknown.

Each expression takes text as well as the type that DuckDB would have guessed for it.
"""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from gelog.task.tables.database import clock_text, literal
from gelog.task.tables.moments import moment, stray_moment
from gelog.task.tables.schema import Column
from gelog.task.tables.spellings import by_lower_case

POINT, COMMA = "1,234.5", "1.234,5"  # a number's notation; without one it is plain
CODES = "codes"  # a category's, unless it is a pair such as `yes/no`
WHOLE = "whole"  # either's; as a number it has more digits than a float holds
DURATION = "duration"  # either's; as a number it is in seconds
ANY_CASE, ANY_ZEROS = "any case", "any padding with zeros"  # a link's
TRUE, FALSE = ("true", "t", "yes", "y"), ("false", "f", "no", "n")
# A duration as DuckDB, pandas, Python and spreadsheets write it.
SPAN = r"(-?\d+ (year|month|day)s?,? ?)*([-+]?\d+:[0-5]\d:[0-5]\d(\.\d+)?)?"
NO_NUMBER = (
    r"(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?"
)

TRUTHS = (*TRUE, "1", "1.0"), (*FALSE, "0", "0.0")  # as new rows may spell such a pair
UNKNOWN = ("", "?", "N/A", "n/a", "#N/A", "NULL", "NaN", "<NA>")
_EXACT = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DOUBLE")
# Numbers that only one of the two notations can read. 2,500 is in neither.
_ONLY_COMMA = r"[-−]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+|\d{1,3}([. ]\d{3})+(,\d+)?)"
_ONLY_POINT = r"[-−]?(\d+|\d{1,3}(,\d{3}){2,}|\d{1,3}(,\d{3})*\.\d+|\d+\.\d+)"


def text(cell: str) -> str:
    return f"nfc_normalize(trim({cell}::VARCHAR))"


def value(column: Column, cell: str, sql_type: str = "", strays: bool = True) -> str:
    """A cell's value, which depends on no other cell.

    With `strays`, a number or date that is not in the column's notation is read if it has just one
    meaning. Any other cell that should be a number or a date raises an error.
    """
    if column.kind in ("category", "target"):
        return _category(column, cell)
    if column.kind == "text":
        return words(cell)
    if column.kind not in ("number", "date"):
        return key(cell)
    complaint = literal(f"{column.name} holds a cell that is not a {column.kind}")
    found = parsed(column, cell, sql_type, strays)
    if column.kind == "number" and column.notation != WHOLE:
        found = f"nullif({found}, 'NaN'::DOUBLE)"
    return f"coalesce({found}, CASE WHEN NOT {blank(cell)} THEN error({complaint}) END)"


def blank(cell: str) -> str:
    """Whether a cell among numbers or dates says that there is none."""
    return f"regexp_full_match(trim({cell}::VARCHAR), {literal(NO_NUMBER)})"


def words(cell: str) -> str:
    """A cell's words in lower case, each between spaces."""
    return rf"regexp_replace(' ' || lower({text(cell)}) || ' ', '[^\pL\pM\pN]+', ' ', 'g')"


def match(notation: str, keys: Sequence[str]) -> str:
    """The text by which a link finds its row, from its cells as keys. This is standard SQL."""
    forms = {"": "{}", ANY_CASE: "lower({})", ANY_ZEROS: "ltrim({}, '0')"}
    return " || '|~|' || ".join(forms[notation].format(each) for each in keys)


def one_of(texts: Iterable[str]) -> str:
    return f"({', '.join(map(literal, texts))})"


def parsed(column: Column, cell: str, sql_type: str = "", strays: bool = False) -> str:
    """The number or date in a cell, or NULL if the column's notation cannot read it."""
    if column.kind == "date":
        found = moment(column, cell, sql_type)
        if strays:
            found = f"coalesce({found}, {stray_moment(column, cell)})"
        return f"strftime({found}, '{'%Y%m%d%H%M%S' if column.timed else '%Y%m%d'}')::BIGINT"
    if column.notation == DURATION:
        return f"epoch_us({_interval(cell)}) / 1e6"
    if column.notation == WHOLE:
        digits = rf"regexp_extract(trim({cell}::VARCHAR), '^([-+]?\d+)(\.0*)?$', 1)"
        return f"TRY_CAST({digits} AS HUGEINT)"
    found = _number(column, cell, sql_type)
    if strays:
        found = f"coalesce({found}, {_stray_number(column, cell)})"
    if column.unit == "%":  # a bare 0.45 is how spreadsheets store 45%
        return f"CASE WHEN '%' IN {cell}::VARCHAR OR ceil(abs({found})) <> 1 THEN {found} END"
    return found


def _stray_number(column: Column, cell: str) -> str:
    if column.notation:
        other = COMMA if column.notation == POINT else POINT
        return _number(replace(column, notation=other), cell, "")
    comma, point = (
        f"regexp_extract(trim({cell}::VARCHAR), '^{each}$')" for each in (_ONLY_COMMA, _ONLY_POINT)
    )
    return (
        f"TRY_CAST(translate({point}, '−,', '-') AS DOUBLE), "
        f"TRY_CAST(translate({comma}, '−,. ', '-.') AS DOUBLE)"
    )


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


def key(cell: str) -> str:
    """Tools write the 7 of a column with gaps as 7.0."""
    return rf"regexp_replace({_known(cell, UNKNOWN)}, '^(-?\d+)\.0+$', '\1')"


def _category(column: Column, cell: str) -> str:
    if column.notation == WHOLE:
        return f"nullif({key(cell)}, 'NA')"
    known = _known(cell, unknown(column))
    if column.notation == DURATION:
        return f"coalesce({clock_text(_interval(cell))}, {known})"
    cases = [f"WHEN {text(cell)} = {literal(a)} THEN {literal(b)}" for a, b in column.slips.items()]
    if "/" in column.notation:
        for spelt, word in zip(TRUTHS, column.notation.split("/")):
            cases.append(f"WHEN lower(trim({cell}::VARCHAR)) IN {spelt} THEN {literal(word)}")
    elif usual := spellings(column):
        values = ", ".join(map(literal, usual.values()))
        place = f"list_position([{', '.join(map(literal, usual))}], lower({text(cell)}))"
        unseen = f"{known} NOT IN {one_of(column.seen)}"
        cases.append(f"WHEN {unseen} THEN coalesce([{values}][{place}], {text(cell)})")
    return f"CASE {' '.join(cases)} ELSE {known} END" if cases else known


def unknown(column: Column) -> tuple[str, ...]:
    """The texts that stand for an empty cell in a category."""
    return UNKNOWN if column.notation == CODES else (*UNKNOWN, "NA")


def spellings(column: Column) -> dict[str, str]:
    """By their lower case, the values of a category that new data may write in another case."""
    return by_lower_case(column.seen)


def _known(cell: str, unknown: tuple[str, ...]) -> str:
    """A list is searched in place, where DuckDB would plan a join for `IN (...)`."""
    return f"CASE WHEN trim({cell}::VARCHAR) NOT IN {list(unknown)} THEN {text(cell)} END"
