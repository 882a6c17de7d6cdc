"""A model's answers for new data.

For a model of tables, `data` is a file, a folder, a data frame, or a dict of those by table name.
For any other it is a file of examples, or a list of facts as text.
"""

import contextlib
import itertools
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gelog.clock import Clock
from gelog.coverage.arrays import Ids
from gelog.errors import GelogError
from gelog.files import FORMULA, csv_text
from gelog.logic.programs import Predicate
from gelog.model.applying import Applied, applied
from gelog.model.computing import Computed, computed
from gelog.model.contributions import by_prolog, by_sql
from gelog.model.estimates import Contributions, Estimates, by_first_rule, by_sum, joined
from gelog.model.filling import Filled, filled
from gelog.model.judging import NO_RULE
from gelog.model.model import Model
from gelog.model.reasons import HEADINGS, reasons_for
from gelog.model.sql import answers, key_heading, rule_numbers, sources_for
from gelog.prolog.process import Process
from gelog.task.examples import Examples, example_files, no_examples, parse_examples
from gelog.task.tables.database import Database, identifier, literal, path_of, scratch
from gelog.task.tables.dataset import KEY, ROW, Dataset, clean_fields
from gelog.task.tables.matching import key_of, open_tables
from gelog.task.weights import TRUTH_VALUES


class Predictions(NamedTuple):
    """A model's answers, in the order of the data."""

    heading: str  # what `examples` holds: `example`, `row`, or the key column's name
    examples: NDArray[np.object_]
    classes: tuple[str, ...]  # a table's, or `false` and `true`; none for an amount
    estimates: Estimates
    columns: Mapping[str, NDArray[Any]] = MappingProxyType({})  # a whole score, and reasons

    @property
    def answers(self) -> NDArray[Any]:
        """Each a class, or an amount."""
        if self.estimates.amounts is not None:
            return self.estimates.amounts
        found: NDArray[Any] = np.array(self.classes, object)[self.estimates.labels]
        return found

    @property
    def rules(self) -> Ids:
        """The rule that gave each answer, or spoke most for it: from 1, and 0 for none."""
        return self.estimates.rules.clip(NO_RULE)

    @property
    def in_doubt(self) -> int:
        """The examples on which a proof raised or was cut short, and proved nothing."""
        return int(self.estimates.doubtful.sum())

    def csv(self, probabilities: bool = False, raw: bool = False) -> str:
        header = [self.heading, "prediction", "rule"]
        columns = [self.examples.tolist(), self.answers.tolist(), self.rules.tolist()]
        if probabilities:
            shares = self.estimates.probabilities
            assert shares is not None
            header += [f"p_{name}" for name in self.classes]
            columns += shares.T.tolist()
        header += self.columns
        columns += [each.tolist() for each in self.columns.values()]
        return csv_text(itertools.chain([header], zip(*columns)), raw)


def check_probabilities(model: Model) -> None:
    """Refuse a model that gives none, with the reason."""
    if model.is_amount:
        raise GelogError("this model predicts an amount, which has no probabilities.")
    if model.pairs:
        raise GelogError("a computed text has no probability. `predict` marks the unsure rows.")
    if not (model.link or model.probabilities):
        raise GelogError(
            "this model has no probabilities. A run gives its rules some when it scores them on "
            "examples of more than one class. If it had such examples, `gelog resume` does that."
        )


def predict(
    model: Model,
    data: Any,
    kb: Sequence[Path] = (),
    clock: Clock | None = None,
    reasons: bool = False,
) -> Predictions:
    """`kb` is needed only if the rules call it. Otherwise no Prolog is started."""
    if reasons and not (model.link and model.schema):
        raise GelogError(
            "only a weighted model of tables has reasons. `gelog explain` shows a proof."
        )
    classes = model.schema.classes if model.schema else TRUTH_VALUES
    if model.is_sql:
        with Database(clock) as database:
            if model.link:
                return _of_weighted_rules(model, data, database, reasons)
            heading, query = _by_sql(model, data, database)
            keys, numbers = database.arrays(
                f"SELECT coalesce({KEY}::VARCHAR, ''), rule FROM ({query})"
            )
            estimates = by_first_rule(model, np.asarray(numbers, np.intp), classes)
            return Predictions(heading, np.asarray(keys), classes, estimates)
    with applied(model, kb, Process(clock)) as rules:
        if model.schema is None:
            return _of_examples(rules, data)
        with Database(clock) as database:
            rows = rules.rows(data, database)
            nothing = np.zeros(len(rows.terms), np.intp)
            examples = Examples(rules.targets[0], rows.terms[:, None], nothing)
            rows.load(rules.prolog, examples)
            if model.link:
                return _of_points(
                    model, rows.dataset, by_prolog(rules.prolog, model, examples), reasons
                )
            return _of_rows(rows.dataset, rules.estimates(examples, classes))


def predict_or_compute(
    model: Model,
    data: Any,
    kb: Sequence[Path] = (),
    clock: Clock | None = None,
    reasons: bool = False,
) -> Predictions | Computed | Filled:
    """As `predict`, but `data` may be one fact, and facts may leave a function's outputs open."""
    is_text = model.schema is None and isinstance(data, str) and "(" in data
    if is_text and not Path(data[:255]).exists():
        data = [data]
    if model.pairs and not reasons and not _are_facts(data, model):
        with applied(model, kb, Process(clock)) as rules:
            return filled(rules, data)
    if reasons or not any(each.outputs for each in model.rule_sets):
        return predict(model, data, kb, clock, reasons)
    with applied(model, kb, Process(clock)) as rules:
        with _example_files(data) as files:
            outputs = computed(rules, files)
        return outputs or _of_examples(rules, data)


def _are_facts(data: Any, model: Model) -> bool:
    """For a model of a table's text, which also takes rows."""
    if isinstance(data, str | Path):
        return Path(data).suffix == ".pl"
    if not isinstance(data, list | tuple) and len(getattr(data, "shape", "")) != 1:
        return False
    name = model.rule_sets[0].target.name
    if all(f"{name}(" in str(each) for each in data):
        return True
    raise GelogError(f'give the rows as a file or a data frame, or as facts like {name}("a", X).')


@contextlib.contextmanager
def sql_predictions(model: Model, data: Any, clock: Clock | None = None) -> Iterator[Path]:
    """For plain rules: the file that `Predictions.csv` would write, with no row touched in Python."""
    with Database(clock) as database, tempfile.TemporaryFile() as file:
        heading, query = _by_sql(model, data, database)
        key = KEY if "INT" in database.rows(f"DESCRIBE {query}")[0][1] else _inert(KEY)
        names = ", ".join(_inert(literal(answer)) for answer in answers(model))
        first = identifier(f"'{heading}" if re.match(FORMULA, heading, re.S) else heading)
        fields = f"{key} AS {first}, [{names}][rule + 1] AS prediction, rule"
        options = "FORMAT csv, HEADER, USE_TMP_FILE false"
        database.run(
            f"COPY (SELECT {fields} FROM ({query})) TO {literal(path_of(file))} ({options})"
        )
        yield path_of(file)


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
            raw = raws[schema.main.name]
            numbers = rule_numbers(clauses, schema, {schema.main.name: raw.relation})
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
    start, sources = sources_for(clauses, dataset)
    numbers = rule_numbers(clauses, *sources)
    heading = key_heading(schema, not dataset.numbered)
    return heading, f"{start}SELECT {KEY}, {numbers} AS rule FROM {sources.rows} ORDER BY {ROW}"


@contextlib.contextmanager
def _example_files(data: Any) -> Iterator[list[Path]]:
    with scratch("examples.pl") as path:
        if not isinstance(data, str | Path):
            facts = "".join(f"{fact.strip().removesuffix('.')}.\n" for fact in data)
            (data := path).write_text(facts, encoding="utf-8")
        yield [file for file, _ in example_files(str(data))]


def _of_examples(rules: Applied, data: Any) -> Predictions:
    with _example_files(data) as files:
        text = "".join(rules.prolog.read_examples(file, "pos") for file in files)
    cells = [line.split("\t") for line in text.split("\n")[:-1]]
    targets = [Predicate(each[1], len(each) - 3) for each in cells]
    found = parse_examples(text) or {rules.targets[0]: no_examples(rules.targets[0])}
    places, goals, parts = [], [], []
    for target, examples in found.items():
        rules.check_target(target, str(data) if isinstance(data, str | Path) else "the facts")
        places.append(np.flatnonzero([each == target for each in targets]))
        goals += examples.goals()
        parts.append(rules.estimates(examples, TRUTH_VALUES))
    order = np.argsort(np.concatenate(places))
    return Predictions(
        "example", np.array(goals, object)[order], TRUTH_VALUES, joined(parts)[order]
    )


def _of_weighted_rules(model: Model, data: Any, database: Database, reasons: bool) -> Predictions:
    assert model.schema
    schema, raws = open_tables(model.schema, model.called(), data, database)
    dataset = Dataset(database, schema, raws, keyed=False)
    return _of_points(model, dataset, by_sql(dataset, model), reasons)


def _of_points(model: Model, dataset: Dataset, points: Contributions, reasons: bool) -> Predictions:
    classes, columns = dataset.schema.classes, dict[str, NDArray[Any]]()
    if reasons:  # they need all the points at once
        points = points._replace(by_rule=list(points.by_rule))
    estimates = by_sum(model, model.rule_sets[0].target, points, classes)
    if model.scale.is_set and estimates.scores is not None:
        columns["score"] = estimates.scores.round().astype(int)
    if reasons:
        columns |= dict(
            zip(HEADINGS, reasons_for(model, list(points.by_rule), estimates, classes).T)
        )
    return _of_rows(dataset, estimates)._replace(columns=columns)


def _of_rows(dataset: Dataset, estimates: Estimates) -> Predictions:
    query = f"SELECT coalesce({KEY}, '') FROM {dataset.main} ORDER BY {ROW}"
    keys, schema = np.asarray(dataset.database.arrays(query)[0]), dataset.schema
    return Predictions(key_heading(schema, not dataset.numbered), keys, schema.classes, estimates)
