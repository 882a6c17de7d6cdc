"""Operators that look at the examples. Each adds clauses to the archive, and covers from it."""

from collections.abc import Callable

import numpy as np

from gelog.fitness.objective import Residual
from gelog.guidance.bodies import body_of, roots
from gelog.guidance.deepening import Deepener
from gelog.guidance.refinements import Refinements
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Program
from gelog.operators.registry import Context, operator

# No trial of other values is on record for these.
PROMISING = 8  # clauses that `specialise` draws from
SLOPPY = 10  # negatives that a clause covers before `split` takes it up
MAX_STEPS = 3  # generators in the prefix that `seed` draws
MAX_DROPPED = 2  # literals that `generalise` drops, and clauses that a search does without
SIMPLICITY = 4.0  # a prefix with one literal less is this many times likelier to be drawn


@operator("mutation", "guided", prior=1.6, essential=True)
def explore(context: Context, parent: Program) -> Program:
    """Searches the simplest set of variables that has not been tried."""
    guide = context.guide
    refinements = guide.next_prefix()
    if (
        refinements is None
        and not guide.problem.objective.signed  # a weighted model always leaves something
        and all(guide.uncovered(p).any() for p in (parent, guide.cover(parent.clauses)))
    ):
        refinements = guide.prefixes.deep()
    if refinements is None:
        return seed(context, parent)
    guide.archive_singles(refinements)
    return _covering(context, parent, lambda residual: guide.refine(refinements, residual))


@operator("mutation", "guided")
def seed(context: Context, parent: Program) -> Program:
    """Walks outward from an uncovered positive, and searches among what is true of it."""
    guide, random = context.guide, context.random

    def search(residual: Residual) -> None:
        example = _draw(context, residual)
        own = guide.problem.examples.args[example]
        root = next(
            (r for r in roots(context.language) if all(own[e.args[0]] == e.args[1] for e in r)),
            None,
        )
        refinements = None if root is None else guide.refinements(root)
        for _ in range(random.randrange(MAX_STEPS + 1)):
            refinements = refinements and (_step(context, refinements, example) or refinements)
        if refinements:
            guide.refine(refinements, residual, example)

    return _covering(context, parent, search)


@operator("mutation", "guided", plain_only=True)
def specialise(context: Context, parent: Program) -> Program:
    """Extends a clause that gains much, but lets negatives through."""
    guide = context.guide

    def search(residual: Residual) -> None:
        clauses = guide.promising(residual, PROMISING)
        refinements = (
            guide.refinements(body_of(context.random.choice(clauses))) if clauses else None
        )
        if refinements:
            guide.refine(refinements, residual)
            wider = _step(context, refinements, None)
            if wider:
                guide.refine(wider, residual)

    return _covering(context, parent, search)


@operator("mutation", "guided", plain_only=True)
def generalise(context: Context, parent: Program) -> Program:
    """Drops one or two literals from a clause, and searches for a better way to complete it."""
    guide, random = context.guide, context.random
    program = _starting_point(context, parent)
    if not program.clauses:
        return parent
    clause = program.clauses[index := random.randrange(len(program.clauses))]
    for _ in range(random.randint(1, MAX_DROPPED)):
        shorter = [_shortened(context, clause, place) for place in range(len(clause.body))]
        for each in shorter:
            guide.problem.charge(guide.problem.clause_work(each))
            guide.remember(each)
        clause = random.choice(shorter or [clause])
    refinements = guide.refinements(body_of(clause))
    if refinements:
        guide.refine(refinements, guide.residual(program.splice(index)))
    return guide.cover(program.clauses)


@operator("mutation", "guided", plain_only=True)
def split(context: Context, parent: Program) -> Program:
    """Replaces a clause that lets many negatives through by several purer ones, as no swap could."""
    guide, problem, random = context.guide, context.guide.problem, context.random
    program = guide.cover(parent.clauses)
    wrong = [problem.counts(problem.fast.clause(each)).fp for each in program.clauses]
    if max(wrong, default=0) < SLOPPY:
        return parent
    (index,) = random.choices(range(len(wrong)), wrong)
    own, left = body_of(program.clauses[index]), guide.uncovered(program)
    program = program.splice(index)
    # At this price for a negative, the clause itself no longer pays.
    price = max(np.count_nonzero(guide.uncovered(program) & ~left) / wrong[index], 1)
    general = roots(context.language)
    prefixes = [own, *general] if len(general) == 1 else [own]
    candidates = [guide.refinements(each) for each in prefixes]

    def search(residual: Residual) -> None:
        for refinements in filter(None, candidates):
            guide.refine(refinements, residual)

    return guide.cover(guide.covering(program, search, price=price).clauses)


@operator("mutation", "guided")
def conjoin(context: Context, parent: Program) -> Program:
    """Joins archived clauses that say little alone."""

    def search(residual: Residual) -> None:
        seeded = context.random.random() < 0.5
        context.guide.conjoin(residual, _draw(context, residual) if seeded else None)

    return _covering(context, parent, search)


def _flat(language: Language) -> bool:
    return not language.recursive


@operator("mutation", "guided", _flat, plain_only=True, last_resort=True, prior=8)
def deepen(context: Context, parent: Program) -> Program:
    """Covers the positives with pure clauses, from many sets of variables that have not been tried."""
    return Deepener(context.guide).child(context.rival(parent))


@operator("recombination", "guided")
def cover(context: Context, *parents: Program) -> Program:
    """Builds the cheapest program from the parents' clauses and the archive's."""
    clauses = [clause for parent in parents for clause in parent.clauses]
    return context.guide.cover(clauses, afresh=True)


def _covering(context: Context, parent: Program, search: Callable[[Residual], None]) -> Program:
    """Seek what the parent lacks. Half the time, or if that is nothing, seek rivals to clauses."""
    guide, random = context.guide, context.random
    program = _starting_point(context, parent)
    residual = guide.residual(program)
    if program.clauses and (not residual.wanted.any() or random.random() < 0.5):
        count = min(random.randint(1, MAX_DROPPED), len(program.clauses))
        doubted = random.sample(program.clauses, count)
        residual = guide.residual(Program(tuple(c for c in program.clauses if c not in doubted)))
    return guide.covering(program, search, first=residual)


def _starting_point(context: Context, parent: Program) -> Program:
    """The parent as it is, so that different parents lead to different searches."""
    usable = context.language.allows_program(parent) and not parent.recursive
    if usable and not context.guide.problem.objective.signed:
        return parent
    return context.guide.cover(parent.clauses)


def _draw(context: Context, residual: Residual) -> int:
    members = np.flatnonzero(residual.wanted)
    return int(members[context.random.randrange(len(members))])


def _step(context: Context, refinements: Refinements, example: int | None) -> Refinements | None:
    """The refinements after one more generator. Simple ones are likelier."""
    extensions = context.guide.prefixes.extensions(refinements, example)
    if not extensions:
        return None
    weights = [SIMPLICITY**-complexity for complexity, _ in extensions]
    return context.guide.refinements(context.random.choices(extensions, weights)[0][1])


def _shortened(context: Context, clause: Clause, place: int) -> Clause:
    shorter = clause.without(place)
    return context.language.arrange(shorter) or context.language.callable_part(shorter)
