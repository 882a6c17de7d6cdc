"""The fittest short schemata of a population. Short means within one body literal."""

from collections.abc import Iterator

from gelog.logic.trees import Shape, literal_nodes
from gelog.schemata.schemata import Schema
from gelog.schemata.theorem import Census, Kind, totals

MIN_SHARE = 0.05  # of the population, below which a mean says more about luck than about the schema


def fittest_short(census: Census) -> list[Schema]:
    """By mean fitness, then by count. Of those with the same instances, only the highest order."""
    enough = max(min(2, census.size), census.size * MIN_SHARE)
    found: list[tuple[float, int, Schema]] = []
    for shape, kinds in census.shapes.items():
        if totals(kinds)[0] < enough:
            continue
        samplers: dict[Schema, list[int]] = {}
        for nodes in _short(shape):
            for index, kind in enumerate(kinds):
                samplers.setdefault(_schema(kind, nodes), []).append(index)
        by_order = sorted(samplers, key=lambda schema: schema.order)
        for indices, schema in {tuple(samplers[each]): each for each in by_order}.items():
            count, fitness = totals(kinds[index] for index in indices)
            if count >= enough:
                found.append((round(fitness / count, 9), count, schema))
    return [each[2] for each in sorted(found, key=lambda each: each[:2], reverse=True)]


def _schema(kind: Kind, nodes: tuple[int, ...]) -> Schema:
    return Schema(kind.tree.shape, tuple([(node, kind.tree.labels[node]) for node in nodes]))


def _short(shape: Shape) -> Iterator[tuple[int, ...]]:
    """A body literal's predicate: alone, with one argument, and with all."""
    for _, *body in literal_nodes(shape):
        for node in body:
            args = range(node + 1, node + 1 + shape[node])
            yield from dict.fromkeys([(node,), *((node, arg) for arg in args), (node, *args)])
