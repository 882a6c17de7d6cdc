"""Programs as trees, one-point crossover and point mutation."""

import math
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gelog.config import override
from gelog.logic.language import Language, Limits
from gelog.logic.modes import Mode
from gelog.logic.printing import program_text
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.logic.trees import program_of, tree_of
from gelog.operators.one_point import one_point_crossover, point_mutation
from gelog.operators.registry import Context, operators_named
from gelog.settings import Settings

MARKS = {"t": "+", "p": "+", "q": "+", "r": "+-", "k": "+#", "z": ""}
MODES = {n: Mode(Predicate(n, len(m)), m, ("",) * len(m)) for n, m in MARKS.items()}


def language(names="pqrk", negation=False):
    body = tuple(MODES[name] for name in names)
    constants = {MODES["k"]: [("1",), ("2",)]}
    return Language(MODES["t"], body, Limits(negation=negation), constants)


def program(*bodies):
    """`program("pA rAB", "kA1")` is t(A) :- p(A), r(A, B). t(A) :- k(A, 1)."""

    def literal(word):
        args = tuple(each if each.isdigit() else ord(each) - 65 for each in word[1:])
        return Literal(MODES[word[0]].predicate, args)

    return Program(tuple(Clause(literal("tA"), tuple(map(literal, b.split()))) for b in bodies))


class EveryDraw:
    """Stands in for a random generator, and follows each way that the draws can fall."""

    def outcomes(self, function):
        """The exact distribution of the function's result."""
        found, self.waiting = Counter(), [[]]
        while self.waiting:
            self.script, self.made, self.chance = self.waiting.pop(), [], 1.0
            result = function()
            found[result] += self.chance
        assert math.isclose(found.total(), 1)
        return found

    def _branch(self, chances):
        if len(self.made) < len(self.script):
            taken = self.script[len(self.made)]
        else:
            taken, *others = [n for n, chance in enumerate(chances) if chance]
            self.waiting += [[*self.made, other] for other in others]
        self.made.append(taken)
        self.chance *= chances[taken]
        return taken

    def choice(self, options):
        return options[self._branch([1 / len(options)] * len(options))]

    def random(self):
        return self

    def __lt__(self, chance):
        return bool(self._branch([1 - chance, chance]))


def context(random, rate=0.0, own=None):
    return Context(random, own or language(), None, override(Settings(), {"mutation.rate": rate}))


def children(first, second):
    draws = EveryDraw()
    own = Context(draws, None, None, None)
    return draws.outcomes(lambda: one_point_crossover(own, first, second))


def mutants(parent, rate, own=None):
    draws = EveryDraw()
    fixed = context(draws, rate, own)
    return draws.outcomes(lambda: point_mutation(fixed, parent))


bodies = st.lists(st.sampled_from(["pA", "qA", "qB", "rAB", "rBA", "kA1", "kA2", "z"]), max_size=3)
programs = st.lists(bodies.map(" ".join), max_size=3).map(lambda each: program(*each))


@given(programs)
def test_a_tree_gives_its_program_back(parent):
    assert program_of(tree_of(parent)) == parent


def test_the_tree_of_a_clause():
    # cell, :-, t, A, cell, r, A, B, nil, nil
    assert tree_of(program("rAB")).shape == (2, 2, 1, 0, 2, 2, 0, 0, 0, 0)


def test_a_long_program_needs_no_recursion():
    long = program(*["pA"] * 3000)
    assert one_point_crossover(context(Random(1)), long, long) == long


def test_crossover_draws_uniformly_from_the_common_region():
    # Seven links: to the clause, t, A, the body, the literal, its rest, and the other clauses.
    assert children(program("pA"), program("rAB qB", "qA")) == pytest.approx(
        {
            program("rAB qB"): 2 / 7,
            program("pA"): 2 / 7,
            program("rAB"): 1 / 7,
            program("pA qB"): 1 / 7,
            program("pA", "qA"): 1 / 7,
        }
    )


@given(programs, programs)
def test_crossover_makes_no_part_larger_than_the_parents(first, second):
    both = first.clauses + second.clauses
    for child in children(first, second):
        assert len(child.clauses) in (len(first.clauses), len(second.clauses))
        assert {len(c.body) for c in child.clauses} <= {len(c.body) for c in both}
        assert program_text(child).count(".") == len(child.clauses)


def test_crossover_does_not_repair():
    broken = program("pA qB")
    assert broken in children(program("pA qA"), program("rAB qB"))
    assert not language().allows_program(broken)


@given(programs, st.integers(0, 99))
def test_mutation_keeps_the_shape(parent, seed):
    child = point_mutation(context(Random(seed), 0.5), parent)
    assert tree_of(child).shape == tree_of(parent).shape
    assert point_mutation(context(Random(seed), 0), parent) == parent


def test_each_label_changes_independently_at_the_rate():
    parent, changed = program("rAB"), Counter()
    for child, chance in mutants(parent, 0.25).items():
        pairs = enumerate(zip(tree_of(parent).labels, tree_of(child).labels))
        changed[tuple(node for node, (old, new) in pairs if old != new)] += chance
    assert {node for nodes in changed for node in nodes} == {3, 5, 6, 7}
    assert changed == pytest.approx({n: 0.25 ** len(n) * 0.75 ** (4 - len(n)) for n in changed})


def test_mutation_reaches_constants_and_negation():
    found = map(program_text, mutants(program("kA1"), 0.5, language(negation=True)))
    assert {"t(A) :- k(A, 2).", "t(A) :- \\+ k(A, 1)."} <= set(found)


def test_the_operators_are_in_no_family():
    names = {"one_point_crossover", "point_mutation"}
    assert not names & {each.name for each in operators_named(["guided", "blind"], language())}
    assert names == {each.name for each in operators_named(list(names), language())}
