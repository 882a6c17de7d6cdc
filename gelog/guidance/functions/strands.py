"""The lines of search for one function, and their shares of the work."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gelog.fitness.priors import CALL_BITS
from gelog.guidance.functions import roles
from gelog.guidance.functions.bank import Bank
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
GOALS, FOLDED_GOALS = 8, 2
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
        """Start the maps and folds."""
        bank = self.bank
        sources = sorted(self._sources(), key=lambda each: bank.prices[each.entry])
        if not sources:
            return
        # A step backward that keeps the type and has a second argument mostly just cuts an end off.
        goals = [each for each in goals if each.kind != self.goal.kind or each.price <= CALL_BITS]
        wanted = list(filter(None, map(self._wanted, goals[:GOALS])))
        if wanted and wanted[0].goal is self.goal:
            wanted += trimmed(bank, wanted[0])
        inputs = [each for each in sources if each.entry < len(bank.inputs)]
        if wanted:
            self._start_maps(sources, inputs, wanted)
        for source in inputs or sources[:1]:
            for goal in list(filter(self._may_be_folded, goals[:GOALS]))[:FOLDED_GOALS]:
                self._strands.append(Strand(folds(bank, source, goal), SPECULATIVE_SHARE))

    def _wanted(self, goal: Goal) -> Wanted | None:
        """The goal, if it is for sequences that a map could build."""
        sequences = sequences_in(self.bank, goal.values)
        if sequences is None:
            return None
        builders = roles.builders(self.bank.vocabulary, goal.kind, sequences)
        empty = roles.start_of(self.bank.vocabulary, goal.kind, builders)
        return Wanted(goal, sequences, builders, empty) if empty else None

    def _may_be_folded(self, goal: Goal) -> bool:
        sequences = sequences_in(self.bank, goal.values)
        return not sequences or (goal is self.goal and sequences[0].form == LIST)

    def _start_maps(
        self, sources: list[Source], inputs: list[Source], wanted: list[Wanted]
    ) -> None:
        """A source gets more of the work if the outputs match it in length, or are a part of it."""
        kinds, taken = {each.walk.kind for each in inputs}, Counter[float]()
        for source in sources:
            aligned = any(each.items_for_each(source) for each in wanted)
            suggested = [e for e in wanted if e.items_for_each(source) or e.is_part_of(source)]
            # A list of another type than the inputs is a new view of them, as words are of a text.
            basic = source in inputs or source.walk.kind not in kinds
            share = SUGGESTED_SHARE if aligned or (suggested and basic) else SPECULATIVE_SHARE
            if (suggested or basic) and taken[share] < SOURCES:
                taken[share] += 1
                steps = maps(self.bank, source, suggested or wanted[:1])
                self._strands.append(Strand(steps, share / taken[share]))

    def _sources(self) -> Iterator[Source]:
        """The simple lists in the bank that the vocabulary can take apart."""
        bank = self.bank
        for kind in bank.kinds():
            entries = bank.of_kind(kind)
            entries = entries[bank.total[entries] & (bank.levels[entries] <= SOURCE_LEVEL)]
            found = {
                entry: lists
                for entry in bank.cheapest(entries, LISTS).tolist()
                if bank.calls.texts(bank.values[entry, :1])[0].startswith(LIST)
                if (lists := sequences_in(bank, bank.values[entry]))
                if any(len(each.items) > 1 for each in lists)
            }
            if found and (walk := roles.walk(bank.vocabulary, kind, next(iter(found.values())))):
                yield from (Source(entry, walk, lists) for entry, lists in found.items())
