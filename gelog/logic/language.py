"""The hypothesis language: which clauses a bias allows, and the order in which they can run."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gelog.logic.given import Given
from gelog.logic.helpers import mode_of, own_clauses
from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode, compatible
from gelog.logic.programs import (
    SAME,
    Argument,
    Clause,
    Definition,
    Literal,
    Predicate,
    Program,
    background_of,
    definitions_in,
)
from gelog.logic.terms import Constant, Variable

LONG_CLAUSE = 60  # literals or variables, where a function may have long clauses


class Default(int):
    """A limit that neither the bias nor the settings state."""


@dataclass(frozen=True)
class Limits:
    max_clauses: int = 100
    max_recursive_clauses: int = 100  # for a program that is recursive or has helpers
    max_body: int = Default(10)
    max_vars: int = Default(10)
    max_depth: int = 100  # layers of literals that feed each other: Aleph's `i`
    negation: bool = True  # of any predicate
    negatable: frozenset[str] = frozenset()  # names that may be negated even without `negation`
    invention: bool = True  # a program may define helpers
    negated_invention: bool = False  # they may be negated even without `negation`
    recursive_invention: bool = True  # they may be recursive
    aggregates: bool | None = None  # unless it is set: those of tables, and those declared
    unique_types: frozenset[str] = frozenset()  # a clause has one variable of each, no more
    min_positives: int = 0  # these three hold for each clause
    max_negatives: int | None = None
    min_accuracy: float = 0.0


class Scope(NamedTuple):
    """The variables known at a point in a clause. Those with a depth are bound."""

    types: dict[Variable, str]
    depths: dict[Variable, int]


@dataclass
class Language:
    """The clauses and programs that may be learned for one target."""

    head: Mode
    body: tuple[Mode, ...]
    limits: Limits = field(default_factory=Limits)
    constants: dict[Mode, list[tuple[Constant, ...]]] = field(default_factory=dict)
    comparisons: dict[Mode, str] = field(default_factory=dict)  # modes that test a threshold
    closed: frozenset[Mode] = frozenset()  # modes that cannot be asked for their constants
    facts: frozenset[Predicate] = frozenset()
    standalone: frozenset[Predicate] = frozenset()  # few answers even with nothing bound
    branching: float = 2.0  # the most answers, on average, that a call on the head's values has
    veto: Callable[[Clause], bool] | None = None
    outputs: tuple[int, ...] = ()  # the head's, if the target may be a function
    must_be_function: bool = False
    function_expected: bool = False  # it must be one, or has only pairs and predicates that compute
    long_clauses: bool = False  # a function's many small steps may go past the default limits
    given: Given | None = None
    ordinal: frozenset[str] = frozenset()  # types whose numbers only give an order, as dates' do
    directions: dict[Predicate, str] = field(default_factory=dict)  # declared, for free facts

    def __post_init__(self) -> None:
        self.target = self.head.predicate
        self.modes: dict[Predicate, list[Mode]] = {}
        for mode in self.body:
            self.modes.setdefault(mode.predicate, []).append(mode)
        self.recursive = self.target in self.modes
        # The kb has facts of the target, which its rules may call and then add to.
        self.extends_facts = self.recursive and self.target in self.facts
        self.background = tuple(mode for mode in self.body if mode.predicate != self.target)
        # Without constants, recursion or a choice of answers, a literal has few ways to fit noise.
        free = self.recursive or any(CONSTANT in mode.marks for mode in self.body)
        self.determinate = self.branching < 1.5 and not free
        self.computes = any(mode.predicate not in self.facts for mode in self.background)
        self.may_recurse = self.recursive or (
            self.limits.invention and self.limits.recursive_invention
        )
        # A helper's recursion needs a step that leads from a type back to it.
        self.may_loop = self.recursive or (
            self.may_recurse
            and any(
                mode.types.count(mode.types[place]) > 1
                for mode in self.background
                for place in mode.positions(OUTPUT)
            )
        )
        # The most clauses of a program that has helpers, theirs included.
        self.clause_room = min(self.limits.max_clauses, self.limits.max_recursive_clauses)
        self._max_body, self._max_vars = (
            LONG_CLAUSE if self.long_clauses and isinstance(limit, Default) else limit
            for limit in (self.limits.max_body, self.limits.max_vars)
        )
        self.allows = functools.lru_cache(1 << 14)(self._allows)
        self._allows_definition = functools.lru_cache(1 << 12)(self._check_definition)

    def starting_from(self, given: Given) -> "Language":
        """The language that also allows this program, and offers its helpers to every clause."""
        program, limits = given.program, self.limits
        more = [mode_of(each) for each in program.helpers if not self.calls_target(each)]
        if program.recursive and not self.recursive:
            more.append(self.head)
        count = len(program.all_clauses)
        if count > min(limits.max_clauses, limits.max_recursive_clauses):
            limits = replace(
                limits,
                max_clauses=max(count, limits.max_clauses),
                max_recursive_clauses=max(count, limits.max_recursive_clauses),
            )
        return replace(self, body=(*self.body, *more), limits=limits, given=given)

    def allows_program(self, program: Program) -> bool:
        limits, invented = self.limits, self.invented(program)
        count = len(program.clauses) + sum([len(each.clauses) for each in invented])
        if count > limits.max_recursive_clauses and (invented or program.recursive):
            return False
        return count <= limits.max_clauses and all(map(self.allows, program.clauses))

    def invented(self, program: Program) -> list[Definition]:
        """The definitions of the program's helpers, but for those that the language itself offers."""
        definitions = definitions_in(program.clauses)
        return [each for each in definitions if each.predicates[0] not in self.modes]

    def modes_of(self, predicate: Predicate) -> Sequence[Mode]:
        """The declared modes, or a helper's own if its definition is within the language."""
        if self.given and predicate in self.given.modes and predicate not in self.modes:
            return self.given.modes[predicate]
        if predicate.definition is None or predicate in self.modes:
            return self.modes.get(predicate, ())
        return [mode_of(predicate)] if self._allows_definition(predicate.definition) else ()

    def may_negate(self, predicate: Predicate) -> bool:
        limits = self.limits
        if predicate.definition:
            return limits.negation or limits.negated_invention
        return limits.negation or predicate.name in limits.negatable

    def calls_target(self, predicate: Predicate) -> bool:
        """Whether it is the target, or a helper that leads to it."""
        if predicate.definition is None:
            return predicate == self.target
        return self.target in background_of(own_clauses(predicate))

    def with_head(self, head: Mode, more: Sequence[Mode] = ()) -> "Language":
        """The language of a helper with this head, whose clauses may also call `more`."""
        body = tuple(dict.fromkeys([*self.body, *more]))
        return replace(
            self,
            head=head,
            body=body,
            constants={**self.constants, head: [()]},
            veto=None,
            outputs=(),
        )

    def of_facts(self, predicate: Predicate) -> bool:
        """Whether it is a table of facts, or a helper that calls only such tables."""
        if predicate.definition is None:
            return predicate in self.facts
        return background_of(own_clauses(predicate)) <= self.facts

    def tabled(self, program: Program) -> bool:
        """Recursion along facts may meet a cycle, and its values are finite: so it is tabled."""
        if self.extends_facts or (self.given and self.given.tabled):
            return program.recursive
        negated = (e.predicate for c in program.all_clauses for e in c.body if e.negated)
        if any(map(self.calls_target, negated)):
            return False  # so that a cycle in the data shows as a proof with no end
        if any(map(self.calls_target, program.helpers)):
            return background_of(program.clauses) <= {self.target, *self.facts}
        steps = [
            literal.predicate
            for clause in (program.clauses if self.recursive else ())
            if clause.recursive
            for literal in self._feeding_recursion(clause)
        ]
        return bool(steps) and all(map(self.of_facts, steps))

    def open_scope(self, head: Literal) -> Scope | None:
        scope = Scope({}, {})
        for arg, mark, kind in zip(head.args, self.head.marks, self.head.types):
            if isinstance(arg, str) != (mark == CONSTANT):
                return None
            if isinstance(arg, int):
                if not compatible(scope.types.setdefault(arg, kind), kind):
                    return None
                if mark == INPUT:
                    scope.depths[arg] = 0
        return scope if head.predicate == self.target else None

    def enter(self, scope: Scope, literal: Literal) -> bool:
        """Add a literal's variables to the scope, if some mode lets it be called there."""
        for mode in self.modes_of(literal.predicate):
            depth = self._depth(scope, literal, mode)
            if depth:
                for arg, kind in zip(() if literal.negated else literal.args, mode.types):
                    if isinstance(arg, int):
                        scope.types[arg] = scope.types.get(arg) or kind
                        scope.depths.setdefault(arg, depth)
                return True
        return False

    def scope(self, head: Literal, body: Sequence[Literal] = ()) -> Scope:
        """The scope after the literals, passing over those that cannot be called."""
        scope = self.open_scope(head) or Scope({}, {})
        for literal in body:
            self.enter(scope, literal)
        return scope

    def callable_part(self, clause: Clause) -> Clause:
        """The clause without the literals that have lost their inputs."""
        scope = self.scope(clause.head)
        return Clause(clause.head, tuple([each for each in clause.body if self.enter(scope, each)]))

    def arrange(self, clause: Clause) -> Clause | None:
        """The same conjunction in an order that runs well, or None if it has no such order."""
        clause = without_equalities(clause)
        scope, body = self.scope(clause.head), list[Literal]()
        left = list(dict.fromkeys(clause.body))

        def urgency(literal: Literal) -> tuple[bool, bool, bool]:
            """Tests come as early as they can, and recursive calls after all that can precede them."""
            bound = [variable in scope.depths for variable in literal.variables]
            adrift = not any(bound) and literal.predicate not in self.standalone
            waits = adrift or (self.recursive and not any(bound))
            return waits, literal.predicate == self.target, not all(bound)

        while left:
            ready = (each for each in sorted(left, key=urgency) if self._ready(scope, each, left))
            chosen = next((each for each in ready if self.enter(scope, each)), None)
            if chosen is None:
                return None
            left.remove(chosen)
            body.append(chosen)
        return Clause(clause.head, tuple(body)).renumbered()

    def finish(self, clause: Clause) -> Clause | None:
        """The arranged clause, if the language allows it."""
        arranged = self.arrange(clause)
        return arranged if arranged and self.allows(arranged) else None

    def _allows(self, clause: Clause) -> bool:
        if self.given and clause in self.given.program.clauses:
            return True
        scope = self.open_scope(clause.head)
        if scope is None or len(clause.body) > self._max_body:
            return False
        for index, literal in enumerate(clause.body):
            if literal.negated and not self._ready(scope, literal, clause.body[index:]):
                return False
            if literal.predicate == self.target and not self._progresses(clause.head, literal):
                return False
            if not self.enter(scope, literal):
                return False
        if len(scope.depths) < len(scope.types) or len(clause.variables) > self._max_vars:
            return False
        return not (self.veto and self.veto(clause))

    def _check_definition(self, definition: Definition) -> bool:
        limits = self.limits
        if not limits.invention or (definition.recursive and not limits.recursive_invention):
            return False
        modes = [mode_of(each) for each in definition.predicates]
        return all(
            all(map(self.with_head(mode, modes).allows, own_clauses(mode.predicate)))
            for mode in modes
        )

    def _depth(self, scope: Scope, literal: Literal, mode: Mode) -> int:
        """The layer at which the mode can call the literal, or 0 if it cannot."""
        if literal.negated != mode.negated and (
            mode.negated or not self.may_negate(mode.predicate)
        ):
            return 0
        depth, linked = 1, False
        for arg, mark, kind in zip(literal.args, mode.marks, mode.types):
            if isinstance(arg, str):
                if mark != CONSTANT:
                    return 0
            elif mark == CONSTANT:
                return 0
            elif arg in scope.types:
                if not compatible(scope.types[arg], kind):
                    return 0
                if not scope.types[arg] and kind in self.limits.unique_types:
                    return 0
                linked = True
                if mark == INPUT:
                    if arg not in scope.depths:
                        return 0
                    depth = max(depth, scope.depths[arg] + 1)
            elif mark == INPUT or kind in self.limits.unique_types:
                return 0
        reachable = linked or literal.predicate in self.standalone
        return depth if reachable and depth <= self.limits.max_depth else 0

    @staticmethod
    def _ready(scope: Scope, literal: Literal, pending: Sequence[Literal]) -> bool:
        """A negated literal's variables are bound, or else occur nowhere else."""
        return not literal.negated or all(
            variable not in scope.types and sum(p.args.count(variable) for p in pending) == 1
            for variable in literal.variables
            if variable not in scope.depths
        )

    def _progresses(self, head: Literal, call: Literal) -> bool:
        if self.extends_facts:  # any other goal may be among the facts
            return not call.negated and call.args != head.args
        inputs = self.head.positions(INPUT)
        return any(call.args[i] not in head.args for i in inputs)

    def _feeding_recursion(self, clause: Clause) -> list[Literal]:
        """The literals that make the recursive calls' inputs or build on their outputs."""
        calls = [each for each in clause.body if each.predicate == self.target]
        needed = {call.args[i] for call in calls for i in self.head.positions(INPUT)}
        needed |= {clause.head.args[i] for i in self.head.positions(OUTPUT)}
        known = {clause.head.args[i] for i in self.head.positions(INPUT)}
        makers = []
        for literal in clause.body:
            makers.append((literal, set(literal.variables) - known))
            known.update(literal.variables)
        feeding = []
        for literal, made in reversed(makers):
            if literal.predicate != self.target and made & needed:
                feeding.append(literal)
                needed.update(literal.variables)
        return feeding


def without_equalities(clause: Clause) -> Clause:
    for index, literal in enumerate(clause.body):
        if literal.predicate == SAME:
            old, new = sorted(literal.args, key=lambda arg: isinstance(arg, str))
            changes: dict[Argument, Argument] = {old: new} if isinstance(old, int) else {}
            return without_equalities(clause.without(index).substitute(changes))
    return clause
