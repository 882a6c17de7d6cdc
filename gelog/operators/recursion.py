"""The operator that learns grammars, whose calls need several answers and so are no functions."""

import contextlib

from gelog.coverage.oracle import Runaway
from gelog.guidance.recursion.targets import may_be_words
from gelog.logic.helpers import unaliased
from gelog.logic.language import Language
from gelog.logic.programs import Program
from gelog.operators.functions import only_computed
from gelog.operators.registry import Context, operator


def _of_words(language: Language) -> bool:
    return language.may_recurse and may_be_words(language) and not only_computed(language)


@operator("mutation", "guided", _of_words)
def parse(context: Context, parent: Program) -> Program:
    """Reads the examples as words, and finds an automaton or a grammar for them."""
    from gelog.guidance.recursion.grammars import grammar_programs  # late, so runs start sooner

    problem, archive = context.guide.problem, context.guide.archive
    if archive.parsed:
        return parent
    archive.parsed = True
    found: list[Program] = []
    with contextlib.suppress(Runaway):  # a walk can hand a sound predicate absurd inputs
        for program in grammar_programs(problem):
            found += filter(context.language.allows_program, [unaliased(program), program])
            if found and not problem.score(found[-1]).counts.errors:
                break
    return min(found, key=problem.bits, default=parent)
