"""Who breeds, how the work is shared out, and who is credited with the result."""

from collections import Counter
from random import Random

import pytest

import gelog
from gelog.evolution.population import Individual
from gelog.evolution.selection import parents_among, survivors
from gelog.files import read_csv
from gelog.fitness.confusion import Confusion
from gelog.guidance.finders import finder_of
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.operators import registry
from gelog.settings import EvolutionSettings
from tests.conftest import ROOT
from tests.tasks import FAMILY, own_task, problem_of

KB = """
    modeh(1, t(+n)).
    modeb(1, low(+n)).   low(N) :- N < 6.
    modeb(1, six(+n)).   six(6).
    modeb(1, tiny(+n)).  tiny(N) :- N < 2.
"""
EDITS = {"grow", "regrow", "refill", "widen", "exclude"}
GOALS = {f"t({n})": n <= 6 for n in range(20)}


def rule(*names):
    return Clause(
        Literal(Predicate("t", 1), (0,)), tuple(Literal(Predicate(n, 1), (0,)) for n in names)
    )


@pytest.fixture
def registered():
    """Operators that a test registers are gone after it."""
    before = dict(registry.OPERATORS)
    yield gelog.register_operator
    registry.OPERATORS.clear()
    registry.OPERATORS.update(before)


def test_lexicase_picks_a_specialist_and_never_a_program_that_another_dominates(write):
    with problem_of(own_task(write, KB, GOALS)) as (problem, _):
        programs = [Program((rule(name),)) for name in ("low", "tiny", "six")]
        population = [Individual(n, p, *problem.judge(p)[:2]) for n, p in enumerate(programs)]
        picks = parents_among(population, "lexicase", problem, Random(1))(700)
    # Seven examples tell them apart, and `six` alone is right on one.
    counts = Counter(each.number for each in picks)
    assert counts[1] == 0
    assert 70 < counts[2] < 130


def test_a_less_fit_program_survives_in_place_of_a_copy():
    everyone = [
        Individual(number, Program(), fitness, Confusion(tp))
        for number, (fitness, tp) in enumerate([(90, 9), (90, 9), (89, 9), (60, 5), (10, 1)])
    ]

    def kept(mu, distinct):
        found = survivors(everyone[:2], everyone[2:], EvolutionSettings(mu=mu), Random(0), distinct)
        return [each.number for each in found]

    assert kept(2, distinct=False) == [1, 0]
    assert kept(2, distinct=True) == [1, 3]
    assert kept(4, distinct=True) == [1, 0, 3, 4]


def test_a_rule_is_credited_to_the_operator_that_archived_it(write, registered):
    @registered("mutation")
    def archive_low(context, parent):
        context.guide.remember(rule("low"))
        return Program()

    @registered("mutation")
    def archive_six(context, parent):
        context.guide.remember(rule("six"))
        return Program()

    @registered("mutation")
    def assemble(context, parent):
        return context.guide.cover((), afresh=True)

    # The founders are random, so a kb of many predicates keeps these rules out of them.
    others = "".join(f"modeb(1, p{n}(+n)). p{n}({n % 13 + 7}).\n" for n in range(80))
    task = own_task(write, ":- discontiguous modeb/2.\n" + KB + others, GOALS)
    operators = ["archive_low", "archive_six", "assemble"]
    result = gelog.learn(task, operators=operators, mu=1, rho=1, size=0.1, generations=20)
    assert result.program.index("low(") < result.program.index("six(")
    assert result.summary.found_by == ["archive_low", "archive_six"]


def test_a_pruned_rule_keeps_its_finder():
    found = [(rule("a", "b", "c"), "seed"), (rule("a", "d"), "explore"), (rule("a", "b"), "split")]
    assert finder_of(rule("a", "c"), found) == "seed"
    assert finder_of(rule("a", "b"), found) == "split"
    assert finder_of(rule("e"), found) == ""


def test_pursuit_shares_the_work_by_the_priors_however_dear_a_turn_is(write, registered):
    def costing(name, work, prior):
        def mutate(context, parent):
            context.guide.problem.charge(work)
            return parent

        mutate.__name__ = name
        registered("mutation", prior=prior)(mutate)

    costing("cheap", 5_000, 1)
    costing("dear", 50_000, 1)
    costing("likely", 20_000, 2)
    task, operators = own_task(write, KB, GOALS), ["cheap", "dear", "likely"]

    def shares(method):
        result = gelog.learn(task, operators=operators, method=method, early=False, work=4_000_000)
        spent = result.summary.work_by_operator
        return [spent[name] / sum(spent.values()) for name in operators]

    assert shares("pursuit") == pytest.approx([0.25, 0.25, 0.5], abs=0.04)
    # Fixed probabilities of 1 : 1 : 2 give 5 : 50 : 40 of the work.
    assert shares("none") == pytest.approx([0.05, 0.53, 0.42], abs=0.1)


def test_work_to_best_is_the_work_at_the_last_gain():
    result = gelog.learn(FAMILY)
    rows = read_csv(result.folder / "statistics.csv")
    first = next(n for n, row in enumerate(rows) if row["best_fitness"] == rows[-1]["best_fitness"])
    assert int(rows[first - 1]["work"]) < result.summary.work_to_best <= int(rows[first]["work"])
    assert result.summary.work_to_best < result.summary.work


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "finders"),
    [("vegan", EDITS), ("strings", {"compute"}), ("reverse", {"compute"})],
)
def test_each_kind_of_program_names_its_operator(config, finders):
    summary = gelog.learn(ROOT / "configs" / f"{config}.yaml").summary
    assert summary.found_by and set(summary.found_by) <= finders
