"""The tables of bindings over which "some" and "none" range."""

from collections.abc import Iterator, Sequence

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.bindings import TooLarge, join_all, start
from gelog.coverage.oracle import Runaway
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body
from gelog.guidance.conditions import UNBOUND, Conditions
from gelog.logic.language import Scope
from gelog.logic.modes import CONSTANT, INPUT, Mode
from gelog.logic.programs import variables_of

MAX_ROWS = 25_000  # it bounds the time for one table
LEVELS = 3  # of lookahead: enough to compare a value of one object with that of another


class Table:
    """Bindings for some examples, with the conditions that hold on any of the rows."""

    def __init__(
        self,
        problem: Problem,
        modes: Sequence[Mode],
        examples: Ids,
        columns: Sequence[Column],
        depth: int = 0,
    ) -> None:
        """`examples` has the example behind each row, ascending. `depth` counts the generators."""
        self.problem, self.modes, self.examples, self.depth = problem, modes, examples, depth
        self.rows = len(examples)
        self.positives = int(np.searchsorted(examples, problem.positives))  # of the rows
        self.conditions = Conditions(
            problem,
            columns,
            examples,
            examples < problem.positives,
            modes=modes,
            levels=LEVELS,
            family=depth,
            either_label=True,
        )
        problem.charge(self.conditions.work)
        every = self.conditions.columns
        supports = variables_of(literal for column in every for literal in column.support)
        self.variables = frozenset([*supports, *(column.variable for column in every)])

    @classmethod
    def of_head(cls, problem: Problem, modes: Sequence[Mode], examples: Ids) -> "Table":
        head = problem.language.head
        columns = [
            Column(place, kind, problem.fast.args[place][examples], 0 if mark == INPUT else UNBOUND)
            for place, (mark, kind) in enumerate(zip(head.marks, head.types))
            if mark != CONSTANT
        ]
        return cls(problem, modes, examples, columns)

    def holds(self) -> Flags:
        """For each condition, the rows on which it holds."""
        return np.unpackbits(self.conditions.matrix, axis=1, count=self.rows).view(bool)

    def extensions(self) -> Iterator[tuple[Body, Ids, "Table"]]:
        """For each generator, the simplest first: the row that each answer extends, and its table."""
        seen: set[tuple[object, ...]] = set()
        generators = [each for each in self.conditions.generators if each.rows <= MAX_ROWS]
        for literals, *_ in sorted(generators, key=lambda each: (len(each.literals), each.rows)):
            if joined := self._joined(literals):
                parents, columns = joined
                own = set(literals[-1].variables) - self.variables
                new = [column for column in columns if column.variable in own]
                rows = np.array([parents, *(column.values for column in new)])
                # A symmetric relation gives the same rows in either direction.
                key = rows[:, np.lexsort(rows)].tobytes(), *(column.type for column in new)
                if key not in seen:
                    seen.add(key)
                    examples, depth = self.examples[parents], self.depth + 1
                    yield (
                        literals,
                        parents,
                        Table(self.problem, self.modes, examples, columns, depth),
                    )

    def _joined(self, generator: Body) -> tuple[Ids, list[Column]] | None:
        problem, every = self.problem, self.conditions.columns
        bound = [column for column in every if not column.support]
        scope = Scope(
            {column.variable: column.type for column in bound},
            {column.variable: column.depth for column in bound if column.depth != UNBOUND},
        )
        if not all(problem.language.enter(scope, literal) for literal in generator):
            return None
        problem.charge(costs.bindings(len(generator), self.rows))
        before = start({column.variable: column.values for column in bound}, self.rows)
        try:
            after = join_all(problem.oracle, before, generator, MAX_ROWS)
        except (TooLarge, Runaway):
            return None
        # The newest come first. Of two equal conditions, the one that tests them is then kept.
        columns = [
            Column(variable, kind, after.columns[variable], scope.depths.get(variable, UNBOUND))
            for variable, kind in reversed(scope.types.items())
        ]
        fetched = (column for column in every if column.variable not in scope.types)
        columns += [column._replace(values=column.values[after.origins]) for column in fetched]
        return (after.origins, columns) if len(after.origins) else None
