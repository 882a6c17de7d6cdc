"""Tables of variable bindings, and joins on them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, Ids, flags_at, spread
from gelog.coverage.index import Index
from gelog.coverage.oracle import Oracle, Runaway, RunawayHelper, Solutions
from gelog.logic.canonical import components
from gelog.logic.helpers import is_plain, own_clauses
from gelog.logic.programs import Literal, Predicate, variables_of
from gelog.logic.terms import Variable

MAX_ROWS = 2_000_000


class TooLarge(Exception):
    """A join would have more rows than its caller allows."""


class Bindings(NamedTuple):
    """The solutions of a body so far: a row for each, and a column for each variable."""

    origins: Ids  # for each row, the example or the earlier row that it came from; ascending
    columns: dict[Variable, Ids]

    def take(self, rows: Ids | Flags) -> "Bindings":
        return Bindings(self.origins[rows], {v: column[rows] for v, column in self.columns.items()})

    def only(self, variables: Collection[Variable]) -> "Bindings":
        return Bindings(self.origins, {v: c for v, c in self.columns.items() if v in variables})


def start(columns: dict[Variable, Ids], rows: int) -> Bindings:
    return Bindings(np.arange(rows), columns)


def match_head(oracle: Oracle, head: Literal, args: Sequence[Ids], rows: int) -> Bindings:
    """The bindings of the head's variables, for the examples that it matches."""
    columns: dict[Variable, Ids] = {}
    matches = np.ones(rows, bool)
    for arg, column in zip(head.args, args):
        if isinstance(arg, str):
            matches &= column == oracle.symbols.constant(arg, 1)
        elif columns.setdefault(arg, column) is not column:
            matches &= column == columns[arg]
    return start(columns, rows) if matches.all() else start(columns, rows).take(matches)


def call(oracle: Oracle, bindings: Bindings, literal: Literal) -> Solutions:
    rows = len(bindings.origins)
    args = [
        oracle.symbols.constant(arg, rows) if isinstance(arg, str) else bindings.columns.get(arg)
        for arg in literal.args
    ]
    given = [arg for arg in args if arg is not None]
    if len(given) == len(args) and is_plain(literal.predicate):
        found = _call_helper(oracle, literal.predicate, given, rows)
        if found:
            return found
    return oracle.call(literal.predicate, args, rows)


def _call_helper(oracle: Oracle, helper: Predicate, args: list[Ids], rows: int) -> Solutions | None:
    """Solve its clauses here, which spares Prolog the kb's answers that are known. None if in doubt."""
    holds = np.zeros(rows, bool)
    for clause in own_clauses(helper):
        origins, columns = match_head(oracle, clause.head, args, rows)
        try:
            proved, doubt = solve(oracle, clause.body, columns, len(origins))
        except Runaway:
            return None
        if doubt.any():
            return None
        holds[origins[proved]] = True
    return Solutions(holds.astype(np.intp), np.zeros(rows, np.intp), np.empty((1, 0), np.intp))


def _call_or_doubt(oracle: Oracle, bindings: Bindings, literal: Literal) -> Solutions:
    """A helper that runs away on one row is in doubt on all, and ends no search."""
    try:
        return call(oracle, bindings, literal)
    except RunawayHelper:
        none = np.zeros(len(bindings.origins), np.intp)
        return Solutions(none, none, np.empty((0, len(literal.args)), np.intp), none == 0)


def join(
    oracle: Oracle, bindings: Bindings, literal: Literal, max_rows: int = MAX_ROWS
) -> tuple[Bindings, Ids]:
    """The bindings after a literal, and the origins of the rows on which it was in doubt."""
    found = _call_or_doubt(oracle, bindings, literal)
    free = [v for v in literal.variables if v not in bindings.columns]
    aliased = len(set(free)) < len(free)
    if aliased and oracle.kind(literal.predicate) == "impure":
        return bindings.take(bindings.origins[:0]), bindings.origins
    doubtful = bindings.origins[:0] if found.doubt is None else bindings.origins[found.doubt]
    if literal.negated or not free:
        holds = (found.counts > 0) != literal.negated
        return bindings.take(holds if found.doubt is None else holds & ~found.doubt), doubtful
    if found.counts.sum() > max_rows:
        raise TooLarge
    owners, answers = spread(found.starts, found.counts)
    joined, agree = bindings.take(owners), np.ones(len(owners), bool)
    for position, variable in enumerate(free):
        column = found.values[answers, position]
        if joined.columns.setdefault(variable, column) is not column:
            agree &= column == joined.columns[variable]
    return (joined.take(agree) if aliased else joined), doubtful


def join_all(
    oracle: Oracle, bindings: Bindings, body: Sequence[Literal], max_rows: int = MAX_ROWS
) -> Bindings:
    """The bindings after all the literals. A call in doubt counts as failed."""
    for literal in body:
        bindings = join(oracle, bindings, literal, max_rows)[0]
    return bindings


def solve(
    oracle: Oracle, body: Sequence[Literal], columns: dict[Variable, Ids], rows: int
) -> tuple[Flags, Flags]:
    """For each row, whether the body has a solution, and whether any call on the way was in doubt.

    Every call that Prolog would make, going from left to right, is made or cannot be in doubt.
    """
    holds, doubt = np.ones(rows, bool), np.zeros(rows, bool)
    reached, done = holds.copy(), -1
    for positions in components(body, columns):
        part = [body[position] for position in positions]
        safe = all(oracle.kind(literal.predicate) == "facts" for literal in part)
        if done < positions[0]:
            reached = holds.copy()
        done = max(done, positions[-1])
        live = np.flatnonzero(holds if safe else reached)
        if len(live):
            used = {v: columns[v] for v in variables_of(part) if v in columns}
            if len(live) < rows:
                used = {variable: column[live] for variable, column in used.items()}
            part_holds, part_doubt = _solve_component(oracle, part, used, len(live))
            holds[live] &= part_holds
            doubt[live] |= part_doubt
    return holds, doubt


def solve_one(oracle: Oracle, literal: Literal, bindings: Bindings) -> tuple[Flags, Flags]:
    """As `solve`, for one literal."""
    rows, free = len(bindings.origins), [v for v in literal.variables if v not in bindings.columns]
    if len(set(free)) < len(free):
        return solve(oracle, [literal], bindings.columns, rows)
    found = _call_or_doubt(oracle, bindings, literal)
    doubt = np.zeros(rows, bool) if found.doubt is None else found.doubt
    return (found.counts > 0) != literal.negated, doubt


def _solve_component(
    oracle: Oracle, body: Sequence[Literal], columns: dict[Variable, Ids], rows: int
) -> tuple[Flags, Flags]:
    first, rest = body[0], body[1:]
    if not rest and len(set(first.variables)) == len(first.variables):
        return solve_one(oracle, first, start(columns, rows))
    index = Index(list(columns.values()), rows)
    firsts = index.firsts()
    distinct = start({v: column[firsts] for v, column in columns.items()}, index.size)
    try:
        joined, doubtful = join(oracle, distinct, first)
    except TooLarge:
        return np.zeros(rows, bool), np.ones(rows, bool)
    needed = joined.only(variables_of(rest))
    holds, doubt = solve(oracle, rest, needed.columns, len(needed.origins))
    holds = flags_at(joined.origins[holds], index.size)
    doubt = flags_at(np.concatenate([doubtful, joined.origins[doubt]]), index.size)
    return holds[index.codes - 1], doubt[index.codes - 1]
