"""What every reader produces."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gelog.logic.language import Limits
from gelog.logic.modes import Mode
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.task.aggregates import DeclaredAggregate
from gelog.task.examples import ByTarget
from gelog.task.pairs import Pairs
from gelog.task.restrictions import Restriction
from gelog.task.tables.describing import schema_text

if TYPE_CHECKING:
    from gelog.task.tables.rows import Tables


@dataclass
class Bias:
    """The hypothesis language as it was declared, before the kb has been consulted."""

    heads: list[Mode] = field(default_factory=list)
    body: list[Mode] = field(default_factory=list)
    limits: Limits = field(default_factory=Limits)
    barred: dict[Predicate, set[Mode]] = field(default_factory=dict)  # body modes, by target
    undirected: set[Predicate] = field(default_factory=set)  # any argument may be unbound
    undirected_heads: set[Predicate] = field(default_factory=set)  # no direction was declared
    function: bool | None = None  # `task.function`
    aggregates: list[DeclaredAggregate] = field(default_factory=list)
    implied: set[Mode] = field(default_factory=set)  # each `=` that stands for part of a head
    optional: set[Mode] = field(default_factory=set)  # derived modes, which need not work
    restrictions: list[Restriction] = field(default_factory=list)
    places: dict[Predicate, str] = field(default_factory=dict)  # file:line of each declaration
    free_facts: bool = False  # predicates made of facts may be called any way
    lenient: bool = False  # leave an undefined predicate out, as the other tools do
    constrained: bool = False  # the kb has `false :- ...` or prune/1
    notes: list[str] = field(default_factory=list)

    def body_of(self, target: Predicate) -> list[Mode]:
        barred = self.barred.get(target, ())
        return [mode for mode in self.body if mode not in barred]

    def targets_called_by(self, head: Mode) -> set[Predicate]:
        """The other targets that its clauses may call."""
        others = {each.predicate for each in self.heads} - {head.predicate}
        return others.intersection(mode.predicate for mode in self.body_of(head.predicate))

    def add(self, modes: Iterable[Mode]) -> None:
        """Add the body modes that are new."""
        self.body = list(dict.fromkeys([*self.body, *modes]))

    def imply(self, target: Predicate, modes: Collection[Mode]) -> None:
        """Add modes that stand for parts of this target's head, and so serve no other target."""
        new = [mode for mode in modes if mode not in self.body]
        self.add(new)
        self.implied.update(new)
        for head in self.heads:
            self.barred.setdefault(head.predicate, set()).update(new)
        self.barred[target].difference_update(self.implied.intersection(modes))

    def note_unused(self, declarations: Iterable[str]) -> None:
        if names := ", ".join(dict.fromkeys(declarations)):
            self.notes.append(f"These declarations have no effect in gelog: {names}.")


@dataclass
class Task:
    """What to learn: the bias and the examples, with the Prolog that holds the kb."""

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
    test_prolog: Prolog | None = None  # holds the facts of a test folder that has its own
    pairs: Pairs | None = None  # if the examples are a table's rows, as a function's arguments

    def schema_text(self) -> str:
        """The types, keys and links of the tables; nothing for a Prolog task."""
        if self.pairs:
            return self.pairs.text()
        return schema_text(self.tables.schema) if self.tables else ""
