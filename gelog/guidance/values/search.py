"""One step of the edits of values: it begins an edit or goes on with one, and may yield a child."""

import copy
import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from gelog.fitness.functions import FITS
from gelog.fitness.problem import Problem
from gelog.guidance.values.clauses import cases_of, clauses_of
from gelog.guidance.values.comparing import Trial
from gelog.guidance.values.expressions import with_cases
from gelog.guidance.values.pool import MAIN, Lineage, Member, Pool, Visit
from gelog.guidance.values.visiting import Edit
from gelog.guidance.values.workspace import Workspace
from gelog.guidance.values.writing import program_of
from gelog.logic.programs import Program

STEP_WORK = 40_000  # after which an edit pauses
MEMORY = 50_000_000  # bytes, a rough figure for the cache
SMALL_VOCABULARY = 20  # primitives
LIBRARY_SHARE = 0.3  # of the work, against 1 for MAIN
FUNCTION_WORK, RELATION_SHARE = 2_000_000, 0.15  # after which, and how often, it tries a relation
WRITTEN = 3  # drafts of one edit that may become its child
LEAST_SHARE = 0.3  # of the examples, for a draft to be worth writing


class _Paused(NamedTuple):
    visit: Visit  # as it stood at the pause
    edit: Edit
    steps: Iterator[bool]


def step(problem: Problem, pool: Pool, parent: Program, random: Random) -> Program | None:
    """The parent joins the pool if it gets anything right, and so may be the one that is edited."""
    as_relation = _may_be_members(problem, pool) and random.random() < RELATION_SHARE
    if as_relation:
        pool.relation = pool = pool.relation or Pool()
    # A workspace may hold far more than MEMORY, so only the latest problem's is kept.
    cache, key = problem.oracle.cache, (Workspace, as_relation)
    kept = cache.get(key)
    if not kept or kept[0].problem is not problem:
        kept = Workspace(problem, as_relation), None
    space, paused = kept
    cache.put(key, (space, None), MEMORY)  # an edit that the clock stops cannot go on
    calls = space.calls
    calls.work = 0 if pool.lineages else space.setting_up
    if not pool.lineages:
        pool.lineages = [Lineage([Member((space.target,))]) for _ in range(MAIN + 1)]
    if pool.visit is None:
        calls.forget_if_full()
        _adopt(space, pool, parent)
        pool.visit = pool.next_visit(random, _plain_share(space), _library_share(space))
    visit, spent = pool.visit, calls.work
    _, edit, steps = paused if paused and paused.visit == visit else _replayed(space, pool, visit)
    calls.work = 0
    finished = next(steps, True)
    visit.steps, visit.work = visit.steps + 1, visit.work + int(calls.work)
    child = None
    if finished:
        pool.finish(edit.members, edit.plans)
        pool.recursions = edit.recursions
        child = _child(space, pool, edit)
    else:
        cache.put(key, (space, _Paused(copy.copy(visit), edit, steps)), MEMORY)
    problem.charge(spent + calls.work)
    return child


def _may_be_members(problem: Problem, pool: Pool) -> bool:
    """Pairs of two types that no function has come near may be a few members of a relation."""
    language = problem.language
    if not (language.function_expected and language.recursive and pool.lineages):
        return False
    fits = any(e.share >= FITS and e.bits > 1.5 * e.price for e in pool.lineages[MAIN].members)
    stuck = not fits and sum(each.work for each in pool.lineages) > FUNCTION_WORK
    return stuck and len(set(language.head.types)) > 1 and not language.must_be_function


def _plain_share(space: Workspace) -> float:
    """More is within reach without recursion if the vocabulary is large, and less with it if the
    inputs have no parts like themselves."""
    structured = any(map(space.inverses.descends, space.target.input_kinds))
    size = max(len(space.vocabulary.primitives) / SMALL_VOCABULARY, 1)
    return math.pow(size, 1.5) / (2 if structured else 1)


def _library_share(space: Workspace) -> float:
    """A large vocabulary is likely to have the small recursions among its own predicates."""
    invents = space.language.limits.invention and space.language.may_recurse
    return invents * LIBRARY_SHARE / max(len(space.vocabulary.primitives) / SMALL_VOCABULARY, 1)


def _replayed(space: Workspace, pool: Pool, visit: Visit) -> _Paused:
    """The edit after the steps that it has had, which have been paid for."""
    edit = Edit(space, pool, visit)

    def pauses() -> Iterator[bool]:
        earlier = 0.0  # an edit reads its own total, and the caller each step's work
        for _ in edit.steps():
            space.problem.charge(0)  # this looks at the clock
            if space.calls.work - earlier > STEP_WORK:
                total, space.calls.work = space.calls.work, space.calls.work - earlier
                yield False
                earlier = space.calls.work = total
        space.calls.work -= earlier

    steps, space.calls.work = pauses(), 0
    for _ in range(visit.steps):
        next(steps)
    return _Paused(visit, edit, steps)


def _adopt(space: Workspace, pool: Pool, parent: Program) -> None:
    if not pool.meets(parent):
        return
    if cases := cases_of(parent, space.language, space.target, space.output):
        draft = with_cases((space.target,), 0, *cases)
        for member in Trial(space, space.examples(), []).members([draft], 0):
            pool.lineages[MAIN].admit(member)


def _child(space: Workspace, pool: Pool, edit: Edit) -> Program | None:
    """The fittest of the new drafts that no earlier child beats in both errors and price."""
    children: dict[Program, float] = {}
    for member in sorted(edit.members, key=lambda each: (each.errors, each.price))[:WRITTEN]:
        price = space.vocabulary.priors.price(Program(tuple(clauses_of(member.draft))))
        if member.share < LEAST_SHARE or pool.has_better_child(member.errors, price):
            continue
        if program := program_of(space, member.draft):
            children[program], counts, _ = space.problem.judge(program)
            pool.meets(program)
            # As it is written it may err where the draft does not, and then it bars no rival.
            judged = -(-counts.errors * len(edit.examples) // sum(counts))
            pool.note_child(member.draft, max(member.errors, judged), price)
    return max(children, key=children.__getitem__, default=None)
