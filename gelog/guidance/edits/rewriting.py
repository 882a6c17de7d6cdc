"""Trees that are one rewrite away from another: shorter, regrouped, or with a helper redefined."""

from collections.abc import Iterator
from random import Random

from gelog.guidance.edits.formulas import (
    Address,
    Choice,
    Conjunction,
    Formula,
    Goal,
    Helper,
    at,
    branches,
    free_variables,
    helper_of,
    moved,
    width_within,
    with_branches,
)
from gelog.guidance.edits.tidying import has_base_case, shared_helpers
from gelog.logic.helpers import mode_of
from gelog.logic.language import Language
from gelog.logic.modes import OUTPUT
from gelog.logic.programs import SAME, Literal


def is_fixed(formula: Formula) -> bool:
    """Whether it stands for a constant in the head."""
    literal = formula.literal if isinstance(formula, Goal) else None
    return literal is not None and literal.predicate == SAME and len(literal.variables) == 1


def shortenings(language: Language, conjunction: Conjunction, width: int) -> list[Conjunction]:
    """It with one conjunct, link or alternative less, at any depth."""
    found: list[Conjunction] = []
    for index, formula in enumerate(conjunction):
        before, after = conjunction[:index], conjunction[index + 1 :]
        if not is_fixed(formula):
            found.append(before + after)
        found += [(*before, each, *after) for each in _shorter(language, formula, width)]
        found += [before + each + after for each in _bypassed(language, formula, width)]
    return list(dict.fromkeys(found))


def _shorter(language: Language, formula: Formula, width: int) -> Iterator[Formula]:
    own, inner = branches(formula), width_within(formula, width)
    for place, branch in enumerate(own):
        before, after = own[:place], own[place + 1 :]
        if isinstance(formula, Choice) and has_base_case(formula, before + after):
            yield with_branches(formula, before + after)
        for each in shortenings(language, branch, inner):
            if each or isinstance(formula, Goal):
                yield with_branches(formula, (*before, each, *after))
    for test in own[0] if isinstance(formula, Goal) else ():
        if isinstance(test, Goal) and _could_bring(language, test.literal, range(width, inner)):
            yield Goal(test.literal, tuple(each for each in own[0] if each != test))


def _bypassed(language: Language, formula: Formula, width: int) -> Iterator[Conjunction]:
    """What a link leads to, said of the place that it leads from: a chain with one link less."""
    if isinstance(formula, Goal) and formula.body and width_within(formula, width) == width + 1:
        call = formula.literal
        own_mode = [mode_of(call.predicate)] if call.predicate.definition else []
        for mode in language.modes.get(call.predicate, own_mode):
            kind = mode.types[call.args.index(width)]
            for old, own in zip(call.args, mode.types):
                if isinstance(old, int) and old < width and own == kind:
                    yield tuple(moved(each, (*range(width), old), width) for each in formula.body)


def _could_bring(language: Language, test: Literal, variables: range) -> bool:
    """Whether the test could bind just these variables, in place of the goal above it."""
    if test.negated or {v for v in test.variables if v >= variables.start} != set(variables):
        return False
    if min(test.variables) >= variables.start and test.predicate not in language.standalone:
        return False
    places = {place for place, arg in enumerate(test.args) if arg in variables}
    modes = language.modes.get(test.predicate, ())
    return any(places <= set(mode.positions(OUTPUT)) and not mode.negated for mode in modes)


def everywhere(before: Choice, after: Choice, address: Address, arity: int) -> Choice:
    """The edit at the address, made at every call of the innermost shared helper that it lies in."""
    shared, width, result = shared_helpers(before, arity), arity, after
    for depth in range(1, len(address) - 1, 2):
        old, new = (at(tree, address[:depth])[address[depth]] for tree in (before, after))
        if isinstance(old, Choice) and helper_of(old, width) in shared:
            free = free_variables(old, width)
            if set(free_variables(new, width)) <= set(free):
                labels = tuple([free.index(v) if v in free else 0 for v in range(width)])
                change = helper_of(old, width), moved(new, labels, len(free))
                own = (_redefined(each, arity, *change) for each in before.alternatives)
                result = Choice(tuple(own), False, after.itself)
        width = width_within(old, width)
    return result


def _redefined(conjunction: Conjunction, width: int, old: Helper, new: Formula) -> Conjunction:
    found: list[Formula] = []
    for formula in conjunction:
        if isinstance(formula, Choice) and helper_of(formula, width) == old:
            placed = moved(new, free_variables(formula, width), width)
            assert isinstance(placed, Choice)
            found.append(Choice(placed.alternatives, formula.negated, placed.itself))
        else:
            inner = width_within(formula, width)
            own = tuple(_redefined(each, inner, old, new) for each in branches(formula))
            found.append(with_branches(formula, own))
    return tuple(found)


def merged(one: Conjunction, other: Conjunction) -> Conjunction:
    """A conjunction that holds where either does, with what they have in common said once."""
    common = tuple(each for each in one if each in other)
    left, right = (tuple(each for each in own if each not in common) for own in (one, other))
    if not (left and right):
        return common
    match left, right:
        case (Goal(literal, body),), (Goal(same, other_body),) if literal == same:
            return (*common, Goal(literal, merged(body, other_body)))
    return (*common, Choice((left, right)))


def distributed(conjunction: Conjunction) -> tuple[Conjunction, ...]:
    """The opposite of `merged`: a conjunction for each alternative of its first plain choice."""
    for index, formula in enumerate(conjunction):
        before, after = conjunction[:index], conjunction[index + 1 :]
        if isinstance(formula, Goal):
            if len(bodies := distributed(formula.body)) > 1:
                return tuple((*before, Goal(formula.literal, each), *after) for each in bodies)
        elif len(formula.alternatives) > 1 and not (formula.negated or formula.itself):
            return tuple(before + each + after for each in formula.alternatives)
    return (conjunction,)


def nested(conjunction: Conjunction, width: int, random: Random) -> Conjunction | None:
    """With one goal moved below another, where a test can tie them together. Both come last."""
    goals = [
        each
        for each in conjunction
        if isinstance(each, Goal) and width_within(each, width) > width and not each.literal.negated
    ]
    if len(goals) < 2:
        return None
    outer, inner = random.sample(goals, 2)
    below = moved(inner, tuple(range(width)), width_within(outer, width))
    rest = (each for each in conjunction if each not in (outer, inner))
    return (*rest, Goal(outer.literal, (*outer.body, below)))
