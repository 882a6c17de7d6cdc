"""Mode declarations: how a predicate may appear in a clause."""

from gelog.logic.programs import Node, Predicate
from gelog.logic.terms import INFIX, Compound, Term, as_compound, show

INPUT, OUTPUT, CONSTANT = "+", "-", "#"
ANY_TYPE = ""
ALL_ANSWERS = 1 << 30
_PREFIX_OPERATORS = frozenset(
    [
        *("discontiguous", "dynamic", "initialization", "meta_predicate", "module_transparent"),
        *("multifile", "public", "table", "thread_initialization", "thread_local", "tnot"),
        "volatile",
    ]
)


class Mode(Node, frozen=True):
    """One way to call a predicate: which arguments are inputs, outputs and constants, and their types."""

    predicate: Predicate
    marks: str  # `+`, `-` or `#` for each argument
    types: tuple[str, ...]
    recall: int = ALL_ANSWERS
    negated: bool = False

    def positions(self, mark: str) -> tuple[int, ...]:
        return tuple([index for index, each in enumerate(self.marks) if each == mark])

    def __str__(self) -> str:
        places = [mark + (kind or "any") for mark, kind in zip(self.marks, self.types)]
        call = call_text(self.predicate, places)
        return f"\\+ {call}" if self.negated else call


def compatible(one: str, other: str) -> bool:
    return one == other or not one or not other


def call_text(predicate: Predicate, args: list[str]) -> str:
    if predicate.template or predicate.name in INFIX:
        operands = [f"({arg})" if _needs_brackets(arg) else arg for arg in args]
        return (predicate.template or f"{{0}} {predicate.name} {{1}}").format(*operands)
    return f"{predicate.name}({', '.join(args)})" if args else predicate.name


def _needs_brackets(operand: str) -> bool:
    """A bare symbol would join an operator or a full stop, and a prefix operator seek an operand."""
    return operand[-1] in "+-*/\\^<>=~:.?@#&$" or operand in _PREFIX_OPERATORS


def is_place(term: Term) -> bool:
    return isinstance(term, Compound) and len(term.args) == 1 and term.name in ("+", "-", "#")


def parse_mode(term: Term, recall: int = ALL_ANSWERS) -> Mode:
    """The mode that a term such as `distance(+square, +square, #int)` declares."""
    goal = as_compound(term)
    if goal.name in ("not", "\\+") and len(goal.args) == 1 and not is_place(goal.args[0]):
        inner = parse_mode(goal.args[0], recall)
        return Mode(inner.predicate, inner.marks, inner.types, recall, negated=True)
    places: list[Compound] = []

    def hollow(part: Term) -> Term:
        if not isinstance(part, Compound):
            return "_" if isinstance(part, int) else part.replace("{", "{{").replace("}", "}}")
        if is_place(part):
            places.append(part)
            return f"{{{len(places) - 1}}}"
        return Compound(str(hollow(part.name)), tuple(map(hollow, part.args)))

    shell = Compound(str(hollow(goal.name)), tuple(map(hollow, goal.args)))
    template = "" if all(map(is_place, goal.args)) else show(shell)
    marks = "".join(place.name for place in places)
    types = tuple(show(place.args[0]) for place in places)
    return Mode(Predicate(goal.name, len(places), template), marks, types, recall)
