"""The lines of search for one function, and their shares of the work."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gelog.fitness.priors import CALL_BITS
from gelog.guidance.functions import roles
from gelog.guidance.functions.bank import Bank
from gelog.guidance.functions.expressions import Walk
from gelog.guidance.functions.folds import folds
from gelog.guidance.functions.goals import Goal, earlier_goals, sequences_in
from gelog.guidance.functions.maps import Source, Wanted, maps
from gelog.guidance.functions.solving import Assembly, Lookup, Solver, Steps, solve_level
from gelog.guidance.functions.trimming import trimmed
from gelog.guidance.functions.vocabulary import CALL_LEVEL
from gelog.logic.sequences import LIST

MAX_LEVEL = 18
BRANCHING_LEVEL = 4  # of the main bank, after which the other strands start
SOURCE_LEVEL = 3  # the highest of a list that is walked
NOISE_LEVEL = 5  # after which it is asked whether one example is wrong
LISTS = 60  # of each type that are considered as sources
SOURCES = 5  # for each share
GOALS = 8
# Shares of the work, beside 1 for the main bank. Set by hand on the first halves of the suites.
SUGGESTED_SHARE, SPECULATIVE_SHARE = 1.0, 0.2


@dataclass
class Strand:
    """One of the searches that take turns, with its share of the work and what it has spent."""

    steps: Steps
    share: float
    spent: float = 0.0


class Strands:
    """The main bank, and the maps and folds over the lists that it computes."""

    def __init__(self, bank: Bank, goal: Goal) -> None:
        self.bank, self.goal = bank, goal
        self.level = 0
        self._strands = [Strand(self._main(), 1.0)]

    @property
    def floor(self) -> float:
        """About the least price of an expression that the main bank has yet to reach."""
        return self.level * CALL_BITS / CALL_LEVEL

    def steps(self) -> Steps:
        """Each step is taken by the strand that is furthest behind its share."""
        calls = self.bank.calls
        while self._strands:
            strand, before = min(self._strands, key=lambda s: s.spent / s.share), calls.work
            try:
                yield next(strand.steps)
            except StopIteration:
                self._strands.remove(strand)
            strand.spent += calls.work - before + 1

    def _main(self) -> Steps:
        bank, goals = self.bank, [self.goal]
        assembly = Assembly(bank, self.goal, lenient=True)
        solvers: list[Solver] = [assembly]
        while self.level <= MAX_LEVEL and not bank.full:
            yield from solve_level(bank, solvers, self.level)
            if self.level == BRANCHING_LEVEL:
                for goal in earlier_goals(bank, self.goal):
                    if goal:
                        goals.append(goal)
                        solvers.append(Lookup(bank, goal))
                        yield from solvers[-1].solutions()
                    yield None
                if bank.vocabulary.language.may_recurse:
                    self._branch(goals)
            if self.level == NOISE_LEVEL:
                yield from assembly.near_solutions()
            self.level += 1

    def _branch(self, goals: list[Goal]) -> None:
        bank, sources = self.bank, list(self._sources())
        # Of the steps backward, those that only cut something off are left to the main bank.
        goals = [
            goals[0],
            *(g for g in goals[1:] if g.kind != goals[0].kind or g.price <= CALL_BITS),
        ]
        wanted, single = list[Wanted](), list[Goal]()
        for goal in goals[:GOALS] if sources else ():
            sequences = sequences_in(bank, goal.values)
            builders = sequences and roles.builders(bank.vocabulary, goal.kind, sequences)
            empty = builders and roles.start_of(bank.vocabulary, goal.kind, builders)
            if sequences and builders and empty:
                wanted.append(Wanted(goal, sequences, builders, empty))
            if not sequences or (goal is goals[0] and sequences[0].form == LIST):
                single.append(goal)
        if wanted and wanted[0].goal is self.goal:
            wanted += trimmed(bank, wanted[0])
        inputs = [each for each in sources if each.entry < len(bank.inputs)]
        kinds = {each.walk.kind for each in inputs}
        taken = Counter[float]()
        for source in sources if wanted else ():
            aligned = any(each.items_for_each(source) for each in wanted)
            suggested = [
                each for each in wanted if each.items_for_each(source) or each.is_part_of(source)
            ]
            # A list of another type than the inputs is a new view of them, as words are of a text.
            basic = source in inputs or source.walk.kind not in kinds
            share = SUGGESTED_SHARE if aligned or (suggested and basic) else SPECULATIVE_SHARE
            if (suggested or basic) and taken[share] < SOURCES:
                taken[share] += 1
                self._strands.append(
                    Strand(maps(bank, source, suggested or wanted[:1]), share / taken[share])
                )
        for source in inputs or sources[:1]:
            for goal in single[:2]:
                self._strands.append(Strand(folds(bank, source, goal), SPECULATIVE_SHARE))

    def _sources(self) -> Iterator[Source]:
        """The lists in the bank that can be taken apart, the likeliest first."""
        bank, found = self.bank, list[Source]()
        for kind in bank.kinds():
            entries, walk = bank.of_kind(kind), None
            entries = entries[bank.total[entries] & (bank.levels[entries] <= SOURCE_LEVEL)]
            walks: list[Walk | None] = []
            for entry in bank.cheapest(entries, LISTS).tolist():
                if not bank.calls.texts(bank.values[entry, :1])[0].startswith(LIST):
                    continue
                lists = sequences_in(bank, bank.values[entry])
                if lists and max(len(each.items) for each in lists) > 1:
                    walks = walks or [roles.walk(bank.vocabulary, kind, lists)]
                    if walk := walks[0]:
                        found.append(Source(entry, walk, lists))
        return iter(sorted(found, key=lambda each: bank.prices[each.entry]))
