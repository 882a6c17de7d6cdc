"""Opens files as tables of raw cells. Nothing in them is run, and none is written to."""

import contextlib
import csv
import glob
import io
import itertools
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gelog.errors import GelogError
from gelog.files import existing, read_text
from gelog.task.tables.database import (
    Database,
    QueryError,
    clock_text,
    identifier,
    literal,
    path_of,
)
from gelog.task.tables.formats import SHEETS, TEXT, table_files
from gelog.task.tables.frames import saved_types, view_of
from gelog.task.tables.names import find
from gelog.task.tables.raw import Link, Raw, column_names
from gelog.task.tables.workbooks import sheets

HEAD_CHARACTERS, HEAD_ROWS = 1 << 18, 50
MAX_CELL_BYTES = 2_000_000
Cells = Sequence[str]


class Opener:
    """`wanted` names columns that help to find the header. A `lazy` table is read when it is used.

    A data frame's columns that are named as `local` keep their own time of day, whatever the zone.
    """

    def __init__(
        self,
        database: Database,
        wanted: Collection[str],
        lazy: bool = False,
        local: Collection[str] = (),
    ) -> None:
        self.database, self.wanted, self.lazy, self.local = database, wanted, lazy, local

    def open(self, source: Any, name: str = "data") -> list[Raw]:
        """The tables of a file, a folder, a data frame, a dict of those, or a list of paths."""
        if isinstance(source, list) and all(isinstance(each, str | Path) for each in source):
            return [raw for each in source for raw in self.open(each, name)]
        if isinstance(source, dict):
            found = [(key, self.open(each, key)) for key, each in source.items()]
            for key, raws in found:
                raws[0].name = key
            return [raws[0] for _, raws in found]
        if not isinstance(source, str | Path):
            return [self._typed(name, name, view_of(self.database, source, self.local))]
        return [raw for file in table_files(Path(source)) for raw in self._file(file)]

    def _file(self, path: Path) -> list[Raw]:
        with existing(path).open("rb") as file:
            magic = file.read(16)
        try:
            if magic.startswith(b"SQLite format 3"):
                return list(self._sqlite(path))
            if magic[8:12] == b"DUCK":
                return list(self._duckdb(path))
            if magic.startswith(b"PAR1"):
                return [self._parquet(path)]
            if path.suffix.lower() in SHEETS:
                return self._workbook(path)
            if path.suffix.lower() in (*TEXT, ".txt", ".data", ""):
                return [self._text(path)]
        except (QueryError, sqlite3.Error, csv.Error) as error:
            raise GelogError(f"{path}: this cannot be read ({error}). Save it again.") from None
        raise GelogError(
            f"{path}: this is not a table. gelog reads CSV, TSV, Parquet, xlsx, SQLite and DuckDB."
        )

    def _typed(self, name: str, place: str, relation: str) -> Raw:
        names, types, *_ = zip(*self.database.rows(f"DESCRIBE FROM {relation}"))
        column_names(names, place)
        if any("TIME ZONE" in each for each in types):
            self.database.run("SET TimeZone = 'UTC'")
        aliases = [f"c{n}" for n in range(len(names))]
        fields = [
            f"{clock_text(alias)} AS {alias}" if kind == "INTERVAL" else alias
            for alias, kind in zip(aliases, types)
        ]
        query = f"SELECT {', '.join(fields)} FROM {relation} AS given({', '.join(aliases)})"
        kinds = ["VARCHAR" if kind == "INTERVAL" else kind for kind in types]
        raw = Raw(name, place, self._keep(query), names, kinds)
        raw.categories = {own for own, kind in zip(raw.names, types) if kind.startswith("ENUM")}
        return raw

    def _parquet(self, path: Path) -> Raw:
        relation = f"read_parquet({_pattern(path)}, hive_partitioning = false)"
        raw = self._typed(path.stem, str(path), relation)
        categories, index = saved_types(self.database, _pattern(path))
        raw.categories |= {name.strip() for name in categories}
        raw.index = [name.strip() for name in index]
        return raw

    def _keep(self, query: str) -> str:
        return f"({query})" if self.lazy else self.database.store(query)

    def _text(self, path: Path) -> Raw:
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                head = file.read(HEAD_CHARACTERS) + file.readline()
        except UnicodeDecodeError:
            head = read_text(path)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
        heads = {mark: list(itertools.islice(_reader(head, mark), HEAD_ROWS)) for mark in ",;\t|"}
        mark = max(heads, key=lambda mark: self._tidiness(heads[mark]))
        rows, raw = heads[mark], None
        tidy = rows and self._header_row(rows) == 0 and f'{mark} "' not in head
        if tidy and _has_plain_header(head, mark):
            with contextlib.suppress(QueryError):
                raw = self._delimited(path.stem, str(path), path, rows[0], mark)
        # DuckDB takes only tidy files. The others are tidied first, or refused by line.
        raw = raw or self._rows(path.stem, str(path), _records(path, mark))
        raw.semicolons = mark == ";"
        headings = head.partition("\n")[0].split(mark)
        raw.aligned = {" " in a[-1:] + b[:1] for a, b in itertools.pairwise(headings)} == {True}
        return raw

    def _tidiness(self, rows: list[list[str]]) -> tuple[bool, bool, int, int]:
        """How well a separator splits the first rows.

        DuckDB's sniffer does not know the target's name: it splits `kg, net;y` above `1,5;a` at
        the commas.
        """
        width, count = (Counter(map(len, filter(None, rows))).most_common(1) or [(0, 0)])[0]
        named = any(find(name, row) for row in rows[:10] for name in list(self.wanted)[:3])
        return named, width > 1, count, width

    def _header_row(self, rows: Sequence[Cells]) -> int:
        """The header is the first row that is about as full as any: titles and notes are not."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        wanted = list(self.wanted)[:3]
        for number, row in enumerate(rows):
            if filled[number] * 2 > max(filled) and any(find(name, row) for name in wanted):
                return number
        width = Counter(len(row) for row, n in zip(rows, filled) if n).most_common(1)
        full = (n for n, row in enumerate(rows) if filled[n] and len(row) >= width[0][0])
        least = min(max(filled), max(2, max(filled) * 2 // 3 + 1))
        return next((n for n in full if filled[n] >= least), 0)

    def _delimited(self, name: str, place: str, path: Path, header: Cells, mark: str) -> Raw:
        names = column_names(header, place)
        columns = ", ".join(f"c{n}: 'VARCHAR'" for n in range(len(names)))
        query = (
            f"FROM read_csv({_pattern(path)}, auto_detect = false, header = true, quote = '\"', "
            f"escape = '\"', delim = {literal(mark)}, hive_partitioning = false, "
            f"columns = {{{columns}}})"
        )
        return Raw(name, place, self._keep(query), header, ["VARCHAR"] * len(names))

    def _rows(
        self, name: str, place: str, rows: Iterator[tuple[int, Cells]], top: bool = False
    ) -> Raw:
        """A table from rows with their line numbers. With `top`, the first is the header."""
        head = list(itertools.islice(rows, HEAD_ROWS))
        if not head:
            raise GelogError(f"{place}: this is empty. A table needs a header and rows.")
        start = 0 if top else self._header_row([row for _, row in head])
        header = head[start][1]
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(range(len(header)))  # a heading may hold a line break
            for line, row in itertools.chain(head[start + 1 :], rows):
                self.database.clock.check()
                if "".join(row[len(header) :]).strip() or "".join(header[len(row) :]).strip():
                    count = "1 cell" if len(row) == 1 else f"{len(row)} cells"
                    raise GelogError(
                        f"{place}:{line}: this row has {count}, and "
                        f"the header has {len(header)}. Complete or remove it, and put quotes "
                        "round cells that hold the separator."
                    )
                writer.writerow([*row, *[""] * (len(header) - len(row))][: len(header)])
            eager = Opener(self.database, self.wanted)
            raw = eager._delimited(name, place, path_of(file), header, ",")
        if any("".join(row).strip() for _, row in head[:start]):
            raw.header_line = head[start][0]
        return raw

    def _workbook(self, path: Path) -> list[Raw]:
        found = sheets(path, self.database.clock)
        if len(found) <= 1:
            return [self._rows(path.stem, str(path), _texts(next(iter(found.values()), [])))]
        return [self._rows(name, f"{path}, {name}", _texts(rows)) for name, rows in found.items()]

    def _sqlite(self, path: Path) -> Iterator[Raw]:
        address = f"{path.absolute().as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as source:
            source.execute("PRAGMA trusted_schema = OFF")
            listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
            for (name,) in source.execute(f"{listing} AND name NOT GLOB 'sqlite_*'").fetchall():
                cursor = source.execute(f"SELECT * FROM {identifier(name)}")
                rows = itertools.chain([[each[0] for each in cursor.description]], cursor)
                raw = self._rows(name, f"{path}, {name}", _texts(enumerate(rows, 1)), top=True)
                keys = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
                raw.keys = [key.strip() for (key,) in source.execute(keys, [name])]
                links = 'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?)'
                parts = source.execute(f"{links} ORDER BY id, seq", [name])
                for _, group in itertools.groupby(parts, lambda part: part[0]):
                    _, own, tables, to = zip(*group)
                    columns = tuple(map(raw.named, own))
                    raw.links.append(Link(columns, tables[0], tuple(filter(None, to))))
                yield raw

    def _duckdb(self, path: Path) -> Iterator[Raw]:
        database, alias = self.database, self.database.name()
        database.run(f"ATTACH {literal(path.absolute())} AS {alias} (READ_ONLY, TYPE duckdb)")
        here = f"database_name = '{alias}'"
        listing = f"SELECT schema_name, table_name, table_oid FROM duckdb_tables() WHERE {here}"
        for schema, name, number in database.rows(f"{listing} ORDER BY ALL"):
            relation = f"{alias}.{identifier(schema)}.{identifier(name)}"
            raw = self._typed(name, f"{path}, {name}", relation)
            for kind, own, table, to in database.rows(
                "SELECT constraint_type, constraint_column_names, referenced_table, "
                f"referenced_column_names FROM duckdb_constraints() WHERE {here} "
                f"AND table_oid = {number}"
            ):
                if kind == "PRIMARY KEY":
                    raw.keys = list(map(raw.named, own))
                elif kind == "FOREIGN KEY":
                    raw.links.append(Link(tuple(map(raw.named, own)), table, tuple(to)))
            yield raw
        if not self.lazy:
            database.run(f"DETACH {alias}")


def _pattern(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


def _reader(text: str, mark: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)


def _has_plain_header(head: str, mark: str) -> bool:
    """After a heading with a line break or a stray quote, DuckDB may find no rows and say nothing."""
    try:
        header = next(_reader(head, mark, strict=True))
    except csv.Error:
        return False
    return not any("\n" in cell or "\r" in cell for cell in header)


def _records(path: Path, mark: str) -> Iterator[tuple[int, Cells]]:
    reader, line = _reader(read_text(path), mark, strict=True), 1
    try:
        for row in reader:
            if len(row) > 1 or "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise GelogError(
            f'{path}:{line}: this row cannot be read: {error}. Close its quotes, and write "" for '
            "a quote within a cell."
        ) from None


def _texts(rows: Iterable[tuple[int, Sequence[object]]]) -> Iterator[tuple[int, Cells]]:
    for line, row in rows:
        yield line, [_text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
