"""A model's helpers as Prolog: the end of `best.pl`, and `helpers.pl` for the next task."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gelog.logic.helpers import mode_of
from gelog.logic.modes import call_text
from gelog.logic.printing import definition_text, with_names
from gelog.logic.programs import Clause, Predicate
from gelog.logic.terms import Variable


class ShownHelper(NamedTuple):
    """A helper with the names under which it is shown."""

    predicate: Predicate
    clauses: list[tuple[Clause, dict[Variable, str]]]  # each with the names of its variables

    def lines(self, names: Mapping[Predicate, str]) -> Iterator[str]:
        assert self.predicate.definition
        if self.predicate.definition.tabled:
            yield f":- table {names[self.predicate]}/{self.predicate.arity}."
        for clause, variables in self.clauses:
            yield definition_text(with_names(clause, names), variables)

    def mode_line(self, names: Mapping[Predicate, str]) -> str:
        mode = mode_of(self.predicate)
        # Types that gelog inferred are numbers, which mean nothing in another task.
        types = [kind if kind and not kind.isdecimal() else "any" for kind in mode.types]
        places = [mark + kind for mark, kind in zip(mode.marks, types)]
        return f"modeb(*, {call_text(Predicate(names[self.predicate], len(places)), places)})."


def helper_lines(
    helpers: Sequence[ShownHelper], names: Mapping[Predicate, str], *, modes: bool = False
) -> Iterator[str]:
    """Each helper after an empty line, and with `modes` after its mode declaration."""
    for helper in helpers:
        yield ""
        if modes:
            yield helper.mode_line(names)
        yield from helper.lines(names)
