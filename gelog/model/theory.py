"""The clauses of a theory that a user wrote. They are read as terms, and nothing is run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gelog.logic.programs import Predicate
from gelog.logic.terms import Compound, Term, Variable, as_compound, chain


class WrittenRule(NamedTuple):
    """A clause as it was written: its terms may be nested, and its goals be any Prolog."""

    head: Compound
    goals: tuple[Term, ...]
    place: str = ""  # file:line

    @property
    def predicate(self) -> Predicate:
        return predicate_of(self.head)


def directive_of(term: Term) -> Compound | None:
    if isinstance(term, Compound) and term.name in (":-", "?-") and len(term.args) == 1:
        return as_compound(term.args[0])
    return None


def rule_of(term: Term, place: str = "") -> WrittenRule:
    rule = as_compound(term)
    head, body = rule.args if (rule.name, len(rule.args)) == (":-", 2) else (rule, "true")
    return WrittenRule(as_compound(head), goals_of(body), place)


def goals_of(body: Term) -> tuple[Term, ...]:
    """The goals of a conjunction, however it is bracketed."""
    if isinstance(body, Compound) and (body.name, len(body.args)) == ("','", 2):
        return tuple(goal for part in chain(body, "','") for goal in goals_of(part))
    return () if body == "true" else (body,)


def predicate_of(goal: Term) -> Predicate:
    return Predicate(as_compound(goal).name, len(as_compound(goal).args))


def without_class(rule: WrittenRule) -> tuple[WrittenRule, str] | None:
    """`t(Row, Class) :- Body, !, Class = c` as `t(Row) :- Body` and c. None if c is computed.

    The class may stand in the head, and the cut be missing: only the first answer counts anyway.
    """
    *inputs, answer = rule.head.args
    goals = list(rule.goals)
    if isinstance(answer, int):
        named = [
            g for g in map(as_compound, goals[-2:]) if g.name == "=" and g.args[:-1] == (answer,)
        ]
        if not named or (named[0] != goals[-1] and goals[-1] != "!"):
            return None
        goals.remove(named[0])
        if answer in variables_in([*inputs, *goals]):
            return None
        answer = named[0].args[1]
    if goals[-1:] == ["!"]:
        goals.pop()
    if not isinstance(answer, str):
        return None
    return WrittenRule(Compound(rule.head.name, tuple(inputs)), tuple(goals), rule.place), answer


def subterms(terms: Iterable[Term]) -> Iterator[Term]:
    """From left to right."""
    stack = list(terms)[::-1]
    while stack:
        yield (term := stack.pop())
        if isinstance(term, Compound):
            stack += reversed(term.args)


def variables_in(terms: Iterable[Term]) -> list[Variable]:
    """Every occurrence."""
    return [term for term in subterms(terms) if isinstance(term, int)]
