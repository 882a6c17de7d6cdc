"""Scores any theory on a task. It is loaded and proved as plain Prolog, whoever wrote it.

On many rows of a table, plain rules over its columns are judged as a run's own are: by SQL. So is
a run's best.pl that has not been edited, whatever its kind.
A theory may state its probabilities as a weighted model's best.pl does, in `TARGET_probability`.
"""

from pathlib import Path

import numpy as np

from gelog.bias.functions import outputs_of
from gelog.coverage.arrays import Ids
from gelog.errors import GelogError
from gelog.experiments.calibrating import with_probabilities
from gelog.experiments.theory import Theory
from gelog.files import read_text
from gelog.learning.confirming import REPROVED, contributions_of, proving_rules
from gelog.learning.stages import class_order
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.logic.terms import unquote
from gelog.model.estimates import Estimates, by_sum
from gelog.model.judging import IN_DOUBT, NO_RULE
from gelog.model.model import Model, RuleSet
from gelog.model.plain_rules import plain_rules
from gelog.model.scores import NO_ANSWER, Judged, Scores, scores_of
from gelog.model.summing import named_after
from gelog.prolog.process import Process
from gelog.runs.folder import Folder
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import ByTarget, Examples, Floats, no_examples
from gelog.task.sources import configured
from gelog.task.tables.schema import StoredReading
from gelog.task.weights import TRUTH_VALUES


def score(program: Path, settings: Settings, process: Process | None = None) -> dict[str, Scores]:
    """The scores on the `training` examples, and on those `held out` if there are any.

    A function is scored by its first answer, and as a relation too where that differs.
    """
    model = _model_beside(program)
    reading = StoredReading(model.schema, model.called()) if model and model.schema else None
    with Session(settings, process, reading or (model.pairs if model else None)) as session:
        if session.task.tables and not (model and _says_the_same(model, program)):
            session.task.tables.schema.copies = (
                True  # it may look at any row, with no regard to time
            )
        theory = Theory(program, session, configured(session.task, settings))
        train, test = theory.task.train, theory.task.test
        parts = {"training": train}
        if any(test.values()):
            parts["held out"] = {each: test.get(each, no_examples(each)) for each in train | test}
        proved = _Scoring(theory, own=_if_unedited(model, theory)).scores(parts)
        functions = _functions(theory)
        if not functions:
            return proved
        answered = _Scoring(theory, functions).scores(parts)
        for name, scores in proved.items():
            answered[name].function = len(functions) == len(train)
            if scores.counts != answered[name].counts and not theory.task.bias.function:
                answered[f"{name}, as a relation"] = scores
        return answered


def _functions(theory: Theory) -> dict[Predicate, tuple[int, ...]]:
    """The outputs of the targets that a run would expect to be functions."""
    bias, prolog, found = theory.task.bias, theory.session.prolog, {}
    for head in bias.heads if not theory.task.tables else ():
        examples = theory.task.train[head.predicate]
        called = {mode.predicate for mode in bias.body} - set(theory.targets)
        computes = any(prolog.definition(each).kind != "facts" for each in called)
        if bias.function or (computes and examples.positives == len(examples)):
            found[head.predicate] = outputs_of(head, bias, examples, computes)
    return {target: outputs for target, outputs in found.items() if outputs}


def _model_beside(program: Path) -> Model | None:
    """A run's best.pl speaks of the columns as that run read them."""
    if program.name != "best.pl" or not program.with_name("model.json").is_file():
        return None
    return Folder(program.parent).model()


def _if_unedited(model: Model | None, theory: Theory) -> Model | None:
    """The model, if the theory says just what it does, about many rows with the same classes."""
    task, tables = theory.task, theory.task.tables
    if not (model and model.schema and tables) or task.kb or len(tables.train.terms) <= REPROVED:
        return None
    same_target = all(
        getattr(model.schema, name) == getattr(tables.schema, name)
        for name in ("predicate", "classes", "positive", "amount")
    )
    return model if same_target and model.is_sql and _says_the_same(model, theory.path) else None


def _says_the_same(model: Model, program: Path) -> bool:
    written, given = (
        [line for line in text.split("\n") if not line.startswith("%")]
        for text in (model.text(), read_text(program))
    )
    return written == given


class _Scoring:
    def __init__(
        self,
        theory: Theory,
        functions: dict[Predicate, tuple[int, ...]] | None = None,
        own: Model | None = None,
    ) -> None:
        self.functions, self.own = functions or {}, own
        self.theory, self.task, self.targets = theory, theory.task, theory.targets
        self.classes = list(self.task.classes)

    def scores(self, parts: dict[str, ByTarget]) -> dict[str, Scores]:
        """The first part is the training examples."""
        task = self.task
        judged = [[self._judged(each) for each in part.values()] for part in parts.values()]
        training = judged[0][0].estimates
        two_sided = task.classes or any(each.positives < len(each) for each in task.train.values())
        if training.amounts is None and training.distributions is None and two_sided:
            known = len(task.tables.schema.classes) if task.tables else len(TRUTH_VALUES)
            judged = with_probabilities(judged, known, len(self.classes or TRUTH_VALUES))
        first = class_order(task)[0] if task.classes else 1
        return {
            name: scores_of(own, tuple(self.classes), first) for name, own in zip(parts, judged)
        }

    def _judged(self, examples: Examples) -> Judged:
        if not self.task.tables:
            return Judged(examples, self._truths(examples))
        positive = self.task.tables.schema.positive
        if self.own and self.own.link:
            self.theory.ask_for_columns(examples, every_row=False)
            points = contributions_of(self.theory.session, self.own, examples, check=True)
            estimates = by_sum(self.own, examples.predicate, points, self.classes)
        elif examples.amounts is not None:
            estimates = self._amounts(examples)
        elif rules := self._plain(2):
            estimates = self._plain_classes(rules, examples)
        elif positive and (rules := self._plain(1)):
            numbers = self._first_rules(rules, examples)
            estimates = Estimates(numbers, np.where(numbers > NO_RULE, 0, 1))
        elif self.theory.defines(self.targets[1], examples):
            estimates = self._classes(examples)
        elif positive:
            numbers = self.theory.proving_clauses(examples)
            estimates = Estimates(numbers, np.where(numbers > NO_RULE, 0, 1))
        else:
            raise GelogError(
                f"{self.theory.path} does not define {self.targets[1]}, whose second argument is the "
                f"class. To score {self.targets[0]}, name the class that it stands for with --positive."
            )
        return Judged(examples, estimates)

    def _plain(self, arity: int) -> list[tuple[Clause, str]] | None:
        tables = self.task.tables
        if self.own:
            default = Clause(Literal(self.targets[0], (0,))), str(self.own.default)
            return [*((rule.clause, str(rule.owner.label)) for rule in self.own.rules()), default]
        if not tables or tables.schema.kb_compares or len(tables.train.terms) <= REPROVED:
            return None
        return plain_rules(self.theory.terms or (), tables.schema, arity)

    def _first_rules(self, rules: list[tuple[Clause, str]], examples: Examples) -> Ids:
        self.theory.ask_for_columns(examples, every_row=False)
        program = Program(tuple(clause for clause, _ in rules))
        return proving_rules(self.theory.session, RuleSet(self.targets[0], program, []), examples)

    def _plain_classes(self, rules: list[tuple[Clause, str]], examples: Examples) -> Estimates:
        """As `_classes`."""
        numbers = self._first_rules(rules, examples)
        names, places = [NO_ANSWER, *(name for _, name in rules)], np.zeros(len(rules) + 1, np.intp)
        used, firsts = np.unique(numbers, return_index=True)
        for number in used[np.argsort(firsts)]:
            places[number] = self._place(names[number])
        return Estimates(numbers, places[numbers])

    def _truths(self, examples: Examples) -> Estimates:
        if outputs := self.functions.get(examples.predicate):
            numbers = self.theory.answering_clauses(examples, outputs)
            return Estimates(numbers, numbers.clip(0, 1))
        numbers, target = self.theory.proving_clauses(examples), examples.predicate
        stated, shares = named_after(target, "probability", target.arity + 1), None
        if self.theory.defines(stated, examples):
            true = self.theory.numbers(stated, examples)
            numbers[np.isnan(true)] = IN_DOUBT
            shares = np.nan_to_num(np.column_stack([1 - true, true]), nan=0.5)
        return Estimates(numbers, numbers.clip(0, 1), distributions=shares)

    def _amounts(self, examples: Examples) -> Estimates:
        """A row for which the theory gives no number is in doubt, and gets the training mean."""
        if not self.theory.defines(self.targets[1], examples):
            raise GelogError(
                f"{self.theory.path} does not define {self.targets[1]}, whose second argument is the "
                "amount."
            )
        amounts = self.theory.numbers(self.targets[1], examples)
        known = self.task.train[self.targets[0]]
        assert known.amounts is not None
        doubtful = np.isnan(amounts)
        amounts[doubtful] = known.amounts.mean()
        return Estimates(np.where(doubtful, IN_DOUBT, NO_RULE), amounts=amounts)

    def _classes(self, examples: Examples) -> Estimates:
        """Each row's first answer, by its place in `classes`, which grows to hold them all."""
        name = examples.predicate.name
        found = list(
            self.theory.answers(Predicate(name, 2, f"once({name}({{0}}, {{1}}))"), examples)
        )
        labels = np.array([self._place(unquote(own[0]) if own else NO_ANSWER) for own in found])
        numbers = np.array([IN_DOUBT if own is None else NO_RULE for own in found])
        stated = named_after(examples.predicate, "probability", 3)
        if self.theory.defines(stated, examples):
            return Estimates(numbers, labels, distributions=self._shares(stated, examples))
        answered = np.array(list(map(bool, found)))
        goals = [f"{name}({key}, _)" for key in examples.args[answered, 0].tolist()]
        numbers[answered] = self.theory.clause_numbers(goals, examples)
        return Estimates(numbers, labels)

    def _shares(self, stated: Predicate, examples: Examples) -> Floats:
        """The probabilities that the theory states. With `--positive`, some classes are one."""
        goal = f"{stated.name}({{0}}, {{1}}, Given), {{2}} is float(Given)"
        cells = [
            (row, self._place(unquote(name)), float(share))
            for row, own in enumerate(
                self.theory.answers(Predicate(stated.name, 3, goal), examples)
            )
            for name, share in zip((own or [])[::2], (own or [])[1::2])
        ]
        shares = np.zeros((len(examples), len(self.classes)))
        for row, place, share in cells:
            shares[row, place] += share
        return shares

    def _place(self, answer: str) -> int:
        """With `--positive`, every other class is one of the rest."""
        positive = self.task.tables.schema.positive if self.task.tables else ()
        if positive and answer != NO_ANSWER:
            return 0 if answer in (*positive, self.classes[0]) else 1
        if answer not in self.classes:
            self.classes.append(answer)
        return self.classes.index(answer)
