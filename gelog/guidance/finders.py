"""Which operator found each clause, so that it is credited when another one puts it to use."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gelog.logic.programs import Clause


class Finders:
    """Follows the clauses while one child is made. What is new to it is the `operator`'s find."""

    def __init__(self) -> None:
        self.operator = ""  # the one at work
        self._known: dict[Clause, str] = {}

    def begin(self, inherited: Iterable[tuple[Clause, str]]) -> None:
        self._known = dict(inherited)

    def note(self, clause: Clause, finder: str) -> None:
        self._known.setdefault(clause, finder)

    def of(self, clause: Clause) -> str:
        return self._known.setdefault(clause, self.operator)


def finder_of(clause: Clause, found: Sequence[tuple[Clause, str]]) -> str:
    """Of the clause itself, or else of the shortest one that pruning may have made it from."""
    needed = _tests(clause)
    sources = [(each, name) for each, name in found if needed <= _tests(each)]
    sources.sort(key=lambda pair: (pair[0] != clause, len(pair[0].body)))
    return sources[0][1] if sources else ""


def _tests(clause: Clause) -> Counter[object]:
    """Its literals without their variables, which pruning renumbers."""
    return Counter(
        (each.predicate, each.negated, *[arg for arg in each.args if isinstance(arg, str)])
        for each in clause.body
    )
