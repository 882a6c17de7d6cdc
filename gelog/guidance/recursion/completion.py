"""Completes a skeleton: scores every choice of guards and base case at once, on its graph."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, flags_at, union
from gelog.fitness import costs
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body, body_size, clause_of, plain_head
from gelog.guidance.conditions import UNBOUND, Conditions
from gelog.guidance.recursion.skeletons import Rule, Skeleton, Vocabulary
from gelog.guidance.recursion.unfolding import Binding, Graph, table
from gelog.logic.modes import INPUT, OUTPUT
from gelog.logic.programs import Program, variables_of

MAX_BASES = 128
MAX_GUARDS = (160, 24)  # for each rule, when there is one and when there are two
MAX_PAIRS = 4000
EFFORT = 0.12  # of what is spent on a refinements's conditions


class Choices(NamedTuple):
    """Conjunctions, or for bases alternatives of them, with the rows for which each holds."""

    bodies: list[tuple[Body, ...]]
    holds: Flags

    @property
    def sizes(self) -> Ids:
        return np.array([sum(map(body_size, each)) for each in self.bodies], np.intp)

    def any(self) -> "Choices":
        """One choice that holds wherever any of these does."""
        return Choices([((),)], np.any(self.holds, axis=0, keepdims=True))

    def take(self, which: Ids) -> "Choices":
        return Choices([self.bodies[index] for index in which.tolist()], self.holds[which])


class Completion:
    """Scores the choices of guards and base case for one skeleton, on the skeleton's graph."""

    def __init__(
        self, vocabulary: Vocabulary, skeleton: Skeleton, graph: Graph, positives: int
    ) -> None:
        """The first `positives` of the graph's roots are positive."""
        self.vocabulary, self.skeleton, self.graph = vocabulary, skeleton, graph
        self.problem, self.language = vocabulary.problem, vocabulary.language
        self.positives = positives
        self._edges = [
            [e for e in graph.edges if e.rule == index] for index in range(len(skeleton))
        ]
        self._open = [Choices([((),)], np.ones((1, len(own)), bool)) for own in self._edges]
        self._wanted = flags_at(np.array(graph.roots[:positives]), len(graph.nodes))
        for edge in reversed(graph.edges):
            self._wanted[list(edge.children)] |= self._wanted[edge.node]

    def programs(self) -> Iterator[Program]:
        """Whole programs, those with the shortest description on the graph's examples first."""
        if not all(any(self._wanted[edge.node] for edge in own) for own in self._edges):
            return
        bases = self._bases()
        if not bases.bodies:
            return
        anywhere = bases.any()
        guards = [self._guards(index, anywhere) for index in range(len(self.skeleton))]
        slots = [*guards, bases]
        if not all(slot.bodies for slot in slots):
            return
        proved = self._prove(guards, bases)
        tp, fp = (
            proved[: self.positives].sum(0, np.int16),
            proved[self.positives :].sum(0, np.int16),
        )
        errors = (self.positives - tp + fp).ravel()
        close = np.flatnonzero(errors <= errors.min() + 1)
        picks = np.unravel_index(close, tp.shape)
        size = np.sum([slot.sizes[pick] for slot, pick in zip(slots, picks)], axis=0)
        self.problem.charge(costs.ranking_completions(proved.size))
        # Of equals, the narrowest is likeliest to give no further, wrong answers.
        breadths = [slot.holds.sum(1)[pick] for slot, pick in zip(slots, picks)]
        for best in np.lexsort((*breadths, size, errors[close]))[:60].tolist():
            *tests, cases = (slot.bodies[pick[best]] for slot, pick in zip(slots, picks))
            steps = [
                self.vocabulary.body(rule) + test for rule, (test,) in zip(self.skeleton, tests)
            ]
            clauses = [clause_of(body, self.language) for body in (*cases, *steps)]
            self.problem.charge(costs.WRITING_CLAUSE * len(clauses))
            if all(clauses):
                yield Program(tuple(filter(None, clauses)))

    def _bases(self) -> Choices:
        """Base cases that enough positives reach: each output equated, and at most one more test."""
        head, outputs = self.language.head, self.vocabulary.outputs
        values = table(self.graph.nodes, range(head.predicate.arity)).columns
        columns = [
            Column(i, head.types[i], each, UNBOUND if i in outputs else 0)
            for i, each in values.items()
        ]
        tests = self._tests(columns, self._wanted, columns)
        mentions = [set(variables_of(body)) & set(outputs) for (body,) in tests.bodies]
        cases = Choices([((),)], np.ones((1, len(self.graph.nodes)), bool))
        for output in outputs:
            cases = self._conjoined(
                cases, tests.take(np.flatnonzero([output in m for m in mentions]))
            )
        cases = cases if outputs else tests
        room = min(self.language.limits.max_recursive_clauses, self.language.limits.max_clauses)
        two = room >= len(self.skeleton) + 2
        if self._reach(cases.any())[0] * 2 < self.positives:
            return cases.take(np.arange(0))
        reach = self._reach(cases)
        both = any(len(rule.step.calls) > 1 for rule in self.skeleton)
        cases = cases.take(np.flatnonzero(reach >= (0 if both else self.positives / 5))[:40])
        cases = _distinct(_joined(cases, self._conjoined(cases, tests)))
        cases = cases.take(np.flatnonzero(~cases.holds[:, self.graph.unguessed].any(axis=1)))
        if two:
            # Likely partners are small, and true only where few others are.
            share = (cases.holds & self._wanted).sum(1) / (cases.holds.sum(1) + 1)
            partners = cases.take(np.argsort(cases.sizes - 4 * share.round(6), kind="stable")[:24])
            cases = _distinct(_joined(cases, _alternatives(partners)))
        reach = self._reach(cases)
        tight = self._reach(cases, negatives=True)
        enough = np.flatnonzero(
            (reach * 2 >= self.positives) & (reach >= 0.7 * reach.max(initial=0))
        )
        by_size = enough[np.argsort((cases.sizes - reach)[enough], kind="stable")]
        by_fit = enough[np.argsort((cases.sizes / 4 - reach + tight)[enough], kind="stable")]
        return cases.take(union([each[: MAX_BASES // 2] for each in (by_size, by_fit)]))

    def _guards(self, index: int, bases: Choices) -> Choices:
        """The tests on a rule's variables that lose fewest positives, and no test at all."""
        rule, edges, endless = self.skeleton[index], self._edges[index], self.graph.endless[index]
        rows = [edge.row for edge in edges] + endless
        wanted = np.array([self._wanted[edge.node] for edge in edges] + [False] * len(endless))
        tests = self._tests(self._columns(rule, rows), wanted)
        guards = _joined(Choices([((),)], np.ones((1, len(rows)), bool)), tests)
        if endless:
            late = set(rows[0]) - set(endless[0])
            early = [late.isdisjoint(variables_of(body)) for (body,) in guards.bodies]
            guards = guards.take(
                np.flatnonzero(np.array(early) & ~guards.holds[:, len(edges) :].any(axis=1))
            )
        guards = Choices(guards.bodies, guards.holds[:, : len(edges)])
        trial = [guards if other == index else each for other, each in enumerate(self._open)]
        proved = self._prove(trial, bases).reshape(len(self.graph.roots), -1)
        kept = proved[: self.positives].sum(0)
        order = np.lexsort((guards.sizes, -kept))
        return guards.take(
            order[kept[order] * 2 >= self.positives][: MAX_GUARDS[len(self.skeleton) - 1]]
        )

    def _columns(self, rule: Rule, rows: list[Binding]) -> list[Column]:
        language, body = self.language, self.vocabulary.body(rule)
        types = language.scope(plain_head(language), body).types
        values = table(rows, [variable for variable in types if variable in rows[0]]).columns
        # Tests on the head's inputs can run before the call, so they are tried first.
        early = {*self.vocabulary.inputs, *variables_of(rule.step.literals + rule.expressions)}
        return [Column(v, types[v], each, cost=int(v not in early)) for v, each in values.items()]

    def _tests(
        self, columns: list[Column], wanted: Flags, equatable: Sequence[Column] = ()
    ) -> Choices:
        """Conditions on some rows. Those that build terms from several others are left out."""
        show = self.problem.oracle.symbols.show
        compound = {c.type for c in columns if show(c.values[:1])[0][-1:] in ("]", ")")}
        modes = [
            mode
            for mode in self.language.background
            if mode.marks.count(INPUT) < 2
            or compound.isdisjoint(mode.types[i] for i in mode.positions(OUTPUT))
        ]
        found = Conditions(
            self.problem,
            columns,
            np.arange(len(wanted)),
            wanted,
            equatable,
            modes=modes,
            levels=4,
            effort=EFFORT,
            family=1,  # the skeleton's literals have the variables of family 0
        )
        self.problem.charge(found.work / 2 + costs.LISTING_TEST * len(found.conditions))
        holds = np.unpackbits(found.matrix, axis=1, count=len(wanted)).view(bool)
        return Choices([(found.literals(index),) for index in range(len(holds))], holds)

    def _conjoined(self, one: Choices, other: Choices) -> Choices:
        pairs = list(
            itertools.islice(
                itertools.product(range(len(one.bodies)), range(len(other.bodies))), MAX_PAIRS
            )
        )
        left, right = np.array(pairs, np.intp).reshape(-1, 2).T
        holds = one.holds[left] & other.holds[right]
        useful = np.flatnonzero((holds & self._wanted).any(axis=1)).tolist()
        self.problem.charge(costs.conjoining_tests(len(useful), holds.size))
        bodies = (one.bodies[left[n]][0] + other.bodies[right[n]][0] for n in useful)
        return Choices([(tuple(dict.fromkeys(body)),) for body in bodies], holds[useful])

    def _reach(self, bases: Choices, negatives: bool = False) -> Ids:
        """How many positives, or negatives, each base proves when the rules have no guards."""
        proved = self._prove(self._open, bases).reshape(len(self.graph.roots), -1)
        counts: Ids = (proved[self.positives :] if negatives else proved[: self.positives]).sum(0)
        return counts

    def _prove(self, guards: Sequence[Choices], bases: Choices) -> Flags:
        """Whether each example is proved, with an axis for each rule's guard and one for the base."""
        graph, shape = self.graph, [len(each.bodies) for each in guards]
        cases = np.packbits(bases.holds.T, axis=1)
        proved = np.empty((len(graph.nodes), *shape, cases.shape[1]), np.uint8)
        proved[:] = cases.reshape(len(cases), *[1] * len(shape), cases.shape[1])
        masks = [
            (each.holds.T * np.uint8(255)).reshape(
                each.holds.shape[1],
                *(size if axis == index else 1 for axis, size in enumerate(shape)),
                1,
            )
            for index, each in enumerate(guards)
        ]
        views, before = list(proved), -1
        while (count := int(np.bitwise_count(proved).sum()) if graph.cyclic else 0) != before:
            before, own = count, [iter(mask) for mask in masks]
            for edge in graph.edges:
                through = next(own[edge.rule])
                for child in edge.children:
                    through = through & views[child]
                views[edge.node] |= through
            self.problem.charge(costs.proving_on_graph(len(graph.edges), proved[0].size))
        return np.unpackbits(proved[graph.roots], axis=-1, count=len(bases.bodies)).view(bool)


def _joined(one: Choices, other: Choices) -> Choices:
    return Choices(one.bodies + other.bodies, np.concatenate([one.holds, other.holds]))


def _alternatives(cases: Choices) -> Choices:
    left, right = np.triu_indices(len(cases.bodies), 1)
    bodies = [cases.bodies[a] + cases.bodies[b] for a, b in zip(left.tolist(), right.tolist())]
    return Choices(bodies, cases.holds[left] | cases.holds[right])


def _distinct(choices: Choices) -> Choices:
    """The smallest of those that hold for the same rows."""
    packed, first = np.packbits(choices.holds, axis=1), dict[bytes, int]()
    for index in np.argsort(choices.sizes, kind="stable").tolist():
        first.setdefault(packed[index].tobytes(), index)
    return choices.take(np.array(list(first.values()), np.intp))
