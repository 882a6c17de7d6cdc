"""Real databases for the exported SQL. Each answers a query with rows of text, and None for NULL."""

import contextlib
import csv
import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import duckdb
import pytest

from gelog.model.sql.databases import POSTGRESQL, SQLITE
from gelog.model.sql.dialects import DUCKDB
from gelog.task.tables.database import identifier, literal


class Refused(Exception):
    """The database stopped the query."""


class Database:
    def load(self, name, header, rows, types=None):
        """Replace a table. Its columns are text, unless `types` says otherwise."""
        columns = [f"{identifier(each)} {(types or {}).get(each, 'TEXT')}" for each in header]
        cells = [["NULL" if cell is None else literal(cell) for cell in row] for row in rows]
        self.query(f"DROP TABLE IF EXISTS {identifier(name)}")
        self.query(f"CREATE TABLE {identifier(name)} ({', '.join(columns)})")
        self.query(f"INSERT INTO {identifier(name)} VALUES ({'), ('.join(map(', '.join, cells))})")

    def load_folder(self, folder):
        for path in folder.glob("*.csv"):
            header, *rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8")))
            self.load(path.stem, header, rows)


class Embedded(Database):
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def query(self, sql):
        try:
            rows = self.connection.execute(sql).fetchall()
        except (sqlite3.Error, duckdb.Error) as error:
            raise Refused(str(error)) from None
        return [[None if cell is None else str(cell) for cell in row] for row in rows]


class Server(Database):
    dialect = POSTGRESQL

    def __init__(self, psql):
        self._psql = psql

    def query(self, sql):
        done = subprocess.run(self._psql, input=sql, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise Refused(done.stderr)
        rows = csv.reader(io.StringIO(done.stdout))
        return [[None if cell == "(null)" else cell for cell in row] for row in rows]


@contextlib.contextmanager
def postgresql():
    """A new server that listens only on a socket in its own folder. It refuses to run as root."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    assert any(found), "these tests need PostgreSQL: apt-get install postgresql"
    programs = Path(next(filter(None, found))).resolve().parent
    owner = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *words):
            command = [programs / program, "-D", f"{folder}/data", *words]
            subprocess.run(command, user=owner, cwd=folder, check=True, capture_output=True)

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--locale=C", "-E", "UTF8")
        options = f"-c listen_addresses= -c unix_socket_directories={folder} -c fsync=off"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            login = f"host={folder} user=test dbname=postgres client_encoding=UTF8"
            output = ["--csv", "--tuples-only", "--quiet", "-P", "null=(null)"]
            yield Server([programs / "psql", "-X", "-v", "ON_ERROR_STOP=1", *output, login])
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")


@pytest.fixture(
    scope="module", params=["duckdb", "sqlite", pytest.param("postgresql", marks=pytest.mark.slow)]
)
def database(request):
    if request.param == "postgresql":
        with postgresql() as server:
            yield server
        return
    dialect, module = (DUCKDB, duckdb) if request.param == "duckdb" else (SQLITE, sqlite3)
    with contextlib.closing(module.connect(":memory:")) as connection:
        yield Embedded(dialect, connection)
