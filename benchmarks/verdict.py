"""How often the verdict "nothing generalises" is right, on planted rules and on shuffled labels.

    python -m benchmarks.verdict [--tasks 100] [--seed 1] [--work N]

Each task is run twice with the default settings: with labels that follow one to three planted
rules, and with the same labels shuffled. It fails if either verdict is right on less than 95%.
That takes about 15 minutes of one slow core; `--work 400000` caps each search, for a quicker look.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gelog

SIZES = (20, 40, 80, 150, 300, 600, 1500, 4000)
RATES = (0.02, 0.06, 0.15, 0.3, 0.5)  # the share of examples that the rules cover
NOISE = ((1.0, 0.0), (0.9, 0.02), (0.8, 0.06))  # the chance of a positive, inside and outside them
LEAST_COVERED = 10  # examples for each rule; fewer leave little for any test to find
GOAL = 0.95


class Design(NamedTuple):
    kind: str
    size: int
    rate: float
    rules: int
    noise: tuple[float, float]


def numbers(random, size, rate, rules):
    """A table of numbers. Each rule is one to three thresholds."""
    length = random.integers(1, 4)
    cells = random.random((size, rules * length + random.integers(2, 10))).round(3)
    high = cells[:, : rules * length] > 1 - rate ** (1 / length)
    return high.reshape(size, rules, length).all(axis=2).any(axis=1), table_writer(cells)


def categories(random, size, rate, rules):
    """A table of words. Each rule asks for a value in two columns."""
    columns, chance = 2 * rules + random.integers(2, 10), rate**0.5
    others = random.choice(list("bcde")[: random.integers(1, 5)], (size, columns))
    cells = np.where(random.random((size, columns)) < chance, "a", others)
    wanted = cells[:, : 2 * rules] == "a"
    return wanted.reshape(size, rules, 2).all(axis=2).any(axis=1), table_writer(cells)


def properties(random, size, rate, rules):
    """Facts of one argument. Each rule joins two."""
    holds = random.random((size, 2 * rules + random.integers(2, 10))) < rate**0.5
    facts = [f"p{p}(e{e})." for p, e in np.argwhere(holds.T)]
    modes = [f"p{p}(+thing)" for p in range(holds.shape[1]) if holds[:, p].any()]
    covered = holds[:, : 2 * rules].reshape(size, rules, 2).all(axis=2).any(axis=1)
    return covered, prolog_writer(modes, facts)


def parts(random, size, rate, rules):
    """Things with three parts each. A rule asks for a part that has two properties."""
    chance = (1 - (1 - rate) ** (1 / 3)) ** 0.5
    holds = random.random((size * 3, 2 * rules + random.integers(1, 5))) < chance
    facts = [f"has(e{part // 3}, c{part})." for part in range(size * 3)]
    facts += [f"p{p}(c{part})." for p, part in np.argwhere(holds.T)]
    modes = [f"p{p}(+part)" for p in range(holds.shape[1]) if holds[:, p].any()]
    covered = holds[:, : 2 * rules].reshape(size, 3 * rules, 2).all(axis=2).any(axis=1)
    return covered, prolog_writer(["has(+thing, -part)", *modes], facts)


KINDS = {each.__name__: each for each in (numbers, categories, properties, parts)}


def table_writer(cells):
    def write(folder, labels):
        lines = [",".join(f"x{n}" for n in range(cells.shape[1])) + ",y"]
        lines += [",".join([*map(str, row), "yes" if y else "no"]) for row, y in zip(cells, labels)]
        (folder / "t.csv").write_text("\n".join(lines) + "\n")
        return {"source": folder / "t.csv", "target": "y"}

    return write


def prolog_writer(modes, facts):
    def write(folder, labels):
        declared = ["modeh(1, f(+thing)).", *(f"modeb(*, {mode})." for mode in modes)]
        return {
            "source": "\n".join(declared + facts),
            "positives": [f"f(e{e})" for e in np.flatnonzero(labels)],
            "negatives": [f"f(e{e})" for e in np.flatnonzero(~labels)],
        }

    return write


def draw_design(random, kind):
    while True:
        size, rate, rules = random.choice(SIZES), random.choice(RATES), random.integers(1, 4)
        if size * rate >= LEAST_COVERED * rules:
            return Design(kind, int(size), float(rate), int(rules), NOISE[random.integers(3)])


def task_pairs(count, seed):
    """Each design, with its writer and its planted and shuffled labels."""
    for number in range(count):
        random = np.random.default_rng([seed, number])
        kind, size, rate, rules, noise = design = draw_design(random, [*KINDS][number % len(KINDS)])
        covered, write = KINDS[kind](random, size, 1 - (1 - rate) ** (1 / rules), rules)
        labels = random.random(size) < np.where(covered, *noise)
        yield design, write, {"planted": labels, "shuffled": random.permutation(labels)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=int)
    args = parser.parse_args()
    right = {"planted": 0, "shuffled": 0}
    for done, (design, write, labelings) in enumerate(task_pairs(args.tasks, args.seed), 1):
        for name, labels in labelings.items():
            with tempfile.TemporaryDirectory() as folder:
                summary = gelog.learn(**write(Path(folder), labels), work=args.work).summary
            said = any(note.startswith("Nothing generalises") for note in summary.notes)
            if (summary.generalises, said) == (name == "planted", name == "shuffled"):
                right[name] += 1
            else:
                print(f"wrong on {name}: {design}; {summary.clauses} rules", flush=True)
        print(f"{done} tasks: {right}", file=sys.stderr, flush=True)
    for name, count in right.items():
        print(f"{name}: right on {count} of {args.tasks}")
    return int(min(right.values()) < GOAL * args.tasks)


if __name__ == "__main__":
    sys.exit(main())
