"""Dates and durations in text, for a database that has no strptime: they are cut into fields.

Each function gives the cases of a CASE on `t`, the cell in lower case, and the stages that they use.
"""

import re
from string import ascii_lowercase, digits
from typing import TYPE_CHECKING, TypeAlias

from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column

if TYPE_CHECKING:
    from gelog.model.sql.portable import Portable

Reading: TypeAlias = tuple[str, list[dict[str, str]]]

PARTS = ("year", "month", "day", "hour", "minute", "second")
PART_OF = dict(zip("YymbBdHIMS", (0, 0, 1, 1, 1, 2, 3, 3, 4, 5)))  # by strptime's letter
ISO_SEPARATORS = ("-/", "-/", " ,t", ":", ":", "")  # after each field
MONTHS = "'   jan feb mar apr may jun jul aug sep oct nov dec'"  # each is at 4 times its number


def date(dialect: "Portable", column: Column) -> Reading:
    """In the column's own notation, or in ISO's."""
    tokens = [each for each in re.findall("%(.)([^%]*)", column.notation) if each[0] in PART_OF]
    order = [PART_OF[letter] for letter, _ in tokens] or [0, 1, 2]
    order += [part for part in (3, 4, 5) if part not in order]
    stages = _fields(dialect, tokens, packed=column.notation == "%Y%m%d")

    own = {part: f"f{place}" for place, part in enumerate(order)}
    if "%y" in column.notation:
        first = column.century or 1969  # as strptime has it
        whole = f"{first} + ({own[0]} + {-first % 100}) % 100"
        own[0] = f"CASE WHEN {own[0]} < 100 THEN {whole} ELSE {own[0]} END"
    iso = dialect.matches("rest0", "[0-9][0-9][0-9][0-9][-/]*")
    values = [f"CASE WHEN {iso} THEN f{part} ELSE {own.get(part, 'NULL')} END" for part in range(6)]
    if 2 not in order:
        values[2] = f"coalesce({values[2]}, 1)"
    values[3:] = [f"coalesce({each}, 0)" for each in values[3:]]
    stages.append({f"the_{name}": value for name, value in zip(PARTS, values)})

    squeezed = "(replace(replace(t, '.', ''), ' ', '') || ' ')"
    half = " ".join(
        f"WHEN {dialect.matches(squeezed, pattern)} THEN the_hour % 12 + {hours}"
        for pattern, hours in (("*[0-9]am[^e]*", 0), ("*[0-9]pm*", 12))  # but not America/Lima
    )
    parts = [f"the_{name}" for name in PARTS]
    parts[3] = f"CASE {half} ELSE the_hour END"
    valid = "the_year BETWEEN 1000 AND 9999 AND the_month BETWEEN 1 AND 12"
    valid += " AND the_day BETWEEN 1 AND 31 AND the_hour < 24"
    if column.zone == "UTC":
        stages += _offset(dialect)
        number = dialect.in_utc(parts, "ahead")
        valid += " AND ahead IS NOT NULL"
    else:
        number = f"CAST({parts[0]} AS BIGINT)"
        for part in parts[1:]:
            number = f"({number} * 100 + {part})"
    return f"WHEN {valid} THEN {number}{'' if column.timed else ' / 1000000'}", stages


def _fields(
    dialect: "Portable", tokens: list[tuple[str, str]], packed: bool
) -> list[dict[str, str]]:
    """The numbers f0 to f5, each from the start of rest0 to rest5."""
    start = "t"
    if packed:
        dashed = "substr(t, 1, 4) || '-' || substr(t, 5, 2) || '-' || substr(t, 7)"
        start = f"CASE WHEN {dialect.matches('t', '[0-9]' * 8 + '*')} THEN {dashed} ELSE t END"
    stages = [{"rest0": start}]
    for place, separators in enumerate(ISO_SEPARATORS):
        letter, after = tokens[place] if place < len(tokens) else ("", "")
        rest, skipped = f"rest{place}", digits
        value = dialect.leading_integer(rest)
        if letter in ("b", "B"):
            name = f"' ' || substr({rest}, 1, 3)"
            value = f"coalesce({value}, ({dialect.position(name, MONTHS)} + 1) / 4)"
            skipped += ascii_lowercase
        following = f"ltrim(ltrim({rest}, '{skipped}'), {literal(separators + after.lower())})"
        stages.append({f"f{place}": value, f"rest{place + 1}": following})
    return stages


def _offset(dialect: "Portable") -> list[dict[str, str]]:
    """`ahead` is the minutes by which the time's zone is ahead of UTC, or NULL if it names none."""
    hours, minutes = (dialect.leading_integer(f"substr(tail, {place}, 2)") for place in (2, 4))
    size = f"({hours} * 60 + coalesce({minutes}, 0))"
    named = "t LIKE '%z' OR t LIKE '%utc' OR t LIKE '%gmt'"
    return [
        {"tail": f"replace(ltrim(rest3, '{digits}:., {ascii_lowercase}'), ':', '')"},
        {
            "ahead": f"CASE WHEN tail LIKE '+%' THEN {size} WHEN tail LIKE '-%' THEN -{size} "
            f"WHEN {named} THEN 0 END"
        },
    ]


def duration(dialect: "Portable", _: Column) -> Reading:
    """In seconds, from days and a clock such as `26:30:00`. Months and years are refused."""
    end = dialect.position("' day'", "t")
    signed = f"CASE WHEN t LIKE '-%' THEN -1 ELSE 1 END * {dialect.leading_integer('unsigned')}"
    stages = [
        {"unsigned": "ltrim(t, '-')", "cut": end},
        {
            "days": f"CASE WHEN cut > 0 THEN {signed} ELSE 0 END",
            "clock": "CASE WHEN cut > 0 THEN ltrim(substr(t, cut + 4), 's, +') ELSE t END",
        },
        {"full_clock": "CASE WHEN clock = '' THEN '0:00:00' ELSE ltrim(clock, '-+') END"},
        {"past": f"ltrim(full_clock, '{digits}')"},
    ]
    hours, minutes = map(dialect.leading_integer, ("full_clock", "substr(past, 2)"))
    seconds = "CAST(substr(past, 5) AS DOUBLE PRECISION)"
    micro = f"({hours} * 60.0 + {minutes}) * 6e7 + floor({seconds} * 1e6 + 0.5)"
    total = f"(days * 864e8 + CASE WHEN clock LIKE '-%' THEN -1 ELSE 1 END * ({micro})) / 1e6"
    valid = [
        dialect.matches("past", ":[0-5][0-9]:[0-5][0-9]*"),
        dialect.is_number("substr(past, 5)"),
        f"days + {hours} IS NOT NULL AND t NOT LIKE '%mon%' AND t NOT LIKE '%year%'",
    ]
    return f"WHEN {' AND '.join(valid)} THEN {total}", stages
