"""The part of the shipped vocabulary that a program calls, with which its best.pl runs alone."""

import re
from collections.abc import Iterable

from gelog.logic.programs import Predicate
from gelog.task.pairs import VOCABULARY

HEADING = (
    "% From gelog's vocabulary, so that this file runs alone. Edit only what is above this line."
)
_CLAUSE = re.compile(r"^(?!mode[hb]\()([a-z]\w*)\(.*\n(?: .*\n)*", re.M)  # later lines are indented


def definitions_of(called: Iterable[Predicate]) -> str:
    """Their clauses, and those of all that they name, as the vocabulary writes them."""
    clauses: dict[str, str] = {}
    for found in _CLAUSE.finditer("".join(file.read_text("utf-8") for file in VOCABULARY)):
        clauses[found[1]] = clauses.get(found[1], "") + found[0]
    needed = sorted({each.name for each in called} & set(clauses))
    for name in needed:  # which grows meanwhile
        named = set(re.findall(r"\b[a-z]\w*", clauses[name]))
        needed += sorted(named & set(clauses) - set(needed))
    return "\n".join(text for name, text in clauses.items() if name in needed)
