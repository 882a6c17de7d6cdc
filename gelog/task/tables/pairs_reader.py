"""The task of computing a text column. Each row that has it is an example of a function of strings."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gelog.errors import GelogError
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Predicate
from gelog.logic.terms import string
from gelog.prolog.session import Prolog
from gelog.settings import TaskSettings
from gelog.task.declarations import read_declarations
from gelog.task.examples import Examples
from gelog.task.pairs import VOCABULARY, Pairs
from gelog.task.tables.database import Database
from gelog.task.tables.files import Opener
from gelog.task.tables.locating import listed, locate, locate_target
from gelog.task.tables.names import find, free_name, is_undefined, words
from gelog.task.tables.notes import header_notes
from gelog.task.tables.raw import Raw
from gelog.task.tables.texts import TypedRow, is_computed, is_filled, typed_rows
from gelog.task.task import Task

TEXT = "text"  # the vocabulary's type for a string
FOR_OTHER_TARGETS = ("positive", "weight", "class_weights", "balance", "as_of")  # settings


def has_pairs(settings: TaskSettings, database: Database, raws: list[Raw]) -> bool:
    """Whether the target is a text to compute: as the settings say, or else as its cells suggest."""
    others = [name for name in FOR_OTHER_TARGETS if getattr(settings, name)]
    if settings.target_kind == "text" or (settings.function and not settings.target_kind):
        if others:
            raise GelogError(f"task.{others[0]} is not for a text that is computed. Unset it.")
        return True
    if others or settings.target_kind or settings.function is False:
        return False
    return is_computed(database, *locate_target(raws, settings.target))


def read_pairs(
    settings: TaskSettings, prolog: Prolog, database: Database, raws: list[Raw], pairs: Pairs | None
) -> Task:
    """The columns are a model's `pairs`, if those are given."""
    raw, target = locate_target(raws, settings.target)
    pairs = pairs or _columns(raw, target, settings)
    kb = [*VOCABULARY, *(Path(each) for each in (*settings.kb, settings.bias) if each)]
    kb_files, declarations = prolog.load(kb)
    bias = read_declarations([each for each in declarations if each.term.name != "modeh"], set())
    shipped = [d for d in declarations if d.term.name == "modeb" and d.file in VOCABULARY]
    bias.optional = set(read_declarations(shipped, set()).body)  # few tables have a use for all
    arity = len(pairs.arguments)
    name = free_name(words(pairs.target), lambda name: is_undefined(prolog, name, arity))
    head = Mode(Predicate(name, arity), INPUT * (arity - 1) + OUTPUT, (TEXT,) * arity)
    bias.heads, bias.function = [head], True
    rows = argument_rows(database, raw, pairs, with_target=True)
    _check(rows, raw, pairs)
    bias.notes += header_notes([raw])
    if apart := [each.name for each in raws if each is not raw]:
        bias.notes.append(f"A text is computed from its own row, so {listed(apart)} is not read.")
    ((count,),) = database.rows(
        f"SELECT count(*) FROM {raw.relation} WHERE {is_filled(raw, *raw.names)}"
    )
    if count > len(rows):
        bias.notes.append(
            f"Rows with no {target} are not examples: {count - len(rows):,} in all. "
            "`gelog predict` fills them in."
        )
    train = {head.predicate: _examples(prolog, head.predicate, rows)}
    task = Task(prolog, bias, train, kb=kb, kb_files=kb_files, pairs=pairs)
    if settings.test:
        held = table_for(pairs, settings.test, database)
        rows = argument_rows(database, held, pairs, with_target=True)
        task.test[head.predicate] = _examples(prolog, head.predicate, rows)
    return task


def table_for(pairs: Pairs, data: object, database: Database) -> Raw:
    """The table of new rows, among those of a file, a folder or a data frame."""
    needed = [name for name in pairs.inputs if name not in pairs.unused]
    raws = Opener(database, [*needed, pairs.target]).open(data, pairs.table)
    named = [raw for raw in raws if find(pairs.table, [raw.name])]
    fitting = [raw for raw in raws if all(find(name, raw.names) for name in needed)]
    for options in (raws, named, fitting):
        if len(options) == 1:
            return options[0]
    raise GelogError(f"{data}: the table {pairs.table} is not there. Give one table.")


def argument_rows(
    database: Database, raw: Raw, pairs: Pairs, *, with_target: bool = False
) -> list[TypedRow]:
    """The inputs of every row; or else the inputs and the output of each row that has one.

    An unused column that the table lacks is empty. A letter and its accent are one character,
    however the file stores them.
    """
    wanted = pairs.arguments if with_target else pairs.inputs
    read = [name for name in wanted if name not in pairs.unused or find(name, raw.names)]
    where = is_filled(raw, raw.named(pairs.target)) if with_target else "true"
    rows = typed_rows(database, raw, list(map(raw.named, read)), where)
    places = [read.index(name) if name in read else None for name in wanted]
    return [
        TypedRow(number, tuple(["" if n is None else _composed(cells[n]) for n in places]))
        for number, cells in rows
    ]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _columns(raw: Raw, target: str, settings: TaskSettings) -> Pairs:
    told = {
        locate(name, [raw], "task.columns")[0][1]: kind.strip().lower()
        for name, kind in settings.columns.items()
    }
    for name, kind in told.items():
        if kind not in ("ignore", "key", "text", "code"):
            raise GelogError(
                f"task.columns: {name} cannot be {kind}, since {target} is a text that is computed "
                "from the cells as they are typed. Unset it, or set task.target_kind."
            )
    others = [name for name in raw.names if name != target]
    inputs = [name for name in others if told.get(name) not in ("ignore", "key")]
    unheaded = {name for name in inputs if not raw.header[raw.places[name]].strip()}
    inputs = [name for name in inputs if name not in unheaded] or inputs
    if not inputs:
        raise GelogError(f"{raw.place}: no column is left from which to compute {target}.")
    return Pairs(raw.name, tuple(inputs), target, tuple(n for n in others if n not in inputs))


def _check(rows: Sequence[TypedRow], raw: Raw, pairs: Pairs) -> None:
    first: dict[tuple[str, ...], TypedRow] = {}
    for row in rows:
        other = first.setdefault(row.cells[:-1], row)
        if other.cells != row.cells:
            raise GelogError(
                f"{raw.place}: rows {other.number:,} and {row.number:,} have the same inputs, but "
                f"{pairs.target} is {other.cells[-1]!r:.60} and {row.cells[-1]!r:.60}. Correct one. "
                "If these are classes, set task.target_kind to classes."
            )
    if len(first) < 2:
        raise GelogError(
            f"{raw.place}: it takes two different rows with their {pairs.target} to tell what is "
            "copied from what is fixed. Fill in a few more."
        )


def _examples(prolog: Prolog, target: Predicate, rows: Sequence[TypedRow]) -> Examples:
    """Prolog writes each string back, since constants are compared by their canonical text."""
    texts = [string(cell) for row in rows for cell in row.cells]
    canonical = prolog.answers(Predicate("=", 2), [0], texts, 1000, 1).values if texts else []
    args = np.array(canonical, object).reshape(len(rows), target.arity)
    return Examples(target, args, np.ones(len(rows), np.intp))
