"""Follows schemata and shapes through a run. It only looks, so it cannot change the result."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct, msgpack, structs

from gelog.clock import Clock
from gelog.evolution.population import Generation
from gelog.logic.language import Language
from gelog.logic.trees import Shape, literal_nodes
from gelog.schemata.discovery import fittest_short
from gelog.schemata.reading import Named
from gelog.schemata.schemata import Schema
from gelog.schemata.theorem import Census, bound, broken_conditions, rates, totals
from gelog.settings import Settings

SCHEMATA, SHAPES = "schemata.csv", "shapes.csv"


class SchemaRecord(Struct):
    """A row of schemata.csv: one schema in one generation, with the terms of the theorem."""

    generation: int
    schema: str
    order: int
    length: int
    defining_length: int
    count: int
    mean_fitness: float | None
    p_diff: float | None
    bound: float | None
    next_count: int | None
    safe_bound: float | None  # with p_diff = 1
    origin: str
    target: str
    island: int


class _State(Struct):
    waiting: dict[
        int, list[tuple[Schema, SchemaRecord]]
    ] = {}  # each island's rows that lack a next count
    seen: list[str] = []  # the named schemata that some program has sampled


class SchemaObserver:
    """Counts each schema's instances in each generation, beside the theorem's bound."""

    def __init__(self, named: Sequence[Named], settings: Settings, clock: Clock) -> None:
        self.named, self.settings, self.clock = named, settings, clock
        self.broken = broken_conditions(settings)
        self.headers = {
            SCHEMATA: list(SchemaRecord.__struct_fields__),
            SHAPES: [
                *("generation", "shape", "length", "count", "mean_fitness"),
                *("programs", "label_diversity", "target", "island"),
            ],
        }
        self._state = _State()

    def observe(
        self, generation: Generation, number: int, island: int, language: Language, name: str
    ) -> Iterator[tuple[str, Sequence[object]]]:
        census = Census((each.program, each.fitness) for each in generation.population)
        for schema, row in self._state.waiting.pop(island, ()):
            if generation.number:  # generation 0 begins another search
                row.next_count = census.sampling(schema)[0]
            yield SCHEMATA, structs.astuple(row)
        for shape, kinds in census.shapes.items():
            count, fitness = totals(kinds)
            unlike = diversity([kind.copies for kind in kinds])
            figures = count, round(fitness / count, 6), len(kinds), round(unlike, 6)
            yield SHAPES, (number, shape_text(shape), len(shape), *figures, name, island)
        waiting = self._state.waiting[island] = []
        for schema, text, origin in self._followed(census, language):
            self.clock.check()
            terms = census.terms(schema)
            tight, safe = (
                None if self.broken else round(bound(schema, each, *rates(self.settings)), 6)
                for each in (terms, terms._replace(p_diff=1.0))
            )
            count, sizes = terms.instances, (schema.order, schema.length, schema.defining_length)
            mean = round(terms.fitness / count, 6) if count else None
            p_diff = terms.p_diff and round(terms.p_diff, 6)
            row = SchemaRecord(
                number, text, *sizes, count, mean, p_diff, tight, None, safe, origin, name, island
            )
            waiting.append((schema, row))
            if count and origin == "named" and text not in self._state.seen:
                self._state.seen.append(text)

    def finish(self) -> Iterator[tuple[str, Sequence[object]]]:
        for _, waiting in sorted(self._state.waiting.items()):
            yield from ((SCHEMATA, structs.astuple(row)) for _, row in waiting)

    def notes(self) -> Iterator[str]:
        if self.broken:
            yield (
                f"The bound in {SCHEMATA} is left empty, as the schema theorem does not hold for "
                f"this run: {'; '.join(self.broken)}."
            )
        for each in self.named:
            if each.text not in self._state.seen:
                yield (
                    f"No program matched `{each.text}`. A schema matches whole programs of its own "
                    f"shape; {SHAPES} lists the shapes that occurred."
                )

    def save(self) -> bytes:
        return msgpack.encode(self._state)

    def restore(self, saved: bytes) -> None:
        self._state = msgpack.decode(saved, type=_State)

    def _followed(self, census: Census, language: Language) -> Iterator[tuple[Schema, str, str]]:
        named = [each for each in self.named if each.target in (None, language.target)]
        yield from ((each.schema, each.text, "named") for each in named)
        if wanted := self.settings.schemata.discover:
            known = {each.schema for each in named}
            for schema in [each for each in fittest_short(census) if each not in known][:wanted]:
                yield schema, schema.text(language.target), "discovered"


def shape_text(shape: Shape) -> str:
    """The arities of each clause's body literals: `[2 1] [3]`."""
    bodies = ([str(shape[node]) for node in body] for _, *body in literal_nodes(shape))
    return " ".join(f"[{' '.join(arities)}]" for arities in bodies) or "empty"


def diversity(counts: Collection[int]) -> float:
    """The chance that two members of a population fall in different groups, from the groups' sizes."""
    pairs = sum(counts) * (sum(counts) - 1)
    return 1 - sum(count * (count - 1) for count in counts) / pairs if pairs else 0.0
