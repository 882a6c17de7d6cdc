"""Links between tables: as the user or a database states them, or else from names and values."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from gelog.errors import GelogError, suggestion
from gelog.task.tables import cells
from gelog.task.tables.database import Database, literal
from gelog.task.tables.keys import OWN_ID, Keys, Stated, repeated
from gelog.task.tables.names import find, singular, without_id, words
from gelog.task.tables.raw import Link, Raw

_UPWARD = re.compile(r"(parent|manager|boss|supervisor|mother|father|reports_to|referre[dr]).*")
NAMED_SHARE, UNNAMED_SHARE = 0.5, 0.95  # of a link's values that must be keys
MAX_SHARED = 4  # tables with more column names in common are of one kind, and not linked by them


class Overlap(NamedTuple):
    """Counts of distinct values."""

    both: int
    own: int  # in the link's cells
    far: int  # in the rows that it may name


class Linker:
    """`links` has each table's links by their names, and `keys` each table's key."""

    def __init__(self, database: Database, raws: list[Raw], stated: Stated, finder: Keys) -> None:
        self.database, self.raws, self.stated = database, raws, stated
        self.overlap = functools.cache(self._count_overlap)
        self._values = functools.cache(self._store_values)
        self._holders = functools.cache(self._find_holders)
        self._by_name = {raw.name: raw for raw in raws}
        self.finder = finder
        self.keys = {raw.name: key for raw in raws if (key := self.finder.key(raw))}
        self.links: dict[str, dict[str, Link]] = {raw.name: {} for raw in raws}
        self.notes: list[str] = []
        for raw in raws:
            for link in itertools.chain(self._stated(raw), self._declared(raw)):
                self._add(raw, link)
        for raw in raws:
            for link in self._guessed(raw):
                self._add(raw, link)
        reachable = set(self.reachable())
        for raw, other in itertools.permutations(raws, 2):
            if shared := self._shared_columns(raw, other, reachable):
                self._add(raw, shared)
                reachable = set(self.reachable())
        self._drop_borrowed_keys()

    def reachable(self) -> list[Raw]:
        """The first table, and all that links lead to from it, either way."""
        pairs = [(name, link.table) for name, own in self.links.items() for link in own.values()]
        found = [self.raws[0].name]
        for name in found:
            for pair in pairs:
                found += [other for other in pair if name in pair and other not in found]
        return [self._by_name[name] for name in found]

    def matched(self, link: Link) -> tuple[str, ...]:
        return link.to or (self.keys[link.table],)

    def text(self, table: str, names: tuple[str, ...], notation: str, alias: str) -> str:
        """SQL for what a link's cells, or those that it names, are matched by."""
        raw = self._by_name[table]
        return cells.match(notation, [cells.key(f"{alias}.{raw.cell(name)}") for name in names])

    def _drop_borrowed_keys(self) -> None:
        """A link that happens never to repeat is no key: in new data it may."""
        named = {link.table for own in self.links.values() for link in own.values()}
        for raw in (each for each in self.raws[1:] if each.name not in named):
            key = self.keys.get(raw.name, "")
            if key in self.links[raw.name] and self.stated.get((raw.name, key)) != "key":
                del self.keys[raw.name]

    def _add(self, raw: Raw, link: Link) -> None:
        if link.to == (self.keys.get(link.table),):
            link = link._replace(to=())
        link = self._loosened(raw, link)
        own, name = self.links[raw.name], link.name
        while name in own:  # a database may link one column to several tables
            name += "'"
        own[name] = link
        if link.notation:
            self.notes.append(
                f"{link.name} of {raw.name} is matched with {link.table} in {link.notation}."
            )

    def _loosened(self, raw: Raw, link: Link) -> Link:
        """The link with no regard to case or to leading zeros, if then it finds more rows."""
        exact = self.overlap(raw, link)
        if exact.both == exact.own:
            return link
        options = [link._replace(notation=each) for each in ("", cells.ANY_CASE, cells.ANY_ZEROS)]
        apart = [each for each in options if self.overlap(raw, each).far == exact.far]
        return min(
            apart, key=lambda each: self.overlap(raw, each).own - self.overlap(raw, each).both
        )

    def _stated(self, raw: Raw) -> Iterator[Link]:
        for (table, name), told in self.stated.items():
            if table == raw.name and told.startswith("->"):
                columns = (name,) if name in raw.places else tuple(name.split("+"))
                yield self._stated_link(raw, columns, told[2:].strip())

    def _stated_link(self, raw: Raw, columns: tuple[str, ...], wanted: str) -> Link:
        """`wanted` is `TABLE`, `TABLE.COLUMN` or `TABLE.COLUMN+COLUMN`."""
        place = f"task.columns links {raw.name}.{'+'.join(columns)} to {wanted}"
        name, _, rest = (wanted, "", "") if find(wanted, self._by_name) else wanted.partition(".")
        table = find(name, self._by_name)
        if table is None:
            raise GelogError(f"{place}, which is not a table.{suggestion(name, self._by_name)}")
        other = self._by_name[table]
        if not rest and len(columns) == 1:
            if table not in self.keys:
                raise GelogError(f"{place}, which has no key. Set one of its columns to key.")
            return Link(columns, table)
        to = tuple(other.named(each.strip()) for each in (rest.split("+") if rest else columns))
        if len(to) != len(columns):
            raise GelogError(f"{place}. Name as many columns on each side.")
        if found := repeated(self.database, other, to, allow_empty=True):
            raise GelogError(
                f"{place}, but its row {found[0]:,} repeats {found[1]!r}. A link names one row."
            )
        return Link(columns, table, to)

    def _declared(self, raw: Raw) -> Iterator[Link]:
        for link in raw.links:
            if self.stated.get((raw.name, link.name), "key") != "key":
                continue
            if any(
                self.stated.get((raw.name, name)) in ("target", "ignore") for name in link.columns
            ):
                continue
            other = self._by_name.get(find(link.table, self._by_name) or "")
            to = (
                tuple(find(name, other.names) or "" for name in link.to or other.keys)
                if other
                else ()
            )
            if other is None or len(to) != len(link.columns) or not all(to):
                fault = "which the tables lack"
            elif repeated(self.database, other, to, allow_empty=True):
                fault = f"where {'+'.join(to)} does not tell the rows apart"
            else:
                yield Link(link.columns, other.name, to)
                continue
            self.notes.append(
                f"The link from {raw.name}.{link.name} to {link.table}, {fault}, is not used."
            )

    def _guessed(self, raw: Raw) -> Iterator[Link]:
        declared = {name for link in raw.links for name in link.columns}
        for name in raw.names:
            if name in declared or self.stated.get((raw.name, name), "key") != "key":
                continue
            for rank, other in sorted(self._candidates(raw, name), key=lambda pair: -pair[0]):
                link = Link((name,), other.name)
                if rank > 1:
                    link = self._loosened(raw, link)
                if self._share(raw, link) >= (NAMED_SHARE if rank > 1 else UNNAMED_SHARE):
                    yield link._replace(notation="")
                    break

    def _candidates(self, raw: Raw, name: str) -> Iterator[tuple[int, Raw]]:
        """The tables that a column may point at, with how strongly the names say so."""
        stem = without_id(re.sub(r"_?\d+$", "", words(name))).rstrip("0123456789_")
        is_key = self.keys.get(raw.name) == name
        for other in self.raws:
            key = self.keys.get(other.name)
            if key is None or (other is raw and is_key):
                continue
            back = self.links[other.name].get(key)
            if back and back.table == raw.name and self.matched(back) == (name,):
                continue
            owners = singular(other.name), words(other.name), without_id(key)
            if stem and stem in owners[:2]:
                yield 4, other
            elif is_key and without_id(name) == singular(raw.name):
                continue
            elif words(name) == words(key) and not OWN_ID.fullmatch(words(key)):
                yield 3, other
            elif any(owner and owner in stem.split("_") for owner in owners):
                yield (2 if without_id(name) != words(name) else 1), other
            elif other is raw and _UPWARD.fullmatch(stem) and without_id(name) != words(name):
                yield 1, other
            elif self.finder.is_text(other, key) and self.finder.is_text(raw, name):
                if other.name in self._holders(raw, name):
                    yield 0, other
            elif is_key and words(name) == words(key) and _extends(raw, other):
                yield 1, other

    def _find_holders(self, raw: Raw, name: str) -> set[str]:
        """The tables whose keys of text have any of a column's values: one query for them all."""
        own = self._distinct(raw.name, (name,), "")
        query = f"SELECT DISTINCT holder FROM {self._text_keys} SEMI JOIN ({own}) USING (k)"
        return {holder for (holder,) in self.database.rows(query)}

    @functools.cached_property
    def _text_keys(self) -> str:
        parts = [
            f"SELECT {literal(table)} AS holder, k FROM {self._values(table, (key,), '')}"
            for table, key in self.keys.items()
            if self.finder.is_text(self._by_name[table], key)
        ]
        return self.database.store(" UNION ALL ".join(parts))

    def _shared_columns(self, raw: Raw, other: Raw, reachable: set[Raw]) -> Link | None:
        """A link by the columns that two tables share, such as `store` and `day`.

        It is looked for from the target's table, and to or from a table that nothing else reaches.
        """
        if raw is not self.raws[0] and (raw in reachable) == (other in reachable):
            return None
        for one, another in ((raw, other), (other, raw)):
            if any(link.table == another.name for link in self.links[one.name].values()):
                return None
        free = [n for n in raw.names if self.stated.get((raw.name, n)) not in ("target", "ignore")]
        shared = tuple(name for name in free if name in other.places)
        if not 2 <= len(shared) <= MAX_SHARED or repeated(self.database, other, shared):
            return None
        link = Link(shared, other.name, shared)
        return link if self._share(raw, link) >= UNNAMED_SHARE else None

    def _share(self, raw: Raw, link: Link) -> float:
        """Of a link's values that are keys, or of the keys that it holds if that is more."""
        both, own, far = self.overlap(raw, link)
        # Rows that are held out leave links that lead nowhere.
        named = without_id(link.name) == singular(link.table) != words(link.name)
        return both / max(min(own, far) if named else own, 1)

    def _count_overlap(self, raw: Raw, link: Link) -> Overlap:
        own = self._distinct(raw.name, link.columns, link.notation)
        far = self._values(link.table, self.matched(link), link.notation)
        counts = f"count(*) FILTER (k IN (FROM {far})), count(k), (SELECT count(k) FROM {far})"
        return Overlap(*self.database.rows(f"SELECT {counts} FROM ({own})")[0])

    def _store_values(self, table: str, names: tuple[str, ...], notation: str) -> str:
        return self.database.store(self._distinct(table, names, notation))

    def _distinct(self, table: str, names: tuple[str, ...], notation: str) -> str:
        raw = self._by_name[table]
        written = f"SELECT DISTINCT {', '.join(map(raw.cell, names))} FROM {raw.relation}"
        return f"SELECT DISTINCT {self.text(table, names, notation, 'w')} AS k FROM ({written}) w"


def _extends(raw: Raw, other: Raw) -> bool:
    """Whether a table is named as more about another: `customer_details`."""
    return words(raw.name).startswith(f"{singular(other.name)}_") and not any(
        without_id(name) == singular(other.name) for name in raw.names
    )
