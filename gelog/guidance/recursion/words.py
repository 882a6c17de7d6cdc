"""Examples read as words: a step that takes an input apart is a letter, alone or with a test."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body, relabelled
from gelog.guidance.recursion.values import Tests, expressions, shortest, shrinks, values_of
from gelog.logic.modes import compatible

# These bound the work. They are above what the tasks that were tried need.
EXAMPLES = 60  # of each label
MAX_LENGTH = 40
MAX_NODES = 4000
MAX_LETTERS = 6
ALPHABETS = 3  # made of tests, for each step
READABLE = 0.75  # the least share of the positives that must be words; the rest may be noise


class Words(NamedTuple):
    """The examples that an alphabet can spell."""

    letters: list[Body]  # each leads from variable 0 to variable 1
    end: Body  # the test on variable 0 that ends a word, if the target has one argument
    words: list[tuple[int, ...]]  # shortest first
    labels: list[bool]


def readings(problem: Problem) -> Iterator[Words]:
    """The examples under each alphabet that spells most of the positives."""
    labelled = (range(problem.positives), range(problem.positives, problem.size))
    examples = np.array([each for own in labelled for each in shortest(problem, own, EXAMPLES)])
    graph = _Graph(problem, examples)
    for letters, moves in graph.alphabets():
        if words := graph.spelled(letters, moves):
            yield words


class _Graph:
    """The values that steps reach from the examples' first arguments, numbered from 1."""

    def __init__(self, problem: Problem, examples: Ids) -> None:
        self.problem, self.kind = problem, problem.language.head.types[0]
        self.positive = examples < problem.positives
        args = [column[examples] for column in problem.fast.args]
        self.numbers = {MISSING: 0}
        self.starts = self._numbered(args[0])
        self.steps: list[Column] = []
        while len(self.numbers) < MAX_NODES and self._find_steps():
            self._follow_steps()
        self.values = np.array(list(self.numbers), np.intp)[1:]
        self.rests = [self.numbers.get(rest, 0) for rest in args[-1].tolist()]
        self._tests: Tests | None = None

    @property
    def tests(self) -> Tests:
        if self._tests is None:
            self._tests = Tests(self.problem, [Column(0, self.kind, self.values)])
        return self._tests

    def alphabets(self) -> Iterator[tuple[list[Body], Ids]]:
        """Letters of which at most one applies to a value, and for each letter where it leads."""
        if np.count_nonzero(self.rests) < READABLE * self.positive.sum():
            return
        moves = np.array([self._moves(step) for step in self.steps]).reshape(-1, len(self.values))
        bodies = [self._letter((), step) for step in self.steps]
        applies = moves > 0
        anywhere = np.asarray(applies.any(axis=0))
        if len(own := _partition(applies, anywhere, 0)) > 1:
            yield [bodies[index] for index in own], moves[own]
        for index in np.flatnonzero((applies == anywhere).all(axis=1)).tolist():
            holds, found = self.tests.holds & anywhere, set[frozenset[int]]()
            for first in range(len(holds)):
                own = _partition(holds, anywhere, first)
                if len(own) > 1 and frozenset(own) not in found and len(found) < ALPHABETS:
                    found.add(frozenset(own))
                    letters = [self._letter(self.tests.body(n), self.steps[index]) for n in own]
                    yield letters, np.where(holds[own], moves[index], 0)

    def spelled(self, letters: list[Body], moves: Ids) -> Words | None:
        """None if too few positives are words."""
        letter_at, after = moves.argmax(axis=0).tolist(), moves.max(axis=0).tolist()
        unary = self.problem.language.target.arity == 1
        words, ends = [], []
        for node, rest in zip(self.starts, self.rests):
            word: list[int] = []
            while after[node - 1] and (unary or node != rest) and len(word) <= MAX_LENGTH:
                word.append(letter_at[node - 1])
                node = after[node - 1]
            words.append(tuple(word))
            ends.append(node)
        whole, end = np.equal(ends, self.rests), Body()
        if unary:
            stuck = ~(self.tests.holds & moves.any(axis=0)).any(axis=1)
            reached = self.tests.holds[:, np.array(ends) - 1] & stuck[:, None]
            if not reached.any():
                return None
            best = int(reached[:, self.positive].sum(axis=1).argmax())
            whole, end = reached[best], relabelled(self.tests.body(best), 2)
        if whole[self.positive].mean() < READABLE:
            return None
        kept = sorted(np.flatnonzero(whole).tolist(), key=lambda index: len(words[index]))
        return Words(letters, end, [words[n] for n in kept], self.positive[kept].tolist())

    def _numbered(self, values: Ids) -> list[int]:
        return [self.numbers.setdefault(each, len(self.numbers)) for each in values.tolist()]

    def _find_steps(self) -> bool:
        """Whether some step, not known before, takes apart a value that has been reached."""
        own = Column(0, self.kind, np.array(list(self.numbers), np.intp)[1:])
        known = [self._letter((), step) for step in self.steps]
        new = [
            column
            for column in expressions(self.problem, [own], 1)[1:]
            if compatible(column.type, self.kind)
            and self._letter((), column) not in known
            and shrinks(self.problem, own, column)
        ]
        self.steps += new
        return bool(new)

    def _follow_steps(self) -> None:
        done = 1
        for _ in range(MAX_LENGTH):
            frontier, done = np.array(list(self.numbers)[done:], np.intp), len(self.numbers)
            if not len(frontier) or done > MAX_NODES:
                return
            for step in self.steps:
                self._numbered(values_of(self.problem, step, {0: frontier}))

    def _moves(self, step: Column) -> list[int]:
        after = values_of(self.problem, step, {0: self.values})
        return [self.numbers.get(each, 0) for each in after.tolist()]

    @staticmethod
    def _letter(test: Body, step: Column) -> Body:
        literals = (each.substitute({step.variable: 1}) for each in (*test, *step.support))
        return relabelled(literals, 2)


def _partition(sets: Flags, whole: Flags, first: int) -> list[int]:
    """From the `first` on, the sets that meet no earlier choice, if they make up the whole."""
    chosen, left = [], whole.copy()
    for index in range(first, len(sets)):
        proper = sets[index].any() and (sets[index] != whole).any()
        if proper and not (sets[index] & ~left).any():
            chosen.append(index)
            left &= ~sets[index]
    return chosen if not left.any() and len(chosen) <= MAX_LETTERS else []
