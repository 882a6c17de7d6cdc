"""gelog's command beside tuned LightGBM and RuleFit, on a suite of tables and databases.

    python -m benchmarks.tables SUITE [--tasks NAME ...] [--systems NAME ...] [--set KEY=VALUE ...]

SUITE holds tasks.csv (name, kind, target, positive) and a folder for each task, with train.csv and
test.csv or with folders train/ and test/. Each system is one whole process on one core, which reads
the files, learns and scores the test rows. The peers need `pip install lightgbm imodels six`.
"""

import argparse
import csv
import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import GELOG, succeeded

SYSTEMS = ("gelog", "lightgbm", "rulefit")
FIGURES = {"auc": ".4f", "r2": ".4f", "log_loss": ".4f", "conditions": ",.0f", "seconds": ".1f"}


def measure(system, task, suite, settings):
    suffix = "" if task["kind"] == "database" else ".csv"
    train, test = (suite / task["name"] / f"{part}{suffix}" for part in ("train", "test"))
    positive = ["--positive", task["positive"]] if task["positive"] else []
    if system != "gelog":
        peer = [sys.executable, "-m", "benchmarks.table_peers", system]
        done = succeeded([*peer, train, test, task["target"], *positive], one_core=True)
        return json.loads(done.output.splitlines()[-1]) | {"seconds": done.seconds}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "run"
        command = [GELOG, "run", train, "--test", test, "--target", task["target"], *positive]
        changes = [word for each in settings for word in ("--set", each)]
        done = succeeded([*command, *changes, "--out", out, "--quiet"], one_core=True)
        summary = json.loads((out / "summary.json").read_text())
    return summary["test"] | {"conditions": summary["conditions"], "seconds": done.seconds}


def show(name, system, results):
    """The means of some results, as a row of the table."""
    cells = []
    for figure, form in FIGURES.items():
        values = [each[figure] for each in results if each.get(figure) is not None]
        cells.append(format(statistics.mean(values), form) if values else "")
    print(f"| {name} | {system} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", type=Path)
    parser.add_argument("--tasks", nargs="+", help="names, or kinds")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--set", nargs="+", default=[], help="gelog's settings")
    args = parser.parse_args()
    with (args.suite / "tasks.csv").open() as file:
        tasks = list(csv.DictReader(file))
    print("| task | system | AUC | R² | log loss | conditions | seconds |")
    print("|---|---|--:|--:|--:|--:|--:|")
    by_kind = {}
    for task in tasks:
        if not args.tasks or {task["name"], task["kind"]} & set(args.tasks):
            for system in args.systems:
                result = measure(system, task, args.suite, args.set)
                by_kind.setdefault((task["kind"], system), []).append(result)
                show(task["name"], system, [result])
    for (kind, system), results in by_kind.items():
        show(f"**mean, {kind}**", system, results)


if __name__ == "__main__":
    main()
