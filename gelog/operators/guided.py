"""Operators that look at the examples. Each adds clauses to the archive, and covers from it."""

from collections.abc import Callable

import numpy as np

from gelog.coverage.arrays import Flags
from gelog.guidance.drafts import draft_of, roots
from gelog.guidance.grid import Grid
from gelog.guidance.recursion.search import recursive_program
from gelog.logic.programs import Clause, Program
from gelog.operators.registry import Context, operator

ROUNDS = 8
PROMISING = 8
SLOPPY = 10  # negatives


@operator("mutation", "guided", systematic=True)
def explore(context: Context, parent: Program) -> Program:
    """Searches the simplest set of variables that has not been tried."""
    guide = context.guide
    grid = guide.next_base()
    if grid is None and all(
        guide.uncovered(p).any() for p in (parent, guide.cover(parent.clauses))
    ):
        grid = guide.deep_grid()
    if grid is None:
        return seed(context, parent)
    guide.archive_singles(grid)
    return _covering(context, parent, lambda focus: guide.refine(grid, focus))


@operator("mutation", "guided")
def seed(context: Context, parent: Program) -> Program:
    """Walks outward from an uncovered positive, and searches among what is true of it."""
    guide, random = context.guide, context.random

    def search(focus: Flags) -> None:
        example = _draw(context, focus)
        own = guide.problem.examples.args[example]
        root = next(
            (r for r in roots(context.language) if all(own[e.args[0]] == e.args[1] for e in r)),
            None,
        )
        grid = None if root is None else guide.grid(root)
        for _ in range(random.randrange(4)):
            grid = grid and (_step(context, grid, example) or grid)
        if grid:
            guide.refine(grid, focus, example)

    return _covering(context, parent, search)


@operator("mutation", "guided")
def specialise(context: Context, parent: Program) -> Program:
    """Extends a clause that gains much, but lets negatives through."""
    guide = context.guide

    def search(focus: Flags) -> None:
        clauses = guide.promising(focus, PROMISING)
        grid = guide.grid(draft_of(context.random.choice(clauses))) if clauses else None
        if grid:
            guide.refine(grid, focus)
            wider = _step(context, grid, None)
            if wider:
                guide.refine(wider, focus)

    return _covering(context, parent, search)


@operator("mutation", "guided")
def generalise(context: Context, parent: Program) -> Program:
    """Drops one or two literals from a clause, and searches for a better way to complete it."""
    guide, random = context.guide, context.random
    program = guide.cover(parent.clauses)
    if not program.clauses:
        return parent
    clause = program.clauses[index := random.randrange(len(program.clauses))]
    for _ in range(random.randint(1, 2)):
        shorter = [_shortened(context, clause, place) for place in range(len(clause.body))]
        for each in shorter:
            guide.problem.charge(guide.problem.clause_work(each))
            guide.remember(each)
        clause = random.choice(shorter or [clause])
    grid = guide.grid(draft_of(clause))
    if grid:
        guide.refine(grid, guide.uncovered(program.splice(index)))
    return guide.cover(program.clauses)


@operator("mutation", "guided")
def split(context: Context, parent: Program) -> Program:
    """Replaces a clause that lets many negatives through by several purer ones, as no swap could."""
    guide, problem, random = context.guide, context.guide.problem, context.random
    program = guide.cover(parent.clauses)
    wrong = [problem.counts(problem.fast.clause(each)).fp for each in program.clauses]
    if max(wrong, default=0) < SLOPPY:
        return parent
    (index,) = random.choices(range(len(wrong)), wrong)
    own, left = draft_of(program.clauses[index]), guide.uncovered(program)
    program = program.splice(index)
    # At this price for a negative, the clause itself no longer pays.
    price = max(np.count_nonzero(guide.uncovered(program) & ~left) / wrong[index], 1)
    general = roots(context.language)
    grids = [guide.grid(each) for each in (own, *general[: len(general) == 1])]
    for _ in range(ROUNDS):
        focus = guide.uncovered(program)
        for grid in filter(None, grids):
            guide.refine(grid, focus)
        previous, program = program, guide.cover(program.clauses, price=price)
        if program == previous:
            break
    return guide.cover(program.clauses)


@operator("mutation", "guided")
def conjoin(context: Context, parent: Program) -> Program:
    """Joins archived clauses that say little alone."""

    def search(focus: Flags) -> None:
        seeded = context.random.random() < 0.5
        context.guide.conjoin(focus, _draw(context, focus) if seeded else None)

    return _covering(context, parent, search)


@operator("mutation", "guided", lambda language: language.recursive, systematic=True)
def recurse(context: Context, parent: Program) -> Program:
    """Completes recursive skeletons with their best guards and base cases."""
    guide = context.guide
    return recursive_program(guide.problem, guide.archive, parent, context.random)


@operator("recombination", "guided")
def cover(context: Context, *parents: Program) -> Program:
    """Builds the cheapest program from the parents' clauses and the archive's."""
    clauses = [clause for parent in parents for clause in parent.clauses]
    return context.guide.cover(clauses, afresh=True)


def _covering(context: Context, parent: Program, search: Callable[[Flags], None]) -> Program:
    """Search for the positives that are left, again and again while the program gains some."""
    guide = context.guide
    program = guide.cover(parent.clauses)
    focus = guide.uncovered(program)
    if program.clauses and (not focus.any() or context.random.random() < 0.5):
        doubted = context.random.sample(
            program.clauses, min(context.random.randint(1, 2), len(program.clauses))
        )
        focus = guide.uncovered(Program(tuple(c for c in program.clauses if c not in doubted)))
    for _ in range(ROUNDS):
        if not focus.any():
            break
        search(focus)
        previous, program = program, guide.cover(program.clauses)
        if program == previous:
            break
        focus = guide.uncovered(program)
    return program


def _draw(context: Context, focus: Flags) -> int:
    members = np.flatnonzero(focus)
    return int(members[context.random.randrange(len(members))])


def _step(context: Context, grid: Grid, example: int | None) -> Grid | None:
    """The grid after one more generator. Cheap ones are likelier."""
    extensions = context.guide.extensions(grid, example)
    if not extensions:
        return None
    weights = [4.0**-cost for cost, _ in extensions]
    return context.guide.grid(context.random.choices(extensions, weights)[0][1])


def _shortened(context: Context, clause: Clause, place: int) -> Clause:
    shorter = clause.without(place)
    return context.language.arrange(shorter) or context.language.callable_part(shorter)
