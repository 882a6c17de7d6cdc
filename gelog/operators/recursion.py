"""The operator that learns grammars, whose calls need several answers and so are no functions."""

from gelog.guidance.recursion.record import Record
from gelog.guidance.recursion.targets import may_be_words
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.operators.functions import only_computed
from gelog.operators.registry import Context, operator


def _of_words(language: Language) -> bool:
    return language.may_recurse and may_be_words(language) and not only_computed(language)


@operator("mutation", "guided", _of_words)
def parse(context: Context, parent: Program) -> Program:
    """Reads the examples as words, and finds an automaton or a grammar for them."""
    from gelog.guidance.recursion.grammars import (
        grammar_programs,
    )  # so that other tasks start sooner

    record = Record(context.guide.problem, context.guide.archive, context.rival(parent))
    record.search_once("parse", grammar_programs)
    return record.best
