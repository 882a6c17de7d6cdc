"""Memory and time per generation over a long run, early against late.

python -m benchmarks.endurance [SOURCE] [--generations 10000] [--memory 100]
"""

import argparse
import itertools
import tempfile
from pathlib import Path

from benchmarks.timing import GELOG, succeeded
from benchmarks.usage import Usage
from gelog.files import read_csv

PARTS = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", nargs="?", default="configs/krk.yaml")
    parser.add_argument("--generations", type=int, default=10_000)
    parser.add_argument("--memory", type=float, default=100, help="evaluation.memory, in MB")
    args = parser.parse_args()
    settings = {
        "evolution.generations": args.generations,
        "evaluation.memory": args.memory,
        "stop.early": False,
    }
    words = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    with tempfile.TemporaryDirectory() as out:
        with Usage() as usage:
            succeeded([GELOG, "run", args.source, *words, "--out", out, "--quiet"])
        rows = read_csv(Path(out, "statistics.csv"))
    print("| generations | ms a generation | µs a unit of work | peak MB |\n|---|--:|--:|--:|")
    marks = [round(part * (len(rows) - 1) / PARTS) for part in range(PARTS + 1)]
    for first, last in itertools.pairwise(marks):
        began, ended = (float(rows[n]["seconds"]) for n in (first, last))
        work = int(rows[last]["work"]) - int(rows[first]["work"])
        peak = max((mb for seconds, mb in usage.samples if began <= seconds <= ended), default=0)
        pace = f"{(ended - began) / (last - first) * 1e3:.2f} | {(ended - began) / work * 1e6:.2f}"
        print(f"| {first:,} to {last:,} | {pace} | {peak:,.0f} |")


if __name__ == "__main__":
    main()
