"""Recursive functions of several clauses, found by working back from the examples' outputs.

A recursive call is guessed to give a part of the head's output, and the guess is checked by building
that output again. A few clauses without guards then derive the examples, and those derivations say
at each subgoal which clauses are right. So each guard is a small problem of its own.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, flags_at, to_bits, to_flags, union
from gelog.coverage.symbols import MISSING
from gelog.fitness import costs
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.clauses import ClauseBuilder
from gelog.guidance.functions.expressions import Call, Expression, Name, Primitive, names_in
from gelog.guidance.functions.vocabulary import CALL_LEVEL
from gelog.guidance.recursion.effort import Effort
from gelog.guidance.recursion.guards import Guard, Guards
from gelog.guidance.recursion.subgoals import NONE, Input, Inputs, Subgoals
from gelog.logic.helpers import helper
from gelog.logic.modes import ANY_TYPE, INPUT, OUTPUT, Mode
from gelog.logic.programs import Clause, Predicate, Program, size_of

# These bound the work. They are above what the tasks that were tried need.
CHARACTERS = 900  # in the examples past the first few
MAX_GOALS = 4000
MAX_STEPS = 6
MAX_BUILDERS = 5
MAX_BASES = 16
MAX_RULES = 14  # among which sets are chosen
MAX_RECURSIVE = 3
RULE_SETS = 5  # that are given guards
DERIVED = 0.75  # the least share of the examples that a set of rules must derive
ERROR_SIZE = 3  # an example that is not derived counts as this many literals
NOISE = 0.1  # the share of wrong subgoals that a guard may let through, at a second try
NO_CALL = -1

# The parts of an output that a recursive call may have given, besides the whole of it.
PARTS = [
    Primitive(Mode(Predicate("part", 2, goal), INPUT + OUTPUT, (ANY_TYPE, ANY_TYPE)), (0,), 1)
    for goal in (
        *(f"compound({{0}}), arg({place}, {{0}}, {{1}})" for place in (1, 2, 3)),
        "{0} = [_, _|{1}]",
        "is_list({0}), lists:append({1}, [_], {0})",
        "integer({0}), {0} > 0, {1} is {0} - 1",
    )
]


class Rule(NamedTuple):
    """A clause without a guard: the step of its call, if it has one, and an entry for its output."""

    step: int
    value: int


class Edge(NamedTuple):
    """A rule gives a goal's output, if the `child` goal holds."""

    goal: int
    rule: Rule
    child: int


def derived_programs(effort: Effort) -> Iterator[Program]:
    """Those whose outputs are built by one call come first, and then those that need two."""
    inputs = Inputs([Input(effort, *pair) for pair in zip(effort.names, effort.given.T)])
    if not (steps := inputs.steps(1)[:MAX_STEPS]):
        return
    count = max(int(np.count_nonzero(np.cumsum(effort.sizes) <= CHARACTERS)), 4)
    subgoals = Subgoals(effort, inputs, steps, effort.given[:count])
    if NONE in subgoals.heights:
        return
    for level in (CALL_LEVEL + 1, 2 * CALL_LEVEL + 1):
        graph = Derivations(effort, subgoals, effort.wanted[:count], level)
        if len(graph.nodes) >= MAX_GOALS:
            return
        rule_sets = graph.rule_sets()
        for tolerance in (0, NOISE):
            found = [each for rules in rule_sets if (each := _guarded(graph, rules, tolerance))]
            for _, clauses in sorted(dict.fromkeys(found), key=lambda each: each[0]):
                yield effort.program(helper(effort.function.mode, clauses))


class Derivations:
    """Every way in which rules derive the examples. A goal is a node of the subgoals and an output."""

    def __init__(self, effort: Effort, subgoals: Subgoals, wanted: Ids, level: int) -> None:
        self.effort, self.subgoals = effort, subgoals
        self.result = Name("result", effort.kind)
        self.named = subgoals.named(np.arange(len(subgoals.values)))
        self._numbers: dict[tuple[int, int], int] = {}
        self.roots = [self._number(*each) for each in zip(subgoals.roots, wanted.tolist())]
        self.bank, builders, bases = self._expressions(level)
        self.edges: list[Edge] = []
        done = 0
        while done < len(self._numbers) < MAX_GOALS:
            frontier, first = np.array(list(self._numbers)[done:], np.intp), done
            done = len(self._numbers)
            self._expand(first, frontier, builders)
        self.nodes, outputs = np.array(list(self._numbers), np.intp).T
        self.base_values = {
            each: self._values(each, np.arange(len(subgoals.values))) for each in bases
        }
        for entry, values in self.base_values.items():
            goals = np.flatnonzero(values[self.nodes] == outputs).tolist()
            self.edges += [Edge(goal, Rule(NO_CALL, entry), NONE) for goal in goals]
        heights = subgoals.heights[self.nodes].tolist()
        self.edges.sort(key=lambda edge: heights[edge.goal])
        self.edges = self.used(self.edges)

    def used(self, edges: Sequence[Edge]) -> list[Edge]:
        """Those of the edges that take part in a whole derivation of an example."""
        derived = self.derived([(edge, 1) for edge in edges])
        reached, found = set(self.roots), []
        for edge in reversed(edges):
            if edge.goal in reached and derived[edge.child]:
                reached.add(edge.child)
                found.append(edge)
        return found[::-1]

    def derived(self, edges: Sequence[tuple[Edge, int]]) -> list[int]:
        """For each goal, the choices of clauses that derive it. A choice is a bit, set where it has
        the edge. The last item stands for no goal, so that a base case needs nothing."""
        found = [0] * len(self.nodes) + [-1]
        for (goal, _, child), choices in edges:
            found[goal] |= choices & found[child]
        self.effort.calls.work += costs.FOLLOWING_EDGE * len(edges)
        self.effort.spend()
        return found

    def missed(self, edges: Sequence[tuple[Edge, int]], choices: int) -> Ids:
        """How many examples each choice fails to derive."""
        derived = self.derived(edges)
        every = (1 << choices) - 1
        counts: Ids = np.sum([~to_flags(derived[root] & every, choices) for root in self.roots], 0)
        return counts

    def rule_sets(self) -> list[tuple[Rule, ...]]:
        """The small sets of recursive rules that derive most examples, with the help of any base."""
        uses = Counter(edge.rule for edge in self.edges if edge.rule.step != NO_CALL)
        rules = [rule for rule, _ in uses.most_common(MAX_RULES)]
        sets = [own for n in range(MAX_RECURSIVE) for own in itertools.combinations(rules, n + 1)]
        if not sets:
            return []
        choices = {rule: to_bits(np.array([rule in own for own in sets])) for rule in rules}
        edges = [(e, -1 if e.rule.step == NO_CALL else choices.get(e.rule, 0)) for e in self.edges]
        missed = self.missed(edges, len(sets))
        sizes = {rule: _size(self.clause(rule, ())) for rule in rules}
        prices = ERROR_SIZE * missed + [sum(map(sizes.__getitem__, own)) for own in sets]
        best = np.argsort(prices, kind="stable")
        best = best[missed[best] <= (1 - DERIVED) * len(self.roots)]
        return [sets[index] for index in best[:RULE_SETS].tolist()]

    def applies(self, rule: Rule, nodes: Ids) -> Flags:
        """Where the rule gives some output, right or wrong."""
        if rule.step == NO_CALL:
            return np.not_equal(self.base_values[rule.value][nodes], MISSING)
        found: Flags = self.subgoals.children[rule.step, nodes] != NONE
        for name in names_in(self.bank.expression(rule.value)):
            if name != self.result:
                found &= self.named[name][nodes] != MISSING
        return found

    def clause(self, rule: Rule, tests: Sequence[Call]) -> Clause:
        function, inputs = self.effort.function, self.subgoals.inputs
        meanings: dict[Name, Expression] = inputs.meanings
        if rule.step != NO_CALL:
            meanings[self.result] = function.call(inputs.arguments(self.subgoals.steps[rule.step]))
        head = function.mode.predicate, function.arguments(inputs.names)
        return ClauseBuilder(True, meanings).clause(*head, tests, self.bank.expression(rule.value))

    def _number(self, node: int, output: int) -> int:
        return self._numbers.setdefault((node, output), len(self._numbers))

    def _guesses(self, outputs: Ids) -> tuple[Ids, Ids]:
        """The results that a call may have given, each with the position of its output."""
        parts = np.stack([outputs, *(self.effort.calls.apply(p, [outputs]) for p in PARTS)], axis=1)
        pairs = dict.fromkeys(
            (n, each) for n, own in enumerate(parts.tolist()) for each in own if each
        )
        positions, results = np.array(list(pairs), np.intp).T
        return positions, results

    def _expressions(self, level: int) -> tuple[Bank, list[int], list[int]]:
        """A bank, its entries that build many outputs from a result, and those for a base case."""
        nodes, outputs = np.array(list(self._numbers), np.intp).T
        goals, results = self._guesses(outputs)
        given = {name: values[nodes[goals]] for name, values in self.named.items()}
        bank = Bank(self.effort.vocabulary, given | {self.result: results})
        for each in range(1, level + 1):
            self.effort.spend(bank.grow(each))
        entries = bank.cheapest(bank.of_kind(self.effort.kind))
        builds = np.array([self.result in names_in(bank.expression(e)) for e in entries.tolist()])
        hits = (bank.values[entries] == outputs[goals]).sum(axis=1)
        # An expression must build more outputs than chance would let it.
        often = np.flatnonzero(builds & (hits >= 2))
        builders = entries[often[np.argsort(-hits[often], kind="stable")[:MAX_BUILDERS]]]
        return bank, builders.tolist(), entries[~builds][:MAX_BASES].tolist()

    def _expand(self, first: int, frontier: Ids, builders: list[int]) -> None:
        """Add the edges from some goals, which are numbered from `first`."""
        nodes, outputs = frontier.T
        goals, results = self._guesses(outputs)
        children = self.subgoals.children.T.tolist()
        for builder in builders:
            built = self._values(builder, nodes[goals], results) == outputs[goals]
            for goal, result in zip(goals[built].tolist(), results[built].tolist()):
                for step, child in enumerate(children[nodes[goal]]):
                    if child != NONE:
                        number = self._number(child, result)
                        self.edges.append(Edge(first + goal, Rule(step, builder), number))
            self.effort.calls.work += costs.NEW_EDGE * np.count_nonzero(built) * len(children[0])
            self.effort.spend()

    def _values(self, entry: int, nodes: Ids, results: Ids | None = None) -> Ids:
        given = {name: values[nodes] for name, values in self.named.items()}
        given[self.result] = np.zeros_like(nodes) if results is None else results
        return self.bank.evaluate(np.full(len(nodes), entry), given)


def _guarded(
    graph: Derivations, rules: tuple[Rule, ...], tolerance: float
) -> tuple[int, tuple[Clause, ...]] | None:
    """The cheapest clauses, with guards, from these rules and any base cases; and their cost."""
    edges = graph.used([e for e in graph.edges if e.rule in rules or e.rule.step == NO_CALL])
    goals = union([np.array([edge.goal for edge in edges], np.intp)])
    place = dict(zip(goals.tolist(), range(len(goals))))
    guards = Guards(graph.effort, graph.subgoals, graph.nodes[goals])
    options: list[tuple[Rule, Guard, Clause]] = []
    for rule in dict.fromkeys(edge.rule for edge in edges):
        right = flags_at(np.array([place[e.goal] for e in edges if e.rule == rule]), len(goals))
        wrong = graph.applies(rule, graph.nodes[goals]) & ~right
        for tests, holds in guards.cover(right, wrong, tolerance):
            options.append((rule, Guard(tests, holds & right), graph.clause(rule, tests)))
    options = _undominated(options)[:MAX_RULES]
    if not options:
        return None
    # Choice n has the options whose bits are set in n.
    chosen = np.arange(1 << len(options))[:, None] >> np.arange(len(options)) & 1
    bits = [to_bits(column == 1) for column in chosen.T]
    allowed = [
        (edge, own)
        for (edge, (own, (rule, guard, _))) in itertools.product(edges, zip(bits, options))
        if rule == edge.rule and guard.holds[place[edge.goal]]
    ]
    missed = graph.missed(allowed, len(chosen))
    prices = ERROR_SIZE * missed + chosen @ [_size(clause) for _, _, clause in options]
    limits = graph.effort.language.limits
    room = min(limits.max_clauses, limits.max_recursive_clauses)
    usable = np.flatnonzero((chosen.sum(1) <= room) & (missed <= (1 - DERIVED) * len(graph.roots)))
    if not len(usable):
        return None
    best = usable[prices[usable].argmin()]
    own = [each for each, bit in zip(options, chosen[best]) if bit]
    own.sort(key=lambda option: option[0].step != NO_CALL)
    return int(prices[best]), tuple(clause for _, _, clause in own)


def _undominated(options: list[tuple[Rule, Guard, Clause]]) -> list[tuple[Rule, Guard, Clause]]:
    """The recursive clauses, and then the base cases that hold somewhere that no smaller one does."""
    kept = [each for each in options if each[0].step != NO_CALL]
    bases: list[Flags] = []
    for rule, guard, clause in sorted(options, key=lambda each: _size(each[2])):
        if rule.step == NO_CALL and all((guard.holds & ~other).any() for other in bases):
            bases.append(guard.holds)
            kept.append((rule, guard, clause))
    return kept


def _size(clause: Clause) -> int:
    return 1 + size_of(clause.body)
