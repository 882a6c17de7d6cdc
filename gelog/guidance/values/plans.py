"""Plans: drafts that are yet to give any answer, but whose derived examples make an easier task.

Most call a helper that has no cases. Edits of the plan then fill it.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.coverage.symbols import MISSING
from gelog.fitness import function_costs as costs
from gelog.fitness.functions import FITS
from gelog.fitness.priors import CALL_BITS
from gelog.guidance.values.deriving import Answers, derive
from gelog.guidance.values.edits import Edits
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
    with_args,
    with_cases,
)
from gelog.guidance.values.matching import Match, Matcher
from gelog.guidance.values.sites import Site
from gelog.guidance.values.vocabulary import fits
from gelog.logic.sequences import LIST, items_of

EVIDENCE_BITS = 10.0  # that a plan gains if the examples bear it out
SOURCES = 40  # entries of each type that a helper might walk


class Plan(NamedTuple):
    price: float  # it only orders the plans
    draft: Draft


class _Context(NamedTuple):
    """A call that lacks one argument, and what that must be for it to give the wanted answers."""

    price: float
    kind: str
    wanted: Ids
    call: Call | None = None
    place: int = 0

    def around(self, hole: Expression) -> Expression:
        if self.call is None:
            return hole
        args = self.call.args
        return Call(self.call.primitive, (*args[: self.place], hole, *args[self.place :]))


def plans_at(site: Site, edits: Edits, first: bool, wrong: float) -> list[Plan]:
    """`first` tells whether this is one of the draft's first edits, and `wrong` its share of errors."""
    cases, is_relation = site.function.cases, site.function.kind == TRUTH
    found: list[Plan] = []
    if not cases and not is_relation and site.recursive_calls:
        found += unfoldings(site, edits.matches)
    elif site.space.language.limits.invention and not site.number and not is_relation:
        # What guarded cases leave unanswered is a task of its own.
        is_left = all(each.guards for each in cases) and 0 not in callees(*cases)
        if not cases or (is_left and first and wrong < FITS):
            found += _handovers(site, edits.matcher)
    if first and site.open.any() and (is_relation or not callees(*cases)):
        found += _combinations(site)
    if len(site.draft) == 1 and 0 < wrong < 1 - FITS:
        found += _copies(site)
    if len(site.draft) == 1 and first and 0 < wrong < FITS and callees(*cases):
        found += _accumulators(site)
    return found


def _handovers(site: Site, matcher: Matcher) -> Iterator[Plan]:
    """A helper makes the answer, or what is left of it, from a computed value or an accumulator."""
    bank, inverses, inputs = site.bank, site.space.inverses, site.function.inputs
    cases, sources = site.function.cases, dict[int, list[int]]()
    for kind in filter(inverses.descends, bank.kinds()):
        entries = matcher.of_kind(kind)[:SOURCES]
        for entry in entries[bank.total[entries] & ~bank.is_constant(entries)].tolist():
            source = bank.expression(entry)
            if not isinstance(source, Call) or not inverses.constructs(source.primitive):
                sources[entry] = _lengths(site, bank.values[entry])
    starts: list[tuple[float, tuple[Expression, ...]]] = [(0.0, ())]
    for kind in dict.fromkeys([e.kind for e in bank.vocabulary.constants if isinstance(e, Call)]):
        starts += [(CALL_BITS / 2 + price, (each,)) for price, each in _constants(site, kind)]
    distinct: dict[bytes, _Context] = {}
    for context in sorted(_contexts(site, matcher), key=lambda each: each.price):
        distinct.setdefault(context.wanted.tobytes(), context)
    contexts, options = list(distinct.values()), list[tuple[float, int, int, int]]()
    for number, context in enumerate(contexts):
        wanted = _lengths(site, context.wanted)
        for entry, lengths in sources.items():
            price = CALL_BITS + context.price + bank.prices[entry] - _resemblance(lengths, wanted)
            # With nothing around it, no accumulator and no other source, it would be the target.
            own = list(enumerate(starts))[not (number or cases) and entry < len(inputs) :]
            options += [(float(price + start[0]), number, entry, n) for n, start in own]
    site.calls.work += costs.handling(len(options) // 4)
    for price, number, entry, start in sorted(options)[: site.effort.count(16)]:
        source = bank.expression(entry)
        args = source, *starts[start][1], *(each for each in inputs if each != source)
        call = Invoke(len(site.draft), contexts[number].kind, args)
        draft = _with_helper(site, Case((), contexts[number].around(call)))
        yield Plan(price + site.space.price(site.draft) / 3, draft)


def unfoldings(site: Site, matches: Sequence[Match] = ()) -> Iterator[Plan]:
    """A recursive call makes one part of the answer. The examples then unfold to smaller ones."""
    inverses, kind, plans = site.space.inverses, site.function.kind, list[Plan]()
    if not site.descents():
        return
    makers = [e for e in inverses.making(kind) if len(e.inputs) == 2 and inverses.constructs(e)]
    for call, level in list(site.descents().items())[: site.effort.count(5)]:
        for maker in makers:
            for place in (n for n in (0, 1) if maker.input_kinds[n] == kind):
                hole = Invoke(len(site.draft), maker.input_kinds[1 - place], _scope(site, call))
                value: Expression = Call(maker, (hole, call) if place else (call, hole))
                plans.append(
                    Plan(
                        (level + (maker not in inverses.functors)) * CALL_BITS,
                        _with_helper(site, Case((), value)),
                    )
                )
    # The other part may be known already, on all rows or with the rest passed over.
    nearest = next(iter(site.descents()))
    onward = Case((), nearest)
    built = [
        (e.price, e.expression) for e in matches if isinstance(e.expression, Call) and e.demand
    ]
    copying = [
        (4 * CALL_BITS, Call(maker, args))
        for maker in makers
        for part in site.parts
        for args in itertools.permutations([part.expression, nearest])
        if all(map(fits, maker.input_kinds, [each.kind for each in args]))
    ]
    for price, value in built[: site.effort.count(2)] + copying:
        step = Case((), value)
        for cases in [step], list(dict.fromkeys([step, onward])):
            plans.append(Plan(price / 4 + len(cases), with_cases(site.draft, site.number, *cases)))
    rows = [each for each in site.rows if each.positive][:: len(site.rows) // 4 or 1]
    for price, draft in plans if len({each.wanted for each in rows}) > 1 else ():
        found = derive(site.space, Answers(site.space, draft, [], {}), rows)
        ends = [each for each in found.stuck if each.function == site.number]
        inputs = {each[:2] for each in ends}
        ends += [each for each in found.confirmed + found.contradicted if each[:2] in inputs]
        # The examples bear it out if their answers, and better still their inputs too, end alike.
        if _mostly_alike([each.wanted for each in ends]):
            yield Plan(
                price - EVIDENCE_BITS * _mostly_alike([each.args[0] for each in ends]), draft
            )


def _mostly_alike(values: list[int]) -> bool:
    """A few labels may be wrong."""
    return bool(values) and max(map(values.count, values)) >= FITS * len(values)


def _combinations(site: Site) -> Iterator[Plan]:
    """A helper combines the parts of the inputs with what the recursive calls return."""
    kind, helper = site.function.kind, len(site.draft)
    nearest = [call for call, level in site.descents().items() if not level]
    items = [(each.price, each.expression) for each in site.parts if each.expression.kind == kind]
    items = [each for each in items if kind not in site.function.input_kinds]
    for call in nearest:
        calls = tuple([each for each in nearest if site.made(each)[site.made(call)].all()])
        scopes = [_scope(site, call, *calls), _scope(site, call)]
        if kind != TRUTH:
            cases = [Case((), Invoke(helper, kind, args + calls)) for args in scopes]
        else:  # the helper may also take the place of the call, as an automaton's second state does
            cases = [Case((), Invoke(helper, kind, call.args))]
            cases += [Case(calls, Invoke(helper, kind, args)) for args in scopes if args]
        for place, case in enumerate(cases):
            draft = _with_helper(site, case)
            price = site.space.price(site.draft) / 2 - CALL_BITS * (2 - (kind != TRUTH) * place)
            if site.function.cases:
                yield Plan(price, draft)
                continue
            # No example need show the base case, so the likeliest constants and the items are tried.
            for own, base in _constants(site, kind) + items:
                based = with_cases(draft, site.number, *draft[site.number].cases, Case((), base))
                yield Plan(price + 2 * CALL_BITS + own, based)


def _copies(site: Site) -> Iterator[Plan]:
    """One case goes on in a copy of the function, which may then change: it is a second state."""
    cases, (copy,) = site.function.cases, renumbered(site.draft, {0: 1})
    for place, case in enumerate(cases):
        if callees(case):
            changed = with_cases(
                site.draft, 0, *cases[:place], copy.cases[place], *cases[place + 1 :]
            )
            yield Plan(site.space.price(site.draft) / 8 - CALL_BITS, (*changed, copy))


def _accumulators(site: Site) -> Iterator[Plan]:
    """A copy of the function hands one more value on, which its cases may then come to use."""
    function, vocabulary = site.function, site.space.vocabulary
    (copy,), place = renumbered(site.draft, {0: 1}), len(function.inputs)
    items = [
        each.expression for each in site.parts if each.expression.kind not in function.input_kinds
    ]
    for kind in dict.fromkeys([each.kind for each in items] + [function.kind]):
        state, starts = Input(place, kind), _constants(site, kind)
        operands = [*items, *(each for _, each in starts[1:2])]
        updates = [each for each in items if each.kind == kind] + [
            Call(maker, args)
            for operand in operands
            for args in [(state, operand), (operand, state)]
            for maker in vocabulary.making(kind, *(each.kind for each in args))
        ]
        updates += [Call(maker, (state,)) for maker in vocabulary.making(kind, kind)]
        for price, start in starts[:1]:
            for update in _changing(site, start, state, updates):

                def handed(each: Expression, update: Expression = update) -> Expression:
                    return (
                        with_args(each, (*each.args, update)) if isinstance(each, Invoke) else each
                    )

                cases = tuple([each.rewritten(handed) for each in copy.cases])
                call = Invoke(1, function.kind, (*function.inputs, start))
                helper = Function((*function.input_kinds, kind), function.kind, cases)
                draft = (*with_cases(site.draft, 0, Case((), call)), helper)
                yield Plan(site.space.price(site.draft) / 4 + price, draft)


def _changing(
    site: Site, start: Expression, state: Input, updates: list[Expression]
) -> list[Expression]:
    """Of the updates that keep a state apart from its start, one for each behaviour."""
    first, distinct = site.value(start), dict[bytes, Expression]()
    for update in updates:
        values = first
        for shift in range(3):  # as if the rows followed each other
            columns = np.vstack([np.roll(site.columns, shift, axis=1), values])
            values = site.space.runner.evaluator(columns, site.answers)(update)
        if np.mean((values != first) & (values != MISSING)) > 1 - FITS:
            distinct.setdefault(values.tobytes(), update)
    return list(distinct.values())


def _scope(site: Site, call: Invoke, *replaced: Invoke) -> tuple[Expression, ...]:
    """The parts of the inputs that the call takes apart, and the other inputs whole.

    It leaves out the parts that go into the `replaced` calls.
    """
    parts = [each.expression for each in site.parts if each.values[site.made(call)].all()]
    apart = places_in(*(each for each in call.args if each in parts))
    passed = {arg for each in replaced for arg in each.args}
    parts = [each for each in parts if places_in(each) <= apart and each not in passed]
    return (*parts, *(each for each in site.function.inputs if each.place not in apart))


def _constants(site: Site, kind: str) -> list[tuple[float, Expression]]:
    constants = site.space.vocabulary.constants.items()
    own = [(prior.price, each) for each, prior in constants if each.kind == kind]
    return sorted(own, key=lambda each: each[0])[: site.effort.count(2)]


def _with_helper(site: Site, case: Case) -> Draft:
    """The case calls a new helper. It stands before the first case that has no guard."""
    assert case.value
    call = next(each for each in invocations(case.value) if each.function == len(site.draft))
    helper = Function(tuple([each.kind for each in call.args]), call.kind)
    cases = site.function.cases
    place = next((n for n, each in enumerate(cases) if not each.guards), len(cases))
    return (*with_cases(site.draft, site.number, *cases[:place], case, *cases[place:]), helper)


def _contexts(site: Site, matcher: Matcher) -> Iterator[_Context]:
    """No call at all, and each last call that can be undone on every row."""
    bank, kind, wanted = site.bank, site.function.kind, site.wanted
    yield _Context(0.0, kind, wanted)
    size = site.calls.sizes(wanted).sum()
    for maker in site.space.inverses.making(kind):
        for place, inverse in site.space.inverses.of[maker].items():
            own_kind = maker.input_kinds[place]
            for goal, entries in matcher.remainders(inverse, wanted):
                # Going back must change the answers, and not add to what has to be explained.
                if not goal.all() or np.mean(goal != wanted) < 0.5:
                    continue
                if not fits(kind, own_kind) or site.calls.sizes(goal).sum() <= size + len(goal):
                    call = Call(maker, tuple(map(bank.expression, entries)))
                    yield _Context(
                        CALL_BITS + bank.prices[entries].sum(), own_kind, goal, call, place
                    )


def _lengths(site: Site, values: Ids) -> list[int]:
    texts = site.calls.texts(values[site.positive & site.open])
    site.calls.work += costs.handling(len(texts))
    lists = [items_of(each) for each in texts if each.startswith(LIST)]
    return [len(each.items) for each in lists if each]


def _resemblance(source: list[int], wanted: list[int]) -> float:
    """In bits. An answer is likelier to be made from a list if their lengths go together."""
    if len(source) != len(wanted) or sum(source) <= len(source):
        return 0.0
    ratio = max(round(sum(wanted) / sum(source)), 1)
    if np.mean(np.array(source) * ratio == wanted) >= FITS:
        return EVIDENCE_BITS
    return EVIDENCE_BITS / 4 if np.mean(np.array(source) >= wanted) >= FITS else 0.0
