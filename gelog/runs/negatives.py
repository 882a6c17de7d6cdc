"""Stand-ins for negative examples, for a task that has only positives."""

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
    the positives; a target with one argument also draws on the facts about that type.
    """
    random, rows = Random(seed), positives.args.tolist()
    pools = [list(dict.fromkeys(column)) for column in zip(*rows)]
    if len(pools) == 1:
        for mode in language.background:
            facts = oracle.facts(mode.predicate)
            for column, kind in zip(() if facts is None else facts.T, mode.types):
                if compatible(kind, language.head.types[0]):
                    pools[0] += oracle.symbols.show(column)
        pools[0] = list(dict.fromkeys(pools[0]))
    known, wanted = set(map(tuple, rows)), max(2 * len(rows), AT_LEAST)
    drawn = dict.fromkeys(tuple(map(random.choice, pools)) for _ in range(4 * wanted))
    unknown = [row for row in drawn if row not in known][:wanted]
    args = np.array(unknown, object).reshape(len(unknown), len(pools))
    return Examples(positives.predicate, args, np.zeros(len(unknown), np.intp))
