"""Equation 2 against exact expectations, from every draw that the real operators can make."""

import functools
import itertools
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gelog.config import override
from gelog.logic.trees import tree_of
from gelog.schemata.discovery import fittest_short
from gelog.schemata.schemata import Schema
from gelog.schemata.theorem import Census, bound, broken_conditions, rates
from gelog.settings import Settings
from tests.test_one_point import MODES, children, language, mutants, program, programs

MIXED = [
    (program("pA"), 5.0),
    (program("pA"), 5.0),
    (program("qA"), 2.0),
    (program("rAB"), 7.0),
    (program("pA qA"), 3.0),
    (program("qA", ""), 1.0),
    (program(), 0.5),
]
ONE_SHAPE = [(program(b), f) for b, f in [("pA qA", 4), ("qA qA", 1), ("pA pB", 2), ("qA pA", 6)]]
CONDITIONS = {
    "evolution.strategy": "generational",
    "evolution.selection": "proportionate",
    "evolution.operators": ["one_point_crossover", "point_mutation"],
}
populations = st.lists(st.tuples(programs, st.floats(1e-6, 100)), min_size=1, max_size=4)
crossed = functools.cache(children)


def expected_counts(population, p_c, p_m):
    """Each tree's expected copies in the next generation."""
    total, bred = sum(fitness for _, fitness in population), Counter()
    for (first, a), (second, b) in itertools.product(population, repeat=2):
        selected = len(population) * a * b / total**2
        bred[first] += selected * (1 - p_c)
        for child, chance in crossed(first, second).items():
            bred[child] += selected * p_c * chance
    counts, own = Counter(), language("pqr")
    for child, copies in bred.items():
        for mutant, chance in (mutants(child, p_m, own) if p_m else {child: 1}).items():
            counts[tree_of(mutant)] += copies * chance
    return counts


def schemata_of(parent, most=99):
    shape, labels = tree_of(parent)
    nodes = [(node, label) for node, label in enumerate(labels) if label is not None]
    sizes = range(min(len(nodes), most) + 1)
    return [Schema(shape, own) for size in sizes for own in itertools.combinations(nodes, size)]


def gaps(population, p_c, p_m, most=99):
    """For every schema that the population samples, its exact expectation less its bound."""
    counts, census = expected_counts(population, p_c, p_m), Census(population)
    return [
        sum(copies for tree, copies in counts.items() if schema.matches(tree))
        - bound(schema, census.terms(schema), p_c, p_m)
        for parent in dict(population)
        for schema in schemata_of(parent, most)
    ]


@pytest.mark.parametrize("population", [MIXED, ONE_SHAPE])
@pytest.mark.parametrize(("p_c", "p_m"), [(0.7, 0.1), (1, 0.01), (0, 0.3), (1, 0)])
def test_the_exact_expectation_is_at_or_above_equation_2(population, p_c, p_m):
    found = gaps(population, p_c, p_m)
    assert len(found) > 150
    assert min(found) == pytest.approx(0, abs=1e-9)  # never below, and reached by some schema


@settings(max_examples=40)
@given(populations)
def test_the_bound_holds_for_any_population(population):
    assert min(gaps(population, 1, 0, most=2)) >= -1e-9


@settings(max_examples=40)
@given(populations)
def test_p_diff_is_the_chance_that_neither_child_samples_the_schema(population):
    census, (parent, _) = Census(population), population[0]
    mates = [(p, f) for p, f in population if tree_of(p).shape != tree_of(parent).shape]
    for schema in schemata_of(parent, most=2):
        kept = sum(
            fitness * chance / sum(f for _, f in mates)
            for mate, fitness in mates
            for pair in ((parent, mate), (mate, parent))
            for child, chance in crossed(*pair).items()
            if schema.matches(tree_of(child))
        )
        assert census.p_diff(schema) == (pytest.approx(1 - kept, abs=1e-9) if mates else None)


def test_with_one_shape_equation_2_is_hollands_equation_1():
    census, p_c, p_m, size = Census(ONE_SHAPE), 0.7, 0.05, len(ONE_SHAPE)
    mean = sum(fitness for _, fitness in ONE_SHAPE) / size
    for schema in (each for parent, _ in ONE_SHAPE for each in schemata_of(parent)):
        own = [fitness for parent, fitness in ONE_SHAPE if schema.matches(tree_of(parent))]
        m, f = len(own), sum(own) / len(own)
        cut = schema.defining_length / (schema.length - 1)
        holland = m * f / mean * (1 - p_m) ** schema.order
        holland *= 1 - p_c * cut * (1 - m * f / (size * mean))
        assert bound(schema, census.terms(schema), p_c, p_m) == pytest.approx(holland)


@pytest.mark.parametrize(
    ("nodes", "defining_length"),
    [((), 0), ((2,), 0), ((0, 4), 1), ((2, 3), 2), ((0, 2), 2), ((2, 4), 3), ((0, 1, 2, 3, 4), 4)],
)
def test_measures_of_schemata_of_the_papers_example(nodes, defining_length):
    schema = Schema((2, 2, 0, 0, 0), tuple((node, "+-2yx"[node]) for node in nodes))
    assert (schema.order, schema.length, schema.defining_length) == (len(nodes), 5, defining_length)


def test_discovery_ranks_by_mean_fitness_and_passes_over_lone_programs():
    population = [(program(b), f) for b, f in [("pA", 9), ("qA", 1), ("kA1", 5), ("kA2", 3)] * 2]
    population.append((program("rAB"), 99))
    Random(1).shuffle(population)
    found = [each.text(MODES["t"].predicate) for each in fittest_short(Census(population))]
    assert found == [f"t(=) :- {b}." for b in ("p(A)", "k(A, 1)", "k(A, =)", "k(A, 2)", "q(A)")]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("evolution.strategy", "comma"),
        ("evolution.selection", "rank"),
        ("evolution.operators", ["point_mutation", "blind"]),
        ("evolution.islands", 2),
        ("mutation.multiple", True),
    ],
)
def test_each_broken_condition_is_named(key, value):
    kept = override(Settings(), CONDITIONS)
    assert not broken_conditions(kept)
    (reason,) = broken_conditions(override(kept, {key: value}))
    assert reason.startswith(key)


def test_an_operator_that_is_not_used_has_no_rate():
    both = override(Settings(), CONDITIONS)
    assert rates(both) == (0.5, 0.02)
    assert rates(override(both, {"evolution.rho": 1})) == (0, 0.02)
    assert rates(override(both, {"evolution.operators": ["one_point_crossover"]})) == (0.5, 0)
