"""A kb whose facts are lent to Prolog gives the answers of one that is consulted."""

import contextlib
import functools
import itertools
import math
from random import Random

import pytest

import gelog
from gelog.coverage.plain import define
from gelog.logic.aggregates import aggregate_mode
from gelog.logic.helpers import helper
from gelog.logic.modes import Mode
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.prolog import lending, reading, shelf
from gelog.prolog.functions import first_answers, first_outputs
from gelog.prolog.session import Prolog
from tests.conftest import swipl
from tests.tasks import own_task

TARGET = Predicate("t", 2)
FACTS = [Predicate("p", 1), Predicate("p", 2), Predicate("a_long_name", 2), Predicate("q", 3)]
SPELLINGS = [
    "a",
    "'a'",
    "b",
    "'A b'",
    "'Ab'",
    "''",
    "0",
    "-1",
    "12",
    "'12'",
    "1.5",
    "1.50",
    "'1.5'",
]
SPELLINGS += ["15.0e-1", "2.0", "dynamic", "mod", "'-'", "over_eight_1", "over_eight_2", "'.'"]
RULED = [Predicate(f"r{n}", 2) for n in range(7)]
RULES = """
:- use_module(library(lists)).
r0(X, Y) :- p(X, Z), \\+ p(Z), a_long_name(Z, Y).
r1(X, Y) :- ( p(X) -> q(X, Y, _) ; p(X, Y) ; X = Y ), !.
r2(X, N) :- findall(Y, ( q(X, Y, _), Y \\== a ), L), length(L, N).
r3(X, Y) :- setof(A, B^q(X, A, B), L), member(Y, L), forall(p(Y, Z), p(Z)).
r4(X, Y) :- G = p(X, Y), call(G).
r5(X, Y) :- p(X, Y).
r5(X, Y) :- nested(f(X), Z), r0(Z, Y).
r6(X, Y) :- \\+ p(X, b), nested(f(b), W), once(a_long_name(X, Y)), \\+ \\+ p(W, _).
nested(f(_), b).
nested(f(a), 12).
"""
LIMIT = 3000
CASES = 50


@pytest.fixture(autouse=True)
def shelving(monkeypatch):
    """Any kb is large enough, and no loan is for good unless it has to be."""
    monkeypatch.setattr(reading, "SHELVED_BYTES", 0)
    monkeypatch.setattr(shelf, "BLOCK_BYTES", 200)
    monkeypatch.setattr(lending, "BATCH", 20)
    monkeypatch.setattr("gelog.prolog.session.GOALS_A_LOAN", 3)
    monkeypatch.setattr(lending, "FEW_FACTS", 0)
    monkeypatch.setattr(lending, "MOST_LOANS", math.inf)


@pytest.fixture
def prolog():
    with contextlib.closing(Prolog()) as started:
        yield started


def facts_file(random):
    lines = ["% Facts (flat ones).\n", ":- discontiguous p/1.\n", "modeb(1, p(#x)).\n"]
    for predicate in random.choices(FACTS, [1, 4, 4, 6], k=50):
        args = random.choice([",", ", "]).join(random.choices(SPELLINGS, k=predicate.arity))
        end = random.choice(["\n", "\n", "\r\n", " ", "\n\n  ", " % it's p(c, 1.5).\n"])
        lines.append(f"{predicate.name}({args}).{end}")
    return "".join(lines).rstrip()


def with_rules(text):
    middle = text.index("\nq(", len(text) // 3)
    return text[:middle] + RULES + text[middle:]


def random_clauses(random, head, callees, values):
    """Bodies that mostly follow their variables outward, so that part of the facts will do."""
    clauses = []
    for _ in range(random.randint(1, 2)):
        body = []
        for step, predicate in enumerate(random.choices(callees, k=random.randint(1, 3))):
            args = random.choices([*range(4), random.choice(values)], k=predicate.arity)
            args[random.randrange(len(args))] = random.choice(body[-1].args) if step else 0
            body.append(Literal(predicate, tuple(args), negated=random.random() < 0.15))
        clauses.append(Clause(Literal(head, (0, 1)), tuple(body)))
    return tuple(clauses)


def random_program(random, values):
    own = Predicate("h", 2)
    inner = random_clauses(random, own, FACTS, values)
    if random.random() < 0.3:
        step = Clause(Literal(own, (0, 1)), (Literal(FACTS[1], (0, 2)), Literal(own, (2, 1))))
        inner += (step,)
    invented = helper(Mode(own, "+-", ("", "")), inner)
    counted = [Literal(FACTS[3], (0, 1, 2))]
    count = aggregate_mode("n", "count", [0], counted, None, {0: ""}).predicate
    callees = [*FACTS * 2, *RULED, invented, invented, count, Predicate("\\=", 2)]
    return Program(random_clauses(random, TARGET, callees, values))


def replies(prolog, random, values):
    """To each kind of request that runs the kb, about a random program."""
    program = random_program(random, values)
    for literal in (literal for clause in program.all_clauses for literal in clause.body):
        prolog.definition(literal.predicate)  # which autoloads what it calls
    module = define(prolog, TARGET, program, tabled=False)
    first, second = random.sample(values, 2)
    goals = [f"t({a},{b})" for a, b in itertools.product([first, second], repeat=2)]
    predicate = random.choice(FACTS)
    inputs = sorted(random.sample(range(predicate.arity), random.randint(1, predicate.arity)))
    keys = [",".join(random.choices(values, k=len(inputs))) for _ in range(5)]
    requests = [
        lambda: prolog.first_clauses(module, goals, LIMIT, ""),
        lambda: prolog.answers(TARGET, [0], [first], LIMIT, 9, module),
        *(functools.partial(prolog.answers, each, [0], [first], LIMIT, 9) for each in RULED),
        lambda: prolog.answers(predicate, inputs, keys, LIMIT, 9),
        lambda: prolog.prove(module, prolog.keep(goals), [2, 3], LIMIT, 9, ""),
        lambda: prolog.has_fact_with([random.choice([first, "absent"])]),
        lambda: first_outputs(prolog, module, goals[:1], [1], LIMIT, ""),
        lambda: first_answers(prolog, FACTS[2], [1], 0, [first, second], [[2]], LIMIT, 9),
    ]
    for request in requests:
        if prolog.lender:  # no request may rely on what was lent for another
            prolog.lender._kept.clear()
            prolog.lender.for_values(["absent"])
        yield request()


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
def test_lent_facts_give_the_answers_of_loaded_ones(write, prolog, monkeypatch, seed):
    files = [write(f"{n}.pl", facts_file(Random(2 * seed + n))) for n in range(2)]
    files[0].write_text(with_rules(files[0].read_text()))
    lent = prolog.load(files)
    monkeypatch.setattr(reading, "SHELVED_BYTES", math.inf)
    with contextlib.closing(Prolog()) as plain:
        assert lent == plain.load(files)
        assert (bool(prolog.lender), plain.lender) == (True, None)
        assert prolog.user_predicates() == plain.user_predicates()
        for each in FACTS + RULED:
            assert prolog.definition(each) == plain.definition(each)
        values = sorted(set(plain.all_facts(FACTS[3])))
        proved = 0
        for case in range(CASES):
            ours, expected = (
                list(replies(each, Random(f"{seed} {case}"), values)) for each in (prolog, plain)
            )
            assert ours == expected, case
            proved += max(expected[0]) > 0
        assert proved > CASES / 6
        assert list(map(prolog.all_facts, FACTS)) == list(map(plain.all_facts, FACTS))


def held(prolog, goal):
    """How many answers Prolog has for the goal, with no loan made for it."""
    return int(prolog.process.ask(f"user:aggregate_all(count, {goal}, N), write(reply, N)", ""))


def test_prolog_holds_only_the_facts_that_a_proof_could_meet(write, prolog):
    prolog.load([write("kb.pl", "".join(f"p(t{n}, c{n}).\np(c{n}).\n" for n in range(50)))])
    body = Literal(FACTS[1], (0, 2)), Literal(FACTS[0], (2,))
    prolog.define("candidate", TARGET, [Clause(Literal(TARGET, (0, 1)), body)])
    assert prolog.first_clauses("candidate", ["t(t1,0)", "t(t2,0)", "t(x,0)"], 99, "") == [1, 1, 0]
    assert (held(prolog, "p(_, _)"), held(prolog, "p(_)")) == (2, 2)
    anything = Predicate("count", 1, "aggregate_all(count, p(_), {0})")
    assert prolog.answers(anything, [], [""], 10**6, 1).values == ["50"]


def test_a_rule_is_lent_only_the_facts_that_it_could_meet(write, prolog):
    facts = "".join(f"p(t{n}, c{n}).\np(c{n}).\n" for n in range(50))
    rule = "t(T, N) :- aggregate_all(count, ( p(T, C), ( p(C) ; C == x ) ), N), N > 0.\n"
    loaded = prolog.load([write("kb.pl", f"{facts}{rule}p(t1, x).\nmodeb(1, t(+a, -b)).")])
    prolog.definition(TARGET)
    assert prolog.answers(TARGET, [0], ["t1", "t2"], 999, 1).values == ["2", "1"]
    assert (held(prolog, "p(_, _)"), held(prolog, "p(_)")) == (3, 2)
    assert [each.line for each in loaded.declarations] == [103]


def test_later_code_meets_the_database_that_consult_gives(write, prolog):
    kb = write(
        "kb.pl",
        ":- dynamic r/1.\n:- discontiguous p/2.\np(a, 1).\nr(1).\np(b, 2).\nq(c).\ns(X) :- q(X).",
    )
    prolog.load([kb])
    assert prolog.answers(FACTS[1], [0], ["b"], 99, 1).values == ["2"]
    assert prolog.read_examples(write("exs.pl", "pos(f(X)) :- p(X, _).")).count("pos") == 2
    listing = "with_output_to(string(S), forall(member(P, [p/2, q/1, r/1, s/1]), listing(P)))"
    ours = prolog.process.ask(f"user:({listing}), write(reply, S)", "")
    assert ours == swipl(f"style_check(-discontiguous), {listing}, write(S)", write("c.pl", ""), kb)
    assert (prolog.lender, prolog.notes) == (None, [])


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("p(1).\np(X) :- q(X).\nq(2).", 2),
        ("p(3) :-\nq(2).\nq(2).", 1),
        ("/*\np(1).\n% */\np(2).", 1),
        (":- assertz(q(1)).\np(1).", 1),
        ("p(1).\np(_).", 2),
        ("p(1).\nend_of_file.\np(2).", 1),
        ("p(1).\nnumber(2).", 1),
        ("p(1).\nterm_expansion(p(X), [p(X), p(X)]).\np(2).", 3),
    ],
)
def test_a_kb_with_more_than_flat_facts_is_loaded(write, prolog, text, count):
    prolog.load([write("kb.pl", text)])
    assert (prolog.lender, held(prolog, "p(_)")) == (None, count)


def test_a_run_on_lent_facts_is_the_same_run(write, monkeypatch):
    kb = "modeh(1, f(+train)).\nmodeb(*, has(+train, -car)).\nmodeb(1, size(+car, #size)).\n"
    for n, k in itertools.product(range(40), range(2)):
        kb += f"has(t{n}, c{n}_{k}).\nsize(c{n}_{k}, {'long' if n % 4 == k else 'short'}).\n"
    task = own_task(write, kb, {f"f(t{n})": n % 4 < 2 for n in range(40)})
    lent = gelog.learn(task)
    monkeypatch.setattr(reading, "SHELVED_BYTES", math.inf)
    loaded = gelog.learn(task)
    assert (lent.program, lent.summary.work) == (loaded.program, loaded.summary.work)
    assert lent.train.accuracy == 1


def test_a_columns_facts_are_listed_as_prolog_would_list_them(write, prolog):
    prolog.load([write("kb.pl", ":- dynamic shared/2.\nshared(0, old).")])
    cells = [*SPELLINGS, "0.0001", "0.00001", "-0.5", "12345678.123456", "-0", "1.0e+22", "'a,b'"]
    columns = {f"c{n}": [cell, "_", "x"] for n, cell in enumerate(cells)} | {"shared": list("abc")}
    prolog.declare_columns(list(columns))
    for keys in (["1", "2", "k3"], ["4", "5", "6"]):
        prolog.add_columns(keys, columns)
    for name in columns:
        asked = prolog.process.ask(f"all_facts([K, V], {name}(K, V))", "").split("\t")[:-1]
        assert prolog.all_facts(Predicate(name, 2)) == asked
    assert prolog._cells.facts("c0") == ["1", "a", "k3", "x", "4", "a", "6", "x"]
