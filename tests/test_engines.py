"""The fast evaluator against plain SWI-Prolog, and the operators' promise to keep to the modes."""

import contextlib
import itertools
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gelog.coverage import bindings
from gelog.coverage.index import Index, Numbering
from gelog.guidance.archive import Archive
from gelog.guidance.bitsets import RowBits
from gelog.guidance.guide import Guide
from gelog.logic.printing import program_text
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.operators.random_programs import random_program
from gelog.operators.registry import Context, operators_named
from gelog.prolog.session import Prolog
from tests.tasks import labelled, problem_of

AWKWARD = r"""
modeh(1, t(+n, +n)).
modeb(*, edge(+n, -n)).       modeb(*, edge(-n, +n)).    modeb(*, link(+n, -n, #c)).
modeb(1, half(+n, -n)).       modeb(1, first(+n, -n)).   modeb(1, risky(+n)).
modeb(*, open(+n, -n)).       modeb(1, slow(+n)).        modeb(1, gap(+n, +n, #n)).
modeb(1, +n > #n).            modeb(1, +n =< +n).        modeb(1, small(-n)).
edge(0,1). edge(0,2). edge(1,2). edge(2,0). edge(3,3). edge(4,5). edge(5,a). edge(a,1). edge(0,1).
link(0,1,red). link(1,1,'dark blue'). link(2,3,red). link(3,0,'dark blue'). link(4,4,red).
small(0). small(1).
half(X, Y) :- Y is X // 2.
first(X, Y) :- edge(X, Y), !.
risky(X) :- 6 / (X - 2) > 1.
open(X, Y) :- ( X == 3 -> true ; edge(X, Y) ).
slow(X) :- ( X == 5 -> slow(X) ; X \== 1 ).
gap(X, Y, D) :- D is abs(X - Y).
"""


@pytest.fixture(scope="module", params=[1000, 0.002], ids=["roomy", "evicting"])
def awkward(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    goals = {f"t({a},{b})": (a * b) % 3 == 1 for a, b in itertools.product(range(6), repeat=2)}
    (folder / "kb.pl").write_text(AWKWARD)
    (folder / "exs.pl").write_text(labelled(goals))
    changes = {"task.kb": folder / "kb.pl", "task.examples": folder / "exs.pl"}
    changes |= {"evaluation.inferences": 2000, "evaluation.memory": request.param}
    with problem_of(None, **changes) as found:
        yield found


def context_of(awkward, seed):
    problem, own = awkward
    return Context(Random(seed), problem.language, Guide(problem, Archive()), own)


def descendants(context, steps):
    operators = operators_named(["blind"], context.language)
    program = random_program(context)
    for _ in range(steps):
        operator = context.random.choice(operators)
        others = [random_program(context) for _ in range(2 * (operator.group == "recombination"))]
        yield (program := operator.apply(context, program, *others))


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_the_engines_agree_on_random_programs(awkward, seed):
    problem = awkward[0]
    for program in descendants(context_of(awkward, seed), 12):
        assert problem.language.allows_program(program), program_text(program)
        assert problem.fast.coverage(program) == problem.prover.coverage(program), program_text(
            program
        )


def test_those_programs_meet_negation_doubt_and_variables_of_their_own(awkward):
    programs = list(descendants(context_of(awkward, 1), 150))
    clauses = [clause for program in programs for clause in program.clauses]
    assert any(literal.negated for clause in clauses for literal in clause.body)
    assert any(len(clause.variables) > 3 for clause in clauses)
    assert any(awkward[0].fast.coverage(program).doubtful for program in programs)


def test_a_join_that_is_too_large_changes_the_route_only(awkward, monkeypatch):
    monkeypatch.setattr(bindings.join, "__defaults__", (3,))
    for program in descendants(context_of(awkward, 77), 40):
        assert awkward[0].fast.coverage(program) == awkward[0].prover.coverage(program)


def test_a_call_that_is_cut_short_does_not_make_its_negation_true(awkward):
    problem = awkward[0]
    body = (Literal(Predicate("slow", 1), (0,), negated=True),)
    program = Program((Clause(Literal(problem.language.target, (0, 1)), body),))
    proved, doubtful = problem.fast.coverage(program)
    firsts = problem.examples.args[:, 0]
    assert {firsts[i] for i in range(problem.size) if proved >> i & 1} == {"1"}
    assert {firsts[i] for i in range(problem.size) if doubtful >> i & 1} == {"5"}


@pytest.mark.slow
def test_guided_operators_keep_to_the_modes(awkward):
    context = context_of(awkward, 3)
    for operator in operators_named(["guided"], context.language):
        assert context.language.allows_program(operator.apply(context, random_program(context)))


@given(st.lists(st.tuples(*[st.sampled_from([1, 2, 3, 10**6, 10**9])] * 3), max_size=30))
def test_an_index_finds_just_its_rows(rows):
    columns = list(np.array(rows, np.intp).reshape(-1, 3).T)
    half = len(rows) // 2
    codes = Index([column[:half] for column in columns], half).find(columns, len(rows)).tolist()
    assert [code > 0 for code in codes] == [row in rows[:half] for row in rows]
    assert len({*zip(codes[:half], rows)}) == len(set(codes[:half])) == len(set(rows[:half]))


@given(st.lists(st.lists(st.sampled_from([-(2**63), -5, 0, 1, 2, 7, 2**62]), max_size=9)))
def test_a_numbering_keeps_each_number_and_names_the_new_keys(batches):
    numbering, by_number = Numbering(), []
    for batch in batches:
        numbers, new = numbering.add(np.array(batch, np.intp))
        by_number += [batch[place] for place in new]
        assert [by_number[each] for each in numbers] == batch
        assert len(numbering) == len(by_number) == len(set(by_number))


@given(st.lists(st.sampled_from([0, 1, 1, 3, 9, 70, 200]), min_size=1, max_size=80), st.randoms())
def test_an_example_is_covered_if_any_of_its_rows_is(sizes, random):
    origins = np.repeat(np.arange(len(sizes) + 1), [1, *sizes])
    flags = np.random.default_rng(random.randrange(99)).random((2, len(origins))) < 0.05
    row_bits = RowBits(origins, positives=len(sizes) // 2)
    for row, covered in zip(flags, row_bits.layout.unpack(row_bits.covered(row_bits.pack(flags)))):
        assert set(row_bits.examples[covered]) == set(origins[row])


def test_proofs_in_batches_each_keep_their_own_limit(write):
    kb = write("kb.pl", "down(0).\ndown(N) :- N > 0, M is N - 1, down(M).")
    target = Predicate("f", 1)
    clause = Clause(Literal(target, (0,)), (Literal(Predicate("down", 1), (0,)),))
    goals = [f"f({n})" for n in [*[1, -1] * 600, 10**6, "x", 2]]
    with contextlib.closing(Prolog()) as prolog:
        prolog.load([kb])
        prolog.define("candidate", target, [clause])
        found = prolog.first_clauses("candidate", goals, 20_000, "proving", pure=True)
    assert found == [*[1, 0] * 600, -1, -1, 1]


def test_facts_give_the_same_answers_without_a_limit(write):
    with contextlib.closing(Prolog()) as prolog:
        prolog.load([write("kb.pl", "e(a, z). e(a, f(y)). e(b, y). e(b, x). e(b, y).")])
        for inputs, keys in [([0], ["a", "c", "b"]), ([0, 1], ["b,y", "a,y"]), ([], [""])]:
            found = [prolog.answers(Predicate("e", 2), inputs, keys, n, 1) for n in (None, 1000)]
            assert found[0] == found[1]
            assert found[0].counts[0] > 0
