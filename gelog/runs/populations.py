"""The folder `generations`, which holds a file for each population that is kept."""

import re
from pathlib import Path

from gelog.evolution.population import Individual, State
from gelog.files import csv_text
from gelog.learning.checkpoint import Checkpoint
from gelog.logic.printing import clause_lengths, program_text

MEASURES = ("fitness", "completeness", "consistency", "size")
INDIVIDUAL = [
    "individual",
    *MEASURES,
    "tp",
    "fn",
    "tn",
    "fp",
    "parents",
    "operators",
    "program",
    "island",
    "clause_lengths",
]


class Populations:
    """Writes every `every`-th generation and each island's last; none if `every` is 0."""

    def __init__(self, run: Path, every: int, checkpoint: Checkpoint) -> None:
        self._folder, self._every = run / "generations", every
        self.unwritten = dict(checkpoint.unwritten) if every else {}
        self._folder.mkdir(exist_ok=True)
        self._drop_later_generations(checkpoint)

    def add(self, island: int, number: int, population: list[Individual]) -> None:
        if self._every:
            self.unwritten[island] = number, population
            if number % self._every == 0:
                self._write(island)

    def finish(self) -> None:
        for island in list(self.unwritten):
            self._write(island)

    def _write(self, island: int) -> None:
        number, population = self.unwritten.pop(island)
        rows = (
            [
                each.number,
                *(round(measure, 6) for measure in measures(each)),
                *each.counts,
                " ".join(map(str, each.history.parents)),
                " ".join(each.history.operators),
                program_text(each.program),
                island,
                " ".join(map(str, clause_lengths(each.program))),
            ]
            for each in population
        )
        name = f"{number:04}-{island}.csv" if island else f"{number:04}.csv"
        (self._folder / name).write_bytes(csv_text([INDIVIDUAL, *rows]).encode())

    def _drop_later_generations(self, checkpoint: Checkpoint) -> None:
        """A resumed run may not get as far again, and would then seem to have."""
        states = (State.decoded(each) for each in checkpoint.islands)
        reached = {island: state.generation for island, state in enumerate(states)}
        for path in self._folder.iterdir():
            if name := re.fullmatch(r"([0-9]{4,})(?:-([0-9]+))?\.csv", path.name):
                number, island = map(int, name.groups("0"))
                if number > checkpoint.generations + reached.get(island, -1):
                    path.unlink()


def measures(individual: Individual) -> tuple[float, float, float, int]:
    counts = individual.counts
    return individual.fitness, counts.completeness, counts.consistency, individual.program.literals
