"""The edit of values by itself, with its children judged by plain swipl on larger inputs."""

from random import Random

import pytest

from gelog.guidance.values.expressions import Call, Case, with_cases
from gelog.guidance.values.pool import MAIN, Pool
from gelog.guidance.values.search import step
from gelog.guidance.values.workspace import Workspace
from gelog.guidance.values.writing import _factored
from gelog.logic.printing import clause_texts
from gelog.logic.programs import Program
from tests.conftest import ROOT, swipl
from tests.tasks import own_task, problem_of

LISTS = """
modeb(1, first(+list, -int)).  modeb(1, rest(+list, -list)).  modeb(1, nil(-list)).
modeb(1, push(+int, +list, -list)).  modeb(1, less(+int, +int)).
first([H|_], H).  rest([_|T], T).  nil([]).  push(H, T, [H|T]).  less(A, B) :- A < B.
"""
SUMS = """
modeb(1, zero(-int)).  modeb(1, add(+int, +int, -int)).  modeb(1, even(+int)).
zero(0).  add(A, B, C) :- C is A + B.  even(A) :- A mod 2 =:= 0.
"""
TREES = """
modeb(1, tip(-tree)).  modeb(1, parts(+tree, -tree, -int, -tree)).
modeb(1, node(+tree, +int, +tree, -tree)).  modeb(1, less(+int, +int)).
tip(x).  parts(n(L,V,R), L, V, R).  node(L, V, R, n(L,V,R)).  less(A, B) :- A < B.
"""
NATURALS = """
modeb(1, zero(+int)).  modeb(1, previous(+int, -int)).
zero(0).  previous(A, B) :- A > 0, B is A - 1.
"""
STRINGS = (ROOT / "kb" / "strings.pl").read_text()


def source(head, kb):
    return f":- discontiguous modeb/2.\nmodeh(1, {head}).\nmodeb(1, {head}).\n{kb}"


def edited(config, errors=0, work=8e6, **changes):
    """The fittest child, once it makes few enough errors and has had time to be bettered."""
    with problem_of(config, **changes) as (problem, _):
        pool, random, best = Pool(), Random(1), Program()
        while problem.work < work:
            child = step(problem, pool, best, random)
            if child and problem.judge(child).fitness > problem.judge(best).fitness:
                best = child
                if problem.judge(best).counts.errors <= errors:
                    work = min(work, 1.2 * problem.work)
        return best


def answers(write, kb, program, goals):
    """All answers of each goal, with X for its output."""
    code = "".join(each for each in kb.splitlines(True) if "mode" not in each)
    path = write(
        "program.pl", ":- style_check(-singleton).\n" + code + "\n".join(clause_texts(program))
    )
    goal = f"forall(member(X-G, [{','.join(goals)}]), (findall(X, G, All), print(All), nl))"
    return swipl(goal, path).split()


def numbers(random, most):
    return [random.randrange(20) for _ in range(random.randint(0, most))]


def compact(value):
    return str(value).replace(" ", "")


def inserted(tree, key):
    if tree is None:
        return None, key, None
    low, own, high = tree
    if key == own:
        return tree
    return (inserted(low, key), own, high) if key < own else (low, own, inserted(high, key))


def tree_text(tree):
    return "x" if tree is None else f"n({tree_text(tree[0])},{tree[1]},{tree_text(tree[2])})"


def insertions(random, most, count):
    for _ in range(count):
        tree, key = None, random.randrange(10)
        for each in random.choices(range(10), k=random.randint(0, most)):
            tree = inserted(tree, each)
        yield f"f({tree_text(tree)},{key},", tree_text(inserted(tree, key))


def test_insertion_into_a_tree_has_one_answer_and_it_is_right(write):
    kb, random = source("f(+tree, +int, -tree)", TREES), Random(1)
    goals = {f"{call}{result})": True for call, result in insertions(random, 5, 50)}
    program = edited(own_task(write, kb, goals))
    calls, results = zip(*insertions(random, 12, 20))
    found = answers(write, kb, program, [f"X-{each}X)" for each in calls])
    assert found == [f"[{each}]" for each in results], clause_texts(program)


@pytest.mark.slow
def test_sorting_invents_insertion(write):
    kb, random = source("f(+list, -list)", LISTS), Random(1)
    lists = [numbers(random, 6) for _ in range(50)]
    program = edited(own_task(write, kb, {f"f({e},{sorted(e)})": True for e in lists}), work=3e7)
    lists = [numbers(random, 12) for _ in range(20)]
    found = answers(write, kb, program, [f"X-once(f({each},X))" for each in lists])
    assert found == [compact([sorted(each)]) for each in lists], clause_texts(program)


def test_a_test_is_made_on_what_a_recursion_returns(write):
    kb, random = source("f(+list)", LISTS + SUMS), Random(1)
    lists = [numbers(random, 6) for _ in range(60)]
    program = edited(own_task(write, kb, {f"f({e})": sum(e) % 2 == 0 for e in lists}))
    lists = [numbers(random, 12) for _ in range(20)]
    found = answers(write, kb, program, [f"X-(f({each}) -> X = 0 ; X = 1)" for each in lists])
    assert found == [f"[{sum(each) % 2}]" for each in lists], clause_texts(program)


def test_wrong_labels_are_left_wrong(write):
    kb, random = source("f(+list, -int)", LISTS + SUMS), Random(1)
    lists = list({tuple(numbers(random, 5)): None for _ in range(40)})
    goals = {f"f({list(e)},{sum(e) + 3 * (n % 9 == 8)})": True for n, e in enumerate(lists)}
    program = edited(own_task(write, kb, goals), errors=len(lists) // 9)
    assert len(program.all_clauses) == 2
    assert answers(write, kb, program, ["X-f([1,2,3,4,5,6,7,8],X)"]) == ["[36]"]


@pytest.mark.slow
@pytest.mark.parametrize("max_body", [14, 8])
def test_a_period_has_no_cap_and_a_long_clause_gives_calls_to_a_helper(write, max_body):
    kb = source("f(+int)", NATURALS)
    config = own_task(write, kb, {f"f({n})": n % 13 == 0 for n in range(70)})
    program = edited(config, **{"language.max_body": max_body, "language.max_vars": 15})
    assert max(len(each.body) for each in program.all_clauses) <= max_body
    assert answers(write, kb, program, ["X-(between(100,135,X),f(X))"]) == ["[104,117,130]"]


def test_splitting_a_long_function_counts_as_work_and_so_can_be_stopped(write):
    kb = source("f(+int, -int)", SUMS)
    config = own_task(write, kb, {f"f({n},{90 * n})": True for n in range(1, 6)})
    with problem_of(config) as (problem, _):
        space = Workspace(problem, False)
        add = next(each for each in space.vocabulary.primitives if len(each.inputs) == 2)
        value = given = space.target.inputs[0]
        for _ in range(89):
            value = Call(add, (value, given))
        draft, finished = with_cases((space.target,), 0, Case((), value)), []
        with problem.at_most(50_000):
            finished += _factored(space, draft)
        assert problem.work > 50_000
        assert len(finished) < 88  # it has one helper for each number of additions from two


def test_the_parent_joins_the_pool(write):
    kb = source("f(+list, -int)", LISTS + SUMS)
    config = own_task(write, kb, {f"f({e},{sum(e)})": True for e in ([], [2], [3, 4], [1, 5, 9])})
    parent = edited(config)
    with problem_of(config) as (problem, _):
        pool = Pool()
        step(problem, pool, parent, Random(1))
    assert any(each.bits and not each.errors for each in pool.lineages[MAIN].members)


def test_no_constant_holds_a_part_of_just_one_example(write):
    pairs = {"(415) 867-0132": "+1-415-867-0132", "3039210199": "+1-303-921-0199"}
    config = own_task(write, STRINGS, {f'transform("{a}","{b}")': True for a, b in pairs.items()})
    with problem_of(config) as (problem, _):
        constants = [
            text for own in problem.language.constants.values() for each in own for text in each
        ]
    assert '"-"' in constants
    assert not [each for each in constants if "867-0132" in each or "921-0199" in each]


@pytest.mark.slow
def test_words_of_any_length_are_pieces(write):
    random = Random(1)
    names = [
        ["".join(random.choices("abcdefgh", k=random.randint(150, 250))) for _ in "ab"]
        for _ in range(5)
    ]
    goals = {f'transform("{a} {b}","{b.title()}, {a[0].upper()}.")': True for a, b in names}
    program = edited(own_task(write, STRINGS, goals))
    kb = write("strings.pl", STRINGS + "\n".join(clause_texts(program)))
    assert swipl('transform("ada lovelace", X), write(X)', kb) == "Lovelace, A."
