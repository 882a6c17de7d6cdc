"""Programs as trees, and back.

A list cell joins a clause to the rest, `:-` joins head and body, a conjunction cell joins a literal
to the rest, and a literal has its arguments as children. Both kinds of list end in a nil leaf.
Nodes are numbered in prefix order, so a subtree is a slice.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gelog.logic.programs import Argument, Clause, Literal, Program

# A literal's label is the literal without its arguments. Structural nodes have none.
Label: TypeAlias = Literal | Argument | None
Shape: TypeAlias = tuple[int, ...]  # each node's arity
CELL, NIL = 2, 0


class Tree(NamedTuple):
    """A program as one-point crossover and schemata see it: a shape, and a label for each node."""

    shape: Shape
    labels: tuple[Label, ...]

    def grafted(self, node: int, donor: "Tree", donated: int) -> "Tree":
        """This tree with the subtree at `node` replaced by the donor's at `donated`."""
        end, part = ends(self.shape)[node], slice(donated, ends(donor.shape)[donated])
        return Tree(
            self.shape[:node] + donor.shape[part] + self.shape[end:],
            self.labels[:node] + donor.labels[part] + self.labels[end:],
        )


@functools.lru_cache(1 << 12)
def tree_of(program: Program) -> Tree:
    nodes: list[tuple[int, Label]] = []
    for clause in program.clauses:
        nodes += [(CELL, None), (CELL, None), *_nodes(clause.head)]
        for literal in clause.body:
            nodes += [(CELL, None), *_nodes(literal)]
        nodes.append((NIL, None))
    return Tree(*zip(*nodes, (NIL, None)))


def program_of(tree: Tree) -> Program:
    def literal(node: int) -> Literal:
        label, *args = tree.labels[node : node + 1 + tree.shape[node]]
        assert isinstance(label, Literal)
        own = tuple([arg for arg in args if isinstance(arg, int | str)])
        return Literal(label.predicate, own, label.negated)

    clauses = literal_nodes(tree.shape)
    return Program(tuple([Clause(literal(h), tuple(map(literal, body))) for h, *body in clauses]))


@functools.lru_cache(1 << 12)
def literal_nodes(shape: Shape) -> tuple[tuple[int, ...], ...]:
    """For each clause, the nodes of its head and then of its body's literals."""
    clauses, node = [], 0
    while shape[node] == CELL:
        literals = [node + 2]
        while shape[node := literals[-1] + shape[literals[-1]] + 1] == CELL:
            literals.append(node + 1)
        clauses.append(tuple(literals))
        node += 1
    return tuple(clauses)


@functools.lru_cache(1 << 12)
def ends(shape: Shape) -> tuple[int, ...]:
    """For each node, the first node after its subtree."""
    found = [0] * len(shape)
    for node in reversed(range(len(shape))):
        end = node + 1
        for _ in range(shape[node]):
            end = found[end]
        found[node] = end
    return tuple(found)


@functools.lru_cache(1 << 12)
def common_region(one: Shape, other: Shape) -> tuple[tuple[int, int], ...]:
    """The pairs of nodes that are reached from the roots through equal arities, roots first.

    Each pair after the roots stands for the link above it. A pair whose own arities differ is in
    the region, and nothing below it is.
    """
    pairs, a, b = [], 0, 0
    while a < len(one):
        pairs.append((a, b))
        a, b = (a + 1, b + 1) if one[a] == other[b] else (ends(one)[a], ends(other)[b])
    return tuple(pairs)


def _nodes(literal: Literal) -> Iterator[tuple[int, Label]]:
    yield len(literal.args), Literal(literal.predicate, (), literal.negated)
    yield from ((0, arg) for arg in literal.args)
