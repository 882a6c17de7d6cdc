"""Keys and links: as the user or a database states them, or else from names and values."""

import functools
import re
from collections.abc import Iterator

from gelog.errors import GelogError, suggestion
from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.files import Raw
from gelog.task.tables.names import find, singular, without_id, words

Stated = dict[tuple[str, str], str]  # by table and column
_OWN_ID = re.compile(r"id|key|pk|uuid|guid|index|idx|row|row_?(id|no|number|names?)|unnamed_0")
_ANY_ID = re.compile(r"(.*_)?(id|uuid|guid)\d*|id_.*")
_UPWARD = re.compile(r"(parent|manager|boss|supervisor|mother|father|reports_to|referre[dr]).*")
NAMED_SHARE, UNNAMED_SHARE = 0.5, 0.95  # of a link's values that must be keys
MIN_ROWS = 10  # in fewer, any text may be unique


def is_identifier(name: str, table: str) -> bool:
    own = words(name)
    named = own != without_id(name) == singular(table) and own.endswith(("id", "key", "no", "nr"))
    return bool(_ANY_ID.fullmatch(own) or named or own == "unnamed_0")


class Linker:
    """`links` maps a table and column to the table that it points at, and `keys` has each key."""

    def __init__(self, database: Database, raws: list[Raw], stated: Stated) -> None:
        self.database, self.raws, self.stated = database, raws, stated
        self.keys: dict[str, str] = {}
        self.links: dict[tuple[str, str], str] = {}
        self._unique = functools.cache(self._count_unique)
        self._keys = functools.cache(self._store_keys)
        self._first_rows = functools.cache(
            lambda relation: database.rows(f"SELECT COLUMNS(*)::VARCHAR FROM {relation} LIMIT 200")
        )
        self._by_name = {raw.name: raw for raw in raws}
        for raw in raws:
            if key := self._key(raw):
                self.keys[raw.name] = key
        for raw in raws:
            for name in raw.names:
                if table := self._link(raw, name):
                    self.links[raw.name, name] = table

    def reachable(self) -> list[Raw]:
        """The first table, and all that links lead to from it, either way."""
        found = [self.raws[0].name]
        for name in found:
            for (table, _), other in self.links.items():
                found += [
                    b for a, b in ((table, other), (other, table)) if a == name and b not in found
                ]
        return [self._by_name[name] for name in dict.fromkeys(found)]

    def _key(self, raw: Raw) -> str | None:
        told = [name for name in raw.names if self.stated.get((raw.name, name)) == "key"]
        if len(told) > 1:
            raise GelogError(f"task.columns gives {raw.name} two keys. Set one to ignore.")
        pointed = [
            find(to, raw.names)
            for other in self.raws
            for table, to in other.links.values()
            if to and find(table, [raw.name])
        ]
        declared = [*raw.keys * (len(raw.keys) == 1), *filter(None, pointed)]
        free = [name for name in raw.names if self._may_be_key(raw, name)]
        if told or (declared := [name for name in declared if name in free]):
            return (told or declared)[0]
        elsewhere = {words(name) for other in self.raws if other is not raw for name in other.names}
        ranks = (
            lambda name: without_id(name) == singular(raw.name) != words(name),
            lambda name: _OWN_ID.fullmatch(words(name)) and words(name) != "unnamed_0",
            lambda name: _ANY_ID.fullmatch(words(name)),
            lambda name: (
                words(name) in elsewhere | {singular(raw.name)} and self._is_text(raw, name)
            ),
            lambda name: words(name) in elsewhere and without_id(name) != words(name),
            lambda name: name == raw.names[0] and self._is_text(raw, name, len(self.raws) == 1),
            lambda name: name == raw.names[0] and self._is_serial(raw, name),
            lambda name: words(name) == "unnamed_0",
        )
        options = (name for rank in ranks for name in free if rank(name))
        return next((name for name in options if self._unique(raw.name, name)), None)

    def _may_be_key(self, raw: Raw, name: str) -> bool:
        told = self.stated.get((raw.name, name), "")
        return told not in ("target", "number", "date", "category", "ignore") and "%" not in told

    def _is_text(self, raw: Raw, name: str, long: bool = False) -> bool:
        """Whether its first cells are words or codes, not numbers or dates."""
        place = raw.names.index(name)
        texts = [row[place] for row in self._first_rows(raw.relation) if row[place]]
        measured = (
            r"[\W\d]*\d[\W\d]*([T ][\d:.+Z-]+|e[-+]\d+| \w+|[- ]\w{3,9}[- ]\d+)?|\w+ \d+, \d{4}"
        )
        worded = sum(not re.fullmatch(f"{measured}|{cells.SPAN}", text) for text in texts)
        return len(texts) >= (MIN_ROWS if long else 1) and worded * 2 > len(texts)

    def _is_serial(self, raw: Raw, name: str) -> bool:
        """Whether it is named like `patientid` or `Order No.`, and holds whole numbers."""
        whole = f"SELECT bool_and({raw.cell(name)}::VARCHAR ~ '[0-9]+') FROM {raw.relation}"
        named = name == "#" or re.fullmatch(r".*id|(.*_)?(no|nr|key)", words(name))
        return bool(named and self.database.rows(whole)[0][0])

    def _count_unique(self, table: str, name: str) -> bool:
        return repeated_key(self.database, self._by_name[table], name) is None

    def _store_keys(self, table: str) -> str:
        raw = self._by_name[table]
        key = cells.key(raw.cell(self.keys[table]))
        return self.database.store(f"SELECT {key} AS k FROM {raw.relation}")

    def _link(self, raw: Raw, name: str) -> str | None:
        told = self.stated.get((raw.name, name), "")
        if told.startswith("->"):
            return self._stated_link(raw, name, told[2:].strip())
        if told not in ("", "key"):
            return None
        if name in raw.links:
            table, to = find(raw.links[name][0], self.keys), raw.links[name][1]
            return table if table and (to is None or find(to, [self.keys[table]])) else None
        ranked = sorted(self._candidates(raw, name), key=lambda pair: -pair[0])
        for rank, other in ranked:
            if self._share(raw, name, other) >= (NAMED_SHARE if rank > 1 else UNNAMED_SHARE):
                return other.name
        return None

    def _stated_link(self, raw: Raw, name: str, wanted: str) -> str:
        table, place = (
            find(wanted, self._by_name),
            f"task.columns links {raw.name}.{name} to {wanted}",
        )
        if table is None:
            raise GelogError(f"{place}, which is not a table.{suggestion(wanted, self._by_name)}")
        if table not in self.keys:
            raise GelogError(f"{place}, which has no key. Set one of its columns to key.")
        return table

    def _candidates(self, raw: Raw, name: str) -> Iterator[tuple[int, Raw]]:
        """The tables that a column may point at, with how strongly the names say so."""
        stem = without_id(re.sub(r"_?\d+$", "", words(name))).rstrip("0123456789_")
        is_key = self.keys.get(raw.name) == name
        for other in self.raws:
            key = self.keys.get(other.name)
            if key is None or (other is raw and is_key):
                continue
            if is_key and self.links.get((other.name, key)) == raw.name:
                continue
            owners = singular(other.name), words(other.name), without_id(key)
            if stem and stem in owners[:2]:
                yield 4, other
            elif is_key and without_id(name) == singular(raw.name):
                continue
            elif words(name) == words(key) and not _OWN_ID.fullmatch(words(key)):
                yield 3, other
            elif any(owner and owner in stem.split("_") for owner in owners):
                yield (2 if without_id(name) != words(name) else 1), other
            elif other is raw and _UPWARD.fullmatch(stem) and without_id(name) != words(name):
                yield 1, other
            elif self._is_text(raw, name) and self._is_text(other, key):
                yield 0, other
            elif is_key and words(name) == words(key) and self._extends(raw, other):
                yield 1, other

    def _extends(self, raw: Raw, other: Raw) -> bool:
        """Whether a table is named as more about another: `customer_details`."""
        return words(raw.name).startswith(f"{singular(other.name)}_") and not any(
            without_id(name) == singular(other.name) for name in raw.names
        )

    def _share(self, raw: Raw, name: str, other: Raw) -> float:
        """Of a column's values that are keys, or of the keys that it holds if that is more."""
        distinct = f"SELECT DISTINCT {raw.cell(name)} AS cell FROM {raw.relation}"
        own, keys = (
            f"SELECT DISTINCT {cells.key('cell')} AS k FROM ({distinct})",
            self._keys(other.name),
        )
        both, values, rows = self.database.rows(
            f"SELECT count(*) FILTER (k IN (FROM {keys})), count(k), (SELECT count(k) FROM {keys}) "
            f"FROM ({own})"
        )[0]
        # Rows that are held out leave links that lead nowhere.
        named = without_id(name) == singular(other.name) != words(name)
        return float(both / max(min(values, rows) if named else values, 1))


def filled(raw: Raw) -> str:
    """SQL for whether a row has any cell."""
    return f"({' OR '.join(f'{raw.cell(name)} IS NOT NULL' for name in raw.names)})"


def repeated_key(database: Database, raw: Raw, name: str) -> tuple[int, str | None] | None:
    """The number and cell of a row that keeps the column from being a key."""
    found = database.rows(
        f"SELECT max(rowid) + 1 AS n, {cells.key(raw.cell(name))} AS k FROM {raw.relation} "
        f"WHERE {filled(raw)} GROUP BY k HAVING count(*) > 1 OR k IS NULL ORDER BY n LIMIT 1"
    )
    return found[0] if found else None
