"""The line of descent of each winning program, from the generations' files."""

import bisect
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gelog.report.logs import Member, Statistic, read_log, unguarded


class Ancestor(NamedTuple):
    """An individual on the line of descent, and the generation that it was born in."""

    generation: int
    member: Member
    clauses: list[tuple[str, bool]]  # each with whether the ancestor before lacked it


class Ancestry(NamedTuple):
    """How the winning program came about."""

    line: list[Ancestor]  # oldest first, without those that are copies of their parent
    whole: bool  # else the file that held the next parent was not written
    pruned: bool = False  # the last of the line was simplified after the search


def last_searches(statistics: Sequence[Statistic]) -> dict[str, dict[int, list[Statistic]]]:
    """For each target, each island's rows of the last search. A search counts individuals from 0."""
    found: dict[str, dict[int, list[Statistic]]] = {}
    for row in statistics:
        islands = found.setdefault(unguarded(row.target), {})
        if row.island in islands and row.evaluations <= islands[row.island][-1].evaluations:
            islands.clear()
        islands.setdefault(row.island, []).append(row)
    return found


def ancestry(folder: Path, islands: dict[int, list[Statistic]], winner: str) -> Ancestry:
    """From the island that had the winner first, since the others may have been sent it."""

    def peak(rows: list[Statistic]) -> Statistic:
        return max(rows, key=lambda row: row.best_fitness)

    candidates = []
    for rows in sorted(islands.values(), key=lambda r: (-peak(r).best_fitness, peak(r).generation)):
        files = _Files(folder, rows)
        since = files.population_from(rows.index(peak(rows))).values()
        fittest = (each for each in since if each.fitness >= peak(rows).best_fitness)
        candidates += [(unguarded(each.program) != winner, each, rows, files) for each in fittest]
    if not candidates:
        return Ancestry([], False)
    pruned, last, rows, files = min(candidates, key=lambda each: each[0])
    own = [each[1] for each in candidates if each[3] is files and each[1].program == last.program]
    members = list(files.line(min(own, key=lambda each: each.individual)))[::-1]
    line: list[Ancestor] = []
    before = None
    for member in members:
        clauses = member.clauses
        if clauses != before:
            marked = [(each, before is not None and each not in before) for each in clauses]
            line.append(Ancestor(rows[files.birth(member.individual)].generation, member, marked))
        before = clauses
    return Ancestry(line, not members[0].parents, pruned)


class _Files:
    """The populations of one search on one island, by their place in `rows`."""

    def __init__(self, folder: Path, rows: list[Statistic]) -> None:
        suffix = f"-{rows[0].island}" if rows[0].island else ""
        self._paths = [folder / "generations" / f"{r.generation:04}{suffix}.csv" for r in rows]
        self._written = [place for place, path in enumerate(self._paths) if path.exists()]
        self._born = [row.evaluations for row in rows]
        self._read = functools.lru_cache(16)(self._population)

    def birth(self, individual: int) -> int:
        return min(bisect.bisect_right(self._born, individual), len(self._born) - 1)

    def population_from(self, place: int) -> dict[int, Member]:
        """The first that was written at or after a place. Whoever is not in it is in no later one."""
        index = bisect.bisect_left(self._written, place)
        return self._read(self._written[index]) if index < len(self._written) else {}

    def line(self, member: Member | None) -> Iterator[Member]:
        """A member, its fittest parent, and so on back."""
        while member:
            yield member
            numbers = [int(each) for each in member.parents.split() if each.isdecimal()]
            older = [number for number in numbers if number < member.individual]
            parents = filter(None, (self.population_from(self.birth(n)).get(n) for n in older))
            member = max(parents, key=lambda each: each.fitness, default=None)

    def _population(self, place: int) -> dict[int, Member]:
        return {each.individual: each for each in read_log(self._paths[place], Member)}
