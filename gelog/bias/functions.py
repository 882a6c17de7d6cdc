"""Whether a target may be a function: its head has outputs, and the positives give each input one."""

import functools
from collections.abc import Callable
from dataclasses import replace

from gelog.errors import GelogError
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, OUTPUT, Mode
from gelog.logic.sequences import ATOM, STRING, items_of
from gelog.logic.terms import Constant
from gelog.task.examples import Examples
from gelog.task.task import Bias

SAMPLE = 200  # positives in which a constant is looked for
MEMORABLE = 3  # items; a shorter constant may be a mark that only one example happens to have


def with_outputs(language: Language, bias: Bias, examples: Examples) -> Language:
    """The language, with the head's outputs noted if the target may be a function."""
    outputs = outputs_of(language.head, bias, examples, language.computes)
    if not outputs:
        return language
    forced = bool(bias.function)
    positives = examples[examples.labels > 0].args[:SAMPLE].tolist()
    holds_an_output = output_test(examples[examples.labels > 0], outputs)

    def barred(constant: Constant) -> bool:
        return holds_an_output(constant) or _memorises(constant, positives)

    constants = {
        mode: [texts for texts in own if not any(map(barred, texts))]
        for mode, own in language.constants.items()
    }
    return replace(
        language,
        constants=constants,
        outputs=outputs,
        must_be_function=forced,
        function_expected=forced or (language.computes and examples.positives == len(examples)),
        long_clauses=language.computes,
    )


def output_test(positives: Examples, outputs: tuple[int, ...]) -> Callable[[Constant], bool]:
    """Tells whether a string has an output within it. No program may, if outputs hardly repeat."""
    texts = positives.args[:, outputs].ravel().tolist()
    different = set(texts) if 2 * len(set(texts)) > len(texts) else set()
    spelled = {each[1:-1] for each in different if each[0] == STRING and len(each) >= MEMORABLE + 2}
    lengths = set(map(len, spelled))

    @functools.cache
    def holds_an_output(constant: Constant) -> bool:
        stretches = (
            constant[n : n + size] for size in lengths for n in range(len(constant) - size)
        )
        return constant[0] == STRING and not spelled.isdisjoint(stretches)

    return holds_an_output


def _memorises(constant: Constant, examples: list[list[Constant]]) -> bool:
    """Whether it holds an argument of one example or a stretch of it, and nothing of another."""
    sequence = items_of(constant)
    if not sequence or sequence.form == ATOM or len(sequence.items) < MEMORABLE:
        return False
    inside = constant[1:-1]
    long = ([each[1:-1] for each in own if len(each) >= MEMORABLE + 2] for own in examples)
    holding = sum(any(inside in each or each in inside for each in own) for own in long)
    return holding == 1 and len(examples) > 1


def outputs_of(head: Mode, bias: Bias, examples: Examples, computes: bool) -> tuple[int, ...]:
    """Empty if it cannot be a function. A bias `computes` if it has more than tables of facts."""
    if bias.function is False:
        return ()
    outputs = head.positions(OUTPUT)
    # With no directions, only pairs alone and predicates that compute suggest a function.
    suggested = head.predicate in bias.undirected_heads and examples.positives == len(examples)
    if not outputs and (bias.function or (suggested and computes)):
        outputs = (len(head.marks) - 1,)
    if len(head.marks) <= len(outputs) or CONSTANT in head.marks:
        outputs = ()
    clash = _two_outputs(examples[examples.labels > 0], outputs) if outputs else None
    if bias.function and not outputs:
        raise GelogError(
            "task.function is true, but a function's head has inputs, outputs and no constants, "
            f"and this one is {head}. Change its mode, or unset task.function."
        )
    if bias.function and clash:
        raise GelogError(
            f"task.function is true, but the examples {clash[0]} and {clash[1]} give the same "
            "inputs different outputs. Remove one of them, or unset task.function."
        )
    return () if clash else outputs


def _two_outputs(positives: Examples, outputs: tuple[int, ...]) -> list[str] | None:
    """Two examples with the same inputs and different outputs, if there are any."""
    inputs = [n for n in range(positives.predicate.arity) if n not in outputs]
    first: dict[tuple[str, ...], int] = {}
    for number, given in enumerate(map(tuple, positives.args[:, inputs].tolist())):
        other = first.setdefault(given, number)
        if other != number and (positives.args[other] != positives.args[number]).any():
            return [positives[n : n + 1].goals()[0] for n in (other, number)]
    return None
