"""The plain prover: SWI-Prolog proves the program, as it is written, on each example."""

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Ids, to_bits
from gelog.coverage.chunks import NEVER, StoredGoals
from gelog.coverage.engine import Coverage
from gelog.logic.helpers import signature_of
from gelog.logic.language import Language
from gelog.logic.naming import shown
from gelog.logic.programs import Predicate, Program, background_of
from gelog.prolog.session import CUT_SHORT, PROVED, Prolog
from gelog.task.examples import Examples

WHOLE_PROOF = 10  # a program without recursion may take this many times the limit for one call


class PlainProver:
    """Gives any program's coverage of some examples, with no shortcut. The fast engine must agree."""

    def __init__(self, prolog: Prolog, examples: Examples, language: Language, limit: int) -> None:
        self.prolog = prolog
        self.examples = examples
        self.language = language
        self.limit = limit
        self._goals = StoredGoals(prolog, examples)

    def coverage(self, program: Program, which: Ids | None = None) -> Coverage:
        """A program with recursion that is cut short anywhere is in doubt everywhere."""
        outcomes = self.outcomes(program, which, max_cut=1 if program.has_recursion else NEVER)
        if program.has_recursion and CUT_SHORT in outcomes:
            return Coverage(0, (1 << len(self.examples)) - 1)
        return Coverage(to_bits(outcomes == PROVED), to_bits(outcomes > PROVED))

    def outcomes(
        self, program: Program, which: Ids | None = None, max_cut: int = NEVER
    ) -> NDArray[np.uint8]:
        """Each example's outcome, and 0 for those that were not asked."""
        module = define(self.prolog, self.language.target, program, self.language.tabled(program))
        limit = proof_limit(program, self.limit)
        return self._goals.outcomes(module, limit, doing(program), which, max_cut)

    def release(self) -> None:
        self._goals.release()


def define(prolog: Prolog, target: Predicate, program: Program, tabled: bool) -> str:
    """Make the program the candidate, and return its module."""
    module = "tabled" if tabled else "candidate"
    prolog.define(module, target, program.clauses)
    if tabled and prolog.has_facts(target):
        prolog.include_facts(target)
    return module


def proof_limit(program: Program, limit: int) -> int:
    return limit * (1 if program.recursive else WHOLE_PROOF)


def doing(program: Program) -> str:
    names = sorted(map(str, background_of(program.clauses)))
    names += [shown(each) for each in program.helpers if signature_of(each).label]
    return f"proving a program that calls {', '.join(names)}"
