"""Operators that invent helpers. Most tasks need none, so their priors are low."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from gelog.fitness.problem import Problem
from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.guidance.invention.defining import clause_room
from gelog.guidance.invention.inventor import Inventor
from gelog.guidance.invention.proposals import closures, disjunctions
from gelog.guidance.invention.steps import starts_of
from gelog.logic.language import Language, Limits
from gelog.logic.modes import Mode
from gelog.logic.programs import Clause, Predicate, Program
from gelog.operators import guided
from gelog.operators.registry import OPERATORS, Context, operator

# Chosen on the tasks of benchmarks/invention.py and benchmarks/nopi.py.
SHARE, SHARE_WHEN_POOR = 0.05, 0.3  # of the work, for each operator
POOR = 0.59  # of the highest fitness; a tenth of wrong labels leaves about 0.65
PAYING_GAIN = 3  # in fitness; a pass that gains as much does not count against its share
MAX_EFFORT = 4
SAMPLE_ROWS, SAMPLE = 4000, (100, 2048)  # two generators deep; the least and the most examples
WALKERS = 200  # examples that take a step
# The work within which a wider search must take the lead, or gain again, at an effort of 1.
PATIENCE, STRETCHING_PATIENCE, PATIENCE_WHEN_GOOD = 600_000, 250_000, 80_000
GOOD = 0.7  # of the highest fitness
SHORT = 14  # literals; a longer program may be a patchwork, however well it fits
MAX_PATIENCES = 3  # for one wider search, however often it gains
PROMISING = 6  # clauses that a wider search hands back besides its best program
MAX_FROZEN = 8
TURNS = ("explore", "specialise", "explore", "generalise", "cover", "seed", "conjoin")

Search = Callable[[Context, Program, int], list[Program]]


def _inventing(language: Language) -> bool:
    return language.limits.invention and clause_room(language) > 1


def _negating(language: Language) -> bool:
    return _inventing(language) and (language.limits.negation or language.limits.negated_invention)


def _confined(language: Language) -> bool:
    limits, usual = language.limits, Limits()
    tight = limits.max_body < usual.max_body or limits.max_vars < usual.max_vars
    return tight and _inventing(language)


def _stepping(language: Language) -> bool:
    """Without helpers or recursion, a step is worth repeating only from one argument to another."""
    types, free = language.head.types, language.limits.invention or language.recursive
    return any(free or types.count(types[each]) > 1 for each in starts_of(language))


def _in_passes(search: Search) -> Callable[[Context, Program], Program]:
    """An operator that searches with twice the effort each time, within its share of the work."""

    @functools.wraps(search)
    def apply(context: Context, parent: Program) -> Program:
        problem, archive, name = context.guide.problem, context.guide.archive, search.__name__
        passes, spent = archive.passes.get(name, (0, 0))
        before, inventor = problem.work, Inventor(context.guide, context.random)
        rival = context.rival(parent)
        if passes and spent >= _share(problem, rival) * problem.work:
            return parent
        programs = search(context, rival, min(2**passes, MAX_EFFORT))
        child = inventor.child(rival, programs)
        if child != rival and (child.helpers or child.recursive):
            archive.invented = child
        if child == rival or _gain(problem, child, rival) < PAYING_GAIN:
            spent += problem.work - before
        archive.passes[name] = passes + 1, spent
        return parent if child == rival else child

    return apply


@operator(
    "mutation", "guided", _stepping, plain_only=True, until_settled=True, prior=0.7, essential=True
)
@_in_passes
def repeat(context: Context, parent: Program, effort: int) -> list[Program]:
    """Repeats one step so many times, or any multiple of so many."""
    if not context.language.limits.invention and (
        effort > 1 or _good(context.guide.problem, parent)
    ):
        return []  # a plain chain is a long shot
    from gelog.guidance.invention.patterns import programs_of  # late, so that runs start sooner
    from gelog.guidance.invention.repeats import Repeats

    inventor = Inventor(context.guide, context.random)
    _, examples = inventor.sample(WALKERS, _kept(context, parent, effort))
    patterns = Repeats(context.guide.problem, examples, effort).patterns() if len(examples) else []
    programs = (each for pattern in patterns for each in programs_of(pattern, context.language))
    return list(filter(None, map(inventor.folder.shortest, programs)))


@operator(
    "mutation", "guided", _negating, plain_only=True, until_settled=True, prior=0.55, essential=True
)
@_in_passes
def quantify(context: Context, parent: Program, effort: int) -> list[Program]:
    """Says "none" and "all" with negated helpers, one within another."""
    from gelog.guidance.invention.quantifiers import Quantifiers

    inventor, language = Inventor(context.guide, context.random), context.language
    count = min(max(SAMPLE_ROWS / language.branching**2, SAMPLE[0]), SAMPLE[1])
    root, examples = inventor.sample(int(count), _kept(context, parent, effort))
    if not len(examples):
        return []
    room = inventor.room(parent, effort)
    with inventor.widened(closures(language), loose=True) as wide:
        modes = wide.language.background if effort > 1 else _as_declared(wide.language)
        formulas = Quantifiers(wide, modes, examples, room, effort).bodies()
    return inventor.written(formulas, root, room, effort)


@operator(
    "mutation", "guided", _inventing, plain_only=True, until_settled=True, prior=0.4, essential=True
)
@_in_passes
def propose(context: Context, parent: Program, effort: int) -> list[Program]:
    """Searches again, with disjunctions, closures and frozen blocks as further predicates."""
    helpers = _proposals(context.guide, effort)
    return (
        _wider_search(context, parent, helpers, PATIENCE * effort, loose=False) if helpers else []
    )


@operator(
    "mutation", "guided", _confined, plain_only=True, until_settled=True, prior=0.3, essential=True
)
@_in_passes
def stretch(context: Context, parent: Program, effort: int) -> list[Program]:
    """Searches again a little past the bias's limits, and folds what it finds to fit them."""
    helpers = _proposals(context.guide, 1) if effort > 1 else []
    return _wider_search(context, parent, helpers, STRETCHING_PATIENCE * effort, loose=True)


@operator(
    "mutation", "guided", _inventing, plain_only=True, until_settled=True, prior=0.5, essential=True
)
def fold(context: Context, parent: Program) -> Program:
    """Makes helpers of the blocks of literals that recur, where that shortens the program."""
    return Inventor(context.guide, context.random).folder.shortest(context.rival(parent)) or parent


@operator("recombination", "guided", _inventing, plain_only=True, until_settled=True, prior=0.3)
def freeze(context: Context, *parents: Program) -> Program:
    """Keeps the blocks that have spread to all parents, and to several places, for `propose`."""
    archive, folder = context.guide.archive, Inventor(context.guide, context.random).folder
    valid = [each for each in parents if context.language.allows_program(each)]
    clauses: dict[Clause, None] = {clause: None for each in valid for clause in each.clauses}
    carried = [folder.blocks(each) for each in valid]
    for block, (helper, count) in folder.blocks(Program(tuple(clauses))).items():
        if count > 1 and all(block in own for own in carried) and helper not in archive.frozen:
            archive.frozen = [*archive.frozen, helper][-MAX_FROZEN:]
    return guided.cover(context, *parents)


def _as_declared(language: Language) -> list[Mode]:
    """Facts may be called in any direction, but the bias's own are the likeliest."""
    marks = language.directions
    return [structs.replace(m, marks=marks.get(m.predicate, m.marks)) for m in language.background]


def _good(problem: Problem, program: Program) -> bool:
    return problem.score(program).fitness >= GOOD * problem.objective.highest


def _gain(problem: Problem, child: Program, rival: Program) -> float:
    return problem.score(child).fitness - problem.score(rival).fitness


def _share(problem: Problem, rival: Program) -> float:
    """Of all work so far. An operator that has had so much does not search again."""
    score = problem.score(rival, inherited=rival.clauses)
    if not score.counts.errors:
        return 0
    return SHARE_WHEN_POOR if score.fitness < POOR * problem.objective.highest else SHARE


def _kept(context: Context, parent: Program, effort: int) -> Program:
    """The clauses whose positives a search may pass over: at first none, and then some."""
    if effort == 1 or parent.recursive or not context.language.allows_program(parent):
        return Program()
    return Program(tuple(each for each in parent.clauses if context.random.random() < 0.5))


def _proposals(guide: Guide, effort: int) -> list[Predicate]:
    every = [*guide.archive.frozen, *disjunctions(guide.problem, effort), *closures(guide.language)]
    return list(dict.fromkeys(every))


def _wider_search(
    context: Context, parent: Program, helpers: list[Predicate], patience: int, *, loose: bool
) -> list[Program]:
    problem, inventor = context.guide.problem, Inventor(context.guide, context.random)
    rival = problem.score(parent)
    if parent.literals <= SHORT and (not rival.counts.errors or _good(problem, parent)):
        patience = PATIENCE_WHEN_GOOD
    with inventor.widened(helpers, loose=loose) as wide:
        inner = replace(context, language=wide.language, guide=Guide(wide, Archive()))
        for clause in parent.clauses:
            inner.guide.remember(clause)
        best = _searched(inner, rival.fitness, patience)
        clauses = inner.guide.promising(wide.residual(Program()), PROMISING)
    programs = [best, *(Program((clause,)) for clause in (*best.clauses, *clauses))]
    return list(filter(None, map(inventor.folder.shortest, programs)))


def _searched(context: Context, to_beat: float, patience: int) -> Program:
    """The best program that the guided operators reach in turn, while they set records."""
    problem, best = context.guide.problem, Program()
    start = gained = problem.work
    for name in itertools.cycle(TURNS):
        child = OPERATORS[name].apply(context, best)
        fitness = problem.score(child).fitness
        if fitness > problem.score(best).fitness:
            best, gained = child, problem.work if fitness > to_beat else gained
        solved = len(best.clauses) == 1 and not problem.score(best).counts.errors
        if solved or problem.work >= min(gained + patience, start + MAX_PATIENCES * patience):
            break
    return best
