"""The kb's rules as flat clauses that call all that the rules could. lending.pl writes the outlines."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from gelog.logic.programs import Clause, Literal, Predicate
from gelog.logic.terms import CONS, Compound, Term, as_compound, chain

ANYTHING = Literal(Predicate("(anything)", 0), ())  # a goal that cannot be known in advance


def clauses_from(outlines: Iterable[Compound]) -> dict[Predicate, list[Clause]]:
    """A nested term becomes a new variable, and branches become a predicate of their own."""
    clauses: defaultdict[Predicate, list[Clause]] = defaultdict(list)
    fresh = itertools.count(-1, -1)

    def literal(goal: Term) -> Literal:
        name, args = as_compound(goal)
        flat = tuple(next(fresh) if isinstance(arg, Compound) else arg for arg in args)
        return Literal(Predicate(name, len(flat)), flat)

    def step(term: Term) -> Literal:
        name, args = as_compound(term)
        if name == "call":
            return literal(args[0])
        if name == "anything":
            return ANYTHING
        bodies = [tuple(map(step, _items(branch))) for branch in _items(args[0])]
        shared = tuple(dict.fromkeys(v for body in bodies for each in body for v in each.variables))
        head = Literal(Predicate(f"(branches {next(fresh)})", len(shared)), shared)
        clauses[head.predicate] = [Clause(head, body) for body in bodies]
        return Literal(head.predicate, shared, negated=name == "undone")

    for outline in outlines:
        head, body = literal(outline.args[0]), tuple(map(step, _items(outline.args[1])))
        clauses[head.predicate].append(Clause(head, body))
    return dict(clauses)


def _items(term: Term) -> list[Term]:
    return list(chain(term, CONS))[:-1]
