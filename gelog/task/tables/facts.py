"""Clean values as Prolog facts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gelog.logic.numbers import HUGE
from gelog.logic.programs import Predicate
from gelog.prolog.cells import UNKNOWN
from gelog.prolog.session import Prolog
from gelog.task.tables import cells
from gelog.task.tables.database import Database, batches, literal
from gelog.task.tables.dataset import Dataset, term
from gelog.task.tables.queries import KEY, ROW, field
from gelog.task.tables.schema import Column

BLOCK_CELLS = 200_000  # that Prolog is sent at once, and holds on its stack
_FORMS = {
    "whole": "cell::VARCHAR",
    "number": (
        "CASE WHEN abs(cell) < 1e15 AND cell = trunc(cell) THEN cell::BIGINT::VARCHAR "
        f"WHEN abs(cell) > {HUGE} THEN (sign(cell) * {HUGE})::VARCHAR ELSE cell::VARCHAR END"
    ),
    "term": term("cell"),
}


class Block(NamedTuple):
    """Some rows of some columns, as Prolog terms."""

    keys: list[str]
    values: dict[str, list[str]]  # by predicate, with one for each key


def facts_text(dataset: Dataset) -> str:
    """A file of all the facts."""
    facts: dict[str, list[str]] = {each.name: [] for each in dataset.schema.predicates()}
    for keys, values in _blocks(dataset, dataset.relations, set(facts)):
        for name, own in values.items():
            facts[name] += (f"{name}({k}, {v}).\n" for k, v in zip(keys, own) if v != UNKNOWN)
    # Declarations come last, as the loader is quickest on predicates that it has not met.
    declared = [f":- {word}(({name})/2).\n" for name in facts for word in ("dynamic", "multifile")]
    return "".join([":- encoding(utf8).\n", *map("".join, facts.values()), *declared])


def load_facts(
    prolog: Prolog,
    dataset: Dataset,
    rows: NDArray[np.intp] | None = None,
    only: set[Predicate] | None = None,
) -> None:
    """All facts, or those about some rows of a lone table, or `only` those of some columns."""
    relations = dict(dataset.relations)
    if rows is not None and len(rows) < len(dataset.row_numbers):
        chosen = f"SELECT unnest(string_split('{' '.join(map(str, rows.tolist()))}', ' '))::BIGINT"
        relations[dataset.schema.main.name] = dataset.database.store(
            f"FROM {dataset.main} WHERE {ROW} IN ({chosen}) ORDER BY {ROW}"
        )
    names = [each.name for each in dataset.schema.predicates() if only is None or each in only]
    prolog.declare_columns(names)
    for block in _blocks(dataset, relations, set(names)):
        prolog.add_columns(*block)


def _blocks(dataset: Dataset, relations: Mapping[str, str], names: set[str]) -> Iterator[Block]:
    """Each predicate's facts come in the order of the rows."""
    database = dataset.database
    for table in dataset.schema.tables:
        columns = [column for column in (*table.spoken, *table.times) if column.predicate in names]
        if not columns:
            continue
        rows = f"(FROM {relations[table.name]} ORDER BY {ROW})"
        (keys,) = database.arrays(f"SELECT {term(KEY)} FROM {rows}")
        for form, written in _FORMS.items():
            for batch in batches([column for column in columns if _form(column) == form]):
                listed = ", ".join(_known(column, relations) for column in batch)
                own = f"SELECT [{listed}] AS cells FROM {relations[table.name]} own ORDER BY {ROW}"
                (texts,) = database.arrays(
                    f"SELECT coalesce({written}, '{UNKNOWN}') "
                    f"FROM (SELECT unnest(cells) AS cell FROM ({own}))"
                )
                yield from _in_blocks(keys, batch, texts.reshape(len(keys), len(batch)))
        for column in (each for each in columns if each.kind == "text"):
            yield from _words(database, relations[table.name], column)


def _words(database: Database, relation: str, column: Column) -> Iterator[Block]:
    """A fact for each of a cell's words that training met often enough."""
    known = f"SELECT unnest([{', '.join(map(literal, column.seen))}]::VARCHAR[])"
    split = f"unnest(list_distinct(string_split({field(column)}, ' '))) AS cell"
    keys, words = database.arrays(
        f"SELECT {term(KEY)}, {term('cell')} FROM (SELECT {ROW}, {KEY}, {split} FROM {relation}) "
        f"WHERE cell IN ({known}) ORDER BY {ROW}, cell"
    )
    return _in_blocks(keys, [column], words[:, None])


def _in_blocks(
    keys: NDArray[np.object_], columns: Sequence[Column], texts: NDArray[np.object_]
) -> Iterator[Block]:
    names, size = [column.predicate for column in columns], BLOCK_CELLS // len(columns)
    for start in range(0, len(keys), size):
        part = slice(start, start + size)
        yield Block(keys[part].tolist(), dict(zip(names, texts[part].T.tolist())))


def _known(column: Column, relations: Mapping[str, str]) -> str:
    if not column.link:
        return field(column)
    keys = f"SELECT {KEY} FROM {relations[column.link]}"
    return f"CASE WHEN {field(column)} IN ({keys}) THEN {field(column)} END"


def _form(column: Column) -> str:
    if column.kind == "number":
        return "whole" if column.notation == cells.WHOLE else "number"
    return {"date": "whole", "time": "whole", "text": "words"}.get(column.kind, "term")
