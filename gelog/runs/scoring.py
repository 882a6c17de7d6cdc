"""Scores any theory on a task. It is loaded and proved as plain Prolog, whoever wrote it."""

import tempfile
from pathlib import Path

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.plain import CHUNK, NEVER, WHOLE_PROOF
from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Predicate
from gelog.logic.terms import as_compound, unquote
from gelog.prolog.process import Process
from gelog.prolog.session import FAILED, PROVED, Prolog
from gelog.runs.judging import IN_DOUBT, NO_ANSWER, NO_RULE, Scores, binary_scores, class_scores
from gelog.runs.session import Session, class_order
from gelog.settings import Settings
from gelog.task.examples import ByTarget, Examples
from gelog.task.sources import configured
from gelog.task.task import Task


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

    def scores(self, part: ByTarget) -> Scores:
        if not self.task.classes:
            return binary_scores((each.labels, self._proved(each)) for each in part.values())
        (examples,), classes = part.values(), list(self.task.classes)
        if self._prolog(examples).definition(self.targets[1]).kind != "undefined":
            answers = self._classes(examples, classes)
        elif self.task.tables and self.task.tables.schema.positive:
            proved = self._proved(examples)
            answers = np.where(proved == IN_DOUBT, IN_DOUBT, 1 - proved)
        else:
            raise GelogError(
                f"{self.path} does not define {self.targets[1]}, whose second argument is the class. "
                f"To score {self.targets[0]}, name the class that it stands for with --positive."
            )
        return class_scores(tuple(classes), examples.labels, answers, class_order(self.task)[0])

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
                answer = next(texts) if count > 0 else NO_ANSWER
                classes += [answer] * (answer not in classes)
                found.append(IN_DOUBT if count < 0 else classes.index(answer))
        return np.array(found, np.intp)

    def _prolog(self, examples: Examples) -> Prolog:
        """The Prolog with the examples' facts, in which the theory replaces the kb's own targets."""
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
            self._check(prolog, set(defined))
        return prolog

    def _check(self, prolog: Prolog, background: set[str]) -> None:
        definitions = [prolog.definition(target) for target in self.targets]
        known = prolog.user_predicates()
        for name in (name for each in definitions for name in each.missing):
            if name.rpartition("/")[0] in self._called(prolog):
                hint = suggestion(name, known) or " Define it, or add its file with --bk."
                raise GelogError(f"{self.path} calls {name}, which is not defined.{hint}")
        new = [name for name in known if name not in background]
        if new and all(each.kind == "undefined" for each in definitions):
            raise GelogError(
                f"{self.path} defines {', '.join(new[:5])}, but the task's target is "
                f"{self.targets[-1]}. Rename it."
            )

    def _called(self, prolog: Prolog) -> set[str]:
        """Every name in the theory itself. What only the kb lacks is the kb's own affair."""
        parts = [as_compound(term) for term, _ in prolog.read_terms(self.path)]
        for part in parts:
            parts += map(as_compound, part.args)
        return {part.name for part in parts}
