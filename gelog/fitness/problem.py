"""One binary learning problem, and the count of the work that is spent on it."""

import contextlib
import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from gelog.coverage.arrays import Flags, to_flags
from gelog.coverage.engine import Coverage, Engine
from gelog.coverage.fast import FastEvaluator
from gelog.coverage.oracle import Oracle
from gelog.coverage.plain import PlainProver
from gelog.fitness import costs
from gelog.fitness.confusion import Confusion
from gelog.fitness.evidence import evidence
from gelog.fitness.functions import FunctionObjective, Reading
from gelog.fitness.measures import CoverageObjective, DescriptionLength, PaperFitness
from gelog.fitness.objective import LOWEST, Objective, Residual
from gelog.fitness.price import literal_bits
from gelog.fitness.strays import SURCHARGE, Strays
from gelog.fitness.tally import Counts, Layout, Sums, Tally
from gelog.fitness.uncovered import Uncovered
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Program
from gelog.settings import Settings
from gelog.task.examples import Examples


class OutOfWork(Exception):
    """Ends the block of `Problem.at_most`."""


class Score(NamedTuple):
    """What a program is worth to the search, and the counts behind that."""

    fitness: float
    counts: Confusion  # a proof in doubt counts as an error, whatever the example's label
    surcharge: int = 0  # on its size, for stray answers


class Problem:
    """Examples, a language and an objective. It scores programs, and counts the work spent.

    `class_weights` and `ordered` are those of `DescriptionLength`. Work is in the units of `costs`.
    """

    def __init__(
        self,
        oracle: Oracle,
        examples: Examples,
        language: Language,
        settings: Settings,
        class_weights: tuple[float, float] = (1.0, 1.0),
        ordered: bool = False,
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
        self.layout = Layout(self.positives, self.negatives)
        self.weights = evidence(self.examples.weights, self.examples.labels)
        self.tally: Tally = Counts(self.layout)  # a set's positives and negatives
        if self.weights is not None:
            positive = self.examples.labels > 0
            sides = np.where(positive, self.weights, 0), np.where(positive, 0, self.weights)
            self.tally = Sums(self.layout, *sides)
        self._positive_bits = (1 << self.positives) - 1
        totals = self.totals(Coverage((1 << self.size) - 1))
        price = literal_bits(language, sum(totals))
        self.length = DescriptionLength(settings.fitness, *totals, price, class_weights, ordered)
        self.measure: CoverageObjective = self.length
        if settings.fitness.measure == "paper":
            self.measure = PaperFitness(settings.fitness, *totals)
        self.objective: Objective = self.measure  # a weighted problem has another
        self.function: FunctionObjective | None = None  # if the target may be one
        self.strays = Strays(self.fast)
        self.work = 0
        self._ceiling = math.inf
        self._clock = oracle.prolog.process.clock
        limits = language.limits
        self.clause_limits = bool(
            limits.min_positives or limits.min_accuracy or limits.max_negatives is not None
        )

    def charge(self, work: float) -> None:
        self.work += int(work)
        if self.work > self._ceiling:
            raise OutOfWork
        self._clock.check()

    @contextlib.contextmanager
    def at_most(self, work: float) -> Iterator[None]:
        """Leave the block as soon as it has taken so much work, even within a step."""
        outer = self._ceiling
        self._ceiling = min(outer, self.work + work)
        try:
            yield
        except OutOfWork:
            if self.work > outer:
                raise
        finally:
            self._ceiling = outer

    def score(self, program: Program, inherited: Collection[Clause] = ()) -> Score:
        """A program's worth. The clauses that it `inherited` have been paid for."""
        if not self.language.allows_program(program):
            return Score(LOWEST, Confusion(0, self.positives, 0, self.negatives))
        coverage = self.engine.coverage(program)
        counts = self.counts(coverage)
        if self.language.recursive and program.recursive:
            cut_short = bool(coverage.doubtful)
            self.charge(costs.recursive_program(program.literals, self.size, cut_short))
            strays = self.strays.of(program) if counts.tp else []
            surcharge = 0 if strays == [] else SURCHARGE
            return Score(self.fitness(coverage, program, surcharge), counts, surcharge)
        self.charge(costs.doubtful_proofs(coverage.doubtful.bit_count()))
        self.charge_clauses(program.clauses, inherited)
        if self.clause_limits:
            alone = (self.counts(self.engine.coverage(Program((c,)))) for c in program.clauses)
            if not all(self.admits(each.tp, each.fp) for each in alone):
                return Score(LOWEST, counts)
        return Score(self.fitness(coverage, program), counts)

    def judge(self, program: Program, inherited: Collection[Clause] = ()) -> Reading:
        """What evolution selects by: the program's `score`, unless it is read as a function."""
        fitness, counts, _ = self.score(program, inherited)
        if self.function is None or fitness <= LOWEST:
            return Reading(fitness, counts, is_function=False)
        if self.function.asks_prolog(counts):
            self.charge(costs.first_outputs(program.literals, self.positives))
        return self.function.read(program, counts, fitness)

    def fitness(self, coverage: Coverage, program: Program, surcharge: int = 0) -> float:
        return self.measure.fitness_at(*self.totals(coverage), program, surcharge)

    def bits(self, program: Program) -> float:
        """A program's description length, whatever the objective."""
        _, counts, surcharge = self.score(program)
        if self.weights is None:
            return self.length.of(counts.tp, counts.fp, program, surcharge)
        return self.length.of(*self.totals(self.engine.coverage(program)), program, surcharge)

    def residual(self, program: Program) -> Residual:
        """What the program leaves unexplained."""
        left = ~to_flags(self.fast.coverage(program).proved, self.size)
        left[self.positives :] = False
        return self.wanting(left)

    def wanting(self, positives: Flags) -> Residual:
        """The residual in which just these positives are left to cover."""
        return Uncovered(positives, self.positives, self.length.literal_bits, self.weights)

    def clause_work(self, clause: Clause) -> float:
        return costs.clause(len(clause.body), self.size)

    def charge_clauses(self, clauses: Collection[Clause], inherited: Collection[Clause]) -> None:
        each = [costs.INHERITED_CLAUSE if c in inherited else self.clause_work(c) for c in clauses]
        self.charge(sum(each))

    def counted(self, coverage: Coverage) -> int:
        """The examples that count as covered: a negative in doubt does, and a positive does not."""
        return coverage.proved | (coverage.doubtful & ~self._positive_bits)

    def counts(self, coverage: Coverage) -> Confusion:
        tp = (coverage.proved & self._positive_bits).bit_count()
        fp = ((coverage.proved | coverage.doubtful) >> self.positives).bit_count()
        return Confusion(tp, self.positives - tp, self.negatives - fp, fp)

    def totals(self, coverage: Coverage) -> tuple[float, float]:
        """The positives and negatives that are covered, by weight."""
        if self.weights is None:
            counts = self.counts(coverage)
            return counts.tp, counts.fp
        tp, fp = self.tally(self.layout.pack(to_flags(self.counted(coverage), self.size)))
        return tp.item(), fp.item()

    def admits(self, tp: int, fp: int) -> bool:
        """Whether a clause with this coverage meets the bias's demands."""
        limits = self.language.limits
        if limits.max_negatives is not None and fp > limits.max_negatives:
            return False
        return tp >= limits.min_positives and tp >= limits.min_accuracy * (tp + fp)
