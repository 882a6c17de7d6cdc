"""The stepping stones of the edits of values. This is state, which a checkpoint stores."""

import math
import zlib
from collections.abc import Sequence
from random import Random

from msgspec import Struct

from gelog.guidance.values.expressions import (
    Draft,
    Function,
    callees,
    recurses,
    renumbered,
    trimmed,
)
from gelog.logic.printing import clause_texts
from gelog.logic.programs import Program

LIBRARY, PLAIN, MAIN = range(3)  # the first lineages
MEMBERS, LINEAGES, SHARED, PROGRAMS = 20, 100, 6, 50  # these bound the size of a checkpoint
FIRST_WORK = 16_000  # about the least that a draft's first edit takes
PROGRESS_BITS = 12.0  # that a plan gains by getting all the examples right
IDLE_BITS = 4.0  # that it loses each time its work without progress doubles
HEAD_START = 80_000  # of PLAIN, since a first edit with recursion may be dear
LIBRARY_START = 100_000  # that it counts as having had
CHANCE_BITS = 100.0  # that a draft must save for its progress to count in full
DEEPER_BITS = 5.0  # more for a plan within a plan, beside half of its own price


class Member(Struct, array_like=True):
    """A draft, with what it gets right."""

    draft: Draft
    price: float = 0.0
    outcomes: bytes = b""  # on each row
    bits: float = 0.0  # that they are worth, those on derived rows included
    errors: int = 0  # on the examples
    share: float = 0.0  # of the way from no draft to an exact one
    solved: float = 0.0  # the share of its edited function's rows, which may be derived
    visits: int = 0
    work: int = 0

    @property
    def progress(self) -> float:
        """Its share, unless it seems to have learned its rows by heart."""
        return self.share if self.bits > self.price / 2 else 0.0

    @property
    def proof(self) -> float:
        """Its progress, as far as that is beyond what a few examples allow by chance."""
        return min(self.progress, max(self.bits - self.price / 2, 0) / CHANCE_BITS)


class Lineage(Struct, array_like=True):
    """A first draft and what edits have made of it: the cheapest for each vector of outcomes."""

    members: list[Member]
    price: float = 0.0
    work: int = 0
    idle: int = 0  # its work, halved each time that it has a new best member

    @property
    def outlook(self) -> float:
        """In bits, and the lower the better."""
        waited = IDLE_BITS * math.log2(1 + self.idle / FIRST_WORK)
        shown = max(max(each.progress, each.solved**2) for each in self.members)
        return self.price + waited - PROGRESS_BITS * shown

    def admit(self, new: Member) -> None:
        if new.bits - new.price / 2 > max(each.bits - each.price / 2 for each in self.members):
            self.idle //= 2
        for place, old in enumerate(self.members):
            if old.outcomes == new.outcomes and recurses(old.draft) == recurses(new.draft):
                if new.price < old.price:
                    self.members[place] = new
                return
        self.members.append(new)
        if len(self.members) > MEMBERS:
            self.members.remove(max(self.members[1:], key=self._dominators))

    def next_member(self, random: Random) -> int:
        """Each gets a share of the work that falls with its rank, so none is left out for good."""
        members = self.members
        # A low weight on the price favours the furthest along, and a high one bare base cases.
        weight = 2 ** random.uniform(-2.5, 0)
        ranked = sorted(
            range(1, len(members)), key=lambda n: weight * members[n].price - members[n].bits
        )
        ranked.insert(min(members[0].visits, 1), 0)  # it can lead where none of the others does
        waits = [(members[n].work + FIRST_WORK) * rank**1.5 for rank, n in enumerate(ranked, 1)]
        waits = [
            wait * (1 if members[n].progress or not n else 3) for n, wait in zip(ranked, waits)
        ]
        return ranked[waits.index(min(waits))]

    def _dominators(self, member: Member) -> tuple[int, float]:
        own = [e for e in self.members if e.bits >= member.bits and e.price <= member.price]
        return len(own), member.price - member.bits


class Visit(Struct, array_like=True):
    """An edit that has been begun. If the cache loses it, its steps so far are taken again."""

    lineage: int
    member: int
    seed: int
    steps: int = 0
    work: int = 0


class Pool(Struct):
    """LIBRARY enumerates small recursions, and PLAIN expressions without recursion.

    MAIN has the parents and what their edits lead to. Each later lineage began as a plan.
    """

    lineages: list[Lineage] = []
    visit: Visit | None = None
    planning: int = 0  # the work of all the plans
    library: list[Function] = []  # recursive helpers of its children, each as function 0
    recursions: list[Function] = []  # and those that were enumerated
    met: list[int] = []  # checksums of its latest parents and children
    relation: "Pool | None" = None  # for the same pairs, read as a relation
    front: list[tuple[int, float]] = []  # the errors and prices of the drafts that became children

    def next_visit(self, random: Random, plain_share: float, library_share: float) -> Visit:
        """PLAIN, MAIN and the plans share the work, the first less as recursion proves itself."""
        library, plain, main, *plans = self.lineages
        members = [each for lineage in self.lineages for each in lineage.members]
        proven = max([each.proof for each in members if recurses(each.draft)], default=0)
        works = [
            (library.work + LIBRARY_START) / library_share if library_share else math.inf,
            plain.work * (1 + 8 * proven) / plain_share - HEAD_START,
            main.work * (1 if any(each.progress for each in main.members) else 2),
            self.planning if plans else math.inf,
        ]
        number = works.index(min(works))
        if number > MAIN:
            number = min(range(number, len(self.lineages)), key=lambda n: self.lineages[n].outlook)
        return Visit(number, self.lineages[number].next_member(random), random.getrandbits(32))

    def finish(self, members: Sequence[Member], plans: Sequence[tuple[float, Draft]]) -> None:
        """Take in what the visit has found."""
        assert self.visit
        number, work = self.visit.lineage, self.visit.work
        lineage = self.lineages[number]
        edited, self.visit = lineage.members[self.visit.member], None
        work = max(work, FIRST_WORK << edited.visits >> 2)  # or one that is exhausted would spin
        edited.visits, edited.work = edited.visits + 1, edited.work + work
        lineage.work, lineage.idle = lineage.work + work, lineage.idle + work
        for member in members:
            if (
                number <= MAIN or trimmed(member.draft) == member.draft
            ):  # or else it has left the plan
                self.lineages[max(number, MAIN)].admit(member)
        if number > MAIN:
            self.planning += work
            plans = [
                (lineage.price + max(price / 2 + DEEPER_BITS, 0), draft) for price, draft in plans
            ]
        known = {each.members[0].draft for each in self.lineages}
        new = {draft: price for price, draft in reversed(plans) if draft not in known}
        self.lineages += [Lineage([Member(draft)], price) for draft, price in reversed(new.items())]
        later = sorted(self.lineages[MAIN + 1 :], key=lambda each: each.outlook)
        self.lineages[MAIN + 1 :] = later[:LINEAGES]

    def meets(self, program: Program) -> bool:
        """Whether the program is new to the pool, which from now on it is not."""
        checksum = zlib.crc32("".join(clause_texts(program)).encode())
        is_new = checksum not in self.met
        self.met = [checksum, *(each for each in self.met if each != checksum)][:PROGRAMS]
        return is_new

    def has_better_child(self, errors: int, price: float) -> bool:
        return any(own <= errors and cost <= price for own, cost in self.front)

    def note_child(self, draft: Draft, errors: int, price: float) -> None:
        """Its recursive helpers are offered to all edits, if they call nothing else."""
        self.front = [each for each in self.front if each[0] < errors or each[1] < price]
        self.front.append((errors, price))
        for number, helper in enumerate(draft):
            if number and callees(*helper.cases) == {number}:
                shared = [*renumbered((helper,), {number: 0}), *self.library]
                self.library = list(dict.fromkeys(shared))[:SHARED]
