"""What the report on a study shows. An unfinished study is shown as far as it has come."""

from typing import Any

from gelog.errors import GelogError
from gelog.experiments.study.ledger import Ledger
from gelog.experiments.study.plots import plots
from gelog.experiments.study.statistics import Analysis
from gelog.experiments.study.tables import tables
from gelog.experiments.study.trial import Trial
from gelog.runs.folder import Folder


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
