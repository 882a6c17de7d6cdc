"""Gives a tree just the helpers that its size and the bias's limits call for. Its meaning stays."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator

from gelog.guidance.edits.formulas import (
    Choice,
    Conjunction,
    Formula,
    Goal,
    Helper,
    branches,
    conjunctions,
    extent,
    free_variables,
    helper_of,
    measure,
    width_within,
)
from gelog.logic.language import Language
from gelog.logic.programs import SAME, Literal, Predicate

_cached = functools.lru_cache(1 << 15)


@_cached
def calls(conjunction: Conjunction, width: int) -> tuple[Helper, ...]:
    """The helpers of the choices in it, at any depth, once for each call."""
    return tuple(
        helper_of(formula, inner)
        for _, own, inner in conjunctions(conjunction, width, ())
        for formula in own
        if isinstance(formula, Choice)
    )


def shared_helpers(tree: Choice, width: int) -> frozenset[Helper]:
    counts = Counter(helper for each in tree.alternatives for helper in calls(each, width))
    return frozenset(helper for helper, count in counts.items() if count > 1)


class Tidier:
    """Unfolds the helpers that only lengthen a program, and folds the clauses that are too long."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._clause = _cached(self._tidy_clause)

    def __call__(self, tree: Choice) -> Choice:
        width = self._language.target.arity
        shared = shared_helpers(tree, width)
        alternatives = self._alternatives(tree.alternatives, width, shared)
        return without_idle_recursion(Choice(alternatives, False, tree.itself))

    def _alternatives(
        self, alternatives: tuple[Conjunction, ...], width: int, shared: frozenset[Helper]
    ) -> tuple[Conjunction, ...]:
        found: list[Conjunction] = []
        for each in alternatives:
            each = self._clause(each, width, shared)
            if len(each) == 1 and _is_plain(each[0], width, shared):
                found += branches(each[0])
            else:
                found.append(each)
        return tuple(dict.fromkeys(found))

    def _tidy_clause(
        self, conjunction: Conjunction, width: int, shared: frozenset[Helper]
    ) -> Conjunction:
        flat = self._tidy(conjunction, width, shared, True)
        if not self._excess(flat, width):
            return flat
        clause = self._tidy(conjunction, width, shared, False)
        while self._excess(clause, width) and self._language.limits.invention:
            folded = min(
                _foldings(clause, width), key=lambda e: self._misfit(e, width), default=clause
            )
            if self._misfit(folded, width)[0] >= self._misfit(clause, width)[0]:
                break
            clause = folded
        return clause

    def _excess(self, clause: Conjunction, width: int) -> int:
        """The literals and variables by which it passes the bias's limits."""
        own, limits = extent(clause, width), self._language.limits
        variables = len(free_variables(Choice((clause,)), width)) + own.variables
        return max(own.literals - limits.max_body, 0) + max(variables - limits.max_vars, 0)

    def _misfit(self, clause: Conjunction, width: int) -> tuple[int, ...]:
        """Its excess with that of its helpers, then its clauses, size and helpers' arguments."""
        helpers = calls(clause, width)
        inner = [self._excess(each, h.arity) for h in helpers for each in h.choice.alternatives]
        size, clauses = measure(Choice((clause,)), width)
        return (
            self._excess(clause, width) + sum(inner),
            clauses,
            size,
            sum(h.arity for h in helpers),
        )

    def _tidy(
        self, conjunction: Conjunction, width: int, shared: frozenset[Helper], unfold: bool
    ) -> Conjunction:
        found: list[Formula] = []
        for formula in conjunction:
            if isinstance(formula, Goal):
                body = self._tidy(formula.body, width_within(formula, width), shared, unfold)
                found.append(Goal(formula.literal, body))
                continue
            formula = without_idle_recursion(formula)
            plain = _is_plain(formula, width, shared)
            alternatives = self._alternatives(formula.alternatives, width, shared)
            if plain and (() in alternatives or (unfold and len(alternatives) == 1)):
                found += () if () in alternatives else alternatives[0]
            else:
                found += self._without_negation(
                    Choice(alternatives, formula.negated, formula.itself)
                )
        return tuple(dict.fromkeys(found))

    def _without_negation(self, choice: Choice) -> Conjunction:
        """A negated single literal needs no helper, and two negations cancel."""
        if not choice.negated or choice.itself:
            return (choice,)
        match choice.alternatives:
            case ((Choice(alternatives, False, itself),),):
                return (Choice(alternatives, True, itself),)
        found, left = list[Formula](), []
        for conjunction in choice.alternatives:
            only = conjunction[0] if len(conjunction) == 1 else None
            if isinstance(only, Choice) and only.negated:
                found.append(Choice(only.alternatives, False, only.itself))
            elif isinstance(only, Goal) and not only.body and self._has_opposite(only.literal):
                call = only.literal
                found.append(Goal(Literal(call.predicate, call.args, not call.negated)))
            else:
                left.append(conjunction)
        return (*found, Choice(tuple(left), True)) if left else tuple(found)

    def _has_opposite(self, literal: Literal) -> bool:
        return self._language.may_negate(literal.predicate) and literal.predicate != SAME


def _foldings(conjunction: Conjunction, width: int) -> Iterator[Conjunction]:
    """It with some conjuncts, of its own or below a goal, made one call of a helper."""
    groups = [*zip(conjunction), *itertools.combinations(conjunction, 2), conjunction]
    for group in (each for each in groups if extent(each, width).literals > 1):
        rest = tuple(each for each in conjunction if each not in group)
        yield (*rest, Choice((group,)))
        if all(map(_denied, group)):
            yield (*rest, Choice(tuple(each for own in group for each in _denied(own)), True))
    for index, goal in enumerate(conjunction):
        if isinstance(goal, Goal):
            for body in _foldings(goal.body, width_within(goal, width)):
                yield (*conjunction[:index], Goal(goal.literal, body), *conjunction[index + 1 :])


def _denied(formula: Formula) -> tuple[Conjunction, ...]:
    """If it is a negation, the alternatives that it denies."""
    if isinstance(formula, Choice):
        return formula.alternatives if formula.negated and not formula.itself else ()
    call = formula.literal
    return ((Goal(Literal(call.predicate, call.args)),),) if call.negated else ()


def without_idle_recursion(choice: Choice) -> Choice:
    if choice.itself and not _calls(choice, choice.itself.predicate):
        return Choice(choice.alternatives, choice.negated)
    return choice


def has_base_case(choice: Choice, alternatives: tuple[Conjunction, ...]) -> bool:
    """Whether one of them makes no recursive call. Its old version hides the loss of the last."""
    called = choice.itself and choice.itself.predicate
    return any(not (called and _calls(Choice((each,)), called)) for each in alternatives)


def _calls(formula: Formula, predicate: Predicate) -> bool:
    if isinstance(formula, Goal) and formula.literal.predicate == predicate:
        return True
    return any(_calls(each, predicate) for branch in branches(formula) for each in branch)


def _is_plain(formula: Formula, width: int, shared: frozenset[Helper]) -> bool:
    """Whether it is a helper that could be unfolded at no cost."""
    if isinstance(formula, Goal) or formula.negated or formula.itself:
        return False
    return helper_of(formula, width) not in shared
