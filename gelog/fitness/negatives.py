"""Stand-ins for negative examples, for a task that has only positives."""

from collections.abc import Iterator
from random import Random

import numpy as np

from gelog.coverage.oracle import Oracle
from gelog.logic.language import Language
from gelog.logic.modes import compatible
from gelog.task.examples import Examples

AT_LEAST = 100


def presumed_negatives(
    oracle: Oracle, language: Language, positives: Examples, seed: int
) -> Examples:
    """Random atoms of the target that are not known positives.

    A program is then worth more the fewer of them it covers (Muggleton, 1996). Arguments come from
    the positives and, where those make no new atom, from the facts about their types.
    """
    random, rows = Random(seed), positives.args.tolist()
    known, wanted = set(map(tuple, rows)), max(2 * len(rows), AT_LEAST)

    def draw(pools: list[list[str]]) -> list[tuple[str, ...]]:
        drawn = dict.fromkeys(tuple(map(random.choice, pools)) for _ in range(4 * wanted))
        return [row for row in drawn if row not in known]

    pools = [list(dict.fromkeys(column)) for column in zip(*rows)]
    wider = (
        dict.fromkeys([*own, *_values(oracle, language, kind)])
        for own, kind in zip(pools, language.head.types)
    )
    unknown = (draw(pools) or draw(list(map(list, wider))))[:wanted]
    args = np.array(unknown, object).reshape(len(unknown), len(pools))
    return Examples(positives.predicate, args, np.zeros(len(unknown), np.intp))


def _values(oracle: Oracle, language: Language, wanted: str) -> Iterator[str]:
    for mode in language.background:
        facts = oracle.facts(mode.predicate)
        for column, kind in zip(() if facts is None else facts.T, mode.types):
            if compatible(kind, wanted):
                yield from oracle.symbols.show(column)
