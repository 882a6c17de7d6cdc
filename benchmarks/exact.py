"""Puzzles and games, whose labels are clean: whole process, scored in plain swipl.

A task is a Popper folder with a test.pl, or a folder with a bias.pl and the folders train and
test, each with its own bk.pl and exs.pl. It is solved if no test example is wrong.
"""

import argparse
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.judge import judge
from benchmarks.timing import GELOG, timed


class Task(NamedTuple):
    name: str
    bias: Path
    train: Path
    test_bk: Path
    test_examples: Path

    @property
    def complete(self):
        files = self.train / "bk.pl", self.train / "exs.pl", self.test_bk, self.test_examples
        return all(each.is_file() and each.stat().st_size for each in files)


def task_in(folder):
    if (folder / "train").is_dir():
        parts = folder / "train", folder / "test/bk.pl", folder / "test/exs.pl"
    else:
        parts = folder, folder / "bk.pl", folder / "test.pl"
    return Task(folder.name, folder / "bias.pl", *parts)


def run(task, args, runs):
    """The time, and the errors on the training and the test examples; None if gelog refused."""
    out = runs / task.name
    limit = ["--set", f"stop.work={args.work}"] if args.work else ["--seconds", args.seconds]
    command = [args.gelog, "run", task.train, "--bias", task.bias, *limit, "--seed", args.seed]
    done = timed([*command, "--out", out, "--quiet"])
    if done.status:
        return done.seconds, None, None
    train = judge(task.train / "bk.pl", out / "best.pl", task.train / "exs.pl")
    test = judge(task.test_bk, out / "best.pl", task.test_examples)
    return done.seconds, train.fn + train.fp, test.fn + test.fp


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="TASK")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth task")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--work", type=int, help="a limit on counted work, in place of --seconds")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="tasks to run at once")
    parser.add_argument("--gelog", default=GELOG, help="the command of another version")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to leave the runs")
    args = parser.parse_args()
    found = [task_in(path.parent.resolve()) for path in sorted(args.tasks.glob("*/bias.pl"))]
    tasks = [task for task in found if task.complete][:: args.every]
    tasks = [task for task in tasks if task.name in args.only or not args.only]
    times, unsolved = [], []
    print("| task | training errors | test errors | seconds |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        results = pool.map(lambda task: run(task, args, args.keep or Path(scratch)), tasks)
        for task, (seconds, train, test) in zip(tasks, results):
            errors = "no program | " if test is None else f"{train} | {test}"
            print(f"| {task.name} | {errors} | {seconds:.2f} |", flush=True)
            times.append(seconds)
            if test != 0:
                unsolved.append(task.name)
    solved, median = len(tasks) - len(unsolved), statistics.median(times)
    print(f"\n{solved} of {len(tasks)} solved ({solved / len(tasks):.0%}); median {median:.2f} s.")
    print("Unsolved:", *unsolved or ["none"])


if __name__ == "__main__":
    main()
