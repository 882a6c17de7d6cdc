"""`--start` takes ordinary Prolog, and gives back a program that is no worse."""

import pytest

import gelog
from tests.conftest import swipl
from tests.tasks import labelled

slow = pytest.mark.slow
LISTS = [[], [1], [2, 1], [4, 2], [3, 3, 5], [2, 4, 6], [1, 2, 3, 4], [6, 2, 2, 8], [7, 5, 3, 1, 1]]
UNSEEN = [[8], [9, 9], [2, 8, 4, 6, 2, 4], [1, 3, 5, 7, 9, 11, 2], [1, 1, 2, 3, 5, 8]]
KB = "head([H|_], H).\ntail([_|T], T).\nempty([]).\neven(N) :- 0 is N mod 2.\n"
BODY = """
body_pred(head,2). type(head,(list,int)). direction(head,(in,out)).
body_pred(tail,2). type(tail,(list,list)). direction(tail,(in,out)).
body_pred(empty,1). type(empty,(list,)). direction(empty,(in,)).
body_pred(even,1). type(even,(int,)). direction(even,(in,)).
"""
PROPERTY = "head_pred(f,1). type(f,(list,)). direction(f,(in,))."
FUNCTION = "head_pred(f,2). type(f,(list,list)). direction(f,(in,out))."


def all_even(xs):
    return all(x % 2 == 0 for x in xs)


PROPERTIES = {
    "negated helper": ("f(L) :- \\+ odd(L).\nodd(L) :- member(X, L), \\+ even(X).", all_even),
    "mutual recursion": (
        "f(L) :- pairs(L).\npairs([]).\npairs([_|T]) :- single(T).\nsingle([_|T]) :- pairs(T).",
        lambda xs: len(xs) % 2 == 0,
    ),
    "through the target": (
        "f([]).\nf([_|T]) :- g(T).\ng([_|T]) :- f(T).",
        lambda xs: len(xs) % 2 == 0,
    ),
    "its own negation": ("f([]).\nf([_|T]) :- \\+ f(T).", lambda xs: len(xs) % 2 == 0),
    "forall": ("f(L) :- forall(member(X, L), X mod 2 =:= 0).", all_even),
    "cut": ("f(L) :- member(X, L), \\+ even(X), !, fail.\nf(_).", all_even),
    "disjunction": (
        "f([A,B|_]) :- ( A > B + 1 ; A =:= B ).",
        lambda xs: len(xs) > 1 and (xs[0] > xs[1] + 1 or xs[0] == xs[1]),
    ),
    "findall": (
        "f(L) :- findall(X, (member(X, L), even(X)), Xs), length(Xs, N), N >= 2.",
        lambda xs: sum(x % 2 == 0 for x in xs) >= 2,
    ),
}
FUNCTIONS = {
    "structured head": (
        "f([], []).\nf([H|T], [H,H|U]) :- f(T, U).",
        lambda xs: [x for x in xs for _ in "ab"],
    ),
    "accumulator": (
        "f(L, R) :- rev(L, [], R).\nrev([], A, A).\nrev([H|T], A, R) :- rev(T, [H|A], R).",
        lambda xs: xs[::-1],
    ),
    "if-then-else": (
        "f([], []).\nf([H|T], [G|U]) :- ( even(H) -> G is H // 2 ; G = H ), f(T, U).",
        lambda xs: [x if x % 2 else x // 2 for x in xs],
    ),
}


def cases(theories):
    """The first is part of the quick suite."""
    return [
        pytest.param(*case, id=name, marks=[slow] if number else [])
        for number, (name, case) in enumerate(theories.items())
    ]


@pytest.fixture
def learn(write):
    def run(head, goals, theory, **options):
        write("task/bk.pl", KB)
        write("task/exs.pl", labelled(goals))
        source = write("task/bias.pl", head + BODY).parent
        return gelog.learn(source, start=write("start.pl", theory), patience=0.1, **options)

    return run


@pytest.mark.parametrize(("theory", "holds"), cases(PROPERTIES))
def test_a_right_theory_comes_back_right(learn, theory, holds):
    result = learn(PROPERTY, {f"f({xs})": holds(xs) for xs in LISTS}, theory)
    assert result.train.accuracy == 1
    assert result.predict([f"f({xs})" for xs in UNSEEN]) == list(map(holds, UNSEEN))
    assert result.summary.notes == []
    assert f"is {str(holds([4, 2])).lower()}" in result.explain("f([4,2])")


@pytest.mark.parametrize(("theory", "function"), cases(FUNCTIONS))
def test_a_right_function_comes_back_right(learn, tmp_path, theory, function):
    goals = {f"f({xs}, {function(xs)})": True for xs in LISTS}
    goals |= {f"f({xs}, {[*function(xs), 1]})": False for xs in LISTS}
    result = learn(FUNCTION, goals, theory)
    goal = f"forall((member(L, {UNSEEN}), f(L, R)), writeln(R))"
    printed = swipl(goal, tmp_path / "task/bk.pl", result.folder / "best.pl")
    assert printed.split() == [str(function(xs)).replace(" ", "") for xs in UNSEEN]
    assert "f([], [])." in result.program or "rev([], " in result.program


@slow
@pytest.mark.parametrize("options", [{}, {"islands": 2, "workers": 2}])
def test_the_search_builds_on_a_theorys_helper(learn, options):
    lists = [[a, b, c] for a in range(1, 5) for b in range(1, 5) for c in (1, 4)]
    goals = {f"f({xs})": sum(xs) > 7 and xs[0] % 2 == 0 for xs in lists}
    theory = "f(L) :- heavy(L).\nheavy(L) :- sum_list(L, S), S > 7.\nspare(1)."
    result = learn(PROPERTY, goals, theory, **options)
    assert result.train.accuracy == 1
    assert "heavy(" in result.program
    assert "no target calls spare/1" in " ".join(result.summary.notes)


@slow
def test_a_tabled_theory_stays_tabled(write):
    write("task/bk.pl", "next(A, B) :- B is (A + 2) mod 10.")
    write(
        "task/exs.pl",
        labelled({f"f({n}, {n * n % 7})": (n - n * n % 7) % 2 == 0 for n in range(10)}),
    )
    source = write("task/bias.pl", "head_pred(f,2). body_pred(next,2). direction(next,(in,out)).")
    start = write(
        "start.pl", ":- table f/2.\nf(A, B) :- f(A, C), next(C, B).\nf(A, B) :- next(A, B)."
    )
    result = gelog.learn(source.parent, start=start, patience=0.1)
    assert (result.train.accuracy, result.train.in_doubt) == (1, 0)


@slow
def test_an_ordered_list_keeps_its_meaning_in_another_order_of_classes(write):
    rows = [(a, b) for a in range(8) for b in range(8)]
    kinds = ["high" if a > 3 else "wide" if b > 2 else "low" for a, b in rows]
    lines = "".join(f"{a}.5,{b}.5,{kind}\n" for (a, b), kind in zip(rows, kinds))
    theory = """
        kind(Row, high) :- a(Row, A), A > 4, !.
        kind(Row, Class) :- b(Row, B), B > 3, !, Class = wide.
        kind(_, low).
    """
    table, start = write("t.csv", "a,b,kind\n" + lines), write("start.pl", theory)
    result = gelog.learn(table, target="kind", start=start, generations=0, mu=1, holdout=0)
    assert result.train.accuracy == 1


@pytest.mark.parametrize(
    ("theory", "message"),
    [
        ("f(L) :- g(L).\ng(L) :- evn(L).", "start.pl:2: evn/1 is not defined. Did you mean even/1"),
        pytest.param("f(L) :- f([1|L]).", r"proof of f\(\[.*does not end", marks=slow),
        pytest.param("ff(L) :- empty(L).", "there is no clause for f/1", marks=slow),
        pytest.param("f(L) :- shell(L).", "start.pl:1: no mode allows shell/1", marks=slow),
        pytest.param("f(L) :- L.", "start.pl:1: a variable stands for a goal", marks=slow),
        pytest.param("f(L) :- maplist(g, L).\ng(2).", "start.pl:1: maplist/2 calls g", marks=slow),
        pytest.param("f(L) :- ( empty(L), ! ; fail ).", "start.pl:1: .* holds !", marks=slow),
    ],
)
def test_a_theory_that_cannot_be_used_gets_one_clear_error(learn, theory, message):
    with pytest.raises(gelog.GelogError, match=message):
        learn(PROPERTY, {f"f({xs})": all_even(xs) for xs in LISTS}, theory)
