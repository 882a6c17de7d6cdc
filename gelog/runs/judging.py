"""What a model answers, as plain SWI-Prolog proves it, and how often that is right."""

import statistics
from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from gelog.coverage.arrays import Ids
from gelog.coverage.plain import CHUNK, define, doing, proof_limit
from gelog.fitness.confusion import Confusion
from gelog.prolog.session import Prolog
from gelog.runs.model import RuleSet
from gelog.task.examples import Examples

NO_RULE, IN_DOUBT = 0, -1


class Scores(Struct, omit_defaults=True):
    """With classes, the counts set the first class against the rest, and `classes` has them all."""

    tp: int
    fn: int
    tn: int
    fp: int
    accuracy: float
    completeness: float
    consistency: float
    in_doubt: int  # proofs that raised or were cut short; they prove nothing
    classes: dict[str, dict[str, int]] | None = None  # true class, then answer

    @property
    def balanced_accuracy(self) -> float:
        """The mean, over the classes that occur, of the share that is answered rightly."""
        tallies = [(self.tp, self.tp + self.fn), (self.tn, self.tn + self.fp)]
        if self.classes:
            tallies = [(row[name], sum(row.values())) for name, row in self.classes.items()]
        return statistics.fmean(right / total for right, total in tallies if total)

    @classmethod
    def of(cls, counts: Confusion, in_doubt: int = 0) -> "Scores":
        return cls(*counts, counts.accuracy, counts.completeness, counts.consistency, in_doubt)


def first_rules(prolog: Prolog, rules: RuleSet, examples: Examples, inferences: int) -> Ids:
    """For each example, the number of the first clause that proves it, NO_RULE or IN_DOUBT."""
    program, numbers = rules.program, list[int]()
    if not program.clauses:
        return np.full(len(examples), NO_RULE)
    module = define(prolog, rules.target, program, rules.tabled)
    for start in range(0, len(examples), CHUNK):
        goals = examples[start : start + CHUNK].goals()
        numbers += prolog.first_clauses(
            module, goals, proof_limit(program, inferences), doing(program)
        )
    return np.array(numbers, np.intp)


def chained(earlier: Ids, later: Ids, rules_before: int) -> Ids:
    """Rule numbers after one more rule set has judged the examples that no rule had taken."""
    numbers = earlier.copy()
    left = earlier <= NO_RULE
    numbers[left] = np.where(
        later > NO_RULE, later + rules_before, np.minimum(later, earlier[left])
    )
    return numbers


def confusion(labels: Ids, proved: Ids) -> Confusion:
    tn, fp, fn, tp = np.bincount(2 * labels + proved, minlength=4).tolist()
    return Confusion(tp, fn, tn, fp)


def binary_scores(judged: Iterable[tuple[Ids, Ids]]) -> Scores:
    """From the labels and the rule numbers of each target."""
    labels, numbers = map(np.concatenate, zip(*judged))
    return Scores.of(
        confusion(labels, np.minimum(numbers.clip(0), 1)), int((numbers == IN_DOUBT).sum())
    )


def class_scores(
    classes: tuple[str, ...], labels: Ids, answers: Ids, first: int, in_doubt: int
) -> Scores:
    scores = Scores.of(confusion((labels == first) * 1, (answers == first) * 1), in_doubt)
    table = np.bincount(labels * len(classes) + answers, minlength=len(classes) ** 2)
    rows = table.reshape(len(classes), -1).tolist()
    scores.classes = {name: dict(zip(classes, row)) for name, row in zip(classes, rows)}
    scores.accuracy = float((labels == answers).mean())
    return scores
