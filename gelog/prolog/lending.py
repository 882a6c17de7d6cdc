"""Keeps the flat facts of a huge kb out of Prolog, and lends it those that each request could meet.

A clause costs Prolog about 300 bytes with its atoms and indexes, which is ten times its text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from gelog.logic.programs import Clause, Predicate
from gelog.logic.terms import atom
from gelog.prolog.process import Process
from gelog.prolog.reach import Reach, Values
from gelog.prolog.shelf import Rows, Shelf, distinct, hashes_of, runs_of_facts, shelves_of

BATCH = 100_000  # facts in one request
FEW_FACTS = 1000  # of a predicate that Prolog may as well keep
MOST_LOANS = 2  # times the size of a predicate, after which keeping it is cheaper than lending
DOING = "loading facts"


class Lender:
    """The shelves of one Prolog, and the programs there that may call them. See lending.pl."""

    def __init__(self, process: Process, shelves: dict[Predicate, Shelf]) -> None:
        self._process, self.shelves = process, shelves
        self._programs: defaultdict[str, dict[Predicate, Sequence[Clause]]] = defaultdict(dict)
        self.rules: dict[Predicate, list[Clause]] = {}  # the kb's own, in outline
        self._kept: set[Predicate] = set()  # Prolog has all their facts, for good
        self._lent: Counter[Predicate] = Counter()

    def define(self, module: str, target: Predicate, clauses: Sequence[Clause]) -> None:
        self._programs[module][target] = clauses
        self._lend_whole(self.shelves.keys() & {target})

    def for_calls(
        self, module: str, predicate: Predicate, inputs: Sequence[int], keys: Sequence[str]
    ) -> None:
        """Each key holds the values of the inputs, joined by commas."""
        args: list[Values] = [None] * predicate.arity
        if (hashes := hashes_of(",".join(keys))) is not None:
            for position, column in zip(inputs, hashes.reshape(len(keys), -1).T):
                args[position] = distinct(column)
        self._for_call(module, predicate, args)

    def for_goals(self, module: str, goals: Sequence[str], outputs: Sequence[int] = ()) -> None:
        """Ground goals of one predicate, which are called with their `outputs` left open."""
        name = goals[0].partition("(")[0]
        hashes = hashes_of(",".join([goal[len(name) + 1 : -1] for goal in goals]))
        if hashes is None:
            self._lend_whole(self.shelves)
            return
        columns = hashes.reshape(len(goals), -1).T
        args = [None if n in outputs else distinct(each) for n, each in enumerate(columns)]
        self._for_call(module, Predicate(name, len(args)), args)

    def for_values(self, values: Sequence[str]) -> None:
        """Facts that have one of the values as any argument."""
        hashes = hashes_of(",".join(values))
        if hashes is None:
            self._lend_whole(self.shelves)
            return
        for predicate, shelf in self.shelves.items():
            self._lend(predicate, np.flatnonzero(np.isin(shelf.hashes, hashes).any(axis=1)))

    def _for_call(self, module: str, predicate: Predicate, args: list[Values]) -> None:
        # A program in `user` calls the others there, even if the module has its own.
        own, common = self._programs[module], self._programs["user"]
        programs = {
            target: list(dict.fromkeys([*own.get(target, ()), *common.get(target, ())]))
            for target in own | common
        }
        for each, rules in self.rules.items():
            programs[each] = [*programs.get(each, ()), *rules]
        reach = Reach(self.shelves, programs)
        reach.call(predicate, args)
        self._lend_whole(reach.whole)
        for each, rows in reach.some.items():
            self._lend(each, distinct(np.concatenate(rows)))

    def _lend_whole(self, predicates: Iterable[Predicate]) -> None:
        for each in set(predicates) - self._kept:
            self._lend(each, np.arange(len(self.shelves[each])))

    def _lend(self, predicate: Predicate, rows: Rows) -> None:
        """Replace Prolog's facts of the predicate."""
        if predicate in self._kept:
            return
        shelf, name = self.shelves[predicate], f"({predicate.name})/{predicate.arity}"
        self._lent[predicate] += len(rows)
        if len(shelf) <= FEW_FACTS or self._lent[predicate] > MOST_LOANS * len(shelf):
            rows = np.arange(len(shelf))
        self._process.ask(f"take_back({name})", DOING)
        for start in range(0, len(rows), BATCH):
            request = f"lend({name}, {shelf.arguments(rows[start : start + BATCH])})"
            self._process.ask(request, DOING, loading=True)
        if len(rows) == len(shelf):
            self._kept.add(predicate)


def lender_of(process: Process, files: Sequence[Path], dialect: str) -> Lender | None:
    """If the files have just declarations, rules and flat facts, loading them will skip the facts."""
    if len({file.resolve() for file in files}) < len(files):
        return None
    runs, listed = list[tuple[bytes, int, int]](), []
    for file in files:
        text = file.read_bytes()
        ended = text if text.endswith(b"\n") else text + b"\n"
        if (own := runs_of_facts(ended, process.clock.check)) is None:
            return None
        runs += [(ended, *run) for run in own]
        listed.append(f"{atom(str(file.absolute()))}-[{','.join(_run_terms(text, own))}]")
    if not (runs and process.ask(f"plain_around([{','.join(listed)}], {dialect})", DOING)):
        return None
    shelves = shelves_of(runs, process.clock.check)
    counts = ",".join(f"({p.name})/{p.arity}-{len(shelf)}" for p, shelf in shelves.items())
    return Lender(process, shelves) if process.ask(f"shelve([{counts}])", DOING) else None


def _run_terms(text: bytes, runs: list[tuple[int, int]]) -> Iterator[str]:
    line, before = 1, 0
    for start, end in runs:
        line, before = line + text.count(b"\n", before, end), end
        yield f"run({start},{min(end, len(text))},{line})"
