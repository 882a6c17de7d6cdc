"""Times every command and the Python interface, each beside a floor, on inputs from a fresh seed.

A floor is the least that any tool on these libraries could take: starting Python with NumPy, and
then having SWI-Prolog or DuckDB just read the input, or importing the plotting libraries.
"""

import argparse
import functools
import re
import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import inputs
from benchmarks.timing import GELOG, succeeded

TARGET_RATIO = 10
WORST_ROWS = 10
TURNS = 21  # of each start-up, beside another gelog
PYTHON = [sys.executable, "-P", "-c"]
# As in gelog's command, the threads of NumPy's BLAS are not started.
START = "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'; import numpy"
NUMPY = [*PYTHON, START]
PLOTS = [*PYTHON, "import matplotlib.figure, matplotlib.backends.backend_svg, jinja2"]
STATISTICS = [*PYTHON, f"{PLOTS[-1]}, scipy.stats"]
OUT = "OUT"  # in a command, it stands for a new path
WAYS = (
    "run",
    "check",
    "predict",
    "explain",
    "score",
    "resume",
    "cv",
    "gelog.learn",
    "Result.predict",
)
MILLION = 1_000_000
# Each kind of task: its name, what writes it, and its sizes.
TASKS = [
    ("toy config", functools.partial(inputs.example, "family"), [0]),
    ("krk config", functools.partial(inputs.example, "krk"), [0]),
    ("Popper, {:,} trains", inputs.popper, [100, 20_000]),
    ("Aleph, {:,} trains", inputs.aleph, [100, 20_000]),
    ("helper, {:,} dishes", inputs.helper, [100, 20_000]),
    ("recursion, {:,} lists", inputs.recursion, [16, 5000]),
    ("function, {:,} pairs", inputs.function, [5, 5000]),
    ("csv, {:,} rows", functools.partial(inputs.table, ".csv"), [300, MILLION]),
    ("xlsx, {:,} rows", functools.partial(inputs.table, ".xlsx"), [300]),
    ("sqlite, {:,} rows", functools.partial(inputs.table, ".sqlite"), [300]),
    ("parquet, {:,} rows", functools.partial(inputs.table, ".parquet"), [MILLION]),
    ("weighted, {:,} rows", inputs.weighted, [300, MILLION]),
    ("amount, {:,} rows", inputs.amount, [300, MILLION]),
    ("three linked tables", functools.partial(inputs.example, "shop"), [0]),
    ("aggregates, {:,} customers", inputs.aggregates, [300, 100_000]),
]


class Row(NamedTuple):
    name: str
    seconds: float
    floor: float

    @property
    def ratio(self):
        return self.seconds / self.floor

    def __str__(self):
        return f"| {self.name} | {self.seconds:.2f} | {self.floor:.2f} | {self.ratio:.1f} |"


def reading(files):
    """The floor of a task."""
    if not files:
        return NUMPY
    if files[0].suffix == ".pl":
        command = ["swipl", "-q", "-g", "true", "-t", "halt", *map(str, files)]
        steps = ["import subprocess", f"subprocess.run({command}, capture_output=True)"]
    else:
        steps = ["import duckdb"]
        steps += [
            f"duckdb.execute('CREATE TABLE t{n} AS FROM \"{f}\"')" for n, f in enumerate(files)
        ]
    return [*PYTHON, "; ".join([START, *steps])]


def copying(file, out):
    """DuckDB reads every column of the rows, and writes one."""
    query = f"COPY (SELECT hash(*COLUMNS(*)) % 2 FROM '{file}') TO '{out}'"
    return [*PYTHON, f"import duckdb; duckdb.execute({query!r})"]


def task_cases(source, run, seed):
    """The command and the floor of each way to use a task, which has been run in `run`."""
    words = [source.path, *(["--target", source.target] if source.target else [])]
    seeded, floor = [*words, "--seed", seed], reading(source.files)
    succeeded([GELOG, "run", *seeded, "--out", run])
    if not re.search(source.shows, (run / "best.pl").read_text()):
        print(f"The model of {source.path} is not of the kind that was meant.", file=sys.stderr)
    cases = {"run": ([GELOG, "run", *seeded, "--quiet", "--out", OUT], floor)}
    if source.data is None:
        return cases
    one_table = source.data.suffix in (".csv", ".parquet")
    target = f", target={source.target!r}" if source.target else ""
    learn = f"import gelog; gelog.learn({str(source.path)!r}, seed={seed}{target})"
    predict = f"import gelog, pathlib; gelog.load({str(run)!r}).predict(pathlib.{source.data!r})"
    return cases | {
        "check": ([GELOG, "check", *words], floor),
        "predict": (
            [GELOG, "predict", run, source.data, "--out", OUT],
            copying(source.data, run.with_suffix(".csv")) if one_table else floor,
        ),
        "explain": ([GELOG, "explain", run, source.example], floor),
        "score": ([GELOG, "score", run / "best.pl", *words], floor),
        "resume": ([GELOG, "resume", run, "--quiet"], floor),
        "cv": ([GELOG, "cv", *seeded, "--quiet"], floor),
        "gelog.learn": ([*PYTHON, learn], floor),
        "Result.predict": ([*PYTHON, predict], floor),
    }


def other_cases(folder, wanted):
    """The name, the command and the floor of each row that has no task of its own."""
    yield "`--help`", [GELOG, "--help"], NUMPY
    yield "`import gelog`", [*PYTHON, "import gelog"], NUMPY
    for task, example in (("toy", "family"), ("krk", "krk")):
        config, run = inputs.example(example, folder / task, 0, 0).path, folder / task / "run"
        if wanted(name := f"`report`, {task} run"):
            succeeded([GELOG, "run", config, "--out", run])
            yield name, [GELOG, "report", run, "--out", OUT], PLOTS
    study = folder / "study.yaml"
    study.write_text(
        "task: toy/config.yaml\ngrid: {adaptation.method: [none, pursuit]}\nseeds: 10\n"
    )
    yield "`study`, 20 toy runs", [GELOG, "study", study, "--quiet", "--out", OUT], STATISTICS
    fit = "from sklearn.datasets import load_{0}; import {1}; {1}.{2}().fit(*load_{0}(return_X_y=True))"
    for data, kind in (("iris", "Classifier"), ("diabetes", "Regressor")):
        ours = fit.format(data, "gelog", f"Gelog{kind}")
        tree = fit.format(data, "sklearn.tree", f"DecisionTree{kind}")
        yield f"`Gelog{kind}`, {data}", [*PYTHON, ours], [*PYTHON, tree]


def cases(folder, seed, wanted):
    """Each wanted row's name, command and floor. Only their inputs are written."""
    yield from (case for case in other_cases(folder, wanted) if wanted(case[0]))
    for kind, (label, write, sizes) in enumerate(TASKS):
        for size in sizes:
            names = {way: f"`{way}`, {label.format(size)}" for way in WAYS}
            if any(map(wanted, names.values())):
                source = write(folder / f"task{kind}-{size}", size, seed)
                own = task_cases(source, folder / f"run{kind}-{size}", seed)
                yield from ((names[way], *own[way]) for way in own if wanted(names[way]))


def seconds_of(command, out, cpu):
    shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = succeeded([out if word == OUT else word for word in command]).seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]) if cpu else seconds


def median_of(command, measure):
    """Of up to five runs, as many as fit in two seconds."""
    times = []
    while len(times) < 5 and sum(times) < 2:
        times.append(measure(command))
    return statistics.median(times)


def print_summary(rows):
    ratios = [row.ratio for row in rows]
    over = sum(ratio > TARGET_RATIO for ratio in ratios)
    print(
        f"\nRows: {len(rows)}. Median ratio: {statistics.median(ratios):.1f}. "
        f"Geometric mean: {statistics.geometric_mean(ratios):.1f}. Over {TARGET_RATIO}: {over}."
    )
    print("\n| worst rows | seconds | floor | ratio |\n|---|--:|--:|--:|")
    print(*sorted(rows, key=lambda row: -row.ratio)[: max(over, WORST_ROWS)], sep="\n")


def print_start_ups(other, folder, measure):
    """The two commands take turns. The other's Python is the one that lies beside it."""
    toy = inputs.example("family", folder / "beside", 0, 0).path
    pythons = {GELOG: sys.executable, other: Path(other).with_name("python")}
    commands = {
        "`--help`": lambda gelog: [gelog, "--help"],
        "`import gelog`": lambda gelog: [pythons[gelog], *PYTHON[1:], "import gelog"],
        "`run`, toy config": lambda gelog: [gelog, "run", toy, "--quiet", "--out", OUT],
    }
    print("\n| what | seconds | the other gelog | ratio |\n|---|--:|--:|--:|")
    for name, command in commands.items():
        turns = [[measure(command(gelog)) for gelog in (GELOG, other)] for _ in range(TURNS)]
        ours, theirs = map(statistics.median, zip(*turns))
        print(f"| {name} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=int(time.time()) % 10**6)
    parser.add_argument(
        "--only", default="", help="rows whose name matches this regular expression"
    )
    parser.add_argument("--beside", help="another gelog command, to compare start-up with")
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    args = parser.parse_args()
    print(f"Seed {args.seed}\n\n| what | seconds | floor | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows, floors = Path(scratch), [], {}
        measure = functools.partial(seconds_of, out=folder / "out", cpu=args.cpu)
        for name, command, floor in cases(folder, args.seed, re.compile(args.only).search):
            if floor[-1] not in floors:
                floors[floor[-1]] = median_of(floor, measure)
            rows.append(Row(name, median_of(command, measure), floors[floor[-1]]))
            print(rows[-1], flush=True)
        if rows:
            print_summary(rows)
        if args.beside:
            print_start_ups(args.beside, folder, measure)


if __name__ == "__main__":
    main()
