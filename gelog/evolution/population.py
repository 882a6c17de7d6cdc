"""Individuals, and all the state of a search."""

from random import Random

from msgspec import Struct, field, msgpack

from gelog.adaptation.ancestry import History
from gelog.adaptation.registry import Standing
from gelog.fitness.confusion import Confusion
from gelog.guidance.archive import Archive
from gelog.logic.programs import Clause, Program


class Individual(Struct, frozen=True, array_like=True, gc=False):
    """A program that has been scored. Individuals are numbered in order of birth."""

    number: int
    program: Program
    fitness: float
    counts: Confusion
    history: History = History()
    is_function: bool = False  # its counts are those of its first answers

    @property
    def found(self) -> list[tuple[Clause, str]]:
        """Each clause with the operator that found it, or "" if it was there from the start."""
        clauses = self.program.clauses
        return list(zip(clauses, self.history.finders or [""] * len(clauses)))


class State(Struct):
    """A search between two generations. With the task and the settings, it fixes all that follows."""

    random: tuple[int, ...]
    generation: int = -1
    evaluations: int = 0
    work: int = 0
    work_at_record: int = 0
    work_at_progress: int = 0
    progress: tuple[float, int] = (0.0, 0)  # the fitness and the errors then
    population: list[Individual] = []
    best: Individual | None = None  # kept outside the population
    convincing: bool = False  # it is exact, and has no patch
    wait: float = 1e6  # the work for which progress on it is awaited
    emigrant: Individual | None = None  # an island's best when its last epoch began
    front: dict[int, Individual] = {}  # the fewest errors at each number of literals
    standings: dict[str, Standing] = {}  # for each group of operators
    spent: dict[str, int] = {}  # the work of each operator
    ordered: bool = False  # it is for one of a table's classes
    peak: float = 0.0  # the population's highest fitness since it last began afresh
    work_at_peak: int = 0
    work_at_start: int = 0  # when that was
    archive: Archive = field(default_factory=Archive)

    @classmethod
    def seeded(cls, seed: int | str) -> "State":
        return cls(Random(seed).getstate()[1])

    @classmethod
    def decoded(cls, stored: bytes) -> "State":
        return msgpack.decode(stored, type=cls)


class OperatorRecord(Struct, frozen=True):
    """How one operator did in one generation."""

    operator: str
    group: str
    probability: float  # with which it was used in this generation
    applications: int
    successes: int


class Generation(Struct, frozen=True):
    """What observers see. Generation 0 is the first population, and its members are its children."""

    number: int
    population: list[Individual]
    children: list[Individual]
    operators: list[OperatorRecord]
    best: Individual
    evaluations: int
    work: int
    weighted: bool = False  # its programs are the terms of weighted models
