"""The search for a function, in turns that evolution hands out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gelog.fitness import function_costs as costs
from gelog.fitness.functions import BEST_RELATION
from gelog.fitness.problem import Problem
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.calls import Calls
from gelog.guidance.functions.clauses import program_of
from gelog.guidance.functions.expressions import TRUTH, Expression, Name
from gelog.guidance.functions.goals import Found, Goal
from gelog.guidance.functions.pieces import CUT_BITS
from gelog.guidance.functions.relevance import Relevance
from gelog.guidance.functions.strands import Strands
from gelog.guidance.functions.vocabulary import Vocabulary
from gelog.logic.programs import Program

ROWS = 10  # examples that the search starts on
MORE_ROWS, RESTARTS = 4, 3  # a program that fits only those starts it again with its mistakes
FEW = 5  # fewer examples leave too many programs to be worth more patience
FIRST_TURN, LONGEST_TURN = 40_000, 400_000
MAX_WORK = 14_000_000
# It keeps the turn for this much work times the cube of the number of primitives. The other
# operators do well on a small vocabulary, and badly on a large one.
PRESSING_WORK = 250
LEAST_PRESSING = {False: 80_000, True: 1_000_000}  # by whether a function is expected
# After an exact program it looks for a likelier one, for this much work times its price cubed, over
# the number of examples squared. Set on the first halves of the string and list suites.
PATIENCE = 1500
OVERRUN = 1.3  # and for a share of the work so far
MAX_PATIENCE = 3_000_000
# The objective does not see where pieces meet, and might keep a program that cuts words against a
# likelier one. So such a program is held back for the first turns, in which most rivals appear.
HELD_BACK = 400_000
MEMORY = 50_000_000  # bytes, a rough figure for the cache


class Turn(NamedTuple):
    """What one turn of the search for a function has cost and found."""

    work: int
    program: Program | None  # the best so far
    pressing: bool  # it should have the next turn too
    finished: bool
    exact: bool


def turn_of(problem: Problem, number: int) -> Turn:
    """What the search does in one of its turns, which the caller is to charge.

    The search draws no random numbers, so its state is just the number of turns taken: if it is
    not in the cache, it takes the earlier turns again.
    """
    # A search may hold far more than MEMORY, so only the latest problem's is kept.
    cache, key, work = problem.oracle.cache, "synthesis", problem.work
    kept = cache.get(key)
    if not kept or kept[0] is not problem.fast:
        kept = problem.fast, [], Synthesis(problem).turns()
    _, turns, later = kept
    cache.put(key, None, 0)  # a search that is stopped in mid-turn cannot go on
    while len(turns) <= number and not (turns and turns[-1].finished):
        turns.append(next(later))
    cache.put(key, kept, MEMORY)
    problem.work = work
    found: Turn = turns[number] if number < len(turns) else turns[-1]._replace(work=0)
    return found


class Synthesis:
    """Searches on a few of the positives, and has the problem score what it finds on all."""

    def __init__(self, problem: Problem) -> None:
        assert problem.function
        self.problem, self.function, language = problem, problem.function, problem.language
        self.examples = problem.examples.args[: problem.positives]
        (self.output,) = language.outputs
        places = [n for n in range(language.target.arity) if n != self.output]
        self.inputs = {n: Name(f"input {n}", language.head.types[n]) for n in places}
        self.rows = _varied(self.examples.tolist())
        longest = max(map(len, self.examples[self.rows].ravel().tolist()))
        self.calls = Calls(problem.oracle.prolog, problem.oracle.limit // 10, 2 * longest + 40)
        self.vocabulary = Vocabulary(language, self.function.priors, self.calls)
        self.best: Program | None = None
        self.offered: Program | None = None  # the best that is not held back
        self.fitness, self.price = 0.0, np.inf  # the price is that of an exact program
        self.until = MAX_WORK
        self._judged: set[Expression] = set()

    def turns(self) -> Iterator[Turn]:
        calls, charged = self.calls, 0
        makers = {e.mode.predicate for e in self.vocabulary.primitives if e.kind != TRUTH}
        pressing = max(PRESSING_WORK * len(makers) ** 3, LEAST_PRESSING[self.function.expected])

        def turn(finished: bool) -> Turn:
            exact = self.price < np.inf
            presses = not finished and (exact or calls.work < pressing)
            program = self.best if finished or calls.work > HELD_BACK else self.offered
            return Turn(int(calls.work) - charged, program, presses, finished, exact)

        for _ in self._steps():
            self.problem.charge(0)
            if calls.work > self.until:
                break
            if calls.work - charged > min(FIRST_TURN + charged, LONGEST_TURN):
                yield turn(finished=False)
                charged = int(calls.work)
        yield turn(finished=True)

    def _steps(self) -> Iterator[None]:
        restarts = RESTARTS
        while True:
            columns = [self.calls.intern(each.tolist()) for each in self.examples[self.rows].T]
            goal = Goal(self.problem.language.head.types[self.output], columns[self.output])
            inputs = {name: columns[n] for n, name in self.inputs.items()}
            # Numbers can be computed from quite different ones, but text is mostly copied.
            astray = None if self.function.priors.numeric else Relevance(self.calls, goal).astray
            strands = Strands(Bank(self.vocabulary, inputs, astray=astray), goal)
            for found in strands.steps():
                missed = self._judge(found) if found else []
                yield
                if restarts and missed and not set(missed) & set(self.rows):
                    self.rows, restarts = self.rows + missed[:MORE_ROWS], restarts - 1
                    break
                if self.price <= strands.floor:
                    return
            else:
                return

    def _judge(self, found: Found) -> list[int]:
        """Keep the program if it is the best so far, and return the positives that it misses."""
        problem = self.problem
        if found.price >= self.price or found.expression in self._judged:
            return []
        self._judged.add(found.expression)
        self.calls.work += costs.judging(found.price)
        program = program_of(found.expression, problem.language, self.inputs, self.output)
        if program is None:
            return []
        before, score = problem.work, problem.judge(program)
        self.calls.work += problem.work - before
        exact = not score.counts.errors and score.fitness > BEST_RELATION
        if exact:
            self.price = found.price
            patience = PATIENCE * found.price**3 / max(problem.positives, FEW) ** 2
            until = OVERRUN * self.calls.work + min(patience, MAX_PATIENCE)
            self.until = min(int(until), self.until)
        if exact or score.fitness > self.fitness:
            self.best, self.fitness = program, score.fitness
            unseen = found.price - self.function.priors.price(program)
            if not exact or unseen < CUT_BITS - 1:
                self.offered = program
        if self.price < np.inf or len(self.rows) == problem.positives:
            return []
        right = self.function.agreement(program)[: problem.positives]
        missed: list[int] = np.flatnonzero(~right).tolist()
        return missed


def _varied(examples: list[list[str]]) -> list[int]:
    """A few examples from among the shorter ones, one of middling length first."""
    by_length = sorted(range(len(examples)), key=lambda n: sum(map(len, examples[n])))
    shorter = by_length[: max(len(by_length) // 2, ROWS)]
    chosen = shorter[::-1][:: len(shorter) // ROWS or 1][:ROWS]
    middle = len(chosen) // 2
    return chosen[middle::-1] + chosen[middle + 1 :]
