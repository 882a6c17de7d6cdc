"""Notes on how a target that might be a function was read."""

from collections.abc import Iterator

from gelog.learning.learning import Learning
from gelog.learning.summary import Summary
from gelog.logic.programs import variables_of
from gelog.model.model import RuleSet
from gelog.task.pairs import Pairs


def function_notes(learning: Learning) -> Iterator[str]:
    for index, (language, examples) in learning.searched.items():
        if not language.outputs or index >= len(learning.progress.learned):
            continue
        rules = learning.progress.learned[index].rules
        if not rules.program.clauses:
            continue
        if rules.outputs and _ignores_inputs(rules):
            yield (
                f"The program for {rules.target} gives one output whatever the inputs are. If the "
                "result lies within an input, as in f(s(In, Out), Done), make it an argument of "
                "its own, or give negatives."
            )
        if not rules.outputs and language.computes and examples.positives == len(examples):
            yield (
                f"No function was found that fits, so {rules.target} was learned as a relation: an "
                "example counts if it can be proved, whatever other outputs the program gives. "
                "Set task.function to true to count first answers only."
            )


def text_notes(summary: Summary, pairs: Pairs) -> Iterator[str]:
    """For a table's text, whose user has no bias to widen."""
    wrong = [each for each in summary.mistakes if each.part == "train"]
    if not summary.clauses:
        yield (
            f"No program was found that computes {pairs.target} from the other columns. Fill in "
            "more rows, allow more --seconds, or add a predicate that it needs with --bk. If its "
            "values are classes, set task.target_kind to classes."
        )
    elif wrong:
        yield (
            f"The program misses {wrong[0].example}, for which it gives {wrong[0].answer}. If that "
            "row has no slip, fill in two or three more like it, or allow more --seconds."
        )


def _ignores_inputs(rules: RuleSet) -> bool:
    for clause in rules.program.clauses:
        outputs = [clause.head.args[place] for place in rules.outputs]
        inputs = [arg for place, arg in enumerate(clause.head.args) if place not in rules.outputs]
        if {*outputs, *variables_of(clause.body)}.intersection(inputs):
            return False
    return True
