"""The order in which classes get their rules."""

import contextlib
import itertools
from collections.abc import Sequence

import numpy as np

from gelog.clock import Stopped
from gelog.fitness.problem import Problem
from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.learning.probing import probed
from gelog.learning.sampling import Windows
from gelog.learning.stages import class_order
from gelog.logic.programs import Clause, Program
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.task import Task

SAMPLE = 2500
PREFIXES = 3  # more than one only with related rows
RULES = 3
ROWS_FOR_A_PROBE = 120  # so that ordering stays a small part of the run
EASY = 0.1  # errors for each of the class's rows
MOST_TIME = 0.25  # of what is left of a time limit, so that the rules get most of it


def easy_first(
    session: Session, task: Task, settings: Settings, exact: Sequence[Clause] = ()
) -> tuple[int, ...]:
    """Classes that a few rules tell apart go first, so that later rules need not exclude them.

    With those gone, others become easy. Any that are left follow from rarest to commonest.
    `exact` has the rules of a sketch that found the labels free of noise.
    """
    left, first = class_order(task), list[int]()
    if (task.tables and task.tables.schema.positive) or (
        len(left) == 2 and 0 < len(exact) <= RULES
    ):
        return tuple(left)
    head = task.bias.heads[0]
    examples = task.train[head.predicate]
    window = Windows(examples, settings).window(())  # the first search often has this language too
    language, _ = session.language(task.bias, head, window.against_rest(left[0]))
    sample = window[window.sample(SAMPLE, settings.seed)]
    probes = len(examples) // ROWS_FOR_A_PROBE + 2 * len(left)
    clock = session.prolog.process.clock
    with contextlib.suppress(Stopped), clock.within(clock.left() * MOST_TIME):
        while 1 < len(left) <= probes:
            sample, bits, rates = sample[np.isin(sample.labels, left)], {}, {}
            probes -= len(left)
            for label in left:
                own = sample.against_rest(label)
                if rarer := min(own.positives, len(own) - own.positives):
                    problem = session.problem(language, own, (1, 1), settings)
                    program, errors = few_rules(problem)
                    bits[label] = problem.bits(program)
                    rates[label] = errors / rarer
                    if len(left) == 2 and label == left[0] and rates[label] <= EASY:
                        return (*first, *left)  # a probe is too rough to overrule the usual choice
            easy = sorted((label for label in rates if rates[label] <= EASY), key=bits.__getitem__)
            rates.pop(left[-1], None)  # unless it is easy, the commonest class is the best default
            first += easy[: len(left) - 1] or sorted(rates, key=rates.__getitem__)[:1]
            left = [label for label in left if label not in first]
    clock.check()
    return (*first, *left)


def few_rules(problem: Problem) -> tuple[Program, int]:
    """The program that a short search finds, and its errors."""
    guide, program, errors = Guide(problem, Archive()), Program(), problem.positives
    for refinements in itertools.islice(iter(guide.next_prefix, None), PREFIXES):
        program, errors = probed(guide, program, refinements, RULES)
    return program, errors
