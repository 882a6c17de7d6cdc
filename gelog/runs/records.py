"""The statistics files of a run, which grow by a generation at a time."""

import os
import re
from collections.abc import Callable, Iterable
from statistics import fmean

import msgspec

from gelog.clock import Clock
from gelog.errors import GelogError
from gelog.evolution.population import Generation, Individual, State
from gelog.files import csv_text
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Checkpoint
from gelog.logic.printing import program_text
from gelog.runs.folder import CHECKPOINT, Folder
from gelog.schemata.observers import Observer, Rows
from gelog.settings import Settings

CHECKPOINT_SECONDS = 1.0
MEASURES = ("fitness", "completeness", "consistency", "size")
HEADERS = {
    "statistics.csv": [
        "generation",
        *(f"{which}_{measure}" for measure in MEASURES for which in ("best", "mean")),
        *("diversity", "evaluations", "work", "seconds", "target", "island"),
    ],
    "operators.csv": [
        "generation",
        "operator",
        "group",
        "probability",
        "applications",
        "successes",
        "island",
    ],
}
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
]
Watcher = Callable[[int, str, Generation], None]


class Records:
    """Writes the logs and the checkpoints, so that a checkpoint knows where each log stood."""

    def __init__(
        self,
        folder: Folder,
        settings: Settings,
        clock: Clock,
        checkpoint: Checkpoint,
        watcher: Watcher | None,
        observers: dict[str, Observer] | None = None,
    ) -> None:
        self.folder, self.settings, self.clock, self.watcher = folder, settings, clock, watcher
        self.earlier_seconds = checkpoint.seconds
        self._saved = clock.elapsed()
        self._pending: dict[str, list[str]] = {}
        self._sizes = dict(checkpoint.log_sizes)
        self._unwritten = dict(checkpoint.unwritten)
        (folder.path / "generations").mkdir(exist_ok=True)
        self._observers, self._headers = observers or {}, dict(HEADERS)
        for name, observer in self._observers.items():
            self._headers |= observer.headers
            if name in checkpoint.observers:
                observer.restore(checkpoint.observers[name])
        self._rewind()
        self._drop_later_generations(checkpoint)
        for name, header in self._headers.items():
            self.append(name, [header] * (name not in self._sizes))

    @property
    def seconds(self) -> float:
        return round(self.earlier_seconds + self.clock.elapsed(), 3)

    def record(
        self, generation: Generation, number: int, island: int, problem: Problem, name: str
    ) -> None:
        population = generation.population
        columns = list(zip(*map(_measures, population)))
        figures = [round(each, 6) for column in columns for each in (column[0], fmean(column))]
        diversity = round(len({each.program for each in population}) / len(population), 6)
        counters = generation.evaluations, generation.work, self.seconds
        self.append("statistics.csv", [[number, *figures, diversity, *counters, name, island]])
        self.append(
            "operators.csv",
            ([number, *msgspec.structs.astuple(each), island] for each in generation.operators),
        )
        every = self.settings.output.every
        self._unwritten[island] = number, population
        if every and number % every == 0:
            self._write_population(island)
        if self.watcher:
            self.watcher(number, name, generation)
        for observer in self._observers.values():
            self._log(observer.observe(generation, number, island, problem.language, name))

    def notes(self) -> list[str]:
        return [note for observer in self._observers.values() for note in observer.notes()]

    def append(self, name: str, rows: Iterable[Iterable[object]]) -> None:
        self._pending.setdefault(name, []).append(csv_text(rows))

    def due(self) -> bool:
        return self.clock.elapsed() - self._saved > CHECKPOINT_SECONDS

    def save(self, checkpoint: Checkpoint) -> None:
        self.flush()
        checkpoint.log_sizes, checkpoint.seconds = dict(self._sizes), self.seconds
        checkpoint.unwritten = dict(self._unwritten) if self.settings.output.every else {}
        checkpoint.observers = {name: each.save() for name, each in self._observers.items()}
        self.folder.write(CHECKPOINT, msgspec.msgpack.encode(checkpoint))
        self._saved = self.clock.elapsed()

    def flush(self) -> None:
        for name, texts in self._pending.items():
            with (self.folder.path / name).open("ab") as file:
                file.write("".join(texts).encode())
                self._sizes[name] = file.tell()
        self._pending.clear()

    def finish(self) -> None:
        for island in list(self._unwritten) if self.settings.output.every else ():
            self._write_population(island)
        for observer in self._observers.values():
            self._log(observer.finish())
        self.flush()

    def _log(self, rows: Rows) -> None:
        for name, row in rows:
            self.append(name, [row])

    def _write_population(self, island: int) -> None:
        number, population = self._unwritten.pop(island)
        rows = (
            [
                each.number,
                *(round(measure, 6) for measure in _measures(each)),
                *each.counts,
                " ".join(map(str, each.history.parents)),
                " ".join(each.history.operators),
                program_text(each.program),
                island,
            ]
            for each in population
        )
        name = f"{number:04}.csv" if not island else f"{number:04}-{island}.csv"
        (self.folder.path / "generations" / name).write_bytes(
            csv_text([INDIVIDUAL, *rows]).encode()
        )

    def _rewind(self) -> None:
        """Cut the logs back to the checkpoint. What came after it is about to be done again."""
        for path in self.folder.path.glob("*.csv"):
            size = self._sizes.get(path.name, 0)
            if path.stat().st_size < size:
                raise GelogError(
                    f"{path} has lost rows. Delete {CHECKPOINT} to resume from the start."
                )
            if path.name in self._sizes or path.name in self._headers:
                os.truncate(path, size)

    def _drop_later_generations(self, checkpoint: Checkpoint) -> None:
        """The run may not get as far again, and would then seem to have."""
        states = (State.decoded(each) for each in checkpoint.islands)
        reached = {island: state.generation for island, state in enumerate(states)}
        for path in (self.folder.path / "generations").iterdir():
            if name := re.fullmatch(r"([0-9]{4,})(?:-([0-9]+))?\.csv", path.name):
                number, island = map(int, name.groups("0"))
                if number > checkpoint.generations + reached.get(island, -1):
                    path.unlink()


def _measures(individual: Individual) -> tuple[float, float, float, int]:
    counts = individual.counts
    return individual.fitness, counts.completeness, counts.consistency, individual.program.literals
