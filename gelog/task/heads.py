"""Head modes. A target has one, with a variable or a constant for each argument.

All else that its `modeh` lines say becomes a mode for `=`, which the bias is said to imply:
`f([H|T])` is learned as `f(L) :- L = [H|T]`, and `f(11)` beside `f(N)` as `f(N) :- N = 11`.
"""

from collections.abc import Sequence

from gelog.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Mode, is_place, parse_mode
from gelog.logic.programs import Predicate
from gelog.logic.terms import CONS, Compound, Term

EQUALS = Predicate("=", 2)


def flattened(goal: Compound, recall: int) -> tuple[Mode, list[Mode]]:
    """A target's mode with plain arguments, and the modes that take the structured ones apart."""
    places, unpacking = [], []
    for number, arg in enumerate(goal.args):
        if is_place(arg):
            places.append(arg)
        elif isinstance(arg, Compound):
            types = parse_mode(Compound("=", (arg,))).types
            kind = types[-1] if arg.name == CONS and types else f"argument{number + 1}"
            places.append(Compound(INPUT, (kind,)))
            unpacking.append(parse_mode(Compound("=", (places[-1], _as_outputs(arg)))))
        else:
            places.append(Compound(CONSTANT, (f"argument{number + 1}",)))
    return parse_mode(Compound(goal.name, tuple(places)), recall), unpacking


def merged(heads: Sequence[Mode]) -> tuple[Mode, list[Mode]]:
    """One mode that admits each of a target's heads, and the modes that give it their constants."""
    marks, types, equalities = "", [], []
    for position in range(len(heads[0].marks)):
        own = [(head.marks[position], head.types[position]) for head in heads]
        seen = {mark for mark, _ in own}
        kinds = {kind for mark, kind in own if mark != CONSTANT} or {own[0][1]}
        marks += own[0][0] if len(seen) == 1 else INPUT  # every example binds it
        types.append(kinds.pop() if len(kinds) == 1 else ANY_TYPE)
        if CONSTANT in seen and len(seen) > 1:
            equalities.append(equal_to_constant(types[-1]))
    return Mode(heads[0].predicate, marks, tuple(types), heads[0].recall), equalities


def equal_to_constant(kind: str) -> Mode:
    return Mode(EQUALS, INPUT + CONSTANT, (kind, kind))


def _as_outputs(term: Term) -> Term:
    if not isinstance(term, Compound):
        return term
    name = OUTPUT if is_place(term) and term.name == INPUT else term.name
    return Compound(name, tuple(map(_as_outputs, term.args)))
