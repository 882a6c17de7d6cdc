"""A problem as the edits of values see it. All of it can be made again, so it lives in the cache."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Floats, Ids
from gelog.fitness.functions import FITS
from gelog.fitness.priors import CALL_BITS, Priors
from gelog.fitness.problem import Problem
from gelog.guidance.values.bank import Bank, Leaf
from gelog.guidance.values.calls import Calls
from gelog.guidance.values.expressions import (
    TRUTH,
    Case,
    Draft,
    Function,
    Input,
    callees,
    subexpressions,
)
from gelog.guidance.values.inverses import Inverses
from gelog.guidance.values.running import Row, Runner
from gelog.guidance.values.vocabulary import CALL_LEVEL, Vocabulary
from gelog.logic.modes import OUTPUT

EXAMPLES = 60  # of each label, on which drafts are compared; the problem judges a child on all
OF_ONE_SIZE = 5  # among the smallest of them
FEW_ANSWERS = 4
PROBED_ROWS = 8
SMALLEST_BONUS = 3
BASE_BITS = 3 * CALL_BITS  # about the price of a base case


class Workspace:
    """The target as a function, a sample of its examples, and the means to run and undo calls."""

    def __init__(self, problem: Problem, as_relation: bool = False) -> None:
        self.problem, self.language = problem, problem.language
        function, types = problem.function, self.language.head.types
        self.output = None if as_relation else _output_of(problem)
        self.places = [n for n in range(len(types)) if n != self.output]
        kind = TRUTH if self.output is None else types[self.output]
        self.target = Function(tuple([types[n] for n in self.places]), kind)
        examples = function.given if function and not as_relation else problem.examples
        positives, negatives = (
            list(map(tuple, each.tolist()))
            for each in np.split(examples.args, [examples.positives])
        )
        if self.output is not None:  # a negative says no more than the positive with its inputs
            answered = set(map(self._inputs, positives))
            negatives = [each for each in negatives if self._inputs(each) not in answered]
        positives, negatives = self._sample(positives), self._sample(negatives)
        # As with a relation, to give no answer is then an answer too.
        answers = {each[self.output] for each in positives} if self.output is not None else set()
        self.few_answers = bool(negatives) and len(answers) < FEW_ANSWERS
        self._examples = [(each, True) for each in positives] + [(e, False) for e in negatives]
        self._examples.sort(key=lambda each: self._length(each[0]))
        priors = function.priors if function else Priors(problem.oracle, self.language, positives)
        lengths = [len(text) for example, _ in self._examples for text in example]
        self.calls = Calls(problem.oracle.prolog, problem.oracle.limit // 10, lengths)
        self.vocabulary = Vocabulary(self.language, priors, self.calls)
        self.runner = Runner(self.vocabulary, problem.oracle.limit)
        self.inverses = Inverses(self._small_bank())
        self.case_price = functools.lru_cache(1 << 14)(self._price_of_case)
        self.setting_up = self.calls.work

    def examples(self) -> list[Row]:
        """The smallest first."""
        rows = []
        for texts, positive in self._examples:
            wanted = "true" if self.output is None else texts[self.output]
            *args, value = self.calls.intern([*self._inputs(texts), wanted]).tolist()
            rows.append(Row(0, tuple(args), value, positive))
        return rows

    def price(self, draft: Draft) -> float:
        """That of its calls and cases. Only a finished recursion gets the objective's discount."""
        return sum([self.case_price(case) for each in draft for case in each.cases])

    def _price_of_case(self, case: Case) -> float:
        own = dict.fromkeys(subexpressions(*case.expressions))
        price = CALL_BITS + sum(map(self.vocabulary.price, own))
        # A dear case with guards and no recursion has mostly learned a few rows by heart.
        is_patch = case.guards and not callees(case)
        return price + (max(price - BASE_BITS, 0) if is_patch else 0)

    def _inputs(self, example: tuple[str, ...]) -> tuple[str, ...]:
        return tuple([example[n] for n in self.places])

    def _length(self, example: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
        return sum(map(len, self._inputs(example))), example

    def _sample(self, examples: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """The smallest, and others of all sizes."""
        examples = sorted(set(examples), key=self._length)
        if len(examples) <= EXAMPLES:
            return examples
        by_length = itertools.groupby(examples, lambda each: self._length(each)[0])
        smallest = [e for _, own in by_length for e in itertools.islice(own, OF_ONE_SIZE)]
        others = [examples[n * len(examples) // EXAMPLES] for n in range(EXAMPLES)]
        spread = others[::-2] + others[::2]
        return list(dict.fromkeys(smallest[: EXAMPLES // 2] + spread))[:EXAMPLES]

    def _small_bank(self) -> Bank:
        """Values of each type that one call makes of the examples' inputs and outputs."""
        rows = self.examples()
        table = np.array([(*r.args, r.wanted) for r in rows[:: -len(rows) // PROBED_ROWS]]).T
        kinds = (*self.target.input_kinds, self.target.kind)
        bank = Bank(self.vocabulary, [Leaf(Input(n, k), table[n]) for n, k in enumerate(kinds)])
        while bank.level <= CALL_LEVEL + 1:
            for _ in bank.grow([each for each in self.vocabulary.primitives if each.kind != TRUTH]):
                pass
        return bank


def _output_of(problem: Problem) -> int | None:
    """None for a relation. Wrong labels may give a few of a function's inputs a second output."""
    language = problem.language
    # Without directions in the bias, only the modes of the recursive calls have outputs.
    modes = [language.head, *language.modes.get(language.target, ())]
    own = (each.positions(OUTPUT) for each in modes if each.marks.count(OUTPUT) == 1)
    outputs = language.outputs or language.head.positions(OUTPUT) or max(own, default=())
    if len(outputs) != 1 or len(language.head.marks) == 1:
        return None
    positives = problem.examples.args[: problem.positives]
    inputs = {*map(tuple, np.delete(positives, outputs, axis=1).tolist())}
    return outputs[0] if len(inputs) >= FITS * len({*map(tuple, positives.tolist())}) else None


def columns_of(rows: Sequence[Row]) -> Ids:
    return np.array([each.args for each in rows], np.intp).T


def evidence(rows: Sequence[Row]) -> Floats:
    """The bits that it is worth to get each row right: more if its answer is rare.

    The first rows are the smallest, and count more, since recursion builds on them.
    """
    answers = [(each.function, each.wanted if each.positive else None) for each in rows]
    counts, totals = Counter(answers), Counter([each.function for each in rows])
    bits = np.array([0.5 + math.log2(totals[each[0]] / counts[each]) for each in answers])
    bits *= 1 + SMALLEST_BONUS / np.arange(1, len(rows) + 1)
    return bits
