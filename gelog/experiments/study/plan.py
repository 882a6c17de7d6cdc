"""Reads a study file into the runs to make and the comparisons to draw."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml
from msgspec import Struct

from gelog.config import PATHS, Entry, compose, fields, file_entries, load_settings, with_entries
from gelog.errors import GelogError, suggestion
from gelog.experiments.study.measures import DEFAULT_COLUMNS, MEASURES
from gelog.experiments.validation import without_held_out
from gelog.settings import Settings

FOLDING = ("folds", "group")
KEYS = (
    *("task", "tasks", "settings", "variants", "grid", "seeds"),
    *(*FOLDING, "baseline", "columns", "compare"),
)
VARIANT = "variant"
DEFAULT_SEEDS = 10
MAX_RUNS = 1_000_000
MAX_CELLS = 10_000


class Design(Struct, frozen=True):
    """All that the tables and plots need to know. A cell is one choice on each axis."""

    name: str
    tasks: list[str]
    axes: dict[str, list[str]]
    seeds: list[int]
    baselines: list[dict[str, str]]  # a cell is compared with itself, changed in these ways
    columns: list[str]
    compare: list[str]  # if empty, the first column that has values
    folds: dict[int, list[str]] = {}  # their names, for each task that has them

    def folds_of(self, task: int) -> list[str]:
        return self.folds.get(task, [""])

    @property
    def cells(self) -> list[tuple[str, ...]]:
        return list(itertools.product(*self.axes.values()))

    @property
    def runs(self) -> int:
        folds = sum(len(self.folds_of(task)) for task in range(len(self.tasks)))
        return folds * len(self.cells) * len(self.seeds)

    def label(self, cell: tuple[str, ...], first_axis: int = 0) -> str:
        """Values that speak for themselves stand alone, and others follow their key."""
        words = [
            value
            if key == VARIANT or (value[:1].isalpha() and value not in ("true", "false", "unset"))
            else f"{key.rpartition('.')[2]}={value}"
            for key, value in zip(list(self.axes)[first_axis:], cell)
        ]
        return ", ".join(words) or "all runs"


class Folding(NamedTuple):
    """How a task is cross-validated, as by the options of `gelog cv`."""

    folds: str
    group: str | None


class Plan(NamedTuple):
    """A study file, resolved into the settings of each task in each cell."""

    design: Design
    settings: dict[tuple[int, int], Settings]  # by the numbers of the task and the cell
    foldings: dict[int, Folding]


class _Part(NamedTuple):
    """A key of the study file, with its value as YAML and as plain data."""

    entry: Entry
    node: yaml.Node

    def error(self, text: str) -> GelogError:
        return GelogError(self.entry.place + text)


def read_plan(path: Path) -> Plan:
    parts = _parts(path, compose(path))
    for key, part in parts.items():
        if key not in KEYS:
            setting = any(key in (name, name.partition(".")[0]) for name in fields())
            hint = suggestion(key, KEYS) or (" Put it under `settings:`." if setting else "")
            raise part.error(f"a study has no key {key}.{hint or ' See docs/studies.md.'}")
    tasks = _tasks(path, parts)
    parts = {key: part for key, part in parts.items() if part.entry.value is not None}
    common = _entries(path, parts.get("settings"))
    axes = _axes(path, parts)
    seeds = _seeds(parts.get("seeds"))
    cells = len(tasks) * math.prod(map(len, axes.values()))
    if cells > MAX_CELLS or cells * len(seeds) > MAX_RUNS:
        raise GelogError(
            f"{path}: a study has at most {MAX_CELLS:,} tasks × settings and {MAX_RUNS:,} runs. "
            "Split it in two."
        )
    settings, foldings = {}, {}
    shared = [parts[key].entry._replace(key=key) for key in FOLDING if key in parts]
    for number, (base, given) in enumerate(tasks.values()):
        own = [entry for entry in given if entry.key not in FOLDING]
        if folding := _folding([*shared, *(entry for entry in given if entry.key in FOLDING)]):
            foldings[number] = folding
        for cell, choices in enumerate(itertools.product(*(a.values() for a in axes.values()))):
            entries = [*common, *own, *itertools.chain(*choices)]
            settings[number, cell] = _checked(path, with_entries(base, entries), entries)
            if folding:
                settings[number, cell] = without_held_out(settings[number, cell])
    design = Design(
        path.stem,
        list(tasks),
        {key: list(choices) for key, choices in axes.items()},
        seeds,
        _baselines(parts.get("baseline"), axes),
        _measures(parts.get("columns")) or list(DEFAULT_COLUMNS),
        _measures(parts.get("compare")),
    )
    return Plan(design, settings, foldings)


def _parts(path: Path, node: yaml.MappingNode) -> dict[str, _Part]:
    """The keys of a mapping whose names are not settings."""
    entries = file_entries(path, node, " ")  # with the prefix, no name is taken for a section
    try:
        return {e.key[1:]: _Part(e, value) for e, (_, value) in zip(entries, node.value)}
    except GelogError as error:
        raise GelogError(str(error).replace(":  ", ": ", 1)) from None


def _entries(path: Path, part: _Part | None) -> list[Entry]:
    if part is None or part.entry.value is None:
        return []
    if not isinstance(part.node, yaml.MappingNode):
        raise part.error(
            f"{part.entry.key.strip()} takes settings, such as {{adaptation.method: none}}."
        )
    return list(file_entries(path, part.node))


def _tasks(path: Path, parts: dict[str, _Part]) -> dict[str, tuple[Settings, list[Entry]]]:
    """Each task's config, and the settings that the study gives it alone."""
    if ("task" in parts) == ("tasks" in parts):
        raise GelogError(f"{path}:1: a study needs either `task: SOURCE` or a list of `tasks:`.")
    top, tasks = parts.get("task") or parts["tasks"], {}
    for name, part in _task_parts(path, top):
        own = [part.entry._replace(key="source")]
        if isinstance(part.node, yaml.MappingNode):
            own = _entries(path, part)
        own = [e._replace(key=f"task.{e.key}") if f"task.{e.key}" in fields() else e for e in own]
        source, base = next((e for e in own if e.key == "task.source"), None), Settings()
        task = with_entries(base, [e for e in own if e.key.startswith("task.")]).task
        if source and task.source and Path(task.source).suffix.lower() in (".yaml", ".yml"):
            base = load_settings(task.source, {})
            own.remove(source)
        first = next(filter(None, [task.source, *task.examples, *task.tables, *task.kb]), None)
        if first is None:
            raise part.error("this task has no files. Give it a source, or kb and examples.")
        name = name or Path(first).stem
        if name in tasks:
            raise part.error(f"two tasks are called {name}. Name them, as in `NAME: SOURCE`.")
        tasks[name] = base, own
    if not tasks:
        raise top.error("there are no tasks. List at least one.")
    return tasks


def _task_parts(path: Path, top: _Part) -> Iterator[tuple[str, _Part]]:
    if isinstance(top.node, yaml.SequenceNode):
        for node, value in zip(top.node.value, top.entry.value):
            place = f"{path}:{node.start_mark.line + 1}: "
            yield "", _Part(top.entry._replace(value=value, place=place), node)
    elif isinstance(top.node, yaml.MappingNode) and top.entry.key.strip() == "tasks":
        yield from _parts(path, top.node).items()
    else:
        yield "", top


def _axes(path: Path, parts: dict[str, _Part]) -> dict[str, dict[str, list[Entry]]]:
    """For each axis, its choices by name, and what each sets."""
    axes: dict[str, dict[str, list[Entry]]] = {}
    if variants := parts.get("variants"):
        if not (isinstance(variants.node, yaml.MappingNode) and variants.node.value):
            raise variants.error("variants takes lines such as `NAME: {adaptation.method: none}`.")
        axes[VARIANT] = {n: _entries(path, p) for n, p in _parts(path, variants.node).items()}
    varied = {entry.key for entries in axes.get(VARIANT, {}).values() for entry in entries}
    for entry in _entries(path, parts.get("grid")):
        values = entry.value if isinstance(entry.value, list) else [entry.value]
        choices = {_name(entry, value): [entry._replace(value=value)] for value in values}
        if entry.key in varied or entry.key in axes:
            raise GelogError(f"{entry.place}{entry.key} is varied twice. Remove one of the two.")
        if not values or len(choices) < len(values):
            raise GelogError(f"{entry.place}{entry.key} needs a list of different values.")
        axes[entry.key] = choices
    return axes


def _name(entry: Entry, value: Any) -> str:
    """A value's name, which is the same however the value was spelt."""
    if entry.key == "task.source" and str(value).lower().endswith((".yaml", ".yml")):
        raise GelogError(f"{entry.place}list configs under `tasks:`, not in the grid.")
    if entry.key not in (*PATHS, "adaptation.min_prob", "adaptation.max_prob"):
        value = with_entries(Settings(), [entry._replace(value=value)])
        for step in [*entry.key.split(".")[:-1], fields()[entry.key].name]:
            value = getattr(value, step)
    if isinstance(value, list | tuple):
        return "+".join(map(str, value)) or "[]"
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return "unset"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _checked(path: Path, settings: Settings, entries: list[Entry]) -> Settings:
    places = {entry.key: entry.place for entry in entries}
    if "seed" in places:
        raise GelogError(f"{places['seed']}a study sets the seed itself. Use `seeds:`.")
    if settings.stop.seconds:
        raise GelogError(
            f"{places.get('stop.seconds', f'{path}: ')}stop.seconds would make the results depend "
            "on the machine. Under `settings:`, put `stop.seconds: null`, and limit stop.work."
        )
    for key, place in places.items():
        if key.startswith("schemata.") or key == "output.building_blocks":
            raise GelogError(f"{place}a study writes no run folders. Use {key} with `gelog run`.")
    return settings


def _folding(entries: list[Entry]) -> Folding | None:
    given = {entry.key: entry for entry in entries}
    given = {key: entry for key, entry in given.items() if entry.value is not None}
    for key, entry in given.items():
        if isinstance(entry.value, bool) or not isinstance(entry.value, int | str):
            raise GelogError(f"{entry.place}{key} takes one number or name, as `cv --{key}` does.")
        if "folds" not in given:
            raise GelogError(f"{entry.place}group keeps examples in one fold. Add `folds: 5`.")
    values = {key: str(entry.value) for key, entry in given.items()}
    return Folding(values["folds"], values.get("group")) if values else None


def _seeds(part: _Part | None) -> list[int]:
    if part is None:
        return list(range(1, DEFAULT_SEEDS + 1))
    try:
        given = msgspec.convert(part.entry.value, int | list[int], strict=False)
    except msgspec.ValidationError:
        given = []
    seeds = given if isinstance(given, list) else list(range(1, min(given, MAX_RUNS + 1) + 1))
    if not seeds or len(set(seeds)) < len(seeds) or not 0 <= min(seeds) <= max(seeds) < 2**63:
        raise part.error("seeds takes a number, such as 30, or different seeds, such as [1, 2, 7].")
    return seeds


def _baselines(part: _Part | None, axes: dict[str, dict[str, list[Entry]]]) -> list[dict[str, str]]:
    if part is None:
        return [{key: next(iter(choices)) for key, choices in axes.items()}]
    baselines = []
    for given in part.entry.value if isinstance(part.entry.value, list) else [part.entry.value]:
        baseline = {}
        for key, value in _dotted(given if isinstance(given, dict) else {VARIANT: given}):
            if key not in axes:
                hint = suggestion(str(key), axes) or " Write {KEY: VALUE}, with a key of the grid."
                named = key if isinstance(given, dict) else f"a variant {value}"
                raise part.error(
                    f"the baseline names {named}, which the study does not vary.{hint}"
                )
            name = str(value) if key == VARIANT else _name(part.entry._replace(key=key), value)
            if name not in axes[key]:
                raise part.error(f"the baseline's {key} must be one of {', '.join(axes[key])}.")
            baseline[key] = name
        baselines.append(baseline)
    return baselines


def _dotted(mapping: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{name}", each) for name, each in value.items())
        else:
            yield key, value


def _measures(part: _Part | None) -> list[str]:
    if part is None:
        return []
    value = part.entry.value
    names = list(dict.fromkeys(map(str, value if isinstance(value, list) else [value])))
    for name in names:
        if name not in MEASURES:
            hint = suggestion(name, MEASURES) or f" Choose from {', '.join(MEASURES)}."
            raise part.error(f"a study does not measure {name}.{hint}")
    return names
