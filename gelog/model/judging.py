"""What a model answers, as plain SWI-Prolog proves it, and how often that is right."""

import statistics
from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from gelog.bias.survey import unrepeatable
from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.plain import CHUNK, define, doing, proof_limit
from gelog.fitness.confusion import Confusion
from gelog.model.model import RuleSet
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples

NO_RULE, IN_DOUBT = 0, -1
NO_ANSWER = "(no answer)"


class Scores(Struct, omit_defaults=True):
    """With classes, the counts set the first class against the rest, and `classes` has them all."""

    tp: int
    fn: int
    tn: int
    fp: int
    accuracy: float
    completeness: float
    consistency: float
    in_doubt: int  # proofs that raised or were cut short; each counts as a wrong answer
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
    program, numbers = rules.program, np.full(len(examples), NO_RULE)
    if not program.clauses:
        return numbers
    volatile = volatile_calls(prolog, rules)
    module = define(prolog, rules.target, program, rules.tabled)

    def prove(goals: list[str]) -> Ids:
        limit = proof_limit(program, inferences)
        return np.array(prolog.first_clauses(module, goals, limit, doing(program)), np.intp)

    for start in range(0, len(examples), CHUNK):
        goals = examples[start : start + CHUNK].goals()
        found = numbers[start : start + CHUNK] = prove(goals)
        if volatile:
            again = prove(goals[::-1])[::-1]
            if ((found != again) & (np.minimum(found, again) != IN_DOUBT)).any():
                raise unrepeatable(volatile)
    return numbers


def volatile_calls(prolog: Prolog, rules: RuleSet) -> str:
    """The names of the called predicates whose answers could change, if there are any."""
    called = {each.predicate for clause in rules.program.clauses for each in clause.body}
    return " or ".join(sorted(str(p) for p in called - {rules.target} if prolog.volatile(p)))


def chained(earlier: Ids, later: Ids, rules_before: int) -> Ids:
    """Rule numbers after one more rule set has judged the examples that no rule had taken.

    Prolog never gets past a rule that raises or loops, so a doubt stays.
    """
    numbers = earlier.copy()
    numbers[earlier <= NO_RULE] = np.where(later > NO_RULE, later + rules_before, later)
    numbers[earlier == IN_DOUBT] = IN_DOUBT
    return numbers


def confusion(labels: Ids, proved: Ids, doubtful: Flags) -> Confusion:
    answers = np.where(doubtful, 1 - labels, proved)
    tn, fp, fn, tp = np.bincount(2 * labels + answers, minlength=4).tolist()
    return Confusion(tp, fn, tn, fp)


def binary_scores(judged: Iterable[tuple[Ids, Ids]]) -> Scores:
    """From the labels and the rule numbers of each target."""
    labels, numbers = map(np.concatenate, zip(*judged))
    doubtful = numbers == IN_DOUBT
    return Scores.of(confusion(labels, numbers.clip(0, 1), doubtful), int(doubtful.sum()))


def class_scores(classes: tuple[str, ...], labels: Ids, answers: Ids, first: int) -> Scores:
    """An answer is a class's number, or IN_DOUBT."""
    doubtful = answers == IN_DOUBT
    counts = confusion((labels == first) * 1, (answers == first) * 1, doubtful)
    scores = Scores.of(counts, int(doubtful.sum()))
    if scores.in_doubt:
        classes = tuple(dict.fromkeys([*classes, NO_ANSWER]))
        answers = np.where(doubtful, classes.index(NO_ANSWER), answers)
    table = np.bincount(labels * len(classes) + answers, minlength=len(classes) ** 2)
    rows = table.reshape(len(classes), -1).tolist()
    scores.classes = {name: dict(zip(classes, row)) for name, row in zip(classes, rows)}
    scores.accuracy = float((labels == answers).mean())
    return scores
