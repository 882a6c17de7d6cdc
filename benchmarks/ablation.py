"""What each part of the search is worth, by the counted work that it takes to a right program.

A suite is a folder of Popper tasks, each with a test.pl, and a tasks.csv (name, noisy). It runs a
study of the variants, and sets each against the default with a 95% interval over the tasks.

A program is right if it errs on at most 1% of the test examples. Where no variant gets so far on
a noisy task, it is right within three points of the best variant's median. A run without a right
program costs ten times the dearest run on its task. Tasks that no run solves are left out.
"""

import argparse
import math
import statistics
from collections import defaultdict
from pathlib import Path

import yaml

from benchmarks.timing import GELOG, succeeded
from gelog.experiments.study.statistics import Estimate
from gelog.files import read_csv

VARIANTS = {
    "default": {},
    "no adaptation": {"adaptation.method": "none"},
    "one parent": {"evolution.mu": 1, "evolution.rho": 1, "evolution.lambda": 1},
    "no credit": {"adaptation.credit": 0},
    "fitness": {"adaptation.method": "fitness"},
    "success": {"adaptation.method": "success"},
    "history": {"adaptation.method": "history"},
}
RIGHT, MARGIN, PENALTY, EASY_GENERATIONS = 0.0101, 0.03, 10, 5


def tasks_in(suite, modes):
    """Each task's name, settings and whether it is noisy. FOLDER:N takes every Nth task."""
    name, _, every = suite.partition(":")
    for row in read_csv(Path(name, "tasks.csv"))[:: int(every or 1)]:
        folder = Path(name, row["name"]).resolve()
        bias = folder / ("modes.pl" if folder.name in modes else "bias.pl")
        settings = {"source": str(folder), "test": str(folder / "test.pl"), "bias": str(bias)}
        yield folder.name, settings, row["noisy"] == "yes"


class Task:
    """The runs of every variant on one task."""

    def __init__(self, rows, noisy):
        self.runs = defaultdict(list)
        for row in rows:
            self.runs[row["variant"]].append(row)
        lowest = min(self.median(variant, "test_balanced_error") for variant in self.runs)
        self.allowed = lowest + MARGIN if noisy and lowest > RIGHT else RIGHT
        self.penalty = PENALTY * max(float(row["work"]) for row in rows)
        self.solvable = any(map(self.right, rows))
        self.hard = self.median("default", "generations_to_best") > EASY_GENERATIONS

    def median(self, variant, column):
        return statistics.median(float(row[column]) for row in self.runs[variant])

    def right(self, row):
        return float(row["test_balanced_error"]) <= self.allowed

    def solved(self, variant):
        return statistics.fmean(map(self.right, self.runs[variant]))

    def log_cost(self, variant):
        return statistics.fmean(
            math.log(float(row["work_to_best"]) if self.right(row) else self.penalty)
            for row in self.runs[variant]
        )


def ratio(tasks, variant):
    """The variant's work for each unit of the default's, as a geometric mean."""
    found = Estimate.of([each.log_cost(variant) - each.log_cost("default") for each in tasks])
    return "×{:.2f} ({:.2f} to {:.2f})".format(*map(math.exp, (found.mean, found.low, found.high)))


def report(rows, noisy):
    by_task = defaultdict(list)
    for row in rows:
        by_task[row["task"]].append(row)
    every = {name: Task(own, noisy[name]) for name, own in by_task.items()}
    tasks = [task for task in every.values() if task.solvable]
    hard, easy = [t for t in tasks if t.hard], [t for t in tasks if not t.hard]
    print(f"Of {len(every)} tasks, some run solves {len(tasks)}. The hard ones are:")
    print(*(name for name, task in every.items() if task in hard), end="\n\n")
    print(f"| variant | solved | work on {len(hard)} hard | on {len(easy)} easy | on all |")
    print("|---|--:|--:|--:|--:|")
    for variant in dict.fromkeys(row["variant"] for row in rows):
        solved = sum(task.solved(variant) for task in tasks)
        cells = ["1" if variant == "default" else ratio(t, variant) for t in (hard, easy, tasks)]
        print(f"| {variant} | {solved:.1f} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new folder, or one to go on with")
    parser.add_argument("suites", nargs="+", metavar="FOLDER[:N]")
    parser.add_argument("--modes", nargs="+", default=[], metavar="TASK", help="use modes.pl")
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13, 14, 15])
    parser.add_argument("--work", type=int, default=8_000_000, help="the most for one run")
    args = parser.parse_args()
    tasks = [task for suite in args.suites for task in tasks_in(suite, args.modes)]
    study = {
        "tasks": {name: settings for name, settings, _ in tasks},
        "settings": {"stop.work": args.work},
        "variants": VARIANTS,
        "seeds": args.seeds,
        "baseline": "default",
    }
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "ablation.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    command = [GELOG, "study", args.out / "ablation.yaml", "--out", args.out / "study", "--quiet"]
    succeeded(command, limit=24 * 3600)
    report(read_csv(args.out / "study/runs.csv"), {name: noisy for name, _, noisy in tasks})


if __name__ == "__main__":
    main()
