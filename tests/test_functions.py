"""Targets that are functions: how they are told from relations, found, scored and applied."""

from random import Random

import pytest
from msgspec import msgpack

import gelog
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.experiments.scoring import score
from gelog.guidance.values.pool import Pool
from gelog.guidance.values.search import step
from gelog.guidance.values.workspace import Workspace
from gelog.logic.programs import Program
from gelog.logic.sequences import items_of
from gelog.model.computing import python_value
from tests.conftest import ROOT, swipl
from tests.tasks import problem_of

# No name says what its predicate does, and `pb` takes its arguments the unusual way round.
LISTS = """
modeb(1, p0(-list)).                p0([]).
modeb(1, pa(+list, -int)).          pa([X|_], X).
modeb(1, pb(+list, +int, -list)).   pb(T, X, [X|T]).
modeb(1, pc(+list, -list)).         pc([_|T], T).
modeb(1, pd(+list, +list, -list)).  pd(A, B, C) :- append(A, B, C).
modeb(1, pe(+int, +int, -int)).     pe(A, B, C) :- C is A + B.
modeb(1, pf(+int)).                 pf(A) :- A mod 2 =:= 0.
modeb(1, pg(+list, -list)).         pg(A, B) :- reverse(A, B).
modeb(1, k0(-int)).                 k0(0).
modeb(1, k1(-int)).                 k1(1).
modeb(1, k7(-int)).                 k7(7).
"""
WALKING = """
modeh(1, f(+list, -int)).        modeb(*, f(+list, -int)).
modeb(1, head(+list, -int)).     head([X|_], X).
modeb(1, tail(+list, -list)).    tail([_|T], T).
modeb(1, empty(+list)).          empty([]).
modeb(1, geq(+int, +int)).       geq(A, B) :- A >= B.
"""
INPUTS = [
    [3, 18, 5, 2],
    [14, 9, 6],
    [21, 4, 4, 11, 30],
    [8, 13],
    [5, 27, 16, 19, 10, 33],
    [12, 25, 1],
]
UNSEEN = [[6, 41, 3, 28, 17, 2, 50, 9], [35, 20]]
STRINGS = ROOT / "kb" / "strings.pl"


def pairs(function):
    return [f"f({each}, {function(each)})" for each in INPUTS]


def learned(function, kind="list", **settings):
    kb = f"modeh(1, f(+list, -{kind})).\n{LISTS}"
    return gelog.learn(kb, positives=pairs(function), **settings)


def computes(result, function):
    return result.predict([f"f({each}, X)" for each in UNSEEN]) == list(map(function, UNSEEN))


@pytest.fixture(scope="module")
def doubled():
    return learned(lambda items: [2 * x for x in items])


def test_a_map_computes_outputs_and_presumes_no_negatives(doubled, write):
    questions = ["f([4,50,0], X)", "f([], X)", "f([a], X)", "f([1], [2])", "f([1], [3])"]
    assert doubled.predict(questions) == [[8, 100, 0], [], None, True, False]
    assert doubled.train.function and doubled.summary.generalises
    assert doubled.summary.presumed is None and doubled.summary.notes == []
    assert "accuracy" in str(doubled) and "completeness" not in str(doubled)
    kb = write("kb.pl", ":- discontiguous modeb/2.\n" + LISTS)
    assert swipl("f([3,4], X), print(X)", kb, doubled.folder / "best.pl") == "[6,8]"


def test_explain_gives_the_output(doubled):
    assert doubled.explain("f([4], X)").startswith("f([4], _A) gives [8].")
    assert doubled.explain("f([4], [9])").startswith(
        "f([4], [9]) is false: the function gives [8]."
    )


def test_only_outputs_may_be_left_open(doubled):
    with pytest.raises(GelogError, match=r":2: this has a variable where a value is needed"):
        doubled.predict(["f([1], X)", "f(X, [2])"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "kind"),
    [
        (lambda items: [x for x in items if x % 2] + [7], "list"),
        (lambda items: [x + n for n, x in enumerate(items, 1)], "list"),
        (lambda items: [y for x in items for y in (x, 7)], "list"),
        (lambda items: [8, *items[1:], items[0], *items[::-1]], "list"),
        (lambda items: items[::-1] if items[0] % 2 else items[1:], "list"),
        (sum, "int"),
    ],
    ids=["filter", "position", "two for one", "pieces", "cases", "sum"],
)
def test_kinds_of_program(function, kind):
    assert computes(learned(function, kind, patience=2), function)


@pytest.mark.slow
def test_a_count_is_within_reach():
    """A patchwork fits these few pairs too, and on some seeds the search ends with one."""

    def evens(items):
        return sum(x % 2 == 0 for x in items)

    results = (learned(evens, "int", patience=2, seed=seed) for seed in (2, 3, 1))
    assert any(computes(each, evens) for each in results)


@pytest.mark.slow
def test_a_maximum_is_preferred_to_a_relation_that_fits_as_well():
    negatives = [f"f({each}, {max(each) + 100})" for each in INPUTS]
    result = gelog.learn(WALKING, positives=pairs(max), negatives=negatives, invention=False)
    assert computes(result, max)


@pytest.mark.slow
@pytest.mark.parametrize("with_negatives", [True, False])
def test_membership_stays_a_relation(with_negatives):
    members = [f"f({each}, {each[n * 5 % len(each)]})" for n, each in enumerate(INPUTS + UNSEEN)]
    negatives = [f"f({each}, {each[0] + 23})" for each in INPUTS + UNSEEN]
    negatives = negatives if with_negatives else []
    result = gelog.learn(WALKING, positives=members, negatives=negatives)
    assert not result.train.function
    assert result.predict([f"f([4,9,1,6,3,8,2,7,5], {n})" for n in (4, 5, 0)]) == [
        True,
        True,
        False,
    ]


def test_a_wrong_label_is_left_wrong_and_shown():
    positives = [*pairs(lambda items: items[::-1]), "f([9,8,7], [40,2])"]
    kb = f"modeh(1, f(+list, -list)).\n{LISTS}"
    result = gelog.learn(kb, positives=positives, evolution={"generations": 1, "lambda": 1})
    assert (result.train.tp, result.train.fn) == (6, 1)
    assert [(each.expected, each.answer) for each in result.summary.mistakes] == [
        ("[40,2]", "[7,8,9]")
    ]


@pytest.fixture
def flip(write):
    write("flip/bk.pl", "")
    write("flip/exs.pl", "pos(f([],[])). pos(f([1,4,2,3],[3,2,4,1])). pos(f([a,c,b],[b,c,a])).")
    bias = "head_pred(f,2). body_pred(permutation,2). body_pred(reverse,2)."
    return write("flip/bias.pl", bias).parent


def test_without_directions_the_last_argument_is_the_output(flip):
    assert "reverse" in gelog.learn(flip).program


def test_score_counts_first_answers_unless_told_otherwise(flip, write):
    theory = write("theory.pl", "f(A, B) :- permutation(A, B).")
    scores = score(theory, load_settings(flip, {}))
    assert {name: each.tp for name, each in scores.items()} == {
        "training": 1,
        "training, as a relation": 3,
    }
    assert score(theory, load_settings(flip, {"task.function": False}))["training"].tp == 3


def test_a_forced_function_refuses_two_outputs_for_one_input():
    with pytest.raises(GelogError, match=r"f\(\[1,2\],1\) and f\(\[1,2\],2\) give the same inputs"):
        gelog.learn(WALKING, positives=["f([1,2],1)", "f([1,2],2)"], function=True)


@pytest.mark.slow
def test_a_list_may_be_taken_apart_by_unification():
    kb = """modeh(1, f(+list, -list)).  modeb(1, -int is +int * +int).
    modeb(1, +list = [-int|-list]).  modeb(1, -list = [+int|+list]).  modeb(1, -list = [])."""

    def squares(items):
        return [x * x for x in items]

    assert computes(gelog.learn(kb, positives=pairs(squares), operators=["compute"]), squares)


@pytest.mark.slow
def test_a_stated_limit_holds_and_the_default_gives_way():
    def function(items):
        return [7, 1, 0, *items[1:], items[0], 8, 14]

    def longest(result):
        return max((each.count("(") - 1 for each in result.program.split(".\n")), default=0)

    assert longest(learned(function, generations=1)) > 10
    assert longest(learned(function, max_body=10, generations=1)) <= 10


def test_many_constants_do_not_hide_a_short_program():
    kb = "modeh(1, f(+list, -list)).\nmodeb(1, put(+int, +int, +list, -list)).\n"
    kb += "put(X, N, L, M) :- length(A, N), append(A, B, L), append(A, [X|B], M).\n"
    kb += "".join(f"modeb(1, c{n}(-int)). c{n}({n}).\n" for n in range(100))

    def function(items):
        return [items[0], 83, *items[1:]]

    assert computes(gelog.learn(kb, positives=pairs(function)), function)


def test_a_search_goes_on_alike_from_its_stored_state_without_its_cache(write):
    write("kb.pl", f"modeh(1, f(+list, -list)).\n{LISTS}")
    write("exs.pl", "".join(f"pos({each}).\n" for each in pairs(lambda items: items[1::2])))
    config = write("task.yaml", "task: {kb: kb.pl, examples: exs.pl}")
    ends, paused = [], False
    for forgetful in (False, True):
        with problem_of(config) as (problem, _):
            pool, random = Pool(), Random(1)
            for _ in range(10):
                step(problem, pool, Program(), random)
                if forgetful:
                    pool = msgpack.decode(msgpack.encode(pool), type=Pool)
                    problem.oracle.cache.put(Workspace, None, 0)
                    paused |= pool.visit is not None
            ends.append((problem.work, pool))
    assert ends[0] == ends[1] and paused


@pytest.mark.slow
@pytest.mark.parametrize(
    "cases",
    [
        {"ann@ab.org": "ab.org", "bo.li@cd.co.uk": "cd.co.uk", "x@y.de": "y.de"},
        {"ada king": "Dr. King", "alan m turing": "Dr. Turing", "é zola": "Dr. Zola"},
        {"new york city": "New York City", "rio": "Rio", "la paz": "La Paz", "a b c d": "A B C D"},
    ],
    ids=["domain", "fixed text", "each word"],
)
def test_the_string_vocabulary(cases):
    *known, (given, wanted) = cases.items()
    result = gelog.learn(bk=STRINGS, positives=[f'transform("{a}", "{b}")' for a, b in known])
    assert result.predict(f'transform("{given}", X)') == [wanted]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("[]", ()),
        ("[a,',',f(b,[c]),\"x,\\\"y\",'\\x1\\']", ("a", "','", "f(b,[c])", '"x,\\"y"', "'\\x1\\'")),
        ('"a\\nb"', ("a", "\\n", "b")),
        ("abc", ("a", "b", "c")),
        ("[a|b]", None),
        ("f(a)", None),
        ("-12", None),
    ],
)
def test_sequences_are_read_from_canonical_text(text, items):
    found = items_of(text)
    assert (found and found.items) == items


def test_outputs_become_python_values():
    assert python_value('[1,-2.5,\'A b\',"c\\"",[],f(x)]') == [1, -2.5, "A b", 'c"', [], "f(x)"]
