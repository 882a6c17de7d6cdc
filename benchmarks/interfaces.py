"""Times every command and the Python interface, each beside a floor, on inputs from a fresh seed.

A floor is the least that any tool on these libraries could take: starting Python with NumPy, and
then having SWI-Prolog or DuckDB just read the input, or importing the plotting libraries.
"""

import argparse
import itertools
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import inputs, peers
from benchmarks.timing import GELOG, succeeded

PYTHON = [sys.executable, "-c"]
NUMPY = [*PYTHON, "import numpy"]
PLOTS = [*PYTHON, "import matplotlib.figure, matplotlib.backends.backend_svg, jinja2"]
STATISTICS = [*PYTHON, f"{PLOTS[-1]}, scipy.stats"]


def consulting(*files):
    command = ["swipl", "-q", "-g", "true", "-t", "halt", *map(str, files)]
    return [*PYTHON, f"import numpy, subprocess; subprocess.run({command}, capture_output=True)"]


def reading(*files, then=""):
    steps = [
        f"duckdb.execute('CREATE TABLE t{n} AS FROM \"{file}\"')" for n, file in enumerate(files)
    ]
    return [*PYTHON, "; ".join(["import numpy, duckdb", *steps, then])]


def copying(file, out):
    """DuckDB reads every column of the rows, and writes one."""
    query = f"COPY (SELECT hash(*COLUMNS(*)) % 2 FROM '{file}') TO '{out}'"
    return [*PYTHON, f"import duckdb; duckdb.execute({query!r})"]


def cases(folder, seed):
    """Each row's name, command and floor. OUT stands for a new path."""
    succeeded([GELOG, "init", folder / "toy"])
    succeeded([GELOG, "init", folder / "krk", "--example", "krk"])
    succeeded([GELOG, "init", folder / "shop", "--example", "shop"])
    yield "`--help`", [GELOG, "--help"], NUMPY
    yield "`import gelog`", [*PYTHON, "import gelog"], NUMPY
    sources = {}
    for name in ("toy", "krk"):
        files = sorted((folder / name).glob("*/*.pl"))
        sources[f"{name} config"] = [folder / name / "config.yaml"], consulting(*files), files[0]
    sources["toy config"] = sources["toy config"][0], NUMPY, sources["toy config"][2]
    for count in (100, 20_000):
        task = inputs.trains(folder / f"trains{count}", count, seed)
        floor = consulting(task / "bk.pl", task / "exs.pl")
        sources[f"Popper, {count:,} trains"] = [task], floor, task / "exs.pl"
        sources[f"Aleph, {count:,} trains"] = [peers.write_aleph(task, task / "task")], floor, None
    for count, suffix in [
        (300, "csv"),
        (300, "xlsx"),
        (300, "sqlite"),
        (10**6, "csv"),
        (10**6, "parquet"),
    ]:
        table = inputs.table(folder / f"rows{count}.{suffix}", count, seed)
        plain = table if suffix == "parquet" else table.with_suffix(".csv")
        sources[f"{suffix}, {count:,} rows"] = [table, "--target", "granted"], reading(plain), table
    shop = folder / "shop/datasets/shop"
    sources["three linked tables"] = (
        [folder / "shop/config.yaml"],
        reading(*shop.glob("*.csv")),
        shop,
    )
    for number, (name, (source, floor, data)) in enumerate(sources.items()):
        run, seeded = folder / f"run{number}", ["--seed", seed]
        succeeded([GELOG, "run", *source, *seeded, "--out", run])
        yield f"`run`, {name}", [GELOG, "run", *source, *seeded, "--quiet", "--out", "OUT"], floor
        if data is None or "xlsx" in name or "sqlite" in name:
            continue
        yield f"`check`, {name}", [GELOG, "check", *source], floor
        against = copying(data, folder / "column.csv") if "rows" in name else floor
        yield f"`predict`, {name}", [GELOG, "predict", run, data, "--out", "OUT"], against
        if "parquet" in name:
            continue
        example = (
            "c1" if "linked" in name else "1" if "rows" in name else inputs.first_positive(data)
        )
        yield f"`explain`, {name}", [GELOG, "explain", run, example], floor
        yield f"`score`, {name}", [GELOG, "score", run / "best.pl", *source], floor
        yield f"`resume`, {name}", [GELOG, "resume", run, "--quiet"], floor
        yield f"`cv`, {name}", [GELOG, "cv", *source, *seeded, "--quiet"], floor
        target = {"target": "granted"} if "rows" in name else {}
        learn = f"import gelog; gelog.learn({str(source[0])!r}, seed={seed}, **{target})"
        yield f"`gelog.learn`, {name}", [*PYTHON, learn], floor
    yield "`report`, toy run", [GELOG, "report", folder / "run0", "--out", "OUT"], PLOTS
    yield "`report`, krk run", [GELOG, "report", folder / "run1", "--out", "OUT"], PLOTS
    study = folder / "study.yaml"
    study.write_text(
        "task: toy/config.yaml\ngrid: {adaptation.method: [none, pursuit]}\nseeds: 10\n"
    )
    yield "`study`, 20 toy runs", [GELOG, "study", study, "--quiet", "--out", "OUT"], STATISTICS
    iris = "from sklearn.datasets import load_iris; import {0}; "
    iris += "{0}.{1}().fit(*load_iris(return_X_y=True))"
    tree = iris.format("sklearn.tree", "DecisionTreeClassifier")
    yield (
        "`GelogClassifier`, iris",
        [*PYTHON, iris.format("gelog", "GelogClassifier")],
        [*PYTHON, tree],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=int(time.time()) % 10**6)
    parser.add_argument("--only", default="", help="rows whose name holds this")
    args = parser.parse_args()
    print(f"Seed {args.seed}\n\n| what | seconds | floor | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        out, floors = Path(scratch, "out"), {}

        def median(command):
            """Of up to five runs, as many as fit in two seconds."""
            times = []
            for _ in itertools.takewhile(lambda _: sum(times) < 2, range(5)):
                shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
                times.append(
                    succeeded([out if word == "OUT" else word for word in command]).seconds
                )
            return statistics.median(times)

        for name, command, floor in cases(Path(scratch), args.seed):
            if args.only in name:
                least = floors[floor[-1]] = floors.get(floor[-1]) or median(floor)
                ours = median(command)
                print(f"| {name} | {ours:.2f} | {least:.2f} | {ours / least:.1f} |", flush=True)


if __name__ == "__main__":
    main()
