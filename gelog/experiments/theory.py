"""Any Prolog theory, loaded beside a task and asked about its examples."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.chunks import StoredGoals, answers_for, by_chunks
from gelog.coverage.plain import WHOLE_PROOF
from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Predicate
from gelog.logic.terms import Term, as_compound, unquote
from gelog.model.judging import IN_DOUBT, NO_RULE
from gelog.prolog.functions import first_outputs
from gelog.prolog.session import FAILED, PROVED, Prolog
from gelog.session import Session
from gelog.task.examples import Examples, Floats
from gelog.task.tables.rows import Rows
from gelog.task.task import Task

INERT = ("encoding", "table", "dynamic", "discontiguous")  # directives that run nothing


class Theory:
    """It is loaded on first use, into each Prolog that holds some of the examples' facts."""

    def __init__(self, path: Path, session: Session, task: Task) -> None:
        self.path, self.session, self.task = path, session, task
        self.limit = session.oracle.limit * WHOLE_PROOF
        self.targets = [head.predicate for head in task.bias.heads]
        if task.tables:  # the class or the amount is one more argument
            self.targets.append(Predicate(self.targets[0].name, 2))
        self._holders: list[Prolog] = []
        self._asked: list[Rows] = []
        self.columns = set(task.tables.schema.predicates() if task.tables else ())
        self.terms: list[Term] | None = None  # of a theory of tables, if it reads without loading
        if task.tables:
            with contextlib.suppress(GelogError):
                self.terms = [term for term, _ in session.prolog.read_terms(path)]

    def defines(self, predicate: Predicate, examples: Examples) -> bool:
        return self._prolog(examples).definition(predicate).kind != "undefined"

    def proving_clauses(self, examples: Examples) -> Ids:
        prolog = self._prolog(examples)
        if not self.defines(examples.predicate, examples):
            return np.full(len(examples), NO_RULE)
        goals = StoredGoals(prolog, examples)
        codes = goals.outcomes("user", self.limit, f"proving {self.path}")
        goals.release()
        numbers, proved = np.where(codes == FAILED, NO_RULE, IN_DOUBT), codes == PROVED
        numbers[proved] = self.clause_numbers(examples[proved].goals(), examples)
        return numbers

    def answering_clauses(self, examples: Examples, outputs: tuple[int, ...]) -> Ids:
        """As `proving_clauses`, for a function: only its first answer proves an example."""
        if not self.defines(examples.predicate, examples):
            return np.full(len(examples), NO_RULE)
        prolog, doing = self._prolog(examples), f"proving {self.path}"

        def numbers(chunk: slice) -> list[int]:
            goals = examples[chunk].goals()
            found = first_outputs(prolog, "user", goals, outputs, self.limit, doing)
            return [each.proving for each in found]

        return by_chunks(len(examples), numbers)

    def clause_numbers(self, goals: list[str], examples: Examples) -> Ids:
        """Which clause proves each of these goals about the examples, all of which are known to hold."""
        prolog, doing = self._prolog(examples), f"proving {self.path}"
        numbers = by_chunks(
            len(goals), lambda chunk: prolog.first_clauses("user", goals[chunk], self.limit, doing)
        )
        return numbers.clip(1)

    def numbers(self, predicate: Predicate, examples: Examples) -> Floats:
        """The last argument of each example's first answer, or NaN if that is no number."""
        *args, last = (f"{{{position}}}" for position in range(predicate.arity))
        goal = f"once({predicate.name}({', '.join([*args, 'Given'])})), {last} is float(Given)"
        found = self.answers(Predicate(predicate.name, predicate.arity, goal), examples)
        return np.array([own[0] if own else "nan" for own in found], float)

    def answers(self, query: Predicate, examples: Examples) -> Iterator[list[str] | None]:
        """For each example, the values of all answers, or None if the proof is in doubt."""
        width = query.arity - examples.predicate.arity
        for _, found in answers_for(self._prolog(examples), query, examples, self.limit):
            left = iter(found.values)
            for count in found.counts:
                yield None if count < 0 else list(itertools.islice(left, count * width))

    def _prolog(self, examples: Examples) -> Prolog:
        """The Prolog with the examples' facts, in which the theory replaces the kb's own targets."""
        rows = self.ask_for_columns(examples, every_row=True)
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

    def ask_for_columns(self, examples: Examples, every_row: bool) -> Rows | None:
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
