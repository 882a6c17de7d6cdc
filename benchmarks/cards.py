"""gelog on small tables, skewed amounts and many classes, and on noise with long tails.

    python -m benchmarks.cards SUITE [--tasks NAME ...]

SUITE holds tasks.csv (name, kind, target, positive, loss) and a folder for each task: data.csv with
folds.csv if its kind is `small`, and else train.csv and test.csv. `noise` is a kind with no files.
"""

import argparse
import csv
import itertools
import statistics
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import mean_tweedie_deviance

import gelog
from gelog.runs.folder import Folder

KINDS = ("small", "skewed", "classes", "noise")
FIGURES = {"auc": ".4f", "log_loss": ".4f", "skill": ".4f", "conditions": ".1f", "jaccard": ".2f"}
FIGURES["seconds"] = ".2f"


def measure(task, train, test):
    positive = {"positive": [task["positive"]]} if task["positive"] else {}
    began = time.process_time()
    result = gelog.learn(train, target=task["target"], test=test, workers=1, **positive)
    found = {"seconds": time.process_time() - began, "conditions": result.summary.conditions}
    model = Folder(result.folder).model()
    found["columns"] = model.called() & set(model.schema.predicates())
    if not model.is_amount:
        return found | {"auc": result.test.auc, "log_loss": result.test.log_loss}
    mean, actual = train[task["target"]].mean(), test[task["target"]]
    predicted = np.array(result.predict(test))
    assert predicted.min() >= 0
    ours, constant = (
        mean_tweedie_deviance(actual, each, power=1 if task["loss"] == "poisson" else 1.5)
        for each in (predicted.clip(mean / 100), np.full(len(test), mean))
    )
    return found | {"skill": 1 - ours / constant}


def means(results):
    figures = {name: [each[name] for each in results if name in each] for name in FIGURES}
    return {name: statistics.mean(values) for name, values in figures.items() if values}


def of_task(task, folder):
    if task["kind"] != "small":
        return measure(task, pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "test.csv"))
    data, folds = pd.read_csv(folder / "data.csv"), pd.read_csv(folder / "folds.csv")["fold"]
    results = [measure(task, data[folds != n], data[folds == n]) for n in sorted(set(folds))]
    pairs = itertools.combinations([each["columns"] for each in results], 2)
    return means(results) | {
        "jaccard": statistics.mean(len(a & b) / (len(a | b) or 1) for a, b in pairs)
    }


def noise_with_rules(tables=100):
    count = 0
    for seed in range(tables):
        draw = np.random.default_rng(seed)
        rows = int(draw.choice([200, 600, 2000]))
        frame = pd.DataFrame(draw.lognormal(size=(rows, 5)).round(2), columns=list("abcde"))
        frame["kind"] = draw.choice(list("pqrstu"), rows)
        tail = draw.lognormal(3, 2, rows) if seed % 2 else 10 * draw.pareto(1.2, rows)
        frame["cost"] = (tail * (draw.random(rows) < draw.choice([0.3, 1]))).round(2)
        count += gelog.learn(frame, target="cost", workers=1).summary.clauses > 0
    return count


def show(name, result):
    cells = [format(result[key], form) if key in result else "" for key, form in FIGURES.items()]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", type=Path)
    parser.add_argument("--tasks", nargs="+", default=KINDS, help="names, or kinds")
    args = parser.parse_args()
    with (args.suite / "tasks.csv").open() as file:
        tasks = [
            row for row in csv.DictReader(file) if {row["name"], row["kind"]} & set(args.tasks)
        ]
    print("| task | AUC | log loss | deviance explained | conditions | Jaccard | CPU seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for kind, own in itertools.groupby(tasks, lambda task: task["kind"]):
        results = []
        for task in own:
            results.append(of_task(task, args.suite / task["name"]))
            show(task["name"], results[-1])
        show(f"**mean, {kind}**", means(results))
    if "noise" in args.tasks:
        print(f"\nOf 100 tables of noise with long tails, {noise_with_rules()} get a rule.")


if __name__ == "__main__":
    main()
