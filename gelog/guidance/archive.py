"""What a search remembers besides its population. It is state, not a cache: it has a fixed size."""

import itertools

import numpy as np
from msgspec import Struct, field

from gelog.coverage.arrays import Ids, Words
from gelog.guidance.bodies import Body, tightness
from gelog.guidance.edits.formulas import Holdings
from gelog.guidance.values.pool import Pool
from gelog.logic.programs import Clause

# These bound the size of a checkpoint. No trial of other values is on record.
CAPACITY = 2000
MIN_CAPACITY = 100
MAX_BYTES = 3_000_000  # of coverage, beyond the least capacity
MAX_PREFIXES = 2000


class Entry(Struct, array_like=True, gc=False):
    """A body, with how many positives and negatives it covers."""

    body: Body
    size: int
    positives: int
    negatives: int
    clause: Clause | None = None  # set once its coverage has been confirmed
    finder: str = ""  # the operator that first archived it


class Archive(Struct):
    """For each set of examples, the smallest body found that covers just those."""

    entries: dict[bytes, Entry] = {}  # oldest first
    library: Holdings = field(default_factory=Holdings)
    frontier: list[tuple[float, Body]] | None = None  # prefixes to explore, by priority
    queued: list[Clause] = []  # canonical forms of all that joined the frontier
    visited: list[Body] = []  # prefixes whose candidates have been paid for
    deepened: bool = False
    fresh_covers: int = 0
    parsed: bool = False  # `parse` has made its one search
    repeats: int = 0  # searches that `repeat` has made
    values: Pool = field(default_factory=Pool)  # the stepping stones of the edits of values

    def add(self, key: bytes, entry: Entry, arity: int = 0) -> None:
        """Of two bodies of one size, it keeps the tighter under a head of this arity."""
        old = self.entries.pop(key, entry)
        better = entry.size < old.size
        if arity > 1 and entry.size == old.size and entry.body != old.body:
            better = tightness(entry.body, arity) > tightness(old.body, arity)
        self.entries[key] = entry if better else old

    def trim(self) -> None:
        if self.entries:
            room = min(CAPACITY, MAX_BYTES // len(next(iter(self.entries))) + MIN_CAPACITY)
            for key in list(itertools.islice(self.entries, max(len(self.entries) - room, 0))):
                del self.entries[key]
        del self.visited[:-MAX_PREFIXES]

    def table(self, keys: list[bytes], words: int) -> tuple[Words, Ids]:
        """The coverage and the size of some entries."""
        matrix = np.frombuffer(b"".join(keys), np.uint64).reshape(len(keys), words)
        return matrix, np.array([self.entries[key].size for key in keys], np.intp)
