"""Turns a folder of Popper tasks into one for `benchmarks.compare`, with a stratified 70/30 split."""

import argparse
import shutil
import subprocess
from pathlib import Path
from random import Random

LIST = (
    "consult(exs), forall((member(G, [pos(_), neg(_)]), catch(G, _, fail)), format('~k.~n', [G]))"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    index = ["name,noisy"]
    for task in sorted(path.parent for path in args.tasks.glob("*/exs.pl")):
        own = shutil.copytree(task, args.out / task.name)
        command = ["swipl", "-q", "-g", LIST, "-t", "halt"]
        lines = subprocess.run(command, cwd=own, capture_output=True, text=True).stdout.splitlines(
            True
        )
        train, test = [], []
        for label in ("pos(", "neg("):
            alike = [line for line in dict.fromkeys(lines) if line.startswith(label)]
            Random(args.seed).shuffle(alike)
            held = round(0.3 * len(alike))
            train, test = train + alike[held:], test + alike[:held]
        (own / "exs.pl").write_text("".join(train))
        (own / "test.pl").write_text("".join(test))
        index.append(f"{task.name},{'yes' if 'noisy' in task.name else 'no'}")
    (args.out / "tasks.csv").write_text("\n".join(index) + "\n")


if __name__ == "__main__":
    main()
