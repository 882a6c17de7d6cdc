"""Data frames, of pandas or Polars, as DuckDB can read them with no type lost.

Cells that are Python objects become text, each on its own, and are then read as a file's are.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gelog.errors import GelogError
from gelog.task.tables.database import Database, case_twins, literal


def is_polars(frame: Any) -> bool:
    return type(frame).__module__.partition(".")[0] == "polars" and hasattr(frame, "collect_schema")


def view_of(database: Database, frame: Any, local: Collection[str] = ()) -> str:
    """Times with a zone are instants, except in the columns that are named as `local`."""
    if is_polars(frame):
        return database.register(_from_polars(frame, local))
    if hasattr(frame, "select_dtypes"):
        return database.register(_from_pandas(frame, local))
    return database.register(frame)


def categories_of(frame: Any) -> list[str]:
    """The columns whose type says that they are categories, whatever their values look like."""
    if is_polars(frame):
        types = frame.collect_schema().items()
        return [name for name, kind in types if str(kind).startswith(("Categorical", "Enum"))]
    if hasattr(frame, "select_dtypes"):
        return [str(name) for name in frame.select_dtypes("category")]
    return []


def write_parquet(database: Database, frame: Any, path: Path) -> None:
    """Parquet has no type for categories, so the file's metadata names them."""
    view, categories = view_of(database, frame), categories_of(frame)
    marks = (
        f", KV_METADATA {{gelog_categories: {literal(json.dumps(categories))}}}"
        if categories
        else ""
    )
    database.run(f"COPY {view} TO {literal(path)} (FORMAT parquet{marks})")


def saved_types(database: Database, file: str) -> tuple[list[str], list[str]]:
    """The categories of a Parquet file, and the columns that hold a pandas index."""
    categories: list[str] = []
    index: list[str] = []
    for key, value in database.rows(f"SELECT key, value FROM parquet_kv_metadata({file})"):
        if key == b"gelog_categories":
            categories = json.loads(value)
        elif key == b"pandas":
            saved = json.loads(value)
            index = [name for name in saved["index_columns"] if isinstance(name, str)]
            categorical = (c for c in saved["columns"] if c["pandas_type"] == "categorical")
            categories = [str(column["name"]) for column in categorical]
    return categories, index


class _ArrowStream:
    """Shows DuckDB only Arrow's C interface. For a Polars frame it would ask for pyarrow."""

    def __init__(self, frame: Any) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__


def _from_polars(frame: Any, local: Collection[str]) -> _ArrowStream:
    import polars as pl

    frame = frame.lazy().collect()
    _check_names(frame.columns)
    for name, kind in frame.schema.items():
        column = frame[name]
        if isinstance(kind, pl.Datetime) and name.strip() in local:
            column = column.dt.replace_time_zone(None)
        elif kind in (pl.Object, pl.Null):
            texts = [None if cell is None else str(cell) for cell in column]
            column = pl.Series(name, texts, pl.String)
        frame = frame.with_columns(column)
    return _ArrowStream(frame)


def _from_pandas(frame: Any, local: Collection[str]) -> Any:
    """A copy without the types that DuckDB would change or refuse."""
    import pandas as pd

    _check_names(list(map(str, frame.columns)))
    frame = frame.copy(deep=False)
    for name, column in list(frame.items()):
        kind = column.dtype
        held = kind.categories.dtype if isinstance(kind, pd.CategoricalDtype) else kind
        if isinstance(kind, pd.DatetimeTZDtype) and str(name).strip() in local:
            frame[name] = column.dt.tz_localize(None)
        elif isinstance(held, pd.StringDtype):  # DuckDB 1.3 does not know pandas 3's
            frame[name] = column.astype(object)
        elif isinstance(kind, pd.SparseDtype):
            frame[name] = column.sparse.to_dense()
        elif isinstance(held, pd.PeriodDtype | pd.IntervalDtype):
            frame[name] = column.astype(str).where(column.notna())
    return frame


def _check_names(names: list[str]) -> None:
    if twins := case_twins(names):
        raise GelogError(
            f"the data frame has columns named {' and '.join(twins)}. Rename them, so that they "
            "differ by more than case."
        )
