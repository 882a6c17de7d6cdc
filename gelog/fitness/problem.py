"""One binary learning problem, and the count of the work that is spent on it."""

from collections.abc import Collection
from typing import NamedTuple

from gelog.coverage.engine import Coverage, Engine
from gelog.coverage.fast import FastEvaluator
from gelog.coverage.oracle import Oracle
from gelog.coverage.plain import PlainProver
from gelog.fitness.confusion import Confusion
from gelog.fitness.measures import LOWEST, DescriptionLength, Measure, PaperFitness
from gelog.fitness.strays import SURCHARGE, Strays
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Program
from gelog.settings import Settings
from gelog.task.examples import Examples


class Score(NamedTuple):
    fitness: float
    counts: Confusion  # a proof in doubt counts as an error, whatever the example's label
    surcharge: int = 0  # on its size, for stray answers


class Problem:
    """Work is counted from what is asked, never from what it took, so a seed reproduces a run.

    Its unit is about half a microsecond on a desktop machine.
    """

    def __init__(
        self,
        oracle: Oracle,
        examples: Examples,
        language: Language,
        settings: Settings,
        shares: tuple[float, float] = (1.0, 1.0),
        decisive: bool = False,
    ) -> None:
        self.oracle = oracle
        self.examples = examples.positives_first()
        self.language = language
        self.size = len(examples)
        self.positives = examples.positives
        self.negatives = self.size - self.positives
        self.prover = PlainProver(oracle.prolog, self.examples, language, oracle.limit)
        self.fast = FastEvaluator(oracle, self.prover)
        self.engine: Engine = self.fast if settings.evaluation.engine == "fast" else self.prover
        self.length = DescriptionLength(
            settings.fitness, self.positives, self.negatives, shares, decisive, language.narrow
        )
        paper = settings.fitness.measure == "paper"
        self.measure: Measure = PaperFitness(settings.fitness) if paper else self.length
        self.strays = Strays(self.fast)
        self.work = 0
        self._clock = oracle.prolog.process.clock
        self._positive_bits = (1 << self.positives) - 1
        limits = language.limits
        self.clause_limits = bool(
            limits.min_positives or limits.min_accuracy or limits.max_negatives is not None
        )

    def charge(self, work: float) -> None:
        self.work += int(work)
        self._clock.check()

    def score(self, program: Program, inherited: Collection[Clause] = ()) -> Score:
        """A program's worth. The clauses that it `inherited` have been paid for."""
        if not self.language.allows_program(program):
            return Score(LOWEST, Confusion(0, self.positives, 0, self.negatives))
        coverage = self.engine.coverage(program)
        counts = self.counts(coverage)
        if self.language.recursive and program.recursive:
            self.charge(300 + self.size * program.literals * 2 + bool(coverage.doubtful) * 8000)
            strays = self.strays.of(program) if counts.tp else []
            surcharge = SURCHARGE * (strays != [])
            return Score(self.measure.fitness(counts, program, surcharge), counts, surcharge)
        self.charge(coverage.doubtful.bit_count() * 20)
        self.charge(sum([5 if c in inherited else self.clause_work(c) for c in program.clauses]))
        if self.clause_limits:
            alone = (self.counts(self.engine.coverage(Program((c,)))) for c in program.clauses)
            if not all(self.admits(each.tp, each.fp) for each in alone):
                return Score(LOWEST, counts)
        return Score(self.measure.fitness(counts, program), counts)

    def bits(self, program: Program) -> float:
        """A program's description length, which is what guided operators go by."""
        _, counts, surcharge = self.score(program)
        return self.length.of(counts, program, surcharge)

    def clause_work(self, clause: Clause) -> float:
        return 30 + len(clause.body) * (40 + self.size / 100)

    def counts(self, coverage: Coverage) -> Confusion:
        tp = (coverage.proved & self._positive_bits).bit_count()
        fp = ((coverage.proved | coverage.doubtful) >> self.positives).bit_count()
        return Confusion(tp, self.positives - tp, self.negatives - fp, fp)

    def admits(self, tp: int, fp: int) -> bool:
        """Whether a clause with this coverage meets the bias's demands."""
        limits = self.language.limits
        if limits.max_negatives is not None and fp > limits.max_negatives:
            return False
        return tp >= limits.min_positives and tp >= limits.min_accuracy * (tp + fp)
