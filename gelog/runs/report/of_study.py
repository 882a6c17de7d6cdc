"""What the report on a study shows. An unfinished study is shown as far as it has come."""

from typing import Any

from gelog.errors import GelogError
from gelog.runs.folder import Folder
from gelog.runs.study.ledger import Ledger
from gelog.runs.study.plots import plots
from gelog.runs.study.statistics import Analysis
from gelog.runs.study.tables import tables
from gelog.runs.study.trial import Trial


def contents(folder: Folder) -> dict[str, Any]:
    ledger = Ledger(folder.path)
    design, trials = ledger.manifest().design, ledger.trials()
    if not trials:
        raise GelogError(f"{folder.path} has no runs yet. Go on with `gelog study`.")
    analysis, cells = Analysis(design, trials), design.cells
    runs: dict[tuple[int, int], list[Trial]] = {}
    for trial in trials:
        runs.setdefault((trial.task, trial.cell), []).append(trial)
    return {
        "design": design,
        "done": len(trials),
        "tables": list(tables(analysis)),
        "plots": list(plots(analysis, trials)),
        "typical": [
            (design.tasks[task], design.label(cells[cell]), _median(own))
            for (task, cell), own in runs.items()
        ],
    }


def _median(trials: list[Trial]) -> Trial:
    return sorted(trials, key=lambda each: each.measures.get("fitness", 0))[len(trials) // 2]
