"""gelog beside Popper and Aleph on a folder of tasks: one core, whole process, plain swipl.

A task is a folder with bk.pl, exs.pl, test.pl, bias.pl and, for Aleph, modes.pl.
An optional tasks.csv (columns name, noisy) tells Popper where to use --noisy.
"""

import argparse
import csv
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks import peers
from benchmarks.judge import Score, judge
from benchmarks.timing import GELOG, succeeded

SLOW_SECONDS = 5
ERROR_MARGIN = 0.03
FULL_LIMIT = 60


class Result(NamedTuple):
    seconds: float
    score: Score


def run_gelog(gelog, task, limit, seeds, bias):
    """The median time, and the score of the seed with the median error."""
    results = []
    for seed in range(1, seeds + 1):
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "run")
            command = [gelog, "run", task, "--bias", task / bias, "--seed", seed, "--out", out]
            ceiling = ["--seconds", limit] if limit < FULL_LIMIT else []
            done = succeeded([*command, *ceiling, "--quiet"], one_core=True)
            score = judge(task / "bk.pl", out / "best.pl", task / "test.pl")
        results.append(Result(done.seconds, score))
    scores = sorted((result.score for result in results), key=lambda score: score.error)
    return Result(statistics.median(r.seconds for r in results), scores[len(scores) // 2])


def run_peer(peer, task, limit, noisy, cache):
    """A peer's result, measured once and then read from the cache file."""
    key = [peer, task.name, str(limit)]
    with cache.open("a+", newline="") as file:
        file.seek(0)
        for row in csv.reader(file):
            if row[:3] == key:
                return Result(float(row[3]), Score(*map(int, row[4:])))
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, "program.pl")
            seconds = peers.PEERS[peer](task, limit, program, noisy=noisy)
            score = judge(task / "bk.pl", program, task / "test.pl")
        csv.writer(file).writerow([*key, round(seconds, 3), *score])
    return Result(seconds, score)


def print_table(results, systems):
    print("| task |", " | ".join(f"{s} error % | {s} s" for s in systems), "|")
    print("|---|" + "--:|" * 2 * len(systems))
    for task, row in results.items():
        cells = (f"{100 * row[s].score.error:.1f} | {row[s].seconds:.2f}" for s in systems)
        print(f"| {task} |", " | ".join(cells), "|")
    cells = (
        f"**{mean_error(results, s):.2f}** | "
        f"**{statistics.geometric_mean(row[s].seconds for row in results.values()):.2f}**"
        for s in systems
    )
    print("| **mean (times: geometric)** |", " | ".join(cells), "|\n")


def mean_error(results, system):
    return 100 * statistics.mean(row[system].score.error for row in results.values())


def print_speedup(results, peer):
    slow = [(r["gelog"], r[peer]) for r in results.values() if r[peer].seconds >= SLOW_SECONDS]
    ratios = [
        theirs.seconds / ours.seconds
        if ours.score.error <= theirs.score.error + ERROR_MARGIN
        else 1.0
        for ours, theirs in slow
    ]
    if ratios:
        speedup = statistics.geometric_mean(ratios)
        print(f"{speedup:.1f} times faster than {peer} on the {len(slow)} tasks where it is slow.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="TASK")
    parser.add_argument("--modes", nargs="+", default=[], metavar="TASK", help="use modes.pl")
    parser.add_argument("--limits", nargs="+", type=int, default=[FULL_LIMIT, 10, 2])
    parser.add_argument("--seeds", type=int, default=5, help="0 runs the peers alone")
    parser.add_argument("--beside", metavar="COMMAND", help="another gelog, to run beside this one")
    parser.add_argument("--cache", type=Path, default=Path("runs/peers.csv"))
    args = parser.parse_args()
    args.cache.parent.mkdir(parents=True, exist_ok=True)
    index = args.tasks / "tasks.csv"
    rows = csv.DictReader(index.read_text().splitlines()) if index.exists() else []
    noisy = {row["name"] for row in rows if row["noisy"] == "yes"}
    tasks = sorted(path.parent.resolve() for path in args.tasks.glob("*/test.pl"))
    tasks = [task for task in tasks if task.name in args.only or not args.only]
    versions = {"gelog": GELOG} if args.seeds else {}
    if versions and args.beside:
        versions["other"] = args.beside
    systems = [*versions, *peers.installed()]
    by_limit = {}
    for limit in args.limits:
        results = by_limit[limit] = {task.name: {} for task in tasks}
        for task in tasks:
            bias = "modes.pl" if task.name in args.modes else "bias.pl"
            for system in systems:
                results[task.name][system] = (
                    run_gelog(versions[system], task, limit, args.seeds, bias)
                    if system in versions
                    else run_peer(system, task, limit, task.name in noisy, args.cache)
                )
        if limit == max(args.limits):
            print_table(results, systems)
            for peer in peers.installed() if args.seeds else []:
                print_speedup(results, peer)
    print("\n| limit, s |", " | ".join(f"{s} error %" for s in systems), "|")
    print("|--:|" + "--:|" * len(systems))
    for limit, results in by_limit.items():
        print(f"| {limit} |", " | ".join(f"{mean_error(results, s):.2f}" for s in systems), "|")


if __name__ == "__main__":
    main()
