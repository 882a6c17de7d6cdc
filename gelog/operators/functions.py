"""The operator that edits values: it learns functions, and relations that recurse over terms."""

from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, compatible
from gelog.logic.programs import Program
from gelog.operators.registry import Context, operator


def only_computed(language: Language) -> bool:
    """Whether the task asks for a function that `compute` can learn, so that others should rest."""
    return language.function_expected and len(language.outputs) == 1 and language.computes


def _applies(language: Language) -> bool:
    """Over facts alone and without recursion, the edits of tests find what there is."""
    if len(language.outputs) == 1 and language.computes:
        return True
    if CONSTANT in language.head.marks or not language.may_recurse:
        return False
    return any(
        compatible(mode.types[given], kind) and compatible(mode.types[made], kind)
        for mode in language.background
        if len(language.outputs) == 1 or mode.predicate not in language.facts
        for given in mode.positions(INPUT)
        for made in mode.positions(OUTPUT)
        for kind in language.head.types
    )


# One operator makes every edit of values, so it has about the shares of all the others.
@operator("mutation", "guided", _applies, prior=12)
def compute(context: Context, parent: Program) -> Program:
    """Adds or replaces a guarded clause that computes an answer, with recursion and helpers."""
    from gelog.guidance.values.search import step  # so that other tasks start sooner

    guide = context.guide
    return step(guide.problem, guide.archive.values, parent, context.random) or parent
