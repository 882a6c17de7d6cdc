"""Scores any theory on a task. It is loaded and proved as plain Prolog, whoever wrote it.

On many rows of a table, plain rules over its columns are judged as a run's own are: by SQL.
A theory may state its probabilities as a weighted model's best.pl does, in `TARGET_probability`.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.plain import CHUNK, NEVER, WHOLE_PROOF
from gelog.errors import GelogError, suggestion
from gelog.experiments.calibrating import with_probabilities
from gelog.learning.confirming import REPROVED, proving_rules
from gelog.learning.stages import class_order
from gelog.logic.programs import Clause, Predicate, Program
from gelog.logic.terms import Term, as_compound, unquote
from gelog.model.estimates import Estimates
from gelog.model.judging import IN_DOUBT, NO_RULE
from gelog.model.model import RuleSet
from gelog.model.plain_rules import plain_rules
from gelog.model.scores import NO_ANSWER, Judged, Scores, scores_of
from gelog.model.summing import named_after
from gelog.prolog.process import Process
from gelog.prolog.session import FAILED, PROVED, Prolog
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import ByTarget, Examples, Floats, no_examples
from gelog.task.sources import configured
from gelog.task.tables.rows import Rows
from gelog.task.task import Task
from gelog.task.weights import TRUTH_VALUES

INERT = ("encoding", "table", "dynamic", "discontiguous")  # directives that run nothing


def score(program: Path, settings: Settings, process: Process | None = None) -> dict[str, Scores]:
    """The scores on the `training` examples, and on those `held out` if there are any."""
    with Session(settings, process) as session:
        theory = _Theory(program, session, configured(session.task, settings))
        train, test = theory.task.train, theory.task.test
        parts = {"training": train}
        if any(test.values()):
            parts["held out"] = {each: test.get(each, no_examples(each)) for each in train | test}
        return theory.scores(parts)


class _Theory:
    def __init__(self, path: Path, session: Session, task: Task) -> None:
        self.path, self.session, self.task = path, session, task
        self.limit = session.oracle.limit * WHOLE_PROOF
        self.targets = [head.predicate for head in task.bias.heads]
        self.classes = list(task.classes)
        if task.tables:  # the class or the amount is one more argument
            self.targets.append(Predicate(self.targets[0].name, 2))
        self._holders: list[Prolog] = []
        self._asked: list[Rows] = []
        self.columns = set(task.tables.schema.predicates() if task.tables else ())
        self.terms: list[Term] | None = None  # of a theory of tables, if it reads without loading
        if task.tables:
            with contextlib.suppress(GelogError):
                self.terms = [term for term, _ in session.prolog.read_terms(path)]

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
        if examples.amounts is not None:
            estimates = self._amounts(examples)
        elif rules := self._plain(2):
            estimates = self._plain_classes(rules, examples)
        elif positive and (rules := self._plain(1)):
            numbers = self._first_rules(rules, examples)
            estimates = Estimates(numbers, np.where(numbers > NO_RULE, 0, 1))
        elif self._defines(self.targets[1], examples):
            estimates = self._classes(examples)
        elif positive:
            numbers = self._proving_clauses(examples)
            estimates = Estimates(numbers, np.where(numbers > NO_RULE, 0, 1))
        else:
            raise GelogError(
                f"{self.path} does not define {self.targets[1]}, whose second argument is the class. "
                f"To score {self.targets[0]}, name the class that it stands for with --positive."
            )
        return Judged(examples, estimates)

    def _defines(self, predicate: Predicate, examples: Examples) -> bool:
        return self._prolog(examples).definition(predicate).kind != "undefined"

    def _plain(self, arity: int) -> list[tuple[Clause, str]] | None:
        tables = self.task.tables
        if not tables or tables.schema.kb_compares or len(tables.train.terms) <= REPROVED:
            return None
        return plain_rules(self.terms or (), tables.schema, arity)

    def _first_rules(self, rules: list[tuple[Clause, str]], examples: Examples) -> Ids:
        self._ask(examples, every_row=False)
        program = Program(tuple(clause for clause, _ in rules))
        return proving_rules(self.session, RuleSet(self.targets[0], program, []), examples)

    def _plain_classes(self, rules: list[tuple[Clause, str]], examples: Examples) -> Estimates:
        """As `_classes`."""
        numbers = self._first_rules(rules, examples)
        names, places = [NO_ANSWER, *(name for _, name in rules)], np.zeros(len(rules) + 1, np.intp)
        used, firsts = np.unique(numbers, return_index=True)
        for number in used[np.argsort(firsts)]:
            places[number] = self._place(names[number])
        return Estimates(numbers, places[numbers])

    def _truths(self, examples: Examples) -> Estimates:
        numbers, target = self._proving_clauses(examples), examples.predicate
        stated, shares = named_after(target, "probability", target.arity + 1), None
        if self._defines(stated, examples):
            true = self._numbers(stated, examples)
            numbers[np.isnan(true)] = IN_DOUBT
            shares = np.nan_to_num(np.column_stack([1 - true, true]), nan=0.5)
        return Estimates(numbers, numbers.clip(0, 1), distributions=shares)

    def _proving_clauses(self, examples: Examples) -> Ids:
        prolog, outcomes = self._prolog(examples), b""
        if not self._defines(examples.predicate, examples):
            return np.full(len(examples), NO_RULE)
        for start in range(0, len(examples), CHUNK):
            goals = prolog.keep(examples[start : start + CHUNK].goals())
            outcomes += prolog.prove("user", goals, None, self.limit, NEVER, f"proving {self.path}")
            prolog.forget(goals)
        codes = np.frombuffer(outcomes, np.uint8)
        numbers, proved = np.where(codes == FAILED, NO_RULE, IN_DOUBT), codes == PROVED
        numbers[proved] = self._clause_numbers(prolog, examples[proved].goals())
        return numbers

    def _clause_numbers(self, prolog: Prolog, goals: list[str]) -> Ids:
        """Which clause proves each of these goals, all of which are known to hold."""
        numbers = []
        for start in range(0, len(goals), CHUNK):
            chunk, doing = goals[start : start + CHUNK], f"proving {self.path}"
            numbers += prolog.first_clauses("user", chunk, self.limit, doing)
        return np.array(numbers, np.intp).clip(1)

    def _amounts(self, examples: Examples) -> Estimates:
        """A row for which the theory gives no number is in doubt, and gets the training mean."""
        if not self._defines(self.targets[1], examples):
            raise GelogError(
                f"{self.path} does not define {self.targets[1]}, whose second argument is the amount."
            )
        amounts, known = self._numbers(self.targets[1], examples), self.task.train[self.targets[0]]
        assert known.amounts is not None
        doubtful = np.isnan(amounts)
        amounts[doubtful] = known.amounts.mean()
        return Estimates(np.where(doubtful, IN_DOUBT, NO_RULE), amounts=amounts)

    def _numbers(self, predicate: Predicate, examples: Examples) -> Floats:
        """The last argument of each example's first answer, or NaN if that is no number."""
        *args, last = (f"{{{position}}}" for position in range(predicate.arity))
        goal = f"once({predicate.name}({', '.join([*args, 'Given'])})), {last} is float(Given)"
        found = self._answers(Predicate(predicate.name, predicate.arity, goal), examples)
        return np.array([own[0] if own else "nan" for own in found], float)

    def _classes(self, examples: Examples) -> Estimates:
        """Each row's first answer, by its place in `classes`, which grows to hold them all."""
        name = examples.predicate.name
        found = list(self._answers(Predicate(name, 2, f"once({name}({{0}}, {{1}}))"), examples))
        labels = np.array([self._place(unquote(own[0]) if own else NO_ANSWER) for own in found])
        numbers = np.array([IN_DOUBT if own is None else NO_RULE for own in found])
        stated = named_after(examples.predicate, "probability", 3)
        if self._defines(stated, examples):
            return Estimates(numbers, labels, distributions=self._shares(stated, examples))
        answered = np.array(list(map(bool, found)))
        goals = [f"{name}({key}, _)" for key in examples.args[answered, 0].tolist()]
        numbers[answered] = self._clause_numbers(self._prolog(examples), goals)
        return Estimates(numbers, labels)

    def _shares(self, stated: Predicate, examples: Examples) -> Floats:
        """The probabilities that the theory states. With `--positive`, some classes are one."""
        goal = f"{stated.name}({{0}}, {{1}}, Given), {{2}} is float(Given)"
        cells = [
            (row, self._place(unquote(name)), float(share))
            for row, own in enumerate(self._answers(Predicate(stated.name, 3, goal), examples))
            for name, share in zip((own or [])[::2], (own or [])[1::2])
        ]
        shares = np.zeros((len(examples), len(self.classes)))
        for row, place, share in cells:
            shares[row, place] += share
        return shares

    def _answers(self, query: Predicate, examples: Examples) -> Iterator[list[str] | None]:
        """For each example, the values of all answers, or None if the proof is in doubt."""
        prolog, inputs = self._prolog(examples), range(examples.predicate.arity)
        for start in range(0, len(examples), CHUNK):
            keys = list(map(",".join, examples.args[start : start + CHUNK].tolist()))
            values, counts, _ = prolog.answers(query, inputs, keys, self.limit, NEVER)
            left, width = iter(values), query.arity - len(inputs)
            for count in counts:
                yield None if count < 0 else list(itertools.islice(left, count * width))

    def _place(self, answer: str) -> int:
        """With `--positive`, every other class is one of the rest."""
        positive = self.task.tables.schema.positive if self.task.tables else ()
        if positive and answer != NO_ANSWER:
            return 0 if answer in (*positive, self.classes[0]) else 1
        if answer not in self.classes:
            self.classes.append(answer)
        return self.classes.index(answer)

    def _prolog(self, examples: Examples) -> Prolog:
        """The Prolog with the examples' facts, in which the theory replaces the kb's own targets."""
        rows = self._ask(examples, every_row=True)
        prolog = self.session.admit(examples)
        if prolog not in self._holders:
            self._holders.append(prolog)
            defined = prolog.user_predicates()
            prolog.load_theory(self.path, self.task.dialect, self.targets)
            if rows and any(map(prolog.volatile, self.targets)):  # it may call a name that it makes
                rows.ask_for(self.columns - self._named_columns(), every_row=True)
                self.session.admit(examples)
            self._check(prolog, set(defined))
        return prolog

    def _ask(self, examples: Examples, every_row: bool) -> Rows | None:
        """Before their first facts are loaded, tell the examples' rows which columns are needed."""
        rows = self.task.tables.rows_of(examples) if self.task.tables else None
        if rows and rows not in self._asked:
            self._asked.append(rows)
            rows.ask_for(self._named_columns(), every_row)
        return rows

    def _named_columns(self) -> set[Predicate]:
        """Those that the theory names; all, if there is other code that might call them."""
        parts = list(map(as_compound, self.terms or ()))
        directives = [p.args[0] for p in parts if p.name in (":-", "?-") and len(p.args) == 1]
        runs = any(as_compound(each).name not in INERT for each in directives)
        if self.terms is None or self.task.kb or runs:
            return self.columns
        names = set(map(unquote, _names(parts)))
        return {each for each in self.columns if unquote(each.name) in names}

    def _check(self, prolog: Prolog, background: set[str]) -> None:
        definitions = [prolog.definition(target) for target in self.targets]
        known = prolog.user_predicates()
        for name in (name for each in definitions for name in each.missing):
            # What only the kb lacks is the kb's own affair.
            if name.rpartition("/")[0] in _names(term for term, _ in prolog.read_terms(self.path)):
                hint = suggestion(name, [*known, *map(str, self.columns)])
                hint = hint or " Define it, or add its file with --bk."
                raise GelogError(f"{self.path} calls {name}, which is not defined.{hint}")
        new = sorted(set(known) - background - set(map(str, self.columns)))
        if new and all(each.kind == "undefined" for each in definitions):
            raise GelogError(
                f"{self.path} defines {', '.join(new[:5])}, but the task's target is "
                f"{self.targets[-1]}. Rename it."
            )


def _names(terms: Iterable[Term]) -> set[str]:
    parts = list(map(as_compound, terms))
    for part in parts:
        parts += map(as_compound, part.args)
    return {part.name for part in parts}
