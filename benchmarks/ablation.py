"""What each part of the search is worth, on a folder of tasks as for `benchmarks.compare`.

It runs a study, and prints each variant's difference from the default with a 95% interval over
the tasks. Work is compared as a geometric mean of ratios.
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
    "equal probabilities": {"adaptation.method": "none"},
    "success": {"adaptation.method": "success"},
    "guided alone": {"evolution.operators": ["guided"]},
    "blind alone": {"evolution.operators": ["blind"]},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--modes", nargs="+", default=[], metavar="TASK", help="use modes.pl")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    tasks = {
        folder.name: {
            "source": str(folder),
            "test": str(folder / "test.pl"),
            "bias": str(folder / ("modes.pl" if folder.name in args.modes else "bias.pl")),
        }
        for folder in sorted(path.parent.resolve() for path in args.tasks.glob("*/test.pl"))
    }
    args.out.mkdir(parents=True, exist_ok=True)
    study = {"tasks": tasks, "variants": VARIANTS, "seeds": args.seeds, "baseline": "default"}
    (args.out / "ablation.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    succeeded([GELOG, "study", args.out / "ablation.yaml", "--out", args.out / "study", "--quiet"])
    runs = defaultdict(list)
    for row in read_csv(args.out / "study/runs.csv"):
        runs[row["variant"], row["task"]].append(row)

    def per_task(variant, column, scale=float):
        return [
            statistics.fmean(scale(float(r[column])) for r in runs[variant, task]) for task in tasks
        ]

    def against_default(variant, column, scale=float):
        pairs = zip(per_task(variant, column, scale), per_task("default", column, scale))
        found = Estimate.of([own - default for own, default in pairs])
        return found.mean, found.low, found.high

    print("| variant | error % | more error, points | all work | work to its best program |")
    print("|---|--:|--:|--:|--:|")
    for variant in VARIANTS:
        error = 100 * statistics.fmean(per_task(variant, "test_balanced_error"))
        more = [100 * each for each in against_default(variant, "test_balanced_error")]
        cells = ["{:+.2f} ({:+.2f} to {:+.2f})".format(*more)]
        for column in ("work", "work_to_best"):
            ratios = map(math.exp, against_default(variant, column, math.log))
            cells.append("×{:.2f} ({:.2f} to {:.2f})".format(*ratios))
        print(
            f"| {variant} | {error:.2f} | {' | '.join([''] * 3 if variant == 'default' else cells)} |"
        )


if __name__ == "__main__":
    main()
