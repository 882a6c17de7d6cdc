"""What SWI-Prolog can tell of a goal in a user's theory, without running it."""

import itertools
import re

from gelog.logic.modes import call_text
from gelog.logic.programs import Predicate
from gelog.logic.terms import INFIX, Compound, Term, show
from gelog.prolog.session import Prolog

_SLOT = "GelogSlot"
_ARGUMENT, _OPERAND = 999, 699  # the priorities above which a term needs brackets there


def template(prolog: Prolog, goal: Compound) -> str:
    """The goal as it is usually written, with a slot for each occurrence of a variable."""
    numbers = itertools.count()

    def with_slots(term: Term) -> Term:
        if isinstance(term, Compound):
            return Compound(term.name, tuple(map(with_slots, term.args)))
        return f"'$VAR'('{_SLOT}{next(numbers)}')" if isinstance(term, int) else f"({term})"

    def written(term: Term, priority: int) -> str:
        request = f"written(({show(with_slots(term))}), {priority})"
        text = prolog.process.ask(request, "writing a goal").replace("{", "{{").replace("}", "}}")
        return re.sub(rf"{_SLOT}(\d+)", r"{\1}", text)

    if goal.name in INFIX and len(goal.args) == 2:
        return f" {goal.name} ".join(written(side, _OPERAND) for side in goal.args)
    return written(goal, _ARGUMENT)


def calls_its_arguments(prolog: Prolog, predicate: Predicate) -> bool:
    """As findall/3 and maplist/2 do."""
    return bool(prolog.process.ask(f"is_meta(({_call(predicate)}))", f"inspecting {predicate}"))


def only_computes(prolog: Prolog, predicate: Predicate) -> bool:
    """Whether a call can touch neither files nor the system, nor change what later calls answer."""
    if prolog.volatile(predicate):
        return False
    return bool(prolog.process.ask(f"is_safe(({_call(predicate)}))", f"inspecting {predicate}"))


def _call(predicate: Predicate) -> str:
    return call_text(predicate, [f"V{number}" for number in range(predicate.arity)])
