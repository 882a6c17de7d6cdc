"""Programs with helpers: both engines give the same answers, and so does plain swipl."""

import itertools
from collections import Counter
from random import Random

import msgspec
import pytest

from gelog.coverage import bindings
from gelog.coverage.oracle import Runaway
from gelog.logic.helpers import NotStratified, definitions_from, helper, unaliased
from gelog.logic.modes import Mode
from gelog.logic.naming import helper_names
from gelog.logic.printing import program_text
from gelog.logic.programs import Clause, Literal, Predicate, Program, definitions_in
from tests.tasks import labelled, problem_of

KB = r"""
modeh(1, t(+n, +n)).     modeb(1, t(+n, +n)).
modeb(*, edge(+n, -n)).  modeb(*, down(+n, -n)).  modeb(1, half(+n, -n)).
modeb(1, small(+n)).     modeb(1, risky(+n)).
edge(0,1). edge(0,2). edge(1,2). edge(2,0). edge(3,3). edge(4,5).
down(5,4). down(5,3). down(4,2). down(3,2). down(2,1). down(1,0).
small(0). small(1).
half(X, Y) :- X > 0, Y is X // 2.
risky(X) :- 6 / (X - 2) > 1.
"""
TARGET = Predicate("t", 2)
STEPS = [Predicate(name, 2) for name in ("edge", "down", "half")]
TESTS = [Predicate(name, 1) for name in ("small", "risky")]


@pytest.fixture(scope="module")
def problem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("helpers")
    goals = {f"t({a},{b})": (a * b) % 3 == 1 for a, b in itertools.product(range(6), repeat=2)}
    (folder / "kb.pl").write_text(KB)
    (folder / "exs.pl").write_text(labelled(goals))
    changes = {"task.kb": folder / "kb.pl", "task.examples": folder / "exs.pl"}
    with problem_of(None, **changes, **{"evaluation.inferences": 2000}) as (found, _):
        yield found


def call(predicate, *args, negated=False):
    return Literal(predicate, args, negated)


def random_program(random):
    """Up to three helpers, each of which may call any other, itself or the target."""
    helpers = [Predicate(f"h{n}", 2) for n in range(random.randint(1, 3))]
    clauses = []
    for number, head in enumerate([TARGET, *helpers]):
        for _ in range(random.randint(1, 2)):
            callees = [*STEPS, *helpers[number:] * 3]
            if number:
                callees += [*helpers, TARGET]
            body = [call(random.choice(STEPS), 0, 2), call(random.choice(callees), 2, 1)]
            if random.random() < 0.5:
                body.append(call(random.choice(TESTS), 2, negated=random.random() < 0.5))
            if helpers[number:] and random.random() < 0.4:
                body.append(call(random.choice(helpers[number:]), 1, 2, negated=True))
            clauses.append(Clause(call(head, 0, 1), tuple(body)))
    modes = {each: Mode(each, "++", ("n", "n")) for each in helpers}
    tabled = helpers if random.random() < 0.4 else ()
    try:
        return definitions_from(clauses, TARGET, modes, tabled)
    except NotStratified:
        return random_program(random)


def features(program):
    definitions = definitions_in(program.clauses)
    literals = [each for clause in program.all_clauses for each in clause.body]
    found = {
        "negated": any(each.negated and each.predicate.definition for each in literals),
        "recursive": any(each.recursive for each in definitions),
        "mutual": any(len(each.signatures) > 1 for each in definitions),
        "tabled": any(each.tabled and each.recursive for each in definitions),
        "through the target": bool(definitions) and program.recursive,
    }
    return [name for name, present in found.items() if present]


@pytest.mark.parametrize("max_rows", [bindings.MAX_ROWS, 3])
def test_the_engines_agree_by_every_route(problem, monkeypatch, max_rows):
    seen, join, ask = Counter(), bindings.join, problem.oracle.call

    def limited_join(oracle, rows, literal):
        try:
            return join(oracle, rows, literal, max_rows)
        except bindings.TooLarge:
            seen["large join"] += 1
            raise

    def counted_call(predicate, args, rows):
        seen["helper's cache"] += bool(predicate.definition)
        try:
            return ask(predicate, args, rows)
        except Runaway:
            seen["runaway helper"] += 1
            raise

    monkeypatch.setattr(bindings, "join", limited_join)
    monkeypatch.setattr(problem.oracle, "call", counted_call)
    random = Random(max_rows)
    for _ in range(150):
        program = random_program(random)
        found = problem.fast.coverage(program)
        assert problem.language.allows_program(program), program_text(program)
        assert found == problem.prover.coverage(program), program_text(program)
        seen.update(features(program) if found.proved else ["proves nothing"])
        seen["doubt"] += bool(found.doubtful)
    routes = ["helper's cache", "runaway helper"] if max_rows > 3 else ["large join"]
    for name in [
        *routes,
        "doubt",
        "negated",
        "recursive",
        "mutual",
        "tabled",
        "through the target",
    ]:
        assert seen[name], seen


def test_a_helper_is_named_by_its_content_and_survives_storage():
    def twice(name, middle):
        own = Predicate(name, 2)
        body = call(STEPS[0], 0, middle), call(STEPS[0], middle, 1)
        return helper(Mode(own, "+-", ("n", "n")), [Clause(call(own, 0, 1), body)])

    assert twice("a", 2) == twice("b", 7)
    body = call(twice("a", 2), 0, 2), call(twice("b", 7), 2, 1)
    program = Program((Clause(call(TARGET, 0, 1), body),))
    assert program.literals == 6
    assert msgspec.json.decode(msgspec.json.encode(program), type=Program) == program
    assert list(helper_names(program.helpers, {"edge_twice"}).values()) == ["edge_twice_2"]


def test_a_predicate_cannot_depend_on_its_own_negation():
    own = Predicate("h", 2)
    clauses = [
        Clause(call(TARGET, 0, 1), (call(own, 0, 1, negated=True),)),
        Clause(call(own, 0, 1), (call(STEPS[0], 0, 2), call(TARGET, 2, 1))),
    ]
    with pytest.raises(NotStratified):
        definitions_from(clauses, TARGET, {own: Mode(own, "++", ("n", "n"))})


def test_a_helper_that_is_the_whole_program_becomes_the_target():
    own = Predicate("h", 2)
    clauses = [
        Clause(call(own, 0, 1), (call(STEPS[1], 0, 1),)),
        Clause(call(own, 0, 1), (call(STEPS[1], 0, 2), call(own, 2, 1))),
    ]
    closure = helper(Mode(own, "+-", ("n", "n")), clauses)
    program = unaliased(Program((Clause(call(TARGET, 0, 1), (call(closure, 0, 1),)),)))
    assert program_text(program) == "t(A, B) :- down(A, B). t(A, B) :- down(A, C), t(C, B)."
