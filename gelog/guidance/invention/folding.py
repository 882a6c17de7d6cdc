"""Folds blocks of literals into helpers, to shorten a program or to fit it to the bias's limits."""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gelog.fitness import costs
from gelog.fitness.measures import clause_size
from gelog.fitness.problem import Problem
from gelog.guidance.bodies import Body
from gelog.guidance.inlining import inlined
from gelog.guidance.invention.defining import call_of, unlimited
from gelog.logic.canonical import components
from gelog.logic.helpers import helper, mode_of, own_clauses, signature_of
from gelog.logic.programs import (
    ORDERINGS,
    Argument,
    Clause,
    Literal,
    Predicate,
    Program,
    variables_of,
)
from gelog.logic.terms import Variable

MAX_BLOCK = 4  # literals; a longer one is folded in two steps
MAX_ARITY = 3  # a helper with more arguments is harder to read than the literals that it replaces
WIDTH = 3  # programs that are folded further; 1 misses some ways to fit a long chain


class Block(NamedTuple):
    """Adjacent literals, with their variables numbered in order of appearance."""

    literals: Body
    shared: tuple[Variable, ...]  # those that the rest of the clause uses too


class Occurrence(NamedTuple):
    """A place in a clause at which a block of literals stands."""

    block: Block
    start: int
    variables: list[Variable]  # the clause's own, for each of the block's


class Folder:
    """A block is a run of adjacent literals, so its helper is called just where they were."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.language = problem, problem.language
        self.unlimited = unlimited(problem.language)
        self._with_head = functools.lru_cache(256)(self.unlimited.with_head)

    def shortest(self, program: Program) -> Program | None:
        """The shortest folding that the bias allows, which may be the program itself."""
        flat = Program(tuple(inlined(each, self.language) for each in program.clauses))
        allowed, level = [], list(dict.fromkeys([program, flat, _regrouped(flat)]))
        while level:
            allowed += [each for each in level if self.language.allows_program(each)]
            folded = dict.fromkeys(new for each in level for new in self._improvements(each))
            level = sorted(folded, key=self._cost)[:WIDTH]
        return min(allowed, key=size_of_program, default=None)

    def shorter(self, program: Program) -> Program | None:
        """With one block folded, if any pays."""
        return next(filter(self.language.allows_program, self._improvements(program)), None)

    def _improvements(self, program: Program) -> Iterator[Program]:
        limits = self.language.limits
        if not limits.invention or len(program.learned_clauses) >= self.language.clause_room:
            return
        cost, clauses = self._cost(program), _foldable(program)
        counts = Counter(each.block for clause in clauses for each in _blocks(clause))
        too_long = {each.block for c in clauses if self._excess(c) for each in _blocks(c)}
        self.problem.charge(costs.BLOCK * counts.total())
        for block, (clause, occurrence) in _firsts(program).items():
            whole = Clause(block.literals[0], block.literals)
            # A threshold is read best where it is used, so only the limits make a helper of one.
            plain = not any(each.predicate.name in ORDERINGS for each in block.literals)
            if (block in too_long or (plain and counts[block] > 1)) and not self._excess(whole):
                self.problem.charge(costs.folding(program.literals))
                folding = _Folding(block, self._helper(clause, occurrence))
                folded = Program(tuple(map(folding.clause, program.clauses)))
                if self._cost(folded) < cost:
                    yield folded

    def _helper(self, clause: Clause, occurrence: Occurrence) -> Predicate:
        """A variable is an input if it is bound before this occurrence."""
        block, start, variables = occurrence
        language = self.unlimited
        if clause.head.predicate.definition:
            mode = mode_of(clause.head.predicate)
            language = self._with_head(mode, (mode,))
        bound = language.scope(clause.head, clause.body[:start]).depths
        types = language.scope(clause.head, clause.body).types
        inputs = [each for each in block.shared if variables[each] in bound]
        outputs = [each for each in block.shared if each not in inputs]
        own = {number: types.get(variable, "") for number, variable in enumerate(variables)}
        return call_of([block.literals], inputs, outputs, own).predicate

    def _cost(self, program: Program) -> tuple[int, int]:
        return sum(map(self._excess, program.learned_clauses)), size_of_program(program)

    def _excess(self, clause: Clause) -> int:
        limits = self.language.limits
        literals, variables = len(clause.body), len(clause.variables)
        return max(literals - limits.max_body, 0) + max(variables - limits.max_vars, 0)


class _Folding:
    """Replaces a block by a call, in clauses and in the helpers that they call."""

    def __init__(self, block: Block, predicate: Predicate) -> None:
        self.block, self.predicate = block, predicate
        (definition,) = own_clauses(predicate)
        numbers = dict(zip(variables_of(definition.body), variables_of(block.literals)))
        self._places = [numbers[each] for each in definition.head.variables]
        self._helpers: dict[Predicate, Predicate] = {}

    def clause(self, clause: Clause) -> Clause:
        calls = {each.start: each for each in _blocks(clause) if each.block == self.block}
        body: list[Literal] = []
        place = 0
        while place < len(clause.body):
            if place in calls:
                args = tuple[Argument, ...](calls[place].variables[n] for n in self._places)
                body.append(Literal(self.predicate, args))
                place += len(self.block.literals)
                continue
            literal = clause.body[place]
            if literal.predicate != clause.head.predicate:
                literal = Literal(self._called(literal.predicate), literal.args, literal.negated)
            body.append(literal)
            place += 1
        return Clause(clause.head, tuple(body)).renumbered()

    def _called(self, predicate: Predicate) -> Predicate:
        if not (predicate.definition and _may_change(predicate)):
            return predicate
        if predicate not in self._helpers:
            old = own_clauses(predicate)
            new = [self.clause(each) for each in old]
            mode, tabled = mode_of(predicate), predicate.definition.tabled
            self._helpers[predicate] = predicate if new == old else helper(mode, new, tabled=tabled)
        return self._helpers[predicate]


def size_of_program(program: Program) -> int:
    return sum(map(clause_size, program.learned_clauses))


def _regrouped(program: Program) -> Program:
    """With the commonest first in each run of tests, so that the same tests make the same block."""
    counts = Counter(each.predicate for clause in program.clauses for each in clause.body)
    clauses = []
    for clause in program.clauses:
        bound, runs = set[Variable](), list[list[Literal]]()
        for literal in clause.body:
            if not runs or not bound.issuperset(literal.variables):
                runs += [[literal], []]
            else:
                runs[-1].append(literal)
            bound.update(literal.variables)
        for run in runs:
            run.sort(key=lambda each: (-counts[each.predicate], each.predicate.name))
        clauses.append(Clause(clause.head, tuple(each for run in runs for each in run)))
    return program if program.recursive else Program(tuple(clauses))


def _may_change(predicate: Predicate) -> bool:
    """Not an aggregate, one of several that call each other, or one that a user has named."""
    definition = predicate.definition
    if definition is None:
        return True
    alone = len(definition.signatures) == 1
    return alone and not definition.aggregate and not signature_of(predicate).label


def _foldable(program: Program) -> list[Clause]:
    return [each for each in program.learned_clauses if _may_change(each.head.predicate)]


def _firsts(program: Program) -> dict[Block, tuple[Clause, Occurrence]]:
    firsts: dict[Block, tuple[Clause, Occurrence]] = {}
    for clause in _foldable(program):
        for occurrence in _blocks(clause):
            firsts.setdefault(occurrence.block, (clause, occurrence))
    return firsts


@functools.lru_cache(1 << 12)
def _blocks(clause: Clause) -> tuple[Occurrence, ...]:
    """The connected runs of literals, but for those with a recursive call."""
    body, found = clause.body, []
    for start in range(len(body)):
        for end in range(start + 2, min(start + MAX_BLOCK, len(body)) + 1):
            run = body[start:end]
            if Clause(clause.head, run).recursive or len(components(run, ())) > 1:
                continue
            variables = variables_of(run)
            elsewhere = variables_of((clause.head, *body[:start], *body[end:]))
            shared = tuple(n for n, each in enumerate(variables) if each in elsewhere)
            numbers: dict[Argument, Argument] = {each: n for n, each in enumerate(variables)}
            if 0 < len(shared) <= MAX_ARITY:
                block = Block(tuple(literal.substitute(numbers) for literal in run), shared)
                found.append(Occurrence(block, start, variables))
    return tuple(found)
