"""The databases that a model is exported to."""

from collections.abc import Sequence

from gelog.model.sql.dialects import DUCKDB
from gelog.model.sql.portable import Portable
from gelog.task.tables.database import literal
from gelog.task.tables.schema import Column

# Neither database knows Unicode's classes in every locale. These ranges of code points are the
# spaces, punctuation and symbols in common use, and all other characters are parts of words.
BETWEEN_WORDS = (
    *((1, 47), (58, 64), (91, 96), (123, 169), (171, 177), (180, 180), (182, 184), (187, 187)),
    *((191, 191), (215, 215), (247, 247), (0x2000, 0x206F), (0x20A0, 0x20CF), (0x2190, 0x245F)),
    *((0x2500, 0x2775), (0x3000, 0x3004), (0x3008, 0x3020), (0x1F300, 0x1FAFF)),
)


class SQLite(Portable):
    """From 3.38, with its mathematical functions."""

    name = "SQLite"
    file = "best.sqlite.sql"
    loading = (
        "It reads each table under its name. To load a CSV file in the sqlite3 shell:",
        "  .import --csv file.csv name",
    )
    greatest = "max"

    def text(self, cell: str) -> str:
        return f"trim(CAST({cell} AS TEXT), char(32, 160, 8239))"

    def moment_text(self, column: Column, cell: str) -> str:
        return self.text(cell)

    def character(self, code: int) -> str:
        return f"char({code})"

    def matches(self, text: str, glob: str) -> str:
        return f"{text} GLOB {literal(glob)}"

    def position(self, part: str, text: str) -> str:
        return f"instr({text}, {part})"

    def leading_integer(self, text: str) -> str:
        return f"CASE WHEN {text} GLOB '[0-9]*' THEN CAST({text} AS INTEGER) END"

    def typed_number(self, cell: str, kind: str) -> str:
        return f"WHEN typeof({cell}) IN ('integer', 'real') THEN CAST({cell} AS {kind})"

    def is_number(self, text: str) -> str:
        """Compared with a number, text becomes one only if all of it is."""
        return f"CAST({text} AS NUMERIC) = {text}"

    def words(self, capitals: str, small: str) -> str:
        """With no regular expressions, it goes through the characters one by one."""
        each = "SELECT 1, substr(t, 1, 1) UNION ALL SELECT i + 1, substr(t, i + 1, 1) FROM each"
        gap = " OR ".join(f"unicode(c) BETWEEN {low} AND {high}" for low, high in BETWEEN_WORDS)
        place = f"instr({literal(capitals)}, c)"
        folded = f"WHEN {place} THEN substr({literal(small)}, {place}, 1) ELSE lower(c)"
        return (
            f"(WITH RECURSIVE each(i, c) AS ({each} WHERE i < length(t)) SELECT ' ' || "
            f"group_concat(CASE WHEN c = '' OR {gap} THEN ' ' {folded} END, '') || ' ' FROM each)"
        )

    def in_utc(self, parts: Sequence[str], offset: str) -> str:
        local = f"printf('%04d-%02d-%02d %02d:%02d:%02d', {', '.join(parts)})"
        return f"CAST(strftime('%Y%m%d%H%M%S', {local}, -{offset} || ' minutes') AS INTEGER)"

    def error(self, message: str) -> str:
        """The message is no JSON path, so SQLite quotes it in an error."""
        return f"json_extract('{{}}', ' ' || {message})"


class PostgreSQL(Portable):
    """From 13, with a database in UTF-8."""

    name = "PostgreSQL"
    file = "best.postgresql.sql"
    loading = (
        "It reads each table under its name, with capitals as they are. Columns may be text or typed.",
    )
    keeps_order = False  # a short row may be put into a gap on an earlier page

    def text(self, cell: str) -> str:
        return f"normalize(btrim(CAST({cell} AS TEXT), ' ' || chr(160) || chr(8239)))"

    def moment_text(self, column: Column, cell: str) -> str:
        """JSON writes dates in ISO's notation, whatever the session's DateStyle."""
        text = self.text(f"to_jsonb({cell}) #>> '{{}}'")
        if column.zone != "local":
            return text
        instant = f"pg_typeof({cell}) = CAST('timestamptz' AS regtype)"
        return f"CASE WHEN {instant} THEN 'an instant with no local time, ' ELSE '' END || {text}"

    def character(self, code: int) -> str:
        return f"chr({code})"

    def matches(self, text: str, glob: str) -> str:
        pattern = glob.translate({ord("."): "[.]", ord("*"): ".*", ord("?"): "."})
        return f"{text} ~ {literal(f'^{pattern}$')}"

    def position(self, part: str, text: str) -> str:
        return f"strpos({text}, {part})"

    def leading_integer(self, text: str) -> str:
        return f"CAST(substring({text} FROM '^[0-9]{{1,9}}') AS INTEGER)"

    def typed_number(self, cell: str, kind: str) -> str:
        return f"WHEN jsonb_typeof(to_jsonb({cell})) = 'number' THEN CAST(t AS {kind})"

    def is_number(self, text: str) -> str:
        return f"{text} ~* '^[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$'"

    def words(self, capitals: str, small: str) -> str:
        gap = "".join(f"\\U{low:08x}-\\U{high:08x}" for low, high in BETWEEN_WORDS)
        folded = f"translate(lower(t), {literal(capitals)}, {literal(small)})"
        return f"regexp_replace(' ' || {folded} || ' ', '[{gap}]+', ' ', 'g')"

    def in_utc(self, parts: Sequence[str], offset: str) -> str:
        moment = f"make_timestamp({', '.join(parts)}) - {offset} * INTERVAL '1 minute'"
        return f"CAST(to_char({moment}, 'YYYYMMDDHH24MISS') AS BIGINT)"

    def error(self, message: str) -> str:
        return f"CAST({message} AS INTEGER)"


SQLITE, POSTGRESQL = SQLite(), PostgreSQL()
DIALECTS = (DUCKDB, SQLITE, POSTGRESQL)
