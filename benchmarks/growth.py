"""How a whole run's CPU time grows with text columns, categories and classes.

    python -m benchmarks.growth [columns] [categories] [classes]

Each size is ten times the one before, so linear growth is a ratio of at most 10. The labels follow
planted rules, and the training accuracy shows that they were found.
"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

GELOG = Path(sys.executable).with_name("gelog")


def columns(count: int, draw: random.Random) -> Iterator[list[object]]:
    """1,000 rows of text columns with five values each, of which two decide."""
    yield [*(f"c{number}" for number in range(count)), "y"]
    for _ in range(1000):
        row = draw.choices(["red", "green", "blue", "black", "white"], k=count)
        yield [*row, "yes" if row[3] == "red" or row[7] == "blue" else "no"]


def categories(count: int, draw: random.Random) -> Iterator[list[object]]:
    """20,000 rows, where a tenth of one column's values decide, together with a number."""
    yield ["product", "x", "y"]
    for _ in range(20_000):
        value, x = draw.randrange(count), draw.randrange(100)
        yield [f"v{value}", x, "yes" if value % 10 == 0 or x > 89 else "no"]


def classes(count: int, draw: random.Random) -> Iterator[list[object]]:
    """4,000 rows, whose class is a band of one number within a value of one category."""
    yield ["kind", "x", "noise", "y"]
    for _ in range(4000):
        kind, x = draw.choice("abcd"), draw.randrange(1000)
        yield [kind, x, draw.randrange(100), f"{kind}{x * count // 4000}"]


TABLES = {columns: (50, 500), categories: (200, 2000), classes: (20, 200)}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measured(rows: Iterator[list[object]]) -> tuple[float, float]:
    """The CPU seconds of a run with default settings on one worker, and its accuracy."""
    with tempfile.TemporaryDirectory() as folder:
        table, run = Path(folder, "table.csv"), Path(folder, "run")
        with table.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        before = cpu_seconds()
        command = [GELOG, "run", table, "--target", "y", "--out", run, "--workers", "1", "--quiet"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        summary = json.loads((run / "summary.json").read_text())
        return cpu_seconds() - before, summary["train"]["accuracy"]


def main(names: list[str]) -> None:
    print("| what grows | from | CPU s | accuracy | to | CPU s | accuracy | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for table, sizes in TABLES.items():
        if table.__name__ in names or not names:
            runs = [measured(table(size, random.Random(0))) for size in sizes]
            cells = [f"{n:,} | {cpu:.1f} | {right:.1%}" for n, (cpu, right) in zip(sizes, runs)]
            ratio = runs[1][0] / runs[0][0]
            print(f"| {table.__name__} | {' | '.join(cells)} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
