"""The best recursive program that a search has found, by any means, and whether it convinces."""

import contextlib
from collections.abc import Callable, Iterable, Iterator

from gelog.coverage.oracle import Runaway
from gelog.fitness.problem import Problem
from gelog.guidance.archive import Archive
from gelog.logic.helpers import unaliased
from gelog.logic.programs import Program

SETTLED = 0.75  # of the empty program's description length
NOISE = 10  # fewer errors are taken for a flaw in the program
FINISHED = 1 << 60


class Record:
    """A view of the archive's best recursive program. The `rival` is what it has to beat."""

    def __init__(self, problem: Problem, archive: Archive, rival: Program) -> None:
        self.problem, self.archive, self.rival = problem, archive, rival
        self.to_beat = min(problem.bits(rival), problem.length.empty_bits)

    @property
    def best(self) -> Program:
        return self.archive.recursive or self.rival

    @property
    def convincing(self) -> bool:
        """Whether it leads, and is exact or leaves what looks like noise."""
        problem, archive = self.problem, self.archive
        if archive.recursive is None or archive.shortest > self.to_beat:
            return False
        counts = problem.counts(problem.fast.coverage(archive.recursive))
        # Noise errs both ways, while a program that lacks a case only misses positives.
        noisy = counts.errors >= NOISE and counts.fp > 0 and counts.fn > 0
        settled = archive.shortest < SETTLED * problem.length.empty_bits
        return not counts.errors or (noisy and settled)

    def offer(self, program: Program) -> None:
        if (bits := self.problem.bits(program)) < self.archive.shortest:
            self.archive.shortest, self.archive.recursive = bits, program

    def search(self, programs: Iterable[Program]) -> None:
        """Offer programs until one convinces. One that only calls a helper becomes that helper."""
        for program in programs:
            if self.problem.language.allows_program(direct := unaliased(program)):
                self.offer(direct)
            elif self.problem.language.allows_program(program):
                self.offer(program)
            if self.convincing:
                return

    def search_once(self, name: str, programs: Callable[[Problem], Iterator[Program]]) -> None:
        if name not in self.archive.passes and not self.convincing:
            self.archive.passes[name] = 1, FINISHED
            with contextlib.suppress(Runaway):  # a walk can hand a sound predicate absurd inputs
                self.search(programs(self.problem))
