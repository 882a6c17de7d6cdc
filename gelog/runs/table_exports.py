"""What a run on tables writes for other tools."""

import shutil

from gelog.files import draft_of
from gelog.model.model import Model
from gelog.model.sql import model_sql
from gelog.model.sql.databases import DIALECTS
from gelog.runs.folder import TABLES, Folder
from gelog.task.tables.database import case_twins, identifier, literal
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.facts import facts_text
from gelog.task.tables.schema import Schema
from gelog.task.task import Task

MAX_EXPORTED_CELLS = 1_000_000


def write_queries(folder: Folder, model: Model, task: Task) -> list[str]:
    """A query for each database that can say what the rules do. Returns notes on the others."""
    assert task.tables
    if not model.is_sql:
        return []
    schema = task.tables.schema
    twins = {t.name: case_twins({c.name for c in t.columns}) for t in schema.tables}
    used = [(t, c) for t in schema.narrowed(model.called()).tables for c in t.columns]
    for table, column in used:
        if column.name in twins[table.name]:
            return [
                f"No SQL is written, since {table.name} has another column whose name differs from "
                f"{column.name} only by case. Rename one of them."
            ]
    notes = []
    for dialect in DIALECTS:
        faults = [f"{c.name} {fault}" for _, c in used if (fault := dialect.cannot_read(c))]
        if faults:
            notes.append(
                f"{dialect.file} is not written, since {faults[0]}, which {dialect.name} would "
                "not read as gelog does. DuckDB's best.sql reads them."
            )
        else:
            folder.write(dialect.file, model_sql(model, dialect))
    return notes


def write_training_rows(folder: Folder, model: Model, task: Task) -> None:
    """The facts for best.pl, or if they are too many, the columns that `explain` needs."""
    assert task.tables
    dataset = task.tables.train.dataset
    if dataset.cells <= MAX_EXPORTED_CELLS:
        folder.write("facts.pl", facts_text(dataset))
    else:
        schema = task.tables.schema
        _keep_tables(folder, dataset, schema.narrowed(model.called()) if model.is_sql else schema)


def _keep_tables(folder: Folder, dataset: Dataset, schema: Schema) -> None:
    """The cells that `explain` needs of the training tables, each in its own row's place."""
    draft = draft_of(folder.path / TABLES)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for number, table in enumerate(schema.tables):
        raw = dataset.raws[table.name]
        matched = [name for link in schema.incoming(table) for name in link.to]
        names = [table.key, *matched, *(name for each in table.spoken for name in each.sources)]
        kept = list(dict.fromkeys(filter(None, names)))
        if case_twins(kept):
            shutil.rmtree(draft)
            return
        cells = [f"{raw.cell(name)} AS {identifier(name)}" for name in kept] or ["NULL AS nothing"]
        counted = f"SELECT count(*), max(rowid) + 1 FROM {raw.relation}"
        ((count, places),), rows = dataset.database.rows(counted), raw.relation
        if count < (places or 0):  # a row of units was dropped, and later ones keep their numbers
            rows = (
                f"range({places}) AS places(place) LEFT JOIN {raw.relation} AS given "
                "ON place = given.rowid ORDER BY place"
            )
        file = literal(draft / f"{number}.parquet")
        dataset.database.run(f"COPY (SELECT {', '.join(cells)} FROM {rows}) TO {file}")
    draft.rename(folder.path / TABLES)
