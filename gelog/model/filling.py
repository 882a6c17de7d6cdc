"""A learned function of text at work on a table's rows, with a mark on those that it is unsure of."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from gelog.errors import GelogError
from gelog.files import FORMULA, csv_text
from gelog.logic.modes import call_text
from gelog.logic.terms import string, unquote
from gelog.model.applying import Applied
from gelog.model.computing import outputs_for
from gelog.model.judging import IN_DOUBT, NO_RULE
from gelog.model.model import RuleSet
from gelog.model.tables import places_read
from gelog.task.tables.database import Database
from gelog.task.tables.locating import listed
from gelog.task.tables.names import find
from gelog.task.tables.pairs_reader import argument_rows, table_for
from gelog.task.tables.texts import typed_rows

HEADINGS = ("prediction", "rule", "unsure", "alternative")


class Filling(NamedTuple):
    """What the programs make of one row."""

    value: str | None
    rule: int  # from 1; NO_RULE, or IN_DOUBT
    alternatives: list[str]  # the other answers of its rivals, the likeliest first

    @property
    def unsure(self) -> bool:
        return self.value is None or bool(self.alternatives)


class Filled(NamedTuple):
    """A table's rows as they were given, and the answer for each."""

    header: list[str]
    rows: list[tuple[Any, ...]]
    answers: list[Filling]

    @property
    def in_doubt(self) -> int:
        return sum(each.rule == IN_DOUBT for each in self.answers)

    def notes(self, raw: bool) -> Iterator[str]:
        if unsure := [str(n) for n, each in enumerate(self.answers, 1) if each.unsure]:
            yield (
                f"{len(unsure):,} of {len(self.answers):,} rows {'are' if unsure[1:] else 'is'} "
                f"unsure: {listed(unsure)}. The program gives no answer there, or one about as "
                "likely gives another. Add such a row to the pairs, and learn again."
            )
        if not raw and any(re.match(FORMULA, each.value or "", re.S) for each in self.answers):
            yield "an apostrophe keeps a spreadsheet from running some answers. --raw leaves it out."

    def csv(self, probabilities: bool = False, raw: bool = False) -> str:
        rows = (
            (*row, e.value, max(e.rule, NO_RULE), "yes" * e.unsure, *(e.alternatives or [""])[:1])
            for row, e in zip(self.rows, self.answers)
        )
        return csv_text(itertools.chain([(*self.header, *HEADINGS)], rows), raw)


def filled(rules: Applied, data: Any) -> Filled:
    """`data` is a file, a folder or a data frame. A row whose inputs are all empty stays empty."""
    pairs = rules.model.pairs
    assert pairs
    with Database(rules.prolog.process.clock) as database:
        raw = table_for(pairs, data, database)
        inputs = [row.cells for row in argument_rows(database, raw, pairs)]
        there = {n for n, name in enumerate(pairs.arguments) if find(name, raw.names)}
        # The columns of an earlier `predict` make way for the new ones.
        names = [name for name in raw.names if name not in HEADINGS or name in pairs.arguments]
        given = typed_rows(database, raw, names)
    asked = list(dict.fromkeys(own for own, row in zip(inputs, given) if any(row.cells)))
    known = dict(zip(asked, fillings(rules, asked, set(range(len(pairs.inputs))) - there)))
    answers = [
        known[own] if any(row.cells) else Filling("", NO_RULE, [])
        for own, row in zip(inputs, given)
    ]
    if "row" in names:
        return Filled(names, [row.cells for row in given], answers)
    return Filled(["row", *names], [(row.number, *row.cells) for row in given], answers)


def fillings(
    rules: Applied, inputs: Sequence[Sequence[str]], lacking: Collection[int] = ()
) -> list[Filling]:
    """No rival is asked that reads an input whose column is `lacking`."""
    (function,) = rules.model.rule_sets
    goals = [question(function, each) for each in inputs]

    def answers(owner: RuleSet) -> list[tuple[str | None, int]]:
        found = outputs_for(rules.prolog, owner, goals, rules.model.inferences)
        return [(unquote(each.values[0]) if each.values else None, each.clause) for each in found]

    found = [Filling(*each, []) for each in answers(function)]
    for rival in (each for each in rules.model.rivals if places_read(each).isdisjoint(lacking)):
        owner = RuleSet(function.target, rival, [], outputs=function.outputs)
        for own, (value, _) in zip(found, answers(owner)):
            if value is not None and value != own.value and value not in own.alternatives:
                own.alternatives.append(value)
    return found


def question(function: RuleSet, inputs: Sequence[str]) -> str:
    return call_text(function.target, [*map(string, inputs), "_"])


def inputs_of_row(rules: Applied, number: int, data: Any) -> tuple[str, ...]:
    pairs = rules.model.pairs
    assert pairs
    with Database(rules.prolog.process.clock) as database:
        raw = table_for(pairs, data, database)
        rows = dict(argument_rows(database, raw, pairs))
    if number not in rows:
        raise GelogError(
            f"{raw.place} has no row {number}. Name a row by its number, from 1, and give new rows "
            "with --data."
        )
    return rows[number]
