"""The move: what it derives at a site, what it writes, and that it finds what there is to find."""

import itertools
from random import Random

import numpy as np
import pytest

import gelog
from gelog.coverage.arrays import to_bits
from gelog.evolution.loop import Evolution
from gelog.evolution.population import State
from gelog.guidance.archive import Archive
from gelog.guidance.edits.formulas import Choice, Goal, all_conjunctions, edited, helper_of, moved
from gelog.guidance.edits.sites import Site
from gelog.guidance.guide import Guide
from gelog.logic.helpers import helper
from gelog.logic.modes import Mode
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.operators.registry import OPERATORS, Context
from tests.conftest import summary
from tests.tasks import own_task, problem_of

EDITS = ["grow", "regrow", "refill", "widen", "exclude", "merge"]
DISCONTIGUOUS = ":- discontiguous modeb/2.\n"


def world(random, flags="pq", links="rs", things=40, share=0.5):
    """A kb in which things have flags and links, and those as Python sets."""
    kb, holds = [DISCONTIGUOUS, "modeh(1, t(+thing))."], {}
    for name in flags:
        holds[name] = {n for n in range(things) if random.random() < share} | {0}
        kb += [f"modeb(1, {name}(+thing)).", *(f"{name}(x{n})." for n in sorted(holds[name]))]
    for name in links:
        holds[name] = [random.sample(range(things), random.randint(0, 3)) for _ in range(things)]
        kb.append(f"modeb(*, {name}(+thing, -thing)).")
        kb += [f"{name}(x{a}, x{b})." for a, own in enumerate(holds[name]) for b in own]
    return "\n".join(kb), holds


def labelled(rule, things=40):
    return {f"t(x{n})": bool(rule(n)) for n in range(things)}


def descendants(context, count):
    """A line of children, each made by a random edit of the one before, however unfit."""
    program = Program()
    for _ in range(count):
        program = OPERATORS[context.random.choice(EDITS)].apply(context, program)
        yield program


@pytest.fixture(params=[1, 2])
def context(request, write):
    random = Random(request.param)
    kb, _ = world(random)
    task = own_task(write, kb, labelled(lambda _: random.random() < 0.5))
    with problem_of(task) as (problem, settings):
        problem.length.literal_bits = 0.05  # so that random labels pay for deep programs
        yield Context(random, problem.language, Guide(problem, Archive()), settings)


def test_a_tree_means_what_prolog_proves_of_its_program(context):
    problem, library = context.guide.problem, context.guide.library(context.random)
    programs = list(descendants(context, 30))
    assert any(each.helpers for each in programs)
    for program in programs:
        assert context.language.allows_program(program)
        tree = library.speller.tree(program)
        proved = problem.prover.coverage(program).proved
        assert to_bits(library.root.any_of(tree.alternatives)) == proved
        assert problem.fast.coverage(program).proved == proved
        assert to_bits(library.root.any_of(library.tidied(tree).alternatives)) == proved


def test_one_pass_gives_what_each_formula_would_at_any_site(context):
    library, random = context.guide.library(context.random), context.random
    signs, depths = set(), set()
    for program in list(descendants(context, 30))[::3]:
        tree = library.speller.tree(program)
        for address, conjunction, _ in all_conjunctions(tree, 1):
            site = Site(library.root, tree, address)
            if not len(site.examples):
                continue
            menu = library.menu(site.frame, 0)
            switched = site.switched(np.concatenate(menu.truth(site.frame, site.rows), axis=1))
            bits = np.unpackbits(switched.view(np.uint8), axis=1, bitorder="little").view(bool)
            for index in random.sample(np.flatnonzero(menu.extents[0] < 99).tolist(), 4):
                filled = edited(tree, address, conjunction + menu.entry(index))
                expected = site.sure.copy()
                expected[site.examples] = bits[:, index] != site.negative
                assert np.array_equal(library.root.any_of(filled.alternatives), expected)
            signs.add(site.negative)
            depths.add(len(address))
    assert signs == {True, False} and max(depths) >= 5


def test_a_clause_that_is_too_long_is_folded_into_a_helper(write):
    kb, _ = world(Random(1), flags="pqu", links="")
    task = own_task(write, kb, labelled(lambda n: n % 2))
    task.write_text(task.read_text() + "\nlanguage: {max_body: 2}")
    with problem_of(task) as (problem, _):
        library = Guide(problem, Archive()).library(Random(1))
        tests = tuple(Goal(Literal(mode.predicate, (0,))) for mode in problem.language.body)
        assert library.speller.program(Choice((tests,))) is None
        program = library.speller.program(library.tidied(Choice((tests,))))
        assert (program.literals, len(program.helpers)) == (6, 1)


@pytest.mark.parametrize("args", [(0, 1), (1, 0), (0, 0)])
def test_a_recursive_helper_is_written_right_or_not_at_all_wherever_it_is_placed(write, args):
    kb, _ = world(Random(3))
    with problem_of(own_task(write, kb, labelled(lambda n: n % 2))) as (problem, _):
        library = Guide(problem, Archive()).library(Random(1))
        r, s, reaches = Predicate("r", 2), Predicate("s", 2), Predicate("reaches", 2)
        head, step = Literal(reaches, (0, 1)), (Literal(r, (0, 2)), Literal(reaches, (2, 1)))
        clauses = [Clause(head, (Literal(r, (0, 1)),)), Clause(head, step)]
        reaches = helper(Mode(reaches, "++", ("thing", "thing")), clauses, tabled=True)
        body = Literal(s, (0, 1)), Literal(reaches, (0, 1))
        program = Program((Clause(Literal(problem.language.target, (0,)), body),))
        ((goal,),) = library.speller.tree(program).alternatives
        placed = moved(goal.body[0], args, 2)
        assert helper_of(placed, 2).fits_its_calls == (args != (0, 0))
        if args != (0, 0):
            call = library.speller.call_of(placed, ("thing", "thing"))
            assert call == library.speller.call_of(goal.body[0], ("thing", "thing")).substitute(
                dict(enumerate(args))
            )


def every_clause(language):
    head = Literal(language.target, (0,))
    literals = [
        Literal(mode.predicate, args, negated)
        for mode in language.body
        for args in itertools.product(range(3), repeat=mode.predicate.arity)
        for negated in (False, True)
    ]
    bodies = (body for size in range(3) for body in itertools.permutations(literals, size))
    return [Clause(head, body) for body in bodies if language.allows(Clause(head, body))]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 24))]
)
def test_given_the_work_it_equals_a_search_through_all_programs(write, seed):
    random = Random(seed)
    kb, holds = world(random, flags="pqu", links="r", things=24)
    one, other = random.sample("pqu", 2)

    def rule(n):
        meant = n in holds[one] and not holds[other].isdisjoint(holds["r"][n])
        return meant != (random.random() < 0.1 * (seed % 4))

    task = own_task(write, kb, labelled(rule, 24))
    limits = "max_body: 2, max_vars: 3, max_clauses: 2, invention: false"
    task.write_text(f"{task.read_text()}\nlanguage: {{{limits}, negation: {seed % 2 == 0}}}")
    with problem_of(task) as (problem, _):
        shortest = {}
        for clause in every_clause(problem.language):
            shortest.setdefault(problem.prover.coverage(Program((clause,))), clause)
        programs = (c for size in range(3) for c in itertools.combinations(shortest.values(), size))
        highest = max(problem.score(Program(each)).fitness for each in programs)
    result = gelog.learn(task, seed=seed, early=False, work=500_000)
    rows = gelog.files.read_csv(result.folder / "statistics.csv")
    assert max(float(row["best_fitness"]) for row in rows) == pytest.approx(highest, abs=1e-4)


def test_all_is_found_among_twelve_irrelevant_predicates(write):
    kb, holds = world(Random(3), flags="abcdefp", links="ghijklr", things=150, share=0.7)
    goals = labelled(lambda n: holds["p"].issuperset(holds["r"][n]), 150)
    program = gelog.learn(own_task(write, kb, goals)).program
    assert "t(Thing) :- \\+ has_non_p_r(Thing).\n" in program
    assert "has_non_p_r(Thing1) :- r(Thing1, Thing2), \\+ p(Thing2).\n" in program


@pytest.mark.slow
def test_a_disjunction_under_a_negation_under_a_link(write):
    kb, holds = world(Random(4), flags="abcd", links="rs", things=400)

    def good(n):
        return n in holds["a"] & holds["b"] or not holds["c"].isdisjoint(holds["r"][n])

    goals = labelled(lambda n: n in holds["d"] and any(not good(m) for m in holds["s"][n]), 400)
    result = gelog.learn(own_task(write, kb, goals), holdout=0.25)
    assert result.test.accuracy == 1 and result.summary.literals <= 11, result.program


@pytest.mark.slow
def test_a_recursive_helper_under_a_negation(write):
    """Stones are dead unless some stone of their group has a free point beside it."""
    random, kb = Random(5), [DISCONTIGUOUS, "modeh(1, t(+thing))."]
    free = {n for n in range(400) if random.random() < 0.12}
    pairs = [(n, n + 1) for n in range(399) if random.random() < 0.85]
    kb += ["modeb(1, free(+thing)).", *(f"free(x{n})." for n in sorted(free))]
    kb.append("modeb(*, friend(+thing, -thing)).")
    kb += [f"friend(x{a}, x{b}). friend(x{b}, x{a})." for a, b in pairs]
    group = np.cumsum([(n - 1, n) not in pairs for n in range(400)])
    goals = labelled(lambda n: group[n] not in group[sorted(free)], 400)
    result = gelog.learn(own_task(write, "\n".join(kb), goals), holdout=0.25)
    assert result.test.accuracy == 1 and result.summary.literals == 7, result.program


def test_a_rule_may_call_the_known_facts_of_a_peer(write):
    people = [(f"m{town}_{n}", town, n) for town in range(10) for n in range(3)]
    facts = [f"lives_in({name}, g{town})." for name, town, _ in people]
    facts += [f"speaks({name}, v{town % 4})." for name, town, n in people if not n]
    examples = [
        f"pos(speaks({name}, v{town % 4})). neg(speaks({name}, v{(town + n) % 4}))."
        for name, town, n in people
        if n
    ]
    write("task/bk.pl", "\n".join(facts))
    write("task/exs.pl", "\n".join(examples))
    bias = "head_pred(speaks,2). body_pred(lives_in,2). body_pred(speaks,2). max_vars(4)."
    program = gelog.learn(write("task/bias.pl", bias).parent).program
    assert "speaks(A, B) :- lives_in(A, C), lives_in(D, C), speaks(D, B)." in program


@pytest.mark.slow
def test_many_predicates_buy_no_rule_for_single_wrong_labels(write):
    random = Random(6)
    kb, holds = world(random, [f"tag{n}" for n in range(300)], "r", things=2000, share=0.05)

    def rule(n):
        return (not holds["tag7"].isdisjoint(holds["r"][n])) != (random.random() < 0.03)

    result = gelog.learn(own_task(write, kb, labelled(rule, 2000)))
    assert result.summary.literals == 3, result.program


@pytest.mark.slow
def test_seconds_buy_search_that_the_recorded_work_repeats(gelog, write, tmp_path):
    random = Random(7)
    kb, holds = world(random, flags="pquv", things=300)
    goals = labelled(lambda n: (n in holds["p"] & holds["q"]) != (random.random() < 0.2), 300)
    task = own_task(write, kb, goals)
    shown = gelog("run", task, "--out", "quick", "--set", "stop.patience=0.1")
    assert "To search on: gelog resume quick --seconds 60" in shown
    gelog("resume", "quick", "--seconds", 3)
    assert summary(tmp_path / "quick")["stop_reason"] == "time_limit"
    gelog("run", task, "--out", "timed", "--seconds", 3, "--set", "stop.patience=0.1")
    timed = summary(tmp_path / "timed")
    assert timed["stop_reason"] == "time_limit"
    gelog("run", task, "--out", "again", "--work", timed["work"])
    assert summary(tmp_path / "again")["evaluations"] == timed["evaluations"]
    assert (tmp_path / "again/best.pl").read_text() == (tmp_path / "timed/best.pl").read_text()


def test_a_position_wins_if_a_move_leads_to_one_that_does_not(write):
    random, wins = Random(7), []
    kb = [
        DISCONTIGUOUS,
        "modeh(1, t(+thing)). modeb(1, t(+thing)). modeb(*, move(+thing, -thing)).",
    ]
    for n in range(300):
        moves = [m for m in range(max(n - 3, n - n % 15), n) if random.random() < 0.5]
        kb += [f"move(x{n}, x{m})." for m in moves]
        wins.append(not all(wins[m] for m in moves))
    result = gelog.learn(own_task(write, "\n".join(kb), labelled(wins.__getitem__, 300)))
    assert ":- move(Thing1, Thing2), \\+ t(Thing2)." in result.program
    assert result.summary.literals == 3 and "table" not in result.program


def test_a_base_case_is_grown_on_the_calls_that_a_step_makes(write):
    """No example is a base case itself, nor one step from one."""
    kb = [
        DISCONTIGUOUS,
        "modeh(1, t(+thing)). modeb(1, t(+thing)). modeb(1, next(+thing, -thing)).",
    ]
    kb += ["modeb(1, p(+thing)). modeb(1, q(+thing))."]
    kb += [f"next(x{n}, x{n + 40})." for n in range(200)]
    kb += [f"p(x{n})." for n in range(200, 240) if n % 2]
    kb += [f"q(x{n})." for n in range(200, 240) if n % 3]
    task = own_task(write, "\n".join(kb), labelled(lambda n: n % 2 and (n + 2) % 3))
    with problem_of(task) as (problem, settings):
        context = Context(Random(1), problem.language, Guide(problem, Archive()), settings)
        children = [OPERATORS["descend"].apply(context, Program()) for _ in range(10)]
        best = min(children, key=problem.bits)
        assert (problem.score(best).counts.errors, best.literals, best.recursive) == (0, 6, True)


def test_a_stuck_population_begins_anew_and_then_gets_the_best_program_back(context):
    state = State.seeded("1")
    evolution = Evolution(context.guide.problem, context.settings, state)
    for _ in range(3):
        evolution.step()
    best = state.best
    evolution._restart()
    assert [each.program for each in state.population] == [Program()] and not state.archive.entries
    evolution._restart()
    assert state.population[0] is best and state.archive.entries


def test_an_exception_may_need_two_clauses_before_it_pays(write):
    kb = "modeh(1, t(+thing)). modeb(1, p(+thing)). modeb(1, q(+thing)). p(x0). q(x1)."
    task = own_task(write, kb, labelled(lambda n: n > 1, 4))
    task.write_text(task.read_text() + "\nlanguage: {max_body: 1}")
    with problem_of(task) as (problem, settings):
        context = Context(Random(1), problem.language, Guide(problem, Archive()), settings)
        children = [OPERATORS["exclude"].apply(context, Program()) for _ in range(30)]
        assert any(each.helpers and not problem.score(each).counts.errors for each in children)


@pytest.mark.parametrize("step", ["B is A * A + 2", "B = s(A, A)"])
def test_a_step_that_builds_without_end_is_given_up_at_once(write, step):
    kb = "modeh(1, t(+n)). modeb(1, t(+n)). modeb(1, up(+n, -n)). modeb(1, odd(+n))."
    kb += f" up(A, B) :- {step}. odd(1)."
    task = own_task(write, kb, {f"t({n})": n % 2 for n in range(20)})
    with problem_of(task) as (problem, settings):
        context = Context(Random(1), problem.language, Guide(problem, Archive()), settings)
        assert OPERATORS["descend"].apply(context, Program()) == Program()
        assert max(map(len, problem.oracle.symbols.texts)) < 100
