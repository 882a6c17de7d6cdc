"""Recognises a theory that is plain rules over columns, which SQL answers just as Prolog would."""

from collections.abc import Sequence

from gelog.logic.aggregates import literal_of
from gelog.logic.programs import Clause, Literal, Predicate, member_of
from gelog.logic.terms import CONS, Compound, Term, as_compound, chain, unquote
from gelog.model.expressible import in_sql
from gelog.model.theory import rule_of, without_class
from gelog.task.tables.schema import ABOVE, AT_MOST, Schema

_ENCODING = Compound(":-", (Compound("encoding", ("utf8",)),))
_MIRRORED = {Predicate("<", 2): ABOVE, Predicate(">=", 2): AT_MOST}


def plain_rules(
    terms: Sequence[Term], schema: Schema, arity: int
) -> list[tuple[Clause, str]] | None:
    """Each clause as one for `target(Row)`, with its class if the `arity` is 2. Or else None."""
    found = []
    for rule in (rule_of(term) for term in terms if term != _ENCODING):
        if rule.predicate != Predicate(schema.predicate, arity):
            return None
        if (split := without_class(rule) if arity == 2 else (rule, "true")) is None:
            return None
        (head, goals, _), answer = split
        if goals[-1:] == ("!",):  # one proof is enough
            goals = goals[:-1]
        clause = Clause(literal_of(head), tuple(_literal(as_compound(goal)) for goal in goals))
        if clause.head.predicate.template or not in_sql([clause], schema):
            return None
        found.append((clause, unquote(answer)))
    return found


def _literal(goal: Compound) -> Literal:
    found = literal_of(goal)
    if found.predicate in _MIRRORED:
        return Literal(_MIRRORED[found.predicate], found.args[::-1], found.negated)
    inner = as_compound(goal.args[0]) if found.negated else goal
    if inner.name == "memberchk" and len(inner.args) == 2:
        *members, end = chain(inner.args[1], CONS)
        args = [each for each in (inner.args[0], *members) if not isinstance(each, Compound)]
        if members and end == "[]" and len(args) == len(members) + 1:
            return Literal(member_of(len(members)), tuple(args), found.negated)
    return found
