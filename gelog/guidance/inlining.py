"""Puts a helper's body in place of its calls, where the helper does not pay for itself."""

from gelog.guidance.bodies import body_size
from gelog.logic.fresh import fresh_variables
from gelog.logic.helpers import own_clauses, signature_of
from gelog.logic.language import Language
from gelog.logic.programs import Argument, Clause, Literal, Predicate


def inlined(clause: Clause, language: Language) -> Clause:
    """The clause without the helpers that only lengthen it, as far as the bias allows."""
    for predicate in dict.fromkeys(each.predicate for each in clause.body):
        if _is_plain(predicate) and predicate not in language.modes:
            flatter = _expanded(clause, predicate)
            if body_size(flatter.body) < body_size(clause.body) and language.allows(flatter):
                return inlined(flatter, language)
    return clause


def _is_plain(predicate: Predicate) -> bool:
    """Whether it is a helper that just names one conjunction, and that no user has named."""
    definition = predicate.definition
    if definition is None or definition.aggregate or definition.recursive:
        return False
    first, *others = definition.clauses
    general = len(set(first.head.variables)) == predicate.arity
    cuts = any(each.predicate.name == "!" for each in first.body)
    return general and not (others or cuts or signature_of(predicate).label)


def _expanded(clause: Clause, predicate: Predicate) -> Clause:
    (own,), fresh = own_clauses(predicate), fresh_variables()
    body: list[Literal] = []
    for call in clause.body:
        if call.predicate == predicate and not call.negated:
            changes: dict[Argument, Argument] = dict(zip(own.variables, fresh))
            changes.update(zip(own.head.args, call.args))
            body += own.substitute(changes).body
        else:
            body.append(call)
    return Clause(clause.head, tuple(body)).renumbered()
