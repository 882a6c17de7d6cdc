"""Scores any theory on a task. It is loaded and proved as plain Prolog, whoever wrote it.

On many rows of a table, plain rules over its columns are judged as a run's own are: by SQL.
"""

import contextlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.plain import CHUNK, NEVER, WHOLE_PROOF
from gelog.errors import GelogError, suggestion
from gelog.learning.confirming import REPROVED, proving_rules
from gelog.learning.stages import class_order
from gelog.logic.programs import Clause, Predicate, Program
from gelog.logic.terms import Term, as_compound, unquote
from gelog.model.judging import IN_DOUBT, NO_ANSWER, NO_RULE, Scores, binary_scores, class_scores
from gelog.model.model import RuleSet
from gelog.model.plain_rules import plain_rules
from gelog.prolog.process import Process
from gelog.prolog.session import FAILED, PROVED, Prolog
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import ByTarget, Examples
from gelog.task.sources import configured
from gelog.task.tables.rows import Rows
from gelog.task.task import Task

INERT = ("encoding", "table", "dynamic", "discontiguous")  # directives that run nothing


def score(program: Path, settings: Settings, process: Process | None = None) -> dict[str, Scores]:
    """The scores on the `training` examples, and on those `held out` if there are any."""
    with Session(settings, process) as session:
        theory = _Theory(program, session, configured(session.task, settings))
        parts = {"training": theory.task.train, "held out": theory.task.test}
        return {name: theory.scores(part) for name, part in parts.items() if any(part.values())}


class _Theory:
    def __init__(self, path: Path, session: Session, task: Task) -> None:
        self.path, self.session, self.task = path, session, task
        self.limit = session.oracle.limit * WHOLE_PROOF
        self.targets = [head.predicate for head in task.bias.heads]
        if task.classes:  # the class is one more argument
            self.targets.append(Predicate(self.targets[0].name, 2))
        self._holders: list[Prolog] = []
        self._asked: list[Rows] = []
        self.columns = set(task.tables.schema.predicates() if task.tables else ())
        self.terms: list[Term] | None = None  # of a theory of tables, if it reads without loading
        if task.tables:
            with contextlib.suppress(GelogError):
                self.terms = [term for term, _ in session.prolog.read_terms(path)]

    def scores(self, part: ByTarget) -> Scores:
        if not self.task.classes:
            return binary_scores((each.labels, self._proved(each)) for each in part.values())
        (examples,), classes = part.values(), list(self.task.classes)
        positive = self.task.tables and self.task.tables.schema.positive
        if rules := self._plain(2):
            answers = self._plain_classes(rules, examples, classes)
        elif positive and (rules := self._plain(1)):
            answers = (self._first_rules(rules, examples) == NO_RULE).astype(np.intp)
        elif self._prolog(examples).definition(self.targets[1]).kind != "undefined":
            answers = self._classes(examples, classes)
        elif positive:
            proved = self._proved(examples)
            answers = np.where(proved == IN_DOUBT, IN_DOUBT, 1 - proved)
        else:
            raise GelogError(
                f"{self.path} does not define {self.targets[1]}, whose second argument is the class. "
                f"To score {self.targets[0]}, name the class that it stands for with --positive."
            )
        return class_scores(tuple(classes), examples.labels, answers, class_order(self.task)[0])

    def _plain(self, arity: int) -> list[tuple[Clause, str]] | None:
        tables = self.task.tables
        if not tables or tables.schema.kb_compares or len(tables.train.terms) <= REPROVED:
            return None
        return plain_rules(self.terms or (), tables.schema, arity)

    def _first_rules(self, rules: list[tuple[Clause, str]], examples: Examples) -> Ids:
        self._ask(examples, every_row=False)
        program = Program(tuple(clause for clause, _ in rules))
        return proving_rules(self.session, RuleSet(self.targets[0], program, []), examples)

    def _plain_classes(
        self, rules: list[tuple[Clause, str]], examples: Examples, classes: list[str]
    ) -> Ids:
        """As `_classes`."""
        numbers = self._first_rules(rules, examples)
        names, places = [NO_ANSWER, *(name for _, name in rules)], np.zeros(len(rules) + 1, np.intp)
        used, firsts = np.unique(numbers, return_index=True)
        for number in used[np.argsort(firsts)]:
            places[number] = self._place(names[number], classes)
        return places[numbers]

    def _proved(self, examples: Examples) -> Ids:
        prolog, outcomes = self._prolog(examples), b""
        if prolog.definition(examples.predicate).kind == "undefined":
            return np.full(len(examples), NO_RULE)
        for start in range(0, len(examples), CHUNK):
            goals = prolog.keep(examples[start : start + CHUNK].goals())
            outcomes += prolog.prove("user", goals, None, self.limit, NEVER, f"proving {self.path}")
            prolog.forget(goals)
        codes = np.frombuffer(outcomes, np.uint8)
        return np.select([codes == PROVED, codes == FAILED], [1, NO_RULE], IN_DOUBT)

    def _classes(self, examples: Examples, classes: list[str]) -> Ids:
        """Each row's first answer, by its place in `classes`, which grows to hold them all."""
        prolog, name, found = self._prolog(examples), examples.predicate.name, []
        first = Predicate(name, 2, f"once({name}({{0}}, {{1}}))")
        for start in range(0, len(examples), CHUNK):
            keys = examples.args[start : start + CHUNK, 0].tolist()
            values, counts, _ = prolog.answers(first, [0], keys, self.limit, NEVER)
            texts = map(unquote, values)
            for count in counts:
                place = self._place(next(texts) if count > 0 else NO_ANSWER, classes)
                found.append(IN_DOUBT if count < 0 else place)
        return np.array(found, np.intp)

    def _place(self, answer: str, classes: list[str]) -> int:
        """With `--positive`, every other class is one of the rest."""
        positive = self.task.tables.schema.positive if self.task.tables else ()
        if positive and answer != NO_ANSWER:
            return int(answer not in (*positive, classes[0]))
        classes += [answer] * (answer not in classes)
        return classes.index(answer)

    def _prolog(self, examples: Examples) -> Prolog:
        """The Prolog with the examples' facts, in which the theory replaces the kb's own targets."""
        rows = self._ask(examples, every_row=True)
        prolog = self.session.admit(examples)
        if prolog not in self._holders:
            self._holders.append(prolog)
            defined = prolog.user_predicates()
            with tempfile.TemporaryDirectory() as scratch:
                lines = [
                    f":- abolish({each}), retractall(gelog:bulk({each.name}, {each.arity})).\n"
                    for each in self.targets
                    if str(each) in defined
                ]
                (before := Path(scratch, "before.pl")).write_text("".join(lines), encoding="utf-8")
                prolog.load([before, self.path], self.task.dialect)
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
