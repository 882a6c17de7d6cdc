"""Whether a program fits the labels better than a search would fit random ones.

With random labels, the best of 2^k programs has a p-value of about 2^-k. So a program is believed
when its *evidence*, -log2 of its p-value, exceeds its *price*, the bits that it takes to pick it
from the language. That is Bonferroni's correction, and it owes nothing to the search's objective.
"""

import functools
import math
from collections.abc import Sequence

from gelog.fitness.confusion import Confusion
from gelog.logic.language import Language
from gelog.logic.modes import ANY_TYPE, CONSTANT, compatible
from gelog.logic.programs import SAME, Clause, Literal, Program

# The first three were chosen on the tasks of `benchmarks/verdict.py` with seed 0. An exact fit is a
# single outcome, where a search has many ways to a partial one, so it is held to less.
MARGIN_BITS = 6.0
EXACT_SHARE = 0.8  # of the price, with no margin
THRESHOLDS = 16  # neighbouring ones differ too little to count apart
LEAST_BITS = math.log2(20)  # a p-value of 5%, below which nothing is believed
RECURSIVE_SHARE = 1 / 3  # a judgement: few such programs end at all, and none can be fitted in part
UNLISTED_CONSTANTS = 4  # a guess at the choices for a constant that no mode lists


def evidence(counts: Confusion) -> float:
    """-log2 of the chance that shuffled labels put as many positives among the covered examples.

    This is Fisher's one-sided exact test, with its tail bounded by a geometric series.
    """
    tp, fn, tn, fp = counts
    if tp * tn <= fp * fn:
        return 0.0
    exactly = _log_choose(tp, fn) + _log_choose(fp, tn) - _log_choose(tp + fp, fn + tn)
    next_term = fn * fp / ((tp + 1) * (tn + 1))
    return max((math.log(1 - next_term) - exactly) / math.log(2), 0.0)


def _log_choose(some: int, others: int) -> float:
    return math.lgamma(some + others + 1) - math.lgamma(some + 1) - math.lgamma(others + 1)


class Chance:
    """Tests programs of one language. `searches` is how many had a try at the same labels."""

    def __init__(self, language: Language, searches: int = 1) -> None:
        self.language = language
        self._search_bits = math.log2(searches)
        self._takers = functools.cache(self._count_takers)

    def beaten_by(self, program: Program, counts: Confusion) -> bool:
        return evidence(counts) > LEAST_BITS and self.surplus(program, counts) > 0

    def surplus(self, program: Program, counts: Confusion) -> float:
        """The bits of evidence that are left when the program is paid for."""
        price = self.price(program.learned_clauses)
        if counts.errors:
            price += MARGIN_BITS
        else:
            price *= RECURSIVE_SHARE if program.has_recursion else EXACT_SHARE
        return evidence(counts) - price - self._search_bits

    def price(self, clauses: Sequence[Clause]) -> float:
        """The order of the clauses is no choice, nor is that of a clause's tests."""
        return max(sum(map(self._clause_price, clauses)) - _order_bits(len(clauses)), 0.0)

    def _clause_price(self, clause: Clause) -> float:
        head, language = clause.head, self.language
        kinds = language.head.types if head.predicate == language.target else ()
        types = dict.fromkeys(head.variables, ANY_TYPE)
        types |= {arg: kind for arg, kind in zip(head.args, kinds) if isinstance(arg, int)}
        bits, tests = math.log2(len(language.constants.get(language.head, ())) or 1), 0
        for literal in clause.body:
            if literal.predicate != SAME:
                if all(variable in types for variable in literal.variables):
                    tests += 1
                bits += math.log2(self._choices(literal, types))
        return max(bits - _order_bits(tests), 0.0)

    def _choices(self, literal: Literal, types: dict[int, str]) -> int:
        """How many literals could have stood in its place. Its new variables join `types`."""
        language = self.language
        constant = [isinstance(arg, str) for arg in literal.args]
        modes = language.modes.get(literal.predicate, ())
        mode = next((m for m in modes if [k == CONSTANT for k in m.marks] == constant), None)
        known = [types[variable] for variable in literal.variables if variable in types]
        choices = self._takers(known[0] if known else ANY_TYPE)
        for kind in known:
            choices *= sum(compatible(kind, other) for other in types.values())
        if language.may_negate(literal.predicate) and len(known) == len(literal.variables):
            choices *= 1 if mode in language.comparisons else 2
        if mode is None:
            choices *= UNLISTED_CONSTANTS ** sum(constant)
        elif any(constant):
            count = len(language.constants.get(mode, ())) or UNLISTED_CONSTANTS
            choices *= min(count, THRESHOLDS) if mode in language.comparisons else count
        for place, arg in enumerate(literal.args):
            if isinstance(arg, int):
                types.setdefault(arg, mode.types[place] if mode else ANY_TYPE)
        return choices

    def _count_takers(self, kind: str) -> int:
        """The modes that a variable of this type can be given to."""
        modes = self.language.body
        takers = [mode for mode in modes if any(compatible(kind, own) for own in mode.types)]
        return len(takers) or 1


def _order_bits(count: int) -> float:
    return math.lgamma(count + 1) / math.log(2)
