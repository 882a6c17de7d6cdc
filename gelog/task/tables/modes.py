"""The modes that a schema gives, and where the kb's types meet its columns."""

import itertools

from msgspec.structs import replace

from gelog.logic.language import Limits
from gelog.logic.modes import INPUT, Mode
from gelog.logic.programs import MEMBER, Predicate
from gelog.logic.terms import atom
from gelog.prolog.session import Prolog
from gelog.task.tables import cells
from gelog.task.tables.database import Database
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, Column, Schema

# `\+ colour(Row, red)` would hold of an empty cell, so only some modes may be negated.
LIMITS = Limits(max_body=16, max_vars=12, negation=False, negatable=frozenset([MEMBER]))
PROBES = 24
PROBE_INFERENCES = 20_000


def head_mode(schema: Schema) -> Mode:
    return Mode(Predicate(schema.predicate, 1), "+", (schema.main.type,), 1)


def body_modes(schema: Schema, own: list[Mode]) -> list[Mode]:
    """The columns' modes, and the kb's `own`, which may be negated too."""
    consumed = {mode.types[i] for mode in own for i in mode.positions(INPUT)}
    modes, columns = [], schema.predicates()
    steps = {(step.column.predicate, step.backward) for step in schema.steps()}
    for predicate, (table, column) in columns.items():
        types, pair = (table.type, column.type), (column.type, column.type)
        output = Mode(predicate, "+-", types, 1)
        if column.kind == "link":
            if (column.predicate, False) in steps:
                modes.append(output)
            if (column.predicate, True) in steps:
                backward = Mode(predicate, "-+", types)
                modes += [backward, replace(backward, negated=True)]
        elif column.kind == "category":
            modes.append(Mode(predicate, "+#", types, 1))
            if column.values > 2 or column.type in consumed:
                modes.append(output)
            if column.values > 2:
                modes.append(Mode(DIFFERS, "+#", pair))
        elif column.kind == "text":
            modes.append(Mode(predicate, "+#", types))
        elif column.is_time and schema.main.dated and not column.absolute:
            modes.append(output)
        elif column.kind != "time":
            modes += [output, Mode(AT_MOST, "+#", pair), Mode(ABOVE, "+#", pair)]
    negated = [replace(mode, negated=True) for mode in own if mode.predicate not in columns]
    return list(dict.fromkeys([*modes, *own, *negated]))


def searched_modes(schema: Schema, modes: list[Mode]) -> list[Mode]:
    """Under task.as_of, without those whose columns and links only histories may read."""
    if not schema.main.dated:
        return modes
    columns, callable = schema.predicates(), schema.open_predicates()
    steps = {(step.column.predicate, step.backward) for step in schema.open_steps()}
    consumed = {mode.types[i] for mode in modes for i in mode.positions(INPUT)}

    def is_open(mode: Mode) -> bool:
        column = columns[mode.predicate][1]
        if column.link and not schema.copies:
            return (column.predicate, mode.marks != "+-") in steps
        return mode.predicate in callable and (column.type in consumed or not column.is_time)

    closed = {mode for mode in modes if mode.predicate in columns and not is_open(mode)}
    lost = {mode.types[1] for mode in closed if not columns[mode.predicate][1].link}
    return [
        m for m in modes if m not in closed and (m.predicate in columns or lost.isdisjoint(m.types))
    ]


def adopt_types(
    schema: Schema, raws: dict[str, Raw], database: Database, own: list[Mode], prolog: Prolog
) -> None:
    """Give a key or a category the one type of the kb whose predicates know its values."""
    for table in schema.tables:
        for column in table.columns:
            is_key = column.name == table.key
            if own and not (table.type if is_key else column.type or column.kind != "category"):
                values = _values(database, raws[table.name], column)
                kinds = {m.types[m.marks.index(INPUT)] for m in own if _knows(prolog, m, values)}
                if len(kinds) == 1 and is_key:
                    table.type = kinds.pop()
                elif len(kinds) == 1:
                    column.type = kinds.pop()


def _values(database: Database, raw: Raw, column: Column) -> list[str]:
    rows = database.rows(
        f"SELECT {cells.value(column, raw.cell(column.name))} AS cell FROM {raw.relation} WHERE "
        f"cell IS NOT NULL GROUP BY cell ORDER BY count(*) DESC, hash(cell) LIMIT {PROBES}"
    )
    return [text if text.isascii() and text.isdigit() else atom(text) for (text,) in rows]


def _knows(prolog: Prolog, mode: Mode, values: list[str]) -> bool:
    """Whether a mode with inputs of one type holds of some of the values, and not of just anything."""
    inputs = mode.positions(INPUT)
    if len({mode.types[i] for i in inputs}) != 1 or not values or mode.negated:
        return False
    if prolog.definition(mode.predicate).kind == "undefined":
        return False

    def holds(pool: list[str]) -> bool:
        calls = itertools.islice(itertools.product(pool, repeat=len(inputs)), PROBES**2)
        keys = list(map(",".join, calls))
        return max(prolog.answers(mode.predicate, inputs, keys, PROBE_INFERENCES, 3).counts) > 0

    numeric = all(value.isdigit() for value in values)
    strangers = ["-987654321", "987654321"] if numeric else ["'$one'", "'$other'"]
    return holds(values) and not holds(strangers)
