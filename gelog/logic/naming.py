"""Names that say what helpers do, made from the words of the predicates that they call."""

import functools
import re
from collections.abc import Container, Iterable

from gelog.logic.helpers import own_clauses, signature_of
from gelog.logic.modes import INPUT, OUTPUT
from gelog.logic.programs import Clause, Literal, Predicate, clauses_of
from gelog.logic.terms import atom, unquote

MAX_WORDS = 6
SYMBOLS = {
    "=<": "at_most",
    "<": "below",
    ">": "above",
    ">=": "at_least",
    "=": "equal",
    "\\=": "other_than",
}


def helper_names(helpers: Iterable[Predicate], taken: Container[str] = ()) -> dict[Predicate, str]:
    """A different atom for each helper, and none that is `taken`."""
    names: dict[Predicate, str] = {}
    for predicate in helpers:
        stem = unquote(signature_of(predicate).label) or _shortened(_description(predicate))
        name, number = atom(stem), 1
        while name in taken or name in names.values():
            number += 1
            name = atom(f"{stem}_{number}")
        names[predicate] = name
    return names


def shown(predicate: Predicate) -> str:
    """Its name and arity, for a message. A helper's own name is a hash, which would say nothing."""
    if predicate.definition is None:
        return str(predicate)
    return f"the helper {helper_names([predicate])[predicate]}/{predicate.arity}"


def _shortened(description: str) -> str:
    """A part of a long description would say something else, so it gives way to a plain name."""
    words = description.split("_")
    if len(words) > MAX_WORDS:
        return "helper"
    return description if len(words) > 1 else f"is_{description}"  # one word could be a built-in


@functools.lru_cache(1 << 12)
def _description(predicate: Predicate) -> str:
    if predicate.definition is None:
        return SYMBOLS.get(predicate.name) or _words(predicate.name) or "related"
    if label := signature_of(predicate).label:
        return _words(label)
    clauses = own_clauses(predicate)
    if predicate.definition.recursive:
        return _of_recursion(predicate)
    step, times = _power(predicate)
    if times > 1:
        return f"{_description(step)}_{'twice' if times == 2 else f'{times}_times'}"
    return "_or_".join(dict.fromkeys(map(_of_clause, clauses)))


def _power(predicate: Predicate) -> tuple[Predicate, int]:
    """The step that the predicate repeats, and how often."""
    definition = predicate.definition
    clauses = own_clauses(predicate) if definition and not definition.recursive else []
    if len(clauses) != 1 or not _is_chain(clauses[0]):
        return predicate, 1
    powers = [_power(each.predicate) for each in clauses[0].body]
    if len({step for step, _ in powers}) > 1:
        return predicate, 1
    return powers[0][0], sum(times for _, times in powers)


def _is_chain(clause: Clause) -> bool:
    """Whether each literal leads from the last one's value to the next, as in p(A,C), q(C,B)."""
    if not clause.body or any(len(e.args) != 2 or e.negated for e in (clause.head, *clause.body)):
        return False
    starts = [each.args[0] for each in clause.body] + [clause.head.args[1]]
    return starts == [clause.head.args[0]] + [each.args[1] for each in clause.body]


def _of_clause(clause: Clause) -> str:
    body, head = clause.body, clause.head
    if _is_chain(clause):
        return "_then_".join(_description(each.predicate) for each in body)
    if len(body) == 1 and len(head.args) == 2 and body[0].args == head.args[::-1]:
        return f"inverse_{_of_literal(body[0])}"
    parts = [e for e in body if not e.negated and not set(e.variables) <= set(head.variables)]
    if not parts:
        return "_and_".join(map(_of_literal, body)) or "anything"
    # The first literal with a new variable names a part, and tests on that part are its adjectives.
    others = [each for each in body if each is not parts[0]]
    adjectives = [e for e in others if len(e.variables) == 1 and not e.predicate.definition]
    noun = _of_literal(parts[0]).removeprefix("has_")
    words = ["has", *(_of_literal(each, "non").removeprefix("is_") for each in adjectives)]
    words.append("member" if noun == "has" else noun)
    for literal in (each for each in others if each not in adjectives):
        words.append("without" if literal.negated else "with")
        words.append(_description(literal.predicate).removeprefix("has_"))
    return "_".join(words)


def _of_literal(literal: Literal, negation: str = "not") -> str:
    constants = [_words(arg) for arg in literal.args if isinstance(arg, str)]
    words = "_".join(filter(None, [_description(literal.predicate), *constants]))
    return f"{negation}_{words}" if literal.negated else words


def _of_recursion(predicate: Predicate) -> str:
    """A closure is named for its step, and any other recursion for what it does along the way."""
    assert predicate.definition
    own, signature = predicate.definition.predicates, signature_of(predicate)
    steps = [c for c in clauses_of(predicate.definition) if any(e.predicate in own for e in c.body)]
    calls = [each for clause in steps for each in clause.body if each.predicate not in own]
    if calls and all(_is_chain(each) and each.body[-1].predicate in own for each in steps):
        return "_or_".join(dict.fromkeys(_description(e.predicate) for e in calls)) + "_chain"
    # Literals that only take the input apart say least, so the longest and latest is taken.
    inner = [each for each in calls if each.predicate.definition]
    telling = max(reversed(inner or calls), key=lambda each: len(each.args), default=None)
    place = signature.marks.find(INPUT)
    walked = _words(signature.types[place]) if place >= 0 else ""
    action = _description(telling.predicate) if telling else ""
    if OUTPUT not in signature.marks:
        action = "_or_".join(sorted({_description(each.predicate) for each in inner or calls}))
    return f"{action or 'repeat'}_over_{walked if walked[:1].isalpha() else 'input'}"


def _words(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", unquote(name).lower()))
