"""The plain prover: SWI-Prolog proves the program, as it is written, on each example."""

import numpy as np
from numpy.typing import NDArray

from gelog.coverage.arrays import Ids, to_bits
from gelog.coverage.engine import Coverage
from gelog.logic.language import Language
from gelog.logic.programs import Predicate, Program, background_of
from gelog.prolog.session import CUT_SHORT, PROVED, Prolog
from gelog.task.examples import Examples

CHUNK = 20_000
WHOLE_PROOF = 10  # a program without recursion may take this many times the limit for one call
NEVER = 1 << 60


class PlainProver:
    def __init__(self, prolog: Prolog, examples: Examples, language: Language, limit: int) -> None:
        self.prolog = prolog
        self.examples = examples
        self.language = language
        self.limit = limit
        self._stored: dict[int, str] = {}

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
        outcomes = np.zeros(len(self.examples), np.uint8)
        for start in range(0, len(self.examples), CHUNK):
            asked = np.arange(len(outcomes))[start : start + CHUNK] if which is None else which
            asked = asked[(asked >= start) & (asked < start + CHUNK)]
            if len(asked):
                numbers = None if which is None else (asked - start + 1).tolist()
                goals = self._goals(start)
                found = self.prolog.prove(module, goals, numbers, limit, max_cut, doing(program))
                outcomes[asked[: len(found)]] = np.frombuffer(found, np.uint8)
                if len(found) < len(asked):
                    break
        return outcomes

    def release(self) -> None:
        while self._stored and self.prolog.process.alive:
            self.prolog.forget(self._stored.popitem()[1])

    def _goals(self, start: int) -> str:
        if start not in self._stored:
            self._stored[start] = self.prolog.keep(self.examples[start : start + CHUNK].goals())
        return self._stored[start]


def define(prolog: Prolog, target: Predicate, program: Program, tabled: bool) -> str:
    """Make the program the candidate, and return its module."""
    module = "tabled" if tabled else "candidate"
    prolog.define(module, target, program.clauses)
    return module


def proof_limit(program: Program, limit: int) -> int:
    return limit * (1 if program.recursive else WHOLE_PROOF)


def doing(program: Program) -> str:
    names = sorted(map(str, background_of(program.clauses)))
    return f"proving a program that calls {', '.join(names)}"
