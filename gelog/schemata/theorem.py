"""Poli and Langdon's schema theorem: its terms, equation 2, and the conditions under which it holds."""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

from gelog.logic.programs import Program
from gelog.logic.trees import Shape, Tree, common_region, ends, tree_of
from gelog.schemata.schemata import Schema
from gelog.settings import Settings

CROSSOVER, MUTATION = "one_point_crossover", "point_mutation"


class Kind(NamedTuple):
    """All the copies of one program."""

    tree: Tree
    copies: int
    fitness: float  # of them all together


class Terms(NamedTuple):
    """What equation 2 needs to know of a population. Fitness is summed: m(H,t)·f(H,t), and so on."""

    size: int  # M
    instances: int  # m(H,t)
    fitness: float
    shape_fitness: float
    total_fitness: float
    p_diff: float | None  # None if no instance can meet another shape


class Census:
    """A population, shape by shape."""

    def __init__(self, population: Iterable[tuple[Program, float]]) -> None:
        alike: dict[Program, list[float]] = {}
        for program, fitness in population:
            alike.setdefault(program, []).append(fitness)
        self.shapes: dict[Shape, list[Kind]] = {}
        for program, own in alike.items():
            tree = tree_of(program)
            self.shapes.setdefault(tree.shape, []).append(Kind(tree, len(own), math.fsum(own)))
        self.size, self.fitness = totals(k for kinds in self.shapes.values() for k in kinds)

    def sampling(self, schema: Schema) -> tuple[int, float]:
        """How many programs sample the schema, and their fitness together."""
        return totals(k for k in self.shapes.get(schema.shape, ()) if schema.matches(k.tree))

    def terms(self, schema: Schema) -> Terms:
        count, fitness = self.sampling(schema)
        p_diff = self.p_diff(schema) if count else None
        shape_fitness = self.sampling(schema.hyperspace)[1]
        return Terms(self.size, count, fitness, shape_fitness, self.fitness, p_diff)

    def p_diff(self, schema: Schema) -> float | None:
        """The chance that neither child samples H, when a mate of another shape is selected."""
        mates = [k for shape, kinds in self.shapes.items() if shape != schema.shape for k in kinds]
        lost = math.fsum(mate.fitness * _disruption(schema, mate.tree) for mate in mates)
        return lost / totals(mates)[1] if mates else None


def totals(kinds: Iterable[Kind]) -> tuple[int, float]:
    own = list(kinds)
    return sum(kind.copies for kind in own), math.fsum(kind.fitness for kind in own)


def bound(schema: Schema, terms: Terms, p_c: float, p_m: float) -> float:
    """Equation 2: at least this many programs are expected to sample H in the next generation."""
    own, shape = terms.fitness / terms.total_fitness, terms.shape_fitness / terms.total_fitness
    between_shapes = (terms.p_diff or 0.0) * (1 - shape)
    within_shape = schema.defining_length / max(schema.length - 1, 1) * (shape - own)
    survival = (1 - p_m) ** schema.order * (1 - p_c * (between_shapes + within_shape))
    return terms.size * own * survival


def rates(settings: Settings) -> tuple[float, float]:
    """p_c and p_m. An operator that is not in use has a rate of 0."""
    evolution = settings.evolution
    crosses = CROSSOVER in evolution.operators and evolution.rho > 1
    mutates = MUTATION in evolution.operators
    return settings.recombination_probability * crosses, settings.mutation.rate * mutates


def broken_conditions(settings: Settings) -> list[str]:
    """Each way in which a run is not the algorithm that the theorem is about."""
    evolution = settings.evolution
    others = [name for name in evolution.operators if name not in (CROSSOVER, MUTATION)]
    checks = {
        f"evolution.strategy is {evolution.strategy}, not generational": (
            evolution.strategy != "generational"
        ),
        f"evolution.selection is {evolution.selection or 'unset'}, not proportionate": (
            evolution.selection != "proportionate"
        ),
        f"evolution.operators has {', '.join(others)}, and may have only {CROSSOVER} and {MUTATION}": (
            bool(others)
        ),
        "mutation.multiple lets children skip mutation": settings.mutation.multiple,
        "evolution.islands is above 1, so programs migrate": evolution.islands > 1,
    }
    return [reason for reason, broken in checks.items() if broken]


def _disruption(schema: Schema, mate: Tree) -> float:
    """The share of links at which an instance of H and this mate have no child in H.

    An instance agrees with H everywhere, so it does not matter which instance it is.
    """
    region = _counterparts(schema.shape, mate.shape)
    wrong = [n for n, label in schema.defining if n in region and mate.labels[region[n]] != label]
    return _lost_links(schema.shape, mate.shape, tuple(wrong))


@functools.lru_cache(1 << 12)
def _counterparts(shape: Shape, other: Shape) -> dict[int, int]:
    return dict(common_region(shape, other))


@functools.lru_cache(1 << 14)
def _lost_links(shape: Shape, other: Shape, wrong_labels: tuple[int, ...]) -> float:
    """One child is in H if the mate departs from H only above the link, the other if only below."""
    region, end = common_region(shape, other), ends(shape)
    departures = {*wrong_labels, *(a for a, b in region if shape[a] != other[b])}
    below = [sum(link <= node < end[link] for node in departures) for link, _ in region[1:]]
    return sum(0 < count < len(departures) for count in below) / max(len(below), 1)
