"""Building blocks: the connected groups of literals that spread through a population."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec import Struct, msgpack, structs

from gelog.evolution.population import Generation, Individual
from gelog.logic.canonical import canonical, components
from gelog.logic.language import Language
from gelog.logic.printing import clause_text
from gelog.logic.programs import Clause, variables_of

BLOCKS = "building_blocks.csv"
SPREAD = 0.1  # the share of a population that a block must reach, after the generation of its birth


class Block(Struct):
    """A row of building_blocks.csv: a set of literals, and how it spread."""

    block: str
    literals: int
    first_generation: int
    operator: str
    first_count: int
    peak_generation: int = 0
    peak_count: int = 0
    peak_fitness: float = 0.0
    last_generation: int = 0
    final_count: int = 0
    target: str = ""
    island: int = 0


class _Search(Struct):
    blocks: dict[str, Block] = {}  # those that are alive, or have spread
    spread: set[str] = set()
    members: set[int] = set()  # the numbers of the last generation's individuals


class BlockObserver:
    """Follows the sets of literals that spread through a population."""

    def __init__(self) -> None:
        self.headers = {BLOCKS: list(Block.__struct_fields__)}
        self._islands: dict[int, _Search] = {}

    def observe(
        self, generation: Generation, number: int, island: int, language: Language, name: str
    ) -> Iterator[tuple[str, Sequence[object]]]:
        if not generation.number and island in self._islands:
            yield from _rows(self._islands.pop(island))
        search, population = self._islands.setdefault(island, _Search()), generation.population
        carriers: dict[tuple[str, int], list[Individual]] = {}
        for each in population:
            clauses = filter(language.allows, each.program.clauses)
            for group in dict.fromkeys(group for clause in clauses for group in groups(clause)):
                carriers.setdefault(group, []).append(each)
        for block in search.blocks.values():
            block.final_count = 0
        enough = max(min(2, len(population)), SPREAD * len(population))
        for (text, literals), own in carriers.items():
            if text not in search.blocks:
                first = min(own, key=lambda each: each.number)
                maker = _maker(first, search.members) if generation.number else "initial"
                search.blocks[text] = Block(
                    text, literals, number, maker, len(own), target=name, island=island
                )
            elif len(own) >= enough:
                search.spread.add(text)
            block = search.blocks[text]
            block.last_generation, block.final_count = number, len(own)
            if len(own) > block.peak_count:
                block.peak_generation, block.peak_count = number, len(own)
                block.peak_fitness = round(fmean(each.fitness for each in own), 6)
        search.blocks = {
            t: b for t, b in search.blocks.items() if b.final_count or t in search.spread
        }
        search.members = {each.number for each in population}

    def finish(self) -> Iterator[tuple[str, Sequence[object]]]:
        for _, search in sorted(self._islands.items()):
            yield from _rows(search)

    def notes(self) -> Iterator[str]:
        return iter(())

    def save(self) -> bytes:
        return msgpack.encode(self._islands)

    def restore(self, saved: bytes) -> None:
        self._islands = msgpack.decode(saved, type=dict[int, _Search])


@functools.lru_cache(1 << 12)
def groups(clause: Clause) -> tuple[tuple[str, int], ...]:
    """Each connected group as text under the clause's head, with its number of literals.

    The smallest are the literals that body variables tie together. Then come the pairs of those
    that share a head variable, and the largest groups that any variables connect.
    """
    body = clause.body
    smallest = components(body, clause.head.args)
    used = [set(variables_of(body[place] for place in part)) for part in smallest]
    pairs = [
        sorted(smallest[a] + smallest[b])
        for a, b in itertools.combinations(range(len(smallest)), 2)
        if used[a] & used[b]
    ]
    found = {}
    for part in (*smallest, *pairs, *components(body, ())):
        form = canonical(Clause(clause.head, tuple([body[place] for place in part])))
        found[clause_text(form)] = len(form.body)
    return tuple(found.items())


def _maker(first: Individual, earlier: set[int]) -> str:
    """Every operator that took part in the first carrier, unless it descends from a migrant."""
    parents = first.history.parents
    native = parents and earlier.issuperset(parents)
    return " ".join(first.history.operators) if native else "migration"


def _rows(search: _Search) -> Iterator[tuple[str, Sequence[object]]]:
    spread = (search.blocks[text] for text in search.spread)
    for block in sorted(spread, key=lambda b: (-b.peak_count, b.first_generation, b.block)):
        yield BLOCKS, structs.astuple(block)
