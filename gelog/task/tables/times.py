"""Times under task.as_of. However a cell writes one, it becomes a whole number of ticks.

A tick is a microsecond since 1970, or a millionth of a numbered week or cycle. A cell that names
a whole day, month or year stands for the last tick of it.
"""

from gelog.task.tables import cells
from gelog.task.tables.moments import moment, stray_moment
from gelog.task.tables.schema import Column

SECOND = 10**6
DAY = 86_400 * SECOND
COUNT = "numbered time"  # the clock of numbers that are no dates, such as cycles
TICKS = {  # in each unit of a number
    COUNT: "1e6",
    "epoch seconds": "1e6",
    "epoch milliseconds": "1e3",
    "epoch microseconds": "1e0",
    "epoch nanoseconds": "1e-3",
}
DIGITS = {  # dates that are written as one number, with their formats
    "YYYY": "%Y",
    "YYYYMM": "%Y%m",
    "YYYYMMDD": "%Y%m%d",
    "YYYYMMDDhhmmss": "%Y%m%d%H%M%S",
}
FARTHEST = "4e18"  # two such times still have a difference that fits 64 bits


def ticks(column: Column, cell: str, sql_type: str = "", strays: bool = True) -> str:
    """DuckDB's SQL for the time in a cell. A number that is no date, such as 0, is unknown."""
    if column.kind == "date":
        found = moment(column, cell, sql_type)
        if strays:
            found = f"coalesce({found}, {stray_moment(column, cell)})"
        return _of_moment(found, column.notation, f"{cell}::VARCHAR")
    number = cells.value(column, cell, sql_type, strays)
    if column.clock in TICKS:
        return of_number(column, number)
    digits = f"TRY_CAST({number} AS BIGINT)::VARCHAR"
    whole = f"CASE WHEN length({digits}) = {len(column.clock)} THEN {digits} END"
    return _of_moment(
        f"try_strptime({whole}, '{DIGITS[column.clock]}')", DIGITS[column.clock], "''"
    )


def of_number(column: Column, number: str) -> str:
    """Standard SQL for a number of seconds, cycles or the like."""
    scaled = f"CAST({number} AS DOUBLE PRECISION) * {TICKS[column.clock]}"
    bound = float(FARTHEST) / float(TICKS[column.clock])
    return f"CASE WHEN abs({number}) < {bound:g} THEN CAST(floor({scaled} + 0.5) AS BIGINT) END"


def _of_moment(found: str, notation: str, text: str) -> str:
    fraction = rf"rpad(regexp_extract({text}, ':\d\d[.,](\d{{1,6}})', 1), 6, '0')::BIGINT"
    exact = f"epoch_us(date_trunc('second', {found})) + {fraction}"
    if "%H" in notation or "%I" in notation:
        return exact
    whole_day = f"epoch_us({found}) + {DAY - 1}"
    if notation and not any(day in notation for day in ("%d", "%-d", "%j", "%x")):
        period = "YEAR" if notation in ("%Y", "%y") else "MONTH"
        whole_day = f"epoch_us({found} + INTERVAL 1 {period}) - 1"
    return f"CASE WHEN contains({text}, ':') THEN {exact} ELSE {whole_day} END"
