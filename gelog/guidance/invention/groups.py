"""Writes a formula as a clause, in which each negated group has become a helper."""

import enum
from collections.abc import Iterator, Mapping, Sequence

from gelog.guidance.bodies import Body, plain_head
from gelog.guidance.invention.defining import call_of
from gelog.guidance.invention.formulas import Formula, Group, group_of, placements
from gelog.logic.fresh import fresh_variables
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Literal, variables_of
from gelog.logic.terms import Variable

FAMILY = 9  # of fresh variables, apart from those of any table


class Merging(enum.Enum):
    """Which of a body's negations share a helper: "not a, not b" is "not (a or b)"."""

    NONE = enum.auto()  # so two of them may turn out to be one helper
    GROUPS = enum.auto()  # this saves a call
    ALL = enum.auto()  # negated literals too, which shortens the body


def spellings(parts: Sequence[Formula], root: Body, language: Language) -> Iterator[Clause]:
    """The ways to write the conjunction. They differ in size, and in the limits that they meet."""
    head = plain_head(language)
    nested = group_of(parts, fresh_variables(FAMILY))
    types = language.scope(head, nested.everywhere()).types
    bound = frozenset(head.variables)
    groups = dict.fromkeys(placements(nested, bound))
    bodies = (
        _Writer(language, types, merging).body(group, bound, frozenset())
        for group in groups
        for merging in (Merging if group.branches() else [Merging.NONE])
    )
    for body in dict.fromkeys(bodies):
        if clause := language.finish(Clause(head, root + body)):
            yield clause


def may_fit(parts: Sequence[Formula], language: Language, clauses: int) -> bool:
    """Whether so many clauses might hold the conjunction. It is far quicker than spelling it."""
    nested, head = group_of(parts, fresh_variables(FAMILY)), frozenset(range(language.target.arity))
    return any(_clauses(each, head, head, language) <= clauses for each in placements(nested, head))


def _clauses(
    group: Group, bound: frozenset[Variable], head: frozenset[Variable], language: Language
) -> int:
    """About how many it needs: one for each group, and more where one must be folded."""
    limits = language.limits
    known = bound.union(variables_of(each for each in group.literals if not each.negated))
    count = 1
    for inner in group.negated:
        count += _clauses(
            inner, known, known.intersection(variables_of(inner.everywhere())), language
        )
    length = len(group.literals) + min(len(group.negated), 1)
    excess = max(length - limits.max_body, 0)
    if excess:
        return count + -(-excess // max(limits.max_body - 1, 1))
    return count + 1 if len(head.union(variables_of(group.literals))) > limits.max_vars else count


class _Writer:
    def __init__(self, language: Language, types: Mapping[Variable, str], merging: Merging) -> None:
        self.language, self.types, self.merging = language, types, merging

    def body(self, group: Group, bound: frozenset[Variable], outer: frozenset[Literal]) -> Body:
        """The group's literals but for the `outer` ones, which hold already, and its negations."""
        own = [
            each for each in group.literals if each not in outer or each not in group.determinate
        ]
        bound = bound.union(variables_of(each for each in own if not each.negated))
        failing = [self.body(each, bound, outer.union(own)) for each in group.negated]
        if self.merging is Merging.ALL:
            failing += [(Literal(each.predicate, each.args),) for each in own if each.negated]
            own = [each for each in own if not each.negated]
        else:
            simple = [each for each in failing if self._negatable(each)]
            own += [Literal(each.predicate, each.args, True) for (each,) in simple]
            failing = [each for each in failing if each not in simple]
        if self.merging is not Merging.NONE and failing:
            return (*own, self._negation(failing, bound))
        return (*own, *(self._negation([each], bound) for each in failing))

    def _negatable(self, body: Body) -> bool:
        return (
            len(body) == 1 and not body[0].negated and self.language.may_negate(body[0].predicate)
        )

    def _negation(self, bodies: list[Body], bound: frozenset[Variable]) -> Literal:
        if len(bodies) == 1 and self._negatable(bodies[0]):
            call = bodies[0][0]
        else:
            used = variables_of(literal for body in bodies for literal in body)
            call = call_of(bodies, [each for each in used if each in bound], (), self.types)
        return Literal(call.predicate, call.args, True)
