"""The observers that a run's settings ask for."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from gelog.clock import Clock
from gelog.evolution.population import Generation
from gelog.logic.language import Language
from gelog.settings import Settings
from gelog.task.task import Task

Rows = Iterable[tuple[str, Sequence[object]]]  # each with the name of its file


class Observer(Protocol):
    """Watches the generations, and keeps logs of its own."""

    headers: dict[str, list[str]]

    def observe(
        self, generation: Generation, number: int, island: int, language: Language, name: str
    ) -> Rows: ...

    def finish(self) -> Rows:
        """The rows that were waiting for another generation. No checkpoint counts them."""

    def notes(self) -> Iterable[str]: ...

    def save(self) -> bytes: ...

    def restore(self, saved: bytes) -> None: ...


def observers_for(settings: Settings, task: Task, clock: Clock) -> dict[str, Observer]:
    """Those that the settings ask for, and only their code is loaded. A bad schema is refused."""
    observers: dict[str, Observer] = {}
    if settings.schemata.follow or settings.schemata.discover:
        from gelog.schemata.observer import SchemaObserver
        from gelog.schemata.reading import Reader

        reader = Reader(task.prolog, task.bias, settings.task.variables)
        named = list(dict.fromkeys(map(reader.read, settings.schemata.follow)))
        observers["schemata"] = SchemaObserver(named, settings, clock)
    if settings.output.building_blocks:
        from gelog.schemata.blocks import BlockObserver

        observers["building_blocks"] = BlockObserver()
    return observers
