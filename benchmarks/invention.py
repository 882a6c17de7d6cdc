"""Tasks with a known answer, such as planted programs: whole process, scored in plain swipl.

A task is a Popper folder with a test.pl, and a test-bk.pl if those examples need other facts.
It is solved at a balanced accuracy of 0.99. With no negatives it is a function, and only its first
answers count. benchmarks/nopi.py writes NOPI's tasks in this form.
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from benchmarks import functions
from benchmarks.judge import judge
from benchmarks.timing import GELOG, succeeded

SOLVED = 0.99


def without_limits(task, random):
    bias = task / "bias.pl"
    bias.write_text(re.sub(r"(?m)^max_\w+\(\d+\)\.", "", bias.read_text()))


def raised_limits(task, random):
    bias = task / "bias.pl"
    doubled = re.sub(r"(max_\w+)\((\d+)\)", lambda m: f"{m[1]}({2 * int(m[2])})", bias.read_text())
    bias.write_text(doubled)


def shuffled_modes(task, random):
    lines = (task / "bias.pl").read_text().splitlines()
    (task / "bias.pl").write_text("\n".join(random.sample(lines, len(lines))) + "\n")


def irrelevant_predicates(task, random):
    """Twenty copies of the kb's tables of facts, each with its first arguments permuted."""
    bias, bk, facts = (
        (task / "bias.pl").read_text(),
        (task / "bk.pl").read_text(),
        defaultdict(list),
    )
    for name, first, rest in re.findall(r"(?m)^(\w+)\((\w+)(.*)\)\.$", bk):
        facts[name].append((first, rest))
    types = dict(re.findall(r"type\((\w+),\((\w+)", bias))
    tables = [each for each in facts if len(facts[each]) > 1]
    if not tables:
        raise SystemExit("A task's kb has no table of facts to copy. Leave it out with --only.")
    for number in range(20):
        name = random.choice(tables)
        values = sorted({v for p in facts if types[p] == types[name] for v, _ in facts[p]})
        other = dict(zip(values, random.sample(values, len(values))))
        bk += "".join(f"q{number}({other[first]}{rest}).\n" for first, rest in facts[name])
        line = next(each for each in bias.splitlines() if f"body_pred({name}," in each)
        bias += line.replace(f"({name},", f"(q{number},") + "\n"
    (task / "bias.pl").write_text(bias)
    (task / "bk.pl").write_text(bk)


CHANGES = {
    "no-limits": without_limits,
    "raised-limits": raised_limits,
    "shuffled-modes": shuffled_modes,
    "irrelevant-predicates": irrelevant_predicates,
}


def run(original, args):
    """The time, the counted work, the accuracy on the test examples, the size, and the program."""
    with tempfile.TemporaryDirectory() as scratch:
        out, task = Path(scratch, "run"), Path(scratch, "task")
        shutil.copytree(original, task, copy_function=shutil.copyfile)
        for change in args.change:
            CHANGES[change](task, Random(original.name))
        limit = ["--seconds", args.seconds] if args.seconds else []
        command = [GELOG, "run", task, *limit, "--seed", args.seed, "--workers", 1]
        done = succeeded([*command, "--out", out, "--quiet"], one_core=args.one_core)
        bk = task / "test-bk.pl" if (task / "test-bk.pl").exists() else task / "bk.pl"
        score = judge(bk, out / "best.pl", task / "test.pl")
        accuracy = 1 - score.error
        if "neg(" not in (task / "exs.pl").read_text():
            accuracy = functions.accuracy(task, out / "best.pl")
        work = json.loads((out / "summary.json").read_text())["work"]
        return done.seconds, work, accuracy, score.literals, (out / "best.pl").read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="TASK")
    parser.add_argument("--seconds", type=float, default=20, help="0 lets a run stop by itself")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--noisy", type=float, default=SOLVED, help="what solves a noisy-* task")
    parser.add_argument("--change", nargs="+", default=[], choices=CHANGES)
    parser.add_argument("--one-core", action="store_true", help="pin Python and Prolog to it")
    parser.add_argument("--programs", action="store_true", help="print them too")
    args = parser.parse_args()
    tasks = sorted(path.parent.resolve() for path in args.tasks.glob("*/test.pl"))
    times, solved = [], Counter()
    print(
        "| task | balanced accuracy | literals | seconds | work, millions |\n|---|--:|--:|--:|--:|"
    )
    for task in (each for each in tasks if not args.only or each.name in args.only):
        seconds, work, accuracy, literals, program = run(task, args)
        family = task.name.partition("-")[0]
        times.append(seconds)
        solved[family] += accuracy >= (args.noisy if family == "noisy" else SOLVED) - 1e-9
        cells = task.name, f"{accuracy:.3f}", literals, f"{seconds:.2f}", f"{work / 1e6:.2f}"
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        if args.programs:
            print(program)
    print(
        f"\n{solved.total()} of {len(times)} solved, in a median of {statistics.median(times):.2f} s."
    )
    if len(solved) <= 5:
        print(", ".join(f"{family}: {count}" for family, count in solved.items()))


if __name__ == "__main__":
    main()
