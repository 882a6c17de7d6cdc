"""The databases that a model is exported to."""

import sys
from collections.abc import Sequence

from gelog.model.sql import characters
from gelog.model.sql.dialects import DUCKDB
from gelog.model.sql.portable import Portable, constant
from gelog.model.sql.select import double
from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column

_TYPES = "Numbers and dates must be typed, or be text as in 1234.5 and 2024-01-31 23:59."


class SQLite(Portable):
    """From 3.38, with its mathematical functions."""

    name = "SQLite"
    file = "best.sqlite.sql"
    loading = (
        _TYPES,
        "It reads each table under its name. To load a CSV file in the sqlite3 shell:",
        "  .import --csv file.csv name",
    )
    greatest = "max"
    scan = " NOT INDEXED"

    def row_number(self) -> str:
        """A view has no rowid, and no order by which its rows could be told apart."""
        complaint = "'a view has no order of rows, so copy it into a table'"
        place = (
            f"CASE WHEN given._rowid_ IS NULL THEN {self.error(complaint)} ELSE given._rowid_ END"
        )
        return f"row_number() OVER (ORDER BY {place})"

    def constants(self, columns: Sequence[Column]) -> dict[str, str]:
        patterns = {f"uncomposed_{n}": each for n, each in enumerate(characters.uncomposed())}
        return super().constants(columns) | patterns

    def text(self, cell: str) -> str:
        return f"trim(CAST({cell} AS TEXT), {constant('spaces')})"

    def unsure(self, cell: str) -> str:
        """SQLite cannot compose accents, and it writes only 15 digits of a REAL."""
        places = range(len(characters.uncomposed()))
        uncomposed = " OR ".join(f"t GLOB {constant(f'uncomposed_{n}')}" for n in places)
        rounded = f"typeof({cell}) = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> {cell})"
        return f"t GLOB '*[^ -ÿ]*' AND ({uncomposed}) OR {rounded}"

    def moment_text(self, column: Column, cell: str) -> str:
        return self.text(cell)

    def matches(self, text: str, glob: str) -> str:
        return f"{text} GLOB {literal(glob)}"

    def has_word(self, text: str, word: str) -> str:
        """instr() is much quicker than GLOB, and rules most cells out."""
        gap = constant("gap")
        pattern = f"'*' || {gap} || {literal(word)} || {gap} || '*'"
        return f"instr({text}, {literal(word)}) AND {text} GLOB ({pattern})"

    def is_typed_number(self, cell: str) -> str:
        return f"typeof({cell}) IN ('integer', 'real')"

    def is_number(self, text: str) -> str:
        """Compared with a number, text becomes one only if all of it is."""
        return f"CAST({text} AS NUMERIC) = {text}"

    def as_double(self, cell: str) -> str:
        spelt = "replace(replace(lower(t), 'infinity', 'inf'), 'inf', '9e999')"
        return f"CAST(CASE WHEN {self.is_typed_number(cell)} THEN {cell} ELSE {spelt} END AS REAL)"

    def fits_whole(self, text: str) -> str:
        return f"abs(CAST({text} AS REAL)) < 9.2e18"

    def in_utc(self, moment: str, minutes: str) -> str:
        return f"CAST(strftime('%Y%m%d%H%M%S', {moment}, -{minutes} || ' minutes') AS INTEGER)"

    def seconds(self, moment: str) -> str:
        return f"unixepoch({moment})"

    def error(self, message: str) -> str:
        """The message is no JSON path, so SQLite quotes it in an error."""
        return f"json_extract('{{}}', ' ' || {message})"


class PostgreSQL(Portable):
    """From 13, with a database in UTF-8."""

    name = "PostgreSQL"
    file = "best.postgresql.sql"
    loading = (_TYPES, "It reads each table under its name, with capitals as they are.")
    keeps_order = False  # a short row may be put into a gap on an earlier page

    def text(self, cell: str) -> str:
        """Under the collation C, no result depends on the server's locale."""
        return f'normalize(btrim(CAST({cell} AS TEXT), {constant("spaces")})) COLLATE "C"'

    def unsure(self, cell: str) -> str:
        """Databases differ in when they write a float with an exponent."""
        return f"t LIKE '%e%' AND {self.is_typed_number(cell)}"

    def moment_text(self, column: Column, cell: str) -> str:
        """JSON writes dates in ISO's notation, whatever the session's DateStyle."""
        text = self.text(f"to_jsonb({cell}) #>> '{{}}'")
        if column.zone != "local":
            return text
        instant = f"pg_typeof({cell}) = CAST('timestamptz' AS regtype)"
        return f"CASE WHEN {instant} THEN 'an instant with no local time, ' ELSE '' END || {text}"

    def matches(self, text: str, glob: str) -> str:
        pattern = glob.translate({ord("."): "[.]", ord("*"): ".*", ord("?"): "."})
        return f"{text} ~ {literal(f'^{pattern}$')}"

    def has_word(self, text: str, word: str) -> str:
        gap = constant("gap")
        return (
            f"strpos({text}, {literal(word)}) > 0 AND {text} ~ ({gap} || {literal(word)} || {gap})"
        )

    def is_typed_number(self, cell: str) -> str:
        return f"jsonb_typeof(to_jsonb({cell})) = 'number'"

    def is_number(self, text: str) -> str:
        return f"{text} ~* '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{{1,4}})?$'"

    def as_double(self, cell: str) -> str:
        """A cast raises an error where others round to 0 or to infinity."""
        size, sign = "abs(CAST(t AS NUMERIC))", "sign(CAST(t AS NUMERIC))"
        return (
            "CASE WHEN t !~* '[0-9.]e' AND length(t) < 300 THEN CAST(t AS DOUBLE PRECISION) "
            f"WHEN {size} > {sys.float_info.max} THEN {sign} * {double('Infinity')} "
            f"WHEN {size} < 2.48e-324 THEN 0 ELSE CAST(t AS DOUBLE PRECISION) END"
        )

    def fits_whole(self, text: str) -> str:
        return f"length({text}) < 39"

    def in_utc(self, moment: str, minutes: str) -> str:
        instant = f"CAST({moment} AS TIMESTAMP) - {minutes} * INTERVAL '1 minute'"
        return f"CAST(to_char({instant}, 'YYYYMMDDHH24MISS') AS BIGINT)"

    def seconds(self, moment: str) -> str:
        return f"CAST(extract(epoch FROM CAST({moment} AS TIMESTAMP)) AS BIGINT)"

    def error(self, message: str) -> str:
        return f"CAST({message} AS INTEGER)"


SQLITE, POSTGRESQL = SQLite(), PostgreSQL()
DIALECTS = (DUCKDB, SQLITE, POSTGRESQL)
