"""Tries skeletons by growing size on a few small examples, and confirms on all."""

import itertools
from dataclasses import replace
from random import Random

import numpy as np

from gelog.coverage.arrays import to_flags
from gelog.coverage.bindings import TooLarge
from gelog.fitness.problem import Problem
from gelog.fitness.strays import Goal
from gelog.guidance.archive import Archive
from gelog.guidance.recursion.completion import Completion
from gelog.guidance.recursion.skeletons import Skeleton, Vocabulary, intricacy
from gelog.guidance.recursion.unfolding import Unfolder
from gelog.guidance.simplify import simplified
from gelog.logic.modes import INPUT
from gelog.logic.programs import Clause, Program

WORK = 600_000  # for one application of the operator
SETTLED = 0.75  # of the empty program's description length
NOISE = 10  # fewer errors are taken for a flaw in the program
PASSES = 3  # over the skeletons; all but the first draw their examples at random
EXAMPLES = (5, 24)  # of each label
CHARACTERS = 700  # in those of each label, past the fewest
CONFIRMED = 4
RETRIES = 2


def recursive_program(
    problem: Problem, archive: Archive, rival: Program, random: Random
) -> Program:
    """The best recursive program after some more skeletons have been tried, or else the rival."""
    skeletons = _skeletons(problem)
    to_beat = min(problem.bits(rival), problem.length.empty_bits)
    if not archive.skeletons_tried:
        problem.charge(sum({vocabulary: vocabulary.work for vocabulary, _ in skeletons}.values()))
        problem.charge(30 * len(skeletons))

    def could_win(skeleton: Skeleton) -> bool:
        """If it were exact, with the smallest base case."""
        size = sum(rule.size for rule in skeleton) + 2
        return size * problem.length.literal_bits < min(to_beat, archive.shortest)

    # The search presses on until a program convinces, and after that tries one skeleton at a time.
    settled = _convinced(problem, archive, to_beat)
    until = problem.work + WORK + problem.work // 2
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
            _try(archive, skeleton, unfolders[vocabulary], examples)
            if settled := _convinced(problem, archive, to_beat):
                break
    left = (skeleton for _, skeleton in skeletons[archive.skeletons_tried :])
    archive.skeletons_left = not settled and any(map(could_win, left))
    return archive.recursive or rival


def _convinced(problem: Problem, archive: Archive, to_beat: float) -> bool:
    """Whether the best recursive program leads, and is exact or leaves what looks like noise."""
    if archive.recursive is None or archive.shortest > to_beat:
        return False
    errors = problem.counts(problem.fast.coverage(archive.recursive)).errors
    return not errors or (
        errors >= NOISE and archive.shortest < SETTLED * problem.length.empty_bits
    )


def _try(archive: Archive, skeleton: Skeleton, unfolder: Unfolder, examples: list[int]) -> None:
    """A program that is exact on the sample but not on all is tried again with its mistakes."""
    problem, vocabulary = unfolder.problem, unfolder.vocabulary
    for _ in range(1 + RETRIES):
        positives = sum(example < problem.positives for example in examples)
        program = _complete(skeleton, unfolder, positives)
        if program is None:
            return
        surcharge = problem.length.literal_bits * problem.score(program).surcharge
        if problem.bits(program) - surcharge < archive.shortest:
            program = _without_strays(_simplified(problem, program), skeleton, vocabulary, examples)
            if (bits := problem.bits(program)) < archive.shortest:
                archive.shortest, archive.recursive = bits, program
        proved = to_flags(problem.fast.coverage(program).proved, problem.size)
        wrong = np.flatnonzero(proved != (np.arange(problem.size) < problem.positives)).tolist()
        if not wrong or set(wrong) & set(examples):
            return
        examples = sorted(examples + sorted(wrong, key=lambda each: _length(problem, each))[:4])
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
        found.sort(key=lambda pair: intricacy(pair[1]))
        problem.oracle.cache.put(key, found, 500_000)
    return found


def _sample(problem: Problem, random: Random | None) -> list[int]:
    """Short examples of both labels, since a graph grows with their length."""
    chosen = []
    for members in (range(problem.positives), range(problem.positives, problem.size)):
        own = list(members)[:: len(members) // 2000 + 1]
        own.sort(key=lambda each: _length(problem, each) * (random.random() if random else 1))
        totals = itertools.accumulate(_length(problem, each) for each in own[: EXAMPLES[1]])
        chosen += own[: max(sum(total <= CHARACTERS for total in totals), EXAMPLES[0])]
    return sorted(chosen)


def _length(problem: Problem, example: int) -> int:
    return sum(map(len, problem.examples.args[example]))
