"""Tasks that need helpers or general recursion: whole process, scored in plain swipl.

A task is a Popper folder with a test.pl, and a test-bk.pl if those examples need other facts.
It is solved at a balanced accuracy of 0.99. benchmarks/nopi.py writes NOPI's tasks in this form.
"""

import argparse
import re
import statistics
import tempfile
from pathlib import Path

from benchmarks.judge import judge
from benchmarks.timing import GELOG, succeeded

SOLVED = 0.99


def run(task, seconds, seed, limits):
    """The time, the score on the task's test examples, and the program."""
    with tempfile.TemporaryDirectory() as scratch:
        out, bias = Path(scratch, "run"), task / "bias.pl"
        if not limits:
            text = re.sub(r"(?m)^max_\w+\(\d+\)\.", "", bias.read_text())
            (bias := Path(scratch, "bias.pl")).write_text(text)
        command = [GELOG, "run", task, "--bias", bias, "--seconds", seconds, "--seed", seed]
        done = succeeded([*command, "--out", out, "--quiet"])
        bk = task / "test-bk.pl" if (task / "test-bk.pl").exists() else task / "bk.pl"
        score = judge(bk, out / "best.pl", task / "test.pl")
        return done.seconds, score, (out / "best.pl").read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="TASK")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-limits", action="store_true", help="take the max_ lines out")
    parser.add_argument("--programs", action="store_true", help="print them too")
    args = parser.parse_args()
    tasks = sorted(path.parent.resolve() for path in args.tasks.glob("*/test.pl"))
    times, solved = [], 0
    print("| task | balanced accuracy | literals | seconds |\n|---|--:|--:|--:|")
    for task in tasks:
        if args.only and task.name not in args.only:
            continue
        seconds, score, program = run(task, args.seconds, args.seed, not args.no_limits)
        times.append(seconds)
        solved += 1 - score.error >= SOLVED - 1e-9
        print(f"| {task.name} | {1 - score.error:.3f} | {score.literals} | {seconds:.2f} |")
        if args.programs:
            print(program)
    mean = statistics.geometric_mean(times)
    print(f"\n{solved} of {len(times)} solved, in a geometric mean of {mean:.2f} s.")


if __name__ == "__main__":
    main()
