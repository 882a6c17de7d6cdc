"""What a run on tables writes for other tools."""

from gelog.model.model import Model
from gelog.model.sql import model_sql
from gelog.runs.folder import Folder
from gelog.task.tables.database import case_twins, scratch
from gelog.task.task import Task

MAX_EXPORTED_CELLS = 1_000_000


def write_exports(folder: Folder, model: Model, task: Task) -> None:
    """best.sql, if SQL can say what the rules do, and the facts that best.pl speaks of."""
    assert task.tables
    tables = task.tables.schema.tables
    twins = {(t.name, name) for t in tables for name in case_twins(c.name for c in t.columns)}
    used = task.tables.schema.narrowed(model.called()).tables
    if model.is_sql and not any((t.name, c.name) in twins for t in used for c in t.columns):
        folder.write("best.sql", model_sql(model))
    dataset = task.tables.train.dataset
    if dataset.cells <= MAX_EXPORTED_CELLS:
        with scratch("facts.pl") as path:
            dataset.write_facts(path)
            folder.write(path.name, path.read_bytes())
