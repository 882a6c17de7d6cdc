"""SQL that reads a cell as a timestamp, the same in every session's zone and every DuckDB."""

from collections.abc import Sequence

from msgspec.structs import replace

from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column

ISO = ""  # a date's notation, unless it is a format for strptime
ZONED = "TIMESTAMP WITH TIME ZONE"
OFFSET = r"(?i).*:\d\d([.,]\d+)? ?([AP]M)? ?(Z|UTC|GMT|(UTC|GMT)?[-+]\d\d(:?\d\d)?)"
# No other order of day and month is written in these ways.
UNAMBIGUOUS = (
    *("%d.%m.%Y", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)

_ISO_DAYS = ("%Y-%m-%d", "%Y/%m/%d")
_TIMES = (" %H:%M", " %H:%M:%S", " %I:%M%p", " %I:%M:%S%p")
# The end of a cell. Its groups are the time, the two letters of AM or PM, and the zone's offset.
_CLOCK = (
    r"(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?"
    r"(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$"
)


def moment(column: Column, cell: str, sql_type: str = "") -> str:
    """The timestamp in a cell that is in the column's own notation or in ISO's, or else NULL."""
    if column.zone == "UTC" and sql_type == ZONED:
        return _in_utc(cell)
    if column.zone != "UTC" and sql_type in ("DATE", "TIMESTAMP"):
        return f"{cell}::TIMESTAMP"
    found = _read(column, cell, _ISO_DAYS)
    if column.zone != "UTC":  # a cast is much quicker, but would pass over PM
        plain = rf"regexp_full_match({cell}::VARCHAR, '\d{{4}}-\d\d-\d\d([ T][\d:.]+)?')"
        found = f"CASE WHEN {plain} THEN TRY_CAST({cell}::VARCHAR AS TIMESTAMP) ELSE {found} END"
    if column.notation != ISO:
        found = f"coalesce({_in_century(column, _read(column, cell, [column.notation]))}, {found})"
    if column.zone == "local" and sql_type in ("", ZONED):  # an instant has lost its local time
        return f"CASE WHEN typeof({cell}) <> '{ZONED}' THEN {found} END"
    return found


def stray_moment(column: Column, cell: str) -> str:
    """The timestamp in a cell that the column's notation cannot read, if it has one meaning."""
    own = [column.notation, swapped(column).notation] if column.notation else []
    whole_years = [each.replace("%y", "%Y") for each in own]
    found = [
        _read(column, cell, [*whole_years, UNAMBIGUOUS[0]]),
        _read(column, cell, UNAMBIGUOUS[1:], times=()),
    ]
    if "%y" in column.notation:
        found.append(_in_century(column, _read(column, cell, own[1:])))
    return f"coalesce({', '.join(found)})"


def swapped(column: Column) -> Column:
    """The column as it would be read if its day and month changed places."""
    notation = column.notation
    if notation.startswith(("%d", "%m")) and "%d" in notation and "%m" in notation:
        notation = "%m".join(part.replace("%m", "%d") for part in notation.split("%d"))
    return replace(column, notation=notation)


def _read(column: Column, cell: str, days: Sequence[str], times: Sequence[str] = _TIMES) -> str:
    text = f"trim({cell}::VARCHAR)"
    if "%H" in days[0] or "%I" in days[0]:  # the user's own format, with its time
        formats = list(days)
    elif column.zone == "UTC":
        text = f"regexp_replace({text}, '(?i)(Z|UTC|GMT)$', '+00')"
        text = rf"regexp_replace({text}, '{_CLOCK}', ' \1\2\3\4')"
        formats = [f"{day}{time}%z" for day in days for time in times or _TIMES[:1]]
    else:
        text = rf"regexp_replace({text}, '{_CLOCK}', ' \1\2\3')"
        formats = [day + time for day in days for time in ("", *times)]
    found = f"try_strptime({text}, [{', '.join(map(literal, formats))}])"
    if "%z" in formats[0].lower():
        found = _in_utc(found)
    # %Y would read the 24 of 1/2/24 as a year of the first century.
    return f"nullif(greatest({found}, TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01')"


def _in_utc(instant: str) -> str:
    return f"make_timestamp(epoch_us({instant}))"


def _in_century(column: Column, found: str) -> str:
    if not column.century:
        return found
    centuries = f"floor(({column.century + 99} - year({found})) / 100)::INTEGER"
    return f"{found} + to_years(100 * {centuries})"
