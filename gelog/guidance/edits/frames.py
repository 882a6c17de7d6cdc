"""The bindings at each place of a formula, and the truth of formulas on them."""

from collections.abc import Hashable
from typing import TypeAlias

import numpy as np

from gelog.coverage.arrays import Flags, Ids, flags_at
from gelog.coverage.bindings import TooLarge, join, join_all, match_head, solve_one, start
from gelog.coverage.index import Index
from gelog.coverage.oracle import Oracle
from gelog.guidance.edits.formulas import Choice, Conjunction, Formula, Goal, Part, Path
from gelog.guidance.edits.steps import Steps, Types
from gelog.logic.programs import SAME, Clause, Literal
from gelog.logic.terms import Variable

Placings: TypeAlias = tuple[tuple[Variable, ...], ...]  # for each, the variables given to a part
FROM_EXAMPLES = Path()
SWELLING = 4  # steps that make terms so many times as long as any example's build without end


def is_step(clause: Clause) -> bool:
    """Whether it only passes the question on: it ends in its one recursive call, with all bound."""
    if not clause.body:
        return False
    call, rest = clause.body[-1], clause.without(len(clause.body) - 1)
    own = call.predicate == clause.head.predicate and not call.negated
    return own and set(call.args) <= set(rest.variables) and not rest.recursive


class Frames:
    """What all frames of one problem share."""

    def __init__(self, oracle: Oracle, steps: Steps, max_rows: int) -> None:
        self.oracle, self.steps, self.max_rows = oracle, steps, max_rows
        self.nbytes = 0


class Frame:
    """A row for each answer to the goals above a place. Tests never remove rows, so it can be kept.

    The variables from `first_new` on are those that the last of these goals brought.
    """

    def __init__(
        self,
        shared: Frames,
        types: Types,
        columns: list[Ids],
        origins: Ids,
        above: "Frame | None" = None,
        path: Path = FROM_EXAMPLES,
    ) -> None:
        self._shared, self.types, self.columns, self.path = shared, types, columns, path
        self.origins = origins  # for each row, that of the frame above which it extends
        self.examples: Ids = above.examples[origins] if above else origins
        self.first_new: int = above.width if above else 0
        self.rows = len(origins)
        self.width: int = len(types)
        self.library_rows: dict[int, list[Ids]] = {}  # for each budget; see `Menu.truth`
        self._bindings = start(dict(enumerate(columns)), self.rows)
        self._below: dict[Literal | tuple[Clause, ...], Frame | None] = {}
        self._truths: dict[Hashable, Flags] = {(): np.ones(self.rows, bool)}
        shared.nbytes += 8 * self.rows * (self.width + 8)

    def below(self, literal: Literal) -> "Frame":
        """The frame of a goal's body. It raises TooLarge if that has too many rows."""
        if literal not in self._below:
            self._below[literal] = None
            shared = self._shared
            joined = join(shared.oracle, self._bindings, literal, shared.max_rows)[0]
            types = shared.steps.types_after(self.types, literal)
            columns = [joined.columns.get(v, joined.origins) for v in range(len(types))]
            path = Path(self.path.steps, (*self.path.goals, literal))
            self._below[literal] = Frame(shared, types, columns, joined.origins, self, path)
        frame = self._below[literal]
        if frame is None:
            raise TooLarge
        return frame

    def subgoals(self, steps: tuple[Clause, ...]) -> "Frame":
        """A row for each call of the target that a proof reaches by these steps.

        An example is proved if any of its rows is. It raises TooLarge if they have no end.
        """
        if not steps:
            return self
        if steps not in self._below:
            self._below[steps] = None
            seen = new = np.array([self.origins, *self.columns])
            longest = SWELLING * self._longest(seen[1:])
            while count := new.size and seen.shape[1]:
                both = np.hstack([seen, *(self._calls(each, new) for each in steps)])
                seen = both[:, np.sort(Index(list(both), both.shape[1]).firsts())]
                new = seen[:, count:]
                if seen.shape[1] > self._shared.max_rows or self._longest(new[1:]) > longest:
                    raise TooLarge
            origins, *columns = seen[:, np.argsort(seen[0], kind="stable")].copy()
            self._below[steps] = Frame(self._shared, self.types, columns, origins, path=Path(steps))
        frame = self._below[steps]
        if frame is None:
            raise TooLarge
        return frame

    def _longest(self, terms: Ids) -> int:
        return max(map(len, self._shared.oracle.symbols.show(np.unique(terms))), default=0)

    def _calls(self, step: Clause, subgoals: Ids) -> Ids:
        """Those that the clause makes. In both, the examples come first, and then each argument."""
        shared, (examples, *args) = self._shared, subgoals
        matched = match_head(shared.oracle, step.head, args, len(examples))
        origins, columns = join_all(shared.oracle, matched, step.body[:-1], shared.max_rows)
        return np.array([examples[origins], *(columns[v] for v in step.body[-1].variables)])

    def proved(self, holds: Flags) -> Flags:
        """From a flag for each row of a frame that has none above it, to one for each example."""
        if not self.path.steps:
            return holds
        return flags_at(self.origins[holds], int(self.origins[-1]) + 1)

    def some(self, frame: "Frame", holds: Flags) -> Flags:
        """The rows for which something holds on any of their rows in a frame below."""
        return flags_at(frame.origins[holds], self.rows)

    def all_of(self, conjunction: Conjunction) -> Flags:
        truth = self._truths.get(conjunction)
        if truth is None:
            truth = self.truth(conjunction[-1])
            if len(conjunction) > 1:
                truth = truth & self.all_of(conjunction[:-1])
            self._keep(conjunction, truth)
        return truth

    def any_of(self, alternatives: tuple[Conjunction, ...]) -> Flags:
        truth = np.zeros(self.rows, bool)
        for conjunction in alternatives:
            truth |= self.all_of(conjunction)
        return truth

    def truth(self, formula: Formula) -> Flags:
        """A call in doubt counts as failed here. The engine judges the child that comes of it."""
        truth = self._truths.get(formula)
        if truth is None:
            if isinstance(formula, Choice):
                truth = self.any_of(formula.alternatives) != formula.negated
            else:
                truth = self._goal_truth(formula)
            self._keep(formula, truth)
        return truth

    def placed(self, part: Part, placings: Placings) -> Flags:
        """A row for each placing: the part's truth on those variables. They are solved together."""
        truth = self._truths.get((part, placings))
        if truth is None:
            shared, count = self._shared, len(placings)
            columns = [np.concatenate([self.columns[v] for v in own]) for own in zip(*placings)]
            wider = Frames(shared.oracle, shared.steps, shared.max_rows * count)
            stacked = Frame(wider, part.types, columns, np.arange(count * self.rows))
            truth = stacked.truth(part.formula).reshape(count, self.rows)
            self._keep((part, placings), truth)
        return truth

    def _goal_truth(self, goal: Goal) -> Flags:
        oracle, literal = self._shared.oracle, goal.literal
        if goal.body:
            frame = self.below(literal)
            return self.some(frame, frame.all_of(goal.body))
        if literal.predicate == SAME:
            left, right = (
                self.columns[arg] if isinstance(arg, int) else oracle.symbols.intern([arg])
                for arg in literal.args
            )
            return np.equal(left, right)
        holds, doubt = solve_one(oracle, literal, self._bindings)
        return holds & ~doubt

    def _keep(self, key: Hashable, truth: Flags) -> None:
        self._truths[key] = truth
        self._shared.nbytes += truth.size + 500
