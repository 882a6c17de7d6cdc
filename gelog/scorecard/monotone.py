"""Keeps a column's effect rising or falling, by the sign of every term that depends on it."""

from collections.abc import Iterator, Mapping, Sequence

from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Argument, Clause, Literal, Predicate, background_of
from gelog.scorecard.terms import Slope
from gelog.task.tables.schema import AFFIRMATIVE, Schema

# How a comparison's truth moves as its first argument rises.
_RISING = {">": 1, ">=": 1, "=<": -1, "<": -1}


def monotone_columns(
    wanted: Mapping[str, str], schema: Schema | None, label: str | None
) -> dict[Predicate, int]:
    """`model.monotone` as 1 or -1 for each column's predicate. The points are for `label`."""
    if not wanted:
        return {}
    if schema is None or len(schema.classes) > 2:
        raise GelogError("model.monotone needs a table with two classes or an amount. Unset it.")
    ordered = {
        name: predicate
        for predicate, (table, column) in schema.predicates().items()
        for name in (f"{table.name}.{column.name}", *[column.name] * (table is schema.main))
        if column.kind in ("number", "date")
    }
    for name in (each for each in wanted if each not in ordered):
        hint = suggestion(name, ordered) or " Name one as COLUMN or TABLE.COLUMN."
        raise GelogError(
            f"model.monotone names {name}, which is no column of numbers or dates.{hint}"
        )
    # If the points are for `no`, they must fall where `yes` is to become likelier.
    others = [name.lower() for name in schema.classes if name != label]
    up = -1 if not schema.positive and set(others) & set(AFFIRMATIVE) else 1
    return {ordered[name]: up if way == "rising" else -up for name, way in wanted.items()}


def direction(clause: Clause, slope: Slope | None, monotone: Mapping[Predicate, int]) -> int | None:
    """The sign that a term's points need: 1, -1, 0 for either, or None if neither will do."""
    # A condition switches the term on. For a slope, that is a rise only if it is never negative.
    switch = (
        1 if not slope or slope.origin <= slope.low else -1 if slope.origin >= slope.high else 0
    )
    needs = set()
    for variable, way in _moving(clause.body, monotone):
        if not way:
            return None
        if slope and variable == slope.variable:
            needs.add(way)
        uses = [each for each in clause.body if variable in each.args][1:]
        needs |= {way * switch * _movement(each, variable) for each in uses}
    return None if 0 in needs or len(needs) > 1 else sum(needs)


def _moving(
    body: Sequence[Literal], monotone: Mapping[Predicate, int]
) -> Iterator[tuple[Argument, int]]:
    """The variables that rise with a monotone column, with its way; 0 for any other use of one."""
    for literal in body:
        value, aggregate = literal.args[-1] if literal.args else "", literal.predicate.aggregate
        if aggregate:
            for variable, way in _moving(aggregate.body, monotone):
                alone = sum(variable in each.args for each in aggregate.body) == 1
                yield value, way * (alone and variable == aggregate.value)
        elif literal.predicate in monotone:
            yield value, monotone[literal.predicate] * isinstance(value, int)
        elif background_of([Clause(literal, (literal,))]) & set(monotone):  # through a helper
            yield value, 0


def _movement(literal: Literal, variable: Argument) -> int:
    """How a literal's truth moves as the variable rises, or 0 if that is not known."""
    if len(literal.args) != 2 or literal.predicate.template or literal.args.count(variable) > 1:
        return 0
    way = _RISING.get(literal.predicate.name, 0) * (-1 if literal.negated else 1)
    return way if literal.args[0] == variable else -way
