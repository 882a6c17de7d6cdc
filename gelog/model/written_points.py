"""Reads the rules of a weighted `best.pl` that a user has edited, so that they can be refitted."""

from pathlib import Path
from typing import NamedTuple

from gelog.errors import GelogError
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Predicate
from gelog.logic.sequences import is_number
from gelog.logic.terms import Compound, Term, as_compound, show, unquote
from gelog.model.model import Points
from gelog.model.start import StartTheory
from gelog.model.summing import named_after
from gelog.model.theory import WrittenRule, predicate_of, rule_of
from gelog.prolog.session import Prolog

_MARK = "number"  # a last goal that keeps track of a slope's variable


class WrittenTerm(NamedTuple):
    """A rule with the form of its points, but not their size."""

    clause: Clause
    points: Points
    label: str | None
    place: str


def points_predicate(target: Predicate, has_classes: bool) -> Predicate:
    return named_after(target, "points", target.arity + has_classes + 2)


def has_points(prolog: Prolog, path: Path, target: Predicate, has_classes: bool) -> bool:
    wanted = points_predicate(target, has_classes)
    return any(rule_of(term).predicate == wanted for term, _ in prolog.read_terms(path))


def written_terms(
    prolog: Prolog, path: Path, language: Language, has_classes: bool
) -> list[WrittenTerm]:
    """All but rule 0, whatever their numbers. A rule's points may be any number."""
    target = language.target
    wanted = points_predicate(target, has_classes)
    theory = StartTheory(prolog, path, [wanted])
    helpers = [rule for rule in theory.rules if rule.predicate not in (wanted, target)]
    found = []
    for rule in [each for each in theory.rules if each.predicate == wanted and each.goals]:
        goals, points = _without_points(rule)
        head = Compound(target.name, rule.head.args[: target.arity])
        theory.rules = [WrittenRule(head, goals, rule.place), *helpers]
        (clause,) = theory.given(language, None, ()).program.clauses
        if points.variable is not None:
            variable, clause = clause.body[-1].args[0], clause.without(len(clause.body) - 1)
            points = Points(1.0, int(variable), points.origin, points.low, points.high)
        label = unquote(show(rule.head.args[-3])) if has_classes else None
        found.append(WrittenTerm(clause, points, label, rule.place))
    return found


def _without_points(rule: WrittenRule) -> tuple[tuple[Term, ...], Points]:
    """Its conditions and its points, which are a number or `W * (max(min(X, High), Low) - Origin)`."""
    result, last = rule.head.args[-1], as_compound(rule.goals[-1])
    if not isinstance(result, int):
        return rule.goals, Points(1.0)
    fault = GelogError(
        f"{rule.place}: this rule's points must be a number, or come from a last goal such as "
        "`Points is 0.5 * (max(min(X, 90), 18) - 40)`."
    )
    if (
        last.name != "is"
        or last.args[0] != result
        or predicate_of(last.args[1]) != Predicate("*", 2)
    ):
        raise fault
    value, parts = as_compound(last.args[1]).args[1], dict[str, float]()
    while isinstance(value, Compound):
        name = {"-": "origin", "+": "origin", "max": "low", "min": "high"}.get(value.name)
        number = show(value.args[-1])
        misplaced = name in parts or (name == "origin" and parts)
        if not name or misplaced or len(value.args) != 2 or not is_number(number):
            raise fault
        parts[name], value = float(number) * (-1 if value.name == "+" else 1), value.args[0]
    if not isinstance(value, int):
        raise fault
    return (*rule.goals[:-1], Compound(_MARK, (value,))), Points(1.0, value, **parts)
