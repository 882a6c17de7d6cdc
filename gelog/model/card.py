"""A weighted model of tables as a scorecard: a block for each variable, and then the other rules.

A block's bins do not overlap, so each row is in one of them, and gets that bin's points. They are
the sum of the points of all the rules about that variable.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gelog.logic.programs import Clause, Literal, is_member
from gelog.logic.terms import atom, unquote
from gelog.model.cell_text import value_text
from gelog.model.condition_text import aggregate_name
from gelog.model.model import UNBOUNDED, Model, Points, Rule
from gelog.model.wording import worded
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, EQUALS, Column, Schema

EMPTY = "is empty"
MAX_LISTED = 28  # letters of the categories that no rule names, past which they are `any other`


class Bin(NamedTuple):
    """Its points, for each rule set, go in a straight line from `first` to `last`."""

    text: str
    first: tuple[float, ...]
    last: tuple[float, ...]
    low: float = math.nan  # a bin of numbers has those above `low`, up to `high`
    high: float = math.nan
    values: tuple[str, ...] = ()  # the categories that it has, of those that rules name
    others: bool = False  # whether it has all that they do not name


class Block(NamedTuple):
    """A variable, or if it has no `reading`, one rule that has points in some rule sets."""

    name: str
    rules: list[Rule]
    bins: list[Bin]
    reading: Clause | None = None  # whose last argument is the variable's value
    column: Column | None = None  # whose notation its values have

    @property
    def is_numeric(self) -> bool:
        return not math.isnan(self.bins[0].low)


class _OneVariable(NamedTuple):
    """A rule that reads one value, and compares it only with constants."""

    rule: Rule
    reading: Clause
    tests: tuple[Literal, ...]
    empty: bool

    def points(self, inside: float | str | None, at: float = 0.0) -> float:
        """For the bin that has the value `inside`, which is None if empty. A slope's are `at` one end."""
        own = self.rule.points
        assert own
        if inside is None or self.empty:
            return own.weight * (inside is None and self.empty)
        if not all(_passes(each, inside) for each in self.tests):
            return 0.0
        return own.weight * (
            1 if own.variable is None else min(max(at, own.low), own.high) - own.origin
        )


def blocks_of(model: Model) -> list[Block]:
    """The variables in the order of their first rules, and then the other rules."""
    assert model.schema
    variables: dict[Clause, list[_OneVariable]] = {}
    others: dict[object, list[Rule]] = {}
    for rule in model.rules():
        assert rule.points
        if own := _one_variable(rule, model.schema):
            variables.setdefault(own.reading, []).append(own)
        else:
            others.setdefault((rule.clause, rule.points.form), []).append(rule)
    return [
        *(_variable_block(model, model.schema, own) for own in variables.values()),
        *(_rule_block(model, rules) for rules in others.values()),
    ]


def _one_variable(rule: Rule, schema: Schema) -> _OneVariable | None:
    columns, head, body = schema.predicates(), rule.clause.head, rule.clause.body
    row, links = head.args[0], 0
    for call in body:  # to a row that this one names
        if call.negated or call.predicate not in columns or not columns[call.predicate][1].link:
            break
        if call.args[0] != row:
            return None
        row, links = call.args[1], links + 1
    if links == len(body) or len(body[links].args) != 2 or body[links].args[0] != row:
        return None
    cell, *tests = body[links:]
    kind = (
        columns[cell.predicate][1].kind
        if cell.predicate in columns
        else cell.predicate.aggregate and "number"
    )
    value, fresh = cell.args[1], max(rule.clause.variables) + 1
    if kind not in ("number", "date", "category") or (
        cell.negated and (links or tests or isinstance(value, str))
    ):
        return None
    if isinstance(value, str):
        tests.append(Literal(EQUALS, (value := fresh, cell.args[1])))
    for test in tests:
        numeric = test.predicate in (AT_MOST, ABOVE) and not test.negated
        nominal = test.predicate in (EQUALS, DIFFERS) or is_member(test.predicate)
        if (
            not (nominal if kind == "category" else numeric)
            or test.variables != [value]
            or test.args[0] != value
        ):
            return None
    reading = Clause(head, (*body[:links], Literal(cell.predicate, (row, value)))).renumbered()
    return _OneVariable(rule, reading, tuple(tests), cell.negated)


def _passes(test: Literal, value: float | str) -> bool:
    if isinstance(value, float):
        return (value > float(test.args[1])) == (test.predicate == ABOVE)
    named = value in (unquote(str(each)) for each in test.args[1:])
    return named != (test.negated != (test.predicate == DIFFERS))


def _variable_block(model: Model, schema: Schema, own: list[_OneVariable]) -> Block:
    reading, cell = own[0].reading, own[0].reading.body[-1]
    as_slope = own[0].rule._replace(clause=reading, points=Points(1.0, int(cell.args[1])))
    if cell.predicate.aggregate:
        column = aggregate_name(cell, as_slope, schema)[1]
    else:
        column = schema.predicates()[cell.predicate][1]

    def points(inside: float | str | None, at: float = 0.0) -> tuple[float, ...]:
        return tuple(
            sum(each.points(inside, at) for each in own if each.rule.owner is owner) + 0.0
            for owner in model.rule_sets
        )

    if column and column.kind == "category" and not cell.predicate.aggregate:
        named = dict.fromkeys(
            unquote(str(a)) for e in own for test in e.tests for a in test.args[1:]
        )
        bins = list(_category_bins({value: points(value) for value in named}, points("\0"), column))
    else:
        bins = []
        for low, high in itertools.pairwise([-math.inf, *_cuts(own), math.inf]):
            inside = math.nextafter(low, math.inf)
            new = Bin("", points(inside, low), points(inside, high), low, high)
            if bins and bins[-1].first == bins[-1].last == new.first == new.last:
                new = new._replace(low=bins.pop().low)
            bins.append(new)
        bins = [each._replace(text=_range_text(each.low, each.high, column)) for each in bins]
    bins.append(Bin(EMPTY, points(None), points(None)))
    return Block(worded(as_slope, schema).quantity, [e.rule for e in own], bins, reading, column)


def _cuts(own: Sequence[_OneVariable]) -> list[float]:
    cuts = {float(test.args[1]) for each in own for test in each.tests}
    slopes = [p for each in own if (p := each.rule.points) and p.variable is not None]
    cuts |= {end for each in slopes for end in (each.low, each.high) if abs(end) < UNBOUNDED}
    return sorted(cuts)


def _range_text(low: float, high: float, column: Column | None) -> str:
    above, up_to = (value_text(f"{each:.15g}", column) for each in (low, high))
    if math.isinf(low):
        return "is known" if math.isinf(high) else f"<= {up_to}"
    return f"> {above}" if math.isinf(high) else f"> {above}, <= {up_to}"


def _category_bins(
    named: dict[str, tuple[float, ...]], rest: tuple[float, ...], column: Column
) -> Iterator[Bin]:
    """Categories with the same points share a bin. The highest points come first."""
    unnamed = [value for value in column.seen if value not in named]
    for points in sorted({*named.values(), rest}, reverse=True):
        values = tuple(value for value, own in named.items() if own == points)
        listed = [*values, *unnamed] if points == rest else list(values)
        texts = [value_text(atom(value), column) for value in listed]
        if points == rest:
            texts = [*texts, "any other"] if len("".join(texts)) <= MAX_LISTED else ["any other"]
        yield Bin(", ".join(texts), points, points, values=values, others=points == rest)


def _rule_block(model: Model, rules: list[Rule]) -> Block:
    form = rules[0].points
    assert form
    words = worded(rules[0]._replace(points=replace(form, weight=1.0)), model.schema)
    weights = [
        sum(rule.points.weight for rule in rules if rule.points and rule.owner is owner) + 0.0
        for owner in model.rule_sets
    ]
    if form.variable is None:
        return Block(words.text, rules, [Bin("", tuple(weights), tuple(weights))])
    first, last = (
        tuple(w * (end - form.origin) + 0.0 for w in weights) for end in (form.low, form.high)
    )
    text = f"as {words.quantity} goes from {form.low:.15g} to {form.high:.15g}"
    tests = " AND ".join(each.text for each in words.conditions if each.tests or each.side)
    return Block(f"{words.quantity}, if {tests or 'known'}", rules, [Bin(text, first, last)])
