"""Modes that a bias might have declared, for trials to search with."""

from collections.abc import Sequence

from msgspec.structs import replace

from gelog.diagnosis.trials import Trials
from gelog.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.programs import Predicate

# These only keep a trial short.
MAX_VALUES = 32
MAX_HEADS = 2
MAX_UNDECLARED = 20
MAX_ARITY = 4
# What a kb says about the task, and not about its world.
DECLARATIONS = frozenset({"modeh", "modeb", "mode", "determination", "set", "pos", "neg", "prune"})


def constant_heads(trials: Trials) -> list[Mode]:
    """The head with a constant in one more place, where the positives have a few values."""
    head, examples = trials.head, trials.examples
    positives = examples.args[examples.labels == 1]
    if len(head.marks) - head.marks.count(CONSTANT) < 2:
        return []
    places = [
        place
        for place, mark in enumerate(head.marks)
        if mark != CONSTANT and _recur(positives[:, place].tolist())
    ]
    return [_with_constant(head, place) for place in places[-MAX_HEADS:]]


def constant_modes(trials: Trials) -> list[Mode]:
    """Each body mode with a constant for a column of few values, or for a computed output."""
    found, language = [], trials.language
    for mode in trials.usable_modes():
        if mode.predicate == language.target:
            continue
        if mode.negated or len(mode.marks) < 2 or CONSTANT in mode.marks:
            continue
        facts = trials.session.oracle.facts(mode.predicate)
        for place, mark in enumerate(mode.marks):
            if mark == OUTPUT if facts is None else _recur(facts[:, place].tolist()):
                found.append(_with_constant(mode, place))
    declared = {(mode.predicate, mode.positions(CONSTANT)) for mode in language.body}
    return [mode for mode in found if (mode.predicate, mode.positions(CONSTANT)) not in declared]


def undeclared_modes(trials: Trials) -> list[Mode]:
    """For predicates of the kb that the bias leaves out. None with side effects is ever called."""
    bias, prolog = trials.bias, trials.session.prolog
    declared = {mode.predicate for mode in [*bias.heads, *bias.body_of(trials.language.target)]}
    barred = [mode for mode in bias.body if mode.predicate not in declared]  # by determinations
    found = []
    for text in prolog.user_predicates():
        name, _, arity = text.rpartition("/")
        predicate = Predicate(name, int(arity))
        if predicate in declared or name in DECLARATIONS or not 0 < predicate.arity <= MAX_ARITY:
            continue
        kind, _, missing = prolog.definition(predicate)
        if kind in ("facts", "pure") and not missing:
            marks = (OUTPUT if kind == "facts" else INPUT) * predicate.arity
            guessed = Mode(predicate, marks, (ANY_TYPE,) * predicate.arity)
            found += [mode for mode in barred if mode.predicate == predicate] or [guessed]
        if len(found) >= MAX_UNDECLARED:
            break
    return found


def _recur(values: Sequence[object]) -> bool:
    return len(set(values)) <= min(MAX_VALUES, len(values) / 2)


def _with_constant(mode: Mode, place: int) -> Mode:
    marks = mode.marks[:place] + CONSTANT + mode.marks[place + 1 :]
    return replace(mode, marks=marks.replace(OUTPUT, INPUT) if len(marks) == 2 else marks)
