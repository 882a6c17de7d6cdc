"""Runs drafts in Prolog, many to a request, and evaluates expressions on columns of values."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.guidance.values.clauses import clauses_of
from gelog.guidance.values.expressions import Draft, Expression, Input, Invoke, Written
from gelog.guidance.values.vocabulary import Vocabulary
from gelog.logic.printing import letter, literal_text
from gelog.logic.programs import Clause, Predicate
from gelog.prolog.functions import ask_drafts

SILENT, AGREES, DIFFERS, RUNAWAY = b"0123"  # what a draft does on a row
# A goal may take so many inferences, and so many more for each character of the longest term.
INFERENCES, MORE_INFERENCES = 5000, 30

Outcomes: TypeAlias = NDArray[np.uint8]
Answer: TypeAlias = Callable[[int, Ids], Ids]  # a function's values, for a column of each input


class Row(NamedTuple):
    """An example of one of a draft's functions, given or derived."""

    function: int
    args: tuple[int, ...]
    wanted: int = MISSING  # if nothing is known of the answer
    positive: bool = True  # or else the answer must not be that


def right(outcomes: Outcomes, rows: Sequence[Row]) -> Flags:
    positive = np.array([each.positive for each in rows], bool)
    flags: Flags = ((outcomes == AGREES) == positive) & (outcomes != RUNAWAY)
    return flags


class Runner:
    """A draft commits to the first case that applies. The problem judges the program as written."""

    def __init__(self, vocabulary: Vocabulary, limit: int) -> None:
        self.vocabulary, self.calls = vocabulary, vocabulary.calls
        self.limit = min(limit, INFERENCES + MORE_INFERENCES * self.calls.longest)

    def outcomes(self, drafts: Sequence[Draft], rows: Sequence[Row]) -> Outcomes:
        """For each draft and row. One that runs away on a row counts as doing so on all."""
        texts = self.calls.symbols.texts
        goals = [f"check({r.function},{self._list(r.args)},({texts[r.wanted]}))" for r in rows]
        failed = bytes([RUNAWAY] * len(rows))
        lines = self._ask(drafts, goals)
        joined = b"".join([each.encode() if len(each) == len(rows) else failed for each in lines])
        return np.frombuffer(joined, np.uint8).reshape(len(drafts), len(rows))

    def answers(self, draft: Draft, function: int, columns: Ids) -> Ids:
        values: Ids = self.answers_of_each([draft], function, columns)[0]
        return values

    def answers_of_each(self, drafts: Sequence[Draft], function: int, columns: Ids) -> Ids:
        values = np.full((len(drafts), columns.shape[1]), MISSING, np.intp)
        defined = np.flatnonzero(columns.all(axis=0))
        if len(defined) and any(each[function].cases for each in drafts):
            goals = [f"show({function},{self._list(a)})" for a in columns.T[defined].tolist()]
            for own, line in zip(values, self._ask(drafts, goals)):
                found = self.calls.usable(line.split("\t")[:-1])
                own[defined[: len(found)]] = found
        return values

    def evaluator(self, columns: Ids, answer: Answer) -> Callable[[Expression], Ids]:
        """Gives an expression's value on each row, where `columns` has those of the inputs."""
        calls, rows = self.calls, columns.shape[1]

        @functools.cache
        def value(expression: Expression) -> Ids:
            if isinstance(expression, Input):
                column: Ids = columns[expression.place]
                return column
            if isinstance(expression, Written):
                return calls.symbols.constant(expression.text, rows)
            if prior := self.vocabulary.constants.get(expression):
                return calls.symbols.constant(prior.text, rows)
            args = np.array(list(map(value, expression.args)), np.intp).reshape(-1, rows)
            if isinstance(expression, Invoke):
                found = answer(expression.function, args)
            elif not len(args):
                return np.full(rows, MISSING)
            else:
                found = calls.apply(expression.primitive, list(args))
            if expression.negated:
                holds = args.all(axis=0) & (found == MISSING)
                return np.where(holds, calls.intern(["true"]), MISSING)
            return found

        return value

    def _list(self, values: Sequence[int]) -> str:
        texts = self.calls.symbols.texts
        return f"[{' ,'.join([texts[each] for each in values])} ]"

    def _ask(self, drafts: Sequence[Draft], goals: list[str]) -> list[str]:
        if not drafts:
            return []
        numbers: dict[Clause, int] = {}
        lists = []
        for draft in drafts:
            own = (numbers.setdefault(each, len(numbers)) for each in clauses_of(draft))
            lists.append([[next(own) for _ in function.cases] for function in draft])
        cases = [_case_text(each) for each in numbers]
        called = dict.fromkeys(predicate for _, own_calls in cases for predicate in own_calls)
        calls, texts = self.calls, [text for text, _ in cases]
        lines, count = ask_drafts(
            calls.prolog, texts, called, lists, goals, self.limit, 3 * calls.longest
        )
        calls.work += costs.trying_drafts(len(cases), len(drafts), sum(map(len, goals)))
        calls.work += costs.running(count, calls.typical)
        return lines


@functools.lru_cache(1 << 14)
def _case_text(clause: Clause) -> tuple[str, list[Predicate]]:
    """The term that `try_drafts` takes, and the predicates of the kb and the library in it."""
    args = [letter(arg) if isinstance(arg, int) else arg for arg in clause.head.args]
    head = clause.head.predicate.template.partition("[")[2].format(*args)
    body = ", ".join(map(literal_text, clause.body)) or "true"
    called = [each.predicate for each in clause.body if not each.predicate.name.startswith("'$")]
    return f"case(Run,[{head[:-1]},({body}))", called
