"""What every reader produces."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gelog.logic.language import Limits
from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.task.examples import ByTarget

if TYPE_CHECKING:
    from gelog.task.tables.rows import Tables


@dataclass
class Bias:
    """The hypothesis language as it was declared, before the kb has been consulted."""

    heads: list[Mode] = field(default_factory=list)
    body: list[Mode] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    determinations: dict[Predicate, set[str]] = field(default_factory=dict)  # names of body modes
    undirected: set[Predicate] = field(default_factory=set)  # any argument may be unbound
    places: dict[Predicate, str] = field(default_factory=dict)  # file:line of each declaration
    free_facts: bool = False  # predicates made of facts may be called any way
    lenient: bool = False  # leave an undefined predicate out, as the other tools do
    constrained: bool = False  # the kb has `false :- ...` or prune/1
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def body_of(self, target: Predicate) -> list[Mode]:
        names = self.determinations.get(target)
        return [mode for mode in self.body if names is None or mode_name(mode) in names]


def mode_name(mode: Mode) -> str:
    """What a determination calls the mode."""
    return "not" if mode.negated else mode.predicate.name


@dataclass
class Task:
    prolog: Prolog
    bias: Bias
    train: ByTarget
    test: ByTarget = field(default_factory=dict)
    kb: list[Path] = field(default_factory=list)  # the files that were loaded directly
    dialect: str = "prolog"  # which operators they need
    kb_files: list[Path] = field(default_factory=list)  # those, and all that they load
    data_files: list[Path] = field(default_factory=list)  # every other input
    classes: tuple[str, ...] = ()  # the names of the labels, if the examples have classes
    order: tuple[int, ...] = ()  # in which the classes are learned, once that is settled
    tables: "Tables | None" = None  # if that is where the examples come from

    def schema_text(self) -> str:
        """The types, keys and links of the tables; nothing for a Prolog task."""
        return self.tables.schema.text() if self.tables else ""
