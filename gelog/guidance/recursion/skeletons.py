"""Skeletons: recursive clauses that have no guard yet."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.bindings import join, join_all, start
from gelog.coverage.symbols import MISSING
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.guidance.assignments import Column
from gelog.guidance.bodies import Body, body_size
from gelog.guidance.conditions import Conditions
from gelog.guidance.recursion.values import magnitude
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import Literal, variables_of
from gelog.logic.terms import Variable

RESULTS = 500  # the outputs of recursive calls are numbered from here
PARTIAL = 600  # a result that is half built
MAX_DEPTH = 300
MAX_STEPS = 60
MAX_BUILDERS = 30
MAX_SKELETONS = 600
MAX_FILLINGS = 20_000  # of builders' arguments that are looked at, for all the steps together
ROWS = 24


class Step(NamedTuple):
    """How the inputs of one or two recursive calls come from the head's."""

    literals: Body
    calls: tuple[tuple[Variable, ...], ...]


class Rule(NamedTuple):
    """A recursive clause without its guards: the step to its calls, and how their outputs are used."""

    step: Step
    results: tuple[tuple[Variable, ...], ...]  # each call's outputs; a head variable passes through
    expressions: Body = ()  # of the head's inputs, for the builders to use
    builders: Body = ()  # they make the head's outputs

    @property
    def size(self) -> int:
        literals = tuple(dict.fromkeys(self.step.literals + self.expressions + self.builders))
        return body_size(literals) + len(self.results)

    @property
    def ignores_results(self) -> bool:
        """Whether only a guard could use what the calls return, as in the maximum of a list."""
        used = set(variables_of(self.builders))
        return any(v >= RESULTS and v not in used for results in self.results for v in results)


Skeleton = tuple[Rule, ...]


class Vocabulary:
    """The expressions over the head's inputs, and the skeletons that they make."""

    def __init__(self, problem: Problem, language: Language) -> None:
        """The language is the problem's, under the head mode with which the calls are made."""
        self.problem, self.language = problem, language
        head = self.language.head
        self.inputs, self.outputs = head.positions(INPUT), head.positions(OUTPUT)
        rows = np.arange(problem.positives)[:: problem.positives // ROWS + 1]
        self._values = {i: problem.fast.args[i][rows] for i in self.inputs}
        own = [Column(i, head.types[i], values) for i, values in self._values.items()]
        found = Conditions(problem, own, rows, rows >= 0, levels=2)
        self.work = found.work
        self.expressions = found.columns
        self._choices = list(found.columns)
        self._fillings_left = MAX_FILLINGS
        for generator in found.generators:
            types = self.language.scope(self._head(), generator.literals).types
            for variable in set(generator.literals[-1].variables) - set(self.inputs):
                if variable not in variables_of(generator.literals[:-1]) and variable in types:
                    choice = Column(variable, types[variable], rows[:0], support=generator.literals)
                    self._choices.append(choice)
        self._choices.sort(key=lambda column: (len(column.support), column.variable))
        self.skeletons = self._skeletons() if CONSTANT not in head.marks else []

    def body(self, rule: Rule) -> Body:
        calls = []
        for inputs, outputs in zip(rule.step.calls, rule.results):
            args = dict(zip(self.inputs + self.outputs, inputs + outputs))
            calls.append(Literal(self.language.target, tuple(args[i] for i in sorted(args))))
        return tuple(
            dict.fromkeys((*rule.step.literals, *rule.expressions, *calls, *rule.builders))
        )

    def _head(self) -> Literal:
        return Literal(self.language.target, tuple(range(self.language.target.arity)))

    def _skeletons(self) -> list[Skeleton]:
        """One rule; two rules on one step; or two steps whose outputs pass through. Smallest first."""
        steps = self._steps()
        pairs = [
            Step(tuple(dict.fromkeys(one.literals + other.literals)), one.calls + other.calls)
            for one, other in itertools.combinations(steps[:6], 2)
        ]
        found: list[Skeleton] = []
        shapes: dict[int, list[Rule]] = {}  # they depend only on the number of calls
        for step in steps + pairs:
            self.problem.charge(0)  # the clock may stop a long listing
            if len(step.calls) not in shapes:
                shapes[len(step.calls)] = list(self._rules(step))
                self.work += costs.LISTING_RULE * len(shapes[len(step.calls)])
            every = (rule._replace(step=step) for rule in shapes[len(step.calls)])
            rules = heapq.nsmallest(MAX_BUILDERS, every, key=lambda rule: rule.size)
            found += [(rule,) for rule in rules if not rule.ignores_results]
            if len(step.calls) == 1 and step in steps[:3]:
                found += [(rules[0], rule) for rule in rules]
                found += itertools.combinations(rules[1:5], 2)
        passing = [Rule(step, (self.outputs,)) for step in steps[:6]]
        found += itertools.combinations(passing, 2)
        room = min(self.language.limits.max_recursive_clauses, self.language.limits.max_clauses)
        found = [skeleton for skeleton in found if len(skeleton) < room]
        return sorted(found, key=search_order)[:MAX_SKELETONS]

    def _steps(self) -> list[Step]:
        types = self.language.head.types
        options = [[c for c in self._choices if compatible(c.type, types[i])] for i in self.inputs]
        ends = {
            (i, column.variable): self._ends(i, column)
            for i, own in zip(self.inputs, options)
            for column in own
        }
        if "shrinks" not in ends.values():
            for i, own in zip(self.inputs, options):
                ends |= {(i, c.variable): "shrinks" for c in own if self._dies_out(i, c)}
        steps = []
        for columns in itertools.islice(itertools.product(*options), 5000):
            literals = tuple(dict.fromkeys(each for column in columns for each in column.support))
            verdicts = [ends[i, column.variable] for i, column in zip(self.inputs, columns)]
            finite = all(literal.predicate in self.language.facts for literal in literals)
            if "shrinks" in verdicts or (finite and "moves" in verdicts):
                steps.append(Step(literals, (tuple(column.variable for column in columns),)))
        return sorted(steps, key=lambda step: len(step.literals))[:MAX_STEPS]

    def _ends(self, position: int, column: Column) -> str:
        """Whether an expression `shrinks` an input, `moves` away from it, or neither."""
        if position not in variables_of(column.support):
            return ""
        oracle = self.problem.oracle
        rows = len(self._values[position])
        after = join_all(oracle, start(dict(self._values), rows), column.support).columns
        old, new = (magnitude(oracle.symbols, after[v]) for v in (position, column.variable))
        return "shrinks" if len(old) and (new < old).all() else "moves"

    def _dies_out(self, position: int, column: Column) -> bool:
        """Whether a computed step, taken again and again, comes to an end, as at a board's edge."""
        if [set(each.variables) for each in column.support] != [{position, column.variable}]:
            return False
        values = self._values[position][:3]
        if column.support[0].predicate in self.language.facts:
            return False
        for _ in range(MAX_DEPTH):
            self.work += costs.STEP_ON_VALUES
            before = start({position: values}, len(values))
            after, doubtful = join(self.problem.oracle, before, column.support[0])
            if len(doubtful):  # a call that runs away has not come to an end
                return False
            if len(after.origins) > len(values) or not len(
                values := after.columns[column.variable]
            ):
                return not len(values)
        return False

    def _rules(self, step: Step) -> Iterator[Rule]:
        """Every output passes through, or one is built from its results, or is an expression."""
        calls = range(len(step.calls))
        yield Rule(step, (self.outputs,) * len(calls))
        for output in self.outputs:
            own = [RESULTS + call for call in calls]
            results = tuple(tuple(r if o == output else o for o in self.outputs) for r in own)
            kind = self.language.head.types[output]
            for expressions, builder in self._builders(own, output, kind):
                yield Rule(step, results, expressions, (builder,))
                if not expressions:
                    first = builder.substitute({output: PARTIAL})
                    for more, second in self._builders([PARTIAL], output, kind):
                        yield Rule(step, results, more, (first, second))
            for column in self.expressions:
                if column.support and compatible(column.type, kind):
                    *before, last = column.support
                    yield Rule(
                        step, results, tuple(before), (last.substitute({column.variable: output}),)
                    )

    def _builders(
        self, results: Sequence[Variable], output: Variable, kind: str
    ) -> Iterator[tuple[Body, Literal]]:
        """Literals that make the output from all the results, and from expressions."""
        given = [Column(variable, kind, np.array([MISSING])) for variable in results]
        for mode in self.language.background:
            for place in mode.positions(OUTPUT) if CONSTANT not in mode.marks else ():
                if compatible(mode.types[place], kind) and not mode.negated:
                    for columns in self._fillings(mode, place, given):
                        args = [column.variable for column in columns]
                        support = (each for column in columns for each in column.support)
                        args.insert(place, output)
                        yield tuple(dict.fromkeys(support)), Literal(mode.predicate, tuple(args))

    def _fillings(
        self, mode: Mode, place: int, results: list[Column]
    ) -> Iterator[tuple[Column, ...]]:
        kinds = [kind for position, kind in enumerate(mode.types) if position != place]
        options = [[c for c in results + self.expressions if compatible(c.type, k)] for k in kinds]
        for columns in itertools.islice(itertools.product(*options), 2000):
            if not self._fillings_left:
                return
            self._fillings_left -= 1
            used = [column.variable for column in columns]
            if all(used.count(result.variable) == 1 for result in results):
                yield columns


def search_order(skeleton: Skeleton) -> int:
    """Literals that rules share count once. Long steps, constants and builders count more."""
    literals = {each for r in skeleton for each in r.step.literals + r.expressions + r.builders}
    constants = sum(len(each.args) == 1 for each in literals)
    detour = max(abs(len(rule.step.literals) - len(rule.step.calls)) for rule in skeleton)
    builds = any(rule.builders for rule in skeleton)
    return len(literals) + len(skeleton) + constants + detour + builds
