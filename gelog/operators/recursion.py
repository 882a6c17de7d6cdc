"""Operators that learn recursion. A base case and a step score nothing apart, so each finds both.

Each loads its search when it is first applied, so that other tasks start sooner.
"""

from gelog.guidance.recursion.record import Record
from gelog.guidance.recursion.targets import may_be_words
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.operators.functions import only_computed
from gelog.operators.registry import Context, operator


def _may_recurse(language: Language) -> bool:
    limits = language.limits
    return language.recursive or (limits.invention and limits.recursive_invention)


def _of_words(language: Language) -> bool:
    return _may_recurse(language) and may_be_words(language) and not only_computed(language)


def _recursive(language: Language) -> bool:
    """Pairs alone may be a few members of a relation, but hardly if they have one type."""
    return language.recursive and not (only_computed(language) and len({*language.head.types}) == 1)


def _record(context: Context, parent: Program) -> Record:
    return Record(context.guide.problem, context.guide.archive, context.rival(parent))


@operator("mutation", "guided", _of_words)
def parse(context: Context, parent: Program) -> Program:
    """Reads the examples as words, and finds an automaton or a grammar for them."""
    from gelog.guidance.recursion.grammars import grammar_programs

    record = _record(context, parent)
    record.search_once("parse", grammar_programs)
    return record.best


@operator("mutation", "guided", _recursive)
def recurse(context: Context, parent: Program) -> Program:
    """Completes recursive skeletons with their best guards and base cases."""
    from gelog.guidance.recursion.search import try_skeletons

    record = _record(context, parent)
    try_skeletons(record, context.random)
    return record.best
