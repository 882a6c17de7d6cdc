"""What the language of tables gains from the training rows: aggregates, comparisons and sets.

There are far more of these than a search could try, so each kind is screened against the target.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from gelog.bias.derived.aggregates import MAX_USUAL, Candidate, Proposer
from gelog.bias.derived.comparisons import comparison_modes
from gelog.bias.derived.related import MAX_ROWS_PER_EXAMPLE, Attribute, Walker
from gelog.bias.derived.screen import Screen
from gelog.bias.derived.sets import useful_sets
from gelog.coverage.aggregates import bulk_answers, number_text
from gelog.coverage.arrays import Floats
from gelog.coverage.oracle import Oracle
from gelog.finding import Finding
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.programs import member_of
from gelog.logic.terms import Constant
from gelog.task.examples import Examples
from gelog.task.tables.locating import listed
from gelog.task.tables.schema import ABOVE, AT_MOST, Column, Schema

SAMPLE = 3000  # examples to screen on
THRESHOLDS = 32  # for each aggregate, for the operators that draw constants at random


def with_derived(
    language: Language, oracle: Oracle, schema: Schema, examples: Examples
) -> tuple[Language, list[Finding]]:
    """The language with modes for what is worth deriving from its columns, and what is left out."""
    sample = examples[examples.sample(SAMPLE, 0)]
    screen = Screen(sample, oracle.prolog.process.clock)
    walker = Walker(oracle, language, schema, oracle.symbols.intern(sample.args[:, 0].tolist()))
    own = walker.attributes
    additions = _Additions(language)

    aggregates, proposer = [], Proposer(oracle, screen, own)
    if language.limits.aggregates is not False:
        for candidate in proposer.candidates(list(walker.paths())):
            mode = candidate.mode(walker.types)
            assert mode.predicate.aggregate
            oracle.in_bulk[mode.predicate] = partial(bulk_answers, oracle, mode.predicate.aggregate)
            additions.add_number(mode, candidate.values)
            aggregates.append(_as_attribute(candidate, mode))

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
    return replace(additions.language(), ordinal=dates), list(_left_out(walker, proposer))


def _left_out(walker: Walker, proposer: Proposer) -> Iterator[Finding]:
    if walker.too_wide:
        yield Finding(
            f"No rule counts or sums the rows of {listed(walker.too_wide)}: the examples share "
            f"them, and each has over {MAX_ROWS_PER_EXAMPLE:,} on average. To use them, add their "
            "totals as columns of the table that they link to."
        )
    if proposer.unsummed:
        yield Finding(
            f"No rule takes the sum or the mean of {listed(proposer.unsummed)}, whose numbers are "
            "too large to add exactly. Give them in a larger unit, and empty any infinite cell."
        )
    if proposer.unfinished:
        yield Finding(
            f"For {listed(proposer.unfinished)}, there are too many rows to try every aggregate of "
            "some of them, such as a sum for one category. Those of all the rows were tried.",
            serious=False,
        )
    if proposer.weaker:
        yield Finding(
            f"Only the {MAX_USUAL} aggregates that say most about the target were searched, and "
            f"{proposer.weaker:,} others were not. To make room, ignore columns in task.columns.",
            serious=False,
        )


def _as_attribute(candidate: Candidate, mode: Mode) -> Attribute:
    column = candidate.reduced.column if candidate.reduced else Column(candidate.name, "number")
    column = structs.replace(column, type=mode.types[-1])
    return Attribute(candidate.name, column, (), 0, np.empty(0, np.intp), candidate.values)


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
