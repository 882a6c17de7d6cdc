"""What a run writes for other tools and later runs. `Folder.remove_exports` takes stale ones away."""

from gelog.clock import Stopped
from gelog.model.model import Model
from gelog.runs.folder import Folder
from gelog.task.task import Task


def write_exports(folder: Folder, model: Model, task: Task) -> list[str]:
    """Returns a note on each that is left out."""
    if helpers := model.helpers_text():
        folder.write("helpers.pl", helpers)
    if not task.tables:
        return []
    from gelog.runs.table_exports import write_queries, write_training_rows

    notes = write_queries(folder, model, task)
    try:
        write_training_rows(folder, model, task)
    except Stopped:
        notes.append(
            "There was no time to keep the training rows in the folder, so `explain` needs "
            "them to be named. `gelog resume` with more time writes them."
        )
    return notes
