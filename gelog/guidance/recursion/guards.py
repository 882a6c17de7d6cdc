"""Guards: the tests on a clause's inputs that let it apply where it is right, and nowhere else."""

from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import costs
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.expressions import TRUTH, Call
from gelog.guidance.recursion.effort import Effort
from gelog.guidance.recursion.subgoals import Subgoals, levels_of

# These bound the work. They are above what the tasks that were tried need.
LEVEL = 3  # a test on two parts, or on a part and a constant
MAX_TESTS = 400
PAIRED = 40  # tests that are tried as the first of two
MAX_GUARDS = 3


class Guard(NamedTuple):
    """A conjunction of tests, with the nodes at which it holds."""

    tests: tuple[Call, ...]
    holds: Flags


class Guards:
    """The tests that tell some nodes apart."""

    def __init__(self, effort: Effort, subgoals: Subgoals, nodes: Ids) -> None:
        self._effort, named = effort, subgoals.named(nodes)
        bank = Bank(effort.vocabulary, named, levels_of(named, subgoals.inputs))
        for level in range(1, LEVEL + 1):
            effort.spend(bank.grow(level))
        tests: list[tuple[float, Call, Flags]] = []
        for entry in bank.cheapest(bank.of_kind(TRUTH), MAX_TESTS).tolist():
            call, holds = bank.expression(entry), bank.values[entry] > 0
            assert isinstance(call, Call)
            size = 1 + bank.levels[bank.arguments(entry)].sum()
            tests.append((size, call, holds))
            if effort.language.may_negate(call.primitive.mode.predicate):
                callable_here = bank.values[bank.arguments(entry)].all(axis=0)
                negated = Call(call.primitive, call.args, negated=True)
                tests.append((size + 0.5, negated, callable_here & ~holds))
        for name, call in subgoals.inputs.meanings.items():  # that a part exists is a test too
            assert isinstance(call, Call)
            tests.append((1.25, call, named[name] != MISSING))
        tests.sort(key=lambda test: test[0])
        self._calls = [(), *((call,) for _, call, _ in tests)]
        self._sizes = np.array([0, *(size for size, _, _ in tests)])
        self._holds = np.array([np.ones(len(nodes), bool), *(holds for _, _, holds in tests)])

    def cover(self, right: Flags, wrong: Flags, tolerance: float = 0) -> list[Guard]:
        """A few guards that hold at as many right nodes as they can, the widest first.

        Each may hold at `tolerance` wrong nodes for each right one.
        """
        found: list[Guard] = []
        left = right.copy()
        while left.any() and len(found) < MAX_GUARDS:
            guard = self._best(left, wrong, tolerance)
            if guard is None:
                break
            found.append(guard)
            left &= ~guard.holds
        return found

    def _best(self, right: Flags, wrong: Flags, tolerance: float) -> Guard | None:
        """One test or two. The first in the list is no test at all."""
        rights, wrongs = (self._holds[:, each].astype(np.float32) for each in (right, wrong))
        firsts = np.argsort(-rights.sum(axis=1), kind="stable")[:PAIRED]
        gained, lost = rights[firsts] @ rights.T, wrongs[firsts] @ wrongs.T
        self._effort.calls.work += costs.pairing_tests(gained.size, len(right))
        sizes = self._sizes[firsts, None] + self._sizes
        # A longer guard must gain a node for each two literals.
        worth = np.where(
            (gained > 0) & (lost <= tolerance * gained), gained - lost - sizes / 2, -np.inf
        )
        row, second = np.unravel_index(worth.argmax(), worth.shape)
        if worth[row, second] == -np.inf:
            return None
        first = firsts[row]
        calls = self._calls[first] + self._calls[second]
        return Guard(tuple(dict.fromkeys(calls)), self._holds[first] & self._holds[second])
