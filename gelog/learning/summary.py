"""How a run ended and how well its model does: `summary.json`."""

import numpy as np
from msgspec import Struct

from gelog.fitness.confusion import Confusion
from gelog.guidance.finders import finder_of
from gelog.learning.checkpoint import Learned, Tradeoff
from gelog.learning.evaluation import Evaluation
from gelog.learning.learning import Learning
from gelog.learning.stages import without_negatives
from gelog.logic.programs import Predicate
from gelog.model.judging import NO_RULE
from gelog.model.metrics import Curves
from gelog.model.model import FORMAT
from gelog.model.scores import NO_ANSWER, Judged, Scores
from gelog.model.wording import condition_count
from gelog.task.examples import ByTarget

MAX_MISTAKES = 200  # for each of training and test
WORST_AMOUNTS = 20


class Mistake(Struct, frozen=True):
    """An example that the model answers wrongly, for the report to list."""

    example: str
    part: str  # train or test
    expected: str
    answer: str
    rule: int


class Presumed(Struct, frozen=True):
    """The random atoms that stood in for the negatives of targets that have none."""

    negatives: int
    covered: int


class Summary(Struct):
    """All that a run reports besides its model."""

    stop_reason: str
    generations: int  # after generation 0
    evaluations: int
    work: int
    work_to_best: int = 0
    seconds: float = 0.0
    train: Scores | None = None
    test: Scores | None = None
    confirmed: bool = False  # plain SWI-Prolog has proved these scores
    generalises: bool = False
    clauses: int = 0
    literals: int = 0
    conditions: int = (
        0  # tests in the model; a link, a linear term or a test on an aggregate is one
    )
    covers: list[tuple[int, int]] = []  # each rule's training examples: of its class, and others
    found_by: list[str] = []  # each rule's operator; empty for one that the search began with
    work_by_operator: dict[str, int] = {}
    tradeoffs: dict[str, list[Tradeoff]] = {}
    notes: list[str] = []
    mistakes: list[Mistake] = []
    curves: dict[str, Curves] = {}  # of `train` and `test`
    tables: str = ""  # their types, keys and links
    presumed: Presumed | None = None
    format: int = FORMAT


def unconfirmed_summary(learning: Learning) -> Summary:
    """From the search's own figures."""
    progress = learning.progress
    learned, model = progress.learned, learning.model
    counted = len(learned) == len(learning.stages) == 1 and not model.is_amount
    schema = learning.task.tables.schema if learning.task.tables else None
    presumed = without_negatives(learning.task)
    guessed = [each.counts for each in learned if each.rules.target in presumed]
    reasons = [each.stop_reason for each in learned]
    order = ("interrupted", "time_limit", "work", "generations", "no_progress", "exact")
    train = Scores.of(_real_counts(learned[0], presumed)) if counted else None
    if train:
        train.function = model.is_function
    return Summary(
        learning.stopped or min(reasons, key=order.index, default="time_limit"),
        max(progress.generations - 1, 0),
        progress.evaluations,
        progress.work,
        max((each.work_to_best for each in learned), default=0),
        train=train,
        presumed=Presumed(sum(c.tn + c.fp for c in guessed), sum(c.fp for c in guessed))
        if any(c.tn + c.fp for c in guessed)
        else None,
        tables=learning.task.schema_text(),
        generalises=any(each.generalises and each.rules.program.clauses for each in learned),
        clauses=sum(len(each.program.clauses) for each in model.rule_sets),
        literals=sum(each.program.literals for each in model.rule_sets),
        conditions=condition_count(model, schema),
        found_by=[
            finder_of(clause, each.found)
            for each in learned
            for clause in each.rules.program.clauses
        ],
        work_by_operator=dict(progress.spent),
        tradeoffs={each.rules.label or str(each.rules.target): each.tradeoffs for each in learned},
    )


def contradicts_the_verdict(summary: Summary) -> bool:
    """Whether the scores show that the model does not hold, whatever the search met.

    That is so of a program that misses most of its examples where all are positives or outputs,
    and of one that ranks held-out examples no better than a coin.
    """
    for scores in filter(None, (summary.train, summary.test)):
        if (scores.function or scores.positives_only) and scores.completeness < 0.5:
            return True
    return summary.test is not None and summary.test.auc is not None and summary.test.auc <= 0.5


def _real_counts(learned: Learned, presumed: set[Predicate]) -> Confusion:
    counts = learned.counts
    return Confusion(counts.tp, counts.fn) if learned.rules.target in presumed else counts


def score_training(summary: Summary, evaluation: Evaluation) -> None:
    """Replace the search's figures with those that plain SWI-Prolog proves."""
    summary.train = _record(summary, evaluation, evaluation.training(), "train")
    summary.covers, summary.confirmed = evaluation.covers, True


def score_held_out(summary: Summary, evaluation: Evaluation, test: ByTarget) -> None:
    if judged := evaluation.judged(test):
        summary.test = _record(summary, evaluation, judged, "test")


def _record(summary: Summary, evaluation: Evaluation, judged: list[Judged], part: str) -> Scores:
    """The scores, after the part's mistakes and curves have gone into the summary."""
    mistakes = [m for each in judged for m in _mistakes(each, evaluation, part)]
    summary.mistakes += mistakes[:MAX_MISTAKES]
    if curves := evaluation.curves(judged):
        summary.curves[part] = curves
    return evaluation.scores(judged)


def _mistakes(judged: Judged, evaluation: Evaluation, part: str) -> list[Mistake]:
    """The first examples with a wrong class, or those whose amounts are furthest out."""
    (examples, estimates), classes = judged, evaluation.classes
    if estimates.amounts is not None and examples.amounts is not None:
        errors = np.abs(estimates.amounts - examples.amounts)
        worst = np.argpartition(-errors, min(WORST_AMOUNTS, len(errors)) - 1)[:WORST_AMOUNTS]
        wrong = worst[np.argsort(-errors[worst], kind="stable")]
        expected = [f"{each:.12g}" for each in examples.amounts[wrong]]
        answers = [f"{each:.6g}" for each in estimates.amounts[wrong]]
    else:
        assert estimates.labels is not None
        labels = np.where(estimates.doubtful, len(classes), estimates.labels)
        wrong, names = (
            np.flatnonzero(labels != examples.labels)[:MAX_MISTAKES],
            (*classes, NO_ANSWER),
        )
        expected = [names[label] for label in examples.labels[wrong]]
        answers = [names[label] for label in labels[wrong]]
    rules = estimates.rules[wrong].clip(NO_RULE).tolist()
    if outputs := evaluation.outputs(examples[wrong]):
        expected, answers, rules = map(list, zip(*outputs))
    found = zip(examples[wrong].goals(), expected, answers, rules)
    return [Mistake(goal, part, true, answer, rule) for goal, true, answer, rule in found]
