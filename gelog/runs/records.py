"""What a run writes as it goes: statistics, populations and checkpoints."""

from collections.abc import Callable, Collection
from statistics import fmean

import msgspec

from gelog.clock import Clock
from gelog.evolution.population import Generation
from gelog.fitness.problem import Problem
from gelog.learning.checkpoint import Checkpoint
from gelog.runs.folder import CHECKPOINT, Folder
from gelog.runs.logs import Logs
from gelog.runs.populations import MEASURES, Populations, measures
from gelog.schemata.observers import Observer, Rows
from gelog.settings import Settings

CHECKPOINT_SECONDS = 1.0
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
# Is given a generation's number, its stage's name, itself, and whether its negatives are presumed.
Watcher = Callable[[int, str, Generation, bool], None]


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
        presumed: Collection[str] = (),
    ) -> None:
        self.folder, self.settings, self.clock, self.watcher = folder, settings, clock, watcher
        self._presumed = presumed  # the names of the stages that have no real negatives
        self.earlier_seconds = checkpoint.seconds
        self._saved = clock.elapsed()
        self._observers, headers = observers or {}, dict(HEADERS)
        for name, observer in self._observers.items():
            headers |= observer.headers
            if name in checkpoint.observers:
                observer.restore(checkpoint.observers[name])
        self._logs = Logs(folder.path, headers, checkpoint.log_sizes)
        self._populations = Populations(folder.path, settings.output.every, checkpoint)

    @property
    def seconds(self) -> float:
        return round(self.earlier_seconds + self.clock.elapsed(), 3)

    def record(
        self, generation: Generation, number: int, island: int, problem: Problem, name: str
    ) -> None:
        population = generation.population
        columns = list(zip(*map(measures, population)))
        figures = [round(each, 6) for column in columns for each in (column[0], fmean(column))]
        diversity = round(len({each.program for each in population}) / len(population), 6)
        counters = generation.evaluations, generation.work, self.seconds
        self._logs.append(
            "statistics.csv", [[number, *figures, diversity, *counters, name, island]]
        )
        self._logs.append(
            "operators.csv",
            ([number, *msgspec.structs.astuple(each), island] for each in generation.operators),
        )
        self._populations.add(island, number, population)
        if self.watcher:
            self.watcher(number, name, generation, name in self._presumed)
        for observer in self._observers.values():
            self._log(observer.observe(generation, number, island, problem.language, name))

    def notes(self) -> list[str]:
        return [note for observer in self._observers.values() for note in observer.notes()]

    def due(self) -> bool:
        return self.clock.elapsed() - self._saved > CHECKPOINT_SECONDS

    def save(self, checkpoint: Checkpoint) -> None:
        self._logs.flush()
        checkpoint.log_sizes, checkpoint.seconds = dict(self._logs.sizes), self.seconds
        checkpoint.unwritten = dict(self._populations.unwritten)
        checkpoint.observers = {name: each.save() for name, each in self._observers.items()}
        self.folder.write(CHECKPOINT, msgspec.msgpack.encode(checkpoint))
        self._saved = self.clock.elapsed()

    def finish(self) -> None:
        self._populations.finish()
        for observer in self._observers.values():
            self._log(observer.finish())
        self._logs.flush()

    def _log(self, rows: Rows) -> None:
        for name, row in rows:
            self._logs.append(name, [row])
