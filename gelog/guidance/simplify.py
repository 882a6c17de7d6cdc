"""Rids a clause of literals and variables that make no difference."""

import itertools
from collections.abc import Callable, Iterator

from gelog.logic.language import Language
from gelog.logic.programs import Argument, Clause


def simplified(clause: Clause, language: Language, as_good: Callable[[Clause], bool]) -> Clause:
    for simpler in _simplifications(clause, language):
        if simpler and len(simpler.body) < len(clause.body) and as_good(simpler):
            return simplified(simpler, language, as_good)
    return clause


def _simplifications(clause: Clause, language: Language) -> Iterator[Clause | None]:
    """The clause with two like literals made one, or with one literal less."""
    for one, other in itertools.permutations(clause.body, 2):
        if one.predicate == other.predicate and one.negated == other.negated:
            merged: dict[Argument, Argument] = {
                b: a for a, b in zip(one.args, other.args) if a != b
            }
            own = all(isinstance(b, int) and b not in clause.head.args for b in merged)
            if own and len(merged) < len(one.args):
                yield language.finish(clause.substitute(merged))
    for index in reversed(range(len(clause.body))):
        shorter = clause.without(index)
        yield shorter.renumbered() if language.allows(shorter) else None
