"""Positives that no clause within the bias reaches, and the limit that stands in the way."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gelog.bias.survey import Finding
from gelog.coverage.arrays import Flags
from gelog.fitness.objective import Residual
from gelog.fitness.problem import Problem
from gelog.guidance.archive import Archive
from gelog.guidance.bodies import clause_of
from gelog.guidance.covering import covering
from gelog.guidance.guide import Guide
from gelog.guidance.refinements import Refinements
from gelog.logic.language import Language, Limits
from gelog.logic.printing import clause_text
from gelog.logic.programs import Clause
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.examples import Examples

SAMPLE = 2000
WORK = 200_000
REMEDIES = {
    "max_body": "language.max_body",
    "max_vars": "language.max_vars",
    "max_depth": "Aleph's setting i",
}


def unreachable(
    session: Session, language: Language, examples: Examples, settings: Settings
) -> list[Finding]:
    """Looks briefly for clauses that cover no negative, within the limits and then past them."""
    may_recurse = language.recursive and language.limits.max_body > 1  # then one clause says little
    if may_recurse or not 0 < examples.positives < len(examples):
        return []
    examples = examples[examples.sample(SAMPLE, settings.seed)]
    problem = Problem(session.oracle, examples, language, settings)
    left = np.arange(problem.size) < problem.positives
    for _, covered in _pure_clauses(problem, left):
        left &= ~covered
    if not left.any():
        return []
    widest: dict[str, Any] = {
        k: max(getattr(language.limits, k) + 2, getattr(Limits, k)) for k in REMEDIES
    }
    wider = replace(language, limits=replace(language.limits, **widest))
    options = _pure_clauses(Problem(session.oracle, examples, wider, settings), left)
    options = [(c, covered) for c, covered in options if not language.allows(c)]
    clause, gained = max(
        ((c, int((covered & left).sum())) for c, covered in options),
        key=lambda pair: pair[1] - len(pair[0].body) / 2,
        default=(None, 0),
    )
    text = (
        f"No clause was found within the bias for {left.sum():,} of {problem.positives:,} positives, "
        f"such as {problem.examples[left][:1].goals()[0]}, that covers no negative."
    )
    if clause is None or gained < min(2, left.sum()) or gained < left.sum() / 5:
        remedy = "A short search past the limits found none either. Unless those labels are noise, "
        remedy += "raise stop.patience or add predicates."
        return [Finding(f"{text} {remedy}", serious=False)]
    raises = " and ".join(_raises(clause, language, widest))
    return [
        Finding(
            f"{text} Raise {raises}, since this covers {gained:,} of them: {clause_text(clause)}."
        )
    ]


def _pure_clauses(problem: Problem, wanted: Flags) -> list[tuple[Clause, Flags]]:
    """Clauses that between them cover as many of the wanted positives as a short search can."""
    guide, found = Guide(problem, Archive()), list[tuple[Clause, Flags]]()
    allowed, least = problem.language.limits.max_negatives or 0, min(2, problem.positives)

    def left_by(found: list[tuple[Clause, Flags]]) -> Residual:
        return problem.wanting(wanted & ~np.any([covered for _, covered in found], axis=0))

    def search(refinements: Refinements, residual: Residual) -> None:
        if problem.work < 2 * WORK:
            guide.refine(refinements, residual)
            guide.conjoin(residual)

    def add_pure(found: list[tuple[Clause, Flags]]) -> list[tuple[Clause, Flags]]:
        left, more = left_by(found).wanted, []
        entries = sorted(guide.archive.entries.items(), key=lambda e: e[1].size - e[1].positives)
        for key, entry in entries:
            if entry.negatives <= allowed and entry.positives >= least:
                covered = guide.layout.unpack(np.frombuffer(key, np.uint64))
                if (covered & left).any() and (clause := clause_of(entry.body, problem.language)):
                    more.append((clause, covered))
                    left &= ~covered
        return found + more

    while left_by(found).wanted.any() and problem.work < WORK and (prefix := guide.next_prefix()):
        found = covering(found, left_by, partial(search, prefix), add_pure, problem.positives)
    return found


def _raises(clause: Clause, language: Language, widest: dict[str, Any]) -> list[str]:
    """Each limit that the clause breaks, with the least value that lets it in."""

    def allowed(name: str, value: int) -> bool:
        values: dict[str, Any] = widest | {name: value}
        limits = replace(language.limits, **values)
        return replace(language, limits=limits).allows(clause)

    needed = {
        k: next(v for v in range(getattr(language.limits, k), widest[k] + 1) if allowed(k, v))
        for k in REMEDIES
    }
    return [f"{REMEDIES[k]} to {v}" for k, v in needed.items() if v > getattr(language.limits, k)]
