"""A model's answers for new data.

For a model of tables, `data` is a file, a folder, a data frame, or a dict of those by table name.
For any other it is a file of examples, or a list of facts as text.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gelog.clock import Clock
from gelog.coverage.arrays import Ids
from gelog.errors import GelogError
from gelog.files import FORMULA, csv_text
from gelog.logic.programs import Predicate
from gelog.model.applying import Applied, applied
from gelog.model.judging import IN_DOUBT
from gelog.model.model import Model
from gelog.model.sql import answers, key_heading, rule_numbers
from gelog.prolog.process import Process
from gelog.task.examples import Examples, parse_examples
from gelog.task.prolog_files import example_files
from gelog.task.tables.database import Database, identifier, literal, scratch
from gelog.task.tables.dataset import KEY, ROW, Dataset, clean_fields
from gelog.task.tables.matching import key_of, open_tables


class Predictions(NamedTuple):
    """In the order of the data."""

    heading: str  # what `examples` holds: `example`, `row`, or the key column's name
    examples: NDArray[np.object_]
    answers: NDArray[np.object_]  # each a class, or else `true` or `false`
    rules: Ids  # numbered from 1; 0 if no rule gave the answer
    in_doubt: int = 0  # examples on which a proof raised or was cut short, and proved nothing

    def csv(self) -> str:
        rows = zip(self.examples.tolist(), self.answers.tolist(), self.rules.tolist())
        return csv_text([(self.heading, "prediction", "rule"), *rows])


def predict(
    model: Model, data: Any, kb: Sequence[Path] = (), clock: Clock | None = None
) -> Predictions:
    """`kb` is needed only if the rules call it. Otherwise no Prolog is started."""
    if model.is_sql:
        with Database(clock) as database:
            heading, query = _by_sql(model, data, database)
            keys, numbers = database.arrays(
                f"SELECT coalesce({KEY}::VARCHAR, ''), rule FROM ({query})"
            )
            return _predictions(model, heading, keys, np.asarray(numbers, np.intp))
    with applied(model, kb, Process(clock)) as rules:
        if model.schema is None:
            return _predictions(model, "example", *_of_examples(rules, data))
        with Database(clock) as database:
            rows = rules.rows(data, database)
            dataset, nothing = rows.dataset, np.zeros(len(rows.terms), np.intp)
            examples = Examples(rules.targets[0], rows.terms[:, None], nothing)
            rows.load(rules.prolog, examples)
            (keys,) = database.arrays(f"SELECT {KEY} FROM {dataset.main} ORDER BY {ROW}")
            heading = key_heading(model.schema, not dataset.numbered)
            return _predictions(model, heading, keys, rules.rule_numbers(examples))


@contextlib.contextmanager
def sql_predictions(model: Model, data: Any, clock: Clock | None = None) -> Iterator[Path]:
    """A CSV file as `Predictions.csv` would write it, made without touching a row in Python."""
    with Database(clock) as database, scratch("predictions.csv") as path:
        heading, query = _by_sql(model, data, database)
        key = KEY if "INT" in database.rows(f"DESCRIBE {query}")[0][1] else _inert(KEY)
        names = ", ".join(_inert(literal(answer)) for answer in answers(model))
        first = identifier("'" * bool(re.match(FORMULA, heading, re.S)) + heading)
        fields = f"{key} AS {first}, [{names}][rule + 1] AS prediction, rule"
        database.run(f"COPY (SELECT {fields} FROM ({query})) TO {literal(path)} (HEADER)")
        yield path


def _inert(text: str) -> str:
    """SQL for what `csv_text` does to a formula."""
    cell = f"{text}::VARCHAR"
    risky = f"({cell} < '0' OR {cell} >= '=' AND {cell} < 'A')"
    formula = f"regexp_matches({cell}, {literal(FORMULA)}, 's')"
    return f"CASE WHEN {risky} AND {formula} THEN '''' || {cell} ELSE {cell} END"


def _by_sql(model: Model, data: Any, database: Database) -> tuple[str, str]:
    """The heading for the keys, and a query for each row's key and rule."""
    assert model.schema
    called, clauses = model.called(), [rule.clause for rule in model.rules()]
    if not model.schema.narrowed(called).linked:
        # One pass over the file does, unless it is untidy or written in another notation.
        with contextlib.suppress(GelogError):
            schema, raws = open_tables(model.schema, called, data, database, lazy=True)
            raw, numbers = raws[schema.main.name], rule_numbers(clauses, schema, {})
            key = key_of(schema.main, raw)
            fields = [
                f"{raw.cell(key) if key else 'NULL'} AS {KEY}",
                *clean_fields(schema.main, raw),
            ]
            found = database.store(
                f"SELECT {KEY}, {numbers} AS rule FROM (SELECT {', '.join(fields)} FROM {raw.relation}) r"
            )
            query = f"SELECT {KEY if key else 'rowid + 1'} AS {KEY}, rule FROM {found}"
            return key_heading(schema, bool(key)), query
    schema, raws = open_tables(model.schema, called, data, database)
    dataset = Dataset(database, schema, raws, keyed=False)
    numbers = rule_numbers(clauses, schema, dataset.relations)
    heading = key_heading(schema, not dataset.numbered)
    return heading, f"SELECT {KEY}, {numbers} AS rule FROM {dataset.main} r ORDER BY {ROW}"


def _of_examples(rules: Applied, data: Any) -> tuple[NDArray[np.object_], Ids]:
    with scratch("examples.pl") as path:
        if not isinstance(data, str | Path):
            facts = "".join(f"{fact.strip().removesuffix('.')}.\n" for fact in data)
            (data := path).write_text(facts, encoding="utf-8")
        files = [file for file, _ in example_files(str(data))]
        text = "".join(rules.prolog.read_examples(file, "pos") for file in files)
    cells = [line.split("\t") for line in text.split("\n")[:-1]]
    targets = [Predicate(each[1], len(each) - 3) for each in cells]
    goals, numbers = np.empty(len(cells), object), np.zeros(len(cells), np.intp)
    for target, examples in parse_examples(text).items():
        rules.check_target(target, str(data))
        own = np.array([each == target for each in targets])
        goals[own], numbers[own] = examples.goals(), rules.rule_numbers(examples)
    return goals, numbers


def _predictions(model: Model, heading: str, examples: Any, numbers: Ids) -> Predictions:
    names = (
        answers(model) if model.default is not None else ["false", *["true"] * len(model.rules())]
    )
    rules, in_doubt = numbers.clip(0), int((numbers == IN_DOUBT).sum())
    return Predictions(
        heading, np.asarray(examples), np.array(names, object)[rules], rules, in_doubt
    )
