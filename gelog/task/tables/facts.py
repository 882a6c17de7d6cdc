"""Clean values as Prolog facts."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog
from gelog.task.tables import cells
from gelog.task.tables.database import BATCH, batches, literal
from gelog.task.tables.dataset import Dataset, term
from gelog.task.tables.queries import KEY, ROW, field
from gelog.task.tables.schema import Column, Schema

HUGE = "1e300"  # stands for infinity, which no threshold exceeds
CHUNK = 50_000  # rows whose facts are made at once, so that Ctrl-C is heard between them


def facts_text(dataset: Dataset) -> str:
    """A file of all the facts."""
    # Declarations come last, as the loader is quickest on predicates that it has not met.
    declared = [
        f":- {word}(({predicate.name})/2).\n"
        for predicate in dataset.schema.predicates()
        for word in ("dynamic", "multifile")
    ]
    texts = _texts(dataset, dataset.schema, dataset.relations, ".\n")
    return "".join([":- encoding(utf8).\n", *(f"{text}.\n" for text in texts), *declared])


def load_facts(
    prolog: Prolog,
    dataset: Dataset,
    rows: NDArray[np.intp] | None = None,
    only: set[Predicate] | None = None,
) -> None:
    """All facts, or those about some rows of a lone table, or `only` those of some columns.

    They go through Prolog's pipe, so that no file holds a copy of the data.
    """
    relations = dict(dataset.relations)
    schema = dataset.schema if only is None else dataset.schema.narrowed(only)
    if rows is not None:
        chosen = f"SELECT unnest(string_split('{' '.join(map(str, rows.tolist()))}', ' '))::BIGINT"
        relations[schema.main.name] = dataset.database.store(
            f"FROM {dataset.main} WHERE {ROW} IN ({chosen}) ORDER BY {ROW}"
        )
    predicates = [each for each in schema.predicates() if only is None or each in only]
    prolog.load([])
    declared = ", ".join(f"user:({each.name})/2" for each in predicates)
    prolog.process.ask(f"dynamic([{declared}]), multifile([{declared}])", "declaring the columns")
    for text in _texts(dataset, schema, relations, ",", only):
        request = f"forall(element(Fact, [{text}]), assertz(user:Fact))"
        prolog.process.ask(request, "loading the tables", loading=True)


def _texts(
    dataset: Dataset,
    schema: Schema,
    relations: dict[str, str],
    joint: str,
    only: set[Predicate] | None = None,
) -> Iterator[str]:
    """Runs of facts, each of one predicate and in the order of the rows."""
    for table in schema.tables:
        columns = [c for c in table.spoken if only is None or Predicate(c.predicate, 2) in only]
        for form, alike in itertools.groupby(sorted(columns, key=_form), _form):
            for batch in batches(list(alike), 1 if form == "words" else BATCH):
                fact = f"name || '(' || term || ', ' || {_FORMS[form]} || ')'"
                query = (
                    f"SELECT string_agg({fact}, {literal(joint)} ORDER BY {ROW}, cell) "
                    f"FROM ({_cells(batch, relations[table.name], relations)}) "
                    "GROUP BY place, chunk ORDER BY place, chunk"
                )
                yield from (text for (text,) in dataset.database.rows(query) if text)


def _cells(columns: Sequence[Column], relation: str, relations: dict[str, str]) -> str:
    """A query with a row for each fact of these columns."""
    if columns[0].kind == "text":
        known = ", ".join(map(literal, columns[0].seen))
        values = f"list_intersect(string_split({field(columns[0])}, ' '), [{known}]::VARCHAR[])"
        named = f"{literal(columns[0].predicate)} AS name, 0 AS place"
    else:
        values = f"[{', '.join(_known(column, relations) for column in columns)}]"
        names = ", ".join(literal(column.predicate) for column in columns)
        named = f"unnest([{names}]) AS name, unnest(range({len(columns)})) AS place"
    return (
        f"SELECT _term AS term, {ROW}, _chunk AS chunk, unnest(_cells) AS cell, {named} "
        f"FROM (SELECT {ROW}, row_number() OVER (ORDER BY {ROW}) // {CHUNK} AS _chunk, "
        f"{term(KEY)} AS _term, {values} AS _cells FROM {relation} own)"
    )


def _known(column: Column, relations: dict[str, str]) -> str:
    if not column.link:
        return field(column)
    return f"(SELECT {KEY} FROM {relations[column.link]} WHERE {KEY} = own.{field(column)})"


def _form(column: Column) -> str:
    if column.kind == "number":
        return "whole" if column.notation == cells.WHOLE else "number"
    return {"date": "whole", "text": "words"}.get(column.kind, "term")


_FORMS = {
    "whole": "cell",
    "number": (
        "CASE WHEN abs(cell) < 1e15 AND cell = trunc(cell) THEN cell::BIGINT::VARCHAR "
        f"WHEN abs(cell) > {HUGE} THEN (sign(cell) * {HUGE})::VARCHAR ELSE cell::VARCHAR END"
    ),
    "term": term("cell"),
    "words": term("cell"),
}
