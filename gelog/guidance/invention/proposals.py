"""Helpers that are worth offering to a search as if they were part of the kb."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gelog.fitness.problem import Problem
from gelog.guidance.invention.defining import call_of
from gelog.guidance.invention.steps import (
    MAX_MOVES,
    Choice,
    Move,
    choice_helper,
    closure_helper,
    moves_of,
    tests_of,
)
from gelog.guidance.invention.walks import Walker
from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT, compatible
from gelog.logic.programs import Literal, Predicate

# Each proposal makes every table of conditions dearer. These hold for an effort of 1.
MAX_UNIONS = 48  # of tests
MAX_CHOICES = 6  # of moves
MAX_CLOSURES = 4
EXAMPLES, VALUES, HOPS = 100, 500, 3  # how far values of each type are sought


def closures(language: Language) -> list[Predicate]:
    """Of the steps along facts, whose values are finite."""
    if not language.limits.recursive_invention:
        return []
    moves = [move for move in moves_of(language) if move.predicate in language.facts]
    loops = [move for move in moves if compatible(move.source, move.target)]
    choices: list[Choice] = [(move,) for move in _one_way(loops)]
    choices += [each for each in _choices(loops) if len(each) == 2]
    return [closure_helper(choice) for choice in choices[:MAX_CLOSURES]]


def disjunctions(problem: Problem, effort: int) -> list[Predicate]:
    """Of two or three moves between the same types, and of two or three tests of one type.

    Tests that exclude each other, as colours do, come first. Others need a greater effort.
    """
    moves = moves_of(problem.language)
    choices = itertools.islice(_choices(moves), MAX_CHOICES * effort)
    walker = Walker(problem)
    exclusive, overlapping = list[Predicate](), list[Predicate]()
    for kind, values in _values(problem, walker, moves).items():
        tests = {test: walker.passing(test, values) for test in tests_of(problem.language, kind)}
        usual = [test for test, passing in tests.items() if 1 < len(passing) < len(values)]
        for count in range(2, MAX_MOVES + 1):
            for union in itertools.combinations(usual, count):
                pairs = itertools.combinations(union, 2)
                if all(tests[one].isdisjoint(tests[other]) for one, other in pairs):
                    if len(exclusive) < MAX_UNIONS * effort:
                        exclusive.append(_union_helper(union, kind))
                elif count == 2 and len(overlapping) < MAX_UNIONS * effort:
                    overlapping.append(_union_helper(union, kind))
    unions = exclusive + overlapping if effort > 1 or not exclusive else exclusive
    return [*map(choice_helper, choices), *unions[: MAX_UNIONS * effort]]


def _union_helper(tests: tuple[Literal, ...], kind: str) -> Predicate:
    return call_of([(test,) for test in tests], [0], [], {0: kind}).predicate


def _one_way(moves: list[Move]) -> list[Move]:
    """The first direction of each predicate."""
    firsts: dict[Predicate, Move] = {}
    for move in moves:
        firsts.setdefault(move.predicate, move)
    return list(firsts.values())


def _choices(moves: list[Move]) -> Iterator[Choice]:
    """Different predicates between the same types, and one predicate in both its directions."""
    for count in range(2, MAX_MOVES + 1):
        for choice in itertools.combinations(_one_way(moves), count):
            if len({(move.source, move.target) for move in choice}) == 1:
                yield choice
        for one, other in itertools.combinations(moves, 2) if count == 2 else ():
            if one.predicate == other.predicate and one.source == other.source == other.target:
                yield one, other


def _values(problem: Problem, walker: Walker, moves: list[Move]) -> dict[str, dict[int, None]]:
    """Some values of each type of which a clause can have several, and so use a test twice."""
    head = problem.language.head
    examples = np.linspace(0, problem.size - 1, min(problem.size, EXAMPLES)).astype(np.intp)
    values: dict[str, dict[int, None]] = defaultdict(dict)
    for kind, mark, column in zip(head.types, head.marks, problem.fast.args):
        if mark != CONSTANT:
            values[kind].update(dict.fromkeys(column[examples].tolist()))
    several = {kind for kind in values if head.types.count(kind) > 1}
    for _, move in itertools.product(range(HOPS), moves):
        sources = [
            v for kind in list(values) if compatible(kind, move.source) for v in values[kind]
        ]
        successors = walker.successors(move, sources[:VALUES])
        reached = (each for source in sources[:VALUES] for each in successors[source])
        values[move.target].update(dict.fromkeys(itertools.islice(reached, VALUES)))
        if move.target not in head.types or compatible(move.source, move.target):
            several.add(move.target)
    return {kind: own for kind, own in values.items() if kind in several}
