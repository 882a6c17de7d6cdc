"""Which files are tables."""

from pathlib import Path

from gelog.errors import GelogError
from gelog.settings import TaskSettings

TEXT = (".csv", ".tsv", ".tab")
SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*TEXT, *SHEETS, ".parquet", ".pq", ".sqlite", ".sqlite3", ".db", ".duckdb", ".ddb")


def names_tables(settings: TaskSettings) -> bool:
    if settings.target or settings.tables or not settings.source:
        return bool(settings.target or settings.tables)
    source = Path(settings.source)
    if source.is_dir():
        return not (source / "bk.pl").exists() and any(map(_is_table, source.iterdir()))
    return _is_table(source)


def table_files(source: Path) -> list[Path]:
    """The file itself, or a folder's tables."""
    files = sorted(filter(_is_table, source.iterdir())) if source.is_dir() else [source]
    if not files:
        raise GelogError(f"{source}: this folder holds no CSV, TSV, Parquet or xlsx file.")
    return files


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$"))
