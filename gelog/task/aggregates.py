"""Aggregates that a bias declares: `modeb(1, aggregate_all(sum(X), paid(+client, X), -total))`."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from gelog.errors import GelogError
from gelog.logic.aggregates import REDUCERS, literal_of
from gelog.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, is_place
from gelog.logic.programs import Literal, variables_of
from gelog.logic.terms import Compound, Term, Variable, as_compound, chain, show
from gelog.prolog.reading import Declaration


class DeclaredAggregate(NamedTuple):
    """It stands for one aggregate for each choice of its constants."""

    reducer: str
    body: tuple[Literal, ...]
    value: Variable | None  # what is reduced
    inputs: tuple[Variable, ...]
    constants: tuple[Variable, ...]
    types: dict[Variable, str]
    result: str = ""  # the type
    place: str = ""


def declares_aggregate(declaration: Declaration) -> bool:
    if (declaration.term.name, len(declaration.term.args)) != ("modeb", 2):
        return False
    goal = as_compound(declaration.term.args[1])
    if (goal.name, len(goal.args)) != ("aggregate_all", 3):
        return False
    return is_place(goal.args[2]) and as_compound(goal.args[2]).name == OUTPUT


def read_aggregate(declaration: Declaration) -> DeclaredAggregate:
    template, goals, result = as_compound(declaration.term.args[1]).args
    fresh = itertools.count(max(_variables(declaration.term), default=0) + 1)
    marked: dict[str, list[Variable]] = {INPUT: [], OUTPUT: [], CONSTANT: []}
    types = {}

    def with_variables(term: Term) -> Term:
        if not isinstance(term, Compound):
            return term
        if not is_place(term):
            return Compound(term.name, tuple(map(with_variables, term.args)))
        marked[term.name].append(variable := next(fresh))
        types[variable] = _type(term)
        return variable

    parts = list(chain(with_variables(goals), "','"))
    if not marked[INPUT] or any(isinstance(each, int) for each in parts):
        raise GelogError(
            f"{declaration.place}: an aggregate needs goals with an input. Write one like "
            "aggregate_all(count, parent(+person, _), -children)."
        )
    body = tuple(literal_of(as_compound(each)) for each in parts)
    reducer, value = _reducer(as_compound(template), body, declaration.place)
    inputs, constants = tuple(marked[INPUT]), tuple(marked[CONSTANT])
    return DeclaredAggregate(
        reducer, body, value, inputs, constants, types, _type(result), declaration.place
    )


def _reducer(
    template: Compound, body: tuple[Literal, ...], place: str
) -> tuple[str, Variable | None]:
    match template:
        case ("count", ()):
            return "count", None
        case (name, (int(value),)) if name in REDUCERS[1:] and value in variables_of(body):
            return name, value
    raise GelogError(
        f"{place}: an aggregate is count, sum(X), mean(X), min(X) or max(X), where X is a variable "
        "of its goals. For arithmetic, add a goal such as `X is A * B`."
    )


def _type(place: Term) -> str:
    kind = show(as_compound(place).args[0])
    return ANY_TYPE if kind == "any" else kind


def _variables(term: Term) -> Iterator[Variable]:
    if isinstance(term, int):
        yield term
    elif isinstance(term, Compound):
        for arg in term.args:
            yield from _variables(arg)
