"""The objectives, the beam, the cover and selection, against values worked out by other means."""

import itertools
import math
from random import Random

import numpy as np
import pytest

from gelog.evolution.population import Individual
from gelog.evolution.selection import survivors
from gelog.fitness.confusion import Confusion
from gelog.fitness.measures import DescriptionLength, PaperFitness
from gelog.fitness.tally import Counts, Layout, Sums
from gelog.guidance import beam
from gelog.guidance.archive import Archive
from gelog.guidance.cover import Cover
from gelog.guidance.guide import Guide
from gelog.guidance.sharing import Sharing
from gelog.learning.pruning import pruned
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.operators.registry import OPERATORS, Context
from gelog.settings import EvolutionSettings, FitnessSettings
from tests.tasks import own_task, problem_of

BITS = "abcdef"
ROWS = [set(itertools.compress(BITS, row)) for row in itertools.product((0, 1), repeat=6)] * 2


def wanted(row):
    return set("abc") <= row or set("de") <= row


def rule(names):
    head = Literal(Predicate("t", 1), (0,))
    return Clause(head, tuple(Literal(Predicate(name, 1), (0,)) for name in names))


def bodies(program):
    return sorted("".join(sorted(e.predicate.name for e in c.body)) for c in program.clauses)


@pytest.fixture(scope="module")
def truth_table(tmp_path_factory):
    """Each row of six bits twice. It is positive if a, b and c hold, or d and e."""
    folder = tmp_path_factory.mktemp("bits")

    def write(name, text):
        (folder / name).write_text(text)
        return folder / name

    kb = ":- modeh(1, t(+row)).\n" + "".join(f":- modeb(1, {bit}(+row)).\n" for bit in BITS)
    kb += "".join(f"{bit}({n}).\n" for bit in BITS for n, row in enumerate(ROWS) if bit in row)
    task = own_task(write, kb, {f"t({n})": wanted(row) for n, row in enumerate(ROWS)})
    with problem_of(task, **{"language.negation": False, "language.invention": False}) as opened:
        yield opened


def test_the_papers_fitness():
    head = Literal(Predicate("t", 2), (0, 1))
    two_variables, three = Clause(head), Clause(head, (Literal(Predicate("p", 2), (1, 2)),))
    counts, program = Confusion(tp=30, fn=10, tn=54, fp=6), Program((two_variables, three))
    assert PaperFitness(FitnessSettings(), 40, 60).fitness(counts, program) == 75 + 90 - 5
    weights = FitnessSettings(completeness=20, consistency=50, size=2)
    assert PaperFitness(weights, 40, 60).fitness(counts, program) == 15 + 45 - 10


@pytest.mark.parametrize("ordered", [False, True])
def test_description_length(ordered):
    def bits(tp, fp, size):
        fn, tn = 40 - tp, 60 - fp
        ways = (
            math.comb(100, fn + fp) if ordered else math.comb(tp + fp, fp) * math.comb(tn + fn, fn)
        )
        return math.log2(ways) + 1.4 * size + (8 if fn + fp else 0)

    length = DescriptionLength(FitnessSettings(), 40, 60, 1.4, ordered=ordered)
    for tp, fp in [(30, 6), (40, 0), (1, 0)]:
        fitness = length.fitness(Confusion(tp, 40 - tp, 60 - fp, fp), Program((rule("ab"),)))
        empty = bits(0, 0, 0)
        assert fitness == pytest.approx(100 * empty / (empty + bits(tp, fp, 3)), abs=0.01)


def test_sums_of_weights_are_counts_when_the_weights_are_ones():
    random, layout = np.random.default_rng(0), Layout(70, 130)
    sets, positive = random.random((9, 200)) < 0.4, np.arange(200) < 70
    expected = [sets[:, :70].sum(axis=1), sets[:, 70:].sum(axis=1)]
    for tally in (Counts(layout), Sums(layout, positive * 1.0, ~positive * 1.0)):
        assert np.array_equal(tally(layout.pack(sets)), expected)
    weights = random.normal(size=(2, 200))
    assert np.allclose(Sums(layout, *weights)(layout.pack(sets)), weights @ sets.T, atol=1e-3)


def test_the_beam_finds_the_conjunction_that_trying_them_all_finds(truth_table):
    problem, _ = truth_table
    table = Guide(problem, Archive()).refinements(())
    options = beam.Options(
        table.conditions.matrix, table.conditions.sizes, table.conditions.literals
    )
    left = [row for row in ROWS if not set("de") <= row]
    prior = sum(map(wanted, left)) / (len(left) + 1)

    def worth(names):
        labels = [wanted(row) for row in left if set(names) <= row]
        precision = (sum(labels) + 2 * prior) / (len(labels) + 2)
        return sum(labels) * math.log2(precision / prior) - 0.9 * (1 + len(names))

    every = ["".join(c) for size in range(7) for c in itertools.combinations(BITS, size)]
    residual = problem.residual(Program((rule("de"),)))
    found = list(beam.search(problem, table.row_bits, (), options, residual))
    names = [bodies(Program((Clause(rule("").head, each.body),)))[0] for each in found]
    assert max(names, key=worth) == max(every, key=worth) == "abc"
    for name, each in zip(names, found):
        totals = residual.tally(problem.layout)(each.rows)
        assert residual.gain(totals) - 0.9 * each.size == pytest.approx(worth(name))


@pytest.mark.parametrize("start", [[], [0, 1], [2, 3, 4], [0, 1, 2, 3, 4, 5, 6]])
def test_the_cover_reaches_the_set_that_trying_them_all_finds(truth_table, start):
    problem, _ = truth_table
    price = problem.length.literal_bits
    names = ["ab", "d", "abcf", "def", "ade", "abc", "de"]
    rows = [ROWS[int(number)] for number in problem.examples.args[:, 0]]
    covered = np.array([[set(each) <= row for row in rows] for each in names])

    def bits(chosen):
        said = covered[list(chosen)].any(axis=0)
        sides = [[wanted(row) for row in itertools.compress(rows, s)] for s in (said, ~said)]
        errors = sides[0].count(False) + sides[1].count(True)
        ways = math.prod(math.comb(len(side), sum(side)) for side in sides)
        return (
            math.log2(ways) + price * sum(1 + len(names[i]) for i in chosen) + (8 if errors else 0)
        )

    best = min((c for size in range(8) for c in itertools.combinations(range(7), size)), key=bits)
    sizes = np.array([1 + len(each) for each in names])
    sharing = Sharing(problem.language, [rule(each).body for each in names], sizes)
    cover = Cover(problem, problem.layout.pack(covered), sharing)
    assert tuple(sorted(cover.improve(start))) == best == (5, 6)
    assert cover.cost(start) == pytest.approx(bits(start), abs=0.02)


@pytest.mark.parametrize(
    ("name", "parent", "archived"),
    [
        ("explore", ["de"], []),
        ("grow", ["de"], []),
        ("regrow", ["de", "abf"], []),
        ("refill", ["de", "a"], []),
        ("refill", ["de", "abcf"], []),
        ("cover", ["de"], ["abc"]),
    ],
)
def test_each_guided_operator_mends_a_parent(truth_table, name, parent, archived):
    """Only `cover` is handed the answer: the others must search for it."""
    problem, settings = truth_table
    parent, children = Program(tuple(map(rule, parent))), []
    for seed in range(8):
        guide = Guide(problem, Archive())
        for each in archived:
            guide.remember(rule(each))
        if name != "cover":
            assert "abc" not in bodies(guide.cover(parent.clauses))
        context = Context(Random(seed), problem.language, guide, settings)
        children.append(bodies(OPERATORS[name].apply(context, parent)))
    assert ["abc", "de"] in children


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [(["de", "abcf", "abcd"], ["abc", "de"]), (["de", "abc"], ["abc", "de"])],
)
def test_a_clause_is_widened_if_that_makes_a_patch_needless(truth_table, clauses, expected):
    problem, _ = truth_table
    program = Program(tuple(map(rule, clauses)))
    score = problem.judge(program)
    best = pruned(problem, Individual(0, program, score.fitness, score.counts))
    assert bodies(best.program) == expected
    assert best.counts.errors == 0


@pytest.mark.parametrize(
    ("strategy", "mu", "expected"),
    [("plus", 3, [0, 4, 1]), ("comma", 2, [4, 5]), ("generational", 3, [4, 5, 3])],
)
def test_survivors_are_the_fittest_and_of_equals_the_younger(strategy, mu, expected):
    everyone = [
        Individual(number, Program((rule(BITS[number]),)), fitness, Confusion(number))
        for number, fitness in enumerate([90, 70, 10, 20, 70, 60])
    ]
    settings = EvolutionSettings(strategy=strategy, mu=mu)
    kept = survivors(everyone[:3], everyone[3:], settings, Random(0))
    assert [each.number for each in kept] == expected


def test_too_few_children_are_drawn_again_and_no_parent_survives():
    parent, child = (Individual(n, Program(), f, Confusion()) for n, f in enumerate([99, 1]))
    settings = EvolutionSettings(strategy="comma", mu=3)
    assert survivors([parent] * 3, [child], settings, Random(0)) == [child] * 3


@pytest.mark.parametrize(("pressure", "shares"), [(0, [1, 1, 1]), (1, [3, 2, 1]), (2, [9, 4, 1])])
def test_survivors_by_lot_are_drawn_by_a_power_of_their_rank(pressure, shares):
    everyone = [Individual(n, Program(), 9 - n, Confusion()) for n in range(3)]
    settings, random = EvolutionSettings(mu=1, survival_pressure=pressure), Random(0)
    drawn = [survivors(everyone[:1], everyone[1:], settings, random)[0].number for _ in range(3000)]
    expected = [share / sum(shares) for share in shares]
    assert [drawn.count(n) / 3000 for n in range(3)] == pytest.approx(expected, abs=0.03)
    two = EvolutionSettings(mu=2, survival_pressure=pressure)
    for _ in range(20):
        first, second = survivors(everyone[:2], everyone[2:], two, random)
        assert first.fitness > second.fitness
