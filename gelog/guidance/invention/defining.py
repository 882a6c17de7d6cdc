"""Makes helpers of bodies, and the looser language in which they are put together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gelog.guidance.bodies import Body
from gelog.logic.helpers import helper
from gelog.logic.language import Language
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Clause, Literal, Predicate
from gelog.logic.terms import Variable

UNLIMITED = 1000


def placeholder(arity: int) -> Predicate:
    """Stands for a helper until its definition, and so its name, is known."""
    return Predicate("'$helper'", arity)


def call_of(
    bodies: Sequence[Body],
    inputs: Sequence[Variable],
    outputs: Sequence[Variable],
    types: Mapping[Variable, str],
) -> Literal:
    """A call of the helper that has a clause for each of the bodies."""
    args = (*inputs, *outputs)
    head = Literal(placeholder(len(args)), args)
    marks = INPUT * len(inputs) + OUTPUT * len(outputs)
    mode = Mode(head.predicate, marks, tuple(types.get(each, "") for each in args))
    return Literal(helper(mode, [Clause(head, body) for body in bodies]), args)


def unlimited(language: Language) -> Language:
    """The language without limits on size, for clauses that have yet to be folded."""
    limits = replace(language.limits, max_body=UNLIMITED, max_vars=UNLIMITED, max_depth=UNLIMITED)
    return replace(language, limits=limits, veto=None)
