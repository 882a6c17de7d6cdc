"""Recursion of several shapes, judged by plain swipl on examples larger than those it learned from."""

from random import Random

import pytest

import gelog
from gelog.guidance.recursion.grammars import START, _Chart
from gelog.guidance.recursion.words import Words
from tests.conftest import ROOT, swipl
from tests.tasks import labelled

LISTS = """
modeb(1, first(+list, -int)).  modeb(1, rest(+list, -list)).  modeb(1, nil(-list)).
modeb(1, push(+int, +list, -list)).
first([H|_], H).  rest([_|T], T).  nil([]).  push(H, T, [H|T]).
"""
NUMBERS = """
modeb(1, zero(-int)).  modeb(1, one(-int)).  modeb(1, plus(+int, +int, -int)).
zero(0).  one(1).  plus(A, B, C) :- C is A + B.
"""
TREES = """
modeb(1, tip(+tree)).  modeb(1, low(+tree, -tree)).  modeb(1, high(+tree, -tree)).
modeb(1, load(+tree, -int)).
tip(x).  low(n(L,_,_), L).  high(n(_,_,R), R).  load(n(_,V,_), V).
"""
ROWS = """
modeb(1, top(+rows, -list)).  modeb(1, below(+rows, -rows)).  modeb(1, no_rows(+rows)).
top([H|_], H).  below([_|T], T).  no_rows([]).
"""
LETTERS = """
modeb(1, x(+word, -word)).  modeb(1, y(+word, -word)).  modeb(1, done(+word)).
x([x|T], T).  y([y|T], T).  done([]).
"""


def numbers(random, most):
    return [random.randrange(20) for _ in range(random.randint(0, most))]


def tree(random, size):
    """A term, and the sum of its loads."""
    if not size:
        return "x", 0
    left = random.randrange(size)
    (low, a), (high, b), load = (
        tree(random, left),
        tree(random, size - 1 - left),
        random.randrange(9),
    )
    return f"n({low},{load},{high})", a + b + load


def reversal(random, most):
    items = numbers(random, most)
    return items, items[::-1]


def total(random, most):
    return tree(random, random.randint(0, most))


def grand_total(random, most):
    rows = [numbers(random, most) for _ in range(random.randint(0, 3))]
    return rows, sum(map(sum, rows))


def insertion(random, most):
    item, items = random.randrange(20), sorted(numbers(random, most))
    return item, items, sorted([item, *items])


def goals(make, random, most, count):
    return [f"f({','.join(map(str, make(random, most)))})" for _ in range(count)]


def failures(tmp_path, kb, result, positives, negatives=()):
    (tmp_path / "kb.pl").write_text(
        "".join(each for each in kb.splitlines(True) if "mode" not in each)
    )
    checks = [*positives, *(f"\\+ {each}" for each in negatives)]
    goal = f"forall((member(G, [{','.join(checks)}]), \\+ call(G)), print(G))"
    return swipl(goal, tmp_path / "kb.pl", result.folder / "best.pl")


FUNCTIONS = {
    "accumulator": ("f(+list, -list)", LISTS, reversal, 3),
    "two calls": ("f(+tree, -int)", TREES + NUMBERS, total, 2),
    "inner recursion": ("f(+rows, -int)", ROWS + LISTS + NUMBERS, grand_total, 4),
    "guards": ("f(+int, +list, -list)", LISTS + "modeb(1, +int =< +int).\n", insertion, 3),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_holds_on_larger_inputs(name, tmp_path):
    mode, kb, make, clauses = FUNCTIONS[name]
    random, kb = Random(1), f"modeh(1, {mode}). modeb(1, {mode}).\n{kb}"
    result = gelog.learn(kb, positives=goals(make, random, 5, 30), operators=["compute"])
    assert result.program.count(":-") <= clauses, result.program
    assert not failures(tmp_path, kb, result, goals(make, random, 12, 20)), result.program


def words(random, shortest, longest, count):
    return {
        "".join(random.choices("xy", k=random.randint(shortest, longest))) for _ in range(count)
    }


def mirrored(random, half):
    start = "".join(random.choices("xy", k=half))
    return start + start[::-1]


LANGUAGES = {
    "mutual recursion": lambda word: word.count("x") % 3 == 0,
    "one call feeds the next": lambda word: word == word[::-1] and len(word) % 2 == 0,
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_language_holds_on_longer_words(name, tmp_path):
    random, holds = Random(2), LANGUAGES[name]

    def examples(shortest, longest):
        found = words(random, shortest, longest, 50)
        found |= {mirrored(random, random.randint(shortest, longest) // 2) for _ in range(30)}
        return [
            [f"f([{','.join(word)}])" for word in sorted(found) if holds(word) == label]
            for label in (True, False)
        ]

    positives, negatives = examples(0, 9)
    kb = f"modeh(1, f(+word)). modeb(1, f(+word)).\n{LETTERS}"
    result = gelog.learn(
        kb, positives=positives, negatives=negatives, operators="parse", generations=1
    )
    assert not failures(tmp_path, kb, result, *examples(12, 16)), result.program


def test_the_chart_counts_the_words_that_a_grammar_gets_wrong():
    spelled = [(), (0, 1), (1, 0), (0, 0, 1, 1), (0, 1, 0, 1), (0, 1, 1, 0)]
    chart = _Chart(Words([(), ()], (), spelled, [True, True, False, True, True, False]))
    assert chart.errors([(), (0, START, 1, START)]) == 0
    assert chart.errors([(), (0, START, 1)]) == 1
    assert chart.errors([(), (0, START), (1, START)]) == 2


@pytest.mark.slow
def test_lists_of_thousands_of_items_give_the_same_program():
    kb = f"modeh(1, f(+list, -int)). modeb(1, f(+list, -int)).\n{LISTS}"
    kb = kb.replace("modeb(1, push(+int, +list, -list)).", "")
    programs = []
    for length in (20, 2000):
        random = Random(3)
        lists = [
            random.choices(range(99), k=random.randint(length // 2, length)) for _ in range(12)
        ]
        positives = [f"f({each},{each[-1]})" for each in lists]
        negatives = [f"f({each},{each[-1] + 1})" for each in lists]
        programs.append(gelog.learn(kb, positives=positives, negatives=negatives).program)
    assert programs[0] == programs[1]
    assert "rest(List1, List2), f(List2, Int)" in programs[0]


@pytest.mark.slow
def test_a_step_is_found_though_the_shortest_of_many_examples_are_all_base_cases(write):
    random = Random(1)
    words = {tuple(random.choices(range(10, 99), k=random.randint(1, 7))) for _ in range(1500)}
    pairs = labelled({f"reversed({list(w)}, {list(w[::-1])})": True for w in sorted(words)})
    result = gelog.learn(ROOT / "configs/reverse.yaml", **{"task.examples": write("e.pl", pairs)})
    assert result.predict("reversed([1,2,3,4,5,6,7,8,9], X)") == [[9, 8, 7, 6, 5, 4, 3, 2, 1]]
