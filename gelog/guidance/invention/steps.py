"""Steps from one value to another, and the tests on a value, as a language offers them."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from gelog.guidance.bodies import Body
from gelog.guidance.invention.defining import call_of
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, INPUT, compatible
from gelog.logic.programs import Argument, Literal, Predicate
from gelog.logic.terms import Variable

MAX_MOVES = 3  # in one step; steps of four would be some hundreds even in a small language
MAX_TESTS = 24  # for one type


class Move(NamedTuple):
    """A predicate of two arguments, called with one of them to get the other."""

    predicate: Predicate
    backward: bool  # from its second argument to its first
    source: str
    target: str

    def literal(self, source: Variable, target: Variable) -> Literal:
        return Literal(self.predicate, (target, source) if self.backward else (source, target))


Choice: TypeAlias = tuple[Move, ...]  # any one of them
Step: TypeAlias = tuple[Choice, ...]  # one after another


def moves_of(language: Language) -> list[Move]:
    """The forward ones first."""
    modes = [m for m in language.background if not m.negated and not m.predicate.definition]
    forward = [Move(m.predicate, False, *m.types) for m in modes if m.marks in ("+-", "--")]
    backward = [Move(m.predicate, True, *m.types[::-1]) for m in modes if m.marks in ("-+", "--")]
    return list(dict.fromkeys(forward + backward))


def tests_of(language: Language, kind: str) -> list[Literal]:
    """Literals that test the variable 0, if it has this type."""
    tests = []
    for mode in language.background:
        places = [place for place, mark in enumerate(mode.marks) if mark != CONSTANT]
        usable = len(places) == 1 and not mode.negated and mode not in language.comparisons
        if usable and compatible(mode.types[places[0]], kind):
            for constants in language.constants.get(mode, []) if len(mode.marks) > 1 else [()]:
                args: list[Argument] = [*constants]
                args.insert(places[0], 0)
                tests.append(Literal(mode.predicate, tuple(args)))
    return list(dict.fromkeys(tests))[:MAX_TESTS]


def steps_of(moves: list[Move], kind: str, *, choices: bool) -> Iterator[Step]:
    """The steps from a type back to it, those with the fewest moves first."""
    starting = [move for move in moves if compatible(move.source, kind)]
    loops = [move for move in starting if compatible(move.target, kind)]
    chains: list[Choice] = [(move,) for move in starting]
    sources = {move.source for move in moves}  # few, even among a wide table's thousands of moves
    for count in range(1, MAX_MOVES + 1):
        if choices and count > 1:
            yield from ((choice,) for choice in itertools.combinations(loops, count))
        for chain in chains:
            if compatible(chain[-1].target, kind) and (count == 1 or len(set(chain)) > 1):
                yield tuple((move,) for move in chain)
        if count < MAX_MOVES:
            chains = [c for c in chains if any(compatible(c[-1].target, s) for s in sources)]
            chains = [(*c, m) for c in chains for m in moves if compatible(c[-1].target, m.source)]


def choice_helper(choice: Choice) -> Predicate:
    """It leads from its first argument to its second."""
    types = {0: choice[0].source, 1: choice[0].target}
    return call_of([(move.literal(0, 1),) for move in choice], [0], [1], types).predicate


def path(step: Step, length: int, variables: Iterable[Variable]) -> Body:
    """So many of the step's choices, over and over, from each of the variables to the next."""
    choices = itertools.islice(itertools.cycle(step), length)
    return tuple(
        choice[0].literal(*ends) if len(choice) == 1 else Literal(choice_helper(choice), ends)
        for choice, ends in zip(choices, itertools.pairwise(variables))
    )


def starts_of(language: Language) -> list[Variable]:
    """The head's inputs from which a chain of moves leads back to their own type."""
    head, moves = language.head, moves_of(language)
    places = [] if CONSTANT in head.marks else head.positions(INPUT)
    return [each for each in places if any(steps_of(moves, head.types[each], choices=False))]
