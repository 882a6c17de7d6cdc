"""A draft as a program that a person would write, within the bias."""

import functools
from collections.abc import Iterator

from gelog.fitness import function_costs as costs
from gelog.guidance.values.clauses import clauses_of, placeholder
from gelog.guidance.values.exclusion import exclusive
from gelog.guidance.values.expressions import (
    TRUTH,
    Call,
    Case,
    Draft,
    Expression,
    Function,
    Input,
    Invoke,
    callees,
    invocations,
    places_in,
    renumbered,
    rewritten,
    rewritten_draft,
    subexpressions,
    trimmed,
    with_args,
    with_cases,
)
from gelog.guidance.values.running import right
from gelog.guidance.values.workspace import Workspace
from gelog.logic.helpers import NotStratified, definitions_from, unaliased
from gelog.logic.language import Limits
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.programs import Clause, Literal, Program

FORMS = 4  # that are factored further


def program_of(space: Workspace, draft: Draft) -> Program | None:
    """With guards that exclude each other if the limits have room for them."""
    examples = space.examples()

    def wrong(each: Draft) -> int:
        return int((~right(space.runner.outcomes([each], examples), examples)).sum())

    errors, draft = wrong(draft), trimmed(draft)
    while simpler := next((e for e in _simplified(draft) if wrong(e) <= errors), None):
        draft = simpler
    forms = [draft, *(e for n in range(1, len(draft)) if (e := _inlined(draft, n)))]
    forms = sorted(forms, key=space.price)
    for form in [*(exclusive(space, each) for each in forms), *forms]:
        if wrong(form) <= errors and (program := _allowed(space, form)):
            return program
    # A clause that is too long may fit once a helper has taken over some of its calls.
    forms = forms[:1] if space.language.limits.invention and not errors else []
    while forms := [each for each in forms if _may_fit(space.language.limits, each)]:
        factored = (each for form in forms for each in _factored(space, form))
        forms = sorted(factored, key=_written_size)[:FORMS]
        space.calls.work += costs.writing(10 * sum(map(_written_size, forms)))
        for form in forms:
            if program := _allowed(space, exclusive(space, form)):
                return program
    return None


def _may_fit(limits: Limits, draft: Draft) -> bool:
    """Whether a clause is too long, and there is room for another."""
    clauses = clauses_of(draft)
    long = [
        e for e in clauses if len(e.body) > limits.max_body or len(e.variables) > limits.max_vars
    ]
    return bool(long) and len(clauses) < min(limits.max_clauses, limits.max_recursive_clauses)


def _allowed(space: Workspace, draft: Draft) -> Program | None:
    if not all(each.cases for each in draft):
        return None
    language, target = space.language, draft[0]
    tops = [e for each in draft for case in each.cases for e in case.expressions]
    calls = [call for each in tops for call in invocations(each) if call.function == 0]
    negates = any(each.negated for each in calls) and not language.may_negate(language.target)
    if negates or (calls and not language.recursive):  # a helper may do what the target may not
        shifted = renumbered(draft, {n: n + 1 for n in range(len(draft))})
        alias = Case((), Invoke(1, target.kind, target.inputs))
        draft = (*with_cases(draft, 0, alias)[:1], *shifted)
    modes = {}
    for number, each in enumerate(draft):
        predicate = placeholder(number, len(each.input_kinds), each.kind)
        kinds = each.input_kinds + (() if each.kind == TRUTH else (each.kind,))
        modes[predicate] = Mode(
            predicate, (INPUT * len(each.inputs)).ljust(len(kinds), OUTPUT), kinds
        )
    order = [*space.places, *([] if space.output is None else [space.output])]

    def placed(literal: Literal) -> Literal:
        if literal.predicate != placeholder(0, len(target.inputs), target.kind):
            return literal
        return Literal(language.target, tuple([a for _, a in sorted(zip(order, literal.args))]))

    clauses = [Clause(placed(c.head), tuple(map(placed, c.body))) for c in clauses_of(draft)]
    try:
        program = definitions_from([each.renumbered() for each in clauses], language.target, modes)
    except NotStratified:
        return None
    space.calls.work += costs.writing(program.literals)
    return next(filter(language.allows_program, (unaliased(program), program)), None)


def _simplified(draft: Draft) -> Iterator[Draft]:
    """Without one helper, or one of a helper's parameters. They may behave otherwise."""
    for number in range(len(draft) - 1, 0, -1):
        function = draft[number]
        if len(function.cases) == 1 and (inlined := _inlined(draft, number)):
            yield inlined
        for place in range(len(function.input_kinds)) if len(function.input_kinds) > 1 else ():
            if shorter := _without_parameter(draft, number, place):
                yield shorter


def _without_parameter(draft: Draft, number: int, place: int) -> Draft | None:
    def dropped(each: Expression) -> Expression:
        if isinstance(each, Invoke) and each.function == number:
            return with_args(each, each.args[:place] + each.args[place + 1 :])
        return each

    def shifted(each: Expression) -> Expression:
        is_later = isinstance(each, Input) and each.place > place
        return Input(each.place - 1, each.kind) if isinstance(each, Input) and is_later else each

    changed = list(rewritten_draft(draft, dropped))
    kinds, cases = draft[number].input_kinds, changed[number].cases
    if any(place in places_in(*case.expressions) for case in cases):
        return None
    cases = tuple([case.rewritten(shifted) for case in cases])
    changed[number] = Function(kinds[:place] + kinds[place + 1 :], draft[number].kind, cases)
    return tuple(changed)


def _inlined(draft: Draft, number: int) -> Draft | None:
    """A case that calls the helper becomes one for each of its cases."""
    helper = draft[number]
    if number in callees(*helper.cases):
        return None
    for caller, function in enumerate(draft):
        cases: list[Case] = []
        for case in function.cases:
            calls = {c for e in case.expressions for c in invocations(e) if c.function == number}
            if len(calls) > 1 or any(each.negated for each in calls):
                return None
            cases += [_substituted(case, call, own) for call in calls for own in helper.cases]
            cases += [] if calls else [case]
        draft = with_cases(draft, caller, *cases)
    return trimmed(draft)


def _substituted(case: Case, call: Invoke, inner: Case) -> Case:
    inner = inner.rewritten(lambda each: call.args[each.place] if isinstance(each, Input) else each)
    if call.kind == TRUTH:
        tests = [each for each in case.expressions if each != call]
        return Case((*tests, *inner.expressions), None)
    outer = case.rewritten(lambda each: inner.value if each == call and inner.value else each)
    return Case((*outer.guards, *inner.guards), outer.value)


def _factored(space: Workspace, draft: Draft) -> Iterator[Draft]:
    """With a new helper for some calls that lead from one value to another, wherever they occur."""
    tops = [e for each in draft for case in each.cases for e in case.expressions]
    everything = list(subexpressions(*tops))

    @functools.cache
    def patterns_of(expression: Expression) -> dict[Expression, Expression]:
        space.problem.charge(costs.factoring(len(list(subexpressions(expression)))))
        return dict(_patterns(expression))

    for pattern in dict.fromkeys(own for each in everything for own in patterns_of(each)):
        space.problem.charge(costs.handling(4 * len(everything)))

        def called(each: Expression, pattern: Expression = pattern) -> Expression:
            inner = patterns_of(each).get(pattern)
            return Invoke(len(draft), each.kind, (inner,)) if inner else each

        kinds = tuple({each.kind for each in subexpressions(pattern) if isinstance(each, Input)})
        yield (*rewritten_draft(draft, called), Function(kinds, pattern.kind, (Case((), pattern),)))


def _patterns(expression: Expression) -> Iterator[tuple[Expression, Expression]]:
    """The expression as two calls or more on one of its subexpressions, and that subexpression."""
    for inner in dict.fromkeys(subexpressions(expression)):
        hole = Input(-1, inner.kind)
        pattern = rewritten(expression, lambda each: hole if each == inner else each)  # noqa: B023
        calls = [each for each in subexpressions(pattern) if isinstance(each, Call | Invoke)]
        if len(calls) > 1 and places_in(pattern) == {-1} and pattern.kind != TRUTH:
            own = Input(0, inner.kind)
            yield rewritten(pattern, lambda each: own if each == hole else each), inner  # noqa: B023


def _written_size(draft: Draft) -> int:
    return sum([1 + len(each.body) for each in clauses_of(draft)])
