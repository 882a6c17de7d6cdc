"""A task from one table or several, with the user's own Prolog on top."""

from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gelog.errors import GelogError
from gelog.logic.modes import Mode
from gelog.logic.terms import unquote
from gelog.prolog.session import Prolog
from gelog.settings import TaskSettings
from gelog.task.declarations import read_declarations
from gelog.task.pairs import Pairs
from gelog.task.tables.as_of import set_dates
from gelog.task.tables.database import Database
from gelog.task.tables.dataset import Dataset
from gelog.task.tables.describing import schema_text
from gelog.task.tables.files import Opener
from gelog.task.tables.formats import table_files
from gelog.task.tables.future import as_of_notes, future_note
from gelog.task.tables.histories.paths import paths
from gelog.task.tables.inference import Inference
from gelog.task.tables.labels import HeldOut, Labels
from gelog.task.tables.margins import drop_margins
from gelog.task.tables.matching import match_tables, with_spare
from gelog.task.tables.modes import LIMITS, adopt_types, body_modes, head_mode
from gelog.task.tables.names import find, name_predicates
from gelog.task.tables.new_data import check_fit
from gelog.task.tables.pairs_reader import has_pairs, read_pairs
from gelog.task.tables.raw import Raw
from gelog.task.tables.rows import Rows, Tables
from gelog.task.tables.schema import Schema, StoredReading
from gelog.task.task import Bias, Task

# Up to these, rules may look at single rows of a history. Beyond, that would take most of a run.
COPIES_A_ROW, MAX_COPIES = 20, 200_000


def read_table_task(
    settings: TaskSettings, prolog: Prolog, learned: StoredReading | Pairs | None = None
) -> Task:
    """The tables are read as a model has `learned` to, if it is for this target."""
    database = Database(prolog.process.clock)
    try:
        return _read(settings, prolog, database, learned)
    except BaseException:
        database.close()
        raise


def _read(
    settings: TaskSettings,
    prolog: Prolog,
    database: Database,
    learned: StoredReading | Pairs | None,
) -> Task:
    if settings.examples:
        raise GelogError("task.examples is for Prolog tasks: a table's rows are its examples.")
    sources = [Path(each) for each in (settings.source, *settings.tables) if each]
    if not sources:
        raise GelogError("a target column needs tables. Set task.source or task.tables.")
    tests = table_files(Path(settings.test)) if settings.test else []
    files = [f for s in sources for f in table_files(s) if f not in tests or not s.is_dir()]
    files = list(dict.fromkeys(files))
    target = settings.target or ""
    opener = Opener(database, [target, target.rpartition(".")[2]])
    raws = [raw for file in files for raw in opener.open(file)]
    _check_names(raws, sources[0])
    learned_target = learned and (learned if isinstance(learned, Pairs) else learned.schema).target
    if learned_target and not find(learned_target, [target, target.partition(".")[2]]):
        learned = None
    if isinstance(learned, Pairs) or (not learned and has_pairs(settings, database, raws)):
        with database:
            task = read_pairs(settings, prolog, database, raws, learned)
        task.data_files = files + tests
        return task

    kb = [Path(each) for each in (*settings.kb, settings.bias) if each]
    kb_files, declarations = prolog.load(kb) if kb else ([], [])
    declared = read_declarations(
        [each for each in declarations if each.term.name != "modeh"], set()
    )
    if learned:
        labels, notes = _as_learned(learned, raws, database, settings, str(sources[0]))
    else:
        labels, notes = _inferred(raws, database, settings, declared.body, prolog)
        labels.dataset.schema.kb_compares |= bool(declared.aggregates)  # their goals are any Prolog
    schema, by_name = labels.dataset.schema, labels.dataset.raws
    classes = list(schema.classes)
    every = labels.examples(prolog, classes, labels)
    head, train = head_mode(schema), every[every.labels >= 0]
    bias = Bias([head], body_modes(schema, declared.body), LIMITS, places=declared.places)
    bias.notes, bias.constrained = notes + declared.notes, declared.constrained
    bias.aggregates = declared.aggregates
    if len(train) < len(every):
        lack = (
            f"no {schema.target}, or a weight of 0," if settings.weight else f"no {schema.target}"
        )
        bias.notes.append(f"Rows with {lack} are not examples: {len(every) - len(train):,} in all.")
    tables = Tables(schema, Rows(labels.dataset, every.args[:, 0], alone=not kb))
    task = Task(prolog, bias, {head.predicate: train}, {}, kb, "prolog", kb_files, files + tests)
    if settings.test:
        given = _test_tables(schema, opener.open(settings.test), by_name, settings.test)
        bias.notes += drop_margins(database, given[schema.main.name], schema.target)
        check_fit(database, schema, given, scored=True)
        held = Labels(Dataset(database, schema, given))
        every = held.examples(prolog, classes, labels)
        every.args[:, 0] = np.array(list(map(HeldOut, every.args[:, 0])), object)
        tables.test = Rows(held.dataset, every.args[:, 0], alone=not kb)
        task.test[head.predicate] = every[every.labels >= 0]
    task.classes, task.tables = tuple(classes), tables
    return task


def _inferred(
    raws: list[Raw], database: Database, settings: TaskSettings, own: list[Mode], prolog: Prolog
) -> tuple[Labels, list[str]]:
    """The tables under the reading that they and the kb's `own` modes suggest, with notes on it."""
    types = {unquote(kind) for mode in own for kind in mode.types}
    inference = Inference(database, raws, settings, types)
    schema, by_name = inference.schema(), {raw.name: raw for raw in inference.raws}
    if settings.as_of:
        inference.notes += set_dates(schema, inference.raws, database, settings)
    elif settings.timeless:
        raise GelogError("task.timeless needs task.as_of. Set that too, or neither.")
    adopt_types(schema, by_name, database, own, prolog)
    name_predicates(schema, prolog)
    schema.kb_compares = any(schema.expresses({mode.predicate}) for mode in own)
    if not schema.predicates() and not own:
        raise GelogError(
            f"{by_name[schema.main.name].place}: no column is left to learn from.\n{schema_text(schema)}"
        )
    labels = Labels(Dataset(database, schema, by_name, training=True))
    labels.define_target(settings)
    if settings.as_of:
        inference.notes += as_of_notes(labels.dataset)
        schema.copies = _needs_copies(labels.dataset, settings)
    elif note := future_note(labels.dataset):
        inference.notes.append(note)
    return labels, inference.notes


def _needs_copies(dataset: Dataset, settings: TaskSettings) -> bool:
    """The user's own Prolog may look at any row, so it must be given none from the future."""
    absolute = any(
        column.absolute for table in dataset.schema.tables[1:] for column in table.columns
    )
    if settings.kb or settings.bias or settings.start or absolute:
        return True
    if paths(dataset.schema) != paths(replace(dataset.schema, copies=False)):
        return False
    return dataset.copied_rows() <= min(COPIES_A_ROW * len(dataset.row_numbers), MAX_COPIES)


def _as_learned(
    learned: StoredReading, raws: list[Raw], database: Database, settings: TaskSettings, place: str
) -> tuple[Labels, list[str]]:
    schema, by_name = with_spare(learned.schema, learned.called, raws, database, place)
    schema.kb_compares = learned.schema.kb_compares
    schema.copies |= bool(settings.kb)
    kept = {column.name for column in schema.main.columns}
    unspoken = (column for column in learned.schema.main.columns if not column.predicate)
    schema.main.columns += [column for column in unspoken if column.name not in kept]
    notes = drop_margins(database, by_name[schema.main.name], schema.target)
    labels = Labels(Dataset(database, schema, by_name))
    labels.keep_target(settings)
    return labels, notes


def _check_names(raws: list[Raw], source: Path) -> None:
    if not raws:
        raise GelogError(f"{source}: there is no table to learn from.")
    name, count = Counter(raw.name for raw in raws).most_common(1)[0]
    if count > 1:
        places = " and ".join(raw.place for raw in raws if raw.name == name)
        raise GelogError(f"{places} are both the table {name}. Remove or rename one.")


def _test_tables(
    schema: Schema, given: list[Raw], training: dict[str, Raw], place: str
) -> dict[str, Raw]:
    """The test's own tables, and the training's in place of related ones that it lacks."""
    if len(given) == 1:
        return training | {schema.main.name: given[0]}
    names = [raw.name for raw in given]
    lacking = [training[t.name] for t in schema.tables[1:] if not find(t.name, names)]
    return match_tables(schema, given + lacking, place)
