"""Notes on how a target that might be a function was read."""

from collections.abc import Iterator

from gelog.learning.learning import Learning


def function_notes(learning: Learning) -> Iterator[str]:
    for index, (language, examples) in learning.searched.items():
        if not language.outputs or index >= len(learning.progress.learned):
            continue
        rules = learning.progress.learned[index].rules
        outputs = examples.args[examples.labels > 0][:, language.outputs].tolist()
        if not rules.program.clauses:
            continue
        if rules.outputs and len(outputs) > 1 and len(set(map(tuple, outputs))) == 1:
            yield (
                f"Every positive of {rules.target} has the same output, so the inputs need play no "
                "part. If the result lies within an input, as in f(s(In, Out), Done), make it an "
                "argument of its own, or give negatives."
            )
        if not rules.outputs and language.computes and examples.positives == len(examples):
            yield (
                f"No function was found that fits, so {rules.target} was learned as a relation: an "
                "example counts if it can be proved, whatever other outputs the program gives. "
                "Set task.function to true to count first answers only."
            )
