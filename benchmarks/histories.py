"""Histories: accuracy on later cutoffs, and time beside DuckDB as the events grow."""

import argparse
import csv
import json
import resource
import statistics
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.timing import GELOG, succeeded

EVENTS_EACH, CUTOFFS_EACH = 400, 20  # of an account
# What a user would write: 20 features from one join of each cutoff to its account's past.
WINDOWS = [
    f"{reduced} FILTER (cutoff - day < {days})"
    for days in (7, 30, 90, 180, 365)
    for reduced in ("count(day)", "sum(amount)", "avg(amount)")
]
OTHERS = [
    "count(day)",
    "min(cutoff - day)",
    "max(cutoff - day)",
    "max(amount)",
    "arg_max(amount, day)",
]
DIRECT = f"""
import duckdb, sys
duckdb.sql(f'''CREATE TABLE features AS SELECT id, {", ".join(WINDOWS + OTHERS)}
    FROM '{{sys.argv[1]}}/checks.csv' c LEFT JOIN '{{sys.argv[1]}}/events.csv' e
    ON e.account_id = c.account_id AND day <= cutoff GROUP BY id''')
"""


def write_accounts(folder, cutoffs, noisy):
    """The label is whether over 40 events lie in the last 90 days, or its odds grow with two windows."""
    accounts, database = cutoffs // CUTOFFS_EACH, duckdb.connect()
    folder.mkdir()

    def drawn(salt, count):
        return f"(hash(hash(n) + {salt}::HUGEINT) % {count})::INTEGER"

    label = "recent > 40"
    if noisy:
        label = f"{drawn(6, 1000)} < 1000 / (1 + exp((36 - recent) / 6 + (spent - 600) / 300))"
    database.sql(f"""
        CREATE TABLE accounts AS SELECT 'a' || n AS account_id, {drawn(0, 60)} AS age
            FROM range({accounts}) t(n);
        CREATE TABLE events AS SELECT 'a' || {drawn(1, accounts)} AS account_id,
            DATE '2020-01-01' + {drawn(2, 1000)} AS day, {drawn(3, 10000)} / 100 AS amount,
            ['card', 'cash', 'fee'][{drawn(4, 3)} + 1] AS kind FROM range({accounts * EVENTS_EACH}) t(n);
        CREATE TABLE checks AS SELECT 'c' || n AS id, account_id, cutoff, ({label})::INTEGER AS y FROM (
            SELECT n, c.account_id, cutoff, count(day) AS recent,
                coalesce(sum(amount) FILTER (cutoff - day < 30), 0) AS spent
            FROM (SELECT n, 'a' || n % {accounts} AS account_id,
                DATE '2020-06-01' + {drawn(5, 800)} AS cutoff FROM range({cutoffs}) t(n)) c
            LEFT JOIN events e ON e.account_id = c.account_id AND cutoff - day BETWEEN 0 AND 89
            GROUP BY ALL) ORDER BY n
    """)
    for table in ("accounts", "events", "checks"):
        database.sql(f"COPY {table} TO '{folder / table}.csv'")
    return folder


def cpu_seconds(command):
    """Of the command and its children, so that other work on the machine does not count."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    succeeded(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(source, out, *words):
    """The CPU seconds that it takes, and its summary."""
    command = [GELOG, "run", source, "--out", out, "--set", "task.as_of=cutoff", "--workers", 1]
    seconds = cpu_seconds([*command, *words])
    return seconds, json.loads((out / "summary.json").read_text())


def suite(tasks, scratch):
    print("| task | AUC | conditions | CPU s |\n|---|--:|--:|--:|")
    with (tasks / "tasks.csv").open(encoding="utf-8") as file:
        listed = [row for row in csv.reader(file) if row[1] == "history"]
    scores = []
    for name, _, target, positive, *_ in listed:
        folder = next(tasks.rglob(name))
        words = ["--target", target, "--positive", positive, "--test", folder / "test"]
        seconds, summary = run(folder / "train", scratch / name, *words)
        scores.append(summary["test"]["auc"])
        print(
            f"| {name} | {scores[-1]:.3f} | {summary['conditions']} | {seconds:.1f} |", flush=True
        )
    print(f"| mean | {statistics.fmean(scores):.3f} | | |")


def scale(sizes, scratch):
    print("| cutoffs | labels | gelog s | DuckDB s | ratio | AUC | peak MB so far |")
    print("|--:|---|--:|--:|--:|--:|--:|")
    for cutoffs in sizes:
        for labels in ("exact", "noisy"):
            folder = write_accounts(scratch / f"{cutoffs}-{labels}", cutoffs, labels == "noisy")
            direct = cpu_seconds([sys.executable, "-c", DIRECT, folder])
            seconds, summary = run(folder, folder / "run", "--target", "checks.y")
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            figures = f"{seconds:.1f} | {direct:.1f} | {seconds / direct:.1f}"
            auc = summary["train"]["auc"]
            print(f"| {cutoffs:,} | {labels} | {figures} | {auc:.3f} | {peak:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tasks", type=Path, help="a folder with tasks.csv, and the tasks it lists"
    )
    parser.add_argument("--cutoffs", type=int, nargs="*", default=[10_000, 100_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.tasks:
            suite(args.tasks, Path(scratch))
        if args.cutoffs:
            scale(args.cutoffs, Path(scratch))


if __name__ == "__main__":
    main()
