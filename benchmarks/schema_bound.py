"""Checks equation 2 over many seeds, for the schemata that a config names, and shows how tight it is.

    python -m benchmarks.schema_bound [CONFIG] [--seeds 200] [--workers N]

Only generations in which a schema has instances count, since elsewhere its bound is 0. The seeds are
the independent samples. It fails if a mean count is over three standard errors below its bound.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from gelog.config import load_settings, override
from gelog.errors import GelogError
from gelog.learning.learning import Learning
from gelog.parallel.workers import Job, Workers
from gelog.schemata.observer import SCHEMATA, SchemaRecord
from gelog.schemata.observers import observers_for
from gelog.schemata.theorem import broken_conditions
from gelog.task.sources import configured

CONFIG = Path(__file__).parent.parent / "configs" / "krk-schema.yaml"
TOLERANCE = 3  # standard errors
HEADER = (
    "schema",
    "generations",
    "next_count",
    "bound",
    "gap ± s.e.",
    "bound/count",
    "safe_bound/count",
)


class Collector:
    """A recorder that keeps the rows of schemata.csv, and writes nothing."""

    def __init__(self, observer):
        self.observer, self.rows = observer, []

    def record(self, generation, number, island, problem, name):
        logged = self.observer.observe(generation, number, island, problem.language, name)
        self.rows += [SchemaRecord(*row) for file, row in logged if file == SCHEMATA]

    def due(self):
        return False

    def save(self, checkpoint):
        pass


def sums(session, settings):
    """For each schema, over one run: generations, next counts, bounds and safe bounds."""
    task = configured(session.task, settings)
    collector = Collector(observers_for(settings, task, session.prolog.process.clock)["schemata"])
    Learning(session, task, settings, collector).run()
    found = {row.schema: np.zeros(4) for row in collector.rows}
    for row in collector.rows:
        if row.count and row.next_count is not None:
            found[row.schema] += 1, row.next_count, row.bound, row.safe_bound
    return found


def verdict(schema, runs):
    """Whether the bound holds, and the table's row. `runs` has one seed's sums in each line."""
    generations, seen, bound, safe = runs.sum(axis=0)
    if not generations:
        return False, [f"`{schema}`", "0", *["not tested"] * (len(HEADER) - 2)]
    gap = (seen - bound) / generations
    error = np.std(runs[:, 1] - runs[:, 2], ddof=1) * np.sqrt(len(runs)) / generations
    means = (f"{each / generations:.2f}" for each in (seen, bound))
    ratios = (f"{each / seen:.1%}" if seen else "" for each in (bound, safe))
    row = [f"`{schema}`", f"{generations:,.0f}", *means, f"{gap:+.2f} ± {error:.2f}", *ratios]
    return bool(gap >= -TOLERANCE * error), row


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("config", nargs="?", type=Path, default=CONFIG)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    settings = load_settings(args.config, {"schemata.discover": 0, "output.building_blocks": False})
    if broken := broken_conditions(settings):
        parser.error(f"the theorem does not hold here: {'; '.join(broken)}")
    if args.seeds < 2 or not settings.schemata.follow:
        parser.error("this needs two seeds or more, and some schemata in schemata.follow")
    jobs = [Job(override(settings, {"seed": seed})) for seed in range(1, args.seeds + 1)]
    with Workers(args.workers) as workers:
        runs = [found for _, found in sorted(workers.map(sums, jobs), key=lambda pair: pair[0])]
    verdicts = [verdict(text, np.array([run[text] for run in runs])) for text in runs[0]]
    for row in (HEADER, ["---"] * len(HEADER), *(row for _, row in verdicts)):
        print(f"| {' | '.join(row)} |")
    held = sum(holds for holds, _ in verdicts)
    print(f"\nOver {args.seeds} seeds, the bound holds for {held} of {len(verdicts)} schemata.")
    return int(not verdicts or held < len(verdicts))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GelogError as error:
        sys.exit(str(error))
