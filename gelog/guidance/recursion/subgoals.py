"""How a function's inputs can be taken apart, and the inputs that recursive calls then reach."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids, union
from gelog.coverage.symbols import MISSING
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.expressions import Call, Expression, Name
from gelog.guidance.functions.vocabulary import CALL_LEVEL, fits
from gelog.guidance.recursion.effort import Effort
from gelog.guidance.recursion.values import magnitude
from gelog.logic.sequences import atoms_in, is_number

# These bound the work. They are above what the tasks that were tried need.
ROWS = 5  # values on which the parts of an input are looked for
MAX_PARTS = 6  # of one input
MAX_STEPS = 3  # for one input
MAX_DEPTH = 5000
ITSELF = 0  # in the bank of one input, the entry that is the input
NONE = -1

Step = tuple[int, ...]  # the inputs of a recursive call: for each, an entry of that input's bank


class Input:
    """One input of a function, with the expressions that give a part of it."""

    def __init__(self, effort: Effort, name: Name, values: Ids) -> None:
        self.name, self._effort = name, effort
        distinct = values[np.sort(np.unique(values, return_index=True)[1])]
        distinct = distinct[distinct != MISSING]
        largest = distinct[np.argsort(-magnitude(effort.calls.symbols, distinct), kind="stable")]
        self.bank = bank = Bank(effort.vocabulary, {name: largest[:ROWS]})
        for level in range(1, 2 * CALL_LEVEL + 1):
            effort.spend(bank.grow(level))
        self.parts: dict[Name, int] = {}
        self.steps: list[int] = []  # parts of its own type, the simplest first
        kinds = [kind for kind in bank.kinds() if fits(kind, "")]
        entries = bank.cheapest(union(list(map(bank.of_kind, kinds))))
        for entry in entries[~bank.is_constant(entries)].tolist():
            call = bank.expression(entry)
            if isinstance(call, Call) and self._is_part(call, bank.values[entry]):
                kind = call.primitive.kind
                if len(self.parts) < MAX_PARTS and _depth(call) == 1:
                    self.parts[Name(f"{name.name} part {len(self.parts)}", kind)] = entry
                if len(self.steps) < MAX_STEPS and fits(kind, name.kind):
                    self.steps.append(entry)

    def values(self, entry: int, given: Ids) -> Ids:
        return self.bank.evaluate(np.full(len(given), entry), {self.name: given})

    def _is_part(self, call: Call, values: Ids) -> bool:
        """Whether it takes something out of a term, counts a number down, or follows the only fact."""
        calls, defined = self._effort.calls, values != MISSING
        wholes, parts = self.bank.inputs[self.name][defined], values[defined]
        pairs = list(zip(calls.texts(wholes), calls.texts(parts)))
        sizes = magnitude(calls.symbols, wholes)
        if all(is_number(whole) for whole, _ in pairs):
            smaller = magnitude(calls.symbols, parts) < sizes
            varies = len(set(parts.tolist())) > 1
            return varies and all(is_number(part) for _, part in pairs) and bool(smaller.all())
        if not sizes.any():
            facts = self._effort.problem.oracle.facts(call.primitive.mode.predicate)
            keys = [] if facts is None else facts[:, call.primitive.inputs].tolist()
            return bool(keys) and len(set(map(tuple, keys))) == len(keys)
        return all(
            len(part) < len(whole) and set(atoms_in(part)) <= set(atoms_in(whole))
            for whole, part in pairs
        )


class Inputs(NamedTuple):
    """All the inputs of a function."""

    each: Sequence[Input]

    @property
    def names(self) -> list[Name]:
        return [own.name for own in self.each]

    @property
    def meanings(self) -> dict[Name, Expression]:
        """The expression that each part's name stands for."""
        return {
            name: own.bank.expression(entry)
            for own in self.each
            for name, entry in own.parts.items()
        }

    def steps(self, depth: int) -> list[Step]:
        """Calls in which some inputs shrink, each by at most `depth` calls. The simplest come first."""
        options = [
            [ITSELF, *(e for e in own.steps if _depth(own.bank.expression(e)) <= depth)]
            for own in self.each
        ]
        found = [step for step in itertools.product(*options) if any(step)]
        return sorted(found, key=lambda step: sum(map(_depth, self.arguments(step))))

    def arguments(self, step: Step) -> list[Expression]:
        return [own.bank.expression(entry) for own, entry in zip(self.each, step)]


class Subgoals:
    """The inputs that some steps reach from the examples' own. Each is a node, with a number."""

    def __init__(self, effort: Effort, inputs: Inputs, steps: Sequence[Step], given: Ids) -> None:
        """`given` has a row of input values for each example."""
        self.inputs, self.steps, self._symbols = inputs, steps, effort.calls.symbols
        self._numbers: dict[tuple[int, ...], int] = {}
        self.roots = self._numbered(given)
        children: list[Ids] = []
        overshoots, frontier = [], np.array(list(self._numbers), np.intp)
        while len(frontier) and len(children) < MAX_DEPTH:
            known = len(self._numbers)
            found, below_zero = zip(*(self._children(step, frontier) for step in steps))
            children.append(np.array(found, np.intp))
            overshoots.append(np.any(below_zero, axis=0))
            new = itertools.islice(reversed(self._numbers), len(self._numbers) - known)
            frontier = np.array(list(new)[::-1], np.intp)
            effort.spend()
        self.children: Ids = np.concatenate(children, axis=1)  # for each step and node, or NONE
        self.children[self.children >= self.children.shape[1]] = NONE
        self.overshoots = np.concatenate(overshoots)  # a step counts a number down past zero
        self.values = np.array(list(self._numbers), np.intp)[: len(self.overshoots)]
        self.heights = _heights(self.children)  # NONE on or above a cycle

    @property
    def recurse(self) -> bool:
        """Whether some node can take all the steps, and every path ends."""
        return bool((self.children != NONE).all(axis=0).any()) and NONE not in self.heights

    def named(self, nodes: Ids) -> dict[Name, Ids]:
        """The inputs and their parts at some nodes."""
        found = {}
        for own, values in zip(self.inputs.each, self.values[nodes].T):
            found[own.name] = values
            found |= {name: own.values(entry, values) for name, entry in own.parts.items()}
        return found

    def _numbered(self, rows: Ids) -> list[int]:
        numbers = self._numbers
        return [
            numbers.setdefault(tuple(row), len(numbers)) if all(row) else NONE
            for row in rows.tolist()
        ]

    def _children(self, step: Step, rows: Ids) -> tuple[list[int], Ids]:
        after = [own.values(e, each) for own, e, each in zip(self.inputs.each, step, rows.T)]
        values = np.stack(after, axis=1)
        below_zero = (values != rows) & (self._symbols.numbers(values) < 0)
        overshoots = below_zero.any(axis=1) & values.all(axis=1)
        return self._numbered(np.where(below_zero, MISSING, values)), overshoots


def levels_of(named: Mapping[Name, Ids], inputs: Inputs) -> dict[Name, int]:
    """In a bank for tests, a part counts for a little more than the input itself."""
    return {name: int(name not in inputs.names) for name in named}


def _heights(children: Ids) -> Ids:
    """The most steps that lead on from each node."""
    below = [[child for child in own if child != NONE] for own in children.T.tolist()]
    parents: list[list[int]] = [[] for _ in below]
    for node, own in enumerate(below):
        for child in own:
            parents[child].append(node)
    waiting, heights = [len(own) for own in below], [NONE] * len(below)
    ready = [node for node, count in enumerate(waiting) if not count]
    for node in ready:
        heights[node] = 1 + max((heights[child] for child in below[node]), default=-1)
        for parent in parents[node]:
            waiting[parent] -= 1
            if not waiting[parent]:
                ready.append(parent)
    return np.array(heights, np.intp)


def _depth(expression: Expression) -> int:
    """How many calls lie between an input and the value."""
    if isinstance(expression, Call) and expression.args:
        return 1 + max(map(_depth, expression.args))
    return 0
