"""Facts about values that every way of learning recursion needs: their sizes, parts and tests."""

from collections.abc import Sequence

import numpy as np

from gelog.coverage.arrays import Floats, Ids
from gelog.coverage.bindings import join_all, start
from gelog.coverage.symbols import MISSING, Symbols
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body
from gelog.guidance.conditions import Conditions
from gelog.logic.terms import Variable

LOOKED_AT = 2000  # examples, among which the shortest are found
LENGTHS = 4  # of examples, that it takes to show a step
EFFORT = 0.12  # of what is spent on the conditions after a prefix; it bounds the work


def example_length(problem: Problem, example: int) -> int:
    return sum(map(len, problem.examples.args[example]))


def shortest(problem: Problem, examples: range, count: int) -> list[int]:
    """The shortest first, since the work on an example grows with its length."""
    some = examples[:: len(examples) // LOOKED_AT + 1]
    return sorted(some, key=lambda each: example_length(problem, each))[:count]


def magnitude(symbols: Symbols, ids: Ids) -> Floats:
    """A number's value, a compound term's length, and 0 for an atom."""
    lengths = [len(text) if text.endswith(("]", ")")) else 0 for text in symbols.show(ids)]
    numbers = symbols.numbers(ids)
    return np.where(np.isnan(numbers), lengths, numbers)


def expressions(problem: Problem, columns: Sequence[Column], calls: int) -> list[Column]:
    """The columns, and those that so many determinate literals make from them."""
    rows = np.arange(len(columns[0].values))
    found = Conditions(problem, columns, rows, rows >= 0, levels=calls, effort=EFFORT)
    problem.charge(found.work)
    return found.columns


def values_of(problem: Problem, column: Column, given: dict[Variable, Ids]) -> Ids:
    """A column's values on other rows, and MISSING where it has none."""
    rows = len(next(iter(given.values())))
    problem.charge(costs.joining_rows(len(column.support), rows))
    origins, columns = join_all(problem.oracle, start(dict(given), rows), column.support)
    values = np.full(rows, MISSING)
    values[origins[::-1]] = columns[column.variable][::-1]
    return values


def shrinks(problem: Problem, whole: Column, part: Column) -> bool:
    """Whether taking the part again and again must end: it is smaller, or it follows facts."""
    defined = part.values != MISSING
    old, new = (magnitude(problem.oracle.symbols, each.values[defined]) for each in (whole, part))
    if not old.any():
        return all(problem.language.of_facts(each.predicate) for each in part.support)
    return bool((new < old).all())


class Tests:
    """The conditions on some columns, cheapest first, with the rows for which each holds."""

    def __init__(self, problem: Problem, columns: Sequence[Column]) -> None:
        rows = np.arange(len(columns[0].values))
        found = Conditions(problem, columns, rows, rows >= 0, levels=3, effort=EFFORT, family=1)
        problem.charge(found.work)
        self._found, self._order = found, np.argsort(found.sizes, kind="stable")
        self.holds = np.unpackbits(found.matrix, axis=1, count=len(rows)).view(bool)[self._order]

    def body(self, index: int) -> Body:
        return self._found.literals(int(self._order[index]))
