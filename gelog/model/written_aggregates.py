"""Recognises the aggregates in a theory, as `best.pl` writes them."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from gelog.logic.aggregates import REDUCERS, aggregate_mode, literal_of
from gelog.logic.helpers import own_clauses, signature_of
from gelog.logic.language import Language
from gelog.logic.printing import clause_text, with_names
from gelog.logic.programs import Literal, Predicate
from gelog.logic.terms import Compound, Term, Variable, as_compound, unquote
from gelog.model.theory import WrittenRule, goals_of, rule_of, subterms, variables_in
from gelog.prolog.goals import only_computes
from gelog.prolog.session import Prolog

_POWER_OF_TEN = re.compile(r"10*\.0(e\+\d\d)?")


def written_aggregates(
    prolog: Prolog, rules: Sequence[WrittenRule], language: Language
) -> dict[Predicate, Predicate]:
    """For each predicate that is defined as one: the language's own if it has it, or a new one."""
    clauses, found = Counter(rule.predicate for rule in rules), {}
    offered = {_meaning(each): each for each in language.modes if each.aggregate is not None}
    histories = {
        signature_of(each).label: each
        for each in language.modes
        if each.aggregate and each.aggregate.history
    }
    own = {language.target.name, *(rule.head.name for rule in rules)}
    for rule in rules:
        names = {as_compound(term).name for term in subterms(rule.goals)}
        alone = clauses[rule.predicate] == 1 and own.isdisjoint(names)
        if not (alone and "aggregate_all" in names):
            continue
        history = histories.get(rule.head.name)
        if history and _is_written_as(prolog, history, rule):
            found[rule.predicate] = history
        elif new := _recognised(prolog, rule, language):
            found[rule.predicate] = offered.get(_meaning(new), new)
    return found


def _meaning(predicate: Predicate) -> object:
    """All that decides its answers."""
    aggregate = predicate.aggregate
    assert aggregate
    if aggregate.history:
        return aggregate.history
    return predicate.arity, aggregate.reducer, aggregate.body, aggregate.value, aggregate.decimals


def _recognised(prolog: Prolog, rule: WrittenRule, language: Language) -> Predicate | None:
    """Read the parts off the first goal, and keep the aggregate that is written just as the rule is."""
    call, inputs = as_compound(rule.goals[0]), variables_in(rule.head.args[:-1])
    if (call.name, len(call.args)) != ("aggregate_all", 3) or not inputs:
        return None
    template, goals = call.args[0], goals_of(call.args[1])
    if not goals or any(isinstance(each, int) for each in goals):
        return None
    body = [literal_of(as_compound(each)) for each in goals]
    value = next(iter(variables_in([template])), None)
    if value is not None and value not in variables_in(goals):
        return None
    name, types = unquote(rule.head.name), _types(body, inputs, language)
    for reducer in REDUCERS[:1] if value is None else REDUCERS[1:]:
        mode = aggregate_mode(name, reducer, inputs, body, value, types, _decimals(template))
        if _is_written_as(prolog, mode.predicate, rule):
            return mode.predicate if _harmless(prolog, body, language) else None
    return None


def _is_written_as(prolog: Prolog, aggregate: Predicate, rule: WrittenRule) -> bool:
    (clause,) = own_clauses(aggregate)
    written = prolog.parse(clause_text(with_names(clause, {aggregate: rule.head.name})))
    return _shape(rule_of(written)) == _shape(rule)


def _harmless(prolog: Prolog, body: list[Literal], language: Language) -> bool:
    """A theory to start from may call only the kb, and built-ins that just compute."""
    in_kb = prolog.user_predicates()
    return all(
        each.predicate in language.modes
        or str(each.predicate) in in_kb
        or only_computes(prolog, each.predicate)
        for each in body
    )


def _decimals(template: Term) -> int | None:
    """The 8 of `round(Amount * 1.0e8)`."""
    for term in map(as_compound, subterms([template])):
        if (
            term.name == "*"
            and isinstance(scale := term.args[-1], str)
            and _POWER_OF_TEN.fullmatch(scale)
        ):
            return round(math.log10(float(scale)))
    return None


def _types(body: list[Literal], inputs: list[Variable], language: Language) -> dict[Variable, str]:
    types = dict.fromkeys(inputs, "")
    for call in reversed(body):
        for mode in language.modes.get(call.predicate, ())[:1]:
            types |= {arg: kind for arg, kind in zip(call.args, mode.types) if isinstance(arg, int)}
    return types


def _shape(rule: WrittenRule) -> list[object]:
    """The same for two rules that differ only in the names of their variables."""
    numbers: dict[Variable, int] = {}
    shape: list[object] = []
    for term in subterms([rule.head, *rule.goals]):
        if isinstance(term, Compound):
            shape.append((term.name, len(term.args)))
        else:
            shape.append(numbers.setdefault(term, len(numbers)) if isinstance(term, int) else term)
    return shape
