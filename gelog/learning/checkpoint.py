"""All that a run needs to go on. It is stored as MessagePack, so reading it runs nothing."""

from msgspec import Struct, field

from gelog.evolution.population import Individual, State
from gelog.fitness.confusion import Confusion
from gelog.logic.programs import Clause, Predicate
from gelog.model.model import FORMAT, RuleSet
from gelog.model.summing import Link


class Tradeoff(Struct, frozen=True):
    """The best program of one size."""

    literals: int
    clauses: int
    counts: Confusion
    chosen: bool
    program: str
    why_not: str = ""  # if it errs less than the chosen one, or as little and is smaller
    clause_lengths: tuple[int, ...] = ()  # in `program`


class Learned(Struct, frozen=True):
    """A finished stage."""

    rules: RuleSet
    stop_reason: str
    counts: Confusion  # on the examples that the search saw
    covers: list[tuple[int, int]] | None  # each clause's positives and negatives, if all were seen
    tradeoffs: list[Tradeoff]
    generalises: bool  # something that the search met, chosen or not, beats chance
    found: list[tuple[Clause, str]] = []  # the best's clauses before pruning, with their finders
    work_to_best: int = 0  # with all the work of the searches before it


class Attempt(Struct, frozen=True):
    """A whole model of one kind, set aside while the other kind is tried."""

    link: Link | None
    order: tuple[int, ...]
    learned: list[Learned]


class Checkpoint(Struct):
    """How far learning has got: the finished stages, and the populations of the one in hand."""

    format: int = FORMAT
    order: tuple[int, ...] = ()  # in which the classes are learned
    learned: list[Learned] = []
    hard: list[int] = []  # examples that an earlier round got wrong, and that the window now holds
    round: int = 0
    carried: Individual | None = None  # the best of the round before
    leading: Learned | None = None  # what the stage in hand would yield if it ended now
    # Predicates that have raised or been cut short.
    kb_errors: list[tuple[Predicate, str]] = field(default_factory=list, name="troubles")
    islands: list[bytes] = []  # the state of each population in this round
    generations: int = 0  # those recorded before this round
    evaluations: int = 0
    work: int = 0
    spent: dict[str, int] = {}  # the work of each operator
    seconds: float = 0.0
    log_sizes: dict[str, int] = {}
    unwritten: dict[int, tuple[int, list[Individual]]] = {}  # each island's last generation, if so
    observers: dict[str, bytes] = {}
    link: Link | None = None  # of the model in hand, if it is weighted
    undecided: bool = False  # `auto` may yet choose the other kind
    sketch: list[Clause] = []  # the plain rules of its short first search
    rival: Attempt | None = None

    def attempt(self) -> Attempt:
        return Attempt(self.link, self.order, self.learned)

    def generation_reached(self) -> int:
        return max((State.decoded(each).generation for each in self.islands), default=0)
