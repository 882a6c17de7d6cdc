"""A private DuckDB in memory, which downloads nothing and stops when the clock says so."""

import contextlib
import itertools
import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

from gelog.clock import Clock
from gelog.errors import GelogError, require

POLL_SECONDS = 0.05
BATCH = 64
_T = TypeVar("_T")


class QueryError(GelogError):
    """DuckDB refused. Callers that know the cause give a better message."""


class Database:
    """Runs gelog's SQL on tables, and stops a query when the time is over."""

    def __init__(self, clock: Clock | None = None) -> None:
        require("tables", "duckdb")
        import duckdb

        self.clock = clock or Clock()
        self._numbers = itertools.count()
        self._error = duckdb.Error
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "pandas_analyze_sample": 0,  # or a few cells would settle a column's type
                "python_enable_replacements": False,
                "temp_directory": "",  # a killed run would leave what had spilled there
            }
        )
        self.connection.execute("SET enable_progress_bar = false")

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def name(self) -> str:
        """For a new table."""
        return f"t{next(self._numbers)}"

    def register(self, frame: Any) -> str:
        """The name of a new view of a data frame, in types that Parquet can hold without loss."""
        name, given = self.name(), self.name()
        try:
            self.connection.register(given, frame)
        except (self._error, TypeError) as error:
            if hasattr(frame, "select_dtypes") or hasattr(frame, "__arrow_c_stream__"):
                raise GelogError(f"this data frame cannot be read ({error}).") from None
            raise GelogError(
                f"a table is a path or a data frame, not {type(frame).__name__}. "
                "Try pandas.DataFrame(rows)."
            ) from None
        spans = [
            f"{clock_text(identifier(column))} AS {identifier(column)}"
            for column, kind, *_ in self.rows(f"DESCRIBE {given}")
            if kind == "INTERVAL"
        ]
        replaced = f"REPLACE ({', '.join(spans)})" if spans else ""
        self.run(f"CREATE TEMP VIEW {name} AS SELECT * {replaced} FROM {given}")
        return name

    def store(self, query: str) -> str:
        """The name of a new table with the query's rows, in their order."""
        name = self.name()
        self.run(f"CREATE TABLE {name} AS {query}")
        return name

    def side_by_side(self, tables: list[str]) -> str:
        """One table in place of several that have the same rows in the same order."""
        if len(tables) == 1:
            return tables[0]
        joined = self.store(f"FROM {' POSITIONAL JOIN '.join(tables)}")
        self.run("; ".join(f"DROP TABLE {table}" for table in tables))
        return joined

    def rows(self, query: str) -> list[Any]:
        self.run(query)
        return self.connection.fetchall()

    def is_empty(self, relation: str) -> bool:
        return not self.rows(f"SELECT 1 FROM {relation} LIMIT 1")

    def arrays(self, query: str) -> list[Any]:
        """A NumPy array for each column."""
        self.run(query)
        return list(self.connection.fetchnumpy().values())

    def run(self, statement: str) -> None:
        self.clock.check()
        done = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(done,), daemon=True)
        watcher.start()
        try:
            self.connection.execute(statement)
        except self._error as error:
            self.clock.check()
            raise QueryError(str(error).partition("\n")[0]) from None
        finally:
            done.set()
            watcher.join()  # if it held the last reference as Python exits, DuckDB would abort

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(POLL_SECONDS):
            if self.clock.left() <= 0:
                self.connection.interrupt()


def case_twins(names: Iterable[str]) -> list[str]:
    """The names that DuckDB cannot tell from another."""
    counts = Counter(map(str.lower, names := list(names)))
    return [name for name in names if counts[name.lower()] > 1]


@contextlib.contextmanager
def scratch(name: str) -> Iterator[Path]:
    """A path for a short-lived file that another process reads. Tables never go there."""
    with tempfile.TemporaryDirectory(prefix="gelog-") as folder:
        yield Path(folder, name)


def path_of(file: IO[Any]) -> Path:
    """A path by which this process can open a TemporaryFile, which goes even if it is killed."""
    file.seek(0)
    return Path(f"/dev/fd/{file.fileno()}")


def batches(columns: Sequence[_T], size: int = BATCH) -> list[Sequence[_T]]:
    """DuckDB's time to plan a query grows with the square of its width, and cannot be cut short."""
    return [columns[start : start + size] for start in range(0, len(columns), size)]


def clock_text(interval: str) -> str:
    """SQL for an interval in hours, minutes and seconds: `48:00:00`. A month has 30 days."""
    return f"to_microseconds(epoch_us({interval}))::VARCHAR"


def literal(text: object) -> str:
    """Any text as an SQL string."""
    quoted = "'" + str(text).replace("'", "''") + "'"
    return f"({quoted.replace(chr(0), _NUL)})" if "\0" in quoted else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


_NUL = "' || chr(0) || '"
