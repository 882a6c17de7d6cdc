"""Functions from a few pairs: one core, whole process, judged by first answers in plain swipl.

A suite is a folder of Popper tasks, each with a test.pl, and a tasks.csv that lists them. The
search was developed on the first half of that list, so the halves are reported apart.
"""

import argparse
import csv
import json
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import GELOG, succeeded


def gelog(task, seconds, scratch):
    command = [GELOG, "run", task, "--seconds", seconds, "--out", scratch / "run", "--quiet"]
    return succeeded(command, one_core=True).seconds, scratch / "run" / "best.pl"


def popper(task, seconds, scratch):
    """Popper did best on these suites with four variables, and no recursion or invention."""
    own = Path(shutil.copytree(task, scratch / "task"))
    bias = re.sub(r"(?m)^enable_(pi|recursion)\.", "", (task / "bias.pl").read_text())
    (own / "bias.pl").write_text(f"{bias}\nmax_vars(4).\n")
    program = scratch / "program.pl"
    return peers.popper(own, seconds, program, noisy=False), program


def accuracy(task, program):
    script = Path(__file__).with_name("first_answers.pl")
    files = task / "bk.pl", program, task / "test.pl"
    done = succeeded(["swipl", "-q", "-f", "none", "--on-error=print", script, "--", *files])
    right, count = json.loads(done.output.splitlines()[-1])
    return right / count


def halves(suite):
    with (suite / "tasks.csv").open(newline="") as index:
        tasks = [suite.resolve() / row["name"] for row in csv.DictReader(index)]
    return {"first": tasks[: len(tasks) // 2], "second": tasks[len(tasks) // 2 :]}


def measure(learner, task, seconds):
    with tempfile.TemporaryDirectory() as scratch:
        taken, program = learner(task, seconds, Path(scratch))
        score = accuracy(task, program)
    print(f"{task.name} {learner.__name__} {score:.2f} {taken:.2f} s", flush=True)
    return score, taken


def row(title, results):
    scores, times = zip(*results)
    mean, median = statistics.fmean(scores), statistics.median(times)
    return f"| {title} | {len(scores)} | {mean:.3f} | {scores.count(1)} | {median:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+", metavar="SUITE")
    parser.add_argument("--half", choices=("first", "second"), help="run only this one")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--tasks", type=int, metavar="N", help="only the first N of each half")
    parser.add_argument(
        "--peer-tasks",
        type=int,
        default=20,
        metavar="N",
        help="Popper, if POPPER is set, gets the first N of the last half that is run",
    )
    args = parser.parse_args()
    rows = []
    for suite in args.suites:
        chosen = [each for each in halves(suite).items() if args.half in (None, each[0])]
        for half, tasks in chosen:
            results = [measure(gelog, task, args.seconds) for task in tasks[: args.tasks]]
            rows.append(row(f"{suite.name}, {half} half | gelog", results))
        if "popper" in peers.installed() and args.peer_tasks:
            shared = tasks[: min(args.peer_tasks, len(results))]
            title = f"{suite.name}, {len(shared)} of the {half} half"
            rows.append(row(f"{title} | gelog", results[: len(shared)]))
            rows.append(
                row(f"{title} | Popper", [measure(popper, t, args.seconds) for t in shared])
            )
    print("\n| suite | learner | tasks | mean accuracy | wholly right | median seconds |")
    print("|---|---|--:|--:|--:|--:|", *rows, sep="\n")


if __name__ == "__main__":
    main()
