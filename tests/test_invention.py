"""Helpers that negate, repeat or abbreviate, judged by plain swipl on examples that were not seen."""

import itertools
from random import Random

import pytest

import gelog
from tests.conftest import swipl

CRATES = """
head_pred(f,1). type(f,(crate,)). direction(f,(in,)).
body_pred(holds,2). type(holds,(crate,jar)). direction(holds,(in,out)).
body_pred(beside,2). type(beside,(jar,jar)). direction(beside,(in,out)).
mark(jam;honey;oil;salt;big;sealed).
body_pred(P,1) :- mark(P). type(P,(jar,)) :- mark(P). direction(P,(in,)) :- mark(P).
"""
NEGATION = "enable_nepi. neg_bk((jam,honey,oil,salt,big,sealed))."
LADDER = """
head_pred(f,{arity}). type(f,{types}). direction(f,{directions}).
move(climb;descend;shuffle).
body_pred(P,2) :- move(P). type(P,(rung,rung)) :- move(P). direction(P,(in,out)) :- move(P).
body_pred(floor,1). type(floor,(rung,)). direction(floor,(in,)).
"""
MOVES = """
climb(X-Y, X-Z) :- Y < 200, Z is Y + 1.
descend(X-Y, X-Z) :- Y > 0, Z is Y - 1.
shuffle(X-Y, Z-Y) :- X < 20, Z is X + 1.
floor(_-0).
"""
JOURNEY = LADDER.format(arity=2, types="(rung,rung)", directions="(in,out)")
PLACE = LADDER.format(arity=1, types="(rung,)", directions="(in,)")
FLIGHTS = """
head_pred(f,2). type(f,(town,town)). direction(f,(in,in)).
way(bus;ferry;twinned).
body_pred(P,2) :- way(P). type(P,(town,town)) :- way(P). direction(P,(in,out)) :- way(P).
"""


@pytest.fixture
def learn(tmp_path):
    """learn(bias, facts, train, test) gives the program, and its errors on `test` in plain swipl."""

    def run(bias, facts, train, test, **settings):
        (bk := tmp_path / "bk.pl").write_text(facts)
        (tmp_path / "bias.pl").write_text(bias)
        lines = [f"{'pos' if label else 'neg'}({goal}).\n" for goal, label in train]
        (tmp_path / "exs.pl").write_text("".join(lines))
        result = gelog.learn(tmp_path, **settings)
        (program := tmp_path / "program.pl").write_text(result.program)
        goals = ",".join(goal for goal, _ in test)
        answers = swipl(f"forall(member(G,[{goals}]), (G -> write(1) ; write(0)))", bk, program)
        wrong = [goal for (goal, label), answer in zip(test, answers) if int(answer) != label]
        return result.program, wrong

    return run


def balanced(examples, count):
    sides = ([each for each in examples if each[1] == label] for label in (True, False))
    chosen = [each for side in sides for each in side[:count]]
    assert len(chosen) == 2 * count
    return chosen


def crates(rule, count):
    """Facts, and training and test examples. The rule is given each jar with its neighbours."""
    random, facts, examples = Random(1), [], []
    for crate in range(40 * count):
        jars = [
            {random.choice(["jam", "honey", "oil", "salt"])}
            | {mark for mark in ("big", "sealed") if random.random() < 0.5}
            for _ in range(random.randint(2, 5))
        ]
        names = [f"j{crate}_{n}" for n in range(len(jars))]
        pairs = [
            each for each in itertools.permutations(range(len(jars)), 2) if random.random() < 0.5
        ]
        own = [f"holds(c{crate},{name})." for name in names]
        own += [f"beside({names[a]},{names[b]})." for a, b in pairs]
        own += [f"{mark}({name})." for jar, name in zip(jars, names) for mark in sorted(jar)]
        facts.append(own)
        rows = [(jar, [jars[b] for a, b in pairs if a == n]) for n, jar in enumerate(jars)]
        examples.append((crate, rule(rows)))
    chosen = balanced(examples, 2 * count)
    text = "\n".join(sorted(fact for crate, _ in chosen for fact in facts[crate]))
    labelled = [(f"f(c{crate})", label) for crate, label in chosen]
    return text, labelled[::2], labelled[1::2]


def journeys(across, up):
    random, examples = Random(1), []
    for _ in range(30):
        x, y = random.randrange(8), random.randrange(100)
        dx, dy = random.choice([(0, 1), (0, -1), (1, 0), (-1, 0)])
        examples.append((f"f({x}-{y},{x + across}-{y + up})", True))
        examples.append((f"f({x}-{y},{x + across + dx}-{y + up + dy})", False))
    return MOVES, examples[:30], examples[30:]


def towns(holds, count):
    """`holds` is given the towns that are one, two and more rides away."""
    random, names = Random(1), [f"t{n}" for n in range(120)]
    links = {
        way: {
            a: random.choice(names[n - n % 12 :][:12])
            for n, a in enumerate(names)
            if random.random() < 0.7
        }
        for way in ("bus", "ferry", "twinned")
    }
    examples = []
    for n, start in enumerate(names):
        away = [{start}]
        for _ in range(12):
            away.append({links[w][a] for a in away[-1] for w in ("bus", "ferry") if a in links[w]})
        examples += [(f"f({start},{end})", holds(away, end)) for end in names[n - n % 12 :][:12]]
    random.shuffle(examples)
    chosen = balanced(examples, 2 * count)
    facts = [f"{way}({a},{b})." for way, own in links.items() for a, b in own.items()]
    return "\n".join(facts), chosen[::2], chosen[1::2]


def flipped(task):
    facts, train, test = task
    return facts, [(goal, label != (n % 10 == 0)) for n, (goal, label) in enumerate(train)], test


def every_jam_is_beside_a_big_jar(rows):
    return all(any("big" in other for other in near) for jar, near in rows if "jam" in jar)


def clauses(program):
    return program.count(":-") - program.count(":- table")


def test_all_within_some(learn):
    task = crates(every_jam_is_beside_a_big_jar, 40)
    program, wrong = learn(CRATES + NEGATION + "max_body(3). max_clauses(3).", *task)
    assert (wrong, clauses(program), program.count("\\+")) == ([], 3, 2), program


@pytest.mark.slow
def test_nested_negation_under_noise(learn):
    task = flipped(crates(every_jam_is_beside_a_big_jar, 100))
    program, wrong = learn(CRATES + NEGATION + "max_body(3). max_clauses(3).", *task)
    assert wrong == [], program


@pytest.mark.slow
def test_a_predicate_that_may_not_be_negated_gets_a_helper_within_tight_limits(learn):
    task = crates(lambda rows: all(jar & {"oil", "sealed"} for jar, _ in rows), 30)
    program, wrong = learn(CRATES + "enable_nepi. max_body(2). max_vars(2). max_clauses(4).", *task)
    assert wrong == [], program
    assert not any(f"\\+ {name}(" in program for name in ("oil", "sealed")), program


@pytest.mark.slow
def test_a_shared_disjunction(learn):
    def rule(rows):
        sweet = [(jar, near) for jar, near in rows if jar & {"jam", "honey"} and "big" in jar]
        return any(other & {"jam", "honey"} for _, near in sweet for other in near)

    bias = CRATES + "enable_pi. max_body(5). max_clauses(3)."
    program, wrong = learn(bias, *crates(rule, 50), work=12_000_000)
    assert (wrong, clauses(program), program.count("holds(")) == ([], 3, 1), program


def test_a_task_that_needs_no_helper_gets_none(learn):
    task = crates(lambda rows: any({"oil", "big"} <= jar for jar, _ in rows), 20)
    program, wrong = learn(CRATES + NEGATION, *task)
    assert (wrong, clauses(program)) == ([], 1), program


@pytest.mark.slow
def test_a_power_of_a_step_is_folded_to_the_limits(learn):
    program, wrong = learn(JOURNEY + "enable_pi. max_body(2). max_clauses(3).", *journeys(4, 4))
    assert (wrong, clauses(program), program.count("climb(")) == ([], 3, 1), program


@pytest.mark.slow
def test_a_long_chain_needs_no_helper(learn):
    program, wrong = learn(JOURNEY + "max_body(8).", *journeys(1, 7))
    assert (wrong, clauses(program), program.count("climb(")) == ([], 1, 7), program


@pytest.mark.slow
def test_any_multiple_of_a_step_after_an_offset(learn):
    examples = [(f"f(0-{n})", n % 5 == 2) for n in range(150)]
    bias = PLACE + "enable_pi. enable_recursion. max_body(4). max_clauses(3)."
    program, wrong = learn(bias, MOVES, examples[:50], examples[50:])
    assert wrong == [], program


@pytest.mark.slow
def test_three_rides_of_either_kind_under_noise(learn):
    task = flipped(towns(lambda away, end: end in away[3], 80))
    program, wrong = learn(FLIGHTS + "enable_pi. max_body(3). max_clauses(3).", *task)
    assert wrong == [], program


@pytest.mark.slow
def test_the_closure_of_a_choice_ends_on_cycles(learn):
    task = towns(lambda away, end: any(end in each for each in away[1:]), 50)
    bias = FLIGHTS + "enable_pi. enable_recursion. max_body(2). max_clauses(4)."
    program, wrong = learn(bias, *task)
    assert wrong == [] and ":- table" in program, program


def test_a_tie_goes_to_the_rule_that_uses_both_arguments(learn):
    facts = "l(a,b). l(b,c). l(c,d). m(a,b). m(c,a). m(d,e)."
    train = [("f(a,b)", True), ("f(b,c)", False), ("f(d,e)", False)]
    bias = "head_pred(f,2). body_pred(l,2). body_pred(m,2)."
    program, _ = learn(bias, facts, train, train)
    assert "f(A, B) :- l(A, B), m(A, B)." in program


@pytest.mark.slow
@pytest.mark.parametrize("symmetric", [True, False])
def test_an_example_is_judged_by_the_known_facts_but_its_own(learn, symmetric):
    known = [f"wed(a{n},b{n})" for n in range(12)]
    mirrored = [f"wed(b{n},a{n})" for n in range(12)]
    facts = known + mirrored[:10] if symmetric else known
    train = [(goal, True) for goal in known[:10]] + [
        (f"wed(a{n},b{n + 1})", False) for n in range(10)
    ]
    test = [(goal, symmetric) for goal in mirrored[10:]] + [("wed(a3,b7)", False)]
    text = "".join(f"{fact}.\n" for fact in facts)
    program, wrong = learn("head_pred(wed,2). body_pred(wed,2).", text, train, test)
    if symmetric:
        assert wrong == [] and "wed(A, B) :- wed(B, A)." in program, program
    else:  # each fact is all that there is to say for itself
        assert "wed(A, B) :-" not in program, program
