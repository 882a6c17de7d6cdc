"""Settings from a YAML file and overrides, with errors that say where and why."""

import functools
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml

from gelog.errors import GelogError, suggestion
from gelog.files import read_text
from gelog.settings import Section, Settings

PATHS = tuple(
    f"task.{key}" for key in ("source", "kb", "examples", "bias", "test", "start", "tables")
)
MAX_CONFIG_BYTES = 1 << 20


class Entry(NamedTuple):
    """A setting's value as the user gave it, and where."""

    key: str
    value: Any
    place: str
    folder: Path


def load_settings(
    source: str | Path | None, overrides: Mapping[str, Any], defaults: Settings | None = None
) -> Settings:
    """The settings of a config file or any other source, with dotted keys overridden."""
    if source is not None and Path(source).suffix.lower() in (".yaml", ".yml"):
        entries = list(file_entries(Path(source), compose(Path(source))))
    else:
        entries = [Entry("task.source", source, "", Path.cwd())]
    for key, value in overrides.items():
        entries += _spread(key, value)
    return with_entries(defaults or Settings(), entries)


def override(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    return with_entries(settings, [e for pair in overrides.items() for e in _spread(*pair)])


def with_entries(settings: Settings, entries: list[Entry]) -> Settings:
    for entry in entries:
        if entry.key.startswith("task.columns."):
            column = {entry.key.removeprefix("task.columns."): entry.value}
            entry = entry._replace(key="task.columns", value=settings.task.columns | column)
        value = _convert(entry)
        section = entry.key.rpartition(".")[0]
        change = {fields()[entry.key].name: value}
        if section:
            change = {section: msgspec.structs.replace(getattr(settings, section), **change)}
        settings = msgspec.structs.replace(settings, **change)
    low, high = settings.adaptation.floor, settings.adaptation.max_prob
    if low > (1 - low if high is None else high):
        raise GelogError(
            f"adaptation.min_prob ({low}) is above adaptation.max_prob, which is 1 − min_prob "
            "unless you set it. Lower the one or raise the other."
        )
    return settings


def full_key(name: str) -> str:
    """A setting's dotted key, from `evolution__mu` or just `mu`."""
    name = name.replace("__", ".").removesuffix("_")
    matches = [key for key in fields() if key.endswith(f".{name}")]
    return matches[0] if len(matches) == 1 and not _is_section(name) else name


def parse_assignment(text: str) -> tuple[str, Any]:
    """`key=value` from the command line."""
    key, equals, value = text.partition("=")
    if not equals:
        raise GelogError(f"--set {text}: write it as key=value, such as evolution.mu=20.")
    if key.startswith("task.columns."):
        return key, value
    return key.strip(), _plain(_compose(value, f"--set {text}"))


def dump_settings(settings: Settings) -> str:
    return yaml.safe_dump(msgspec.to_builtins(settings), sort_keys=False, allow_unicode=True)


@functools.cache
def fields() -> dict[str, msgspec.structs.FieldInfo]:
    """Every setting by its dotted key."""
    found: dict[str, msgspec.structs.FieldInfo] = {}
    for top in msgspec.structs.fields(Settings):
        if isinstance(top.type, type) and issubclass(top.type, Section):
            found |= {f"{top.name}.{f.encode_name}": f for f in msgspec.structs.fields(top.type)}
        else:
            found[top.name] = top
    return found


def allowed(key: str, below: float = math.inf) -> str:
    """The values that a setting takes, in words. Only limits under `below` are named."""
    schema = msgspec.json.schema(fields()[key].type)
    schema = schema.get("anyOf", [schema])[0]
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if schema.get("additionalProperties", {}).get("type") == "number":
        return "a mapping to numbers above 0"
    words = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most"}
    limits = " and ".join(
        f"{word} {schema[k]:,}".removesuffix(".0")
        for k, word in words.items()
        if k in schema and schema[k] < below
    )
    kinds = {"integer": "a whole number", "number": "a number", "boolean": "true or false"}
    kinds |= {"string": "text", "array": "a list of texts", "object": "a mapping of texts"}
    return ", ".join(filter(None, [kinds[schema["type"]], limits]))


def compose(path: Path) -> yaml.MappingNode:
    node = _compose(read_text(path, MAX_CONFIG_BYTES), str(path))
    if not isinstance(node, yaml.MappingNode):
        raise GelogError(f"{path}:1: a config is lines of `key: value`. `gelog init` writes one.")
    return node


def file_entries(path: Path, node: yaml.MappingNode, prefix: str = "") -> Iterator[Entry]:
    seen = set()
    for name, value in node.value:
        key, place = f"{prefix}{_plain(name)}", f"{path}:{name.start_mark.line + 1}: "
        if key in seen:
            raise GelogError(f"{place}{key} is given twice. Join the two, or remove one.")
        seen.add(key)
        if _is_section(key) and isinstance(value, yaml.MappingNode):
            yield from file_entries(path, value, f"{key}.")
        elif not (_is_section(key) and _plain(value) is None):
            yield Entry(key, _plain(value), place, path.absolute().parent)


class _Loader(yaml.SafeLoader):
    """Refuses aliases, with which a small file can stand for a huge or endless one."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            mark = self.get_mark()
            raise yaml.MarkedYAMLError(problem="aliases (*name) are not read", problem_mark=mark)
        return super().compose_node(parent, index)


def _compose(text: str, place: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        raise GelogError(
            f"{place}:{line + 1}: this is not valid YAML: {str(problem).splitlines()[0]}. "
            "Indent with spaces, and quote text that holds `:`, `#`, `%` or `*`."
        ) from None
    return node


def _plain(node: yaml.Node | None) -> Any:
    """Scalars stay text until their setting's type is known, so that `no` or `007` survive."""
    if node is None or node.tag.endswith(":null"):
        return None
    if isinstance(node, yaml.MappingNode):
        return {str(_plain(key)): _plain(value) for key, value in node.value}
    return [_plain(item) for item in node.value] if isinstance(node.value, list) else node.value


def _is_section(key: str) -> bool:
    return key in Settings.__struct_fields__ and key not in fields()


def _spread(key: str, value: Any) -> list[Entry]:
    pairs = value.items() if _is_section(key) and isinstance(value, Mapping) else [("", value)]
    return [Entry(f"{key}.{name}".rstrip("."), each, "", Path.cwd()) for name, each in pairs]


def _convert(entry: Entry) -> Any:
    key, value = entry.key, entry.value
    if key not in fields():
        same_name = [k for k in fields() if k.endswith("." + key.rpartition(".")[2])]
        hint = f" Did you mean {same_name[0]}?" if same_name else suggestion(key, fields())
        hint = hint or suggestion(key, [each.rpartition(".")[2] for each in fields()])
        raise GelogError(
            f"{entry.place}there is no setting {key}.{hint or ' See docs/settings.md.'}"
        )
    kind = fields()[key].type
    if isinstance(fields()[key].default, tuple) and not isinstance(value, list | tuple):
        value = [] if value is None else [value]
    if key == "task.positive":
        value = [_class_name(each) for each in value]
    if key == "task.class_weights" and isinstance(value, Mapping):
        value = {_class_name(name): _as_keyword(weight) for name, weight in value.items()}
    if key in PATHS and isinstance(value, list | tuple):
        value = [_absolute(each, entry.folder) for each in value]
    elif key in PATHS:
        value = _absolute(value, entry.folder)
    for reading in (value, _as_keyword(value)):
        try:
            return msgspec.convert(reading, kind, strict=False)
        except msgspec.ValidationError:
            continue
    raise GelogError(f"{entry.place}{key} cannot be {entry.value!r:.80}. It takes {allowed(key)}.")


def _class_name(value: object) -> str:
    """From Python, a class may come as a number or a truth value."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _as_keyword(value: Any) -> Any:
    """Other spellings of a choice, a truth value or a number: `Plus`, `yes`, `.5`, `10_000`."""
    if not isinstance(value, str):
        return value.item() if hasattr(value, "item") and not hasattr(value, "__len__") else value
    try:
        return float(value)
    except ValueError:
        return yaml.SafeLoader.bool_values.get(value.lower(), value.lower())


def _absolute(value: Any, folder: Path) -> Any:
    if not isinstance(value, str | Path) or "\0" in str(value):
        return value if value is None else ()
    return os.path.normpath(folder / os.path.expanduser(value))  # noqa: PTH111
