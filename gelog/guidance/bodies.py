"""Bodies: clause bodies under the plainest head, whose variables are 0, 1, 2 and so on.

What a real head says with constants and repeated variables, a body says with equalities.
So any two bodies can be joined, and their literals need no order until one is chosen.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from gelog.fitness.measures import pins
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT
from gelog.logic.programs import (
    SAME,
    Argument,
    Clause,
    Definition,
    Literal,
    definitions_in,
    size_of,
    variables_of,
)
from gelog.logic.terms import Variable

Body: TypeAlias = tuple[Literal, ...]


def plain_head(language: Language) -> Literal:
    return Literal(language.target, tuple(range(language.target.arity)))


def roots(language: Language) -> list[Body]:
    """The most general bodies: one for each choice of the head's constants."""
    places = language.head.positions(CONSTANT)
    return [
        tuple(Literal(SAME, pair) for pair in zip(places, constants))
        for constants in language.constants[language.head]
    ]


def body_of(clause: Clause) -> Body:
    labels: dict[Argument, Argument] = {}
    equalities = []
    for position, arg in enumerate(clause.head.args):
        if isinstance(arg, str) or labels.setdefault(arg, position) != position:
            equalities.append(Literal(SAME, (position, labels.get(arg, arg))))
    own = [variable for variable in variables_of(clause.body) if variable not in labels]
    labels.update(zip(own, range(len(clause.head.args), len(clause.head.args) + len(own))))
    return (*equalities, *(literal.substitute(labels) for literal in clause.body))


def clause_of(body: Body, language: Language) -> Clause | None:
    return language.finish(Clause(plain_head(language), body))


def relabelled(
    body: Iterable[Literal], arity: int, fresh: Iterator[Variable] | None = None
) -> Body:
    """The body with `fresh` variables for its own. By default they follow on from the head's."""
    body = tuple(body)
    own = [variable for variable in variables_of(body) if variable >= arity]
    labels: dict[Argument, Argument] = dict(zip(own, fresh or itertools.count(arity)))
    return tuple([literal.substitute(labels) for literal in body])


def body_size(body: Body) -> int:
    """Of its clause, and of the helpers that it calls."""
    return 1 + size_of(body) + sum(map(definition_size, helpers_of(body)))


@functools.lru_cache(1 << 14)
def helpers_of(body: Body) -> tuple[Definition, ...]:
    """The definitions that count for its size. An aggregate is part of the language."""
    calls = [Clause(each, (each,)) for each in body if each.predicate.definition]
    return tuple([each for each in definitions_in(calls) if not each.aggregate])


def definition_size(definition: Definition) -> int:
    return sum([1 + size_of(clause.body) for clause in definition.clauses])


def tightness(body: Body, arity: int) -> tuple[int, int, int]:
    """Breaks ties: for more of the head's variables, then fewer pins, then fewer other variables."""
    variables = variables_of(body)
    in_head = [each for each in variables if each < arity]
    return len(in_head), -pins(body, in_head), -len(variables)


def variable_count(body: Body, language: Language) -> int:
    """Of the clause that the body stands for, in which each equality has removed one."""
    return len({*variables_of(body), *range(language.target.arity)}) - _equalities(body)


def within_limits(body: Body, language: Language) -> bool:
    limits = language.limits
    short = len(body) - _equalities(body) <= limits.max_body
    return short and variable_count(body, language) <= limits.max_vars


def _equalities(body: Body) -> int:
    return len([literal for literal in body if literal.predicate == SAME])
