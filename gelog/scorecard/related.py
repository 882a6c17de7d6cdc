"""The rules that the beam finds: conjunctions on an example, and on the objects related to it."""

import heapq
import math

import numpy as np

from gelog.fitness.gradients import Gradients
from gelog.fitness.problem import Problem
from gelog.guidance import beam
from gelog.guidance.bodies import Body, plain_head, relabelled, roots, within_limits
from gelog.guidance.refinements import Refinements, max_rows, refinements_of
from gelog.logic.canonical import canonical
from gelog.logic.programs import Clause
from gelog.scorecard.columns import STEP_CHOICES, TIE
from gelog.scorecard.losses import Derivatives
from gelog.scorecard.terms import Term

# Judgements that bound the time: the tables of bindings that are made, and the work of making them.
MAX_PREFIXES = 12
PREFIX_WORK = 200_000
SMALL_TASK = 4000  # examples; more of them make each table dearer
FOUND = 12  # rules that one search of a table offers
SHARED = 0.5  # of the choices on a related table, which overlap much, the share that is priced


def tables_of(problem: Problem, patience: float) -> list[Refinements]:
    """The tables of the shortest prefixes, the most general bodies first."""
    language, tables, work = problem.language, list[Refinements](), 0.0
    head, general = plain_head(language), roots(language)
    queue = [(0, 0, place, root) for place, root in enumerate(general)]
    seen = {Clause(head, root) for root in general}
    budget = PREFIX_WORK * math.sqrt(max(problem.size / SMALL_TASK, 1))
    while queue:
        length, _, _, prefix = heapq.heappop(queue)
        is_root = not length
        if not is_root and max(len(tables) / MAX_PREFIXES, work / budget) >= patience:
            break
        if (table := refinements_of(problem, prefix)) is None:
            continue
        tables.append(table)
        problem.charge(table.conditions.work)
        work += 0 if is_root else table.conditions.work
        for literals, rows, _ in table.conditions.generators:
            longer = relabelled(dict.fromkeys(prefix + literals), language.target.arity)
            if rows <= max_rows(problem) and within_limits(longer, language):
                form = canonical(Clause(head, longer))
                if form not in seen:
                    seen.add(form)
                    heapq.heappush(queue, (len(longer), -rows, len(seen), longer))
    return tables


def conjunctions(
    problem: Problem, table: Refinements, local: Derivatives, which: int, least: int, price: float
) -> list[Term]:
    """The rules on a table that explain most of what one of the sums leaves."""
    conditions, row_bits = table.conditions, table.row_bits
    choices = math.log(len(conditions.sizes) + 1)
    residual = Gradients(
        local.slopes[which], local.curvatures[which], local.dispersion, local.log_odds
    )
    options = beam.Options(
        conditions.matrix, conditions.sizes, conditions.literals, table.unpacked, table.families
    )
    found = list(beam.search(problem, row_bits, table.prefix, options, residual))
    holds = np.zeros((len(found), problem.size))
    covered = row_bits.covered(np.array([each.rows for each in found]))
    holds[:, row_bits.examples] = row_bits.layout.unpack(covered)
    sizes, tests = holds.sum(axis=1), [_tests(each.body, len(table.prefix)) for each in found]
    # The first test on an example's own columns is priced as it is alone.
    first = SHARED * choices + STEP_CHOICES if table.prefix else STEP_CHOICES
    prices = first + choices * (np.array(tests) - 1) + TIE * sizes / problem.size
    worth = residual.gain((holds @ residual.slopes, holds @ residual.curvatures)) - price * prices
    worth[np.minimum(sizes, problem.size - sizes) < least] = -np.inf
    return [
        Term(found[n].body, holds[n].copy(), prices[n], None, tests[n], not table.prefix)
        for n in np.argsort(-worth.round(3), kind="stable")[:FOUND].tolist()
        if worth[n] > -np.inf
    ]


def _tests(body: Body, start: int) -> int:
    """The literals past the prefix that do more than bring a variable for a later one."""
    known, count = {0, *(v for each in body[:start] for v in each.variables)}, 0
    for index, literal in enumerate(body[start:], start):
        later = {variable for each in body[index + 1 :] for variable in each.variables}
        count += later.isdisjoint(set(literal.variables) - known)
        known.update(literal.variables)
    return max(count, 1)
