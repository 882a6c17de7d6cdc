"""Finds the structural recursions that fit a function's smallest examples, the simplest first."""

from collections.abc import Iterator

import numpy as np

from gelog.coverage.arrays import Ids, union
from gelog.coverage.symbols import MISSING
from gelog.fitness import costs
from gelog.guidance.functions.expressions import Call, Name
from gelog.guidance.functions.vocabulary import fits
from gelog.guidance.recursion.effort import Effort, Function
from gelog.guidance.recursion.structural import Candidates, Recursion, Shape, descents
from gelog.guidance.recursion.subgoals import Input, Inputs, Subgoals
from gelog.logic.helpers import mode_of
from gelog.logic.programs import Predicate, Program
from gelog.logic.sequences import LIST, items_of, text_of
from gelog.logic.terms import Constant

# These bound the work. They are above what the tasks that were tried need.
EXAMPLES = 8
CHARACTERS = 700  # in all of them, unless there would be fewer than three
LONG = 300  # characters; unfolding an example costs the square of its length
FORGIVING = 15  # with so many positives, a step may miss one example, which could be noise
FEW_CANDIDATES = 30  # so few are cheap to try, so they may miss half of the examples
OFFERED = 2  # of the candidates that fit
INNER_ROWS = 4
# The calls that a step makes, whether it may use an inner recursion, and how deep a descent goes.
ROUNDS = (
    (0, False, 1),
    (1, False, 1),
    (2, False, 1),
    (1, True, 1),
    (1, False, 2),
    (3, False, 1),
    (2, True, 1),
    (2, False, 2),
)


def structural_programs(effort: Effort) -> Iterator[Program]:
    if min(effort.sizes) > LONG:
        yield from _by_trial(effort)
        return
    inputs = Inputs([Input(effort, *pair) for pair in zip(effort.names, effort.given.T)])
    examples = _examples(effort)
    given, wanted = effort.given[examples], effort.wanted[examples]
    recursions: dict[object, Recursion | None] = {}
    for calls, inner, depth in ROUNDS:
        if inner and not effort.language.limits.invention:
            continue
        for steps in descents(inputs, depth):
            if (steps, inner) not in recursions:
                subgoals = Subgoals(effort, inputs, steps, given)
                recursions[steps, inner] = _recursion(effort, subgoals, inner)
            if recursion := recursions[steps, inner]:
                candidates = recursion.candidates(calls)
                for shape in recursion.shapes:
                    fitting = _fitting(recursion, shape, candidates, wanted)
                    for start, step in zip(*(each[:OFFERED].tolist() for each in fitting)):
                        helpers = recursion.helpers(shape, start, step, effort.function)
                        yield from map(effort.program, helpers)


def _examples(effort: Effort) -> list[int]:
    """Short ones with different inputs, and of different sizes."""
    firsts = np.sort(np.unique(effort.given, axis=0, return_index=True)[1]).tolist()
    places = np.linspace(0, (len(firsts) - 1) ** (2 / 3), EXAMPLES) ** 1.5  # closer at the start
    spread = [firsts[place] for place in union([places.round().astype(np.intp)]).tolist()]
    totals = np.cumsum([effort.sizes[each] for each in spread])
    chosen: list[int] = spread[: max(int(np.count_nonzero(totals <= CHARACTERS)), 3)]
    return chosen


def _recursion(effort: Effort, subgoals: Subgoals, inner: bool) -> Recursion | None:
    """None if the descent leads nowhere, or if there is no inner recursion to use."""
    if not subgoals.recurse:
        return None
    more = _inner_recursions(effort, subgoals) if inner else {}
    if inner and not more:
        return None
    return Recursion(effort, subgoals, effort.kind, effort.wanted[::-1], more)


def _fitting(recursion: Recursion, shape: Shape, candidates: Candidates, wanted: Ids) -> Candidates:
    """Those that give the examples' outputs, with the fewest misses first."""
    forgiven = 0
    if recursion.effort.problem.positives >= FORGIVING:
        forgiven = len(wanted) // 2 if len(candidates.steps) <= FEW_CANDIDATES else 1
    misses = np.zeros(len(candidates.steps), np.intp)
    for root, output in zip(recursion.subgoals.roots, wanted.tolist()):
        if not len(misses):
            break
        misses += recursion.values(shape, candidates, root) != output
        candidates, misses = candidates.take(misses <= forgiven), misses[misses <= forgiven]
    return candidates.take(np.argsort(misses, kind="stable"))


def _inner_recursions(effort: Effort, outer: Subgoals) -> dict[Name, Call]:
    """Small recursions over a part of an input, each a helper: one for each vector of values.

    They give values of the output's type, or of one of its parts'.
    """
    output = Input(effort, Name("output", effort.kind), effort.wanted)
    samples = {name.kind: output.bank.values[entry] for name, entry in output.parts.items()}
    samples[effort.kind] = effort.wanted[::-1]
    named, found = outer.named(np.arange(len(outer.values))), dict[Name, Call]()
    for part, values in named.items():
        if any(fits(part.kind, each.kind) and each.kind for each in outer.inputs.names):
            continue  # a recursion over the whole input again is seldom meant
        if not (values != MISSING).any():
            continue
        own = Input(effort, Name("inner", part.kind), values)
        inputs, seen = Inputs([own]), set[tuple[str, bytes]]()
        for steps in descents(inputs, 1):
            subgoals = Subgoals(effort, inputs, steps, own.bank.inputs[own.name][:INNER_ROWS, None])
            if not subgoals.recurse:
                continue
            for kind, typical in samples.items():
                recursion = Recursion(effort, subgoals, kind, typical[typical != MISSING])
                for helper in _distinct_helpers(recursion, Function.of(inputs.names, kind), seen):
                    call = Function(mode_of(helper)).call([part])
                    found[Name(f"inner {len(found)}", kind)] = call
    return found


def _by_trial(effort: Effort) -> Iterator[Program]:
    """For lists too long to unfold: Prolog runs each small recursion that their ends allow."""

    def end_of(text: Constant) -> Constant:
        items = items_of(text)
        return text_of(LIST, items.items[-INNER_ROWS:]) if items and items.form == LIST else text

    calls, some = effort.calls, _examples(effort)
    ends = np.array([calls.intern(list(map(end_of, calls.texts(row)))) for row in effort.given])
    inputs = Inputs([Input(effort, *pair) for pair in zip(effort.names, ends.T)])
    samples = calls.intern(list(map(end_of, calls.texts(effort.wanted))))
    for steps in descents(inputs, 1):
        subgoals = Subgoals(effort, inputs, steps, ends[:INNER_ROWS])
        if subgoals.recurse:
            recursion = Recursion(effort, subgoals, effort.kind, samples)
            for helper in _distinct_helpers(recursion, effort.function, set()):
                primitive = Function(mode_of(helper)).call(inputs.names).primitive
                outputs = calls.apply(primitive, list(effort.given[some].T))
                if np.mean(outputs == effort.wanted[some]) > 0.5:
                    yield effort.program(helper)


def _distinct_helpers(
    recursion: Recursion, function: Function, seen: set[tuple[str, bytes]]
) -> Iterator[Predicate]:
    """The recursions of at most one call that compute something new, and not a constant."""
    candidates = recursion.candidates(1)
    for shape in recursion.shapes if len(candidates.steps) else ():
        columns = [recursion.values(shape, candidates, root) for root in recursion.subgoals.roots]
        starts, steps = (each.tolist() for each in candidates)
        for start, step, values in zip(starts, steps, np.stack(columns, axis=1)):
            key = recursion.kind, values.tobytes()
            if values.all() and len(set(values.tolist())) > 1 and key not in seen:
                seen.add(key)
                recursion.effort.calls.work += costs.NEW_HELPER
                yield from list(recursion.helpers(shape, start, step, function))[-1:]
