"""Guards that make a function's cases exclude each other, so that Prolog has one answer only."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from gelog.coverage.arrays import Flags, Ids
from gelog.coverage.symbols import MISSING
from gelog.guidance.values.bank import Bank, Leaf
from gelog.guidance.values.deriving import Answers, derive
from gelog.guidance.values.expressions import (
    TRUTH,
    Call,
    Case,
    Draft,
    Expression,
    Invoke,
    invocations,
    negation,
    subexpressions,
    with_cases,
)
from gelog.guidance.values.running import Row
from gelog.guidance.values.vocabulary import CALL_LEVEL, TEST_LEVEL
from gelog.guidance.values.workspace import Workspace, columns_of

ENOUGH = 16  # pairs of rows that a test must tell apart, for that to be more than chance

Value = Callable[[Expression], Ids]


def exclusive(space: Workspace, draft: Draft) -> Draft:
    """Where the vocabulary has no test for it, the order of the clauses still decides."""
    answers, examples = Answers(space, draft, [], {}), space.examples()
    rows = [Row(0, each.args) for each in examples[::2] + examples[1::2]]
    rows += derive(space, answers, rows).rows
    for number, function in enumerate(answers.draft):
        own = [each for each in rows if each.function == number]
        if function.kind == TRUTH or len(function.cases) < 2 or not own:
            continue
        value, cases = space.runner.evaluator(columns_of(own), answers), list[Case]()
        waiting = np.ones(len(own), bool)
        for place, case in enumerate(function.cases):
            copies = [case]
            for earlier in function.cases[:place]:
                copies = [e for c in copies for e in _apart(space, value, c, earlier, waiting)]
            cases += copies
            waiting &= _answers(value, case) == MISSING
        draft = with_cases(draft, number, *cases)
    return draft


def _answers(value: Value, case: Case) -> Ids:
    assert case.value
    answers: Ids = value(case.value) * np.all(list(map(value, case.expressions)), axis=0)
    return answers


def _apart(space: Workspace, value: Value, case: Case, earlier: Case, waiting: Flags) -> list[Case]:
    """Copies of the case, each for one way in which the earlier case does not apply."""
    own, other = _answers(value, case), _answers(value, earlier)
    clashes, left = (own != MISSING) & (other != MISSING) & (own != other), waiting & (own > 0)
    if not clashes.any():
        return [case]
    tests = [each for each in _opposites(space, value, earlier) if not value(each)[clashes].any()]
    if not left.any():  # the inputs are too large to be followed down to this case
        plain = [each for each in tests if isinstance(each, Call) and not each.negated]
        return [_guarded(case, test) for test in plain[:1]] or [case]
    if left.sum() > 1 and left.sum() * clashes.sum() >= ENOUGH:
        tests += _separating(space, value, earlier, left, clashes)
    copies = []
    while left.any():
        test = max(tests, key=lambda each: np.count_nonzero(value(each)[left]), default=None)
        if test is None or not value(test)[left].any():
            return [case]
        copies.append(_guarded(case, test))
        left = left & (value(test) == MISSING)
    return copies


def _guarded(case: Case, test: Expression) -> Case:
    guards = sorted([test, *case.guards], key=lambda each: bool(invocations(each)))
    return Case(tuple(guards), case.value)


def _separating(
    space: Workspace, value: Value, case: Case, kept: Flags, others: Flags
) -> list[Expression]:
    """The likeliest test on the case's values that holds on all the kept rows, and no others."""
    own = [
        each for each in dict.fromkeys(subexpressions(*case.expressions)) if not invocations(each)
    ]
    bank = Bank(space.vocabulary, [Leaf(each, value(each)) for each in own if each.kind != TRUTH])
    while bank.level <= CALL_LEVEL + TEST_LEVEL:
        for _ in bank.grow([each for each in space.vocabulary.primitives if each.kind == TRUTH]):
            pass
    tests = bank.of_kind(TRUTH)
    holds = bank.values[tests] != MISSING
    fitting = tests[holds[:, kept].all(axis=1) & ~holds[:, others].any(axis=1)]
    return list(map(bank.expression, fitting[:1]))


def _opposites(space: Workspace, value: Value, case: Case) -> Iterator[Expression]:
    """Tests that hold where one of the case's calls fails, and negations where the bias has them."""
    for call in dict.fromkeys(subexpressions(*case.expressions)):
        if isinstance(call, Invoke):  # it may fail for want of a base case
            own = [
                Call(e, (arg,))
                for arg in call.args
                for e in space.vocabulary.making(TRUTH, arg.kind)
            ]
            yield from (each for each in own if not (value(each) * value(call)).any())
        if not isinstance(call, Call) or not call.args:
            continue
        if call.negated:
            yield negation(call)
            continue
        # They are also tried on equal and on swapped arguments, where comparisons differ.
        args = np.array(list(map(value, call.args)))
        args = args[:, args.all(axis=0)]
        if len(args) == 2 and call.args[0].kind == call.args[1].kind:
            args = np.concatenate([args, args[::-1], args[[0, 0]]], axis=1)
        fails = space.calls.apply(call.primitive, list(args)) == MISSING
        for order in itertools.permutations(range(len(args))) if fails.any() else ():
            for test in space.vocabulary.making(TRUTH, *(call.args[n].kind for n in order)):
                if space.calls.apply(test, [args[n] for n in order])[fails].all():
                    yield Call(test, tuple([call.args[n] for n in order]))
        if space.language.may_negate(call.primitive.mode.predicate):
            yield negation(call)
