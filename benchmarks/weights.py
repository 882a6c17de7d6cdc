"""What weighted rules and aggregates do for Prolog tasks, by repeated cross-validation.

    python -m benchmarks.weights TASK ... [--repeats 3] [--folds 5] [--workers 1]

Each TASK is anything that `gelog cv` takes, such as a folder in Popper's format. Within a repeat,
all four settings see the same folds. ± is the standard deviation of the repeats' means.
"""

import argparse
import csv
import itertools
import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import GELOG, succeeded

FIGURES = {
    "accuracy": ".3f",
    "auc": ".3f",
    "log_loss": ".3f",
    "conditions": ".0f",
    "seconds": ".1f",
}


def one_repeat(task, kind, aggregates, seed, args):
    """The means over the folds."""
    settings = f"model.kind={kind}", f"language.aggregates={aggregates}", f"seed={seed}"
    command = [GELOG, "cv", task, "--folds", args.folds, "--workers", args.workers, "--quiet"]
    command += [word for each in settings for word in ("--set", each)]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "folds.csv"
        seconds = succeeded([*command, "--out", out]).seconds / args.folds
        with out.open(encoding="utf-8-sig") as file:
            folds = [fold | {"seconds": seconds} for fold in csv.DictReader(file)]
    return {name: statistics.fmean(float(fold[name]) for fold in folds) for name in FIGURES}


def cell(name, values):
    mean = format(statistics.fmean(values), FIGURES[name])
    if name in ("accuracy", "auc") and len(values) > 1:
        return f"{mean} ± {statistics.stdev(values):.3f}"
    return mean


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--kinds", nargs="+", default=["rules", "weighted"])
    args = parser.parse_args()
    print("| task | model | aggregates | accuracy | AUC | log loss | conditions | seconds a fold |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    for task, kind, aggregates in itertools.product(args.tasks, args.kinds, ("false", "true")):
        seeds = range(1, args.repeats + 1)
        repeats = [one_repeat(task, kind, aggregates, seed, args) for seed in seeds]
        cells = [cell(name, [each[name] for each in repeats]) for name in FIGURES]
        used = "yes" if aggregates == "true" else "no"
        print(f"| {task.name} | {kind} | {used} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
