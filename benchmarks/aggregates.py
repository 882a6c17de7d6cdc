"""What weights and aggregates do on Prolog tasks, by repeated cross-validation of the training examples.

Each repeat deals the folds afresh, and all variants get the same ones. A figure is the mean over the
repeats, with its standard error over all folds, which understates the error since folds share examples.
"""

import argparse
import statistics
import time
from pathlib import Path

from gelog.config import load_settings
from gelog.experiments.validation import cross_validate
from gelog.parallel.workers import Workers

VARIANTS = {
    "rules": {"model.kind": "rules"},
    "rules, aggregates": {"model.kind": "rules", "language.aggregates": True},
    "weighted": {"model.kind": "weighted"},
    "weighted, aggregates": {"model.kind": "weighted", "language.aggregates": True},
}


def with_error(values):
    error = statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.fmean(values):.3f} ± {error:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+", help="folders in Popper's layout")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folds", default="5")
    args = parser.parse_args()
    print("| task | model | error | AUC | conditions | seconds a fold |\n|---|---|---|---|---|---|")
    for task in args.tasks:
        with Workers() as workers:
            for name, changes in VARIANTS.items():
                folds, start = [], time.perf_counter()
                for seed in range(args.repeats):
                    settings = load_settings(task, {**changes, "seed": seed})
                    folds += cross_validate(workers, settings, args.folds, None, lambda _: None)
                cells = [
                    task.name,
                    name,
                    with_error([1 - fold.scores.accuracy for fold in folds]),
                    with_error([fold.scores.auc for fold in folds]),
                    f"{statistics.fmean(fold.conditions for fold in folds):.0f}",
                    f"{(time.perf_counter() - start) / len(folds):.1f}",
                ]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
