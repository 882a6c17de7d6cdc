"""Two islands on two workers against one population: work in equal time, and time to equal quality.

    python -m benchmarks.islands SOURCE... [--seconds 20] [--seeds 6]

Equal quality is the highest fitness that both runs of a seed reach. Use tasks with one target, and
a machine with two idle cores.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.timing import GELOG, succeeded
from benchmarks.usage import Usage
from gelog.files import read_csv


class Run(NamedTuple):
    work: int
    cpu_seconds: float
    curve: list[tuple[float, float]]  # seconds and fitness

    @property
    def best(self):
        return max(fitness for _, fitness in self.curve)

    def seconds_to(self, goal):
        return min(seconds for seconds, fitness in self.curve if fitness >= goal)


def run(source, islands, seed, seconds):
    with tempfile.TemporaryDirectory() as out:
        words = "--islands", islands, "--workers", islands, "--seed", seed, "--seconds", seconds
        with Usage() as usage:
            succeeded([GELOG, "run", source, *words, "--set", "stop.early=false", "--out", out])
        rows = read_csv(Path(out, "statistics.csv"))
        work = json.loads(Path(out, "summary.json").read_text())["work"]
    curve = [(float(row["seconds"]), float(row["best_fitness"])) for row in rows]
    return Run(work, usage.cpu_seconds, curve)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seeds", type=int, default=6)
    args = parser.parse_args()
    print(
        "| task | seed | work, two / one | CPU, two / one | fitness, one | two | seconds, one | two |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    work, sooner = [], []
    for source in args.sources:
        for seed in range(1, args.seeds + 1):
            one, two = (run(source, islands, seed, args.seconds) for islands in (1, 2))
            goal = min(one.best, two.best)
            figures = [two.work / one.work, two.cpu_seconds / one.cpu_seconds, one.best, two.best]
            figures += [one.seconds_to(goal), two.seconds_to(goal)]
            cells = " | ".join(f"{figure:.2f}" for figure in figures)
            print(f"| {Path(source).stem} | {seed} | {cells} |", flush=True)
            work.append(figures[0])
            sooner.append(figures[-2] / figures[-1])
    print(
        f"\nGeometric means: {geometric_mean(work):.2f} times the work, and equal quality "
        f"{geometric_mean(sooner):.2f} times as soon; sooner in {sum(r > 1 for r in sooner)} runs."
    )


if __name__ == "__main__":
    main()
