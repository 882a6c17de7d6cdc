"""What gelog can learn with its defaults."""

import itertools
import re
from random import Random

import pytest

import gelog
from gelog.config import load_settings
from gelog.guidance.simplify import simplified
from gelog.logic.language import Language
from gelog.logic.modes import Mode
from gelog.logic.programs import Clause, Literal, Predicate
from gelog.session import Session
from tests import list_tasks
from tests.conftest import swipl
from tests.tasks import FAMILY, labelled, own_task


def trains(count, seed):
    """Facts, and whether each train has a long car with a round load, or two like loads in one car."""
    random, facts, labels = Random(seed), [], {}
    for train in range(count):
        found = False
        for car in (f"c{train}_{n}" for n in range(random.randint(1, 4))):
            length = random.choice(["long", "short", "short"])
            shapes = random.choices(["round", "square", "flat", "tall"], k=random.randint(0, 2))
            facts += [f"car(t{train}, {car}).", f"{length}({car})."]
            facts += [
                f"load({car}, {car}_{n}). shape({car}_{n}, {s})." for n, s in enumerate(shapes)
            ]
            found |= (length == "long" and "round" in shapes) or {"flat", "tall"} <= set(shapes)
        labels[f"east(t{train})"] = found
    modes = """modeh(1, east(+train)). modeb(*, car(+train, -car)). modeb(1, long(+car)).
    modeb(1, short(+car)). modeb(*, load(+car, -load)). modeb(1, shape(+load, #shape))."""
    return "\n".join([modes, *facts]), labels


def right(result, labels):
    return sum(a == b for a, b in zip(result.predict(list(labels)), labels.values())) / len(labels)


@pytest.mark.parametrize("noise", [0, 0.08])
@pytest.mark.slow
def test_joins_with_and_without_wrong_labels(write, noise):
    (kb, labels), random = trains(700, 1), Random(2)
    seen = {
        goal: label ^ (random.random() < noise)
        for goal, label in itertools.islice(labels.items(), 400)
    }
    result = gelog.learn(own_task(write, kb, seen))
    assert right(result, labels) >= 1 - noise / 4
    assert result.summary.generalises


def test_a_sample_is_extended_until_all_examples_fit(write):
    goals = {f"p({n})": n < 1500 or n in (2222, 2223) for n in range(3000)}
    kb = "modeh(1, p(+n)). modeb(1, +n =< #n). modeb(1, rare(+n)). rare(2222). rare(2223)."
    assert gelog.learn(own_task(write, kb, goals), sample=90).train.accuracy == 1


@pytest.mark.parametrize(
    "definition",
    ["at_least(X, X) :- !. at_least(X, Y) :- X >= Y.", "at_least(X, Y) :- X >= Y."],
    ids=["as Aleph's users write it", "needing its constant"],
)
def test_thresholds_come_from_the_data(write, definition):
    facts = "".join(f"weight(i{n}, {n * 0.5}).\n" for n in range(200))
    modes = "modeh(1, heavy(+item)). modeb(1, weight(+item, -kg)). modeb(1, at_least(+kg, #kg)).\n"
    goals = {f"heavy(i{n})": n >= 137 for n in range(200)}
    assert (
        "at_least(Kg, 68.5)"
        in gelog.learn(own_task(write, modes + facts + definition, goals)).program
    )


def test_a_constant_that_cannot_be_asked_for(write):
    kb = "modeh(1, p(+n)). modeb(1, divisible(+n, #n)). divisible(X, D) :- 0 is X mod D."
    goals = {f"p({n})": n % 7 == 0 for n in range(1, 60)}
    assert "p(N) :- divisible(N, 7)." in gelog.learn(own_task(write, kb, goals)).program


def test_constants_in_the_head_and_negation(write):
    kb = "modeh(1, kind(+n, #kind)). modeb(1, even(+n)). even(N) :- 0 is N mod 2."
    goals = {f"kind({n}, {k})": (n % 2 == 0) == (k == "e") for n in range(20) for k in "eo"}
    config = own_task(write, kb, goals)
    program = gelog.learn(config).program
    assert sorted(program.splitlines()) == ["kind(N, e) :- even(N).", "kind(N, o) :- \\+ even(N)."]
    assert "\\+" not in gelog.learn(config, negation=False).program


def test_positives_only(write):
    pairs = "".join(f"parent(p{n // 2}, p{n}).\n" for n in range(2, 40))
    kb = f"modeh(1, grand(+p, +p)). modeb(*, parent(+p, -p)).\n{pairs}"
    result = gelog.learn(
        own_task(write, kb, {f"grand(p{n // 4}, p{n})": True for n in range(4, 40, 2)})
    )
    assert result.predict(["grand(p1, p5)", "grand(p1, p2)", "grand(p1, p9)"]) == [
        True,
        False,
        False,
    ]
    assert any("no negatives" in note for note in result.summary.notes)


def test_random_labels_are_not_memorised(write):
    random = Random(4)
    facts = "".join(f"id(i{n}, {n}). colour(i{n}, c{random.randrange(6)}).\n" for n in range(120))
    kb = f"modeh(1, p(+i)). modeb(1, id(+i, #n)). modeb(1, colour(+i, #c)). modeb(1, +i = #i).\n{facts}"
    result = gelog.learn(
        own_task(write, kb, {f"p(i{n})": random.random() < 0.5 for n in range(120)})
    )
    assert not result.summary.generalises
    assert "id(" not in result.program
    assert " = " not in result.program
    assert "Nothing generalises" in str(result)


@pytest.mark.slow
def test_false_positives_can_cost_more(write):
    kb = "modeh(1, p(+n)). modeb(1, low(+n)). modeb(1, lower(+n)). "
    kb += "low(N) :- N < 200. lower(N) :- N < 100."
    goals = {f"p({n})": n < 100 or (n < 200 and n % 5 > 0) for n in range(400)}
    config = own_task(write, kb, goals)
    even, strict = (gelog.learn(config, measure="paper", consistency=w).train for w in (100, 1000))
    assert (even.fp, strict.fp) == (20, 0)


@pytest.mark.slow
@pytest.mark.parametrize("name", list_tasks.TASKS)
def test_recursion(tmp_path, name):
    folder = list_tasks.make(name, tmp_path / name, size=25)
    result = gelog.learn(folder, test=folder / "test.pl")
    assert (result.test.accuracy, result.test.in_doubt) == (1, 0), result.program


def test_recursion_over_a_cyclic_graph_ends_in_plain_prolog(tmp_path, write):
    folder = list_tasks.make("cyclic_graph", tmp_path / "graph")
    result = gelog.learn(folder)
    cycle = write("cycle.pl", "edge(a, b). edge(b, a). edge(c, a).")
    assert swipl("f(c, b), \\+ f(a, c), print(ended)", cycle, result.folder / "best.pl") == "ended"


def test_a_start_is_kept_and_improved(write):
    start = write("start.pl", "grandmother(G, C) :- parent(G, P), parent(P, C).")
    kept = gelog.learn(FAMILY, start=start, generations=0, mu=1)
    assert (kept.train.fn, kept.train.fp) == (0, 4)
    assert gelog.learn(FAMILY, start=start).train.accuracy == 1
    with pytest.raises(gelog.GelogError, match=r"start.pl:1: aunt/2 is not defined"):
        gelog.learn(FAMILY, start=write("start.pl", "grandmother(G, C) :- aunt(G, C)."))


ROBOT = """modeh(1, go(+at, +at)). modeb(1, up(+at, -at)). modeb(1, right(+at, -at)). modeb(1, top(+at)).
up(at(X, Y), at(X, Z)) :- Y < 30, Z is Y + 1.  right(at(X, Y), at(Z, Y)) :- X < 30, Z is X + 1.
top(at(_, 30)).
"""


def test_a_long_chain_that_no_single_step_rewards(write):
    goals = {
        f"go(at({n},1), at({n + step},1))": step == 6 for n in range(4) for step in range(3, 9)
    }
    assert gelog.learn(own_task(write, ROBOT, goals)).program.count("right(") == 6


def test_recursion_on_a_step_that_ends_without_shrinking(write):
    goals = {
        f"go(at({n},{n}), at({n + dx},{30 - dy}))": dx == dy == 0
        for n in range(1, 9)
        for dx in (0, 1)
        for dy in (0, 1)
    }
    task = own_task(write, ROBOT + "modeb(1, go(+at, +at)).", goals)
    result = gelog.learn(task, max_body=3, work=20_000_000)
    assert result.train.accuracy == 1
    assert result.predict(["go(at(3,25), at(3,30))", "go(at(3,25), at(4,30))"]) == [True, False]


def test_a_last_positive_that_needs_a_long_clause(write):
    modes = "".join(f"modeb(1, bit{b}(+n)). bit{b}(N) :- N >> {b} /\\ 1 =:= 1.\n" for b in range(5))
    goals = {f"p({n})": n >= 16 or n == 15 for n in range(32)}
    assert gelog.learn(own_task(write, "modeh(1, p(+n)).\n" + modes, goals)).train.accuracy == 1


def test_a_recursive_function_needs_no_directions(tmp_path):
    folder = list_tasks.make("total", tmp_path / "total")
    bias = folder / "bias.pl"
    bias.write_text(re.sub(r"direction\(.*", "", bias.read_text()))
    assert gelog.learn(folder, test=folder / "test.pl").test.accuracy == 1


def test_the_class_that_rules_can_describe_gets_them(write):
    grades = [(s, (s * 7 + c * 13) % 41 + 40) for s in range(80) for c in range(3)]
    failed = {student for student, grade in grades if grade < 46}
    rows = "".join(f"{s},{'no' if s in failed else 'yes'}\n" for s in range(80))
    write("uni/grades.csv", "student_id,grade\n" + "".join(f"{s},{g}\n" for s, g in grades))
    folder = write("uni/students.csv", "student_id,honours\n" + rows).parent
    train = gelog.learn(folder, target="students.honours").train
    assert (train.accuracy, train.tp) == (1, 80 - len(failed))


def test_a_recursive_program_keeps_no_idle_clause(write):
    lists = [[n % 7, n % 5 + 7, n % 3 + 12][: n % 3 + 1] + [20] * (n % 2) for n in range(20)]
    write("m/bk.pl", list_tasks.BK)
    write("m/exs.pl", labelled({f"has({xs},{x})": x in xs for xs in lists for x in (xs[-1], 9)}))
    bias = "enable_recursion. head_pred(has,2). body_pred(head,2). body_pred(tail,2)."
    assert gelog.learn(write("m/bias.pl", bias).parent).summary.literals == 5


@pytest.mark.parametrize("count", [30, 3000])
@pytest.mark.slow
def test_a_split_that_says_nothing_is_no_theory(write, count):
    kb = "modeh(1, p(+n)). modeb(1, even(+n)). even(N) :- 0 is N mod 2."
    summary = gelog.learn(
        own_task(write, kb, {f"p({n})": n % 3 == 0 for n in range(count)})
    ).summary
    assert (summary.clauses, summary.generalises) == (0, False)


def ranges(write, *bounds):
    """A number is positive if it is in one of the ranges, each of which has a predicate."""
    kb = "modeh(1, p(+int))."
    for number, (low, high) in enumerate(bounds):
        kb += f"\nmodeb(1, in{number}(+int)). in{number}(N) :- between({low}, {high}, N)."
    labels = {f"p({n})": any(low <= n <= high for low, high in bounds) for n in range(300)}
    return gelog.learn(own_task(write, kb, labels), negation=False).summary


def test_the_trade_off_has_the_best_rules_first(write):
    (rows,) = ranges(write, (0, 9), (20, 79), (100, 119), (200, 239)).tradeoffs.values()
    found = [(each.literals, each.counts.errors, each.chosen) for each in rows]
    assert found == [(2, 70, False), (4, 30, False), (6, 10, False), (8, 0, True)]


def test_a_rule_for_few_positives_makes_the_search_wait_longer(write):
    patched, supported = (ranges(write, (0, 59), (100, last)) for last in (101, 139))
    assert patched.train.accuracy == supported.train.accuracy == 1
    assert patched.work > supported.work + 30_000


def test_simplifying_ends_when_a_merge_only_swaps_two_variables():
    p, bond = Predicate("p", 1), Predicate("bond", 3)
    language = Language(Mode(p, "+", ("m",)), (Mode(bond, "+--", ("m", "a", "a")),))
    both_ways = Clause(Literal(p, (0,)), (Literal(bond, (0, 1, 2)), Literal(bond, (0, 2, 1))))
    assert simplified(both_ways, language, lambda simpler: len(simpler.body) == 2) == both_ways


@pytest.mark.slow
def test_one_positive_is_set_against_the_values_in_the_facts(write):
    pairs = "".join(f"likes(p{n}, d{n}). owns(p{n}, d{n + 1}).\n" for n in range(12))
    kb = f"modeh(1, wants(+p, +d)). modeb(*, likes(+p, -d)). modeb(*, owns(+p, -d)).\n{pairs}"
    result = gelog.learn(own_task(write, kb, {"wants(p1, d1)": True}), negation=False)
    assert "wants(P, D) :- likes(P, D)." in result.program


def test_an_untyped_bias_joins_only_arguments_that_share_values(write):
    write("t/bk.pl", "has(t1, c1). has(t2, c2). has(t3, c3). long(c2). next(c3, c4). red(c4).")
    write("t/exs.pl", "pos(east(t1)). neg(east(t2)).")
    body = "body_pred(has, 2). body_pred(long, 1). body_pred(next, 2). body_pred(red, 1)."
    with Session(load_settings(write("t/bias.pl", f"head_pred(east, 1). {body}").parent, {})) as s:
        ((head,), (examples,)) = s.task.bias.heads, s.task.train.values()
        language, _ = s.language(s.task.bias, head, examples)
    types = {mode.predicate.name: mode.types for mode in (language.head, *language.body)}
    train, car, other = *types["has"], types["next"][1]
    assert len({train, car, other}) == 3
    assert [types[name] for name in ("east", "long", "red")] == [(train,), (car,), (other,)]
    assert types["next"] == (car, other)


def test_a_sloppy_clause_is_split_where_no_swap_would_gain(write):
    """`wide` has every positive and some negatives, and each `part` just an eighth of the positives."""
    kb = "modeh(1, p(+int)). modeb(1, wide(+int)). wide(N) :- N < 440."
    for n in range(8):
        kb += f"\nmodeb(1, part{n}(+int)). part{n}(N) :- N < 400, N mod 8 =:= {n}."
    task = own_task(write, kb, {f"p({n})": n < 400 for n in range(800)})
    start = write("start.pl", "p(N) :- wide(N).")

    def errors(operator):
        options = {"generations": 10, "negation": False, "max_body": 1}
        options["invention"] = False
        return gelog.learn(task, start=start, operators=[operator], **options).train.fp

    assert (errors("refill"), errors("guided")) == (40, 0)


GUARDED = """
    modeh(1, f(+list, -int)). modeb(1, f(+list, -int)).
    modeb(1, tail(+list, -list)). tail([_|T], T).
    modeb(1, empty(+list)). empty([]).
    modeb(1, zero(-int)). zero(0).
    modeb(1, increment(+int, -int)). increment(A, B) :- integer(A), B is A + 1.
    """


def test_a_length_from_a_step_that_cannot_run_backwards(write):
    labels = {
        f"f({[7] * n}, {length})": length == n for n in range(4, 20, 2) for length in (n, n - 3)
    }
    result = gelog.learn(own_task(write, GUARDED, labels), negation=False)
    assert result.predict([f"f([1,2,3], {n})" for n in range(5)]) == [n == 3 for n in range(5)]


def test_a_chain_that_uses_one_value_again_and_again(write):
    kb = """
    modeh(1, f(+list, -list)).
    modeb(1, head(+list, -item)). head([H|_], H).
    modeb(1, cons(+item, +list, -list)). cons(H, T, [H|T]).
    """
    lists = [[n, n + 1] for n in range(8)]
    labels = {f"f({xs}, {xs[:1] * n + xs})": n == 3 for xs in lists for n in (2, 3, 4)}
    result = gelog.learn(own_task(write, kb, labels), negation=False, max_body=4)
    assert result.train.accuracy == 1
