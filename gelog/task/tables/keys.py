"""The column that names a table's rows, and others that only identify or count them."""

import functools
import re
from typing import Any

from gelog.errors import GelogError
from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.names import find, singular, without_id, words
from gelog.task.tables.raw import Raw

Stated = dict[tuple[str, str], str]  # what the user says of a table's column
MIN_ROWS = 10  # in fewer, any column may be unique
MIN_WORDS = 3  # in a cell on average, for free text
FIRST_ROWS, FIRST_CELLS = 200, 20_000  # that are looked at, though never under twice MIN_ROWS
OWN_ID = re.compile(r"id|key|pk|uuid|guid|index|idx|row|row_?(id|no|number|names?)|unnamed_0")
# As pandas names an index that has no name, when it reads a CSV file and when it writes Parquet.
UNNAMED_INDEX = re.compile(r"unnamed_0|index_level_\d+")
_ANY_ID = re.compile(r"(.*_)?(id|uuid|guid)\d*|id_.*")
_SERIAL = re.compile(r".*_(number|num|no|nr|code|ref|key|seq)|no|nr|ref|seq|serial|line|record")
_QUANTITY = re.compile(r"[a-z]\d*|age|year")  # these may well run 1, 2, 3 and still be measured
_MEASURED = re.compile(
    r"[\W\d]*\d[\W\d]*([T ][\d:.+Z-]+( ?[AP]M)?|e[-+]\d+| \w+|[- ]\w{3,9}[- ]\d+)?|\w+ \d+, \d{4}|"
    + cells.SPAN
)


def is_identifier(name: str, table: str) -> bool:
    own = words(name)
    named = own != without_id(name) == singular(table) and own.endswith(("id", "key", "no", "nr"))
    return bool(_ANY_ID.fullmatch(own) or named or UNNAMED_INDEX.fullmatch(own))


def _is_named_index(raw: Raw, name: str) -> bool:
    """An index of dates is when its rows happened, and stays a date."""
    dated = raw.type(name).startswith(("DATE", "TIMESTAMP"))
    return raw.index == [name] and not dated and not UNNAMED_INDEX.fullmatch(words(name))


def is_wordy(texts: list[str]) -> bool:
    return sum(len(text.split()) for text in texts) >= MIN_WORDS * len(texts) > 0


class Keys:
    """Finds each table's key: as it is stated or declared, or else by names and values.

    A column that is named after one of the kb's `types` is never taken to just count the rows.
    """

    def __init__(
        self, database: Database, raws: list[Raw], stated: Stated, types: set[str]
    ) -> None:
        self.types = types
        self.database, self.raws, self.stated = database, raws, stated
        self._first_rows = functools.cache(self._fetch_first_rows)
        self.is_text = functools.cache(self._is_text)

    def key(self, raw: Raw) -> str | None:
        told = [name for name in raw.names if self.stated.get((raw.name, name)) == "key"]
        if len(told) > 1:
            raise GelogError(f"task.columns gives {raw.name} two keys. Set one to ignore.")
        free = [name for name in raw.names if self._may_be_key(raw, name)]
        if told or (len(raw.keys) == 1 and raw.keys[0] in free):
            return (told or raw.keys)[0]
        pointed = {
            find(link.to[0], raw.names)
            for other in self.raws
            for link in other.links
            if len(link.to) == 1 and find(link.table, [raw.name])
        }
        elsewhere = {words(name) for other in self.raws if other is not raw for name in other.names}
        lookups, first = elsewhere | {singular(raw.name)}, raw.names[0]
        ranks = (
            lambda name: name in pointed,
            lambda name: without_id(name) == singular(raw.name) != words(name),
            lambda name: _is_named_index(raw, name),
            lambda name: OWN_ID.fullmatch(words(name)) and words(name) != "unnamed_0",
            lambda name: _ANY_ID.fullmatch(words(name)),
            lambda name: words(name) in lookups and self.is_text(raw, name),
            lambda name: words(name) in elsewhere and without_id(name) != words(name),
            lambda name: name == first and self._holds_names(raw, name),
            lambda name: name == first and self._is_serial(raw, name),
            lambda name: UNNAMED_INDEX.fullmatch(words(name)),
            lambda name: len(free) > 1 and self.counts_rows(raw, name, keyed=False),
        )
        options = (name for rank in ranks for name in free if rank(name))
        unique = functools.cache(lambda name: not repeated(self.database, raw, (name,)))
        return next(filter(unique, options), None)

    def counts_rows(self, raw: Raw, name: str, keyed: bool) -> bool:
        """Whether a column only numbers the rows, so that it tells no more than their order.

        Its whole numbers never repeat. It is named like `customer_number`, or else it goes up or
        down in ones and numbers the examples, which have no other key.
        """
        texts = self.first_cells(raw, name)
        if len(set(texts)) < max(MIN_ROWS, len(texts)) or not all(map(str.isdecimal, texts)):
            return False
        if words(name) in self.types or name in raw.categories:
            return False
        cell = f"TRY_CAST({raw.cell(name)} AS BIGINT)"
        if _SERIAL.fullmatch(words(name)) or OWN_ID.fullmatch(words(name)) or name == "X":
            test = f"count(DISTINCT {cell}) = count({raw.cell(name)})"
        elif keyed or raw is not self.raws[0] or _QUANTITY.fullmatch(words(name)):
            return False
        else:
            test = f"count(DISTINCT {cell} - rowid) = 1 OR count(DISTINCT {cell} + rowid) = 1"
            if abs(int(texts[1]) - int(texts[0])) != 1:
                return False
        return bool(self.database.rows(f"SELECT {test} FROM {raw.relation}")[0][0])

    def first_cells(self, raw: Raw, name: str) -> list[str]:
        place = raw.places[name]
        return [row[place] for row in self._first_rows(raw) if row[place]]

    def _fetch_first_rows(self, raw: Raw) -> list[Any]:
        count = min(FIRST_ROWS, max(2 * MIN_ROWS, FIRST_CELLS // len(raw.names)))
        return self.database.rows(f"SELECT COLUMNS(*)::VARCHAR FROM {raw.relation} LIMIT {count}")

    def _may_be_key(self, raw: Raw, name: str) -> bool:
        told = self.stated.get((raw.name, name), "")
        valued = told in ("target", "number", "date", "category", "code", "text", "ignore")
        return not valued and "%" not in told and told not in (cells.POINT, cells.COMMA)

    def _is_text(self, raw: Raw, name: str) -> bool:
        """Whether its first cells are words or codes, not numbers or dates."""
        texts = self.first_cells(raw, name)
        return sum(not _MEASURED.fullmatch(text) for text in texts) * 2 > len(texts)

    def _holds_names(self, raw: Raw, name: str) -> bool:
        texts = self.first_cells(raw, name)
        enough = len(self.raws) > 1 or len(texts) >= MIN_ROWS
        return enough and self.is_text(raw, name) and not is_wordy(texts)

    def _is_serial(self, raw: Raw, name: str) -> bool:
        """Whether it is named like `patientid` or `Order No.`, and holds whole numbers."""
        whole = f"SELECT bool_and({raw.cell(name)}::VARCHAR ~ '[0-9]+') FROM {raw.relation}"
        named = name == "#" or re.fullmatch(r".*id|(.*_)?(no|nr|key)", words(name))
        return bool(named and self.database.rows(whole)[0][0])


def repeated(
    database: Database,
    raw: Raw,
    names: tuple[str, ...],
    notation: str = "",
    allow_empty: bool = False,
) -> tuple[int, str | None] | None:
    """The number and cell of a row that keeps these columns from naming each row that has cells."""
    single = len(names) == 1 and not notation
    if single and names[0] in raw.unique:
        return None
    key = cells.match(notation, [cells.key(raw.cell(name)) for name in names])
    found = database.rows(
        f"SELECT max(rowid) + 1 AS n, {key} AS k FROM {raw.relation} "
        "GROUP BY k HAVING count(*) > 1 OR k IS NULL ORDER BY k IS NULL, n LIMIT 1"
    )
    if found and found[0][1] is None:
        # A remark beside the table, under no heading, makes no row.
        headed = [name for name, heading in zip(raw.names, raw.header) if heading.strip()]
        filled = " OR ".join(f"{raw.cell(name)} IS NOT NULL" for name in headed or raw.names)
        unnamed = f"SELECT rowid + 1, NULL FROM {raw.relation} WHERE {key} IS NULL AND ({filled})"
        found = [] if allow_empty else database.rows(f"{unnamed} ORDER BY rowid LIMIT 1")
    if single and not found and not allow_empty:
        raw.unique.add(names[0])
    return found[0] if found else None
