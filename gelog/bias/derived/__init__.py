"""What the language of tables gains from the training rows: aggregates, comparisons and sets.

There are far more of these than a search could try, so each kind is screened against the target.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs

from gelog.bias.derived.aggregates import Proposer
from gelog.bias.derived.comparisons import comparison_modes
from gelog.bias.derived.histories import HistoryProposer
from gelog.bias.derived.notes import bound_notes, closed_notes
from gelog.bias.derived.related import Attribute, Walker
from gelog.bias.derived.screen import Screen
from gelog.bias.derived.sets import useful_sets
from gelog.coverage.aggregates import as_answers, bulk_answers
from gelog.coverage.arrays import Floats, Ids
from gelog.coverage.oracle import Oracle
from gelog.finding import Finding
from gelog.logic.histories import History
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.numbers import number_text
from gelog.logic.programs import member_of
from gelog.logic.terms import Constant, unquote
from gelog.prolog.session import Answers
from gelog.task.examples import Examples
from gelog.task.tables.histories.definitions import history_mode
from gelog.task.tables.histories.measuring import Measurer
from gelog.task.tables.histories.paths import located
from gelog.task.tables.rows import Rows
from gelog.task.tables.schema import ABOVE, AT_MOST, Column

SAMPLE = 3000  # examples to screen on
THRESHOLDS = 32  # for each aggregate, for the operators that draw constants at random


class Derived(NamedTuple):
    """A language with all that is worth deriving from its columns."""

    language: Language
    # Without the histories that only echo others. Among hundreds, points would go to the lucky.
    for_weights: Language
    findings: list[Finding]  # on what was left out


def with_derived(
    language: Language, oracle: Oracle, rows: Rows, examples: Examples, declared: Sequence[Mode]
) -> Derived:
    """The `language` has the columns that rules may call.

    Histories may read every column that is `declared`.
    """
    schema, sample = rows.dataset.schema, examples[examples.sample(SAMPLE, 0)]
    screen = Screen(sample, oracle.prolog.process.clock)
    walker = Walker(oracle, language, schema, oracle.symbols.intern(sample.args[:, 0].tolist()))
    own, additions = walker.attributes, _Additions(language)

    aggregates, findings = list[Attribute](), list[Finding]()
    echoes: set[str] = set()  # the types of their values
    if language.limits.aggregates is not False:
        proposer = Proposer(oracle, screen, own)
        for candidate in proposer.candidates(list(walker.paths())):
            mode = candidate.mode(walker.types)
            assert mode.predicate.aggregate
            oracle.in_bulk[mode.predicate] = partial(bulk_answers, oracle, mode.predicate.aggregate)
            additions.add_number(mode, candidate.values)
            column = candidate.reduced.column if candidate.reduced else None
            aggregates.append(_as_attribute(mode, column, candidate.values))
        findings += bound_notes(proposer.left_out, walker.too_wide)
    if language.limits.aggregates is not False and schema.main.dated:
        measured = _Measured(oracle, rows)
        names = {mode.predicate.name for mode in declared}
        histories = HistoryProposer(measured.measurer(rows.positions(sample)), screen, names)
        for history, values, _, telling in histories.offers():
            mode = history_mode(history, schema)
            oracle.in_bulk[mode.predicate] = partial(measured.answers, history)
            echoes |= set() if telling else {mode.types[-1]}
            additions.add_number(mode, values)
            cell = history.value.cell if history.value and not history.value.since else None
            column = located(schema, cell.column)[1] if cell else None
            aggregates.append(_as_attribute(mode, column, values))
        findings += bound_notes(histories.left_out, ())
    findings += closed_notes(schema, language.limits.aggregates is not False)

    categories = {each.column.type: each for each in own if each.is_category}
    compared = comparison_modes(own, aggregates, screen)
    for kind in (kind for mode in compared for kind in mode.types if kind in categories):
        additions.add_output(categories[kind])
    additions.modes += compared

    for attribute in categories.values():
        for members in useful_sets(attribute, screen, oracle.symbols):
            additions.add_set(attribute.column.type, members)

    oracle.declare([mode for mode in additions.modes if mode.predicate.aggregate])
    columns = [each.column for each in aggregates]
    columns += [column for table in schema.tables for column in table.spoken]
    dates = frozenset(column.type for column in columns if column.is_time)
    whole = replace(additions.language(), ordinal=dates)
    echoes -= {kind for mode in compared for kind in mode.types}
    lean = tuple(mode for mode in whole.body if echoes.isdisjoint(mode.types))
    return Derived(whole, replace(whole, body=lean) if echoes else whole, findings)


def _as_attribute(mode: Mode, reduced: Column | None, values: Floats) -> Attribute:
    name = unquote(mode.types[-1])
    column = structs.replace(reduced or Column(name, "number"), type=mode.types[-1])
    return Attribute(name, column, (), 0, np.empty(0, np.intp), values)


class _Measured:
    """Answers the oracle's calls of histories. Many are asked in turn about the same rows."""

    def __init__(self, oracle: Oracle, rows: Rows) -> None:
        self._symbols, self._rows = oracle.symbols, rows
        self._last: tuple[Ids, Measurer] | None = None

    def measurer(self, positions: Ids) -> Measurer:
        dataset = self._rows.dataset
        return Measurer(dataset.arrays, dataset.row_numbers[positions])

    def answers(self, history: History, keys: Ids) -> Answers:
        if self._last is None or not np.array_equal(keys, self._last[0]):
            self._last = keys, self.measurer(self._rows.positions_of(self._symbols.show(keys)))
        return as_answers(self._last[1].values(history))


class _Additions:
    """New modes, with what the survey would have found out about them."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.modes: list[Mode] = []
        self._constants: dict[Mode, list[tuple[Constant, ...]]] = defaultdict(list)
        self._thresholds: dict[Mode, str] = {}
        self._sets: set[Mode] = set()

    def add_number(self, mode: Mode, values: Floats) -> None:
        distinct = np.unique(values[~np.isnan(values)])
        spread = distinct[:: len(distinct) // THRESHOLDS + 1].tolist()
        self.modes.append(mode)
        for operator in (AT_MOST, ABOVE):
            test = Mode(operator, INPUT + CONSTANT, (mode.types[-1], mode.types[-1]))
            self.modes.append(test)
            self._thresholds[test] = operator.name
            self._constants[test] += [(number_text(each),) for each in spread]

    def add_output(self, category: Attribute) -> None:
        """A category with two values has no mode that binds a variable to it."""
        for mode in self._language.modes[category.literals[-1].predicate]:
            self.modes.append(structs.replace(mode, marks=INPUT + OUTPUT))

    def add_set(self, kind: str, members: tuple[Constant, ...]) -> None:
        size = len(members)
        mode = Mode(member_of(size), INPUT + CONSTANT * size, (kind,) * (size + 1))
        self.modes.append(mode)
        self._sets.add(mode)
        self._constants[mode].append(members)

    def language(self) -> Language:
        old = self._language
        return replace(
            old,
            body=tuple(dict.fromkeys([*old.body, *self.modes])),
            constants=old.constants | self._constants,
            comparisons=old.comparisons | self._thresholds,
            closed=old.closed | self._sets,
        )
