"""Time and peak memory as a task grows: trains in Popper's format, and a table.

    python -m benchmarks.scale [--sizes 10000 100000 1000000] [--kinds trains table] [--peers]
                               [--beside OTHER_GELOG] [--repeats 3]

With --beside, the two commands take turns, and a last row has this one's share of the other's figures.
With --peers, the peers that benchmarks/peers.py finds also run on the trains.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path
from random import Random

from benchmarks import peers
from benchmarks.timing import GELOG, succeeded
from benchmarks.usage import Usage

TEST_SIZE = 1000
LENGTHS, ROOFS = ("short", "long"), ("roof_open", "roof_closed")
SHAPES = ("circle", "triangle", "rectangle")
LINKS = {"has_car": ("train", "car"), "has_load": ("car", "load")}
TYPES = LINKS | dict.fromkeys(LENGTHS + ROOFS, ("car",)) | dict.fromkeys(SHAPES, ("load",))


def train(random):
    """One to three cars, of five facts each."""
    count = random.randint(1, 3)
    return [tuple(map(random.choice, (LENGTHS, ROOFS, SHAPES))) for _ in range(count)]


def eastbound(cars):
    """A short closed car, or a long car that carries a triangle."""
    return any(
        car[:2] == ("short", "roof_closed") or car[::2] == ("long", "triangle") for car in cars
    )


def write_trains(folder, size, seed):
    random, facts, examples = Random(seed), {name: [] for name in TYPES}, []
    for n in range(size + TEST_SIZE):
        cars = train(random)
        examples.append(f"{'pos' if eastbound(cars) else 'neg'}(f(t{n})).\n")
        for place, (length, roof, shape) in enumerate(cars):
            car, load = f"c{n}_{place}", f"l{n}_{place}"
            facts["has_car"].append(f"t{n},{car}")
            facts["has_load"].append(f"{car},{load}")
            for name, subject in ((length, car), (roof, car), (shape, load)):
                facts[name].append(subject)
    folder.mkdir(parents=True)
    with (folder / "bk.pl").open("w") as file:
        for name, rows in facts.items():
            file.writelines(f"{name}({row}).\n" for row in rows)
    (folder / "exs.pl").write_text("".join(examples[:size]))
    (folder / "test.pl").write_text("".join(examples[size:]))
    bias, modes = ["head_pred(f,1).", "type(f,(train,))."], [":- modeh(*,f(+train))."]
    for name, types in TYPES.items():
        bias += [f"body_pred({name},{len(types)}).", f"type({name},({','.join(types)},))."]
        modes += [
            f":- modeb(*,{name}({','.join(map(str.__add__, '+-', types))})).",
            f":- determination(f/1,{name}/{len(types)}).",
        ]
    (folder / "bias.pl").write_text("\n".join(bias) + "\n")
    (folder / "modes.pl").write_text(
        "\n".join([":- set(i,6).", ":- set(clauselength,7).", *modes, ""])
    )
    return [folder, "--test", folder / "test.pl"]


def write_table(folder, size, seed):
    random = Random(seed)
    folder.mkdir(parents=True)
    with (folder / "loans.csv").open("w") as file:
        file.write("age,income,debt,years,region,home,plan,granted\n")
        for _ in range(size):
            age, income = random.randint(18, 90), random.randrange(10, 200)
            debt, years = random.randrange(10_000) / 100, random.randrange(40)
            region = random.choice(("north", "south", "east", "west"))
            home, plan = random.choice(("owns", "rents")), random.choice("abcde")
            granted = (income >= 120 and home == "owns") or (age >= 60 and region == "north")
            cells = age, income, debt, years, region, home, plan, "yes" if granted else "no"
            file.write(",".join(map(str, cells)) + "\n")
    return [folder / "loans.csv", "--target", "granted"]


KINDS = {"trains": write_trains, "table": write_table}
FIGURES = "{:.1f} | {:.1f} | {:,.0f}"


def run(gelog, source, out):
    """Seconds, CPU seconds and peak megabytes, and what was learned."""
    with Usage() as usage:
        seconds = succeeded([gelog, "run", *source, "--out", out, "--quiet"]).seconds
    summary = json.loads((out / "summary.json").read_text())
    shutil.rmtree(out)
    errors = sum(
        summary[part][k] for part in ("train", "test") if summary[part] for k in ("fp", "fn")
    )
    figures = seconds, usage.cpu_seconds, usage.peak_megabytes
    return figures, f"{errors} errors, {summary['literals']} literals"


def measure(kind, size, scratch, args):
    """The cells of each system's row."""
    task = scratch / "task"
    source = KINDS[kind](task, size, args.seed)
    commands = {"gelog": GELOG} | ({"the other gelog": args.beside} if args.beside else {})
    turns = [
        [run(command, source, scratch / "run") for command in commands.values()]
        for _ in range(args.repeats)
    ]
    medians = []
    for name, runs in zip(commands, zip(*turns)):
        figures, results = zip(*runs)
        medians.append(list(map(statistics.median, zip(*figures))))
        yield name, FIGURES.format(*medians[-1]), results[0]
    if args.beside:
        yield "ratio", " | ".join(f"{ours / theirs:.2f}" for ours, theirs in zip(*medians)), ""
    for name in peers.installed() if args.peers and kind == "trains" else ():
        program = scratch / f"{name}.pl"
        with Usage() as usage:
            seconds = peers.PEERS[name](task, args.limit, program, noisy=False)
        figures = FIGURES.format(seconds, usage.cpu_seconds, usage.peak_megabytes)
        yield name, figures, f"{program.read_text().count(':-')} rules"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--beside", help="another gelog command, such as an earlier release's")
    parser.add_argument("--repeats", type=int, default=1, help="runs of which the median counts")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--limit", type=float, default=120, help="seconds for each peer")
    args = parser.parse_args()
    print("| task | examples | system | seconds | CPU seconds | peak MB | result |")
    print("|---|--:|---|--:|--:|--:|---|")
    for kind in args.kinds:
        for size in args.sizes:
            with tempfile.TemporaryDirectory() as scratch:
                for system, figures, result in measure(kind, size, Path(scratch), args):
                    print(f"| {kind} | {size:,} | {system} | {figures} | {result} |", flush=True)


if __name__ == "__main__":
    main()
