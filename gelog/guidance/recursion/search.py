"""Tries skeletons by growing size on a few small examples, and confirms on all."""

import itertools
from dataclasses import replace
from random import Random

import numpy as np

from gelog.coverage.arrays import to_flags
from gelog.coverage.bindings import TooLarge
from gelog.fitness import costs
from gelog.fitness.problem import Problem
from gelog.fitness.strays import Goal
from gelog.guidance.recursion.completion import Completion
from gelog.guidance.recursion.record import Record
from gelog.guidance.recursion.skeletons import Skeleton, Vocabulary, search_order
from gelog.guidance.recursion.unfolding import Unfolder
from gelog.guidance.recursion.values import example_length
from gelog.guidance.simplify import simplified
from gelog.logic.modes import INPUT
from gelog.logic.programs import Clause, Program

WORK, GROWTH = 100_000, 0.2  # for one turn of the operator: so much, and a share of all so far
PASSES = 3  # over the skeletons; all but the first draw their examples at random
EXAMPLES = (5, 24)  # of each label
CHARACTERS = 700  # in those of each label, past the fewest
CONFIRMED = 4
RETRIES = 2


def try_skeletons(record: Record, random: Random) -> None:
    """Press on until a program convinces, and after that try one skeleton at a time."""
    problem, archive = record.problem, record.archive
    if record.convincing and not archive.skeletons_tried:  # another way has found it
        return
    skeletons = _skeletons(problem)
    if not archive.skeletons_tried:
        problem.charge(sum({vocabulary: vocabulary.work for vocabulary, _ in skeletons}.values()))
        problem.charge(costs.LISTING_SKELETON * len(skeletons))

    def could_win(skeleton: Skeleton) -> bool:
        """If it were exact, with the smallest base case."""
        size = sum(rule.size for rule in skeleton) + 2
        return size * problem.length.literal_bits < min(record.to_beat, archive.shortest)

    until = problem.work + WORK + GROWTH * problem.work
    unfolders, examples = dict[Vocabulary, Unfolder](), list[int]()
    while archive.skeletons_tried < PASSES * len(skeletons) and problem.work < until:
        done, place = divmod(archive.skeletons_tried, len(skeletons))
        archive.skeletons_tried += 1
        vocabulary, skeleton = skeletons[place]
        if could_win(skeleton):
            if not examples or not place:
                unfolders, examples = {}, _sample(problem, random if done else None)
            if vocabulary not in unfolders:
                unfolders[vocabulary] = Unfolder(vocabulary, examples)
            _try(record, skeleton, unfolders[vocabulary], examples)
            if record.convincing:
                break


def _try(record: Record, skeleton: Skeleton, unfolder: Unfolder, examples: list[int]) -> None:
    """A program that is exact on the sample but not on all is tried again with its mistakes."""
    problem, vocabulary = unfolder.problem, unfolder.vocabulary
    for _ in range(1 + RETRIES):
        positives = sum(example < problem.positives for example in examples)
        program = _complete(skeleton, unfolder, positives)
        if program is None:
            return
        surcharge = problem.length.literal_bits * problem.score(program).surcharge
        if problem.bits(program) - surcharge < record.archive.shortest:
            simple = _simplified(problem, program)
            record.offer(_without_strays(simple, skeleton, vocabulary, examples))
        proved = to_flags(problem.fast.coverage(program).proved, problem.size)
        wrong = np.flatnonzero(proved != (np.arange(problem.size) < problem.positives)).tolist()
        if not wrong or set(wrong) & set(examples):
            return
        examples = sorted(
            examples + sorted(wrong, key=lambda each: example_length(problem, each))[:4]
        )
        unfolder = Unfolder(vocabulary, examples)


def _complete(skeleton: Skeleton, unfolder: Unfolder, positives: int) -> Program | None:
    try:
        completion = Completion(unfolder.vocabulary, skeleton, unfolder.unfold(skeleton), positives)
        programs = list(itertools.islice(completion.programs(), CONFIRMED))
    except TooLarge:
        return None
    return min(programs, key=unfolder.problem.bits, default=None)


def _without_strays(
    program: Program, skeleton: Skeleton, vocabulary: Vocabulary, examples: list[int]
) -> Program:
    """The program, or a better one that the skeleton yields once its stray answers are negatives."""
    problem, options, negatives = vocabulary.problem, [program], list[Goal]()
    positives = sum(example < problem.positives for example in examples)
    while len(options) <= RETRIES and (strays := problem.strays.of(options[-1])):
        negatives += strays
        stricter = _complete(skeleton, Unfolder(vocabulary, examples, negatives), positives)
        if stricter is None:
            break
        options.append(_simplified(problem, stricter))
    return min(options, key=problem.bits)


def _simplified(problem: Problem, program: Program) -> Program:
    for index, clause in enumerate(program.clauses):

        def as_good(simpler: Clause, index: int = index, program: Program = program) -> bool:
            return problem.score(program.splice(index, simpler))[1:] == problem.score(program)[1:]

        program = program.splice(index, simplified(clause, problem.language, as_good))
    for index in reversed(range(len(program.clauses))):
        if problem.bits(program.splice(index)) < problem.bits(program):
            program = program.splice(index)
    return program


def _skeletons(problem: Problem) -> list[tuple[Vocabulary, Skeleton]]:
    """For the head's mode, and for each mode of the recursive call that has more outputs."""
    key, language = (problem.fast, "skeletons"), problem.language
    found: list[tuple[Vocabulary, Skeleton]] | None = problem.oracle.cache.get(key)
    if found is None:
        inputs = set(language.head.positions(INPUT))
        freer = [m for m in language.modes[language.target] if set(m.positions(INPUT)) < inputs]
        views = [language, *(replace(language, head=m) for m in freer if INPUT in m.marks)]
        vocabularies = [Vocabulary(problem, view) for view in views]
        found = [(each, skeleton) for each in vocabularies for skeleton in each.skeletons]
        found.sort(key=lambda pair: search_order(pair[1]))
        problem.oracle.cache.put(key, found, 500_000)
    return found


def _sample(problem: Problem, random: Random | None) -> list[int]:
    """Short examples of both labels, since a graph grows with their length."""
    chosen = []
    for members in (range(problem.positives), range(problem.positives, problem.size)):
        own = list(members)[:: len(members) // 2000 + 1]
        own.sort(
            key=lambda each: example_length(problem, each) * (random.random() if random else 1)
        )
        totals = itertools.accumulate(example_length(problem, each) for each in own[: EXAMPLES[1]])
        chosen += own[: max(sum(total <= CHARACTERS for total in totals), EXAMPLES[0])]
    return sorted(chosen)
