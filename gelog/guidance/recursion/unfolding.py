"""Unfolds examples under a skeleton, into a graph of ground subgoals."""

import graphlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from gelog.coverage.bindings import Bindings, TooLarge, join, join_all, start
from gelog.coverage.symbols import MISSING
from gelog.fitness import costs
from gelog.guidance.bodies import Body
from gelog.guidance.recursion.skeletons import MAX_DEPTH, RESULTS, Rule, Skeleton, Step, Vocabulary
from gelog.logic.modes import compatible
from gelog.logic.terms import Variable

MAX_NODES = 5000
UNGUESSED = 24
MAX_RESULTS = 60  # for one subgoal

_T = TypeVar("_T")
Values: TypeAlias = tuple[int, ...]
Binding: TypeAlias = dict[Variable, int]
Pools: TypeAlias = dict[Values, dict[Values, None]]  # the number of a guess, then the outputs


class Edge(NamedTuple):
    """One use of a rule at a call, with the calls that it makes."""

    node: int
    rule: int
    children: tuple[int, ...]
    row: Binding  # the rule's variables


class Graph(NamedTuple):
    """The calls that a skeleton makes from the examples, before any guard is chosen."""

    nodes: list[Binding]  # the head's variables
    roots: list[int]
    edges: list[Edge]  # children before parents, unless it is cyclic
    cyclic: bool
    endless: list[list[Binding]]  # for each rule, steps below zero, which its guard must prevent
    unguessed: list[int]  # nodes at which no base case may hold, since none was followed from there


class Descent(NamedTuple):
    """Where some steps lead from the examples' inputs, whatever the outputs."""

    moves: dict[Step, dict[Values, list[Binding]]]
    endless: dict[Step, list[Binding]]
    inputs: list[Values]


class Unfolder:
    """Follows a skeleton's steps from the examples, to build its graph of calls."""

    def __init__(
        self, vocabulary: Vocabulary, examples: Sequence[int], more: Sequence[Binding] = ()
    ) -> None:
        self.vocabulary = vocabulary
        self.problem, self.oracle = vocabulary.problem, vocabulary.problem.oracle
        self.inputs, self.outputs = vocabulary.inputs, vocabulary.outputs
        args = self.problem.fast.args
        self.goals = [{i: int(column[e]) for i, column in enumerate(args)} for e in examples]
        self.goals += more
        self._descents: dict[tuple[Step, ...], Descent] = {}

    def unfold(self, skeleton: Skeleton) -> Graph:
        """Raises TooLarge if the graph would be."""
        descent = self._descent(tuple(dict.fromkeys(rule.step for rule in skeleton)))
        backwards = all(map(self._reversible, skeleton))
        pools, middles = (None, []) if backwards else self._pools(skeleton, descent)
        numbers: dict[Values, int] = {}
        nodes: list[Binding] = []

        def number(values: Values) -> int:
            if values not in numbers:
                numbers[values] = len(nodes)
                nodes.append(dict(zip(self.inputs + self.outputs, values)))
            return numbers[values]

        roots = [number(_pick(goal, self.inputs + self.outputs)) for goal in self.goals]
        edges: list[Edge] = []
        done = 0
        while done < len(nodes):
            frontier, done = list(enumerate(nodes[done:], done)), len(nodes)
            for index, rule in enumerate(skeleton):
                moves = descent.moves[rule.step]
                rows = [
                    {-1: node, **goal, **move}
                    for node, goal in frontier
                    for move in moves.get(_pick(goal, self.inputs), ())
                ]
                for row in self._with_results(rule, rows, pools):
                    calls = zip(rule.step.calls, rule.results)
                    children = tuple([number(_pick(row, ins + outs)) for ins, outs in calls])
                    edges.append(Edge(row.pop(-1), index, children, row))
                self.problem.charge(costs.SUBGOAL * len(rows))
            if len(nodes) > MAX_NODES or len(edges) > 3 * MAX_NODES:
                raise TooLarge
        order = _children_first((edge.node, edge.children) for edge in edges)
        rank = {node: place for place, node in enumerate(order or range(len(nodes))[::-1])}
        edges.sort(key=lambda edge: rank[edge.node])
        endless = [descent.endless[rule.step] for rule in skeleton]
        unguessed = [number(inputs + each[1:]) for inputs, each in self._guesses(middles)]
        return Graph(nodes, roots, edges, bool(edges) and order is None, endless, unguessed)

    def _descent(self, steps: tuple[Step, ...]) -> Descent:
        if steps in self._descents:
            return self._descents[steps]
        frontier = list(dict.fromkeys(_pick(goal, self.inputs) for goal in self.goals))
        descent = Descent(
            {step: {} for step in steps}, {step: [] for step in steps}, list(frontier)
        )
        seen = set(frontier)
        for depth in itertools.count():
            if depth > MAX_DEPTH or len(seen) > MAX_NODES:
                raise TooLarge
            known = len(descent.inputs)
            for step in steps:
                rows = self._join(
                    [dict(zip(self.inputs, each)) for each in frontier], step.literals
                )
                for row, endless in zip(rows, self._below_zero(step, rows)):
                    if endless:
                        descent.endless[step].append(row)
                        continue
                    descent.moves[step].setdefault(_pick(row, self.inputs), []).append(row)
                    for child in (_pick(row, call) for call in step.calls):
                        if child not in seen:
                            seen.add(child)
                            descent.inputs.append(child)
            if not (frontier := descent.inputs[known:]):
                break
        self._descents[steps] = descent
        return descent

    def _below_zero(self, step: Step, rows: list[Binding]) -> list[bool]:
        """Which rows count a number down past zero, where only a guard could stop it."""
        below = np.zeros(len(rows), bool)
        if not all(each.predicate in self.problem.language.facts for each in step.literals):
            numbers = self.oracle.symbols.numbers
            for call in step.calls:
                for pair in zip(self.inputs, call):
                    old, new = (numbers(np.array([row[v] for row in rows], np.intp)) for v in pair)
                    below |= (new < 0) & (new < old)
        flags: list[bool] = below.tolist()
        return flags

    def _reversible(self, rule: Rule) -> bool:
        """Whether the builders can run backwards, from the head's outputs to the calls' results."""
        if rule.ignores_results:
            return False
        if any(self.oracle.kind(builder.predicate) == "impure" for builder in rule.builders):
            return False
        rows = self._join(self.goals, rule.step.literals + rule.expressions)[:3]
        bindings = _table(rows) if rows else None
        for builder in reversed(rule.builders):
            if bindings is not None and len(bindings.origins):
                bindings, doubtful = join(self.oracle, bindings, builder, MAX_NODES)
                if len(doubtful):
                    return False
        return True

    def _with_results(self, rule: Rule, rows: list[Binding], pools: Pools | None) -> list[Binding]:
        """The rows, with every result of the calls from which the head's outputs follow."""
        if pools is None or not rule.builders:
            return self._join(rows, rule.expressions + rule.builders[::-1])
        guesses = []
        for row in rows:
            options = [
                dict.fromkeys(each[1:] for each in pools.get(_pick(row, call), ()))
                for call in rule.step.calls
            ]
            for results in itertools.product(*options):
                guesses.append(_with(row, rule.results, results, least=RESULTS))
        return self._join(guesses, rule.expressions + rule.builders)

    def _pools(self, skeleton: Skeleton, descent: Descent) -> tuple[Pools, list[Values]]:
        """For each input, the outputs that the rules reach by running forwards from a base case.

        A base case is guessed at the end of each chain. Some of the other inputs are returned too.
        """
        below: dict[Values, list[Values]] = {each: [] for each in descent.inputs}
        for step, moves in descent.moves.items():
            for inputs, rows in moves.items():
                below[inputs] += [_pick(row, call) for row in rows for call in step.calls]
        heights: dict[Values, int] = {}
        for inputs in _children_first(below.items()) or ():
            heights[inputs] = 1 + max((heights[child] for child in below[inputs]), default=-1)
        pools: Pools = {each: {} for each in descent.inputs}
        highest = 0 if len(skeleton[0].step.calls) > 1 else 1
        for inputs, guess in self._guesses([each for each in heights if heights[each] <= highest]):
            pools[inputs][guess] = None
        for _, level in itertools.groupby(
            sorted(heights, key=heights.__getitem__), heights.__getitem__
        ):
            own = list(level)
            for rule in skeleton:
                rows = [
                    _with({-1: results[0][0], **move}, rule.results, [each[1:] for each in results])
                    for inputs in own
                    for move in descent.moves[rule.step].get(inputs, ())
                    for results in itertools.product(
                        *(pools[_pick(move, c)] for c in rule.step.calls)
                    )
                    if results[0][0] == results[-1][0]
                ]
                for row in self._join(rows, rule.expressions + rule.builders):
                    pool = pools[_pick(row, self.inputs)]
                    if len(pool) < MAX_RESULTS:
                        pool[row[-1], *_pick(row, self.outputs)] = None
        middles = [each for each, height in heights.items() if height > highest]
        return pools, middles[:: len(middles) // UNGUESSED + 1]

    def _guesses(self, inputs: list[Values]) -> Iterator[tuple[Values, Values]]:
        """What a base case may give for the inputs, in a pool's form: its outputs are expressions."""
        rows = [dict(zip(self.inputs, each)) for each in inputs]
        types, expressions = self.problem.language.head.types, self.vocabulary.expressions
        options = [[c for c in expressions if compatible(c.type, types[o])] for o in self.outputs]
        for guess, columns in enumerate(itertools.islice(itertools.product(*options), 8)):
            support = tuple(dict.fromkeys(each for column in columns for each in column.support))
            for row in self._join(rows, support):
                yield _pick(row, self.inputs), (guess, *(row[c.variable] for c in columns))

    def _join(self, rows: list[Binding], literals: Body) -> list[Binding]:
        if not rows or not literals:
            return rows
        if len(rows) > 4 * MAX_NODES:
            raise TooLarge
        self.problem.charge(costs.joining_rows(len(literals), len(rows)))
        columns = join_all(self.oracle, _table(rows), literals, 4 * MAX_NODES).columns
        return [dict(zip(columns, each)) for each in zip(*(c.tolist() for c in columns.values()))]


def table(rows: list[Binding], variables: Iterable[Variable]) -> Bindings:
    columns = {v: np.array([row.get(v, MISSING) for row in rows], np.intp) for v in variables}
    return start(columns, len(rows))


def _table(rows: list[Binding]) -> Bindings:
    return table(rows, rows[0])


def _pick(row: Binding, variables: Sequence[Variable]) -> Values:
    return tuple([row[variable] for variable in variables])


def _with(
    row: Binding, variables: Sequence[Sequence[Variable]], values: Sequence[Values], least: int = 0
) -> Binding:
    pairs = zip(itertools.chain(*variables), itertools.chain(*values))
    return row | {variable: value for variable, value in pairs if variable >= least}


def _children_first(links: Iterable[tuple[_T, Sequence[_T]]]) -> list[_T] | None:
    """The nodes in an order with children before parents, or None if there is a cycle."""
    sorter: graphlib.TopologicalSorter[_T] = graphlib.TopologicalSorter()
    for node, children in links:
        sorter.add(node, *children)
    try:
        return list(sorter.static_order())
    except graphlib.CycleError:
        return None
