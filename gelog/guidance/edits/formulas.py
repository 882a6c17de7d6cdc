"""A program as a tree of and, or, not and "there is", in which any part can be edited.

Variables are numbered by level. Where `width` variables are bound, they are 0 to width − 1, and a
literal that brings new ones numbers them from `width` on. So siblings share only what their
ancestors bound, and a formula has one truth value for each row of its ancestors' bindings.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from gelog.guidance.bodies import definition_size, helpers_of
from gelog.logic.programs import (
    SAME,
    Argument,
    Clause,
    Definition,
    Literal,
    Node,
    Predicate,
    size_of,
    variables_of,
)
from gelog.logic.terms import Variable

_cached = functools.lru_cache(1 << 16)


class Goal(Node, frozen=True, tag=0):
    """A literal, and what must hold of some answer to it."""

    literal: Literal
    body: "Conjunction" = ()


class Choice(Node, frozen=True, tag=1):
    """Any of several conjunctions or, if `negated`, none. It is a helper, or the whole program.

    `itself` is a call of what it was before the edit. Calls of that predicate within it are
    answered by that old version, and become recursive calls when it is written out.
    """

    alternatives: "tuple[Conjunction, ...]"
    negated: bool = False
    itself: Literal | None = None


Formula: TypeAlias = Goal | Choice
Conjunction: TypeAlias = tuple[Formula, ...]
# The way to a conjunction: an alternative of the root, then a conjunct and one of its branches, ...
Address: TypeAlias = tuple[int, ...]


class Helper(Node, frozen=True):
    """A choice that is detached from its place. Equal ones are written as one predicate."""

    choice: Choice
    arity: int

    @property
    def args(self) -> tuple[Variable, ...]:
        """Those of its head. A recursive helper keeps the order that its recursive calls have."""
        itself = self.choice.itself
        return tuple(variables_of([itself]) if itself else range(self.arity))

    @property
    def fits_its_calls(self) -> bool:
        """Whether its recursive calls have just one place for each of its variables."""
        itself = self.choice.itself
        return itself is None or len(itself.args) == len(self.args) == self.arity


class Extent(NamedTuple):
    """What a conjunction takes up in its clause, and the helpers that it needs besides."""

    size: int
    literals: int
    variables: int
    helpers: frozenset[Helper | Definition]


def branches(formula: Formula) -> tuple[Conjunction, ...]:
    return formula.alternatives if isinstance(formula, Choice) else (formula.body,)


def with_branches(formula: Formula, new: tuple[Conjunction, ...]) -> Formula:
    if isinstance(formula, Choice):
        return Choice(new, formula.negated, formula.itself)
    return Goal(formula.literal, new[0])


def width_within(formula: Formula, width: int) -> int:
    if isinstance(formula, Choice):
        return width
    return max(width, _end_of(formula.literal))


@_cached
def _end_of(literal: Literal) -> int:
    return max(literal.variables, default=-1) + 1


def at(formula: Formula, address: Address) -> Conjunction:
    conjunction = branches(formula)[address[0]]
    return at(conjunction[address[1]], address[2:]) if address[1:] else conjunction


def replaced(formula: Formula, address: Address, *new: Conjunction) -> Formula:
    """With the conjunction at the address replaced. An alternative may give way to any number."""
    old, place = branches(formula), address[0]
    if address[1:]:
        conjunction, index = old[place], address[1]
        inner = replaced(conjunction[index], address[2:], *new)
        new = ((*conjunction[:index], inner, *conjunction[index + 1 :]),)
    return with_branches(formula, (*old[:place], *new, *old[place + 1 :]))


def edited(tree: Choice, address: Address, *new: Conjunction) -> Choice:
    result = replaced(tree, address, *new)
    assert isinstance(result, Choice)
    return result


def conjunctions(
    conjunction: Conjunction, width: int, address: Address
) -> Iterator[tuple[Address, Conjunction, int]]:
    """It and all within it that could take a further conjunct, each with its address and width."""
    yield address, conjunction, width
    for index, formula in enumerate(conjunction):
        inner = width_within(formula, width)
        if isinstance(formula, Choice) or (inner > width and not formula.literal.negated):
            for place, branch in enumerate(branches(formula)):
                yield from conjunctions(branch, inner, (*address, index, place))


def all_conjunctions(tree: Choice, width: int) -> list[tuple[Address, Conjunction, int]]:
    own = enumerate(tree.alternatives)
    return [each for place, branch in own for each in conjunctions(branch, width, (place,))]


@_cached
def free_variables(formula: Formula, width: int) -> tuple[Variable, ...]:
    inner = width_within(formula, width)
    own = formula.literal if isinstance(formula, Goal) else formula.itself
    found = {v for branch in branches(formula) for f in branch for v in free_variables(f, inner)}
    return tuple(sorted(v for v in found.union(own.variables if own else ()) if v < width))


@_cached
def moved(formula: Formula, labels: tuple[Variable, ...], width: int) -> Formula:
    """For a place where `width` variables are bound. There, its variable i is `labels[i]`."""

    def label(arg: Argument) -> Argument:
        if isinstance(arg, str):
            return arg
        return labels[arg] if arg < len(labels) else arg - len(labels) + width

    def relabelled(literal: Literal) -> Literal:
        return Literal(literal.predicate, tuple(map(label, literal.args)), literal.negated)

    new = tuple([tuple([moved(f, labels, width) for f in each]) for each in branches(formula)])
    if isinstance(formula, Goal):
        return Goal(relabelled(formula.literal), new[0])
    return Choice(new, formula.negated, formula.itself and relabelled(formula.itself))


def redirected(conjunction: Conjunction, old: Predicate, new: Predicate) -> Conjunction:
    """With each call of one predicate, at any depth, made a call of another."""
    formulas = []
    for formula in conjunction:
        if isinstance(formula, Goal) and formula.literal.predicate == old:
            call = Literal(new, formula.literal.args, formula.literal.negated)
            formula = Goal(call, formula.body)
        inner = tuple([redirected(each, old, new) for each in branches(formula)])
        formulas.append(with_branches(formula, inner))
    return tuple(formulas)


@_cached
def detached(formula: Formula, width: int) -> Formula:
    """With its free variables numbered from 0, so that it is the same wherever it stands."""
    free = free_variables(formula, width)
    labels = tuple([free.index(v) if v in free else 0 for v in range(width)])
    return moved(formula, labels, len(free))


@_cached
def helper_of(choice: Choice, width: int) -> Helper:
    """The helper that a choice calls, whether or not the call is negated."""
    own = detached(Choice(choice.alternatives, False, choice.itself), width)
    assert isinstance(own, Choice)
    return Helper(own, len(free_variables(choice, width)))


@_cached
def extent(conjunction: Conjunction, width: int) -> Extent:
    size = literals = variables = 0
    helpers: set[Helper | Definition] = set()
    for formula in conjunction:
        if isinstance(formula, Goal):
            within = width_within(formula, width)
            inner = extent(formula.body, within)
            equality = formula.literal.predicate == SAME
            size += size_of([formula.literal]) + inner.size
            literals += (not equality) + inner.literals
            variables += within - width - equality + inner.variables
            helpers |= inner.helpers.union(helpers_of((formula.literal,)))
        else:
            size, literals = size + 1, literals + 1
            helpers.add(helper_of(formula, width))
            helpers |= helpers_within(formula, width)
    return Extent(size, literals, variables, frozenset(helpers))


def helpers_within(choice: Choice, width: int) -> set[Helper | Definition]:
    helpers = {h for each in choice.alternatives for h in extent(each, width).helpers}
    if choice.itself:
        helpers -= set(helpers_of((choice.itself,)))
    return helpers


@_cached
def helper_size(helper: Helper | Definition) -> tuple[int, int]:
    """Its own size and clauses, without those of the helpers that it calls."""
    if isinstance(helper, Definition):
        return definition_size(helper), len(helper.clauses)
    sizes = [1 + extent(each, helper.arity).size for each in helper.choice.alternatives]
    return sum(sizes), len(sizes)


def measure(tree: Choice, width: int) -> tuple[int, int]:
    """The size and the clauses of the program that it spells. Each helper counts once."""
    size = clauses = len(tree.alternatives)
    size += sum([extent(each, width).size for each in tree.alternatives])
    for own_size, own_clauses in map(helper_size, helpers_within(tree, width)):
        size, clauses = size + own_size, clauses + own_clauses
    return size, clauses


class Part(Node, frozen=True):
    """A detached formula of a program that did well, with the types of its variables."""

    formula: Formula
    types: tuple[str, ...]


class Path(Node, frozen=True):
    """The way from the examples to a frame: any number of recursive `steps`, and then the `goals`."""

    steps: tuple[Clause, ...] = ()
    goals: tuple[Literal, ...] = ()


class Holdings(Struct):
    """What a search's library holds, in the short form that a checkpoint keeps."""

    name: int = 0  # tells it from those of other islands
    parts: list[Part] = []  # of programs that lately beat their parents; oldest first
    work: float = 0  # spent on the catalogues
    # The frames for which catalogues of some budget had to be extended.
    visits: list[tuple[Path, int]] = []
