"""The declarations by which MagicPopper and NumSynth let a rule hold constants, as modes with `#`."""

import itertools
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from gelog.logic.modes import CONSTANT, INPUT, OUTPUT, Mode
from gelog.logic.programs import Predicate
from gelog.logic.terms import atom
from gelog.task.answer_sets import AnswerSetProgram, items, number, text_of
from gelog.task.heads import equal_to_constant
from gelog.task.restrictions import bounded, most_calls, most_constants
from gelog.task.task import Bias

MAGIC_TYPES = ("magic_type/1", "magic_value_type/1", "magic_value/1")  # each spelling is in use
OBEYED = (
    *(*MAGIC_TYPES, "magic_value/2", "magic_value_all/0", "max_magic/1"),
    *("numerical_pred/2", "numerical/2", "max_numeric/1", "bounds/3"),
)
MAX_VARIANTS = 64  # of one mode: all that six magic arguments give
LARGEST = 2**31 - 1  # of clingo's numbers
# NumSynth's own predicates: how it calls each, and the same in plain Prolog.
BUILT_IN = {
    Predicate("geq", 2): (INPUT + CONSTANT, Predicate(">=", 2)),
    Predicate("leq", 2): (INPUT + CONSTANT, Predicate("=<", 2)),
    Predicate("add", 3): (INPUT + INPUT + OUTPUT, Predicate("is", 3, "{2} is {0} + {1}")),
    Predicate("mult", 3): (INPUT + CONSTANT + OUTPUT, Predicate("is", 3, "{2} is {0} * {1}")),
}


def add_constants(
    bias: Bias, program: AnswerSetProgram, numerical: list[Mode], defined: Collection[str]
) -> None:
    """`numerical` has the modes of `numerical_pred`, and `defined` the predicates of the kb."""
    _add_magic(bias, program)
    called = {mode.predicate: _add_numerical(bias, program, mode, defined) for mode in numerical}
    facts, path = program.facts, program.path
    for (limit,) in facts["max_magic/1"]:
        most = number(path, "max_magic", limit, 0, LARGEST)
        bias.restrictions.append(most_constants(most, set(called.values())))
    for (limit,) in facts["max_numeric/1"]:
        most = number(path, "max_numeric", limit, 0, LARGEST)
        bias.restrictions.append(most_calls(most, set(called.values())))
    for name, position, interval in facts["bounds/3"]:
        ends = [number(path, "bounds", end, -LARGEST, LARGEST) for end in items(interval)]
        named = [each for own, each in called.items() if own.name == str(name)]
        if not named or len(ends) != 2:
            bias.notes.append(
                f"{path}: bounds({name},{position},{interval}) has no effect. It takes a "
                "numerical_pred, a position and (Low,High)."
            )
            continue
        for predicate in named:
            place = number(path, "a position in bounds", position, 0, predicate.arity - 1)
            bias.restrictions.append(bounded(predicate, place, *ends))


def _add_magic(bias: Bias, program: AnswerSetProgram) -> None:
    facts = program.facts
    types = {str(kind) for key in MAGIC_TYPES for (kind,) in facts[key]}
    arguments = {(atom(text_of(name)), str(place)) for name, place in facts["magic_value/2"]}
    if not (types or arguments or facts["magic_value_all/0"]):
        return

    def magic_places(mode: Mode) -> list[int]:
        return [
            place
            for place, kind in enumerate(mode.types)
            if facts["magic_value_all/0"]
            or kind in types
            or (mode.predicate.name, str(place)) in arguments
        ]

    declared, targets = [*bias.heads, *bias.body], {head.predicate for head in bias.heads}
    for mode in [each for each in bias.body if each.predicate not in targets]:
        variants = list(itertools.islice(_with_constants(mode, magic_places(mode)), MAX_VARIANTS))
        bias.add(variants)
        bias.optional.update(variants)
    for head in bias.heads:
        equalities = [equal_to_constant(head.types[place]) for place in magic_places(head)]
        bias.imply(head.predicate, equalities)
        bias.optional.update(equalities)
    places = {(m.predicate.name, str(n)) for m in declared for n in range(len(m.marks))}
    unknown = sorted(types - {kind for mode in declared for kind in mode.types})
    unknown += [f"argument {place} of {name}" for name, place in sorted(arguments - places)]
    if unknown:
        bias.notes.append(
            f"{program.path}: magic values are declared for {', '.join(unknown)}, which no "
            "head_pred or body_pred has. Arguments are counted from 0."
        )


def _with_constants(mode: Mode, places: list[int]) -> Iterator[Mode]:
    """The mode with constants in some of the places, fewest first. It keeps a variable."""
    for count in range(1, min(len(places) + 1, len(mode.marks))):
        for chosen in itertools.combinations(places, count):
            yield _constant_at(mode, chosen)


def _constant_at(mode: Mode, places: Collection[int]) -> Mode:
    marks = (CONSTANT if place in places else mark for place, mark in enumerate(mode.marks))
    return replace(mode, marks="".join(marks))


def _add_numerical(
    bias: Bias, program: AnswerSetProgram, mode: Mode, defined: Collection[str]
) -> Predicate:
    """Returns the predicate that rules call: Prolog's arithmetic, unless the kb defines the name."""
    declared = mode.predicate
    if declared in BUILT_IN:
        marks, plain = BUILT_IN[declared]
        mode = Mode(declared if str(declared) in defined else plain, marks, mode.types)
        bias.undirected.discard(declared)
        bias.places[mode.predicate] = bias.places[declared]
    places = [
        number(program.path, "numerical", place, 0, declared.arity - 1)
        for name, place in program.facts["numerical/2"]
        if str(name) == declared.name
    ]
    mode = _constant_at(mode, places)
    bias.add([mode])
    if CONSTANT in mode.marks and OUTPUT in mode.marks:
        bias.notes.append(
            f"The constants of {declared} are taken from the values in the data. NumSynth solves "
            "for them, and so may find others."
        )
    return mode.predicate
